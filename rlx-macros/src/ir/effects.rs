//! What statements read, write and do besides. Lowering and all passes ask here.

use std::collections::HashSet;

use super::{Block, Callee, Expr, Frame, Lending, Linear, Op, Rewind, Stmt, Ty, Var};
use crate::names::is_conventionally_shared;

/// What code may do beside reading and writing the variables that it names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Effect {
    /// Nothing but panic: it works on std's numbers and slices.
    Computes,
    /// It applies operators, or methods with the names of a number's, to types that may be the user's.
    Unlikely,
    Any,
}

impl Expr {
    fn each_opaque<'a>(&'a self, visit: &mut dyn FnMut(&'a super::Opaque)) {
        match self {
            Expr::Opaque(code) => visit(code),
            Expr::Var(var) => var.inline.iter().for_each(|inline| inline.each_opaque(visit)),
            Expr::Place(place) => place.root.inline.iter().for_each(|inline| inline.each_opaque(visit)),
            _ => self.parts().into_iter().for_each(|part| part.each_opaque(visit)),
        }
    }
}

impl Var {
    /// Whether what it holds or points to can change at all.
    pub(crate) fn can_change(&self) -> bool {
        self.mutable.get() || self.lending.get() != Lending::No || self.ty.borrow().is_mutable_reference()
    }

    /// Whether only statements that name it can change what it holds or points to.
    ///
    /// Rust sees to that unless there are raw pointers, and none can point to what carries a derivative.
    pub(crate) fn is_accounted_for(&self) -> bool {
        self.is_active() || !self.can_change()
    }
}

impl Stmt {
    /// Its own expressions, apart from the blocks in it.
    fn expressions(&self) -> Vec<&Expr> {
        match self {
            Stmt::Let { value, .. } => value.iter().collect(),
            Stmt::Do(_, code) | Stmt::Mark { value: code, .. } | Stmt::Save { value: code, .. } => vec![code],
            Stmt::Verbatim(code) => vec![code],
            Stmt::Call(call) | Stmt::Linear(_, Linear::Call { call, .. }) => {
                [&call.original].into_iter().chain(call.seeded.iter().map(|it| &it.seed)).collect()
            }
            Stmt::Branch { scrutinee, arms } => {
                [scrutinee].into_iter().chain(arms.iter().flat_map(|arm| &arm.pattern)).collect()
            }
            Stmt::Define(define) => vec![&define.value],
            Stmt::Add(add) => vec![&add.term],
            Stmt::Loop(looped) => looped.unrolled.iter().map(|(length, _)| length).collect(),
            Stmt::Linear(_, Linear::Adapt { value, .. }) => vec![value],
            Stmt::Push(frame) | Stmt::Pop(frame) => frame.row.iter().map(|(_, position)| position).collect(),
            _ => Vec::new(),
        }
    }

    /// Visits each variable that it uses, apart from the blocks in it.
    pub(crate) fn reads<'a>(&'a self, visit: &mut dyn FnMut(&'a Var)) {
        self.expressions().into_iter().for_each(|expr| expr.reads(visit));
        let named: Vec<&Var> = match self {
            Stmt::Store { place, value } | Stmt::Accumulate { place, value, .. } => {
                place.reads(visit);
                vec![value]
            }
            Stmt::Locate { place, index, .. } => {
                place.reads(visit);
                index.operands().collect()
            }
            Stmt::Call(call) => call.operands(visit),
            Stmt::Linear(_, linear @ Linear::Call { call, .. }) => [call.operands(visit), linear.sources()].concat(),
            Stmt::Linear(_, linear) => [linear.sources(), linear.others()].concat(),
            Stmt::Loop(looped) => looped.limit.iter().chain(looped.round.iter().map(|round| &round.start)).collect(),
            Stmt::Rounds(it) => it
                .limit
                .iter()
                .chain(it.totals.iter().flat_map(|total| [&total.value, &total.shadow]))
                .chain(&it.read)
                .chain(&it.scratch)
                .chain(it.receivers.iter().map(|it| &it.1))
                .collect(),
            Stmt::Rewind(Rewind { seeds, partials, .. }) => partials.iter().chain(seeds).collect(),
            Stmt::NonEmpty { count: var, .. } | Stmt::Unpack { group: var, .. } => vec![var],
            Stmt::Save { frame, .. } | Stmt::Restore { frame, .. } => vec![frame],
            Stmt::Add(add) => vec![&add.total],
            Stmt::Send { link, adjoint, .. } => vec![link, adjoint],
            Stmt::Open(frame) => vec![&frame.witness],
            Stmt::Push(Frame { var, witness, row, .. }) => {
                [var].into_iter().chain(row.iter().flat_map(|it| [&it.0, witness])).collect()
            }
            Stmt::Pop(Frame { witness, row, .. }) => row.iter().map(|it| &it.0).chain([witness]).collect(),
            _ => Vec::new(),
        };
        named.into_iter().for_each(|var| var.reads(visit));
    }

    pub(crate) fn variables(&self) -> Vec<&Var> {
        let mut found = Vec::new();
        self.reads(&mut |var| found.push(var));
        found
    }

    /// Visits each variable that it, or any statement in it, uses or defines.
    pub(crate) fn mentions<'a>(&'a self, visit: &mut dyn FnMut(&'a Var)) {
        self.walk(&mut |stmt| {
            stmt.reads(visit);
            stmt.defines().into_iter().for_each(&mut *visit);
        });
    }

