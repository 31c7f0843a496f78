//! Recognises a loop whose iterations hand nothing but running totals to each other, apart from scratch memory.

use std::collections::HashSet;

use syn::Lifetime;

use crate::ir::{Block, Callee, Expr, Lending, Loop, Op, Place, Stmt, Subscript, Ty, Var};
use crate::passes::analysis::uses::{Use, place_of};

pub(super) struct Sum {
    pub(super) totals: Vec<Var>,
    /// The active variables from outside that it cannot change, and those that it may.
    pub(super) read: Vec<Var>,
    pub(super) scratch: Vec<Var>,
    /// Those that it changes only if a method that it calls on them does, which rustc knows.
    pub(super) receivers: Vec<Var>,
    pub(super) is_innermost: bool,
    /// Whether it runs a few times, and any loops in it do too and call only operators.
    pub(super) is_short: bool,
    /// Whether it has no loops, and no calls but operators.
    pub(super) is_flat: bool,
    /// Whether it has calls other than operators.
    pub(super) calls: bool,
    /// Whether it reads active memory at a position that follows its counter.
    pub(super) walks_input: bool,
    /// Whether it reads only one container, and its inner loops go once over the row that its counter picks.
    pub(super) flattens: bool,
}

struct Search<'a> {
    cells: &'a HashSet<usize>,
    inside: HashSet<usize>,
    /// The counter, and the integers that are computed from it.
    positions: HashSet<usize>,
    /// The active elements at those positions, and all that follows from them.
    rows: HashSet<usize>,
    uses: Uses,
    /// Those just before an exit from the loop. That code is never reversed early.
    last_uses: Uses,
}

/// What some code does with the active variables from outside the loop.
#[derive(Default)]
struct Uses {
    totals: Vec<Var>,
    read: Vec<Var>,
    scratch: Vec<Var>,
    receivers: Vec<Var>,
    walks_input: bool,
    /// Whether an iteration plainly depends on an earlier one, or leaves something for after the loop.
    carries: bool,
}

impl Sum {
    /// `cells` are the variables whose shadow has an address.
    pub(super) fn of(looped: &Loop, cells: &HashSet<usize>) -> Option<Self> {
        let (positions, (inside, uses, last_uses)) = (HashSet::from([looped.counter.id]), Default::default());
        let mut search = Search { cells, inside, positions, rows: HashSet::new(), uses, last_uses };
        let (mut is_innermost, mut is_short, mut calls) = (true, looped.trips.is_some(), false);
        looped.body.walk(&mut |stmt| {
            is_innermost &= !matches!(stmt, Stmt::Loop(_));
            is_short &= !matches!(stmt, Stmt::Loop(inner) if inner.trips.is_none());
            calls |= matches!(stmt, Stmt::Call(call) if !matches!(call.callee, Callee::Operator(_)));
        });
        search.block(&looped.body, &mut Vec::new());
        let mut flattens = !is_innermost && !calls && search.uses.read.len() == 1;
        looped.body.walk(&mut |stmt| {
            if let Stmt::Loop(inner) = stmt {
                flattens &= inner.limit.as_ref().is_some_and(|limit| search.rows.contains(&limit.id));
                inner.body.walk(&mut |stmt| flattens &= !matches!(stmt, Stmt::Loop(_)));
            }
        });
        let (Uses { totals, mut read, scratch, mut receivers, walks_input, carries }, last) =
            (search.uses, search.last_uses);
        let is_used = |var: &Var| [&read, &scratch, &receivers].iter().any(|list| list.contains(var));
        // The early rounds join the adjoints as they are after the loop, so an exit must leave those alone.
        let mut changed_last = last.totals.iter().chain(&last.scratch).chain(&last.receivers);
        let is_used_last =
            |var: &Var| [&last.read, &last.scratch, &last.receivers].iter().any(|list| list.contains(var));
        let are_only_added_to = totals.iter().all(|total| !is_used(total) && !is_used_last(total));
        let is_sum = !totals.is_empty() && !carries && are_only_added_to && !changed_last.any(is_used);
        read.retain(|var| !scratch.contains(var) && !receivers.contains(var));
        receivers.retain(|var| !scratch.contains(var));
        is_sum.then_some(Self {
            totals,
            read,
            scratch,
            receivers,
            is_innermost,
            is_short: is_short && (is_innermost || !calls),
            is_flat: is_innermost && !calls,
            calls,
            walks_input,
            flattens,
        })
    }
}

