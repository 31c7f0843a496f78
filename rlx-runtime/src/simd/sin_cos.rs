//! Sine and cosine: with `|x| = k π/2 + r`, each is `±sin r` or `±cos r`, depending on `k` modulo 4.
//!
//! Both go through the same steps but the last, so a value and its slope share nearly all of their work.

use core::hint::select_unpredictable;

use super::Isa;
use super::float::{flip_sign, low_bits, mul_add};
use super::polynomial::polynomial;
use super::quadrant::{QuadrantConstants, reduce};

pub(super) trait SinCosConstants: QuadrantConstants {
    /// Fits `(sin(r) / r - 1) / z` in `z = r²` for `|r| <= π/4`, with weight `z`.
    const SIN: &[Self];
    /// Fits `(cos r - 1) / z` likewise.
    const COS: &[Self];
}

impl SinCosConstants for f32 {
    const SIN: &[f32] = &[-0.16666655, 0.008332173, -0.00019516656];
    const COS: &[f32] = &[-0.5, 0.041666623, -0.0013886755, 2.4389636e-5];
}

impl SinCosConstants for f64 {
    const SIN: &[f64] = &[
        -0.16666666666666632,
        0.008333333333322314,
        -0.0001984126982972517,
        2.7557313662052935e-6,
        -2.5050753264618725e-8,
        1.5896504983796831e-10,
    ];
    const COS: &[f64] = &[
        -0.5,
        0.041666666666666484,
        -0.0013888888888863662,
        2.4801587284878208e-5,
        -2.7557313304225843e-7,
        2.087560408043562e-9,
        -1.135428982600273e-11,
    ];
}

#[inline(always)]
pub(super) fn sin<I: Isa, F: SinCosConstants>(x: F) -> F {
    let (r, k) = reduce::<I, F>(x.abs());
    flip_sign(sin_in_quadrant::<I, F>(r, k), x.bits())
}

#[inline(always)]
pub(super) fn cos<I: Isa, F: SinCosConstants>(x: F) -> F {
    let (r, k) = reduce::<I, F>(x.abs());
    sin_in_quadrant::<I, F>(r, k + F::word(1))
}

/// `sin(k π/2 + r)`. Only the last two bits of `k` count.
#[inline(always)]
fn sin_in_quadrant<I: Isa, F: SinCosConstants>(r: F, k: F::Bits) -> F {
    let z = r * r;
    let sin_r = mul_add::<I, F>(r * z, polynomial::<I, F>(z, F::SIN), r);
    let cos_r = mul_add::<I, F>(z, polynomial::<I, F>(z, F::COS), F::one());
    let is_even = low_bits::<F>(k, 1) == F::word(0);
    flip_sign(select_unpredictable(is_even, sin_r, cos_r), k << (F::WIDTH - 2))
}

/// For loops that test all their angles first, and so can leave out the reduction of large ones. The bits are the same.
#[cfg(feature = "std")]
pub(crate) trait SmallAngle: Copy {
    fn is_small_angle(self) -> bool;
    /// The cosine if `COS`, and otherwise the sine.
    fn small_wave<I: Isa, const COS: bool>(self) -> Self;
}

#[cfg(feature = "std")]
impl<F: SinCosConstants> SmallAngle for F {
    #[inline(always)]
    fn is_small_angle(self) -> bool {
        self.abs() < F::SMALL
    }

    #[inline(always)]
    fn small_wave<I: Isa, const COS: bool>(self) -> Self {
        let (r, k) = super::quadrant::reduce_small::<I, F>(self.abs());
        if COS {
            sin_in_quadrant::<I, F>(r, k + F::word(1))
        } else {
            flip_sign(sin_in_quadrant::<I, F>(r, k), self.bits())
        }
    }
}
