//! Splits an angle into `k π/2 + r` with `|r| <= π/4`, keeping the relative precision of `r` for every float.
//!
//! Small angles subtract `k π/2` in pieces (Cody and Waite). Large ones are multiplied in integers by those bits of
//! `1/2π` that reach the fraction of a turn (Payne and Hanek).

use core::hint::select_unpredictable;

use super::Isa;
use super::float::{Binary, low_bits, mul_add};

pub(super) trait QuadrantConstants: Binary {
    /// The angles below this are small.
    const SMALL: Self;
    /// Their sum is `π/2`. All but the last are short enough that their products with `k` of a small angle are exact.
    const FRAC_PI_2_PIECES: [Self; 4];
    /// The fraction bits of `2^-FRACTION_BITS / 2π`, in words of `WIDTH` bits: one for each exponent, and three words.
    const TURNS: &[u64];
}

impl QuadrantConstants for f32 {
    const SMALL: f32 = 256.0;
    const FRAC_PI_2_PIECES: [f32; 4] = [1.5708008, -4.4543995e-6, -5.5644378e-11, 6.123234e-17];
    const TURNS: &[u64] = &[0x0000_0051, 0x7cc1_b727, 0x220a_94fe, 0x13ab_e8fa, 0x9a6e_e06d, 0xb14a_cc9e, 0x21c8_20ff];
}

impl QuadrantConstants for f64 {
    const SMALL: f64 = 1048576.0;
    const FRAC_PI_2_PIECES: [f64; 4] =
        [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];
    const TURNS: &[u64] = &[
        0x0000_0000_0000_028b,
        0xe60d_b939_1054_a7f0,
        0x9d5f_47d4_d377_036d,
        0x8a56_64f1_0e41_07f9,
        0x458e_af7a_ef15_86dc,
        0x91b8_e909_374b_8019,
        0x24bb_a827_4648_73f8,
        0x77ac_72c4_a69c_fba2,
        0x08d7_d4ba_ed12_13a6,
        0x71c0_9ad1_7df9_04e6,
        0x4758_e60d_4ce7_d272,
        0x117e_2ef7_e4a0_ec7f,
        0xe25f_ff78_1660_3fbc,
        0xbc46_2d68_29b4_7db4,
        0xd9fb_3c9f_2c26_dd3d,
        0x18fd_9a79_7fa8_b5d4,
        0x9eeb_1faf_97c5_ecf4,
        0x1ce7_de29_4a4b_a9af,
        0xed7e_c47e_3574_2158,
    ];
}

/// `r`, and bits that end in `k` modulo 4, for an `x` that is not negative. `r` is NaN unless `x` is finite.
#[inline(always)]
pub(super) fn reduce<I: Isa, F: QuadrantConstants>(x: F) -> (F, F::Bits) {
    let (mut r, mut k) = reduce_small::<I, F>(x);
    // Both sides are plain arithmetic, so a vectorised loop computes both and blends them. Scalar code keeps the
    // branch, and skips the long side.
    if x >= F::SMALL {
        reduce_large::<I, F>(x, &mut r, &mut k);
    }
    (r, k)
}

#[inline(always)]
pub(super) fn reduce_small<I: Isa, F: QuadrantConstants>(x: F) -> (F, F::Bits) {
    let shifted = mul_add::<I, F>(x, F::FRAC_2_PI(), F::of(F::INTEGER_BASE));
    let minus_k = F::of(F::INTEGER_BASE) - shifted;
    let [first, second, third, fourth] = F::FRAC_PI_2_PIECES;
    let r = mul_add::<I, F>(minus_k, second, mul_add::<I, F>(minus_k, first, x));
    (mul_add::<I, F>(minus_k, fourth, mul_add::<I, F>(minus_k, third, r)), shifted.bits())
}

/// Writes its results, because LLVM would merge the two returned pairs as a whole, and cannot vectorise that.
#[inline(always)]
fn reduce_large<I: Isa, F: QuadrantConstants>(x: F, r: &mut F, k: &mut F::Bits) {
    let significand = low_bits::<F>(x.bits(), F::FRACTION_BITS) | F::word(1 << F::FRACTION_BITS);
    let exponent = (x.bits() - F::one().bits()) >> F::FRACTION_BITS;
    let (high, middle, low) = fraction_of_product::<F>(significand, turns_per_unit::<F>(exponent));

    // The first two bits count quadrants. An eighth of a turn is added to round them, and taken off the rest again.
    let (half, width) = (F::WIDTH / 2, F::WIDTH - 2);
    let high = high + F::word(1 << (width - 1));
    let spare = width - F::FRACTION_BITS;
    let first = fixed_point::<F>(low_bits::<F>(high, width) >> spare, F::FRACTION_BITS, 0.5);
    let second = fixed_point::<F>(low_bits::<F>(high, spare) << half | middle, width + half, 0.0);
    let third = fixed_point::<F>(low, width + 2 * half, 0.0);

    // This is `π/2`, or NaN for an infinite angle.
    let quadrant = mul_add::<I, F>(x, F::zero(), F::FRAC_PI_2());
    *r = (first + second + third) * quadrant;
    *k = high >> width;
}

