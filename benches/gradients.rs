//! Times each workload's function beside its gradient, with and without `simd`.
//!
//! Run one workload with `cargo bench --bench gradients -- lse`.

mod workloads;

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use workloads::{Rng, with_workloads};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();

    macro_rules! time {
        ($($name:ident),*) => {$({
            use workloads::$name::{input, objective, write_grad_objective, write_grad_simd_objective};

            let (theta, data) = input(&mut Rng(1));
            let mut gradient = vec![0.0; theta.len()];
            criterion
                .benchmark_group(stringify!($name))
                .bench_function("function", |timer| timer.iter(|| objective(black_box(&theta), black_box(&data))))
                .bench_function("exact gradient", |timer| {
                    timer.iter(|| write_grad_objective(black_box(&theta), black_box(&data), black_box(&mut gradient)))
                })
                .bench_function("simd gradient", |timer| {
                    timer.iter(|| {
                        write_grad_simd_objective(black_box(&theta), black_box(&data), black_box(&mut gradient))
                    })
                });
        })*};
    }
    with_workloads!(time);
    criterion.final_summary();
}
