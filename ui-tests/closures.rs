//! Closures that carry a derivative out of sight, or that would receive one unseen.

use rlx_ad::differentiate;

fn plain_apply(g: impl Fn(f64) -> f64) -> f64 {
    g(1.0)
}

#[differentiate]
fn apply(g: impl Fn(f64) -> f64, k: f64) -> f64 {
    g(k)
}

fn opaque_closure() {
    grad_apply(|t| t * t, 2.0);
}

fn square(v: f64) -> f64 {
    v * v
}

#[differentiate]
fn plain_function_as_argument(k: f64) -> f64 {
    apply(square, k)
}

#[differentiate]
fn passed_to_a_plain_function(k: f64) -> f64 {
    plain_apply(|t: f64| t * k)
}

#[differentiate]
fn stored(k: f64) -> f64 {
    let pair = (|t: f64| t * k, 2.0);
    (pair.0)(pair.1)
}

fn main() {}
