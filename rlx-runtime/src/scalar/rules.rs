//! The table of rules. One row gives a function to every mode.
//!
//! A row reads `name(operands) -> value = how to compute it, guard: [one slope for each operand]`. `vector` gives
//! the approximation that the `simd` option may use at level `I`. Slopes are written so that they neither overflow nor
//! cancel where they or their own slopes are representable. `factors` gives one operand's slope once more, as two
//! [factors](Rule::factors). `by` names a recurrence for higher orders. A row needs one only if its
//! slopes lead back to it; one whose slopes use its own value is faster with one.
//!
//! A section names the macro that lists its rows to the layers above. So a row among the methods becomes a method of
//! every real number, and one among the formulas or library functions becomes a function in `special`. Kernels get all
//! but the library functions, whose values they cannot trace.

#![allow(non_camel_case_types)]

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LN_10, LOG2_E, LOG10_E, PI};

use super::algebra::series::{self, Point, Terms};
use super::families::{Bessel, Family, LnGamma, derivative};
use super::guard::IGNORED;
use super::number::IntoNumber;
use super::pieces::*;
use super::statistics::*;
use super::ties::{chosen, exceeds, sign};
use super::{At, Guard, Math, Number, Primitive, Rule};
use crate::flag::{No, Yes};
use crate::scalar::mode::Mode;
use crate::simd::Isa;

