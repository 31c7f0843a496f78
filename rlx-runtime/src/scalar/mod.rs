//! Real numbers: the table of rules, and the arithmetic on tangents and adjoints that applies it.

mod algebra;
mod chain;
mod families;
#[cfg(feature = "half")]
mod half;
mod lanes;
mod number;
mod real;
mod rule;
pub mod rules;

pub(crate) use algebra::Layers;
pub(crate) use algebra::series::{Point, Terms};
pub use algebra::{Algebra, Directions, Nested, Perturbation, Taylor};
pub use chain::*;
pub use lanes::{LANES, Lanes, PUT_OFF, Waiting, add_tangent, add_term};
pub use number::Number;
#[cfg(feature = "std")]
pub(crate) use real::Primitive;
pub use real::Real;
pub(crate) use real::{cast, neutral};
pub use rule::{Guard, Rule};
