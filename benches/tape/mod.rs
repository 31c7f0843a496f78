//! The workloads on the numbers of the `reverse` crate, which records every operation on a tape.
//!
//! Each module has `objective(theta, data)`. Constant data stays `f64`, so that it stays off the tape.

#![allow(clippy::needless_range_loop, reason = "the loops are those of the workloads")]

#[cfg(feature = "det")]
pub mod det;
#[cfg(feature = "gmm")]
pub mod gmm;
#[cfg(feature = "llsq")]
pub mod llsq;
#[cfg(feature = "logistic")]
pub mod logistic;
#[cfg(feature = "lse")]
pub mod lse;
#[cfg(feature = "lstm")]
pub mod lstm;
#[cfg(feature = "molecules")]
pub mod molecules;
#[cfg(feature = "ode")]
pub mod ode;
#[cfg(feature = "rosenbrock")]
pub mod rosenbrock;

use reverse::{Gradient, Tape, Var};

/// Records `objective` and reverses it. `tape` keeps its memory between calls, but the crate allocates the adjoints
/// anew.
pub fn write_grad(
    objective: impl for<'t> Fn(&[Var<'t>]) -> Var<'t>,
    theta: &[f64],
    gradient: &mut [f64],
    tape: &Tape,
) -> f64 {
    tape.clear();
    let inputs = tape.add_vars(theta);
    let result = objective(&inputs);
    let adjoints = result.grad();
    for (slope, input) in gradient.iter_mut().zip(&inputs) {
        *slope = adjoints.wrt(input);
    }
    result.val
}

/// `value` on the tape of `inputs`.
fn constant<'t>(inputs: &[Var<'t>], value: f64) -> Var<'t> {
    inputs[0].tape.add_var(value)
}

fn sum<'t>(terms: impl IntoIterator<Item = Var<'t>>) -> Var<'t> {
    terms.into_iter().sum()
}

fn log_sum_exp<'t>(x: &[Var<'t>]) -> Var<'t> {
    // The shift cancels in the derivative, so it need not be recorded.
    let top = x.iter().map(Var::val).fold(f64::NEG_INFINITY, f64::max);
    top + sum(x.iter().map(|&v| (v - top).exp())).ln()
}
