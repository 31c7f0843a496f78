//! Rules for the standard library, and the helpers that lowered loops and operators call.

mod arithmetic;
mod backs;
mod clone;
mod control;
mod conversions;
pub(crate) mod declare;
mod derived;
mod faithful;
mod fallible;
mod float_methods;
mod float_queries;
pub mod functions;
mod guesses;
pub(crate) mod known;
pub mod libm;
mod mapping;
mod namesakes;
mod operands;
mod sequence;
mod shells;
mod slice;
mod slice_moves;
mod slopes;
pub mod sorting;
pub mod special;
mod strided;
mod totals;
mod unambiguous;
mod vec;

#[cfg(feature = "dense")]
pub(crate) use backs::Spread;
pub use control::*;
pub use derived::*;
pub(crate) use float_methods::OnReals;
pub use guesses::*;
pub use mapping::*;
pub use namesakes::*;
pub use operands::{Compared, Update, is_on, some};
pub use sequence::*;
pub use shells::*;
pub use strided::*;
pub use totals::*;
pub use unambiguous::Disambiguate;
pub(crate) use vec::extend_shadow;
