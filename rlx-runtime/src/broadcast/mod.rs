//! What `broadcast!` expands to. It is a loop over the rows and columns that the operands span, whose body reads one
//! element of each. So its derivative is that of a loop, and sums over what was repeated.

mod axes;
mod elements;
mod operands;

pub use axes::Plane;
#[cfg(feature = "complex")]
pub(crate) use elements::{Element, Pair, Planar};
pub use elements::{conj, converted, imaginary_part, precision, real_part, total, widest};
pub use operands::{element, plane};
