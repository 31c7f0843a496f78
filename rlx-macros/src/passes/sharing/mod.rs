//! Operand sharing: what several calls keep of the same value is saved once. See the runtime's `call/parts.rs`.
//!
//! This does for calls what the storage pass does for rules, whose operands it can see.

mod invariants;
mod origins;
mod snapshots;

use std::collections::HashMap;

use super::analysis::indices::{Numbering, Value};
use crate::ir::{Activity, Block, BlockId, Call, Callee, Expr, Function, Kept, Op, Snapshot, Stmt, Ty, Var, Vars};
use crate::names::{key, real_operands};
use invariants::Invariants;

/// Each shared argument costs some type checking, and later ones are seldom the large ones.
const MAX_ARGUMENTS: usize = 4;

/// A call, by the id of its result, and the position of an argument.
type Argument = (usize, usize);

pub(super) fn run(function: &mut Function) {
    let early = origins::mark(function);
    let Function { vars, witnesses, forward, .. } = function;
    let (numbering, firsts, added, kept, accesses, outside, snapshots, states) = Default::default();
    let mut pass =
        Sharing { vars, witnesses, early, numbering, firsts, added, kept, accesses, outside, snapshots, states };
    forward.walk(&mut |stmt| {
        if let Stmt::Call(call) = stmt {
            pass.accesses.extend(call.access.clone().map(|access| (call.result.id, access)));
        }
    });
    pass.block(forward, &mut None);
    forward.rewrite(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            match &mut stmt {
                Stmt::Call(call) => {
                    call.kept = (0..MAX_ARGUMENTS).map(|at| pass.kept.remove(&(call.result.id, at))).collect();
                    while call.kept.pop_if(|kept| kept.is_none()).is_some() {}
                    call.access = pass.accesses.remove(&call.result.id);
                }
                Stmt::Loop(looped) => {
                    let parts = pass.outside.remove(&looped.body.id).into_iter().flatten();
                    block.stmts.extend(parts.map(|var| Stmt::Let { var, value: None, op: Op::Constant }));
                    let states = pass.states.remove(&looped.body.id).into_iter().flatten();
                    let empty = Some(Expr::Constant("Snapshot::EMPTY"));
                    block.stmts.extend(states.map(|var| Stmt::Let { var, value: empty.clone(), op: Op::Constant }));
                    looped.snapshots = pass.snapshots.remove(&looped.body.id).unwrap_or_default();
                }
                _ => {}
            }
            block.stmts.push(stmt);
        }
    });
}

struct Sharing<'a> {
    vars: &'a mut Vars,
    witnesses: &'a mut Vec<Var>,
    /// The results of the calls that run in every call of the function.
    early: Vec<Var>,
    numbering: Numbering,
    /// The first product that keeps each value, and when it does; and those keys in order.
    firsts: HashMap<Value, (Argument, Activity)>,
    added: Vec<Value>,
    kept: HashMap<Argument, Kept>,
    /// For a method call: the witness of how it takes its receiver.
    accesses: HashMap<usize, Var>,
    /// For the body of a loop: the parts that are saved in front of it.
    outside: HashMap<BlockId, Vec<Var>>,
    /// Its snapshots, and the states of those of its inner loops.
    snapshots: HashMap<BlockId, Vec<Snapshot>>,
    states: HashMap<BlockId, Vec<Var>>,
}

