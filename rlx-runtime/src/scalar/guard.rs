//! What zero times infinity means where a tangent or an adjoint meets a slope.

use super::{Math, Primitive, Rule};
use crate::flag::Flag;
use crate::scalar::mode::Mode;

/// The slope of an operand that a [`Guard::Selects`] rule ignores for good. A flat side has positive zero instead.
pub(super) const IGNORED: f64 = -0.0;

/// How a rule's slope is multiplied with a *change*: a tangent or an adjoint.
#[derive(Clone, Copy)]
pub enum Guard {
    /// Plain multiplication. Only `simd` leaves a rule whose slopes vary with this.
    Smooth,
    /// Plain multiplication by a slope that carries nothing, so that no infinite coefficient meets its zeros.
    Constant,
    /// A zero change wins over any slope, and a zero slope over an infinite change. A NaN change stays NaN.
    Singular,
    /// The same without a branch, where that would stand between a loop and its vectors.
    InLanes,
    /// As `Singular`, for a rule that is linear in pieces, except that a slope of negative zero wins over NaN too.
    Selects,
}

impl Guard {
    /// That of the rule `R` in mode `M`.
    #[inline(always)]
    pub(crate) const fn of<R: Rule<N>, M: Mode, const N: usize>() -> Self {
        match R::GUARD {
            Guard::Smooth if !R::Curved::ON => Guard::Constant,
            Guard::Smooth if M::NanSafe::ON => Guard::Singular,
            guard => guard,
        }
    }

    /// The same guard for a loop that should be vectorised.
    #[inline(always)]
    pub(crate) const fn in_lanes(self) -> Self {
        if matches!(self, Guard::Singular) { Guard::InLanes } else { self }
    }

    /// `change * slope`.
    #[inline(always)]
    pub(crate) fn scale<T: Primitive>(self, change: T, slope: T) -> T {
        if matches!(self, Guard::InLanes) {
            return self.scale_lane(change, slope);
        }
        let product = change * slope;
        if matches!(self, Guard::Smooth | Guard::Constant) || !product.is_nan() {
            return product;
        }
        // As a branch, the guard stays off the chain of multiplications.
        core::hint::cold_path();
        if matches!(self, Guard::Selects) {
            return self.scale_lane(change, slope);
        }
        // In this form the whole test disappears if either factor is an ordinary constant.
        let vanishes = (change == T::zero()) & !slope.is_finite() | (slope == T::zero()) & change.is_infinite();
        if vanishes { T::zero() } else { product }
    }

    /// [`Guard::scale`] without a branch, for code that should be vectorised.
    #[inline(always)]
    pub(crate) fn scale_lane<T: Primitive>(self, change: T, slope: T) -> T {
        // One instruction on x86. It gives the change if either is NaN.
        let smaller = if slope.abs() < change.abs() { slope.abs() } else { change.abs() };
        let vanishes = match self {
            Guard::Smooth | Guard::Constant => false,
            Guard::Singular | Guard::InLanes => smaller == T::zero(),
            Guard::Selects => (smaller == T::zero()) | ((slope == T::zero()) & slope.is_sign_negative()),
        };
        if vanishes { T::zero() } else { change * slope }
    }
}
