//! Times jobs against each other.

use std::time::{Duration, Instant};

/// The seconds of the fastest run of each job. They take turns, so that a slow spell of the machine hits them alike.
pub fn best<const N: usize>(turns: usize, mut jobs: [&mut (dyn FnMut() + Send); N]) -> [f64; N] {
    let mut times = [f64::INFINITY; N];
    for _ in 0..turns {
        for (time, job) in times.iter_mut().zip(&mut jobs) {
            let turn = Instant::now();
            while turn.elapsed() < Duration::from_millis(120) {
                let start = Instant::now();
                job();
                *time = time.min(start.elapsed().as_secs_f64());
            }
        }
    }
    times
}
