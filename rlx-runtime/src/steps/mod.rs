//! The steps that generated code takes on real numbers and their shadows.

mod chain;
mod lanes;
mod short_loops;
mod snapshot;
mod speculation;

pub use chain::*;
pub use lanes::{LANES, Lanes, PUT_OFF, Waiting, add_tangent, add_term, blank_lanes};
pub use short_loops::*;
pub use snapshot::Snapshot;
pub use speculation::*;
