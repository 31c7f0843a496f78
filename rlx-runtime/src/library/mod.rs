//! Rules for the standard library, and the helpers that lowered loops and operators call.

mod arithmetic;
mod backs;
mod clone;
mod comparison;
mod control;
mod conversions;
mod declare;
mod derived;
mod fallible;
mod float_methods;
mod float_queries;
pub mod functions;
mod mapping;
mod sequence;
mod slice;
mod slice_moves;
mod slopes;
mod totals;
mod vec;

pub use comparison::Compared;
pub use control::*;
pub use derived::*;
pub(crate) use float_methods::OnReals;
pub use mapping::*;
pub use sequence::*;
pub use totals::*;
