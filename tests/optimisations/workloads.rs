//! The gradients that the benchmark times are right, at the sizes that it uses.
//!
//! Workloads are slow to build, so these are a sample that needs no other crate. The benchmark checks all of them.

#[path = "../../benches/workloads"]
#[allow(clippy::needless_range_loop, clippy::ptr_arg, reason = "the spelling is part of what is measured")]
mod benchmarked {
    pub mod cameras;
    pub mod det;
    pub mod gmm;
    pub mod heat;
    pub mod llsq;
    pub mod logistic;
    pub mod lse;
    pub mod lstm;
    pub mod molecules;
    pub mod network;
    pub mod ode;
    pub mod rosenbrock;

    use super::Rng;
}
#[path = "../../benches/harness/rng.rs"]
mod rng;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use rng::Rng;

/// There are too many inputs to move each in turn, so slopes are compared along random directions.
fn check(
    theta: &[f64],
    function: impl Fn(&[f64]) -> f64,
    write_grad: impl Fn(&[f64], &mut [f64]) -> f64,
    jvp: impl Fn(&[f64], &[f64]) -> (f64, f64),
    value_error: f64,
) {
    // Another point first, so that anything kept between calls shows up as a wrong gradient.
    let mut gradient = vec![f64::NAN; theta.len()];
    write_grad(&theta.iter().map(|x| 0.9 * x).collect::<Vec<_>>(), &mut gradient);
    let plain = function(theta);
    assert_relative_eq!(write_grad(theta, &mut gradient), plain, epsilon = 0.0, max_relative = value_error);

    let size = gradient.iter().map(|g| g * g).sum::<f64>().sqrt();
    let mut rng = Rng(2);
    for _ in 0..2 {
        let direction = rng.vec(theta.len(), -1.0, 1.0);
        let slope: f64 = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
        let along = |step: f64| function(&theta.iter().zip(&direction).map(|(x, d)| x + step * d).collect::<Vec<_>>());
        assert_abs_diff_eq!(slope, (along(1e-6) - along(-1e-6)) / 2e-6, epsilon = 1e-5 * size);

        let (value, tangent) = jvp(theta, &direction);
        assert_relative_eq!(value, plain, epsilon = 0.0, max_relative = value_error);
        assert_abs_diff_eq!(slope, tangent, epsilon = 1e-10 * size);
    }
}

fn check_hvp(theta: &[f64], grad: impl Fn(&[f64]) -> Vec<f64>, hvp: impl Fn(&[f64]) -> Vec<f64>) {
    let direction = Rng(2).vec(theta.len(), -1.0, 1.0);
    let along = |step: f64| grad(&theta.iter().zip(&direction).map(|(x, d)| x + step * d).collect::<Vec<_>>());
    let product = hvp(&direction);
    let size = product.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
    for ((got, above), below) in product.iter().zip(along(1e-7)).zip(along(-1e-7)) {
        // The step magnifies the rounding of a gradient that is a difference of terms near one.
        assert_abs_diff_eq!(*got, (above - below) / 2e-7, epsilon = 1e-5 * size + 1e-7);
    }
}

macro_rules! tests {
    ($($workload:ident),*) => {$(
        mod $workload {
            tests!(@ $workload exact write_grad_objective jvp_objective 0.0);
            tests!(@ $workload simd write_grad_simd_objective jvp_simd_objective 1e-10);

            #[test]
            fn hvp() {
                use super::benchmarked::$workload::{grad_objective, hvp_objective, input};

                let (theta, data) = input(&mut super::Rng(1), 1);
                super::check_hvp(&theta, |at| grad_objective(at, &data), |along| hvp_objective(&theta, &data, along));
            }
        }
    )*};
    (@ $workload:ident $mode:ident $write_grad:ident $jvp:ident $value_error:literal) => {
        #[test]
        fn $mode() {
            use super::benchmarked::$workload::{input, objective, $jvp, $write_grad};

            let (theta, data) = input(&mut super::Rng(1), 1);
            super::check(
                &theta,
                |theta| objective(theta, &data),
                |theta, gradient| $write_grad(theta, &data, gradient),
                |theta, direction| $jvp(theta, &data, direction),
                $value_error,
            );
        }
    };
}

tests!(cameras, det, gmm, heat, llsq, logistic, lse, lstm, molecules, network, ode, rosenbrock);
