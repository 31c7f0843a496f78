//! The storage pass: provides the reverse sweep with the forward variables that it reads.
//!
//! One rule holds throughout. A variable is provided at the start of the reverse block that mirrors the block that
//! defines it, either from the frame of that very run of the block, or by replaying a pure computation on variables
//! provided in the same way. So no iteration can see another's value.

mod carried;
mod frames;
mod plan;
pub(super) mod sinking;

use crate::ir::Function;

pub(super) fn run(function: &mut Function) {
    let plan = plan::make(function);
    frames::apply(function, plan);
}
