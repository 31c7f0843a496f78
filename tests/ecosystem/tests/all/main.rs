//! Code on other crates' types. One binary, because each costs build time.

#![allow(clippy::op_ref, clippy::needless_range_loop, reason = "how a function is spelled is part of what is tested")]

mod check;

mod complex;
mod decompositions;
mod edges;
mod faer;
mod generics;
mod glam;
mod half;
mod lengths;
mod methods;
mod nalgebra;
mod ndarray;
mod sparse;
mod strided;
mod utilities;
