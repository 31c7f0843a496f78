//! Sums, means and other folds.

use alloc::vec::Vec;

use super::guards::singular;
use super::{formula, times};
use crate::dense::reads::{Everything, Nothing, Operands};
use crate::dense::{Block, Formula};
use crate::scalar::mode::Mode;
use crate::scalar::{Number, Rule};
use crate::tangent::Floating;

/// Sums or means along one axis, or of all numbers.
#[derive(Clone, Copy, Default)]
pub struct Total<const MEAN: bool> {
    /// How far apart the terms of a sum are, less one.
    gap: usize,
}

impl<const MEAN: bool> Total<MEAN> {
    /// Along the axis whose positions are `stride` apart.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn along(stride: usize) -> Self {
        Self { gap: stride.wrapping_sub(1) }
    }

    /// Calls `job` with the position of each of the `terms`, and that of the one among the `totals` that it goes into.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(self, (terms, totals): (usize, usize), mut job: impl FnMut(usize, usize)) {
        let (inner, len) = (self.gap.wrapping_add(1), terms.checked_div(totals).unwrap_or(0));
        for outer in 0..totals.checked_div(inner).unwrap_or(0) {
            for term in 0..len {
                for at in 0..inner {
                    job((outer * len + term) * inner + at, outer * inner + at);
                }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn divide<T: Floating, M: Mode>(terms: usize, totals: &mut [Number<T, M>]) {
        // nalgebra's mean of nothing is the constant zero.
        if MEAN && terms != 0 {
            let share = totals.len() as f64 / terms as f64;
            totals.iter_mut().for_each(|total| *total = *total * share);
        }
    }
}

formula! {
    impl [const MEAN: bool] 1 for Total<MEAN>, reads Nothing;

    forward |this, [x], y, _| {
        y.fill(Number::NEUTRAL);
        this.walk((x.count(), y.len()), |term, total| y[total] += x[term]);
        Self::divide(x.count(), y);
    }

    reverse |this, [x], _, seed, [adjoint]| {
        Self::divide(x.count(), seed);
        match seed {
            [only] => adjoint.fill(*only),
            _ => this.walk((x.count(), seed.len()), |term, total| adjoint[term] = seed[total]),
        }
    }
}

/// Variances along one axis or of all numbers, or their roots.
#[derive(Clone, Copy, Default)]
pub struct Variance<const ROOT: bool> {
    pub(crate) terms: Total<true>,
    /// The sum of the squares is divided by so much less than their count.
    pub(crate) lost: f64,
}

impl<const ROOT: bool> Variance<ROOT> {
    /// How far each number is from its mean, and the divisor.
    fn deviations<T: Floating, M: Mode>(self, x: Block<T, M>, totals: usize) -> (Vec<Number<T, M>>, f64) {
        let (mut means, mut deviations) = (alloc::vec![Number::NEUTRAL; totals], x.to_vec());
        self.terms.forward([x], &mut means, totals);
        self.terms.walk((x.count(), totals), |term, total| deviations[term] = x[term] - means[total]);
        (deviations, x.count().checked_div(totals).unwrap_or(0) as f64 - self.lost)
    }
}

formula! {
    impl [const ROOT: bool] 1 for Variance<ROOT>, reads Everything;
    forward |this, [x], y, _| {
        let (deviations, divisor) = this.deviations(x, y.len());
        y.fill(Number::literal(0.0));
        this.terms.walk((x.count(), y.len()), |term, total| y[total] += deviations[term] * deviations[term] / divisor);
        y.iter_mut().filter(|_| ROOT).for_each(|y| *y = y.sqrt());
    }
    reverse |this, [x], y, seed, [adjoint]| {
        let (deviations, divisor) = this.deviations(x, seed.len());
        this.terms.walk((x.count(), seed.len()), |term, total| {
            let change = times(seed[total], deviations[term] / divisor);
            adjoint[term] = if ROOT { singular(change, y[total].recip()) } else { change + change };
        });
    }
}

/// The sum of the diagonal.
#[derive(Clone, Copy, Default)]
pub struct Trace;

formula! {
    impl [] 1 for Trace, reads Nothing;

    forward |_, [x], y, _| {
        y[0] = x.iter().step_by(x.rows + 1).fold(Number::NEUTRAL, |total, term| total + *term);
    }

    reverse |_, [x], _, seed, [adjoint]| {
        adjoint.iter_mut().step_by(x.rows + 1).for_each(|adjoint| *adjoint = seed[0]);
    }
}

/// All numbers, combined by a rule from the first to the last.
#[derive(Clone, Copy, Default)]
pub struct Folded<R>(R);

formula! {
    impl [R: Rule<2> + 'static] 1 for Folded<R>, reads Operands;

    forward |this, [x], y, _| {
        y[0] = fold(this.0, x, 0..x.len());
    }

    reverse |this, [x], _, seed, [adjoint]| {
        pull_fold(this.0, x, 0..x.len(), seed[0], adjoint);
    }
}

/// The numbers at these `positions`, combined by `rule`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fold<T: Floating, M: Mode>(
    rule: impl Rule<2>,
    x: Block<T, M>,
    positions: impl Iterator<Item = usize>,
) -> Number<T, M> {
    positions.map(|at| x[at]).reduce(|a, b| Number::apply(rule, [a, b])).unwrap_or(Number::NEUTRAL)
}

/// The reverse of [`fold`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pull_fold<T: Floating, M: Mode>(
    rule: impl Rule<2>,
    x: Block<T, M>,
    mut positions: impl DoubleEndedIterator<Item = usize> + Clone,
    mut seed: Number<T, M>,
    adjoint: &mut [Number<T, M>],
) {
    let Some(first) = positions.next() else { return };
    let mut total = x[first];
    // Each place holds the fold of what comes before it, until its adjoint is known.
    for at in positions.clone() {
        (adjoint[at], total) = (total, Number::apply(rule, [total, x[at]]));
    }
    for at in positions.rev() {
        let before = adjoint[at];
        [seed, adjoint[at]] = [0, 1].map(|operand| rule.pull(operand, ([before, x[at]], total), seed));
        total = before;
    }
    adjoint[first] = seed;
}
