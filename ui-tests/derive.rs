//! Types that have no tangent, and misuse of the derive.

use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable)]
union Bits {
    float: f64,
    integer: u64,
}

#[derive(Differentiable)]
#[differentiable(skip)]
struct OptionOnTheType(f64);

#[derive(Differentiable)]
struct UnknownOption(#[differentiable(ignore)] f64);

#[derive(Differentiable)]
struct FieldWithoutTangent {
    k: f64,
    start: std::time::Instant,
}

struct Plain {
    k: f64,
}

#[differentiate(wrt(p))]
fn parameter(p: &Plain, x: f64) -> f64 {
    p.k * x
}

#[differentiate]
fn result(x: f64) -> Plain {
    Plain { k: x }
}

#[differentiate]
fn local(x: f64) -> f64 {
    let p = Plain { k: x };
    p.k * x
}

#[differentiate]
fn erased(x: f64) -> f64 {
    let number: &dyn std::any::Any = &x;
    *number.downcast_ref::<f64>().unwrap()
}

fn main() {}
