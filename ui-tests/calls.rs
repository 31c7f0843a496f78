//! Calls of code that has no derivative.

use rlx_ad::{Differentiable, differentiate};

fn square(x: f64) -> f64 {
    x * x
}

fn store(slot: &mut f64, v: f64) {
    *slot = v * v;
}

#[differentiate]
fn plain_function(x: f64) -> f64 {
    let y = square(x);
    (y * x).sin() + square(2.0 * x)
}

#[differentiate]
fn writes_through_a_reference(x: f64) -> f64 {
    let mut v = 0.0;
    store(&mut v, x);
    v * x
}

#[differentiate(wrt(a))]
fn scaled(a: f64, b: f64) -> f64 {
    a * b
}

#[differentiate]
fn constant_parameter(x: f64) -> f64 {
    scaled(x, x)
}

#[derive(Differentiable, Clone, Copy)]
struct Segment(f64);

impl Segment {
    fn len(&self) -> f64 {
        self.0
    }
}

impl std::ops::Add for Segment {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[differentiate]
fn named_like_a_std_method(s: &Segment) -> f64 {
    s.len().sin()
}

#[differentiate]
fn plain_operator(s: Segment) -> f64 {
    (s + s).0 * 2.0
}

#[differentiate]
trait Activation {
    fn apply(&self, v: f64) -> f64 {
        v * v
    }
}

impl Activation for Segment {
    fn apply(&self, v: f64) -> f64 {
        v * v * v
    }
}

#[differentiate]
fn activate<A: Activation>(activation: &A, v: f64) -> f64 {
    activation.apply(v)
}

#[differentiate]
fn plain_impl(v: f64) -> f64 {
    activate(&Segment(1.0), v)
}

#[differentiate]
fn plain_impl_overrides_a_default(v: f64) -> f64 {
    Segment(1.0).apply(v)
}

fn main() {}
