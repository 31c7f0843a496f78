//! The values that are the same in all iterations of a loop, where the types may have to confirm that.

use std::collections::{HashMap, HashSet};

use crate::ir::{BlockId, Call, Callee, Expr, Lending, Loop, Op, Place, Step, Stmt, Subscript, Ty, Var};

/// What has to hold for a value to be invariant. Calls are named by their results.
#[derive(Clone, Default)]
pub(super) struct Provisos {
    /// Its numbers are the same, but its shadow may be in another place each time.
    pub(super) only_numbers: bool,
    /// The calls that have to be pure, and those that must only look at their receivers.
    pub(super) pure: Vec<Var>,
    pub(super) receivers: Vec<Var>,
}

impl Provisos {
    fn and(mut self, other: Self) -> Self {
        self.only_numbers |= other.only_numbers;
        for (own, others) in [(&mut self.pure, other.pure), (&mut self.receivers, other.receivers)] {
            own.extend(others);
            own.sort_by_key(|call| call.id);
            own.dedup();
        }
        self
    }
}

/// It has to be shown the statements in order.
pub(super) struct Invariants {
    pub(super) body: BlockId,
    /// The slots that the loop defines, and those that it may change.
    inside: HashSet<usize>,
    changed: HashSet<usize>,
    /// For a slot: the method calls that may change it too.
    receivers: HashMap<usize, Vec<Var>>,
    found: HashMap<usize, Provisos>,
}

impl Invariants {
    pub(super) fn of(looped: &Loop) -> Self {
        let (inside, (changed, receivers, found)) = (HashSet::from([looped.counter.slot]), Default::default());
        let mut invariants = Self { body: looped.body.id, inside, changed, receivers, found };
        looped.body.walk(&mut |stmt| {
            invariants.inside.extend(stmt.brings_into_scope().into_iter().chain(stmt.binds()).map(|var| var.slot));
            let changed = match stmt {
                Stmt::Let { var, value: Some(Expr::Place(_)) | None, op: Op::Read(_) } if !lends(var) => Vec::new(),
                Stmt::Verbatim(Expr::Opaque(code)) if code.never_runs => Vec::new(),
                Stmt::Locate { writes: false, .. } => Vec::new(),
                Stmt::Call(call) if call.is_active() && call.args.iter().all(|(arg, _)| arg.ty() != Ty::Closure) => {
                    invariants.changed_by(call)
                }
                other => other.writes(),
            };
            invariants.changed.extend(changed.iter().map(|var| var.slot));
        });
        invariants
    }

    fn changed_by<'a>(&mut self, call: &'a Call) -> Vec<&'a Var> {
        if let Callee::Method { receiver: Place { root, .. }, .. } = &call.callee
            && (root.can_change() || root.ty() == Ty::Unknown)
        {
            self.receivers.entry(root.slot).or_default().push(call.result.clone());
        }
        // An unknown type may be a `&mut`. An operator would not reborrow that but use it up, so nothing sees it changed.
        let reborrows = !matches!(call.callee, Callee::Operator(_));
        let may_change = |arg: &&Var| match arg.ty() {
            Ty::Unknown if arg.lending.get() != Lending::Yes => reborrows && arg.inline.is_none(),
            _ => lends(arg),
        };
        call.args.iter().map(|(arg, _)| arg).filter(may_change).collect()
    }

    pub(super) fn define(&mut self, stmt: &Stmt) {
        let provisos = match stmt {
            Stmt::Let { value: Some(Expr::Place(_)) | None, op: Op::Read(place), .. } => self.place(place),
            Stmt::Let { value: Some(Expr::Borrow { mutable: false, .. }), op: Op::Borrow(place), .. } => {
                self.borrowed(place)
            }
            Stmt::Let { op: Op::Borrow(place), .. } if matches!(place.steps.last(), Some(Step::View { .. })) => {
                self.borrowed(place)
            }
            Stmt::Let { op: Op::Rule { .. }, .. } => self.all(stmt.variables()),
            Stmt::Call(call) if call.is_active() => self.result(call),
            _ => stmt.pure().and_then(|(_, value)| self.all(value.variables())),
        };
        // A call lends mutably only what it has borrowed so, which its provisos rule out.
        if let (Some(provisos), [var]) = (provisos, &stmt.defines()[..])
            && (!var.can_change() || matches!(stmt, Stmt::Call(_)) && !var.mutable.get())
        {
            self.found.insert(var.id, provisos);
        }
    }

    fn result(&self, call: &Call) -> Option<Provisos> {
        let own = Provisos { only_numbers: true, pure: vec![call.result.clone()], receivers: Vec::new() };
        let args = self.all(call.args.iter().map(|(arg, _)| arg))?.and(own);
        match &call.callee {
            Callee::Method { receiver, .. } => Some(args.and(self.place(receiver)?)),
            _ => Some(args),
        }
    }

    pub(super) fn variable(&self, var: &Var) -> Option<Provisos> {
        let own = match &var.inline {
            _ if self.changed.contains(&var.slot) || !var.is_accounted_for() => None,
            Some(Expr::Literal(_)) => Some(Provisos::default()),
            _ if var.inline.is_some() || self.inside.contains(&var.slot) => self.found.get(&var.id).cloned(),
            _ => Some(Provisos::default()),
        };
        let receivers = self.receivers.get(&var.slot).cloned().unwrap_or_default();
        Some(own?.and(Provisos { receivers, ..Provisos::default() }))
    }

    fn all<'a>(&self, vars: impl IntoIterator<Item = &'a Var>) -> Option<Provisos> {
        vars.into_iter().try_fold(Provisos::default(), |all, var| Some(all.and(self.variable(var)?)))
    }

    /// The way to a part of a constant may lead through a `Deref` that nothing has looked at.
    fn place(&self, place: &Place) -> Option<Provisos> {
        let is_plain = place.root.is_active() || place.steps.is_empty() || place.ty.is_known();
        (is_plain && place.has_plain_indices()).then_some(())?;
        self.all([&place.root].into_iter().chain(place.indices().flat_map(Subscript::operands)))
    }

    /// A variable of the loop gets a new cell in each iteration.
    fn borrowed(&self, place: &Place) -> Option<Provisos> {
        let only_numbers = self.inside.contains(&place.root.slot) && !place.is_behind_reference();
        Some(self.place(place)?.and(Provisos { only_numbers, ..Provisos::default() }))
    }

    /// So does a whole variable that has no address but as a receiver.
    pub(super) fn receiver(&self, place: &Place) -> Option<Provisos> {
        let only_numbers = place.steps.is_empty() && !place.root.mutable.get();
        Some(self.borrowed(place)?.and(Provisos { only_numbers, ..Provisos::default() }))
    }
}

fn lends(var: &Var) -> bool {
    var.lending.get() != Lending::No || var.ty().is_mutable_reference()
}
