//! The steps that generated code takes on real numbers and their shadows.

mod chain;
mod dot_product;
mod lanes;
mod short_loops;
mod snapshot;
mod speculation;

pub use chain::*;
pub use dot_product::{Row, is_constant, pull_row};
pub use lanes::{LANES, Lanes, PUT_OFF, Waiting, add_tangent, add_term, blank_lanes, split_live_range};
pub use short_loops::*;
pub use snapshot::Snapshot;
pub use speculation::*;
