//! The 16-bit floats of the crate `half`, whose functions compute in `f32`.

use half::{bf16, f16};

use super::Primitive;
use crate::simd::{Isa, VectorMath};

macro_rules! through_f32 {
    ($($name:ident($($other:ident)?))*) => {$(
        #[inline(always)]
        fn $name<I: Isa>(self $(, $other: Self)?) -> Self {
            Self::from_f32(self.to_f32().$name::<I>($($other.to_f32())?))
        }
    )*};
}

macro_rules! halves {
    ($($ty:ident),*) => {$(
        impl Primitive for $ty {
            const NEUTRAL: Self = $ty::NEG_ZERO;
            type WorkingPrecision = f32;
            super::primitive::as_num_traits!();

            #[inline(always)]
            fn nearest_to_f64(value: f64) -> Self {
                $ty::from_f64(value)
            }

            #[inline(always)]
            fn halfway_to(self, other: Self) -> Self {
                $ty::from_f32(self.to_f32().midpoint(other.to_f32()))
            }

            fn neighbour_above(self) -> Self {
                match self {
                    _ if self.is_nan() || self == $ty::INFINITY => self,
                    _ if self == $ty::ZERO => $ty::MIN_POSITIVE_SUBNORMAL,
                    _ if self > $ty::ZERO => $ty::from_bits(self.to_bits() + 1),
                    _ => $ty::from_bits(self.to_bits() - 1),
                }
            }
        }

        impl VectorMath for $ty {
            through_f32!(vector_exp() vector_ln() vector_ln_1p() vector_tanh() vector_sin() vector_cos());
            through_f32!(vector_powf(exponent));
        }
    )*};
}

halves!(f16, bf16);
