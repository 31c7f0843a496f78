//! Twelve realistic objectives, which the benchmarks time and the tests check.
//!
//! Each module has `objective(theta, data)` and `input(rng, scale)`, which makes both arguments. The work grows in
//! proportion to `scale`, and the sizes that a module states are for 1. The objective carries a second attribute with
//! `simd`; that option reaches its callees, so one source serves both modes.

#![allow(clippy::needless_range_loop, reason = "indexed loops are part of what is measured")]

pub mod bundle;
pub mod det;
pub mod gmm;
pub mod heat;
pub mod llsq;
pub mod logistic;
pub mod lse;
pub mod lstm;
pub mod mlp;
pub mod molecules;
pub mod ode;
pub mod rosenbrock;

/// Calls a macro with the names of all workloads.
macro_rules! with_workloads {
    ($callback:ident) => {
        $callback!(bundle, det, gmm, heat, llsq, logistic, lse, lstm, mlp, molecules, ode, rosenbrock);
    };
}

pub(crate) use with_workloads;

/// A linear congruential generator, so that the inputs are the same everywhere.
pub struct Rng(pub u64);

impl Rng {
    /// A number in `[0, 1)`.
    pub fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// `n` numbers in `[low, high)`.
    pub fn vec(&mut self, n: usize, low: f64, high: f64) -> Vec<f64> {
        (0..n).map(|_| low + (high - low) * self.uniform()).collect()
    }
}
