//! Prints a Markdown table of how time and memory grow with ten times the work.
//!
//! Times are ratios to the function, each the best of many runs. Memory is the peak heap of a first call, without the
//! caller's own buffers. Run one workload with `cargo bench --bench scaling -- lse`.

mod heap;
mod workloads;

use std::hint::black_box;
use std::time::{Duration, Instant};

use workloads::{Rng, with_workloads};

/// The jobs take turns this many times, so that a slow spell of the machine hits them alike.
const ROUNDS: usize = 5;
const TURN: Duration = Duration::from_millis(40);

/// The seconds of the fastest run in one turn. There are at least two, since the first finds the caches cold.
fn best_of_turn(job: &mut dyn FnMut()) -> f64 {
    let (turn, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
    while runs < 2 || turn.elapsed() < TURN {
        let start = Instant::now();
        job();
        best = best.min(start.elapsed());
        runs += 1;
    }
    best.as_secs_f64()
}

/// `jobs` are the function and then its derivatives.
fn print_row(name: &str, scale: usize, mut jobs: [&mut dyn FnMut(); 4]) {
    let peaks = jobs.each_mut().map(|job| {
        rlx_ad::release_memory();
        heap::peak_during(job)
    });
    let mut times = [f64::INFINITY; 4];
    for _ in 0..ROUNDS {
        for (time, job) in times.iter_mut().zip(&mut jobs) {
            *time = time.min(best_of_turn(job));
        }
    }
    let ratios: String = times[1..].iter().map(|time| format!(" {:.2} |", time / times[0])).collect();
    let sizes: String = peaks[1..].iter().map(|peak| format!(" {} |", peak.div_ceil(1024))).collect();
    println!("| {name} | {scale} | {:.1} |{ratios}{sizes}", times[0] * 1e6);
}

fn main() {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    println!("| Workload | Size | Function, µs | Exact | `simd` | JVP | Exact, KiB | `simd`, KiB | JVP, KiB |");
    println!("| --- |{}", " ---: |".repeat(8));

    macro_rules! rows {
        ($($name:ident),*) => {$({
            use workloads::$name::{input, jvp_objective, objective, write_grad_objective, write_grad_simd_objective};

            for scale in [1, 10].into_iter().filter(|_| stringify!($name).contains(&filter)) {
                let (theta, data) = input(&mut Rng(1), scale);
                let tangent = Rng(2).vec(theta.len(), -1.0, 1.0);
                let (mut exact, mut simd) = (theta.clone(), theta.clone());
                print_row(stringify!($name), scale, [
                    &mut || _ = black_box(objective(black_box(&theta), black_box(&data))),
                    &mut || _ = black_box(write_grad_objective(black_box(&theta), &data, black_box(&mut exact))),
                    &mut || _ = black_box(write_grad_simd_objective(black_box(&theta), &data, black_box(&mut simd))),
                    &mut || _ = black_box(jvp_objective(black_box(&theta), &data, black_box(&tangent))),
                ]);
            }
        })*};
    }
    with_workloads!(rows);
}
