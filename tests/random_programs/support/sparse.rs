//! A sparse matrix that goes from point to point, so that its pattern has to follow a program's branches and indices.

use rlx_ad::{Matrix, SparseMatrix};

use super::compare;
use super::points::Point;

pub type Refill = fn(f64, f64, &[f64], &[f64], &mut SparseMatrix) -> f64;

#[derive(Default)]
pub struct Refilled(SparseMatrix);

impl Refilled {
    /// Refills it, or starts anew where the number of inputs has changed.
    pub fn at(&mut self, Point { inputs, constants, .. }: &Point, refill: Refill) -> Matrix {
        if self.0.cols() != inputs.len() {
            self.0 = SparseMatrix::default();
        }
        let before = self.0.nonzeros();
        refill(inputs[0], inputs[1], &inputs[2..], constants, &mut self.0);
        assert!(self.0.nonzeros() >= before, "the pattern has shrunk");
        Matrix::from(&self.0)
    }

    /// Panics unless the last refill has given the `dense` matrix.
    pub fn compare(&self, name: &str, dense: &Matrix, tolerance: f64) {
        for (row, col) in (0..dense.rows()).flat_map(|row| (0..dense.cols()).map(move |col| (row, col))) {
            compare(&format!("entry ({row}, {col}) of {name}"), self.0.get(row, col), dense[(row, col)], tolerance);
        }
    }
}
