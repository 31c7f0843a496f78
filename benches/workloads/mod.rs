//! Realistic objectives, written with no regard for how they are differentiated.
//!
//! Each module has `objective(theta, data)` and `input(rng, scale)`, which makes both arguments. The work grows in
//! proportion to `scale`, and the sizes that a module states are for 1. The objective carries a second attribute with
//! `simd`; that option reaches its callees, so one source serves both modes.

#![allow(clippy::needless_range_loop, clippy::ptr_arg, reason = "the spelling is part of what is measured")]

#[cfg(feature = "cameras")]
pub mod cameras;
#[cfg(feature = "det")]
pub mod det;
#[cfg(feature = "gmm")]
pub mod gmm;
#[cfg(feature = "heat")]
pub mod heat;
#[cfg(feature = "kalman")]
pub mod kalman;
#[cfg(feature = "kmeans")]
pub mod kmeans;
#[cfg(feature = "llsq")]
pub mod llsq;
#[cfg(feature = "logistic")]
pub mod logistic;
#[cfg(feature = "lse")]
pub mod lse;
#[cfg(feature = "lstm")]
pub mod lstm;
#[cfg(feature = "molecules")]
pub mod molecules;
#[cfg(feature = "network")]
pub mod network;
#[cfg(feature = "ode")]
pub mod ode;
#[cfg(feature = "paths")]
pub mod paths;
#[cfg(feature = "powers")]
pub mod powers;
#[cfg(feature = "predator")]
pub mod predator;
#[cfg(feature = "qubits")]
pub mod qubits;
#[cfg(feature = "rosenbrock")]
pub mod rosenbrock;
#[cfg(feature = "springs")]
pub mod springs;
#[cfg(feature = "strain")]
pub mod strain;

use crate::harness::Rng;
