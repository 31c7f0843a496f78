//! Real numbers: the table of rules, what a number carries in each mode, and the arithmetic on that.

mod algebra;
mod families;
mod guard;
#[cfg(feature = "half")]
mod half;
mod math;
pub(crate) mod mode;
mod number;
mod pieces;
pub(crate) mod primitive;
mod rule;
pub mod rules;
mod statistics;
mod ties;
mod unrolled;

pub(crate) use algebra::series::{Point, Terms};
pub use algebra::{Algebra, Conventional, Direction, Directions, Nested, Perturbation, Structural, Structure, Taylor};
pub(crate) use algebra::{Dependence, Graph, Layers, Offset, scramble, slopes};
pub use guard::Guard;
pub(crate) use math::Math;
pub use number::Number;
pub(crate) use primitive::{Primitive, Working, cast, neutral};
pub use rule::{At, Factored, Rule};
#[cfg(feature = "dense")]
pub(crate) use ties::Heading;
pub(crate) use unrolled::unrolled;
