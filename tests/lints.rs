//! Generated code raises no lint, however strict the user's crate is. `cargo clippy` checks the rest of the list.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]
#![deny(
    elided_lifetimes_in_paths,
    missing_debug_implementations,
    trivial_casts,
    trivial_numeric_casts,
    unused_lifetimes,
    unused_qualifications,
    unused_results
)]

use std::ops::{Add, Deref, Index, IndexMut};

use approx::assert_relative_eq;
use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

/// A polynomial, lowest order first.
#[derive(Clone, Debug, Differentiable)]
pub struct Polynomial<T, const N: usize> {
    /// The coefficients.
    pub coefficients: [T; N],
    /// What it is called.
    #[differentiable(skip)]
    pub label: &'static str,
}

#[differentiate]
impl<T: Float, const N: usize> Polynomial<T, N> {
    /// The value at `t`.
    pub fn at(&self, t: T) -> T {
        self.coefficients.iter().rev().fold(T::zero(), |sum, &c| sum * t + c)
    }

    /// Multiplies it by `factor`.
    pub fn scale(&mut self, factor: T) {
        for c in &mut self.coefficients {
            *c = *c * factor;
        }
    }
}

/// A plane figure.
#[derive(Clone, Copy, Debug, Differentiable)]
pub enum Figure {
    /// A square with this side.
    Square(f64),
    /// A rectangle.
    Rectangle {
        /// Its width.
        width: f64,
        /// Its height.
        height: f64,
    },
    /// A point.
    Point,
}

/// Something that has an area.
#[differentiate]
pub trait Area {
    /// The area.
    fn area(&self) -> f64;

    /// The volume of a prism on it.
    fn prism(&self, height: f64) -> f64 {
        self.area() * height
    }
}

#[differentiate]
impl Area for Figure {
    fn area(&self) -> f64 {
        match *self {
            Self::Square(side) => side * side,
            Self::Rectangle { width, height } => width * height,
            Self::Point => 0.0,
        }
    }
}

/// Samples of a signal.
#[derive(Clone, Debug, Differentiable)]
pub struct Signal(Vec<f64>);

#[differentiate]
impl Deref for Signal {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

/// A vector in the plane.
#[derive(Clone, Copy, Debug, Differentiable)]
pub struct Vector([f64; 2]);

#[differentiate]
impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self[0] + other[0], self[1] + other[1]])
    }
}

#[differentiate]
impl Index<usize> for Vector {
    type Output = f64;

    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}

#[differentiate]
impl IndexMut<usize> for Vector {
    fn index_mut(&mut self, axis: usize) -> &mut f64 {
        &mut self.0[axis]
    }
}

#[differentiate]
impl From<f64> for Vector {
    fn from(value: f64) -> Self {
        Self([value; 2])
    }
}

/// The midpoint rule from 0 to `end`.
#[differentiate]
pub fn integrate(integrand: impl Fn(f64) -> f64, end: f64, steps: u32) -> f64 {
    let step = end / f64::from(steps);
    (0..steps).map(|i| step * integrand((f64::from(i) + 0.5) * step)).sum()
}

/// The square root, by Newton's method.
///
/// # Errors
///
/// If `value` is negative.
#[differentiate(explain)]
pub fn root(value: f64) -> Result<f64, String> {
    if value < 0.0 {
        return Err(format!("{value} is negative"));
    }
    let mut guess = 1.0;
    while (guess * guess - value).abs() > 1e-14 {
        guess = f64::midpoint(guess, value / guess);
    }
    Ok(guess)
}

/// Writes the squares of `values`.
#[differentiate(outputs(squares))]
#[differentiate(simd, outputs(squares), name = fast_squares)]
pub fn square_all(values: &[f32], squares: &mut [f32]) {
    for (square, value) in squares.iter_mut().zip(values) {
        *square = value * value;
    }
}

#[differentiate]
fn volume(base: &impl Area, height: f64) -> f64 {
    base.prism(height)
}

#[differentiate]
fn everything(x: &[f64]) -> Option<f64> {
    let signal = Signal(x.to_vec());
    let (first, last) = (*signal.first()?, signal[signal.len() - 1]);
    let mut line = Polynomial { coefficients: [first, 1.0], label: "line" };
    line.scale(last);
    let line = line;
    let mut vector = Vector::from(first) + Vector([1.0, last]);
    vector[0] *= 2.0;
    let area = integrate(|t| line.at(t), 2.0, 4);
    Some(area + vector[0] + volume(&Figure::Square(first), root(last).ok()?))
}

#[test]
fn strict_code_has_derivatives() {
    // 2ab + 2b + 2(a + 1) + a²√b
    assert_relative_eq!(grad_everything(&[3.0, 4.0]).unwrap()[..], [22.0, 10.25], max_relative = 1e-12);
}
