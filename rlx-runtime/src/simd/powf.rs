//! Powers: `|x|^y = e^(y ln |x|)`, with the sign found apart.
//!
//! The exponential magnifies the relative error of its argument up to 745 times, so the logarithm and the product are
//! each kept as the sum of two floats.

use super::Isa;
use super::exp::{ExpConstants, reduce, scaled_exp};
use super::float::{Binary, at_least, at_most, flip_sign, mul_add};
use super::ln::{decompose, with_special_cases};
use super::polynomial::polynomial;

pub(super) trait PowConstants: ExpConstants {
    /// What rounding takes from 2/3.
    const TWO_THIRDS_LOW: Self;
    /// Fits `(2 atanh(s) / s - 2 - 2z / 3) / z²` in `z = s²` for `|s| <= 3 - 2√2`, with weight `z²`.
    const ATANH_TAIL: &[Self];
}

impl PowConstants for f32 {
    const TWO_THIRDS_LOW: f32 = -1.9868216e-8;
    const ATANH_TAIL: &[f32] = &[0.40000153, 0.28547034, 0.23421064];
}

impl PowConstants for f64 {
    const TWO_THIRDS_LOW: f64 = 3.700743415417188e-17;
    const ATANH_TAIL: &[f64] = &[
        0.4000000000000229,
        0.28571428570083734,
        0.22222222522880977,
        0.18181784097783366,
        0.15386770186117366,
        0.13256508724054566,
        0.13199280673088282,
    ];
}

#[inline(always)]
pub(super) fn powf<I: Isa, F: PowConstants>(x: F, y: F) -> F {
    // Without fused operations, exact products make this over twice as slow as the library.
    if !I::FMA {
        return x.powf(y);
    }
    let base = x.abs();
    let (ln, ln_low) = precise_ln::<I, F>(base);
    let (product, error) = product_and_error(y, with_special_cases(base, ln));

    // Out of range, the low part does not matter, and may be huge or NaN.
    let low = if product.abs() < F::LIMIT { mul_add::<I, F>(y, ln_low, error) } else { F::zero() };
    let (r, exponents) = reduce::<I, F>(at_least(at_most(product, F::LIMIT), -F::LIMIT), 2.0 * F::BIAS);
    let magnitude = scaled_exp::<I, F>(r + low, exponents);

    // These give 1 even where the product is zero times infinity or NaN.
    let is_one = (y == F::zero()) | (base == F::one());
    with_sign(x, y, if is_one { F::one() } else { magnitude })
}

/// `ln x` for a positive finite `x`, as a float and its rounding error, good to about 11 more bits than one float.
#[inline(always)]
fn precise_ln<I: Isa, F: PowConstants>(x: F) -> (F, F) {
    // `ln m = 2 atanh s = 2s + 2s³ / 3 + ...`, where `s = f / (2 + f)`.
    let (m, minus_k) = decompose(x);
    let f = m - F::one();
    let (divisor, divisor_low) = sum_and_error(F::of(2.0), f);
    let inverse = F::one() / divisor;
    let s = f * inverse;
    let s_excess = mul_add::<I, F>(s, divisor_low, s.mul_add(divisor, -f)) * inverse;

    // Only the first two terms are large enough for their rounding to matter.
    let two_thirds = F::of(2.0 / 3.0);
    let (z, z_low) = product_and_error(s, s);
    let (cube, cube_low) = product_and_error(z, s);
    let (cubic, cubic_low) = product_and_error(cube, two_thirds);
    let cubic_low = mul_add::<I, F>(mul_add::<I, F>(z_low, s, cube_low), two_thirds, cubic_low);
    let tail = mul_add::<I, F>(z, polynomial::<I, F>(z, F::ATANH_TAIL), F::TWO_THIRDS_LOW);

    // The error of `s` enters through the slope of the series, `2 / (1 - z)`.
    let slope = polynomial::<I, F>(z, &[F::of(2.0); 3]);
    let rest = mul_add::<I, F>(cube, tail, mul_add::<I, F>(-s_excess, slope, cubic_low));

    let (series, series_low) = sum_and_error(s + s, cubic);
    let (total, total_low) = sum_and_error(minus_k * -F::LN_2_HIGH, series);
    sum_and_error(total, mul_add::<I, F>(minus_k, -F::LN_2_LOW, total_low + series_low) + rest)
}

/// `a + b`, and what rounding took from it. `a` must be zero or at least as large as `b` in magnitude.
#[inline(always)]
fn sum_and_error<F: Binary>(a: F, b: F) -> (F, F) {
    let sum = a + b;
    (sum, b - (sum - a))
}

/// `a * b`, and what rounding took from it.
#[inline(always)]
fn product_and_error<F: Binary>(a: F, b: F) -> (F, F) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// `x^y` from `|x|^y`.
#[inline(always)]
fn with_sign<F: Binary>(x: F, y: F, magnitude: F) -> F {
    // The sum rounds `y` to an integer, whose parity is then the last bit. Larger floats are integers already.
    let (size, integer_base) = (y.abs(), F::of(F::INTEGER_BASE));
    let shift = if size < integer_base { integer_base } else { F::zero() };
    let rounded = size + shift;
    let is_integer = rounded - shift == size;
    let may_be_odd = is_integer & (size < integer_base + integer_base);
    let odd = if may_be_odd { rounded.bits() << (F::WIDTH - 1) } else { F::word(0) };

    let is_complex = (x < F::zero()) & (x > F::neg_infinity()) & !is_integer;
    if is_complex { F::nan() } else { flip_sign(magnitude, x.bits() & odd) }
}
