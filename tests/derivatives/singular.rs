//! The conventions at kinks and poles, and slopes at the edge of the floating-point range.

use rlx_ad::differentiate;

use crate::check::derivatives_of_f;

#[test]
fn a_nan_that_only_a_condition_reads() {
    #[differentiate]
    fn dead_value(x: f64, y: f64) -> f64 {
        let probe = (x - y).sqrt();
        if probe > 1.0 { x } else { x * y }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        dead_value(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[3.0, 2.0]);
}

#[test]
fn discarded_at_run_time() {
    #[differentiate]
    fn floored_radius(x: f64, y: f64) -> f64 {
        (x * x + y * y).sqrt().max(0.5) + x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        floored_radius(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[0.0, 0.0], &[1.0, 0.0]);
}

#[test]
fn a_pole_in_one_input_spares_the_other() {
    #[differentiate]
    fn one_singular_input(x: f64, y: f64) -> f64 {
        x * x + y.sqrt()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        one_singular_input(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[3.0, 0.0], &[6.0, f64::INFINITY]);
}

#[test]
fn power_of_zero() {
    #[differentiate]
    fn power(x: f64, y: f64) -> f64 {
        x.powf(y)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        power(x[0], x[1]) + power(x[2], x[3])
    }

    derivatives_of_f!().have_gradient(&[0.0, 2.0, 0.0, 1.0], &[0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn polynomial_at_origin() {
    #[differentiate]
    fn series(x: f64) -> f64 {
        let mut s = 0.0;
        for k in 0..4 {
            s += (k + 1) as f64 * x.powi(k);
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        series(x[0])
    }

    derivatives_of_f!().have_gradient(&[0.0], &[2.0]);
}

#[test]
fn length_at_origin() {
    #[differentiate]
    fn length(x: f64, y: f64) -> f64 {
        x.hypot(y)
    }

    #[differentiate]
    fn length_squared(x: f64, y: f64) -> f64 {
        x.hypot(y).powi(2)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        length_squared(x[0], x[1]) + length(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[0.0, 0.0], &[0.0, 0.0]);
}

#[test]
fn softplus_at_zero() {
    #[differentiate]
    fn softplus(x: f64) -> f64 {
        x.max(0.0) + (-x.abs()).exp().ln_1p()
    }

    #[differentiate]
    fn split_identity(x: f64) -> f64 {
        x.max(0.0) + x.min(0.0)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        softplus(x[0]) + split_identity(x[1])
    }

    derivatives_of_f!().have_gradient(&[0.0, 0.0], &[0.5, 1.0]);
}

#[test]
fn ties() {
    #[differentiate]
    fn larger(x: f64, y: f64) -> f64 {
        x.max(y)
    }

    #[differentiate]
    fn unit_clamp(x: f64) -> f64 {
        x.clamp(0.0, 1.0)
    }

    #[differentiate]
    fn magnitude(x: f64) -> f64 {
        x.abs()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        larger(x[0], x[1]) + unit_clamp(x[2]) + magnitude(x[3])
    }

    derivatives_of_f!().have_gradient(&[1.0, 1.0, 0.0, 0.0], &[0.5, 0.5, 1.0, 0.0]);
}

#[test]
fn huge_ratio() {
    #[differentiate]
    fn ratio(x: f64, y: f64) -> f64 {
        x / y
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        ratio(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[1e200, 1e200], &[1e-200, -1e-200]);
}

#[test]
fn large_asinh() {
    #[differentiate]
    fn inverse_sinh(x: f64) -> f64 {
        x.asinh()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        inverse_sinh(x[0])
    }

    derivatives_of_f!().have_gradient(&[1e200], &[1e-200]);
}

#[test]
fn saturated_tanh() {
    #[differentiate]
    fn squash(x: f64) -> f64 {
        x.tanh()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        squash(x[0]) + squash(x[1])
    }

    derivatives_of_f!().have_gradient(&[20.0, 800.0], &[1.6993417021166355e-17, 0.0]);
}

#[test]
fn power_zero_second_order() {
    #[differentiate]
    fn power(x: f64, y: f64) -> f64 {
        x.powf(y)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        power(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 0.0], &[0.0, std::f64::consts::LN_2]);
}
