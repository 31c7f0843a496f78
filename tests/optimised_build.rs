//! What only an optimised build does. Run it with `--release` too.

use std::cell::Cell;

use approx::assert_relative_eq;
use rlx_ad::{Layout, differentiate};

#[differentiate(wrt(x, scale), jacobian)]
#[differentiate(wrt(x, scale), jacobian(reverse), name = by_rows)]
fn coupled(x: &mut [f64], scale: f32, runs: &Cell<usize>) -> Vec<f64> {
    runs.set(runs.get() + 1);
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    x[0] *= f64::from(scale);
    x.iter().map(|v| (v * mean).sin()).collect()
}

#[differentiate(wrt(x), jacobian(forward))]
fn through_an_array(x: &[f64], runs: &Cell<usize>) -> f64 {
    runs.set(runs.get() + 1);
    let squares: [f64; 300] = std::array::from_fn(|i| x[i] * x[i]);
    squares.iter().sum()
}

fn point() -> Vec<f64> {
    (0..300).map(|i| f64::from(i).cos()).collect()
}

#[test]
fn a_large_jacobian_goes_on_in_wide_chunks() {
    let (runs, mut entries) = (Cell::new(0), vec![f64::NAN; 600 * 301]);
    write_jacobian_coupled(&mut point(), 1.5, &runs, Layout::RowMajor, &mut entries);
    assert_eq!(runs.get(), if cfg!(debug_assertions) { 38 } else { 6 });
    assert_relative_eq!(&entries[..], jacobian_by_rows(&mut point(), 1.5, &runs).as_slice(), epsilon = 1e-7);
}

#[test]
fn large_values_keep_the_chunks_narrow() {
    let runs = Cell::new(0);
    let twice: Vec<f64> = point().iter().map(|x| 2.0 * x).collect();
    assert_eq!(jacobian_through_an_array(&point(), &runs).as_slice(), twice);
    assert_eq!(runs.get(), 38);
}

#[differentiate(wrt(x))]
fn weighted_roots(x: &[f64], weights: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        total += weights[i] * x[i].sqrt();
    }
    total
}

#[test]
fn a_sum_that_meets_zero_times_infinity_runs_again_with_the_guard() {
    let (x, weights) = ([4.0, 0.0, 16.0], [1.0, 3.0, 2.0]);
    assert_eq!(jvp_weighted_roots(&x, &weights, &[1.0, 0.0, 1.0]), (10.0, 0.5));
    assert_eq!(jvp_weighted_roots(&x, &weights, &[1.0, 1.0, 1.0]), (10.0, f64::INFINITY));
    assert!(jvp_weighted_roots(&x, &weights, &[f64::NAN, 0.0, 1.0]).1.is_nan());
}

#[test]
fn so_does_a_polynomial_sum_in_a_hessian_product() {
    #[differentiate(wrt(x), hessian)]
    fn squared_product(x: &[f64], weights: &[f64]) -> f64 {
        let total: f64 = x.iter().zip(weights).map(|(x, weight)| x * x * weight).sum();
        total * total
    }

    // The direction is infinite only where the weight is zero.
    let product = hvp_squared_product(&[1.0, 2.0], &[3.0, 0.0], &[1.0, f64::INFINITY]);
    assert_eq!(product, [108.0, 0.0]);
}

#[differentiate]
fn horner<const N: usize>(coefficients: [f64; N], at: f64) -> f64 {
    let mut value = 0.0;
    for coefficient in coefficients {
        value = value * at + coefficient;
    }
    value
}

#[test]
fn a_loop_over_an_array_is_reversed_whether_it_is_unrolled_or_not() {
    assert_eq!(grad_horner([], 2.0), ([], 0.0));
    assert_eq!(grad_horner([1.0; 4], 2.0), ([8.0, 4.0, 2.0, 1.0], 17.0));
    assert_eq!(grad_horner([1.0; 5], 2.0), ([16.0, 8.0, 4.0, 2.0, 1.0], 49.0));
}

#[test]
fn an_unrolled_reverse_covers_only_the_iterations_that_ran() {
    #[differentiate(wrt(factors))]
    #[allow(clippy::needless_range_loop, reason = "a literal count is what gets unrolled")]
    fn product_up_to(factors: [f64; 4], limit: f64) -> f64 {
        let mut product = 1.0;
        for i in 0..4 {
            if product > limit {
                break;
            }
            product *= factors[i] + i as f64;
        }
        product
    }

    assert_eq!(grad_product_up_to([2.0; 4], 0.0), [0.0; 4]);
    assert_eq!(grad_product_up_to([2.0; 4], 5.0), [3.0, 2.0, 0.0, 0.0]);
    assert_eq!(grad_product_up_to([2.0; 4], 99.0), [60.0, 40.0, 30.0, 24.0]);
}
