//! A derivative in the payload of an `Err`.

use rlx_ad::differentiate;

#[differentiate]
fn failing(v: f64) -> Result<usize, f64> {
    Err(v * v)
}

#[differentiate]
fn matched(x: f64) -> f64 {
    match failing(x) {
        Ok(_) => 0.0,
        Err(v) => v * x,
    }
}

#[differentiate]
fn unwrapped(x: f64) -> f64 {
    let result: Result<f64, f64> = Err(x);
    result.unwrap_err() * x
}

#[differentiate]
fn changed_in_a_closure(x: Option<f64>, k: f64) -> f64 {
    let mut penalty = 1.0;
    let v = x.ok_or_else(|| penalty *= k).unwrap_or(0.0);
    v + penalty
}

fn main() {}
