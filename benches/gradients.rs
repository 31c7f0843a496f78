//! Times each workload's function beside its derivatives and those of the peers, after checking that all agree.
//!
//! Run one workload with `cargo bench --bench gradients -- lse`. `report.py` adds JAX, a table and a plot.

mod by_hand;
mod tape;
mod workloads;

use std::hint::black_box;
use std::time::Duration;

use approx::assert_relative_eq;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use workloads::{Rng, with_workloads};

/// The timings of one workload, with the exact value and gradient that every contender has to match.
struct Contest<'a> {
    name: &'static str,
    group: BenchmarkGroup<'a, WallTime>,
    value: f64,
    gradient: Vec<f64>,
}

impl<'a> Contest<'a> {
    fn new(criterion: &'a mut Criterion, name: &'static str, (value, gradient): (f64, Vec<f64>)) -> Self {
        // `report.py` checks JAX against this line.
        let slope: f64 = gradient.iter().zip(direction(gradient.len())).map(|(g, d)| g * d).sum();
        println!("{name}: value {value:e}, slope {slope:e}");
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        Self { name, group, value, gradient }
    }

    fn time<R>(&mut self, label: &str, mut job: impl FnMut() -> R) {
        self.group.bench_function(label, |timer| timer.iter(&mut job));
    }

    fn time_gradient(&mut self, label: &str, mut write_grad: impl FnMut(&mut [f64]) -> f64) {
        let tolerance = 1e-10 * self.gradient.iter().fold(0.0, |largest, g| g.abs().max(largest));
        let mut gradient = vec![f64::NAN; self.gradient.len()];
        // Twice, because what is timed runs on the buffers of the call before.
        for _ in 0..2 {
            assert_relative_eq!(write_grad(&mut gradient), self.value, max_relative = 1e-10);
            for (i, (got, ours)) in gradient.iter().zip(&self.gradient).enumerate() {
                assert!((got - ours).abs() <= tolerance, "{}, {label}: slope {i} is {got}, not {ours}", self.name);
            }
        }
        self.time(label, || write_grad(black_box(&mut gradient)));
    }
}

/// The tangent for forward mode.
fn direction(len: usize) -> Vec<f64> {
    Rng(2).vec(len, -1.0, 1.0)
}

/// Times the peers of a workload, if it has any.
macro_rules! time_peers {
    (bundle $($rest:tt)*) => {};
    (heat $($rest:tt)*) => {};
    (mlp $($rest:tt)*) => {};
    ($name:ident, $contest:ident, $theta:ident, $data:ident) => {
        let (mut scratch, tape) = (Vec::new(), reverse::Tape::new());
        $contest.time_gradient("by hand", |gradient| {
            by_hand::$name::write_grad(black_box(&$theta), black_box(&$data), gradient, &mut scratch)
        });
        $contest.time_gradient("tape", |gradient| {
            tape::write_grad(|x| tape::$name::objective(x, black_box(&$data)), black_box(&$theta), gradient, &tape)
        });
    };
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500))
        .sample_size(15)
        .nresamples(10_000)
        .configure_from_args();

    macro_rules! time {
        ($($name:ident),*) => {$({
            use workloads::$name::{
                input, jvp_objective, objective, write_grad_objective, write_grad_simd_objective, write_hvp_objective,
            };

            let (theta, data) = input(&mut Rng(1), 1);
            let (tangent, mut gradient) = (direction(theta.len()), vec![0.0; theta.len()]);
            let value = write_grad_objective(&theta, &data, &mut gradient);
            let mut contest = Contest::new(&mut criterion, stringify!($name), (value, gradient.clone()));
            contest.time("function", || objective(black_box(&theta), black_box(&data)));
            contest.time_gradient("exact gradient", |gradient| {
                write_grad_objective(black_box(&theta), black_box(&data), gradient)
            });
            contest.time_gradient("simd gradient", |gradient| {
                write_grad_simd_objective(black_box(&theta), black_box(&data), gradient)
            });
            contest.time("jvp", || jvp_objective(black_box(&theta), black_box(&data), black_box(&tangent)));
            contest.time("hvp", || {
                write_hvp_objective(black_box(&theta), black_box(&data), black_box(&tangent), black_box(&mut gradient))
            });
            time_peers!($name, contest, theta, data);
        })*};
    }
    with_workloads!(time);
    criterion.final_summary();
}
