//! Prints a Markdown table of what a gradient costs in three spellings of each algorithm, after checking that all agree.
//!
//! Each algorithm has `input(rng)` and the modules `flat`, `structs` and `library`, each with `objective(theta, data)`.
//! A spelling's ratio is its gradient's time over its own function's. The spread is the largest ratio over the smallest.
//! `cargo bench --bench spellings --features algorithms` runs them all, and `--features wave` builds that one alone.

#![allow(clippy::needless_range_loop, reason = "the spelling is what is measured")]
#![cfg_attr(not(feature = "algorithms"), allow(unused, reason = "each algorithm uses a part of the helpers"))]

#[cfg(feature = "elasticity")]
mod elasticity;
#[path = "../harness/mod.rs"]
#[allow(dead_code, reason = "forward mode is checked only by `gradients`")]
mod harness;
#[cfg(feature = "markov")]
mod markov;
#[cfg(feature = "orbits")]
mod orbits;
#[cfg(feature = "skinning")]
mod skinning;
#[cfg(feature = "wave")]
mod wave;

use std::error::Error;
use std::hint::black_box;

use harness::{Figures, Jobs, Options, Precision, Reference, Rng, print_header, print_row};

/// The labels of each spelling's gradient and function.
const LABELS: [(&str, &str); 3] =
    [("flat", "flat-function"), ("structs", "structs-function"), ("library", "library-function")];

/// A function and its `write_grad`.
type Spelling<T, D> = (fn(&[T], &D) -> T, fn(&[T], &D, &mut [T]) -> T);

fn measure<T: Precision, D>(
    (theta, data): &(Vec<T>, D),
    spellings: [Spelling<T, D>; 3],
    options: &Options,
) -> Result<Figures, String> {
    let (flat, write_flat_grad) = spellings[0];
    let reference = Reference::new(theta, flat(theta, data), |x, g| write_flat_grad(x, data, g));
    let mut jobs = Jobs::default();
    for ((objective, write_grad), (label, function_label)) in spellings.into_iter().zip(LABELS) {
        let function = move |x: &[T]| objective(x, black_box(data));
        let gradient = move |x: &[T], g: &mut [T]| write_grad(x, black_box(data), g);
        let agreement = reference.check_function(function).and_then(|()| reference.check_gradient(gradient));
        agreement.map_err(|fault| format!("{label}: {fault}"))?;
        jobs.add(function_label, theta, function);
        jobs.add_with_buffer(label, theta, gradient);
    }
    Ok(jobs.measure(options))
}

fn print_figures(name: &str, figures: &Figures) {
    let functions = LABELS.map(|(_, function)| figures.microseconds(function));
    let ratios = LABELS.map(|(gradient, function)| figures.ratio(gradient, function));
    let spread = match ratios {
        [Some(a), Some(b), Some(c)] => Some(a.max(b).max(c) / a.min(b).min(c)),
        _ => None,
    };
    let peaks = LABELS.map(|(gradient, _)| figures.peak_kib(gradient));
    print_row(name, ratios.into_iter().chain([spread]).chain(functions), peaks);
}

type Algorithm = fn(&Options) -> Result<Figures, String>;

/// Makes an `Algorithm` of a module.
macro_rules! algorithm {
    ($module:ident) => {
        (stringify!($module), |options| {
            use $module::{flat, input, library, structs};

            let spellings: [Spelling<_, _>; 3] = [
                (flat::objective, flat::write_grad_objective),
                (structs::objective, structs::write_grad_objective),
                (library::objective, library::write_grad_objective),
            ];
            measure(&input(&mut Rng(1)), spellings, options)
        })
    };
}

const ALGORITHMS: &[(&str, Algorithm)] = &[
    #[cfg(feature = "elasticity")]
    algorithm!(elasticity),
    #[cfg(feature = "markov")]
    algorithm!(markov),
    #[cfg(feature = "orbits")]
    algorithm!(orbits),
    #[cfg(feature = "skinning")]
    algorithm!(skinning),
    #[cfg(feature = "wave")]
    algorithm!(wave),
];

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(pico_args::Arguments::from_env(), ALGORITHMS)?;
    let ratios = ["Algorithm", "Flat", "Structs", "Library", "Spread (target 1.3)"];
    let functions = ["Flat function, µs", "Structs, µs", "Library, µs"];
    print_header(&[&ratios[..], &functions, &["Flat gradient, KiB", "Structs, KiB", "Library, KiB"]].concat());
    for (name, algorithm) in ALGORITHMS.iter().filter(|(name, _)| options.wants_row(name)) {
        print_figures(name, &algorithm(&options).map_err(|fault| format!("{name}, {fault}"))?);
    }
    Ok(())
}
