//! Sparse matrices of derivatives.

use alloc::vec::Vec;
use core::fmt;

use super::{Compression, Pattern, Plan};

/// How many paths through its function a matrix remembers.
const KNOWN_PATHS: usize = 16;

/// A sparse Jacobian or Hessian in compressed columns, with all that is needed to refill it at another point.
///
/// Its pattern is structural, so a stored entry may be zero. A refill adds the entries that its point needs and removes
/// none. The default matrix has no shape yet, and takes that of its first refill.
#[derive(Clone)]
pub struct SparseMatrix {
    pub(super) pattern: Pattern,
    pub(super) values: Vec<f64>,
    /// Absent until it has a shape.
    plan: Option<Plan>,
    /// The signatures of the latest runs, all of whose entries are in the pattern.
    paths: Vec<u64>,
}

impl SparseMatrix {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.pattern.width
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.pattern.lines()
    }

    /// The number of stored entries. It changes exactly when the pattern does.
    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }

    /// The number of products that a refill computes.
    pub fn colours(&self) -> usize {
        self.plan.as_ref().map_or(0, |plan| plan.of_columns.seeds.count + plan.of_rows.seeds.count)
    }

    /// One entry, which is zero outside the pattern. Panics outside the matrix.
    #[track_caller]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        let (rows, cols) = (self.rows(), self.cols());
        assert!(
            row < rows && column < cols,
            "a matrix of {rows} rows and {cols} columns has no entry ({row}, {column})"
        );
        self.pattern.line(column).binary_search(&row).map_or(0.0, |at| self.values[self.pattern.starts[column] + at])
    }

    /// The row, the column and the value of each stored entry: by columns, and down each column.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        self.pattern.entries().map(|(column, row, slot)| (row, column, self.values[slot]))
    }

    /// The values of the stored entries, in the order of [`entries`](Self::entries).
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Their rows.
    pub fn row_indices(&self) -> &[usize] {
        &self.pattern.indices
    }

    /// Where each column starts among them, and then where the last one ends.
    pub fn column_starts(&self) -> &[usize] {
        &self.pattern.starts
    }

    /// Panics if it has another shape.
    #[track_caller]
    pub(crate) fn check_shape(&self, name: &str, (rows, cols): (usize, usize)) {
        let own = (self.rows(), self.cols());
        assert!(
            self.plan.is_none() || own == (rows, cols),
            "the {name} has {rows} rows and {cols} columns, but the matrix to refill has {} rows and {} columns",
            own.0,
            own.1
        );
    }

    /// After a run that gave `None` or `Err`, and so no shape: all entries are zero.
    pub(crate) fn abandon(&mut self, cols: usize) {
        self.values.fill(0.0);
        if self.plan.is_none() {
            self.pattern = Pattern::empty(cols, 0);
        }
    }

    /// Whether it is ready for a run with this `signature`.
    pub(crate) fn knows(&self, signature: u64, compression: Compression) -> bool {
        self.is_planned_for(compression) && self.paths.contains(&signature)
    }

    fn is_planned_for(&self, compression: Compression) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.compression == compression)
    }

    /// Adds the entries in the `rows` of a run with this `signature`.
    pub(crate) fn grow(&mut self, rows: Pattern, signature: u64, compression: Compression) {
        let mut pattern = rows.transposed();
        drop(rows);
        if self.plan.is_some() {
            pattern = pattern.union(&self.pattern);
        }
        if compression == Compression::Symmetric {
            pattern = pattern.union(&pattern.transposed());
        }
        if !self.is_planned_for(compression) || pattern.indices.len() != self.nonzeros() {
            self.plan = Some(Plan::new(&pattern, compression));
            (self.values, self.pattern) = (alloc::vec![0.0; pattern.indices.len()], pattern);
        }
        self.paths.insert(0, signature);
        self.paths.truncate(KNOWN_PATHS);
    }

    /// How to compute its values, and the room for them.
    pub(crate) fn open(&mut self) -> (&Plan, &mut [f64]) {
        (self.plan.as_ref().expect("a pattern is found before its values"), &mut self.values)
    }
}

impl Default for SparseMatrix {
    fn default() -> Self {
        Self { pattern: Pattern::empty(0, 0), values: Vec::new(), plan: None, paths: Vec::new() }
    }
}

/// Two are equal if they have the same shape and store the same entries.
impl PartialEq for SparseMatrix {
    fn eq(&self, other: &Self) -> bool {
        self.pattern == other.pattern && self.values == other.values
    }
}

impl fmt::Debug for SparseMatrix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = fmt::from_fn(|formatter| formatter.debug_list().entries(self.entries()).finish());
        let mut fields = formatter.debug_struct("SparseMatrix");
        fields.field("rows", &self.rows()).field("cols", &self.cols()).field("entries", &entries).finish()
    }
}
