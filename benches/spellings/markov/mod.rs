//! Log likelihood of 2000 symbols under a hidden Markov model of 16 states: a recurrence with a new `Vec` in each step.
//!
//! `theta` holds the weights of the transitions, with a row for each destination, and then those of the emissions, with
//! a row for each symbol.

pub mod flat;
pub mod library;
pub mod structs;

use crate::harness::Rng;

/// What was observed, and how many states are to explain it.
pub struct Sequence {
    states: usize,
    symbols: Vec<usize>,
}

/// Random weights, and random symbols from an alphabet of eight.
pub fn input(rng: &mut Rng) -> (Vec<f64>, Sequence) {
    let (states, alphabet) = (16, 8);
    let symbols = (0..2000).map(|_| (rng.uniform() * alphabet as f64) as usize).collect();
    (rng.vec((states + alphabet) * states, 0.02, 0.2), Sequence { states, symbols })
}
