//! The exponential and the powers of a square matrix.
//!
//! The adjoint of a power series is its derivative at the transpose, along the seed.

use alloc::vec::Vec;

use num_traits::Float;

use super::{Mat, OnMatrices, Seeds, passes};
use crate::dense::formulas::product::add_multiple;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number, cast};
use crate::tangent::Floating;

/// A matrix, and perhaps its derivative along some direction.
#[derive(Clone)]
pub(crate) struct Moving<T: Floating, M: Mode>(Mat<T, M>, Option<Mat<T, M>>);

impl<T: Floating, M: Mode> Moving<T, M> {
    fn times(&self, other: &Self) -> Self {
        let change =
            self.1.as_ref().zip(other.1.as_ref()).map(|(own, theirs)| own.times(&other.0) + &self.0.times(theirs));
        Self(self.0.times(&other.0), change)
    }

    fn scaled(&self, factor: f64) -> Self {
        Self(self.0.scaled(factor), self.1.as_ref().map(|change| change.scaled(factor)))
    }

    fn add(&mut self, factor: f64, other: &Self) {
        add_multiple(&mut self.0.items, Number::literal(factor), &other.0.items);
        if let Some((own, theirs)) = self.1.as_mut().zip(other.1.as_ref()) {
            add_multiple(&mut own.items, Number::literal(factor), &theirs.items);
        }
    }

    fn one(&self) -> Self {
        Self(Mat::identity(self.0.rows), self.1.as_ref().map(|change| Mat::zeros(change.dims())))
    }
}

/// A power series in a matrix.
pub(crate) trait Series: Copy + 'static {
    fn of<T: Floating, M: Mode>(self, a: Moving<T, M>) -> Moving<T, M>;
}

impl<S: Series> OnMatrices for S {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        alloc::vec![self.of(Moving(x[0].clone(), None)).0]
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        self.of(Moving(x[0].transposed(), Some(seeds.next(x[0].dims())))).1.into_iter().collect()
    }
}

/// A matrix to this power.
#[derive(Clone, Copy)]
pub struct Power(pub u32);

impl Series for Power {
    fn of<T: Floating, M: Mode>(self, a: Moving<T, M>) -> Moving<T, M> {
        let Some(highest) = self.0.checked_ilog2() else { return a.one() };
        (0..highest).rev().fold(a.clone(), |power, bit| {
            let square = power.times(&power);
            if self.0 >> bit & 1 == 1 { square.times(&a) } else { square }
        })
    }
}

/// The exponential, by scaling and squaring.
#[derive(Clone, Copy, Default)]
pub struct Exponential;

/// The largest sum of the magnitudes in a column.
fn norm<T: Floating, M: Mode>(matrix: &Mat<T, M>) -> f64 {
    let sum = |column: &[Number<T, M>]| column.iter().map(|entry| cast::<T, f64>(entry.value.abs())).sum();
    matrix.items.chunks(matrix.rows.max(1)).map(sum).fold(0.0, f64::max)
}

impl Series for Exponential {
    fn of<T: Floating, M: Mode>(self, a: Moving<T, M>) -> Moving<T, M> {
        // The norm of the square tells better how the powers grow. Needless squarings would cost digits.
        let square = a.times(&a);
        let size = Float::sqrt(norm(&square.0)).max(norm(&a.0) / 8.0);
        let squarings = Float::ceil(Float::log2(size)).clamp(0.0, 1100.0) as i32;
        let scale = Float::powi(0.5, squarings);
        let (first, second) = (a.scaled(scale), square.scaled(scale).scaled(scale));
        let (fourth, powers) = (second.times(&second), [a.one(), first.clone(), second.clone(), second.times(&first)]);
        // Horner's rule in the fourth power. Each order of derivative needs one more term.
        let (mut total, groups) = (a.one().scaled(0.0), 5 + passes::<M>().div_ceil(4));
        for group in (0..groups).rev() {
            if group + 1 < groups {
                total = total.times(&fourth);
            }
            for (at, power) in powers.iter().enumerate() {
                total.add((1..=4 * group + at).map(|factor| 1.0 / factor as f64).product(), power);
            }
        }
        (0..squarings).fold(total, |total, _| total.times(&total))
    }
}
