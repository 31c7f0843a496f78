//! Derivatives of programs that use each part of Rust and of its standard library.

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

mod callbacks;
mod calls;
mod data;
mod effects;
mod fallible;
mod generics;
mod idioms;
mod iterators;
mod keys;
mod last_resort;
mod loops;
mod moved_captures;
mod mutation;
mod namesakes;
mod never_wrong;
mod other_crate;
mod ownership;
mod places;
mod slices;
mod std_methods;
mod traits;
mod vectors;
