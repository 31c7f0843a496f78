//! What a row of the rule table states.

use super::algebra::series::{Point, Terms};
use super::{Number, Primitive};
use crate::flag::Flag;
use crate::scalar::mode::Mode;
use crate::simd::Isa;

/// A real function of `N` real operands, with its partial derivatives.
pub trait Rule<const N: usize>: Copy {
    /// How a slope is multiplied with a tangent or an adjoint.
    const GUARD: Guard;
    /// Whether the slopes depend on the operands. If not, nothing is saved for the reverse sweep.
    type Curved: Flag;

    /// The function's value.
    fn value<T: Primitive, I: Isa>(self, operands: [T; N]) -> T;

    /// The partial derivative for one operand. It is a [`Number`], so that it can be differentiated again.
    fn slope<T: Primitive, M: Mode>(
        self,
        operand: usize,
        operands: [Number<T, M>; N],
        value: Number<T, M>,
    ) -> Number<T, M>;

    /// The Taylor series of the result, if a recurrence gives it. Other rules' slopes must lead to rules that have one.
    #[inline(always)]
    fn series<const K: usize>(self, _at: &Point<K, N>) -> Option<Terms<K>> {
        None
    }
}

/// What zero times infinity means in a rule.
#[derive(Clone, Copy)]
pub enum Guard {
    /// Plain multiplication.
    Smooth,
    /// The slope can be infinite or NaN. A zero change wins over it, and a zero slope over an infinite change.
    Singular,
    /// The rule picks among its operands, and drops the others' changes whatever they are.
    Selects,
    /// Both of the last two.
    SelectsSafely,
}

impl Guard {
    /// That of the rule `R` in mode `M`.
    #[inline(always)]
    pub(crate) const fn of<R: Rule<N>, M: Mode, const N: usize>() -> Self {
        match (R::GUARD, M::NanSafe::ON) {
            (Guard::Smooth, true) if R::Curved::ON => Guard::Singular,
            (Guard::Selects, true) => Guard::SelectsSafely,
            (guard, _) => guard,
        }
    }

    /// `change * slope`, where `change` is a tangent or an adjoint.
    #[inline(always)]
    pub(crate) fn scale<T: Primitive>(self, change: T, slope: T) -> T {
        let product = change * slope;
        if matches!(self, Guard::Smooth) || !product.is_nan() {
            return product;
        }
        // As a branch, the guard stays off the chain of multiplications. In a vector loop it becomes a mask.
        core::hint::cold_path();
        self.scale_lane(change, slope)
    }

    /// [`Guard::scale`] without a branch.
    #[inline(always)]
    pub(crate) fn scale_lane<T: Primitive>(self, change: T, slope: T) -> T {
        let vanishes = match self {
            Guard::Smooth => false,
            Guard::Singular => (change == T::zero()) | ((slope == T::zero()) & !change.is_nan()),
            Guard::Selects => slope == T::zero(),
            Guard::SelectsSafely => (change == T::zero()) | (slope == T::zero()),
        };
        if vanishes { T::zero() } else { change * slope }
    }
}
