//! Sparse matrices and the graph algorithms on them: patterns, colourings, and an LU decomposition.

mod colouring;
mod dissection;
#[cfg(feature = "faer-0_24")]
mod faer;
mod lu;
mod matrix;
mod pattern;
mod plan;
mod sets;
#[cfg(test)]
mod tests;

pub(crate) use colouring::Colouring;
pub(crate) use lu::Lu;
pub use matrix::SparseMatrix;
pub(crate) use pattern::Pattern;
pub use plan::Compression;
pub(crate) use plan::{Plan, Products};
pub(crate) use sets::Sets;
