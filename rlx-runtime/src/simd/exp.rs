//! The exponential: `e^x = 2^k e^r`, where `x = k ln 2 + r` and `|r| <= ln 2 / 2`.

use super::Isa;
use super::float::{Binary, at_least, at_most, mul_add};
use super::polynomial::polynomial;

pub(super) trait ExpConstants: Binary {
    /// `e^LIMIT` overflows and `e^-LIMIT` rounds to zero.
    const LIMIT: Self;
    /// `ln 2`, cut short enough that its product with any `k` is exact.
    const LN_2_HIGH: Self;
    /// `ln 2 - LN_2_HIGH`.
    const LN_2_LOW: Self;
    /// Fits `(e^r - 1 - r) / r²` for `|r| <= ln 2 / 2`, with weight `e^-r`.
    const EXP: &[Self];
}

impl ExpConstants for f32 {
    const LIMIT: f32 = 128.0;
    const LN_2_HIGH: f32 = 0.69314575;
    const LN_2_LOW: f32 = 1.4286068e-6;
    const EXP: &[f32] = &[0.49999997, 0.16666579, 0.041667804, 0.008362921, 0.001382187];
}

impl ExpConstants for f64 {
    const LIMIT: f64 = 1024.0;
    const LN_2_HIGH: f64 = 0.6931471805598903;
    const LN_2_LOW: f64 = 5.497923018708371e-14;
    const EXP: &[f64] = &[
        0.5000000000000001,
        0.16666666666666582,
        0.04166666666662533,
        0.008333333333423924,
        0.001388888891673952,
        0.00019841269581219456,
        2.480152189349936e-05,
        2.7557581527378103e-06,
        2.761985403586422e-07,
        2.498454764167692e-08,
    ];
}

/// Splits `x`, at most `LIMIT` in magnitude, into `k ln 2 + r`. Returns `r`, and bits whose low end is `k + offset`.
#[inline(always)]
pub(super) fn reduce<I: Isa, F: ExpConstants>(x: F, offset: f64) -> (F, F::Bits) {
    let shift = F::of(F::INTEGER_BASE + offset);
    let shifted = mul_add::<I, F>(x, F::LOG2_E(), shift);
    let k = shifted - shift;
    (mul_add::<I, F>(k, -F::LN_2_LOW, mul_add::<I, F>(k, -F::LN_2_HIGH, x)), shifted.bits())
}

#[inline(always)]
pub(super) fn exp<I: Isa, F: ExpConstants>(x: F) -> F {
    let (r, exponents) = reduce::<I, F>(at_least(at_most(x, F::LIMIT), -F::LIMIT), 2.0 * F::BIAS);
    scaled_exp::<I, F>(r, exponents)
}

/// `2^k e^r`, from what [`reduce`] gives for the offset `2 BIAS`.
#[inline(always)]
pub(super) fn scaled_exp<I: Isa, F: ExpConstants>(r: F, exponents: F::Bits) -> F {
    let exp_r = mul_add::<I, F>(r * r, polynomial::<I, F>(r, F::EXP), F::one() + r);

    // `2^k` may be out of range, but its two halves are not. The last product then overflows or underflows by itself.
    let half = exponents >> 1;
    exp_r * F::with_bits(half << F::FRACTION_BITS) * F::with_bits((exponents - half) << F::FRACTION_BITS)
}
