//! Angles as multiples of π/2, in long arithmetic that shares no constant with the code under test.

use std::sync::LazyLock;

use super::reference::{Pair, scale};

/// A fraction in base 2³², first digit first. Its whole part is lost.
#[derive(Clone, Copy)]
struct Fraction([u32; 44]);

impl Fraction {
    /// `self * factor + addend`.
    fn mul_add(mut self, factor: u64, addend: Fraction) -> Fraction {
        let mut carry = 0;
        for (digit, added) in self.0.iter_mut().zip(addend.0).rev() {
            carry += u128::from(*digit) * u128::from(factor) + u128::from(added);
            (*digit, carry) = (carry as u32, carry >> 32);
        }
        self
    }

    fn times(self, factor: u64) -> Fraction {
        self.mul_add(factor, ZERO)
    }

    fn over(mut self, divisor: u64) -> Fraction {
        let mut rest = 0;
        for digit in &mut self.0 {
            rest = rest << 32 | u64::from(*digit);
            (*digit, rest) = ((rest / divisor) as u32, rest % divisor);
        }
        self
    }

    /// 128 bits, after the first `skipped`. A negative number skips zeros in front.
    fn bits_after(&self, skipped: i32) -> u128 {
        let digit = |i: i32| usize::try_from(skipped.div_euclid(32) + i).map_or(0, |i| u128::from(self.0[i]));
        let shift = skipped.rem_euclid(32);
        (digit(0) << 96 | digit(1) << 64 | digit(2) << 32 | digit(3)) << shift | digit(4) >> (32 - shift)
    }
}

const ZERO: Fraction = Fraction([0; 44]);

/// `2^-64 · 2/π`, from Ramanujan's series `1/π = Σ C(2n, n)³ (42n + 5) / 2^(12n + 4)`. The factor leaves room for the
/// whole part of a product with a significand.
static QUADRANTS_PER_RADIAN: LazyLock<Fraction> = LazyLock::new(|| {
    let (mut term, mut sum) = (ZERO, ZERO);
    term.0[2] = 1 << 29;
    for n in 0..240 {
        sum = term.mul_add(42 * n + 5, sum);
        term = term.times((2 * n + 1).pow(3)).over(512).over((n + 1).pow(3));
    }
    sum
});

/// The nearest whole number of quadrants modulo 4 and the rest, for a finite `x` of at least 1.
pub fn quadrants(x: f64) -> (u32, Pair) {
    let significand = x.to_bits() & ((1 << 52) - 1) | 1 << 52;
    let point = 64 + (x.to_bits() >> 52) as i32 - 1075;
    let product = QUADRANTS_PER_RADIAN.times(significand);
    let whole = (product.bits_after(point - 2).wrapping_add(1 << 125) >> 126) as u32;

    // Pieces of 48 bits convert exactly. Only the first has a sign.
    let first = Pair(scale((product.bits_after(point) as i128 >> 80) as f64, -48), 0.0);
    let piece = |i: i32| Pair(scale((product.bits_after(point + 48 * i) >> 80) as f64, -48 * (i + 1)), 0.0);
    (whole, first + piece(1) + piece(2))
}

/// Among the floats of `digits` bits below `2^exponent` that are multiples of its last place, the nearest to a
/// multiple of π/2. Its significand is the last denominator that fits, in the continued fraction of that place's size.
pub fn nearest_to_an_axis(digits: u32, exponent: i32) -> f64 {
    let last_place = exponent - digits as i32;
    let (mut dividend, mut divisor) = (1 << 127, QUADRANTS_PER_RADIAN.bits_after(64 + last_place) >> 1);
    let (mut previous, mut denominator) = (0, 1);
    loop {
        let next = dividend / divisor * denominator + previous;
        if next >> digits != 0 {
            return scale(denominator as f64, last_place);
        }
        (previous, denominator, dividend, divisor) = (denominator, next, divisor, dividend % divisor);
    }
}

/// The worst case for `f64` is known from the literature on range reduction.
#[test]
fn the_search_finds_the_hardest_angle() {
    let hardest = nearest_to_an_axis(53, 850);
    assert_eq!(hardest, scale(6381956970095103.0, 797));
    assert!(quadrants(hardest).1.0.abs() < scale(1.0, -61));
}
