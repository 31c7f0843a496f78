//! The generated functions, their options and the rules, checked through the public interface.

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

mod api;
mod broadcasting;
mod curvature;
mod custom_rules;
mod derive;
mod explain;
mod guards;
mod higher_order;
mod jacobians;
mod precision;
mod roots;
mod rule_check;
mod rules;
mod second_order;
mod signatures;
mod simd;
mod singular;
mod solvers;
mod solves;
mod sparse;
mod special;
mod statistics;
mod tangents;
mod ties;
