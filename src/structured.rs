//! Square matrices that store only their structural entries, and so have derivatives only for those.

use alloc::vec::Vec;

use rlx_ad_macros::OwnTangent;

use crate::{Real, differentiate};

/// A diagonal matrix. It is its own tangent, and has one Jacobian column for each entry of the diagonal.
#[derive(Clone, Debug, PartialEq, OwnTangent)]
pub struct Diagonal<T: Real> {
    entries: Vec<T>,
}

#[differentiate(__only_callee)]
impl<T: Real> Diagonal<T> {
    /// The matrix with this diagonal.
    pub fn new(entries: Vec<T>) -> Self {
        Self { entries }
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// The diagonal.
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    /// The diagonal, for changing it.
    pub fn entries_mut(&mut self) -> &mut [T] {
        &mut self.entries
    }

    /// One entry, which is zero off the diagonal. Panics outside the matrix.
    pub fn at(&self, row: usize, column: usize) -> T {
        check_position(row, column, row.max(column) < self.entries.len());
        if row == column { self.entries[row] } else { T::zero() }
    }

    /// The product with a vector. Panics unless that has one element for each column.
    pub fn times(&self, vector: &[T]) -> Vec<T> {
        check_len(vector.len(), self.entries.len());
        let entries: &[T] = &self.entries;
        entries.iter().zip(vector).map(|(entry, element)| *entry * *element).collect()
    }
}

macro_rules! triangular {
    ($(#[$doc:meta])* $name:ident, $order:literal, |$row:ident, $column:ident| ($line:ident, $offset:ident)) => {
        $(#[$doc])*
        ///
        /// It is its own tangent, and has one Jacobian column for each stored entry.
        #[derive(Clone, Debug, PartialEq, OwnTangent)]
        pub struct $name<T: Real> {
            entries: Vec<T>,
        }

        #[differentiate(__only_callee)]
        impl<T: Real> $name<T> {
            #[doc = concat!("The matrix with the entries of its triangle, ", $order, ".")]
            ///
            /// Panics unless there are `n (n + 1) / 2` for some `n`.
            pub fn new(entries: Vec<T>) -> Self {
                let len = entries.len();
                assert!(triangle(side(len)) == len, "no triangle has {len} entries");
                Self { entries }
            }

            /// The number of rows, and of columns.
            pub fn size(&self) -> usize {
                side(self.entries.len())
            }

            #[doc = concat!("The entries of the triangle, ", $order, ".")]
            pub fn entries(&self) -> &[T] {
                &self.entries
            }

            /// The same entries, for changing them.
            pub fn entries_mut(&mut self) -> &mut [T] {
                &mut self.entries
            }

            /// One entry, which is zero outside the triangle. Panics outside the matrix.
            pub fn at(&self, $row: usize, $column: usize) -> T {
                check_position($row, $column, triangle($row.max($column)) < self.entries.len());
                if $offset <= $line { self.entries[triangle($line) + $offset] } else { T::zero() }
            }

            /// The product with a vector. Panics unless that has one element for each column.
            pub fn times(&self, vector: &[T]) -> Vec<T> {
                check_len(vector.len(), side(self.entries.len()));
                let mut product: Vec<T> = alloc::vec![T::zero(); vector.len()];
                for $line in 0..vector.len() {
                    let entries: &[T] = &self.entries[triangle($line)..triangle($line + 1)];
                    for ($offset, entry) in entries.iter().enumerate() {
                        product[$row] = product[$row] + *entry * vector[$column];
                    }
                }
                product
            }
        }
    };
}

triangular! {
    /// A matrix with zeros above its diagonal.
    LowerTriangular, "row after row", |row, column| (row, column)
}

triangular! {
    /// A matrix with zeros below its diagonal.
    UpperTriangular, "column after column", |row, column| (column, row)
}

/// Stores a matrix as the sequence of its entries, of which there must be a number that `fits`.
#[cfg(feature = "serde")]
macro_rules! stored {
    ($($name:ident: $expected:literal, $fits:expr;)*) => {$(const _: () = {
        use crate::__private::serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

        impl<T: Real + Serialize> Serialize for $name<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.entries.serialize(serializer)
            }
        }

        impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for $name<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (entries, fits): (Vec<T>, fn(usize) -> bool) = (Vec::deserialize(deserializer)?, $fits);
                if fits(entries.len()) { Ok(Self { entries }) } else { Err(Error::invalid_length(entries.len(), &$expected)) }
            }
        }
    };)*};
}

#[cfg(feature = "serde")]
stored! {
    Diagonal: "the entries of a diagonal", |_| true;
    LowerTriangular: "the entries of a triangle", |len| triangle(side(len)) == len;
    UpperTriangular: "the entries of a triangle", |len| triangle(side(len)) == len;
}

/// How many entries a triangle of `side` rows has. A side too long for that has more than any matrix.
fn triangle(side: usize) -> usize {
    side.saturating_mul(side.saturating_add(1)) / 2
}

/// The rows of the largest triangle of at most `entries`.
fn side(entries: usize) -> usize {
    ((8 * entries + 1).isqrt() - 1) / 2
}

#[track_caller]
fn check_position(row: usize, column: usize, is_inside: bool) {
    assert!(is_inside, "row {row} and column {column} are outside the matrix");
}

#[track_caller]
fn check_len(len: usize, columns: usize) {
    assert!(len == columns, "a matrix of {columns} columns cannot multiply a vector of length {len}");
}
