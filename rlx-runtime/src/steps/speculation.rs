//! Sums whose tangents are computed without the guard against zero times infinity first.
//!
//! The guard changes only a product that would be NaN, and a NaN reaches the total. So a loop that does nothing but add
//! up terms runs again, with the guard, only if one comes out. That holds at the first order alone: from the second on,
//! a NaN could pick the wrong side of a tie and vanish.

use super::tangent;
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::{Mode, Unguarded, order, records};
use crate::scalar::{Algebra, Perturbation, Rule, unrolled};
use crate::shadow::{Leaf, Shadow};
use crate::tangent::Real;

const fn speculates<M: Mode>() -> bool {
    !cfg!(debug_assertions) && order::<M>() == 1 && !records::<M>() && M::NanSafe::ON
}

/// Returns the totals after `sum`, which is told whether to guard, and tells whether it has met a NaN.
#[inline(always)]
pub fn speculate<T: Copy, M: Mode>(_: Tape<M>, totals: T, mut sum: impl FnMut(bool, T) -> (T, bool)) -> T {
    if const { speculates::<M>() } {
        if let (totals, false) = sum(false, totals) {
            return totals;
        }
        core::hint::cold_path();
    }
    sum(true, totals).0
}

/// [`tangent`] in such a sum.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn speculative_tangent<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    is_guarded: bool,
    tape: Tape<M>,
    rule: R,
    operands: [T; N],
    value: T,
    tracked: [bool; N],
    shadows: [Leaf<T, M>; N],
) -> Leaf<T, M> {
    if const { !speculates::<M>() } || is_guarded {
        return tangent(tape, rule, operands, value, tracked, shadows);
    }
    let mut unguarded = [Leaf::<T, Unguarded<M>>::ZERO; N];
    unrolled!(N, |i| {
        unguarded[i].tangent = shadows[i].tangent;
    });
    Leaf::of_tangent(tangent(tape.in_mode(), rule, operands, value, tracked, unguarded).tangent)
}

/// Whether any tangent of `total` is NaN.
#[inline(always)]
pub fn has_nan<T: Real, M: Mode>(total: Leaf<T, M>) -> bool {
    (0..M::Algebra::LEN).any(|position| num_traits::Float::is_nan(total.tangent.get(position)))
}
