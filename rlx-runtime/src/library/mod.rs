//! Rules for the standard library, and the helpers that lowered loops and operators call.

mod arithmetic;
mod control;
mod conversions;
mod derived;
mod float_methods;
mod sequence;
mod slopes;

pub use arithmetic::{Arithmetic, AsScalar, empty_product, empty_sum, scalar};
pub use control::*;
pub use derived::*;
pub(crate) use float_methods::OnReals;
pub use sequence::*;
