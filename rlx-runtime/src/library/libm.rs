//! Rules for the functions of the crate `libm`. They have the table's slopes, and libm's own values.
//!
//! A call site whose callee has such a name offers a [`Candidate`], which applies only if it is that very function.

use super::OnReals;
use crate::call::Found;
use crate::scalar::mode::Mode;
use crate::scalar::{Guard, Number, Point, Primitive, Rule, Terms, cast, rules};
use crate::simd::Isa;

/// A function that has the rule `R`, the function that is called, and what the usual search has found for that.
pub struct Candidate<'a, Known, Called, R, Usual>(pub (Known, R), pub &'a Called, pub Usual);

impl<F, R, Usual> Candidate<'_, F, F, R, Usual> {
    /// It is the known function.
    #[inline(always)]
    pub fn choose(self) -> Found<R> {
        Found(self.0.1)
    }
}

/// The fallback of [`Candidate::choose`].
pub trait Namesake<Usual> {
    /// It is another function.
    fn choose(self) -> Usual;
}

impl<Known, Called, R, Usual> Namesake<Usual> for Candidate<'_, Known, Called, R, Usual> {
    #[inline(always)]
    fn choose(self) -> Usual {
        self.2
    }
}

macro_rules! functions {
    ($($arity:literal $operands:tt: $($double:ident $single:ident = $rule:ident),*;)*) => {$($(
        functions!(@ $arity $operands $double $rule);
        functions!(@ $arity $operands $single $rule);
    )*)*};
    (@ $arity:literal ($($operand:ident),*) $name:ident $rule:ident) => {
        #[doc = concat!("`libm::", stringify!($name), "` and its rule.")]
        pub mod $name {
            use super::*;

            pub use ::libm::$name as FUNCTION;

            /// The rule.
            pub const RULE: OnReals<Valued, $arity> = OnReals(Valued);

            /// The table's rule, with libm's value.
            #[derive(Clone, Copy)]
            pub struct Valued;

            impl Rule<$arity> for Valued {
                const GUARD: Guard = <rules::$rule as Rule<$arity>>::GUARD;
                const IS_LENGTH: bool = <rules::$rule as Rule<$arity>>::IS_LENGTH;
                type Curved = <rules::$rule as Rule<$arity>>::Curved;
                type Bilinear = <rules::$rule as Rule<$arity>>::Bilinear;
                type Factored = <rules::$rule as Rule<$arity>>::Factored;

                #[inline(always)]
                fn value<T: Primitive, I: Isa>(self, [$($operand),*]: [T; $arity]) -> T {
                    cast(FUNCTION($(cast($operand)),*))
                }

                #[inline(always)]
                fn slope<T: Primitive, M: Mode>(self, at: usize, x: [Number<T, M>; $arity], y: Number<T, M>) -> Number<T, M> {
                    rules::$rule.slope(at, x, y)
                }

                #[inline(always)]
                fn factors<T: Primitive, M: Mode>(self, x: [Number<T, M>; $arity], y: Number<T, M>) -> [Number<T, M>; 2] {
                    rules::$rule.factors(x, y)
                }

                #[inline(always)]
                fn series<const K: usize>(self, at: &Point<K, $arity>) -> Option<Terms<K>> {
                    rules::$rule.series(at)
                }
            }
        }
    };
}

functions! {
    1 (x):
        acos acosf = acos, acosh acoshf = acosh, asin asinf = asin, asinh asinhf = asinh, atan atanf = atan,
        atanh atanhf = atanh, cbrt cbrtf = cbrt, ceil ceilf = ceil, cos cosf = cos, cosh coshf = cosh,
        erf erff = erf, erfc erfcf = erfc, exp expf = exp, exp10 exp10f = exp10, exp2 exp2f = exp2,
        expm1 expm1f = exp_m1, fabs fabsf = abs, floor floorf = floor, j0 j0f = j0, j1 j1f = j1,
        lgamma lgammaf = ln_gamma, log logf = ln, log10 log10f = log10, log1p log1pf = ln_1p, log2 log2f = log2,
        rint rintf = round, round roundf = round, roundeven roundevenf = round, sin sinf = sin, sinh sinhf = sinh,
        sqrt sqrtf = sqrt, tan tanf = tan, tanh tanhf = tanh, tgamma tgammaf = gamma, trunc truncf = trunc,
        y0 y0f = y0, y1 y1f = y1;
    2 (a, b):
        atan2 atan2f = atan2, copysign copysignf = copysign, fdim fdimf = abs_sub, fmax fmaxf = max, fmin fminf = min,
        fmod fmodf = rem, hypot hypotf = hypot, pow powf = powf, remainder remainderf = rem;
    3 (a, b, c):
        fma fmaf = mul_add;
}
