//! What the functions need to know about `f32` and `f64` to be written once.

use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use num_traits::{Float, FloatConst};

use super::Isa;

/// An IEEE 754 binary format.
pub(super) trait Binary: Float + FloatConst + 'static {
    /// The representation. Its arithmetic wraps, because special values run through the same code as ordinary ones.
    type Bits: Copy
        + PartialEq
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + Mul<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + BitXor<Output = Self::Bits>
        + Shl<usize, Output = Self::Bits>
        + Shr<usize, Output = Self::Bits>;

    /// The size in bits.
    const WIDTH: usize = 8 * size_of::<Self>();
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
    /// The low `WIDTH` bits of a constant.
    fn word(constant: u64) -> Self::Bits;
    /// A small number, as a distance to shift by.
    fn count(bits: Self::Bits) -> usize;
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

            #[inline(always)]
            fn word(constant: u64) -> Self::Bits {
                Wrapping(constant as $bits)
            }

            #[inline(always)]
            fn count(bits: Self::Bits) -> usize {
                bits.0 as usize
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

/// The last `count` of `bits`.
#[inline(always)]
pub(super) fn low_bits<F: Binary>(bits: F::Bits, count: usize) -> F::Bits {
    bits & F::word((1 << count) - 1)
}

/// `-x` if the first of `bits` is set, otherwise `x`.
#[inline(always)]
pub(super) fn flip_sign<F: Binary>(x: F, bits: F::Bits) -> F {
    F::with_bits(x.bits() ^ (bits & F::neg_zero().bits()))
}
