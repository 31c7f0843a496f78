//! A derivative on its way into a field that has no tangent.

use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable)]
struct Pair {
    a: f64,
    #[differentiable(skip)]
    b: f64,
}

#[differentiate]
fn in_a_literal(x: f64) -> f64 {
    let p = Pair { a: x, b: x };
    p.a * p.b
}

#[differentiate]
fn assigned(x: f64) -> f64 {
    let mut p = Pair { a: x, b: 1.0 };
    p.b = x;
    p.a * p.b
}

#[differentiate]
fn through_a_pattern(x: f64) -> f64 {
    let mut p = Pair { a: x, b: 1.0 };
    let Pair { b, .. } = &mut p;
    *b = x;
    p.a * p.b
}

fn main() {}
