//! Where a shadow lives: in a plain variable, in a *cell* of the arena, or in a *local*.
//!
//! A local has an address, so its parts can be reached by links, but each sweep has its own on the machine's stack. The
//! optimiser keeps that in registers. Links into it are found again in the reverse sweep, and must never be saved.

use std::collections::{HashMap, HashSet};

use super::Tangent;
use crate::ir::{
    Call, Callee, Define, Expr, Function, Linear, Op, Receiver, Replay, Step, Stmt, Target, Ty, Var, intrinsic,
};
use crate::names::real_operands;
use crate::passes::analysis::uses::{Use, place_of};

/// What decides whether a variable with an address is a local. It is one anyway if its shadow is only a link.
#[derive(Default)]
pub(super) struct Local {
    /// Whether a link to a part of it is handed on.
    escapes: bool,
    /// The answers about its containers. One of the user's own gives a link that cannot be found again.
    located: Vec<Var>,
}

/// The variables that may be locals, by id.
pub(super) fn locals(function: &Function) -> HashMap<usize, Local> {
    let (mut locals, mut cells) = (HashMap::<usize, Local>::new(), HashSet::new());
    function.forward.walk(&mut |stmt| {
        cells.extend(outliving(stmt));
        let Some((place, used)) = place_of(stmt) else { return };
        let local = locals.entry(place.root.id).or_default();
        let is_arithmetic = |step: &Step| match step {
            Step::Index { index, .. } => index.offset().is_some(),
            other => !matches!(other, Step::Deref { is_written: true } | Step::View { .. }),
        };
        let is_lent = used == Use::Receiver || matches!(stmt, Stmt::Let { op: Op::Borrow(_), .. });
        if is_lent && matches!(place.steps.first(), None | Some(Step::View { container: None, .. })) {
            cells.insert(place.root.id);
        }
        local.escapes |= is_lent || !place.steps.iter().all(is_arithmetic);
        local.located.extend(if let Stmt::Locate { var, .. } = stmt { Some(var.clone()) } else { None });
    });
    locals.retain(|id, _| !cells.contains(id));
    locals
}

/// The variables whose links `stmt` uses where their sweep's own locals are out of reach.
fn outliving(stmt: &Stmt) -> Vec<usize> {
    let (mut inside, mut mentioned, mut is_staged) = (HashSet::new(), Vec::new(), false);
    if matches!(stmt, Stmt::Rounds(_) | Stmt::Loop(_)) {
        stmt.walk(&mut |inner| {
            inside.extend(inner.defines().iter().map(|var| var.id));
            mentioned.extend(place_of(inner).map(|(place, _)| &place.root).into_iter().chain(inner.variables()));
            is_staged |= matches!(inner, Stmt::Cut);
        });
    }
    match stmt {
        // An early round is reversed in the forward sweep.
        Stmt::Rounds(_) => mentioned.iter().map(|var| var.id).filter(|id| !inside.contains(id)).collect(),
        _ => inside.into_iter().filter(|_| is_staged).collect(),
    }
}

/// Visits where each cell comes from that `stmts` make at most once. That of a receiver comes with the shadow for it.
pub(in crate::passes) fn each_housing(stmts: &mut [Stmt], visit: &mut impl FnMut(&mut Expr, Option<&Var>)) {
    for stmt in stmts {
        match stmt {
            Stmt::Loop(_) | Stmt::Rounds(_) => {}
            Stmt::Define(define) => match &mut define.value {
                Expr::Intrinsic(call) if matches!(call.name, "cell" | "Home::new") => visit(&mut call.args[0], None),
                _ => {}
            },
            Stmt::Linear(
                _,
                Linear::Call { receiver: Some(Receiver { source: Target::Variable(shadow), housing, .. }), .. },
            ) => {
                visit(housing, Some(shadow));
            }
            other => other.blocks_mut().into_iter().for_each(|inner| each_housing(&mut inner.stmts, visit)),
        }
    }
}

impl Tangent<'_> {
    /// Gives the `shadow` of `var` its home.
    pub(super) fn house(&mut self, var: &Var, shadow: Var) {
        if !self.cells.contains(&var.id) {
            return drop(self.homes.insert(var.id, Target::Variable(shadow)));
        }
        let (active, is_known) = (var.activity.get(), matches!(var.ty(), Ty::Array(_) | Ty::Tuple(_)));
        let link = match self.locals.remove(&var.id).filter(|local| !(local.escapes && is_known)) {
            Some(local) => self.local(var, &shadow, &local),
            None => {
                let link = self.link_var(active, var.span());
                let cell = Define::plain(&link, intrinsic!("cell", Expr::Tape, &shadow));
                self.out.push(Define { when: active.into(), ..cell }.into());
                link
            }
        };
        self.linear(&link, Linear::Cell { link: link.clone(), from: shadow });
        self.homes.insert(var.id, Target::Link(link));
    }

    /// The link to a local, or to a cell where the types do not allow one.
    fn local(&mut self, var: &Var, shadow: &Var, Local { escapes, located }: &Local) -> Var {
        let (active, span) = (var.activity.get(), var.span());
        // It is declared outside all drop scopes, which would move it.
        let room = self.vars.auxiliary(&format!("local_{}", var.stem()), Ty::Inert, span);
        let zero = Replay::of(intrinsic!("Witness::zero", self.witness(&room)));
        self.rooms.push(Define { replay: Some(zero), ..Define::plain(&room, intrinsic!("zero")) }.into());

        let mut stays = Expr::Constant(if *escapes { "ESCAPES" } else { "STAYS" });
        for answer in located.iter().filter(|_| !escapes) {
            stays = intrinsic!("if_standard", stays, self.witness(answer));
        }
        let cell = self.vars.auxiliary("cell", Ty::Receipt, span);
        let housed = Define::plain(&cell, intrinsic!("Home::new", Expr::Tape, stays, shadow));
        self.out.push(Define { when: active.into(), ..housed }.into());

        let link = self.link_var(active, span);
        [&room, &link].into_iter().for_each(|var| var.is_local.set(true));
        let again = intrinsic!("Home::link", &cell, Expr::Address(room.clone())).only_if(active, intrinsic!("blank"));
        let settled = Define::plain(&link, intrinsic!("Home::settle", &cell, Expr::Address(room), shadow));
        self.out.push(Define { when: active.into(), replay: Some(Replay::of(again)), ..settled }.into());
        link
    }

    /// Where the receiver of `call` gets its cell. In a loop one serves all iterations, if only the `result` could keep it.
    pub(super) fn housing(&mut self, call: &Call, result: &Var) -> Expr {
        let is_of_number =
            matches!(&call.callee, Callee::Method { name, .. } if real_operands(&name.to_string()).is_some());
        let may_keep = |(arg, _): &(Var, _)| arg.is_active() && arg.ty().can_lend();
        if self.reused.is_none() || is_of_number || !call.callbacks.is_empty() || call.args.iter().any(may_keep) {
            return Expr::Tape;
        }
        let cell = self.vars.auxiliary("reused", Ty::Inert, call.span);
        self.reused.get_or_insert_default().push(Define::plain(&cell, Expr::Constant("Reused::VACANT")).into());
        intrinsic!("reusing", Expr::Tape, Expr::Address(cell), self.witness(result))
    }

    fn witness(&mut self, var: &Var) -> Var {
        let witness = self.vars.auxiliary("w", Ty::Inert, var.span());
        self.witnesses.push(witness.clone());
        var.witness.replace(Some(witness.clone()));
        witness
    }
}
