//! Code that was written without derivatives in mind.

#![allow(dead_code, reason = "such code has parts that no derivative uses")]
#![allow(clippy::for_kv_map, reason = "how a loop is spelled is part of what is tested")]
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

#[allow(unused_imports, unused_macros)]
#[path = "../support/check.rs"]
mod check;

mod applications;
mod bounds;
mod calls;
mod closures;
mod constants;
mod containers;
mod generics;
mod inner;
mod iterators;
mod lazy_iterators;
mod macros;
mod modules;
mod objects;
