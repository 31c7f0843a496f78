//! The scalars that can be differentiated.

use core::marker::PhantomData;

use num_traits::{Float, NumCast};

use crate::simd::VectorMath;
use crate::tangent::Differentiable;

/// `f32` or `f64`, or with the feature `half`, its `f16` or `bf16`. The derivatives of a generic function ask this of its scalar type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a real scalar that #[differentiate] knows",
    note = "`f32` and `f64` are; a generic scalar needs the bound `rlx_ad::Real`"
)]
pub trait Real:
    Float + Differentiable<Tangent = Self, Buffer = Self, Shape = PhantomData<Self>> + Primitive + core::fmt::Debug
{
}

/// What the rules need beyond [`Float`], under names that cannot clash with a user's other bounds.
pub trait Primitive: VectorMath + 'static {
    /// Negative zero: `x + NEUTRAL` is `x` for every `x`, so the optimiser removes the addition.
    const NEUTRAL: Self;
    /// The nearest value to `value`.
    fn literal(value: f64) -> Self;
    /// `midpoint`.
    fn halfway_to(self, other: Self) -> Self;
    /// `next_up`.
    fn neighbour_above(self) -> Self;
}

/// Between floats, num-traits rounds and never fails.
#[inline(always)]
pub(crate) fn cast<From: Real, To: Real>(value: From) -> To {
    <To as NumCast>::from(value).unwrap_or_else(To::nan)
}

/// See [`Primitive::NEUTRAL`].
#[inline(always)]
pub(crate) fn neutral<T: Real>() -> T {
    T::NEUTRAL
}

macro_rules! reals {
    ($($ty:ty),*) => {$(
        impl Real for $ty {}

        impl Primitive for $ty {
            const NEUTRAL: Self = -0.0;

            #[inline(always)]
            fn literal(value: f64) -> Self {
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
