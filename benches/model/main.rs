//! A model on nalgebra's types with a gradient, a Jacobian and a Hessian, which is here for the time that it takes to build.
//!
//! `cargo bench --bench model --features model` checks those derivatives, and prints their time over the function's.

#[path = "../harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "it needs only a part")]
mod harness;
mod quadrotor;

use std::error::Error;
use std::hint::black_box;

use harness::{Jobs, Options, Reference, print_header, print_row};
use quadrotor::{cost, grad_cost, hessian_cost, jacobian_residuals, residuals};

const PARAMETERS: [f64; 12] = [1.2, 0.02, 0.03, 0.1, 0.2, 0.05, 2.0, 2.5, 40.0, 10.0, 0.1, -0.2];
const SIGHTINGS: [[f64; 2]; 50] = [[0.1, -0.1]; 50];

/// Compares one row of derivatives with differences of `function`.
fn check(row: impl Fn(usize) -> f64, function: impl Fn(&[f64]) -> f64) -> Result<(), String> {
    let value = function(&PARAMETERS);
    let write = |_: &[f64], entries: &mut [f64]| {
        entries.iter_mut().enumerate().for_each(|(col, entry)| *entry = row(col));
        value
    };
    Reference::new(&PARAMETERS, value, write).check_function(function)
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(pico_args::Arguments::from_env(), &[("quadrotor", ())])?;
    let (gradient, hessian) = (grad_cost(&PARAMETERS, &SIGHTINGS), hessian_cost(&PARAMETERS, &SIGHTINGS));
    let (jacobian, last) = (jacobian_residuals(&PARAMETERS, &SIGHTINGS), 2 * SIGHTINGS.len() - 1);
    check(|col| gradient[col], |x| cost(x, &SIGHTINGS))?;
    check(|col| jacobian[(last, col)], |x| residuals(x, &SIGHTINGS)[last])?;
    check(|col| hessian[(6, col)], |x| grad_cost(x, &SIGHTINGS)[6])?;

    let mut jobs = Jobs::default();
    jobs.add("function", &PARAMETERS, |x| cost(x, black_box(&SIGHTINGS)));
    jobs.add("gradient", &PARAMETERS, |x| grad_cost(x, black_box(&SIGHTINGS)));
    jobs.add("jacobian", &PARAMETERS, |x| jacobian_residuals(x, black_box(&SIGHTINGS)));
    jobs.add("hessian", &PARAMETERS, |x| hessian_cost(x, black_box(&SIGHTINGS)));
    let figures = jobs.measure(&options);
    print_header(&["Model", "Function, µs", "Gradient", "Jacobian", "Hessian"]);
    let ratios = ["gradient", "jacobian", "hessian"].map(|label| figures.ratio(label, "function"));
    print_row("quadrotor", [figures.microseconds("function")].into_iter().chain(ratios), []);
    Ok(())
}
