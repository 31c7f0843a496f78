//! Real numbers: the table of rules, and the arithmetic on tangents and adjoints that applies it.

mod chain;
mod lanes;
mod number;
mod real;
mod rule;
pub mod rules;

pub use chain::*;
pub use lanes::{LANES, Lanes, PUT_OFF, Waiting, add_tangent, add_term};
pub use number::Number;
pub use real::Real;
pub use rule::{Guard, Rule};
