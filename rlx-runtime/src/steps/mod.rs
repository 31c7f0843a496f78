//! The steps that generated code takes on real numbers and their shadows.

mod chain;
mod lanes;

pub use chain::*;
pub use lanes::{LANES, Lanes, PUT_OFF, Waiting, add_tangent, add_term, blank_lanes};
