//! The pieces of the rule table's values and slopes that do not fit on a row.

use super::mode::{Mode, carries_tangents, is_structural};
use super::ties::Heading;
use super::{Math, Number, Primitive, Rule, cast, rules};
use crate::simd::Isa;

/// The slope of `hypot` for one `side`.
#[inline(always)]
pub(super) fn share<T: Primitive, M: Mode>(
    side: Number<T, M>,
    other: Number<T, M>,
    length: Number<T, M>,
) -> Number<T, M> {
    if length == 0.0 {
        let slope = Heading::of([side, other].into_iter()).slope(side);
        // A pattern has the curvature that the length has everywhere else.
        return if const { is_structural::<M>() } { slope + length * 0.0 } else { slope };
    }
    // The quotient is NaN for an infinite side, and for the longer side its own derivative cancels.
    if (carries_tangents::<M>() || length.value.is_infinite()) && side.value.abs() > other.value.abs() {
        let ratio = other / side;
        return Number::constant(side.value.signum()) / (ratio * ratio + 1.0).sqrt();
    }
    side / length
}

/// `a / (a² + b²)`, scaled so that the squares cannot overflow or vanish.
#[inline(always)]
pub(super) fn angle_slope<T: Primitive, M: Mode>(a: Number<T, M>, b: Number<T, M>) -> Number<T, M> {
    if a.value.abs() >= b.value.abs() {
        let ratio = b / a;
        (ratio * ratio + 1.0).recip() / a
    } else {
        let ratio = a / b;
        ratio / (ratio * ratio + 1.0) / b
    }
}

#[inline(always)]
pub(super) fn power_slope<T: Primitive, M: Mode>(x: Number<T, M>, p: Number<T, M>) -> Number<T, M> {
    if x == 0.0 && p == 0.0 { Number::literal(0.0) } else { p * x.powf(p - 1.0) }
}

/// The factors of the slope of `y`, which is `x` to the power `p`. Unless that is negative, they are `slope` and one.
#[inline(always)]
pub(super) fn power_factors<T: Primitive, M: Mode>(
    [x, p, y]: [Number<T, M>; 3],
    slope: impl FnOnce() -> Number<T, M>,
) -> [Number<T, M>; 2] {
    if p < 0.0 { [x.recip(), p * y] } else { [slope(), Number::literal(1.0)] }
}

#[inline(always)]
pub(super) fn exponent_slope<T: Primitive, M: Mode>(x: Number<T, M>, y: Number<T, M>) -> Number<T, M> {
    if x == 0.0 || x == f64::INFINITY && y == 0.0 { Number::literal(0.0) } else { y * x.ln() }
}

#[inline(always)]
pub(super) fn one_minus_square<T: Primitive, M: Mode>(x: Number<T, M>) -> Number<T, M> {
    Number::apply(rules::unit_parabola, [x])
}

/// `1 - tanh²`. Close to saturation that difference cancels, and the slope comes from `x` instead.
#[inline(always)]
pub(super) fn squared_sech<T: Primitive, M: Mode>(x: Number<T, M>, y: Number<T, M>) -> Number<T, M> {
    // A vector has no use for a shortcut that some of its lanes cannot take.
    if !M::Isa::VECTOR && y.value.abs() < T::nearest_to_f64(0.995) {
        return one_minus_square(y);
    }
    4.0 * Number::apply(rules::logistic_slope, [2.0 * x])
}

#[inline(always)]
pub(super) fn logistic<T: Primitive>(x: T) -> T {
    let decay = (-x.abs()).exp();
    (if x < T::zero() { decay } else { T::one() }) / (decay + T::one())
}

/// The slope of [`logistic`].
#[inline(always)]
pub(super) fn logistic_density<T: Primitive, I: Isa>(x: T) -> T {
    let decay = rules::exp.value::<T, I>([-x.abs()]);
    decay / ((decay + T::one()) * (decay + T::one()))
}

#[inline(always)]
pub(super) fn widened<T: Primitive>(function: impl Fn(f64) -> f64, x: T) -> T {
    cast(function(cast(x)))
}

/// `round_ties_even`, which [`num_traits::Float`] lacks.
#[inline(always)]
pub(super) fn nearest_even<T: Primitive>(x: T) -> T {
    let half = T::nearest_to_f64(0.5);
    if x.fract().abs() == half { (x * half).round() / half } else { x.round() }
}

/// `div_euclid` and `rem_euclid`, which [`num_traits::Float`] lacks.
#[inline(always)]
pub(super) fn euclid<T: Primitive>(a: T, b: T) -> (T, T) {
    let (quotient, remainder) = ((a / b).trunc(), a % b);
    if remainder < T::zero() { (quotient - b.signum(), remainder + b.abs()) } else { (quotient, remainder) }
}
