//! Prints a Markdown table of each workload's derivatives and those of the peers, after checking that all agree.
//!
//! Times are ratios to the function. Memory is the peak heap of a first call, without the caller's own buffers.
//! `cargo bench --bench gradients --features workloads` runs them all, and `--features lse` builds that one alone.
//! docs/performance.md lists the options.

#![cfg_attr(not(feature = "workloads"), allow(unused, reason = "each workload uses a part of the helpers"))]

mod by_hand;
mod enzyme;
mod harness;
mod tape;
mod workloads;

use std::error::Error;
use std::hint::black_box;
use std::num::NonZero;
use std::path::PathBuf;

use harness::{Figures, Jobs, Options, Reference, Rng, print_header, print_row};

/// The label of each job that is timed against the function, and its column's title.
const RATIOS: [(&str, &str); 8] = [
    ("exact", "Exact"),
    ("simd", "`simd`"),
    ("jvp", "JVP"),
    ("simd-jvp", "JVP, `simd`"),
    ("hvp", "HVP"),
    ("by-hand", "By hand"),
    ("tape", "`reverse` crate"),
    ("enzyme", "Enzyme"),
];
/// Likewise for the jobs whose memory is shown.
const PEAKS: [(&str, &str); 3] = [("exact", "Exact, KiB"), ("simd", "`simd`, KiB"), ("jvp", "JVP, KiB")];

/// The options that only this benchmark has.
struct Settings {
    /// `--scale 10`: a factor on each workload's work.
    scale: usize,
    /// `--enzyme FOLDER`: where `enzyme/compare.py` has put the gradients of the workload that it runs.
    enzyme: Option<PathBuf>,
    /// `--raw`: unrounded lines of workload, label and number for `report.py`, in place of the table.
    raw: bool,
}

/// The jobs of one workload. A derivative has to match the reference to get in.
struct Contest<'a> {
    theta: &'a [f64],
    tangent: &'a [f64],
    reference: &'a Reference<'a, f64>,
    jobs: Jobs<'a>,
}

impl<'a> Contest<'a> {
    fn add_gradient(
        &mut self,
        label: &'static str,
        mut write_grad: impl FnMut(&[f64], &mut [f64]) -> f64 + 'a,
    ) -> Result<(), String> {
        self.reference.check_gradient(&mut write_grad).map_err(|fault| format!("{label}: {fault}"))?;
        self.jobs.add_with_buffer(label, self.theta, write_grad);
        Ok(())
    }

    fn add_jvp(&mut self, label: &'static str, jvp: impl Fn(&[f64], &[f64]) -> (f64, f64) + 'a) -> Result<(), String> {
        let tangent = self.tangent;
        self.reference.check_jvp(tangent, jvp(self.theta, tangent)).map_err(|fault| format!("{label}: {fault}"))?;
        self.jobs.add(label, self.theta, move |theta| jvp(theta, black_box(tangent)));
        Ok(())
    }

    fn run(self, name: &str, settings: &Settings, options: &Options) {
        let figures = self.jobs.measure(options);
        if settings.raw {
            // JAX is checked against these two.
            println!("{name} value {:e}\n{name} slope {:e}", self.reference.value, self.reference.slope(self.tangent));
            print_times(name, &figures);
        } else {
            let ratios = RATIOS.map(|(label, _)| figures.ratio(label, "function"));
            let times = [figures.microseconds("function")].into_iter().chain(ratios);
            print_row(name, times, PEAKS.map(|(label, _)| figures.peak_kib(label)));
        }
    }
}

fn print_times(name: &str, figures: &Figures) {
    for label in ["function"].into_iter().chain(RATIOS.map(|(label, _)| label)) {
        if let Some(time) = figures.microseconds(label) {
            println!("{name} {label} {time:e}");
        }
    }
}

type Workload = fn(&str, &Settings, &Options) -> Result<(), Box<dyn Error>>;

