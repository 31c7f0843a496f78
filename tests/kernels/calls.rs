//! Callees, which carry only the bare attribute.

use std::ops::{Add, AddAssign, Mul, Neg};

use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};
use upstream::{Spring, running_product, squared_softplus};

#[derive(Clone, Copy, Differentiable)]
struct Pair<T> {
    x: T,
    y: T,
}

#[differentiate]
impl<T: Float> Pair<T> {
    const TWO: usize = 2;

    fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    fn half() -> T {
        T::one() / T::from(Self::TWO).unwrap()
    }

    fn max(&self, other: Self) -> T {
        (self.x * other.x).max(self.y * other.y) * Self::half()
    }

    fn turn(&mut self, angle: T) {
        let (sin, cos) = angle.sin_cos();
        *self = Self::new(self.x * cos - self.y * sin, self.x * sin + self.y * cos);
    }
}

#[differentiate]
impl Add for Pair<f64> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Pair { x: self.x + other.x, ..other }
    }
}

#[differentiate]
impl AddAssign<f64> for Pair<f64> {
    fn add_assign(&mut self, shift: f64) {
        self.y += shift;
    }
}

#[differentiate]
impl Mul<&Pair<f64>> for f64 {
    type Output = Pair<f64>;

    fn mul(self, pair: &Pair<f64>) -> Pair<f64> {
        Pair::new(self * pair.x, self * pair.y)
    }
}

#[differentiate]
impl Neg for Pair<f64> {
    type Output = Self;

    fn neg(self) -> Self {
        Pair { x: -self.y, y: self.x }
    }
}

#[differentiate]
impl From<f64> for Pair<f64> {
    fn from(x: f64) -> Self {
        Pair { x, y: x * x }
    }
}

trait Squash {
    fn squash(self) -> f64;
}

#[differentiate]
impl Squash for f64 {
    fn squash(self) -> f64 {
        self / (1.0 + self.abs())
    }
}

#[differentiate]
fn scramble(seed: u32) -> usize {
    (seed.wrapping_mul(40_503) % 9) as usize
}

#[differentiate]
fn horner<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    coefficients.iter().fold(0.0, |total, c| total * x + c)
}

#[differentiate]
fn twice(function: impl Fn(f64) -> f64, x: f64) -> f64 {
    function(function(x))
}

program!(
    functions_of_another_crate | a,
    b,
    w | {
        let mut values = [a, b, w[0], w[1]];
        running_product(&mut values);
        (Spring::new(values[3]) + Spring::new(w[2])).energy(squared_softplus(values[1]))
    }
);

program!(
    methods_and_operators | a,
    b,
    w | {
        let mut pair = Pair::new(a, b) + -(w[0] * &Pair::from(b));
        if a > b {
            pair.turn(w[1]);
        }
        pair += a.squash();
        pair.max(Pair { x: w[2], y: 1.0 }) + (2.0 * &pair).y
    }
);

program!(
    generic_functions_and_closures | a,
    b,
    w | {
        const COEFFICIENTS: [f64; 3] = [0.5, -1.0, 2.0];
        let shifted = |x: f64| (x + b).sin() * w[scramble((a.abs() * 100.0) as u32)];
        horner(COEFFICIENTS, a) * horner([w[0], b], a) + twice(shifted, a) + twice(|x: f64| x * x, b)
    }
);

program!(constant_stops_a_derivative | a, b, w | { rlx_ad::constant(a * w[0]) * b + a * w[1] });