fn note(list: &mut Vec<Var>, var: &Var) {
    if !list.contains(var) {
        list.push(var.clone());
    }
}

impl Search<'_> {
    /// `labels` are those inside the loop.
    fn block<'b>(&mut self, block: &'b Block, labels: &mut Vec<&'b Lifetime>) {
        let ends_loop = matches!(block.stmts.last(), Some(Stmt::Exit(label)) if !labels.contains(&label));
        if ends_loop && block.stmts.iter().filter(|stmt| stmt.can_exit()).count() == 1 {
            std::mem::swap(&mut self.uses, &mut self.last_uses);
            block.walk(&mut |stmt| self.stmt(stmt));
            return std::mem::swap(&mut self.uses, &mut self.last_uses);
        }
        for stmt in &block.stmts {
            self.stmt(stmt);
            labels.extend(if let Stmt::Scope { label, .. } = stmt { label.as_ref() } else { None });
            stmt.blocks().into_iter().for_each(|inner| self.block(inner, labels));
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.inside.extend(stmt.defines().iter().map(|var| var.id));
        if let Some((var, value)) = stmt.pure()
            && !matches!(value, Expr::Binary("%" | "&", ..))
            && value.variables().iter().any(|read| self.positions.contains(&read.id))
        {
            self.positions.insert(var.id);
        }
        if stmt.variables().iter().any(|read| self.rows.contains(&read.id)) {
            self.rows.extend(stmt.defines().iter().map(|var| var.id));
        }
        if let Some((place, used)) = place_of(stmt).filter(|(place, _)| self.is_outside(&place.root)) {
            self.place(stmt, place, used);
        }
        let callbacks = if let Stmt::Call(call) = stmt { &call.callbacks[..] } else { &[] };
        // A closure that is written out in the call is nothing but its captures.
        let operands = stmt.operands().into_iter().filter(|it| it.inline.is_none() || it.ty() != Ty::Closure);
        for operand in operands.chain(callbacks.iter().flat_map(|callback| &callback.captures)) {
            if self.is_outside(operand) {
                note(
                    if operand.lending.get() == Lending::No { &mut self.uses.read } else { &mut self.uses.scratch },
                    operand,
                );
            }
        }
    }

    fn is_outside(&self, var: &Var) -> bool {
        var.is_active() && !self.inside.contains(&var.id)
    }

    fn place(&mut self, stmt: &Stmt, place: &Place, used: Use) {
        let root = &place.root;
        let is_variable = place.steps.is_empty() && !self.cells.contains(&root.id);
        let accumulates = matches!(stmt, Stmt::Accumulate { .. });
        if accumulates && is_variable {
            return note(&mut self.uses.totals, root);
        }
        let walks = place.indices().flat_map(Subscript::operands).any(|index| self.positions.contains(&index.id));
        if used == Use::Receiver && may_write(stmt, place, used) {
            note(&mut self.uses.receivers, root);
        } else if may_write(stmt, place, used) {
            let is_new = !self.uses.scratch.contains(root);
            let reads_first = used == Use::Write && is_new && (accumulates || self.uses.read.contains(root));
            self.uses.carries |= walks || reads_first || is_variable && used == Use::Write;
            note(&mut self.uses.scratch, root);
        } else {
            self.uses.walks_input |= walks;
            self.rows.extend(stmt.defines().iter().filter(|_| walks).map(|var| var.id));
            note(&mut self.uses.read, root);
        }
    }
}

fn may_write(stmt: &Stmt, place: &Place, used: Use) -> bool {
    let can_change = place.root.mutable.get() || place.root.lending.get() != Lending::No;
    match (stmt, used) {
        (_, Use::Write) => true,
        (Stmt::Let { op: Op::Bind(_), .. }, _) => can_change,
        (Stmt::Let { var, .. }, _) => var.lending.get() != Lending::No,
        (_, Use::Receiver) => can_change && place.ty != Ty::Real,
        _ => false,
    }
}
