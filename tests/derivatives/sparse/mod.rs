//! Sparse Jacobians and Hessians.

mod hessians;
mod jacobians;
mod patterns;

use rlx_ad::{Matrix, SparseMatrix};

use crate::check::assert_near;

/// The positions of the stored entries.
fn pattern(matrix: &SparseMatrix) -> Vec<(usize, usize)> {
    matrix.entries().map(|(row, column, _)| (row, column)).collect()
}

#[track_caller]
fn assert_same(sparse: &SparseMatrix, dense: &Matrix) {
    assert_eq!((sparse.rows(), sparse.cols()), (dense.rows(), dense.cols()));
    assert_near(Matrix::from(sparse).as_slice(), dense.as_slice());
}

/// Numbers of both signs, in no order.
fn wave(len: usize, phase: f64) -> Vec<f64> {
    (0..len).map(|i| (1.7 * i as f64 + phase).sin()).collect()
}
