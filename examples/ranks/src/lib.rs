//! What the examples share.

use std::hint::black_box;
use std::time::Instant;

use rlx_ad::Ranks;

const RUNS: usize = 9;

/// Prints the shortest time of `job`, and the bytes that all ranks send for it.
pub fn report<R>(ranks: &mut Ranks, name: &str, mut job: impl FnMut(&mut Ranks) -> R) {
    let before = ranks.bytes_sent();
    let times = (0..RUNS).map(|_| {
        let start = Instant::now();
        black_box(job(ranks));
        start.elapsed()
    });
    let time = times.min().unwrap_or_default();
    let bytes = ranks.sum(((ranks.bytes_sent() - before) / RUNS) as f64);
    if ranks.rank() == 0 {
        println!("{name} on {} ranks: {time:.2?}, {bytes} bytes", ranks.size());
    }
}