macro_rules! rules {
    ($kind:ident $list:tt, Curved = $curved:ty; $(
        $(#[$doc:meta])*
        $name:ident($($operand:ident),+) -> $result:pat_param = $value:expr $(, vector $vector:expr)?;
            $guard:ident [$($slope:expr),+] $(factors($factored:literal) $factors:block)? $(by $series:ident $(($parameter:expr))?)?;
    )*) => {$(
        #[doc = concat!("The rule for `", stringify!($name), "`.")]
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl Rule<{ [$(stringify!($operand)),+].len() }> for $name {
            const GUARD: Guard = Guard::$guard;
            type Curved = $curved;
            type Bilinear = rules!(@bilinear $name);
            type Factored = rules!(@factored $($factored)?);

            #[inline(always)]
            fn value<T: Primitive, I: Isa>(self, operands: [T; [$(stringify!($operand)),+].len()]) -> T {
                let [$($operand),+] = operands;
                $(if I::VECTOR {
                    return $vector;
                })?
                $value
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn slope<T: Primitive, M: Mode>(
                self,
                operand: usize,
                [$($operand),+]: [Number<T, M>; [$(stringify!($operand)),+].len()],
                $result: Number<T, M>,
            ) -> Number<T, M> {
                let mut position = 0..;
                $(if position.next() == Some(operand) {
                    return IntoNumber::into_number($slope);
                })+
                Number::NEUTRAL
            }

            rules!(@factors { [$(stringify!($operand)),+].len() } [$($operand),+] ($result) $($factors)?);
            rules!(@series { [$(stringify!($operand)),+].len() } $($series $($parameter)?)?);
        }

        rules!(@$kind $name $($operand)+);
    )*
        rules!(@list $list $({ $(#[$doc])* $name($($operand),+) })*);
    };
    (@list [] $($row:tt)*) => {};
    (@list [$list:ident] $($row:tt)*) => {
        macro_rules! $list {
            ($callback:ident) => { $($callback! $row)* };
        }
        pub(crate) use $list;
    };
    (@bilinear mul) => { Yes };
    (@bilinear $name:ident) => { No };
    (@factored) => { () };
    (@factored $position:literal) => { At<$position> };
    (@factors $arity:block $operands:tt $result:tt) => {};
    (@factors $arity:block $operands:tt ($result:pat) $factors:block) => {
        #[inline(always)]
        #[allow(unused_variables)]
        fn factors<T: Primitive, M: Mode>(
            self,
            $operands: [Number<T, M>; $arity],
            $result: Number<T, M>,
        ) -> [Number<T, M>; 2] $factors
    };
    (@series $arity:block) => {};
    (@series $arity:block length) => {
        const IS_LENGTH: bool = true;

        fn series<const K: usize>(self, at: &Point<K, $arity>) -> Option<Terms<K>> {
            Some(series::length(at))
        }
    };
    (@series $arity:block $series:ident $($parameter:expr)?) => {
        #[inline]
        fn series<const K: usize>(self, at: &Point<K, $arity>) -> Option<Terms<K>> {
            Some(series::$series(at $(, $parameter)?))
        }
    };
    (@function $($row:tt)*) => {};
    (@method $name:ident $first:ident $($rest:ident)*) => {
        impl<T: Primitive, M: Mode> Number<T, M> {
            #[doc = concat!("Applies `", stringify!($name), "`.")]
            #[inline(always)]
            pub fn $name(self $(, $rest: Self)*) -> Self {
                Self::apply($name, [self $(, $rest)*])
            }
        }
    };
}

rules! {
    function [], Curved = No;
    add(a, b) -> _ = a + b;  Smooth [1.0, 1.0];
    sub(a, b) -> _ = a - b;  Smooth [1.0, -1.0];
    neg(x) -> _ = -x;        Smooth [-1.0];
    identity(x) -> _ = x;    Smooth [1.0];
    second(_a, b) -> _ = b;  Selects [IGNORED, 1.0];
}

rules! {
    function [], Curved = Yes;
    mul(a, b) -> _ = a * b;  Smooth [b, a] by product;
    div(a, b) -> y = a / b;  Singular [b.recip(), -(y / b)] factors(1) { [b.recip(), -y] } by quotient;
    rem(a, b) -> y = a % b;  Singular [1.0, -((a - y) / b).round()] by linear;
}

rules! {
    method [for_each_flat_method], Curved = No;
    to_degrees(x) -> _ = x.to_degrees();         Smooth [180.0 / PI];
    to_radians(x) -> _ = x.to_radians();         Smooth [PI / 180.0];
    midpoint(a, b) -> _ = a.halfway_to(b);       Smooth [0.5, 0.5];
    fract(x) -> _ = x.fract();                   Smooth [1.0];
    next_up(x) -> _ = x.neighbour_above();       Smooth [1.0];
    next_down(x) -> _ = -(-x).neighbour_above(); Smooth [1.0];

    floor(x) -> _ = x.floor();                   Selects [IGNORED];
    ceil(x) -> _ = x.ceil();                     Selects [IGNORED];
    round(x) -> _ = x.round();                   Selects [IGNORED];
    round_ties_even(x) -> _ = nearest_even(x);   Selects [IGNORED];
    trunc(x) -> _ = x.trunc();                   Selects [IGNORED];
    signum(x) -> _ = x.signum();                 Selects [IGNORED];
    div_euclid(a, b) -> _ = euclid(a, b).0;      Selects [IGNORED, IGNORED];
}

rules! {
    method [for_each_curved_method], Curved = Yes;
    recip(x) -> y = x.recip();                   Singular [-(y * y)] factors(0) { [y, -y] } by power(-1.0);
    sqrt(x) -> y = x.sqrt();                     Singular [0.5 / (y + 0.0)] by power(0.5);
    cbrt(x) -> y = x.cbrt();                     Singular [(3.0 * y * y).recip()] by power(1.0 / 3.0);
    hypot(a, b) -> y = a.hypot(b);               Singular [share(a, b, y), share(b, a, y)] by length;
    powf(x, p) -> y = x.powf(p), vector x.vector_powf::<I>(p);
        Singular [power_slope(x, p), exponent_slope(x, y)]
        factors(0) { power_factors([x, p, y], #[inline(always)] || power_slope(x, p)) } by general_power;
    mul_add(a, b, c) -> _ = a.mul_add(b, c);     Smooth [b, a, 1.0];
    rem_euclid(a, b) -> y = euclid(a, b).1;      Singular [1.0, -((a - y) / b).round()] by linear;

    exp(x) -> y = x.exp(), vector x.vector_exp::<I>();
        Singular [y] by exponential(1.0);
    exp2(x) -> y = x.exp2();                     Singular [y * LN_2] by exponential(LN_2);
    exp_m1(x) -> y = x.exp_m1();                 Singular [if x > -1.0 { y + 1.0 } else { x.exp() }] by exponential(1.0);
    ln(x) -> _ = x.ln(), vector x.vector_ln::<I>();
        Singular [x.recip()];
    ln_1p(x) -> _ = x.ln_1p(), vector x.vector_ln_1p::<I>();
        Singular [(x + 1.0).recip()];
    log2(x) -> _ = x.log2();                     Singular [LOG2_E / x];
    log10(x) -> _ = x.log10();                   Singular [LOG10_E / x];
    log(x, base) -> y = x.log(base);             Singular [base.ln().recip() / x, -(y / base.ln() / base)] by logarithm;

    sin(x) -> _ = x.sin(), vector x.vector_sin::<I>();
        Smooth [x.cos()] by wave(-1.0);
    cos(x) -> _ = x.cos(), vector x.vector_cos::<I>();
        Smooth [-x.sin()] by wave(-1.0);
    tan(x) -> y = x.tan();                       Smooth [y * y + 1.0] by tangential(1.0);
    asin(x) -> _ = x.asin();                     Singular [one_minus_square(x).sqrt().recip()];
    acos(x) -> _ = x.acos();                     Singular [-one_minus_square(x).sqrt().recip()];
    atan(x) -> _ = x.atan();                     Singular [angle_slope(Number::literal(1.0), x)];
    atan2(a, b) -> _ = a.atan2(b);               Singular [angle_slope(b, a), -angle_slope(a, b)];

    sinh(x) -> _ = x.sinh();                     Singular [x.cosh()] by wave(1.0);
    cosh(x) -> _ = x.cosh();                     Singular [x.sinh()] by wave(1.0);
    tanh(x) -> y = x.tanh(), vector x.vector_tanh::<I>();
        Smooth [squared_sech(x, y)] by tangential(-1.0);
    asinh(x) -> _ = x.asinh();                   Singular [x.hypot(Number::literal(1.0)).recip()];
    acosh(x) -> _ = x.acosh();                   Singular [(x - 1.0).sqrt().recip() / (x + 1.0).sqrt()];
    atanh(x) -> _ = x.atanh();                   Singular [one_minus_square(x).recip()];

    abs(x) -> _ = x.abs();                       Selects [sign(x)];
    copysign(x, s) -> _ = x.copysign(s);
        Selects [if s.value.is_sign_negative() { 0.0 - sign(x) } else { sign(x) }, IGNORED];
    max(a, b) -> y = a.max(b);                   Selects [chosen([a, b, y], true), chosen([b, a, y], true)];
    min(a, b) -> y = a.min(b);                   Selects [chosen([a, b, y], false), chosen([b, a, y], false)];
    abs_sub(a, b) -> _ = a.abs_sub(b);           Selects [exceeds(a, b), 0.0 - exceeds(a, b)];
    clamp(x, low, high) -> _ = x.clamp(low, high);
        Selects [1.0 - exceeds(low, x) - exceeds(x, high), exceeds(low, x), exceeds(x, high)];
}

rules! {
    function [for_each_formula], Curved = Yes;
    /// `1 / (1 + exp(-x))`, without overflow.
    sigmoid(x) -> _ = logistic(x);               Singular [Number::apply(logistic_slope, [x])] by sigmoidal;
    /// `ln(1 + exp(x))`, without overflow.
    softplus(x) -> _ = (-x.abs()).exp().ln_1p() + x.max(T::zero());
        Singular [Number::apply(sigmoid, [x])];
}

rules! {
    function [for_each_library_function], Curved = Yes;
    /// The error function.
    erf(x) -> _ = widened(libm::erf, x);         Singular [(-(x * x)).exp() * FRAC_2_SQRT_PI];
    /// `1 - erf(x)`, which keeps its precision for large `x`.
    erfc(x) -> _ = widened(libm::erfc, x);       Singular [(-(x * x)).exp() * -FRAC_2_SQRT_PI];
    /// The probability that a standard normal variable is at most `x`.
    normal_cdf(x) -> _ = widened(|x| 0.5 * libm::erfc(-x * FRAC_1_SQRT_2), x);
        Singular [(x * x * -0.5).exp() * (0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI)];
    /// The logarithm of the gamma function's magnitude.
    ln_gamma(x) -> _ = widened(libm::lgamma, x); Singular [derivative(LnGamma, 1, x)];
    /// The slope of [`ln_gamma`](fn@ln_gamma).
    digamma(x) -> _ = widened(|x| LnGamma.derivative(1, x), x);  Singular [derivative(LnGamma, 2, x)];
    /// The logarithm of [`normal_cdf`](fn@normal_cdf), also where that underflows.
    ln_normal_cdf(x) -> y = widened(ln_of_normal_cdf, x);        Singular [ln_normal_cdf_slope(x, y)];
    /// The number that a standard normal variable is at most with the probability `p`.
    inverse_normal_cdf(p) -> y = widened(normal_quantile, p);    Singular [(y * y * 0.5).exp() * ROOT_OF_TAU];
    /// `ln(exp(a) + exp(b))`, without overflow.
    log_add_exp(a, b) -> _ = ln_of_sum(a, b);                    Singular [share_of_sum(a, b), share_of_sum(b, a)];
    /// `x * ln(y)`, which is zero where `x` is, unless `y` is NaN.
    xlogy(x, y) -> _ = if x == T::zero() && !y.is_nan() { T::zero() } else { x * y.ln() };
        Singular [y.ln(), x.scaled(y.recip(), Guard::Singular)];
    /// The logarithm of the beta function's magnitude.
    ln_beta(a, b) -> _ = plain(ln_of_beta, [a, b]);
        Singular [wide(ln_beta_slope, [a, b]), wide(ln_beta_slope, [b, a])];
    /// The regularised lower incomplete gamma function: the probability that a gamma variable of shape `a` is at most `x`.
    incomplete_gamma(a, x) -> _ = plain(lower_gamma, [a, x]);
        Singular [partial(lower_gamma, 0, [a, x]), wide(gamma_density, [a, x])];
    /// The regularised incomplete beta function: the probability that a beta variable is at most `x`.
    incomplete_beta(a, b, x) -> _ = plain(lower_beta, [a, b, x]);
        Singular [partial(lower_beta, 0, [a, b, x]), partial(lower_beta, 1, [a, b, x]), wide(beta_density, [a, b, x])];
}

// Parts of slopes. Differentiated step by step, their formulas would cancel near zero.
rules! {
    function [], Curved = Yes;
    unit_parabola(x) -> _ = (T::one() - x) * (T::one() + x);  Smooth [-2.0 * x];
    logistic_slope(x) -> y = logistic_density::<T, I>(x);     Singular [-(y * (0.5 * x).tanh())];
}

// Only other crates have these.
rules! {
    function [], Curved = Yes;
    gamma(x) -> y = widened(libm::tgamma, x);    Singular [y * derivative(LnGamma, 1, x)];
    exp10(x) -> y = widened(libm::exp10, x);     Singular [y * LN_10] by exponential(LN_10);
    j0(x) -> _ = widened(libm::j0, x);           Singular [derivative(Bessel::<true>(0), 1, x)];
    j1(x) -> _ = widened(libm::j1, x);           Singular [derivative(Bessel::<true>(1), 1, x)];
    y0(x) -> _ = widened(libm::y0, x);           Singular [derivative(Bessel::<false>(0), 1, x)];
    y1(x) -> _ = widened(libm::y1, x);           Singular [derivative(Bessel::<false>(1), 1, x)];
    lerp(a, b, t) -> _ = a + (b - a) * t;        Smooth [1.0 - t, t, b - a];
}

/// The rule for `powi`, with its exponent.
#[derive(Clone, Copy)]
pub struct powi(pub i32);

impl Rule<1> for powi {
    const GUARD: Guard = Guard::Singular;
    type Curved = Yes;
    type Bilinear = No;
    type Factored = At<0>;

    #[inline(always)]
    fn value<T: Primitive, I: Isa>(self, [x]: [T; 1]) -> T {
        x.powi(self.0)
    }

    #[inline(always)]
    fn slope<T: Primitive, M: Mode>(self, _: usize, [x]: [Number<T, M>; 1], y: Number<T, M>) -> Number<T, M> {
        let exponent = f64::from(self.0);
        match self.0 {
            0 => Number::literal(0.0),
            1.. => exponent * Number::apply(powi(self.0 - 1), [x]),
            _ => exponent * y / x,
        }
    }

    #[inline(always)]
    fn factors<T: Primitive, M: Mode>(self, [x]: [Number<T, M>; 1], y: Number<T, M>) -> [Number<T, M>; 2] {
        power_factors(
            [x, Number::literal(self.0.into()), y],
            #[inline(always)]
            || self.slope(0, [x], y),
        )
    }

    #[inline]
    fn series<const K: usize>(self, at: &Point<K, 1>) -> Option<Terms<K>> {
        Some(series::power(at, f64::from(self.0)))
    }
}
