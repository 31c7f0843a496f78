//! Programs that the optimisations rewrite, and what their derivatives allocate.

#![allow(
    clippy::assign_op_pattern,
    clippy::boxed_local,
    clippy::let_and_return,
    clippy::needless_late_init,
    clippy::needless_lifetimes,
    clippy::needless_range_loop,
    clippy::ptr_arg,
    clippy::unnecessary_to_owned,
    clippy::useless_vec,
    reason = "how a function is spelled is part of what is tested"
)]

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../support/check.rs"]
mod check;
#[allow(dead_code)]
#[path = "../support/heap.rs"]
mod heap;

mod chains;
mod checkpoints;
mod dot_products;
mod guesses;
mod helpers;
mod memory;
mod optimised;
mod recursion;
mod shared_operands;
mod short_arrays;
mod snapshots;
mod strided;
mod sums;
mod workloads;
