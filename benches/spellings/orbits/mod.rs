//! The moment of inertia of 24 gravitating bodies after 100 symplectic Euler steps: pairs that update a shared state.
//!
//! `theta` holds seven numbers for each body: its position, its velocity and its mass.

pub mod flat;
pub mod library;
pub mod structs;

use crate::harness::Rng;

/// The settings of the integration.
pub struct Schedule {
    steps: usize,
    dt: f64,
    /// Added to each squared distance, so that close encounters stay smooth.
    softening: f64,
}

/// Bodies in a unit cube.
pub fn input(rng: &mut Rng) -> (Vec<f64>, Schedule) {
    (rng.vec(24 * 7, 0.1, 1.0), Schedule { steps: 100, dt: 0.002, softening: 0.05 })
}
