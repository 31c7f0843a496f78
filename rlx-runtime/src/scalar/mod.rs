//! Real numbers: the table of rules, what a number carries in each mode, and the arithmetic on that.

mod algebra;
mod families;
#[cfg(feature = "half")]
mod half;
pub(crate) mod mode;
mod number;
mod pieces;
mod primitive;
mod rule;
pub mod rules;

pub(crate) use algebra::Layers;
pub(crate) use algebra::series::{Point, Terms};
pub use algebra::{Algebra, Directions, Nested, Perturbation, Taylor};
pub use number::Number;
pub(crate) use primitive::{Primitive, cast, neutral};
pub use rule::{Guard, Rule};
