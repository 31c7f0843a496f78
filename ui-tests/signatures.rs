//! Signatures that cannot be differentiated.

use rlx_ad::{Differentiable, differentiate};

#[differentiate]
async fn later(x: f64) -> f64 {
    x
}

#[differentiate]
unsafe fn unchecked(x: f64) -> f64 {
    x
}

#[differentiate]
fn unnamed_result(x: f64) -> impl Copy {
    x
}

trait Curve {
    fn at(&self, t: f64) -> f64;
}

#[differentiate]
fn trait_object(curve: &dyn Curve, t: f64) -> f64 {
    curve.at(t)
}

#[differentiate]
fn pair(x: f64) -> [f64; 2] {
    [x, x]
}

fn gradient_of_a_vector() {
    write_grad_pair(1.0, &mut 0.0);
}

#[differentiate]
fn double<T: num_traits::Float>(x: T) -> T {
    x + x
}

fn generic_caller<T: num_traits::Float + Differentiable<Tangent = T>>(x: T) {
    jvp_double(x, x);
}

fn main() {}
