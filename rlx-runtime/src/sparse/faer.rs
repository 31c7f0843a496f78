//! A sparse matrix as faer's compressed columns.

use faer_0_24::sparse::{SparseColMat, SparseColMatRef, SymbolicSparseColMat, SymbolicSparseColMatRef};

use super::SparseMatrix;

/// It takes over the arrays.
impl From<SparseMatrix> for SparseColMat<usize, f64> {
    fn from(SparseMatrix { pattern, values, .. }: SparseMatrix) -> Self {
        let (rows, cols) = (pattern.width, pattern.lines());
        Self::new(SymbolicSparseColMat::new_checked(rows, cols, pattern.starts, None, pattern.indices), values)
    }
}

/// It borrows the arrays, so the matrix can be refilled afterwards.
impl<'a> From<&'a SparseMatrix> for SparseColMatRef<'a, usize, f64> {
    fn from(matrix: &'a SparseMatrix) -> Self {
        let (starts, indices) = (matrix.column_starts(), matrix.row_indices());
        let pattern = SymbolicSparseColMatRef::new_checked(matrix.rows(), matrix.cols(), starts, None, indices);
        Self::new(pattern, matrix.values())
    }
}

/// It copies the arrays.
impl From<&SparseMatrix> for SparseColMat<usize, f64> {
    fn from(matrix: &SparseMatrix) -> Self {
        let (starts, indices) = (matrix.column_starts().to_vec(), matrix.row_indices().to_vec());
        let pattern = SymbolicSparseColMat::new_checked(matrix.rows(), matrix.cols(), starts, None, indices);
        Self::new(pattern, matrix.values().to_vec())
    }
}
