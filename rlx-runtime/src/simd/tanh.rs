//! The hyperbolic tangent, as `(e^2x - 1) / (e^2x + 1)`.
//!
//! With `2x = k ln 2 + r` and `c = r coth(r / 2)`, `e^r = (c + r) / (c - r)`. This quotient merges into the outer one,
//! and `c` is even, so it needs half the coefficients of `e^r`:
//!
//! `tanh x = n / (n + c - r)`, where `n = (2^k - 1) (c + r) / 2 + r`.
//!
//! For `k = 0` that is `r / c`, so small arguments suffer no cancellation.

use super::Isa;
use super::exp::{ExpConstants, reduce};
use super::float::{at_most, mul_add};
use super::polynomial::polynomial;

/// From here on the result rounds to 1 in both formats.
const SATURATED: f64 = 20.0;

pub(super) trait TanhConstants: ExpConstants {
    /// Fits `(c - 2) / z` in `z = r²` for `|r| <= ln 2 / 2`, with weight `z`.
    const COTH: &[Self];
}

impl TanhConstants for f32 {
    const COTH: &[f32] = &[0.16666625, -0.0027667338];
}

impl TanhConstants for f64 {
    const COTH: &[f64] = &[
        0.16666666666666602,
        -0.002777777777700973,
        6.613756319817327e-5,
        -1.6533900426973946e-6,
        4.138069735783142e-8,
    ];
}

#[inline(always)]
pub(super) fn tanh<I: Isa, F: TanhConstants>(x: F) -> F {
    let magnitude = at_most(x.abs(), F::of(SATURATED));
    let (r, exponent) = reduce::<I, F>(magnitude + magnitude, F::BIAS);
    let growth = F::with_bits(exponent << F::FRACTION_BITS) - F::one();

    // The 2 in `c = 2 + z p` is added separately, so that it does not round away the low bits of the rest.
    let z = r * r;
    let p = polynomial::<I, F>(z, F::COTH);
    let n = mul_add::<I, F>(growth * F::of(0.5), mul_add::<I, F>(z, p, r), growth + r);
    let quotient = n / (n + mul_add::<I, F>(z, p, -r) + F::of(2.0));
    F::with_bits(quotient.bits() | (x.bits() & F::neg_zero().bits()))
}
