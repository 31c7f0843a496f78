//! Dense matrices of derivatives.

use alloc::vec::Vec;
use core::ops::Index;

use crate::sparse::SparseMatrix;

/// A Jacobian or a Hessian. Its entries are `f64`, which holds those of every precision exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    cols: usize,
    entries: Vec<f64>,
}

impl Matrix {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// One row. Panics if there is no such row.
    #[track_caller]
    pub fn row(&self, row: usize) -> &[f64] {
        assert!(row < self.rows, "a matrix of {} rows has no row {row}", self.rows);
        &self.entries[row * self.cols..][..self.cols]
    }

    /// All entries, row after row.
    pub fn as_slice(&self) -> &[f64] {
        &self.entries
    }

    /// All entries, row after row.
    pub fn into_vec(self) -> Vec<f64> {
        self.entries
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    /// The entry at `(row, column)`.
    #[track_caller]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        assert!(column < self.cols, "a matrix of {} columns has no column {column}", self.cols);
        &self.row(row)[column]
    }
}

impl From<&SparseMatrix> for Matrix {
    fn from(sparse: &SparseMatrix) -> Self {
        let (rows, cols) = (sparse.rows(), sparse.cols());
        let mut entries = alloc::vec![0.0; rows * cols];
        sparse.entries().for_each(|(row, column, value)| entries[row * cols + column] = value);
        Self { rows, cols, entries }
    }
}

/// The order of a matrix's entries in a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Row after row, as in C and ndarray.
    RowMajor,
    /// Column after column, as in Fortran and nalgebra.
    ColumnMajor,
}

/// The entries of a matrix that is being computed: a new [`Matrix`], or the caller's slice.
pub struct Table<'a> {
    given: Option<&'a mut [f64]>,
    layout: Layout,
    own: Vec<f64>,
    shape: Option<(usize, usize)>,
}

impl<'a> Table<'a> {
    /// One that becomes a [`Matrix`].
    pub fn owned() -> Self {
        Self { given: None, layout: Layout::RowMajor, own: Vec::new(), shape: None }
    }

    /// One that overwrites `entries`.
    pub fn borrowed(layout: Layout, entries: &'a mut [f64]) -> Self {
        Self { given: Some(entries), layout, ..Self::owned() }
    }

    /// The entries of an [owned](Table::owned) table.
    pub fn into_matrix(self) -> Matrix {
        let (rows, cols) = self.shape.unwrap_or_default();
        Matrix { rows, cols, entries: self.own }
    }

    /// After a run that gave `None` or `Err`, and so no shape: all entries are zero, and a matrix has no rows.
    pub(super) fn abandon(&mut self, cols: usize) {
        self.given.iter_mut().for_each(|entries| entries.fill(0.0));
        self.own.clear();
        self.shape = Some((0, cols));
    }

    /// The entries, and how far apart they are down a column and along a row. Every run has to report the same shape.
    #[track_caller]
    pub(super) fn open(&mut self, rows: usize, cols: usize) -> (&mut [f64], usize, usize) {
        let (first, _) = *self.shape.get_or_insert((rows, cols));
        assert!(
            first == rows,
            "#[differentiate] needs every run to give as many numbers, and got {first}, then {rows}"
        );
        let entries = match &mut self.given {
            Some(entries) => entries,
            None => {
                self.own.resize(rows * cols, 0.0);
                &mut self.own[..]
            }
        };
        let len = entries.len();
        assert!(len == rows * cols, "the matrix has {rows} rows and {cols} columns, but its buffer has length {len}");
        match self.layout {
            Layout::RowMajor => (entries, cols, 1),
            Layout::ColumnMajor => (entries, 1, rows),
        }
    }
}
