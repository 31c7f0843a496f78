//! A float's usual functions, for the runtime's generic code alone.

use num_traits::{Float, One, Zero};

use super::Primitive;

macro_rules! forward {
    ($owner:ident: $($name:ident)*) => {$(
        #[inline(always)]
        fn $name() -> Self {
            Self::from_num_traits($owner::$name())
        }
    )*};
    ($operands:tt: $($name:ident)*) => { $(forward!(@ $name $operands);)* };
    (@ $name:ident (self $(, $other:ident)*)) => {
        #[inline(always)]
        fn $name(self $(, $other: Self)*) -> Self {
            Self::from_num_traits(Float::$name(self.into_num_traits() $(, $other.into_num_traits())*))
        }
    };
}

macro_rules! tests {
    ($($name:ident)*) => {$(
        #[inline(always)]
        fn $name(self) -> bool {
            Float::$name(self.into_num_traits())
        }
    )*};
}

/// Those of [`Float`].
#[allow(dead_code, reason = "some serve only the features for other crates")]
pub(crate) trait Math: Primitive {
    forward!(Zero: zero);
    forward!(One: one);
    forward!(Float: nan infinity neg_infinity epsilon min_positive_value max_value);
    forward!((self): floor ceil round trunc fract abs signum recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10);
    forward!((self): sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians);
    forward!((self, other): powf log hypot atan2 copysign max min abs_sub);
    forward!((self, a, b): mul_add clamp);
    tests!(is_nan is_finite is_infinite is_normal is_subnormal  is_sign_negative is_sign_positive);

    #[inline(always)]
    fn powi(self, exponent: i32) -> Self {
        Self::from_num_traits(Float::powi(self.into_num_traits(), exponent))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self == Self::zero()
    }
}

impl<T: Primitive> Math for T {}
