//! Prints a Markdown table of what a sparse Jacobian of a five-point stencil costs, after checking it against one by hand.
//!
//! `cargo bench --bench sparse` times two sizes of two equations.

#[path = "harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the harness also serves gradients")]
mod harness;

use std::error::Error;

use harness::{Jobs, Options, print_header, print_row};
use rlx_ad::{SparseMatrix, differentiate};

/// Bratu's equation if it has the exponential, and else Allen and Cahn's, whose few operations cost less than its memory.
#[differentiate(jacobian, sparse)]
fn residual<const EXPONENTIAL: bool>(u: &[f64]) -> Vec<f64> {
    let (side, mut residual) = (u.len().isqrt(), vec![0.0; u.len()]);
    for row in 0..side {
        for col in 0..side {
            let at = row * side + col;
            let vertical = if row > 0 { u[at - side] } else { 0.0 } + if row + 1 < side { u[at + side] } else { 0.0 };
            let level = if col > 0 { u[at - 1] } else { 0.0 } + if col + 1 < side { u[at + 1] } else { 0.0 };
            let reaction = if EXPONENTIAL { u[at].exp() } else { u[at] * u[at] * u[at] };
            residual[at] = 4.0 * u[at] - vertical - level + 0.01 * reaction;
        }
    }
    residual
}

/// The values of the Jacobian's compressed columns.
fn by_hand<const EXPONENTIAL: bool>(u: &[f64], values: &mut Vec<f64>) {
    let side = u.len().isqrt();
    values.clear();
    for row in 0..side {
        for col in 0..side {
            let own = u[row * side + col];
            let diagonal = 4.0 + 0.01 * if EXPONENTIAL { own.exp() } else { 3.0 * own * own };
            for (exists, value) in
                [(row > 0, -1.0), (col > 0, -1.0), (true, diagonal), (col + 1 < side, -1.0), (row + 1 < side, -1.0)]
            {
                if exists {
                    values.push(value);
                }
            }
        }
    }
}

fn measure<const EXPONENTIAL: bool>(name: &str, side: usize, options: &Options) -> Result<(), Box<dyn Error>> {
    let u: Vec<f64> = (0..side * side).map(|at| (at as f64).sin()).collect();
    let (mut matrix, mut values): (SparseMatrix, _) = (sparse_jacobian_residual::<EXPONENTIAL>(&u), Vec::new());
    by_hand::<EXPONENTIAL>(&u, &mut values);
    if values.len() != matrix.nonzeros() || values.iter().zip(matrix.values()).any(|(a, b)| (a - b).abs() > 1e-12) {
        return Err(format!("{name}: the Jacobians differ").into());
    }
    let (colours, mut jobs) = (matrix.colours(), Jobs::default());
    jobs.add("function", &u, residual::<EXPONENTIAL>);
    jobs.add("hand", &u, |u| by_hand::<EXPONENTIAL>(u, std::hint::black_box(&mut values)));
    jobs.add("refill", &u, |u| write_sparse_jacobian_residual::<EXPONENTIAL>(u, &mut matrix));
    jobs.add("first", &u, sparse_jacobian_residual::<EXPONENTIAL>);
    let figures = jobs.measure(options);
    let milliseconds =
        ["function", "hand", "refill", "first"].map(|it| figures.microseconds(it).map(|time| time / 1e3));
    let ratios = [figures.ratio("refill", "function").map(|it| it / colours as f64), figures.ratio("first", "refill")];
    let sizes = [Some(colours), figures.peak_kib("first").map(|size| size / 1024)];
    print_row(&format!("{name}, {side}²"), milliseconds.into_iter().chain(ratios), sizes);
    Ok(())
}

type Equation = fn(&str, usize, &Options) -> Result<(), Box<dyn Error>>;

const EQUATIONS: &[(&str, Equation)] = &[("bratu", measure::<true>), ("cubic", measure::<false>)];

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(pico_args::Arguments::from_env(), EQUATIONS)?;
    let times = ["Equation", "Function, ms", "By hand", "Refill", "First call"];
    print_header(&[&times[..], &["Refill ÷ function ÷ colours", "First ÷ refill", "Colours", "Peak, MiB"]].concat());
    for (name, measure) in EQUATIONS.iter().filter(|(name, _)| options.wants_row(name)) {
        [100, 1000].into_iter().try_for_each(|side| measure(name, side, &options))?;
    }
    Ok(())
}
