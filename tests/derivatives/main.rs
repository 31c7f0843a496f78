//! Derivatives of user programs, checked through the public interface. One binary, because each costs build time.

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

mod check;
mod heap;

mod api;
mod applications;
mod as_written;
mod broadcasting;
mod callbacks;
mod calls;
mod checkpoints;
mod curvature;
mod custom_rules;
mod data;
mod derive;
mod effects;
mod explain;
mod fallible;
mod generics;
mod guards;
mod guesses;
mod helpers;
mod higher_order;
mod idioms;
mod iterators;
mod jacobians;
mod keys;
mod last_resort;
mod loops;
mod memory;
mod moved_captures;
mod mutation;
mod namesakes;
mod never_wrong;
mod optimised;
mod other_crate;
mod ownership;
mod places;
mod precision;
mod recursion;
mod roots;
mod rule_check;
mod rules;
mod second_order;
mod shared_operands;
mod short_arrays;
mod signatures;
mod simd;
mod singular;
mod slices;
mod snapshots;
mod solvers;
mod solves;
mod sparse;
mod special;
mod statistics;
mod std_methods;
mod strided;
mod sums;
mod tangents;
mod ties;
mod traits;
mod vectors;
mod workloads;
