//! Loops over arrays, whose frames stay with the caller if the array is short. The same code serves longer ones and vectors.

use std::array::from_fn;
use std::ops::{Mul, Sub};

use rlx_ad::{Differentiable, differentiate};

use crate::check::all_mode_tests;
use crate::heap::peak_bytes;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

#[derive(Clone, Copy, Differentiable)]
struct Vector<const N: usize>([f64; N]);

#[differentiate]
impl<const N: usize> Sub for Vector<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] - other.0[i]))
    }
}

#[differentiate]
impl<const N: usize> Mul<f64> for Vector<N> {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}

#[differentiate]
impl<const N: usize> Vector<N> {
    fn dot(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    /// Two loops, of which the second may not run.
    fn spread(&self, floor: f64) -> f64 {
        let squares: f64 = self.0.iter().map(|value| value * value).sum();
        if squares < floor {
            return squares;
        }
        squares * self.0.iter().map(|value| value * floor).sum::<f64>()
    }
}

#[differentiate]
fn relaxed<const N: usize>(x: &[f64]) -> f64 {
    let (mut state, pull) = (Vector::<N>(from_fn(|i| x[i % 4])), Vector::<N>(from_fn(|i| x[3 - i % 4])));
    let mut total = x[0];
    for (step, rate) in x.iter().enumerate() {
        state = state - pull * (0.1 * rate * state.dot(&pull));
        total += state.spread(x[1] * step as f64);
    }
    total
}

#[derive(Differentiable)]
struct Table {
    short: [[f64; 2]; 3],
    long: Vec<Vec<f64>>,
}

#[differentiate]
impl Table {
    fn short_squares(&self) -> f64 {
        self.short.iter().flatten().map(|value| value * value).sum()
    }

    fn long_squares(&self) -> f64 {
        self.long.iter().flatten().map(|value| value * value).sum()
    }
}

all_mode_tests! {
    arrays_on_both_sides_of_short(x) {
        relaxed::<0>(x) + relaxed::<1>(x) * relaxed::<4>(x) + relaxed::<5>(x)
    }

    a_sum_of_terms_on_short_arrays(x) {
        let points: Vec<Vector<3>> = (0..5).map(|i| Vector(from_fn(|k| x[(i + k) % 4] * i as f64))).collect();
        let mut total = 0.0;
        for i in 0..2000 {
            let span = points[i % 5] - points[i % 3] * x[i % 4];
            total += span.dot(&points[i % 2]).sin() / 2000.0;
        }
        total
    }

    rows_in_arrays_and_in_vectors(x) {
        let long = (0..7).map(|len| (0..len).map(|i| x[i % 4] * x[len % 4]).collect()).collect();
        let table = Table { short: from_fn(|i| from_fn(|j| x[i] * x[j + 2])), long };
        table.short_squares() * table.long_squares()
    }
}

#[test]
fn a_sum_over_constant_rows_keeps_no_frames() {
    #[differentiate]
    fn error(scale: &[f64], rows: &[Vec<f64>]) -> f64 {
        rows.iter().flatten().map(|value| (scale[0] * value - 1.0).powi(2)).sum()
    }

    #[differentiate(wrt(scale))]
    fn f(scale: &[f64], rows: &[Vec<f64>]) -> f64 {
        error(scale, rows)
    }

    let rows = vec![vec![2.0; 10]; 20_000];
    assert_eq!(grad_f(&[1.0], &rows), [800_000.0]);
    let bytes = peak_bytes(|| grad_f(&[1.0], &rows));
    assert!(bytes < 200_000, "{bytes} bytes");
}