/// Makes a `Workload` of a module, with the modules of its gradient by hand and on a tape if it has them.
macro_rules! workload {
    ($module:ident $(, $by_hand:ident, $tape:ident)?) => {
        (stringify!($module), |name, settings, options| {
            use workloads::$module::*;

            let (theta, data) = &input(&mut Rng(1), settings.scale);
            let tangent = &Rng(2).vec(theta.len(), -1.0, 1.0);
            let function = |x: &[f64]| objective(x, black_box(data));
            let exact = |x: &[f64], g: &mut [f64]| write_grad_objective(x, black_box(data), g);
            let reference = &Reference::new(theta, function(theta), exact);
            // In a larger problem, some term is likely to have a kink within the step.
            if settings.scale == 1 {
                reference.check_function(function)?;
            }

            let mut contest = Contest { theta, tangent, reference, jobs: Jobs::default() };
            contest.jobs.add("function", theta, function);
            contest.add_gradient("exact", exact)?;
            contest.add_gradient("simd", |x, g| write_grad_simd_objective(x, black_box(data), g))?;
            contest.add_jvp("jvp", |x, t| jvp_objective(x, black_box(data), t))?;
            contest.add_jvp("simd-jvp", |x, t| jvp_simd_objective(x, black_box(data), t))?;
            contest.jobs.add_with_buffer("hvp", theta, |x, h| write_hvp_objective(x, black_box(data), tangent, h));
            $(
                let (mut scratch, record) = (Vec::new(), reverse::Tape::new());
                contest.add_gradient("by-hand", move |x, g| {
                    $by_hand::$module::write_grad(x, black_box(data), g, &mut scratch)
                })?;
                contest.add_gradient("tape", move |x, g| {
                    $tape::write_grad(|x| $tape::$module::objective(x, black_box(data)), x, g, &record)
                })?;
            )?
            if let Some(folder) = &settings.enzyme {
                // SAFETY: `enzyme/compare.py` has built the folder from the file of the one workload that it runs.
                for gradient in unsafe { enzyme::load(folder, data) }? {
                    if let Err(fault) = contest.add_gradient("enzyme", move |x, g| gradient.write(x, g)) {
                        eprintln!("{name}, {fault}");
                    }
                }
            }
            contest.run(name, settings, options);
            Ok(())
        })
    };
}

const WORKLOADS: &[(&str, Workload)] = &[
    #[cfg(feature = "cameras")]
    workload!(cameras),
    #[cfg(feature = "det")]
    workload!(det, by_hand, tape),
    #[cfg(feature = "gmm")]
    workload!(gmm, by_hand, tape),
    #[cfg(feature = "heat")]
    workload!(heat),
    #[cfg(feature = "kalman")]
    workload!(kalman),
    #[cfg(feature = "kmeans")]
    workload!(kmeans),
    #[cfg(feature = "llsq")]
    workload!(llsq, by_hand, tape),
    #[cfg(feature = "logistic")]
    workload!(logistic, by_hand, tape),
    #[cfg(feature = "lse")]
    workload!(lse, by_hand, tape),
    #[cfg(feature = "lstm")]
    workload!(lstm, by_hand, tape),
    #[cfg(feature = "molecules")]
    workload!(molecules, by_hand, tape),
    #[cfg(feature = "network")]
    workload!(network),
    #[cfg(feature = "ode")]
    workload!(ode, by_hand, tape),
    #[cfg(feature = "paths")]
    workload!(paths),
    #[cfg(feature = "powers")]
    workload!(powers),
    #[cfg(feature = "predator")]
    workload!(predator),
    #[cfg(feature = "qubits")]
    workload!(qubits),
    #[cfg(feature = "rosenbrock")]
    workload!(rosenbrock, by_hand, tape),
    #[cfg(feature = "springs")]
    workload!(springs),
    #[cfg(feature = "strain")]
    workload!(strain),
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let settings = Settings {
        scale: arguments.opt_value_from_str("--scale")?.map_or(1, NonZero::get),
        enzyme: arguments.opt_value_from_str("--enzyme")?,
        raw: arguments.contains("--raw"),
    };
    let options = Options::parse(arguments, WORKLOADS)?;
    if !settings.raw {
        let titles = RATIOS.iter().chain(&PEAKS).map(|(_, title)| *title);
        print_header(&["Workload", "Function, µs"].into_iter().chain(titles).collect::<Vec<_>>());
    }
    for (name, workload) in WORKLOADS.iter().filter(|(name, _)| options.wants_row(name)) {
        workload(name, &settings, &options).map_err(|fault| format!("{name}, {fault}"))?;
    }
    Ok(())
}