    /// Before the tangent pass: the variables that it may change, apart from the blocks in it.
    pub(crate) fn writes(&self) -> Vec<&Var> {
        let mut changed = match self {
            Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => return vec![&place.root],
            Stmt::Let { op: Op::Rule { .. }, .. } => return Vec::new(),
            Stmt::Let { var, op: Op::Read(_) | Op::Borrow(_), .. } if !var.ty().can_lend() => return Vec::new(),
            Stmt::Let { var, op: Op::Read(place), .. } if place.is_indexed() && var.lending.get() == Lending::No => {
                return Vec::new();
            }
            // A temporary need not be declared `mut` to be borrowed so.
            Stmt::Let { op: Op::Borrow(place), .. } => return vec![&place.root],
            Stmt::Let { op: Op::Read(place) | Op::Bind(place), .. } | Stmt::Locate { place, .. } => vec![&place.root],
            // A pattern can borrow from any place.
            Stmt::Call(_) | Stmt::Branch { scrutinee: Expr::Place(_), .. } => self.variables(),
            Stmt::Do(_, Expr::Binary("=" | "+=", target, _)) => target.variables(),
            _ => self.opaques().into_iter().flat_map(|code| code.reads()).collect(),
        };
        changed.extend(self.operands().into_iter().filter(|operand| operand.ty().can_lend()));
        changed.retain(|var| var.can_change());
        changed
    }

    /// The [`slot`](super::var::VarInfo::slot)s of the variables that it and all in it may change.
    pub(crate) fn all_writes(&self) -> HashSet<usize> {
        let mut all = HashSet::new();
        self.walk(&mut |stmt| all.extend(stmt.writes().iter().map(|var| var.slot)));
        all
    }

    fn opaques(&self) -> Vec<&super::Opaque> {
        let mut found = Vec::new();
        self.expressions().into_iter().for_each(|expr| expr.each_opaque(&mut |code| found.push(code)));
        found
    }

    /// Before the tangent pass: what it may do, apart from the blocks in it.
    pub(crate) fn effect(&self) -> Effect {
        let own = |var: &Var| if var.may_drop() { Effect::Unlikely } else { Effect::Computes };
        let written = || self.opaques().into_iter().map(|code| code.effect()).max().unwrap_or(Effect::Computes);
        match self {
            Stmt::Let { var, op: Op::Build { .. }, .. } => own(var),
            Stmt::Let { var, op: Op::Read(_) | Op::Bind(_), .. } => own(var).max(written()),
            Stmt::Locate { .. } => Effect::Unlikely,
            Stmt::Call(call) => match &call.callee {
                Callee::Operator(_) if !call.args.iter().any(|(arg, _)| arg.ty().is_mutable_reference()) => {
                    Effect::Unlikely
                }
                Callee::Method { name, .. } if is_conventionally_shared(&name.to_string()) => Effect::Unlikely,
                _ => Effect::Any,
            },
            _ => written(),
        }
    }

    /// Whether leaving it out, or running it at another time, could be noticed, if effects up to `tolerated` are not.
    /// The first `older` variables come before it.
    pub(crate) fn is_noticeable(&self, tolerated: Effect, older: usize) -> bool {
        let is_outside =
            |var: &Var| var.id < older || var.lending.get() != Lending::No || matches!(var.ty(), Ty::Ref { .. });
        let mut found = false;
        self.walk(&mut |stmt| {
            found |= stmt.effect() > tolerated
                || match stmt {
                    Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => {
                        place.root.id < older || !place.steps.is_empty()
                    }
                    Stmt::Do(..) => stmt.writes().into_iter().any(is_outside),
                    _ => stmt.opaques().iter().any(|code| code.assigns && code.reads().any(is_outside)),
                };
        });
        found
    }

    /// After the tangent pass: whether it can run twice without anything showing it.
    pub(crate) fn is_repeatable(&self) -> bool {
        match self {
            Stmt::Define(define) if let Expr::Opaque(code) = &define.value => {
                // A sequence hands out any item but a shared reference only once.
                let takes_item = code.reads().any(|var| var.ty() == Ty::Inert);
                let is_shared = matches!(define.var.ty(), Ty::Ref { mutable: false, .. });
                define.var.ty().is_known()
                    && code.effect() == Effect::Computes
                    && !code.assigns
                    && (is_shared || !takes_item)
            }
            Stmt::Define(define) => !define.var.is_value || define.var.ty().is_known(),
            Stmt::Verbatim(code) => matches!(code, Expr::Opaque(code) if code.never_runs),
            Stmt::Do(_, code) => !matches!(code, Expr::Binary(..)),
            Stmt::Linear(_, linear) => {
                matches!(linear, Linear::Rule { .. } | Linear::Copy { .. } | Linear::Adapt { .. } | Linear::Read { .. })
            }
            other => matches!(other, Stmt::Let { .. } | Stmt::Open(_) | Stmt::Save { .. } | Stmt::Push(_)),
        }
    }
}

impl Block {
    /// Whether a second copy of it has the same types. Those of closures and items would be new.
    pub(crate) fn can_be_copied(&self) -> bool {
        let mut can = true;
        self.walk(&mut |stmt| {
            can &= match stmt {
                Stmt::Item(_) => false,
                Stmt::Call(call) if !call.callbacks.is_empty() => false,
                // In a pattern, `|` is no closure.
                Stmt::Branch { .. } => true,
                _ => !stmt.opaques().iter().any(|code| code.has_closure),
            }
        });
        can
    }
}
