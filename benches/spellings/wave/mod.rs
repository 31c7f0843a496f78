//! Waveform inversion on a membrane of 48 x 48 cells over 60 leapfrog steps: a stencil in time.
//!
//! `theta` is each cell's squared Courant number. The membrane starts at rest, and its edges stay where they are.

pub mod flat;
pub mod library;
pub mod structs;

use crate::harness::Rng;

const SIDE: usize = 48;

/// The membrane's heights at the start and at the end, row by row.
pub struct Recording {
    side: usize,
    steps: usize,
    initial: Vec<f64>,
    observed: Vec<f64>,
}

/// Random speeds within the scheme's stable range, and random heights.
pub fn input(rng: &mut Rng) -> (Vec<f64>, Recording) {
    let mut grid = |low, high| rng.vec(SIDE * SIDE, low, high);
    (grid(0.1, 0.4), Recording { side: SIDE, steps: 60, initial: grid(-1.0, 1.0), observed: grid(-1.0, 1.0) })
}
