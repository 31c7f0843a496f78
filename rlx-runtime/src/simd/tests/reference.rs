//! References for `f64` in double-double arithmetic, good to more than 70 bits.

use core::f64::consts::{FRAC_PI_2, LN_2};
use core::ops::{Add, Div, Mul};

use super::quadrants::quadrants;

/// The unevaluated sum of a float and a much smaller one.
#[derive(Clone, Copy)]
pub struct Pair(pub f64, pub f64);

/// The value `self.0 * 2^self.1`, which keeps its precision where an `f64` would be subnormal.
pub struct Scaled(pub Pair, pub i32);

impl Pair {
    fn exact_sum(a: f64, b: f64) -> Pair {
        let sum = a + b;
        let from_b = sum - a;
        Pair(sum, (a - (sum - from_b)) + (b - from_b))
    }

    fn scale(self, k: i32) -> Pair {
        Pair(scale(self.0, k), scale(self.1, k))
    }
}

impl Add for Pair {
    type Output = Pair;
    fn add(self, other: Pair) -> Pair {
        let high = Pair::exact_sum(self.0, other.0);
        Pair::exact_sum(high.0, high.1 + self.1 + other.1)
    }
}

impl Mul for Pair {
    type Output = Pair;
    fn mul(self, other: Pair) -> Pair {
        let high = self.0 * other.0;
        Pair::exact_sum(high, self.0.mul_add(other.0, -high) + self.0 * other.1 + self.1 * other.0)
    }
}

impl Div for Pair {
    type Output = Pair;
    fn div(self, other: Pair) -> Pair {
        let high = self.0 / other.0;
        Pair::exact_sum(high, (self + other * pair(-high)).0 / other.0)
    }
}

fn pair(x: f64) -> Pair {
    Pair(x, 0.0)
}

/// `x * 2^k`, also where `2^k` is out of range.
pub fn scale(x: f64, k: i32) -> f64 {
    let power = |k: i32| f64::from_bits(((k + 1023) as u64) << 52);
    x * power(k / 2) * power(k - k / 2)
}

/// `q` and `k` with `e^x = 2^k (1 + q)`, from the Taylor series.
fn exp_parts(x: f64) -> (Pair, i32) {
    let k = (x / LN_2).round();
    let r = pair(x) + pair(-k) * Pair(LN_2, 2.3190468138462996e-17);
    let series = (2..18).rev().fold(pair(1.0), |tail, n| pair(1.0) + tail * r / pair(f64::from(n)));
    (r * series, k as i32)
}

/// Corrects a logarithm of `x` by one Newton step: `x e^-guess - 1`.
fn refine_ln(x: Pair, guess: f64) -> Scaled {
    let (q, k) = exp_parts(-guess);
    let x = x.scale(k);
    Scaled(pair(guess) + (x + pair(-1.0) + x * q), 0)
}

pub fn exp(x: f64) -> Scaled {
    let (q, k) = exp_parts(x);
    Scaled(pair(1.0) + q, k)
}

pub fn ln(x: f64) -> Scaled {
    refine_ln(pair(x), x.ln())
}

pub fn ln_1p(x: f64) -> Scaled {
    refine_ln(Pair::exact_sum(1.0, x), x.ln_1p())
}

pub fn tanh(x: f64) -> Scaled {
    let (q, k) = exp_parts(2.0 * x.clamp(-40.0, 40.0));
    let exp_m1 = q.scale(k) + Pair::exact_sum(scale(1.0, k), -1.0);
    Scaled(exp_m1 / (exp_m1 + pair(2.0)), 0)
}

/// `sin(x + quarters π/2)` for an `x` that is not negative, from the Taylor series.
fn shifted_sin(x: f64, quarters: u32) -> Pair {
    let (k, r) = if x < 1.0 {
        (quarters, pair(x))
    } else {
        let (whole, rest) = quadrants(x);
        (whole + quarters, rest * Pair(FRAC_PI_2, 6.123233995736766e-17))
    };
    let (leading, power) = if k % 2 == 0 { (r, 1.0) } else { (pair(1.0), 0.0) };
    let orders = (1..12).rev().map(|n| f64::from(2 * n) + power);
    let series = orders.fold(pair(1.0), |tail, n| pair(1.0) + tail * r * r / pair(n * (1.0 - n)));
    leading * series * pair(if k % 4 < 2 { 1.0 } else { -1.0 })
}

pub fn sin(x: f64) -> Scaled {
    Scaled(shifted_sin(x.abs(), if x < 0.0 { 2 } else { 0 }), 0)
}

pub fn cos(x: f64) -> Scaled {
    Scaled(shifted_sin(x.abs(), 1), 0)
}

/// For operands whose power is finite and not zero.
pub fn powf(x: f64, y: f64) -> Scaled {
    let sign = pair(if x < 0.0 && y.abs() % 2.0 == 1.0 { -1.0 } else { 1.0 });
    if y == 0.0 || x.abs() == 1.0 {
        return Scaled(sign, 0);
    }
    let Pair(high, low) = ln(x.abs()).0 * pair(y);
    let Scaled(power, k) = exp(high);
    Scaled(sign * (power + power * pair(low)), k)
}
