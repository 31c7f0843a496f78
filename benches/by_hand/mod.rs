//! Gradients derived and written by hand, in safe Rust without intrinsics.
//!
//! Each module has `write_grad(theta, data, gradient, scratch)`, which returns the value too. It keeps the workload's
//! algorithm, but may reorder sums. `scratch` lasts between calls, so that only the first allocates.

#![allow(clippy::needless_range_loop, reason = "most loops index several arrays alike")]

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

/// Sums in four lanes, so that it is vectorised.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        for i in 0..4 {
            lanes[i] += a[i] * b[i];
        }
    }
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `y += factor * x`.
fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += factor * x;
    }
}

/// The log-sum-exp of `x`. Writes its gradient to `weights`.
fn softmax(x: &[f64], weights: &mut [f64]) -> f64 {
    let top = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut total = 0.0;
    for (weight, x) in weights.iter_mut().zip(x) {
        *weight = (x - top).exp();
        total += *weight;
    }
    let inverse = 1.0 / total;
    for weight in weights {
        *weight *= inverse;
    }
    top + total.ln()
}

/// Cuts buffers of the given lengths from `scratch`. They hold what the last call left.
fn buffers<const N: usize>(scratch: &mut Vec<f64>, lengths: [usize; N]) -> [&mut [f64]; N] {
    scratch.resize(lengths.iter().sum(), 0.0);
    split(scratch, lengths)
}

/// Consecutive parts of the given lengths.
fn split<const N: usize>(mut whole: &mut [f64], lengths: [usize; N]) -> [&mut [f64]; N] {
    lengths.map(|len| whole.split_off_mut(..len).expect("the parts fit in the whole"))
}
