//! The precision of long sums, and the optimisations that change the order of products, at extreme sizes.

use approx::assert_relative_eq;
use rlx_ad::{Differentiable, differentiate};

/// Too short for any optimisation of loops, just long enough, and far beyond.
const LENGTHS: [usize; 4] = [3, 257, 1000, 20_000];

#[test]
fn a_single_that_is_widened_in_every_term() {
    #[derive(Differentiable)]
    struct Tariff {
        rate: f32,
        extras: Vec<f32>,
    }

    #[differentiate]
    fn price(rate: f32, hours: f64) -> f64 {
        f64::from(rate) * hours
    }

    // The recurrence keeps the loop from being reversed early.
    #[differentiate(wrt(rate, rates, tariff))]
    fn f(rate: f32, rates: &[f32], tariff: &Tariff, count: usize) -> f32 {
        let mut total = 0.0;
        for _ in 0..count {
            let fees = price(rates[0], 0.1) + price(tariff.rate, 0.1) + tariff.extras[0] as f64 * 0.1;
            total = total * 1.0 + rate as f64 * 0.1 + fees;
        }
        total as f32
    }

    let (rate, rates, tariff) = grad_f(2.0, &[2.0], &Tariff { rate: 2.0, extras: vec![2.0] }, 100_000);
    assert_eq!([rate, rates[0], tariff.rate, tariff.extras[0]], [10_000.0; 4]);
}

#[test]
fn the_logarithm_of_an_extreme_sum() {
    #[differentiate(wrt(beta))]
    fn single(beta: f32, energies: &[f64]) -> f64 {
        energies.iter().map(|energy| (-f64::from(beta) * energy).exp()).sum::<f64>().ln()
    }

    #[differentiate(wrt(beta), hessian)]
    fn double(beta: f64, energies: &[f64]) -> f64 {
        let mut total = 0.0;
        for energy in energies {
            total += (-beta * energy).exp();
        }
        total.ln()
    }

    for length in LENGTHS {
        assert_relative_eq!(grad_single(1.0, &vec![130.0; length]), -130.0);
        // With a seed of one, the slopes of these totals would overflow and vanish.
        assert_relative_eq!(grad_double(1e-20, &vec![-690e20; length]), 690e20, max_relative = 1e-11);
        assert_relative_eq!(grad_double(1e40, &vec![690e-40; length]) * 1e40, -690.0, max_relative = 1e-11);
    }
    // This total leaves the moderate range on the way.
    let rising: Vec<f64> = (0..20_000).map(|at| -0.0345 * f64::from(at)).collect();
    let (gap, ratio) = (0.0345, (-0.0345_f64).exp());
    assert_relative_eq!(grad_double(1.0, &rising), gap * (19_999.0 - ratio / (1.0 - ratio)), max_relative = 1e-11);
    assert_relative_eq!(hvp_double(1.0, &rising, 1.0), gap * gap * ratio / (1.0 - ratio).powi(2), max_relative = 1e-6);
}

#[test]
fn least_squares_at_a_perfect_fit() {
    #[differentiate(wrt(level), hessian)]
    fn f(level: f64, readings: &[f64]) -> f64 {
        let mut total = 0.0;
        for reading in readings {
            total += (reading - level).powi(2);
        }
        total
    }

    for length in LENGTHS {
        let readings = vec![1.5; length];
        assert_eq!([hessian_f(1.5, &readings)[(0, 0)], hvp_f(1.5, &readings, 1.0)], [2.0 * length as f64; 2]);
        assert!(vjp_f(1.5, &readings, f64::NAN).1.is_nan());
        assert_eq!(vjp_f(1.5, &readings, f64::INFINITY).1, 0.0);
        assert_eq!(vjp_f(1.5, &vec![f64::NAN; length], 0.0).1, 0.0);
    }
}

#[test]
fn chains_whose_slopes_are_multiplied_early() {
    #[differentiate]
    fn logistic(x: f64) -> f64 {
        1.0 / (1.0 + (-x).exp())
    }

    #[differentiate]
    fn log_logistic(x: f64) -> f64 {
        logistic(x).ln()
    }

    #[differentiate]
    fn sharp_softplus(x: f64) -> f64 {
        (1.0 + (1000.0 * x).exp()).ln()
    }

    for x in [-360.0, -700.0] {
        assert_relative_eq!(grad_log_logistic(x), 1.0, max_relative = 1e-14);
    }
    assert_eq!(grad_logistic(-800.0), 0.0);
    assert_relative_eq!(grad_sharp_softplus(0.708), 1000.0, max_relative = 1e-14);
}
