//! Macros, patterns and expressions that hide what happens to a value.

use rlx_ad::{Differentiable, differentiate};

macro_rules! scale {
    ($v:expr, $k:expr) => {
        $v *= $k
    };
}

macro_rules! first {
    ($name:ident) => {
        ($name, _)
    };
}

#[derive(Differentiable)]
struct Triple(f64, f64, f64);

#[differentiate]
fn unknown_macro(mut x: f64) -> f64 {
    scale!(x, 2.0);
    x
}

#[differentiate]
fn macro_as_a_pattern(pair: (f64, f64)) -> f64 {
    let first!(a) = pair;
    a
}

#[differentiate]
fn capital_variable(x: Option<f64>) -> f64 {
    match x {
        Some(T) => T,
        None => 0.0,
    }
}

#[differentiate]
fn alternatives_in_let(pair: (f64, f64, bool)) -> f64 {
    let ((v, _, true) | (_, v, false)) = pair;
    v
}

#[differentiate]
fn counted_from_the_end(triple: Triple) -> f64 {
    let Triple(.., last) = triple;
    last
}

#[differentiate]
fn assigned_later(x: f64) -> f64 {
    let Triple(a, b, _);
    a = x;
    b = x * x;
    a * b
}

#[differentiate]
fn assigned_to_a_struct(triple: Triple) -> f64 {
    let (a, b);
    Triple(a, b, _) = triple;
    a * b
}

#[differentiate]
fn async_block(x: f64) -> f64 {
    let _future = async move { x * x };
    x
}

fn main() {}
