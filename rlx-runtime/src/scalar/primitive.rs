//! The floats that rules compute with.

use core::fmt::Debug;

use core::ops::Neg;

use num_traits::{Float, NumCast, NumOps};

use super::Math;
use crate::simd::VectorMath;

/// What the rules need of a float, under names that cannot clash with a user's other bounds. [`Math`] has the usual ones.
pub trait Primitive: Copy + PartialOrd + NumOps + Neg<Output = Self> + VectorMath + Debug + 'static {
    /// The same type. As a supertrait, [`Float`] would bring its methods into the user's code.
    type AsNumTraits: Float;
    /// The identity.
    fn into_num_traits(self) -> Self::AsNumTraits;
    /// The identity.
    fn from_num_traits(value: Self::AsNumTraits) -> Self;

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
    To::from_num_traits(NumCast::from(value.into_num_traits()).unwrap_or_else(Float::nan))
}

/// See [`Primitive::NEUTRAL`].
#[inline(always)]
pub(crate) fn neutral<T: Primitive>() -> T {
    T::NEUTRAL
}

/// The items of [`Primitive`] that lead to [`Float`].
macro_rules! as_num_traits {
    () => {
        type AsNumTraits = Self;

        #[inline(always)]
        fn into_num_traits(self) -> Self {
            self
        }

        #[inline(always)]
        fn from_num_traits(value: Self) -> Self {
            value
        }
    };
}

pub(crate) use as_num_traits;

macro_rules! reals {
    ($($ty:ty),*) => {$(
        impl Primitive for $ty {
            const NEUTRAL: Self = -0.0;
            type WorkingPrecision = Self;
            self::as_num_traits!();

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
