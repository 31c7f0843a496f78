//! Facts that are settled when a sweep is instantiated: which parameters are active, and which are stable.

/// "At least one of these parameters is active", as a set of positions.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) struct Activity(u64);

impl Activity {
    /// The most parameters that a function can have.
    pub(crate) const MAX_PARAMS: usize = 63;
    pub(crate) const NEVER: Self = Self(0);
    pub(crate) const ALWAYS: Self = Self(u64::MAX);

    pub(crate) fn of_param(position: usize) -> Self {
        Self(1 << position)
    }

    pub(crate) fn is_possible(self) -> bool {
        self != Self::NEVER
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether only parameters in `others` can make it hold.
    pub(crate) fn is_within(self, others: Self) -> bool {
        self.0 & !others.0 == 0
    }

    pub(crate) fn params(self) -> impl Iterator<Item = usize> {
        positions(self.0)
    }
}

fn positions(set: u64) -> impl Iterator<Item = usize> {
    (0..Activity::MAX_PARAMS).filter(move |position| set >> position & 1 == 1)
}

/// Whether what a value borrows stays unchanged until the derivative call ends.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) enum Stability {
    #[default]
    Never,
    /// If the caller says so of this parameter.
    Param(usize),
    Always,
}

/// One way for a [`Condition`] to hold.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Clause {
    pub(crate) activity: Activity,
    stable: u64,
    volatile: u64,
}

impl Clause {
    /// The parameters that must be stable (`true`) or must not be.
    pub(crate) fn stability(self) -> impl Iterator<Item = (usize, bool)> {
        positions(self.stable).map(|param| (param, true)).chain(positions(self.volatile).map(|param| (param, false)))
    }
}

/// A disjunction of clauses. The default never holds.
#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) struct Condition(Vec<Clause>);

impl From<Activity> for Condition {
    fn from(activity: Activity) -> Self {
        Self(if activity.is_possible() { vec![Clause { activity, stable: 0, volatile: 0 }] } else { Vec::new() })
    }
}

impl Condition {
    pub(crate) fn always() -> Self {
        Activity::ALWAYS.into()
    }

    pub(crate) fn is_always(&self) -> bool {
        self.0.iter().any(|clause| clause.activity == Activity::ALWAYS && clause.stable | clause.volatile == 0)
    }

    pub(crate) fn is_possible(&self) -> bool {
        !self.0.is_empty()
    }

    pub(crate) fn clauses(&self) -> &[Clause] {
        &self.0
    }

    /// Widens `self` to hold wherever `other` does.
    pub(crate) fn include(&mut self, other: &Condition) {
        for new in &other.0 {
            match self.0.iter_mut().find(|old| (old.stable, old.volatile) == (new.stable, new.volatile)) {
                Some(old) => old.activity = old.activity.or(new.activity),
                None => self.0.push(*new),
            }
        }
    }

    /// Where `self` holds and the memory is `stable`, or is not.
    pub(crate) fn and(&self, memory: Stability, stable: bool) -> Condition {
        let param = match memory {
            Stability::Param(param) => 1 << param,
            known if (known == Stability::Always) == stable => return self.clone(),
            _ => return Condition::default(),
        };
        let (yes, no) = if stable { (param, 0) } else { (0, param) };
        let narrowed =
            self.0.iter().map(|old| Clause { stable: old.stable | yes, volatile: old.volatile | no, ..*old });
        Condition(narrowed.filter(|clause| clause.stable & clause.volatile == 0).collect())
    }
}
