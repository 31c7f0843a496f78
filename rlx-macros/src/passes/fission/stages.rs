//! Divides the forward loops that have cuts.
//!
//! Types that the macro does not know are checked as the loop runs: unless they are all real numbers, a block has one
//! iteration and nothing is reordered.

use crate::ir::{Callee, Function, Lending, Linear, Loop, Op, Step, Stmt, Ty, Var};

/// Whether it has no effect but on the variables that it names, provided that those are numbers.
pub(super) fn is_arithmetic(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let { op: Op::Rule { .. }, .. } => true,
        Stmt::Let { op: Op::Read(place), .. } => {
            matches!(place.steps[..], [] | [Step::Deref { .. }]) && place.ty == Ty::Real
        }
        Stmt::Let { op: Op::Borrow(place), .. } | Stmt::Accumulate { place, .. } => place.steps.is_empty(),
        Stmt::Call(call) => matches!(call.callee, Callee::Operator(_)) || stmt.is_transcendental(),
        _ => stmt.pure().is_some(),
    }
}

/// Divides each marked loop into its stages, if they share nothing that changes.
pub(in crate::passes) fn run(function: &mut Function) {
    function.forward.rewrite_loops(|looped, _| {
        let Some(stages) = Stages::of(looped).filter(Stages::are_independent) else { return };
        let (presumed, stages) =
            (stages.presumed(), stages.stmts.iter().map(|it| it.iter().copied().cloned().collect()).collect());
        looped.presumed = presumed;
        super::distribute(looped, stages, "LANES");
    });
}

struct Stages<'a> {
    stmts: Vec<Vec<&'a Stmt>>,
    mentions: Vec<Vec<&'a Var>>,
    /// The variables of one iteration, each with the stage that defines it.
    locals: Vec<(&'a Var, usize)>,
    stored: &'a [Var],
}

impl<'a> Stages<'a> {
    fn of(looped: &'a Loop) -> Option<Self> {
        let is_cut = |stmt: &Stmt| matches!(stmt, Stmt::Cut);
        let stmts = looped.body.stmts.iter().flat_map(|stmt| match stmt {
            Stmt::Scope { body, .. } if body.stmts.iter().any(is_cut) => body.stmts.iter().collect(),
            other => vec![other],
        });
        // The frame is filled at the end, so that only what goes into it has to wait.
        let is_frame = |stmt: &&Stmt| matches!(stmt, Stmt::Open(_) | Stmt::Save { .. } | Stmt::Push(_));
        let (frame, work): (Vec<&Stmt>, Vec<&Stmt>) = stmts.partition(is_frame);
        let mut stmts: Vec<Vec<&Stmt>> =
            work.split(|stmt| is_cut(stmt)).filter(|it| !it.is_empty()).map(<[_]>::to_vec).collect();
        stmts.get_mut(1..)?.last_mut()?.extend(frame);
        let (mut mentions, mut locals) = (vec![Vec::new(); stmts.len()], Vec::new());
        for (number, stmt) in
            stmts.iter().enumerate().flat_map(|(number, stage)| stage.iter().map(move |it| (number, it)))
        {
            stmt.mentions(&mut |var| mentions[number].push(var));
            locals.extend(stmt.brings_into_scope().into_iter().map(|var| (var, number)));
        }
        Some(Self { stmts, mentions, locals, stored: &looped.stored })
    }

    fn are_independent(&self) -> bool {
        self.mentions.iter().flatten().all(|var| {
            let has = |stage: &usize| self.mentions[*stage].iter().any(|other| other.slot == var.slot);
            let stages: Vec<usize> = (0..self.stmts.len()).filter(has).collect();
            match self.locals.iter().find(|(local, _)| local.slot == var.slot) {
                Some((_, defined)) if stages[0] < *defined => false,
                // It must not borrow from its own iteration.
                Some((_, 0)) if stages.len() > 1 && var.is_value => {
                    matches!(var.ty(), Ty::Real | Ty::Discrete)
                        || var.is_stable()
                        || self.is_receiver(var)
                        || self.is_made_of_numbers(var)
                }
                Some(_) => true,
                None if self.stored.contains(var) => true,
                None => stages.len() == 1 || !var.mutable.get() && var.lending.get() == Lending::No,
            }
        })
    }

    /// Whether a transcendental method is called on `var`, which is then a number.
    fn is_receiver(&self, var: &Var) -> bool {
        self.stmts[1..].iter().flatten().any(|stmt| {
            matches!(stmt, Stmt::Linear(_, Linear::Call { call, .. })
                if matches!(&call.callee, Callee::Method { receiver, .. } if receiver.root == *var))
        })
    }

    /// Whether `var` is what a function returns for numbers.
    fn is_made_of_numbers(&self, var: &Var) -> bool {
        self.stmts[0].iter().any(|stmt| {
            matches!(stmt, Stmt::Linear(_, Linear::Call { call, .. }) if call.result == *var
                && matches!(call.callee, Callee::Function { .. })
                && call.args.iter().all(|(arg, _)| arg.ty() == Ty::Real))
        })
    }

    fn presumed(&self) -> Vec<Var> {
        let is_computed_later = |var: &Var| self.locals.iter().any(|(local, stage)| *local == var && *stage > 0);
        let is_unknown = |var: &&Var| var.is_value && *var.ty().peeled() == Ty::Unknown && !is_computed_later(var);
        let mut unknown: Vec<Var> = self.mentions[1..].iter().flatten().copied().filter(is_unknown).cloned().collect();
        unknown.sort_by_key(|var| var.id);
        unknown.dedup();
        unknown
    }
}
