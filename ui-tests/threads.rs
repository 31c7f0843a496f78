use rayon::prelude::*;
use rlx_ad::differentiate;

#[differentiate]
fn without_the_feature(x: &[f64]) -> f64 {
    x.par_iter().map(|v| v * v).sum()
}

#[differentiate]
fn in_a_variable(x: &[f64]) -> f64 {
    let squares = x.par_iter().map(|v| v * v);
    squares.sum()
}

#[differentiate]
fn unknown_adaptor(x: &[f64]) -> f64 {
    x.par_iter().map(|v| v * v).intersperse(1.0).sum()
}

#[differentiate]
fn closure_parameter(x: &[f64], g: impl Fn(f64) -> f64 + Sync) -> f64 {
    x.par_iter().map(|v| g(*v)).sum()
}

#[differentiate]
fn sorting(x: &[f64]) -> f64 {
    let mut sorted = x.to_vec();
    sorted.par_sort_by(f64::total_cmp);
    sorted[0]
}

#[differentiate]
fn tuple(x: &[f64]) -> f64 {
    (x, x).into_par_iter().map(|(a, b)| a * b).sum()
}

fn main() {}
