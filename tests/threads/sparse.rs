//! Patterns are found on one thread, and filled in on all.

use rayon::prelude::*;
use rlx_ad::differentiate;

use crate::on_threads;

#[differentiate(hessian, sparse)]
fn energy(x: &[f64]) -> f64 {
    (1..x.len()).into_par_iter().map(|i| (x[i] - x[i - 1]).powi(4)).sum()
}

#[test]
fn a_parallel_sum_has_a_sparse_hessian() {
    let x: Vec<f64> = (0..5000).map(f64::from).collect();
    let h = on_threads(4, || sparse_hessian_energy(&x));
    assert_eq!((h.nonzeros(), h.get(7, 7), h.get(4998, 4999)), (14_998, 24.0, -12.0));
}
