//! Logarithms: `ln x = k ln 2 + ln m`, where `x = 2^k m` and `√½ <= m < √2`.

use super::Isa;
use super::float::{Binary, mul_add};
use super::polynomial::polynomial;

pub(super) trait LnConstants: Binary {
    /// Fits `(2 atanh(s) / s - 2) / z` in `z = s²` for `|s| <= 3 - 2√2`, with weight `z`.
    const ATANH: &[Self];
}

impl LnConstants for f32 {
    const ATANH: &[f32] = &[0.66666776, 0.39977497, 0.29873073];
}

impl LnConstants for f64 {
    const ATANH: &[f64] = &[
        0.6666666666666735,
        0.3999999999941109,
        0.28571428743262706,
        0.22222198475983285,
        0.18183569739958888,
        0.15313903242840998,
        0.14797507747776728,
    ];
}

#[inline(always)]
pub(super) fn ln<I: Isa, F: LnConstants>(x: F) -> F {
    let (m, minus_k) = decompose(x);
    with_special_cases(x, combine::<I, F>(minus_k, m - F::one()))
}

#[inline(always)]
pub(super) fn ln_1p<I: Isa, F: LnConstants>(x: F) -> F {
    let sum = F::one() + x;
    let (m, exponent) = split(sum);
    let minus_k = F::of(F::INTEGER_BASE + F::BIAS) - plus_integer_base::<F>(exponent);

    // `sum` has lost the low bits of `x`, so `m - 1` is rebuilt from `x` and `2^-k`. For huge `x` that power may be
    // out of range, but there the loss does not matter.
    let scale = F::with_bits((F::one().bits() << 1) - (exponent << F::FRACTION_BITS));
    let rebuilt = mul_add::<I, F>(x, scale, -(F::one() - scale));
    let f = if sum < F::of(F::INTEGER_BASE) { rebuilt } else { m - F::one() };
    with_special_cases(sum, combine::<I, F>(minus_k, f))
}

/// `m` and `-k` for a positive finite `x`.
#[inline(always)]
pub(super) fn decompose<F: Binary>(x: F) -> (F, F) {
    let subnormal = x < F::min_positive_value();
    let normal = if subnormal { x * F::of(F::INTEGER_BASE) } else { x };
    let bias = if subnormal { F::BIAS + F::FRACTION_BITS as f64 } else { F::BIAS };
    let (m, exponent) = split(normal);
    (m, F::of(F::INTEGER_BASE + bias) - plus_integer_base::<F>(exponent))
}

/// `m` and `k + BIAS` for a positive normal `x`.
#[inline(always)]
fn split<F: Binary>(x: F) -> (F, F::Bits) {
    // The sum carries into the exponent field just when the significand is at least √2.
    let one = F::one().bits();
    let exponent = (x.bits() + (one - F::FRAC_1_SQRT_2().bits())) >> F::FRACTION_BITS;
    (F::with_bits(x.bits() + one - (exponent << F::FRACTION_BITS)), exponent)
}

/// `INTEGER_BASE + n` for a small `n`.
#[inline(always)]
fn plus_integer_base<F: Binary>(n: F::Bits) -> F {
    F::with_bits(F::of(F::INTEGER_BASE).bits() | n)
}

/// `k ln 2 + ln(1 + f)`. Taking `-k` makes the first term `-0` when `k = 0`, which keeps the sign of a zero `f`.
#[inline(always)]
fn combine<I: Isa, F: LnConstants>(minus_k: F, f: F) -> F {
    // `ln(1 + f) = 2 atanh s = 2s + s z p`. With `2s = f - s f`, the rounding of `s` misses the largest term.
    let s = f / (F::of(2.0) + f);
    let z = s * s;
    let excess = mul_add::<I, F>(-z, polynomial::<I, F>(z, F::ATANH), f);
    mul_add::<I, F>(minus_k, -F::LN_2(), mul_add::<I, F>(-s, excess, f))
}

/// `ordinary` if `x` is positive and finite, otherwise `ln x`.
#[inline(always)]
pub(super) fn with_special_cases<F: Binary>(x: F, ordinary: F) -> F {
    let not_positive = if x == F::zero() { F::neg_infinity() } else { F::nan() };
    let positive = if x < F::infinity() { ordinary } else { x };
    if x > F::zero() { positive } else { not_positive }
}
