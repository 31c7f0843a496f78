//! Times Jacobians and Hessians beside each way that num-dual offers, and derivatives of growing order.
//!
//! Run it with `cargo bench --package ecosystem --bench higher_order`. Every result is checked before it is timed.

#![allow(clippy::needless_range_loop, reason = "indexed loops are part of what is measured")]

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use nalgebra_0_35::{Const, DVector, SVector};
use num_dual::{Derivative, Dual64, DualNum, DualSVec64, HyperDual64, HyperDualSVec64};
use rlx_ad::{Layout, Order, differentiate};

/// Defines each function twice from one text: in `ours` on `f64`, and in `dual` on num-dual's numbers.
macro_rules! functions {
    ($(#[$option:ident] $(#[$doc:meta])* fn $name:ident($x:ident) -> $result:ty { $($body:tt)* })*) => {
        #[allow(clippy::clone_on_copy, clippy::useless_conversion)]
        mod ours {
            type T = f64;
            $($(#[$doc])* #[super::differentiate($option)] pub fn $name($x: &[f64]) -> $result { $($body)* })*
        }

        mod dual {
            $($(#[$doc])* pub fn $name<T: super::DualNum<Primitive = f64>>($x: &[T]) -> $result { $($body)* })*
        }
    };
}

functions! {
    #[jacobian]
    /// The trigonometric function of Moré, Garbow and Hillstrom. Each result depends on every input.
    fn trigonometric(x) -> Vec<T> {
        let mut shared = T::from(x.len() as f64);
        for i in 0..x.len() {
            shared -= x[i].cos();
        }
        let mut y = Vec::with_capacity(x.len());
        for i in 0..x.len() {
            y.push(shared.clone() + (-x[i].cos() + 1.0) * (i + 1) as f64 - x[i].sin());
        }
        y
    }

    #[jacobian]
    /// Eight rounds of mixing with the mean, with arithmetic alone.
    fn mean_field(x) -> Vec<T> {
        let mut y = x.to_vec();
        for _ in 0..8 {
            let mut mean = T::from(0.0);
            for i in 0..y.len() {
                mean += y[i].clone() * x[i].clone();
            }
            mean /= y.len() as f64;
            for i in 0..y.len() {
                y[i] = y[i].clone() * (mean.clone() - y[i].clone() * 0.5) + x[i].clone();
            }
        }
        y
    }

    #[hessian]
    /// Ackley's function.
    fn ackley(x) -> T {
        let (mut squares, mut waves) = (T::from(0.0), T::from(0.0));
        for i in 0..x.len() {
            squares += x[i].clone() * x[i].clone();
            waves += (x[i].clone() * std::f64::consts::TAU).cos();
        }
        let count = x.len() as f64;
        -((squares / count).sqrt() * -0.2).exp() * 20.0 - (waves / count).exp()
    }

    #[hessian]
    /// Rosenbrock's function.
    fn rosenbrock(x) -> T {
        let mut total = T::from(0.0);
        for i in 1..x.len() {
            total += (x[i].clone() - x[i - 1].powi(2)).powi(2) * 100.0 + (x[i - 1].clone() - 1.0).powi(2);
        }
        total
    }
}

/// An iteration that uses products, quotients, roots and transcendental functions.
#[differentiate(higher_order)]
fn iterated(x: f64) -> f64 {
    let mut y = x;
    for _ in 0..100 {
        y = (0.5 * y).sin() * (-x * y).exp() + (1.0 + y * y).sqrt().ln() / (2.0 + x);
    }
    y
}

/// The timings of one matrix, with the entries that every contender has to match.
struct Contest<'a> {
    group: BenchmarkGroup<'a, WallTime>,
    entries: Option<Vec<f64>>,
    size: usize,
}

impl<'a> Contest<'a> {
    fn new(criterion: &'a mut Criterion, name: &str, size: usize) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        Self { group, entries: None, size }
    }

    /// `fill` writes the matrix column after column.
    fn time(&mut self, label: &str, mut fill: impl FnMut(&[f64], &mut [f64])) {
        let x: Vec<f64> = (0..self.size).map(|i| 0.3 * (i as f64).sin()).collect();
        let mut entries = vec![f64::NAN; self.size * self.size];
        fill(&x, &mut entries);
        let first = self.entries.get_or_insert_with(|| entries.clone());
        for (got, want) in entries.iter().zip(&*first) {
            approx::assert_relative_eq!(got, want, epsilon = 1e-12, max_relative = 1e-9);
        }
        self.group.bench_function(label, |timer| timer.iter(|| fill(black_box(&x), black_box(&mut entries))));
    }
}

fn jacobian_by_columns(f: fn(&[Dual64]) -> Vec<Dual64>, x: &[f64], entries: &mut [f64]) {
    let mut duals: Vec<Dual64> = x.iter().map(|&x| x.into()).collect();
    for (at, column) in entries.chunks_mut(x.len()).enumerate() {
        duals[at].eps = 1.0;
        column.iter_mut().zip(f(&duals)).for_each(|(entry, y)| *entry = y.eps);
        duals[at].eps = 0.0;
    }
}

fn jacobian_in_chunks<const W: usize>(f: fn(&[DualSVec64<W>]) -> Vec<DualSVec64<W>>, x: &[f64], entries: &mut [f64]) {
    let mut duals: Vec<DualSVec64<W>> = x.iter().map(|&x| x.into()).collect();
    for (chunk, columns) in entries.chunks_mut(W * x.len()).enumerate() {
        let seeded = chunk * W..(chunk + 1) * W;
        for (lane, dual) in duals[seeded.clone()].iter_mut().enumerate() {
            dual.eps = Derivative::derivative_generic(Const, Const, lane);
        }
        for (row, y) in f(&duals).into_iter().enumerate() {
            let lanes = y.eps.unwrap_generic(Const, Const);
            (0..W).for_each(|lane| columns[lane * x.len() + row] = lanes[lane]);
        }
        duals[seeded].iter_mut().for_each(|dual| dual.eps = Derivative::none());
    }
}

fn hessian_by_entries(f: fn(&[HyperDual64]) -> HyperDual64, x: &[f64], entries: &mut [f64]) {
    let mut duals: Vec<HyperDual64> = x.iter().map(|&x| x.into()).collect();
    for (i, j) in (0..x.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        (duals[i].eps1, duals[j].eps2) = (1.0, 1.0);
        entries[i * x.len() + j] = f(&duals).eps1eps2;
        entries[j * x.len() + i] = entries[i * x.len() + j];
        (duals[i].eps1, duals[j].eps2) = (0.0, 0.0);
    }
}

type Block<const W: usize> = HyperDualSVec64<W, W>;

/// It computes the blocks on and below the diagonal.
fn hessian_in_blocks<const W: usize>(f: fn(&[Block<W>]) -> Block<W>, x: &[f64], entries: &mut [f64]) {
    let mut duals: Vec<Block<W>> = x.iter().map(|&x| x.into()).collect();
    for (i, j) in (0..x.len()).step_by(W).flat_map(|i| (0..=i).step_by(W).map(move |j| (i, j))) {
        for lane in 0..W {
            duals[i + lane].eps1 = Derivative::derivative_generic(Const, Const, lane);
            duals[j + lane].eps2 = Derivative::derivative_generic(Const, Const, lane);
        }
        let block = f(&duals).eps1eps2.unwrap_generic(Const, Const);
        for (row, column) in (0..W).flat_map(|row| (0..W).map(move |column| (row, column))) {
            entries[(i + row) * x.len() + j + column] = block[(row, column)];
            entries[(j + column) * x.len() + i + row] = block[(row, column)];
        }
        for lane in 0..W {
            (duals[i + lane].eps1, duals[j + lane].eps2) = (Derivative::none(), Derivative::none());
        }
    }
}

fn main() {
    // The static type for a whole Hessian keeps megabytes on the stack.
    std::thread::Builder::new().stack_size(1 << 28).spawn(run).unwrap().join().unwrap();
}

fn run() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .sample_size(10)
        .nresamples(10_000)
        .configure_from_args();

    macro_rules! jacobians {
        ($($name:ident $write:ident),*) => {$({
            let mut contest = Contest::new(&mut criterion, concat!("jacobian of ", stringify!($name)), 1000);
            contest.time("rlx-ad", |x, entries| drop(ours::$write(x, Layout::ColumnMajor, entries)));
            contest.time("Dual64", |x, entries| jacobian_by_columns(dual::$name, x, entries));
            contest.time("DualSVec64<8>", |x, entries| jacobian_in_chunks::<8>(dual::$name, x, entries));
            contest.time("DualSVec64<20>", |x, entries| jacobian_in_chunks::<20>(dual::$name, x, entries));
            contest.time("DualSVec64<50>", |x, entries| jacobian_in_chunks::<50>(dual::$name, x, entries));
            contest.time("DualSVec64<100>", |x, entries| jacobian_in_chunks::<100>(dual::$name, x, entries));
            contest.time("DualSVec64<250>", |x, entries| jacobian_in_chunks::<250>(dual::$name, x, entries));
            contest.time("DualDVec64", |x, entries| {
                let function = |x: DVector<_>| DVector::from_vec(dual::$name(x.as_slice()));
                entries.copy_from_slice(num_dual::jacobian(function, &DVector::from_column_slice(x)).1.as_slice());
            });
        })*};
    }
    jacobians!(trigonometric write_jacobian_trigonometric, mean_field write_jacobian_mean_field);

    macro_rules! hessians {
        ($($name:ident $write:ident),*) => {$({
            let mut contest = Contest::new(&mut criterion, concat!("hessian of ", stringify!($name)), 100);
            contest.time("rlx-ad", |x, entries| _ = ours::$write(x, entries));
            contest.time("HyperDual64", |x, entries| hessian_by_entries(dual::$name, x, entries));
            contest.time("HyperDualSVec64<4>", |x, entries| hessian_in_blocks::<4>(dual::$name, x, entries));
            contest.time("HyperDualSVec64<10>", |x, entries| hessian_in_blocks::<10>(dual::$name, x, entries));
            contest.time("HyperDualSVec64<20>", |x, entries| hessian_in_blocks::<20>(dual::$name, x, entries));
            contest.time("Dual2SVec64", |x, entries| {
                let function = |x: SVector<_, 100>| dual::$name(x.as_slice());
                entries.copy_from_slice(num_dual::hessian(function, &SVector::from_column_slice(x)).2.as_slice());
            });
            contest.time("Dual2DVec64", |x, entries| {
                let function = |x: DVector<_>| dual::$name(x.as_slice());
                entries.copy_from_slice(num_dual::hessian(function, &DVector::from_column_slice(x)).2.as_slice());
            });
        })*};
    }
    hessians!(ackley write_hessian_ackley, rosenbrock write_hessian_rosenbrock);

    let mut orders = criterion.benchmark_group("order");
    orders.bench_function("0", |timer| timer.iter(|| iterated(black_box(0.7))));
    orders.bench_function("4", |timer| timer.iter(|| nth_grad_iterated(black_box(0.7), Order::<4>)));
    orders.bench_function("8", |timer| timer.iter(|| nth_grad_iterated(black_box(0.7), Order::<8>)));
    orders.bench_function("16", |timer| timer.iter(|| nth_grad_iterated(black_box(0.7), Order::<16>)));
    orders.finish();
    criterion.final_summary();
}
