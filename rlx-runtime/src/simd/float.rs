//! What the functions need to know about `f32` and `f64` to be written once.

use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitOr, Shl, Shr, Sub};

use num_traits::{Float, FloatConst};

use super::Isa;

/// An IEEE 754 binary format.
pub(super) trait Binary: Float + FloatConst + 'static {
    /// The representation. Its arithmetic wraps, because special values run through the same code as ordinary ones.
    type Bits: Copy
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + Shl<usize, Output = Self::Bits>
        + Shr<usize, Output = Self::Bits>;

    /// The number of stored fraction bits.
    const FRACTION_BITS: usize;
    /// The exponent field of 1.
    const BIAS: f64;
    /// `2^FRACTION_BITS`. Floats from here to twice this are the integers, so the fraction field counts in ones. That
    /// stands in for conversions to and from integers, which most levels cannot do on vectors.
    const INTEGER_BASE: f64 = (1u64 << Self::FRACTION_BITS) as f64;

    /// Rounds a constant to this format.
    fn of(constant: f64) -> Self;
    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;
}

macro_rules! impl_binary {
    ($float:ty, $bits:ty) => {
        impl Binary for $float {
            type Bits = Wrapping<$bits>;

            const FRACTION_BITS: usize = <$float>::MANTISSA_DIGITS as usize - 1;
            const BIAS: f64 = (<$float>::MAX_EXP - 1) as f64;

            #[inline(always)]
            fn of(constant: f64) -> Self {
                constant as $float
            }

            #[inline(always)]
            fn bits(self) -> Self::Bits {
                Wrapping(self.to_bits())
            }

            #[inline(always)]
            fn with_bits(bits: Self::Bits) -> Self {
                Self::from_bits(bits.0)
            }
        }
    };
}

impl_binary!(f32, u32);
impl_binary!(f64, u64);

/// `a * b + c`, fused where that is one instruction.
#[inline(always)]
pub(super) fn mul_add<I: Isa, F: Binary>(a: F, b: F, c: F) -> F {
    if I::FMA { a.mul_add(b, c) } else { a * b + c }
}

/// Unlike `min`, keeps a NaN in `x`.
#[inline(always)]
pub(super) fn at_most<F: Binary>(x: F, limit: F) -> F {
    if x > limit { limit } else { x }
}

/// Unlike `max`, keeps a NaN in `x`.
#[inline(always)]
pub(super) fn at_least<F: Binary>(x: F, limit: F) -> F {
    if x < limit { limit } else { x }
}
