//! The pieces of the rule table's values and slopes that do not fit on a row.

use super::mode::Mode;
use super::{Number, Primitive, cast};
use crate::simd::Isa;

#[inline(always)]
pub(super) fn when(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

/// The slope of `abs`: zero at zero, NaN at NaN.
#[inline(always)]
pub(super) fn sign<T: Primitive, M: Mode>(x: Number<T, M>) -> Number<T, M> {
    Number::constant(if x == 0.0 { T::zero() } else { x.value.signum() })
}

/// The share of `this` in the result `y` of `max` or `min`.
#[inline(always)]
pub(super) fn chosen<T: Primitive, M: Mode>(this: Number<T, M>, other: Number<T, M>, y: Number<T, M>) -> f64 {
    let share = if this.value == other.value { 0.5 } else { 1.0 };
    if this.value == y.value { share } else { 0.0 }
}

#[inline(always)]
pub(super) fn share<T: Primitive, M: Mode>(side: Number<T, M>, length: Number<T, M>) -> Number<T, M> {
    if length == 0.0 { Number::literal(0.0) } else { side / length }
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

#[inline(always)]
pub(super) fn exponent_slope<T: Primitive, M: Mode>(x: Number<T, M>, y: Number<T, M>) -> Number<T, M> {
    if x == 0.0 { Number::literal(0.0) } else { y * x.ln() }
}

/// `1 - tanh²`. Close to saturation that difference cancels, and the slope comes from `x` instead.
#[inline(always)]
pub(super) fn squared_sech<T: Primitive, M: Mode>(x: Number<T, M>, y: Number<T, M>) -> Number<T, M> {
    // A vector has no use for a shortcut that some of its lanes cannot take.
    if !M::Isa::VECTOR && y.abs() < 0.995 {
        return (1.0 - y) * (1.0 + y);
    }
    4.0 * logistic_slope(2.0 * x)
}

#[inline(always)]
pub(super) fn logistic<T: Primitive>(x: T) -> T {
    let decay = (-x.abs()).exp();
    (if x < T::zero() { decay } else { T::one() }) / (decay + T::one())
}

/// The function is even, so either sign gives its derivatives at zero. The kink of `abs` would not.
#[inline(always)]
pub(super) fn logistic_slope<T: Primitive, M: Mode>(x: Number<T, M>) -> Number<T, M> {
    let decay = (if x < 0.0 { x } else { -x }).exp();
    decay / ((decay + 1.0) * (decay + 1.0))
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
