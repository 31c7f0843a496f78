//! Instruction-set levels, and elementary functions that the compiler can vectorise.
//!
//! Each polynomial here is a minimax fit, found by Remez exchange in 60-digit arithmetic on its stated interval
//! widened by 0.1%, and then rounded to the working precision.

mod exp;
mod float;
pub mod isa;
mod ln;
mod polynomial;
mod powf;
mod quadrant;
mod sin_cos;
#[cfg(feature = "gpu")]
mod tables;
mod tanh;
#[cfg(test)]
mod tests;

pub use isa::*;
#[cfg(feature = "std")]
pub(crate) use sin_cos::SmallAngle;
#[cfg(feature = "gpu")]
pub(crate) use tables::Tables;

/// Elementary functions without loops, memory look-ups or library calls, so that a loop which inlines them can be
/// vectorised.
///
/// Results are within 3 ulp, including subnormal ones, and infinities, NaN and signed zeros behave as in the standard
/// library. The last bits depend on [`Isa::FMA`]. Call these inside [`Isa::run`] of the same level: elsewhere they are
/// still correct, but each fused multiply-add may become a library call.
pub trait VectorMath: Copy {
    /// `e` to the power `self`.
    fn vector_exp<I: Isa>(self) -> Self;
    /// The natural logarithm.
    fn vector_ln<I: Isa>(self) -> Self;
    /// `ln(1 + self)`, accurate near zero.
    fn vector_ln_1p<I: Isa>(self) -> Self;
    /// The hyperbolic tangent. Its magnitude never exceeds 1.
    fn vector_tanh<I: Isa>(self) -> Self;
    /// The sine, accurate for arguments of any size. Its magnitude never exceeds 1.
    fn vector_sin<I: Isa>(self) -> Self;
    /// The cosine, accurate for arguments of any size. Its magnitude never exceeds 1.
    fn vector_cos<I: Isa>(self) -> Self;
    /// `self` to the power `exponent`. Without [`Isa::FMA`], this one is a library call.
    fn vector_powf<I: Isa>(self, exponent: Self) -> Self;
}

macro_rules! impl_vector_math {
    ($($float:ty),+) => {$(
        impl VectorMath for $float {
            #[inline(always)]
            fn vector_exp<I: Isa>(self) -> Self {
                exp::exp::<I, _>(self)
            }

            #[inline(always)]
            fn vector_ln<I: Isa>(self) -> Self {
                ln::ln::<I, _>(self)
            }

            #[inline(always)]
            fn vector_ln_1p<I: Isa>(self) -> Self {
                ln::ln_1p::<I, _>(self)
            }

            #[inline(always)]
            fn vector_tanh<I: Isa>(self) -> Self {
                tanh::tanh::<I, _>(self)
            }

            #[inline(always)]
            fn vector_sin<I: Isa>(self) -> Self {
                sin_cos::sin::<I, _>(self)
            }

            #[inline(always)]
            fn vector_cos<I: Isa>(self) -> Self {
                sin_cos::cos::<I, _>(self)
            }

            #[inline(always)]
            fn vector_powf<I: Isa>(self, exponent: Self) -> Self {
                powf::powf::<I, _>(self, exponent)
            }
        }
    )+};
}

impl_vector_math!(f32, f64);