impl Sharing<'_> {
    /// `around` is the innermost loop, if parts can be saved in front of it.
    fn block(&mut self, block: &Block, around: &mut Option<Invariants>) {
        let outer = self.added.len();
        for stmt in &block.stmts {
            self.number(stmt);
            match stmt {
                Stmt::Loop(looped) => {
                    stmt.walk(&mut |inner| self.numbering.forget(inner));
                    // A round that is reversed early finds nothing in the frame around its loop.
                    let is_recorded = looped.round.is_none() && !looped.is_immediate;
                    self.block(&looped.body, &mut is_recorded.then(|| Invariants::of(looped)));
                    if let Some(around) = around.as_ref().filter(|_| is_recorded) {
                        self.find_snapshots(looped, around);
                    }
                }
                _ => {
                    if let Stmt::Call(call) = stmt {
                        self.call(call, around.as_ref());
                    }
                    around.iter_mut().for_each(|around| around.define(stmt));
                    // A product reborrows nothing, whatever its operands may be.
                    if !matches!(stmt, Stmt::Call(call) if is_product(call)) {
                        self.numbering.forget(stmt);
                    }
                    stmt.blocks().into_iter().for_each(|inner| self.block(inner, around));
                }
            }
        }
        self.added.drain(outer..).for_each(|value| _ = self.firsts.remove(&value));
    }

    /// Gives all copies of a place one number.
    fn number(&mut self, stmt: &Stmt) {
        self.numbering.define(stmt);
        if let Stmt::Let { var, value: Some(Expr::Place(_)), op: Op::Read(place) } = stmt
            && !var.can_change()
            && place.root.is_active()
            && place.has_plain_indices()
        {
            let value = self.numbering.place(place);
            self.numbering.equate(var, value);
        }
    }

    fn call(&mut self, call: &Call, around: Option<&Invariants>) {
        let is_product = is_product(call);
        let receiver = match &call.callee {
            Callee::Method { name, .. } if real_operands(&name.to_string()).is_some() => return,
            Callee::Method { receiver, .. } => Some(receiver),
            Callee::Function { .. } | Callee::Associated { .. } => None,
            _ if is_product => None,
            _ => return,
        };
        if !call.is_active() {
            return;
        }
        if let Some((around, receiver)) = around.zip(receiver).filter(|(_, receiver)| may_be_kept(&receiver.ty))
            && let Some(provisos) = around.receiver(receiver)
        {
            self.hoist((call.result.id, 0), &receiver.root, around, provisos);
        }
        let positions = usize::from(receiver.is_some())..MAX_ARGUMENTS;
        for (position, (arg, _)) in positions.zip(&call.args).filter(|(_, (arg, _))| may_be_kept(&arg.ty())) {
            let argument = (call.result.id, position);
            let needed = if is_product { call.args[1 - position].0.activity.get() } else { Activity::ALWAYS };
            match around.and_then(|around| Some((around, around.variable(arg)?))) {
                _ if !needed.is_possible() => {}
                Some((around, provisos)) => self.hoist(argument, arg, around, provisos),
                None if is_product => self.factor(argument, arg, needed, self.early.contains(&call.result)),
                None => {}
            }
        }
    }

    fn hoist(&mut self, argument: Argument, of: &Var, around: &Invariants, provisos: invariants::Provisos) {
        let [part, outside] = [(); 2].map(|()| self.vars.auxiliary("operand", Ty::Inert, of.span()));
        let access = |call: &Var| {
            let witness = self.accesses.entry(call.id).or_insert_with(|| {
                self.witnesses.push(self.vars.auxiliary("access", Ty::Inert, call.span()));
                self.witnesses[self.witnesses.len() - 1].clone()
            });
            witness.clone()
        };
        let accesses = provisos.receivers.iter().map(access).collect();
        self.outside.entry(around.body).or_default().push(outside.clone());
        let (only_numbers, pure) = (provisos.only_numbers, provisos.pure);
        self.kept.insert(argument, Kept::Invariant { part, outside, only_numbers, pure, accesses });
    }

    /// A factor of a product, which is `needed` where the other is active.
    fn factor(&mut self, argument: Argument, factor: &Var, needed: Activity, is_early: bool) {
        if factor.inline.is_some() || factor.mutable.get() {
            return;
        }
        let value = self.numbering.variable(factor);
        if let Some(&(first, _)) = self.firsts.get(&value).filter(|(_, kept)| needed.is_within(*kept)) {
            let part = self.apart(first, factor);
            self.kept.insert(argument, Kept::Alike(part));
            return;
        }
        if let Some(origin) = factor.origin.get().filter(|_| is_early) {
            self.apart(argument, factor).origin.set(Some(origin));
        }
        if !self.firsts.contains_key(&value) {
            self.firsts.insert(value.clone(), (argument, needed));
            self.added.push(value);
        }
    }

    /// The variable that holds the part for `argument`.
    fn apart(&mut self, argument: Argument, of: &Var) -> Var {
        let kept = self.kept.entry(argument);
        kept.or_insert_with(|| Kept::Apart(self.vars.auxiliary("operand", Ty::Inert, of.span()))).part().clone()
    }
}

fn is_product(call: &Call) -> bool {
    matches!(call.callee, Callee::Operator(operator) if operator == key("mul"))
}

fn may_be_kept(ty: &Ty) -> bool {
    !ty.is_inert()
        && !ty.is_mutable_reference()
        && !matches!(ty, Ty::Closure | Ty::Callable(_) | Ty::Iterator | Ty::Supply(_))
}
