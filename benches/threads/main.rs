//! Prints a Markdown table of how gradients of code that uses rayon scale, after checking them against the workloads'.
//!
//! `cargo bench --bench threads --features threads` times one thread and all. `RAYON_NUM_THREADS` sets how many that is.

#[path = "../harness/mod.rs"]
#[allow(dead_code, reason = "forward mode is checked only by `gradients`")]
mod harness;
mod objectives;
#[path = "../workloads/mod.rs"]
#[allow(dead_code, reason = "a build may have more workloads")]
mod workloads;

use std::error::Error;
use std::hint::black_box;

use harness::{Figures, Jobs, Options, Reference, Rng, print_header, print_row};
use rayon::ThreadPoolBuilder;

/// A function and its `write_grad`.
type Spelling<D> = (fn(&[f64], &D) -> f64, fn(&[f64], &D, &mut [f64]) -> f64);

fn measure<D: Sync>(
    (theta, data): &(Vec<f64>, D),
    [sequential, parallel]: [Spelling<D>; 2],
    options: &Options,
) -> Result<Figures, Box<dyn Error>> {
    let reference = Reference::new(theta, sequential.0(theta, data), |x, g| sequential.1(x, data, g));
    let pools = [ThreadPoolBuilder::new().num_threads(1).build()?, ThreadPoolBuilder::new().build()?];
    let mut jobs = Jobs::default();
    jobs.add_with_buffer("sequential", theta, |x, g| sequential.1(x, black_box(data), g));
    for (pool, (label, function_label)) in pools.iter().zip([("one", "one-function"), ("all", "all-function")]) {
        let gradient = move |x: &[f64], g: &mut [f64]| pool.install(|| parallel.1(x, black_box(data), g));
        reference.check_gradient(gradient)?;
        jobs.add(function_label, theta, move |x| pool.install(|| parallel.0(x, black_box(data))));
        jobs.add_with_buffer(label, theta, gradient);
    }
    Ok(jobs.measure(options))
}

type Workload = fn(&Options) -> Result<Figures, Box<dyn Error>>;

/// Makes a `Workload` of a module, and of the objective of its name.
macro_rules! workload {
    ($module:ident, $write_grad:ident) => {
        (stringify!($module), |options| {
            use workloads::$module::{input, objective, write_grad_objective};

            let spellings: [Spelling<_>; 2] =
                [(objective, write_grad_objective), (objectives::$module, objectives::$write_grad)];
            measure(&input(&mut Rng(1), 1), spellings, options)
        })
    };
}

const WORKLOADS: &[(&str, Workload)] =
    &[workload!(cameras, write_grad_cameras), workload!(gmm, write_grad_gmm), workload!(paths, write_grad_paths)];

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(pico_args::Arguments::from_env(), WORKLOADS)?;
    let times = ["Workload", "Gradient without rayon, µs", "On one thread", "On all"];
    print_header(&[&times[..], &["Speed-up of the gradient", "Of the function"]].concat());
    for (name, workload) in WORKLOADS.iter().filter(|(name, _)| options.wants_row(name)) {
        let figures = workload(&options).map_err(|fault| format!("{name}, {fault}"))?;
        let times = ["sequential", "one", "all"].map(|label| figures.microseconds(label));
        let gains = [figures.ratio("one", "all"), figures.ratio("one-function", "all-function")];
        print_row(name, times.into_iter().chain(gains), []);
    }
    Ok(())
}