/// The first three words of the fraction of `2^(exponent - FRACTION_BITS) / 2π`.
#[inline(always)]
fn turns_per_unit<F: QuadrantConstants>(exponent: F::Bits) -> [F::Bits; 3] {
    let start = exponent >> F::WIDTH.ilog2() as usize;
    let (a, b) = (word::<F>(0, start), word::<F>(1, start));
    let (c, d) = (word::<F>(2, start), word::<F>(3, start));
    let shift = F::count(exponent) % F::WIDTH;
    [join::<F>(a, b, shift), join::<F>(b, c, shift), join::<F>(c, d, shift)]
}

/// The word that starts `shift` bits into `high` and goes on in `low`.
#[inline(always)]
fn join<F: Binary>(high: F::Bits, low: F::Bits, shift: usize) -> F::Bits {
    high << shift | low >> 1 >> (F::WIDTH - 1 - shift)
}

/// Defines `$name(i, start)` as `$inner` at `i`, or at `i + $step` if `start` has that bit.
macro_rules! shifter_stage {
    ($(#[$doc:meta])* $name:ident, $step:literal, $inner:ident) => {
        $(#[$doc])*
        #[inline(always)]
        fn $name<F: QuadrantConstants>(i: usize, start: F::Bits) -> F::Bits {
            if const { $step + 3 >= F::TURNS.len() } {
                return F::word(F::TURNS[i]);
            }
            let stays = start & F::word($step) == F::word(0);
            select_unpredictable(stays, $inner::<F>(i, start), $inner::<F>(i + $step, start))
        }
    };
}

shifter_stage! {
    /// `TURNS[start + i]` for a constant `i`, by a barrel shifter. Neighbouring words share most of their selects,
    /// which cost less than gathers, and unlike those are vectorised at every level.
    word, 1, word_by_twos
}
shifter_stage!(word_by_twos, 2, word_by_fours);
shifter_stage!(word_by_fours, 4, word_by_eights);
shifter_stage!(word_by_eights, 8, fixed_word);

#[inline(always)]
fn fixed_word<F: QuadrantConstants>(i: usize, _: F::Bits) -> F::Bits {
    F::word(F::TURNS[i])
}

/// The first word and the next two half words of the fraction of `significand * 0.abc`. It multiplies half words,
/// because vectors have no wider product.
#[inline(always)]
fn fraction_of_product<F: Binary>(significand: F::Bits, [a, b, c]: [F::Bits; 3]) -> (F::Bits, F::Bits, F::Bits) {
    let half = F::WIDTH / 2;
    let (m1, m0) = halves::<F>(significand);
    let ((a1, a0), (b1, b0), (c1, c0)) = (halves::<F>(a), halves::<F>(b), halves::<F>(c));

    // Each column takes a product with `m0` in two halves. `m1` is short, so its product fits whole.
    let (carry, column) = halves::<F>(m0 * b0);
    let low = column + m1 * c1 + ((m0 * c1) >> half) + ((m1 * c0) >> half);
    let (next_carry, column) = halves::<F>(m0 * b1);
    let middle = column + m1 * b0 + carry + (low >> half);
    let high = m0 * a0 + m1 * b1 + next_carry + (middle >> half) + ((m0 * a1 + m1 * a0) << half);
    (high, low_bits::<F>(middle, half), low_bits::<F>(low, half))
}

#[inline(always)]
fn halves<F: Binary>(bits: F::Bits) -> (F::Bits, F::Bits) {
    (bits >> (F::WIDTH / 2), low_bits::<F>(bits, F::WIDTH / 2))
}

/// `n / 2^places - offset`, for an `n` that fits in the fraction field.
#[inline(always)]
fn fixed_point<F: Binary>(n: F::Bits, places: usize, offset: f64) -> F {
    let base = F::INTEGER_BASE / (1u128 << places) as f64;
    F::with_bits(F::of(base).bits() | n) - F::of(base + offset)
}
