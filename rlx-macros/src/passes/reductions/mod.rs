//! The adjoint of a reduction: divides the loops that add up terms into rounds, which the runtime may reverse early. See
//! its `rounds` module.

pub(super) mod eager;
mod recursion;
mod sums;

use std::collections::HashSet;

use proc_macro2::Span;

use crate::ir::{Block, Callee, Expr, Function, Op, Round, Rounds, Stmt, Total, Ty, Var, Vars, intrinsic};
use sums::Sum;

/// Each divided loop has its reverse compiled once more.
const MAX_LOOPS: usize = 16;

/// How many iterations make the first round, if they are known to be cheap.
const CHEAP_ROUND: usize = 256;

/// An early round is reversed once for each total. With more than these, time counts for more than memory.
const MAX_TOTALS: usize = 6;

/// The first round of a loop with several totals, which is never in a hurry.
const PATIENT_ROUND: usize = 16;

/// What is around a statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nesting {
    None,
    Loop,
    Sum,
}

pub(super) fn run(function: &mut Function) {
    let cells = super::analysis::uses::addressed(&function.forward);
    Divider {
        vars: &mut function.vars,
        witnesses: &mut function.witnesses,
        cells,
        simd: function.simd,
        left: MAX_LOOPS,
    }
    .block(&mut function.forward, Nesting::None);
}

struct Divider<'a> {
    vars: &'a mut Vars,
    witnesses: &'a mut Vec<Var>,
    cells: HashSet<usize>,
    simd: bool,
    left: usize,
}

impl Divider<'_> {
    fn block(&mut self, block: &mut Block, nesting: Nesting) {
        for stmt in &mut block.stmts {
            // The frames of a loop over an input take about as much room as the shadows that would be set aside.
            let is_small = |sum: &Sum| {
                sum.walks_input && (sum.is_flat || sum.flattens || nesting == Nesting::Sum && sum.is_innermost)
            };
            let most_totals = if nesting == Nesting::None { MAX_TOTALS } else { 1 };
            let is_worthwhile = |sum: &Sum| !is_small(sum) && sum.totals.len() <= most_totals;
            let sum = match stmt {
                Stmt::Loop(looped) if self.left > 0 => Sum::of(looped, &self.cells)
                    .filter(|sum| is_worthwhile(sum) && !(sum.is_short && (nesting != Nesting::None || !sum.calls))),
                _ => None,
            };
            self.left -= usize::from(sum.is_some());
            let nesting = match (&sum, &stmt) {
                (Some(_), _) => Nesting::Sum,
                (None, Stmt::Loop(_)) => nesting.max(Nesting::Loop),
                _ => nesting,
            };
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner, nesting));
            if let Some(sum) = sum {
                if let [total] = &sum.totals[..]
                    && !self.is_better_in_two_sweeps(stmt)
                {
                    eager::mark(stmt, total, &self.cells, true);
                }
                *stmt = self.divide(std::mem::replace(stmt, Stmt::Cut), sum);
            }
        }
    }

    /// Whether the forward sweep of a loop gains more from vectors, which the reverse in it might prevent.
    fn is_better_in_two_sweeps(&self, looped: &Stmt) -> bool {
        let (mut is_staged, mut branches, mut is_costly) = (false, false, false);
        looped.blocks()[0].walk(&mut |stmt| {
            is_staged |= matches!(stmt, Stmt::Cut);
            branches |= matches!(stmt, Stmt::Branch { .. });
            is_costly |= stmt.is_transcendental() || matches!(stmt, Stmt::Call(_));
        });
        let is_indirect = matches!(looped, Stmt::Loop(it) if it.is_indirect);
        is_staged || self.simd && is_costly && !branches && !is_indirect
    }

    /// The witnesses of how the methods in `body` take the parts of `root` that they are called on.
    fn accesses(&mut self, body: &mut Block, root: &Var) -> Vec<Var> {
        let mut found = Vec::new();
        body.rewrite(&mut |block| {
            for stmt in &mut block.stmts {
                if let Stmt::Call(call) = stmt
                    && matches!(&call.callee, Callee::Method { receiver, .. } if receiver.root == *root)
                {
                    let witness = call.access.get_or_insert_with(|| {
                        self.witnesses.push(self.vars.auxiliary("access", Ty::Inert, call.span));
                        self.witnesses[self.witnesses.len() - 1].clone()
                    });
                    found.push(witness.clone());
                }
            }
        });
        found
    }

    fn divide(&mut self, stmt: Stmt, Sum { totals, read, scratch, receivers, is_flat, .. }: Sum) -> Stmt {
        let Stmt::Loop(mut looped) = stmt else { return stmt };
        let receivers = receivers.into_iter().map(|root| (self.accesses(&mut looped.body, &root), root)).collect();
        let state = self.vars.auxiliary("rounds", Ty::Inert, Span::call_site());
        let (limit, mut stmts) = (looped.limit.take(), Vec::new());
        let mut ask = |method: &'static str| {
            let var = self.vars.auxiliary(&method[1..], Ty::Discrete, looped.counter.span());
            let value = Some(intrinsic!(method, &state, limit.as_ref().map_or(Expr::Constant("ENDLESS"), Expr::from)));
            stmts.push(Stmt::Let { var: var.clone(), value, op: Op::Constant });
            var
        };
        let round = Round { start: ask(".start"), state: state.clone() };
        looped.limit = limit.is_some().then(|| ask(".len"));
        (looped.round, looped.trips, looped.bound) = (Some(round), None, None);
        stmts.push(Stmt::Loop(looped));
        let first = match totals.len() {
            _ if is_flat => CHEAP_ROUND,
            1 => 1,
            _ => PATIENT_ROUND,
        };
        let totals = totals.into_iter().map(|value| Total { shadow: value.clone(), value }).collect();
        let body = Block { id: self.vars.block_id(), stmts };
        let (seeds, partials, early) = Default::default();
        Stmt::Rounds(Box::new(Rounds {
            state,
            limit,
            first,
            totals,
            read,
            scratch,
            receivers,
            seeds,
            partials,
            early,
            is_immediate: false,
            body,
        }))
    }
}
