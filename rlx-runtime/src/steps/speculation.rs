//! Sums whose tangents are computed without the guard against zero times infinity first.
//!
//! The guard changes only a product that would be NaN, and a NaN reaches the total. So a loop that does nothing but add
//! up terms runs again, with the guard, only if one comes out. From the second order on, a NaN could pick the wrong side
//! of a tie and vanish, so there the terms have to be polynomials.

use super::chain::point;
use super::{Factor, number, tangent};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, has_plain_tangents, records};
use crate::scalar::{Algebra, Factored, Rule, Working, slopes, unrolled};
use crate::shadow::{Leaf, Shadow};
use crate::tangent::Floating;

const fn can_speculate<M: Mode>() -> bool {
    !cfg!(debug_assertions) && has_plain_tangents::<M>()
}

/// Returns the totals after `sum`, which is told whether to guard, and tells whether it has met a NaN. It may
/// run twice before a reverse sweep only if it `IS_POLYNOMIAL`, and overwrites its frames.
#[inline(always)]
pub fn speculate<const IS_POLYNOMIAL: bool, T: Copy, M: Mode>(
    _: Tape<M>,
    totals: T,
    mut sum: impl FnMut(bool, T) -> (T, bool),
) -> T {
    if const { can_speculate::<M>() && (IS_POLYNOMIAL || !records::<M>()) } {
        if let (totals, false) = sum(false, totals) {
            return totals;
        }
        core::hint::cold_path();
    }
    sum(true, totals).0
}

/// [`tangent`] in such a sum.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn speculative_tangent<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    is_guarded: bool,
    tape: Tape<M>,
    rule: R,
    operands: [T; N],
    value: T,
    tracked: [bool; N],
    shadows: [Leaf<T, M>; N],
) -> Leaf<T, M> {
    if const { !can_speculate::<M>() } || is_guarded {
        return tangent(tape, rule, operands, value, tracked, shadows);
    }
    let mut numbers = [Factor::NEUTRAL; N];
    unrolled!(N, |i| {
        numbers[i] = number(tape, operands[i], shadows[i]);
    });
    let (numbers, own) = point(rule, numbers, number(tape, value, Leaf::ZERO));
    let (slopes, mut result) = (slopes(rule, numbers, own.value, tracked), Leaf::<T, M>::ZERO);
    unrolled!(N, |i| {
        if tracked[i] {
            let mut term = M::Algebra::multiple::<_, M>(numbers[i].tangent, slopes[i][0]);
            if i == R::Factored::POSITION {
                term = M::Algebra::multiple::<_, M>(term, slopes[i][1]);
            }
            result.tangent = M::Algebra::sum::<Working<T>, M>(result.tangent, term);
        }
    });
    result
}

/// Whether any tangent of `total` is NaN.
#[inline(always)]
pub fn has_nan<T: Floating, M: Mode>(total: Leaf<T, M>) -> bool {
    M::Algebra::has_nan::<Working<T>, M>(total.tangent)
}
