//! The expression that multiplies an adjoint or a tangent by the slope of one operand.

use crate::ir::{Expr, Operand, Rule, Var, intrinsic};

/// How a product is guarded against zero times infinity. All give the same result.
#[derive(Clone, Copy)]
pub(in crate::passes) enum Guarding {
    Branch,
    Mask,
    /// By a test of the factor that all iterations of the loop share.
    SharedAdjoint,
    SharedSlope,
}

/// One operand's slope.
pub(in crate::passes) struct Scaling {
    /// The rule whose guard the products get.
    guard: Rule,
    /// In the order in which a tangent meets them. A slope of one has none.
    factors: Vec<Expr>,
    is_negated: bool,
}

impl Scaling {
    pub(in crate::passes) fn of(rule: &Rule, operands: &[Operand], position: usize) -> Self {
        // A literal that is neither zero nor infinite in any precision needs no guard.
        let is_ordinary =
            |other: &Operand| Expr::from(&other.value).literal().is_some_and(|it| (1e-30..1e30).contains(&it.abs()));
        let is_plain =
            matches!((&*rule.name, position), ("mul", _) | ("div", 0)) && is_ordinary(&operands[1 - position]);
        let factors = match &operands[position].slope {
            Some(slope) if rule.is_factored(position) => {
                [0, 1].map(|at: usize| intrinsic!("nth", slope.clone(), at)).into()
            }
            slope => slope.iter().cloned().collect(),
        };
        let guard = Rule { name: if is_plain { "identity".into() } else { rule.name.clone() }, parameter: None };
        Self { guard, factors, is_negated: matches!((&*rule.name, position), ("neg", _) | ("sub", 1)) }
    }

    pub(in crate::passes) fn negation() -> Self {
        Self { guard: Rule { name: "neg".into(), parameter: None }, factors: Vec::new(), is_negated: true }
    }

    /// What the operand gets of the result's `adjoint`.
    pub(in crate::passes) fn pull(&self, adjoint: &Var, guarding: Guarding) -> Expr {
        self.scale(adjoint, self.factors.iter().rev(), guarding)
    }

    /// What the result gets of a `change` of the operand, which is held as an adjoint is.
    pub(in crate::passes) fn push(&self, change: &Var, guarding: Guarding) -> Expr {
        self.scale(change, self.factors.iter(), guarding)
    }

    fn scale<'a>(&self, change: &Var, factors: impl Iterator<Item = &'a Expr>, guarding: Guarding) -> Expr {
        let (guard, is_single) = (&self.guard, self.factors.len() == 1);
        let change = if self.is_negated { intrinsic!("negated", change) } else { change.into() };
        factors.fold(change, |change, factor| match guarding {
            Guarding::Branch => intrinsic!("pull", guard, change, factor),
            Guarding::SharedAdjoint if is_single => intrinsic!("pull_shared", guard, change, factor, true),
            Guarding::SharedSlope => intrinsic!("pull_shared", guard, change, factor, false),
            _ => intrinsic!("pull_in_lanes", guard, change, factor),
        })
    }
}
