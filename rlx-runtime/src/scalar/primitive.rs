//! The floats that rules compute with.

use core::fmt::Debug;

use num_traits::{Float, NumCast};

use crate::simd::VectorMath;

/// [`Float`] and what the rules need beyond it, under names that cannot clash with a user's other bounds.
pub trait Primitive: Float + VectorMath + Debug + 'static {
    /// Negative zero: `x + NEUTRAL` is `x` for every `x`, so the optimiser removes the addition.
    const NEUTRAL: Self;

    /// Whether it is neither zero, infinite nor NaN.
    #[inline(always)]
    #[allow(clippy::eq_op, reason = "x - x is NaN unless x is finite, and a test of the class takes longer")]
    fn is_ordinary(self) -> bool {
        self - self < self.abs()
    }

    /// The precision of its slopes and tangents: its own, but at least `f32`.
    type WorkingPrecision: Primitive;
    /// The nearest value to `value`.
    fn nearest_to_f64(value: f64) -> Self;
    /// `midpoint`.
    fn halfway_to(self, other: Self) -> Self;
    /// `next_up`.
    fn neighbour_above(self) -> Self;
}

/// See [`Primitive::WorkingPrecision`].
pub(crate) type Working<T> = <T as Primitive>::WorkingPrecision;

/// Between floats, num-traits rounds and never fails.
#[inline(always)]
pub(crate) fn cast<From: Primitive, To: Primitive>(value: From) -> To {
    <To as NumCast>::from(value).unwrap_or_else(To::nan)
}

/// See [`Primitive::NEUTRAL`].
#[inline(always)]
pub(crate) fn neutral<T: Primitive>() -> T {
    T::NEUTRAL
}

macro_rules! reals {
    ($($ty:ty),*) => {$(
        impl Primitive for $ty {
            const NEUTRAL: Self = -0.0;
            type WorkingPrecision = Self;

            #[inline(always)]
            fn nearest_to_f64(value: f64) -> Self {
                value as $ty
            }

            #[inline(always)]
            fn halfway_to(self, other: Self) -> Self {
                self.midpoint(other)
            }

            #[inline(always)]
            fn neighbour_above(self) -> Self {
                self.next_up()
            }
        }
    )*};
}

reals!(f32, f64);
