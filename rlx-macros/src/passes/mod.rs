//! The transformations from a lowered function to its two sweeps.

mod activity;
mod adjoint;
mod exits;
mod split;
mod storage;
mod tangent;

use crate::ir::Function;

/// A pass, by name.
pub(crate) type Pass = (&'static str, fn(&mut Function));

/// All passes, in order.
pub(crate) const PIPELINE: [Pass; 6] = [
    ("activity", activity::run),
    ("tangent", tangent::run),
    ("exits", exits::run),
    ("adjoint", adjoint::run),
    ("storage", storage::run),
    ("split", split::run),
];
