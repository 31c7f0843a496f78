use rlx_ad::{Differentiable, Order, differentiate};

#[differentiate(jacobian(sideways))]
fn unknown_direction(x: f64) -> f64 {
    x
}

#[differentiate(jacobian, chunk = 0)]
fn empty_chunk(x: f64) -> f64 {
    x
}

#[derive(Differentiable)]
struct Unique(f64);

#[differentiate(hessian)]
fn consumes(x: Unique) -> f64 {
    x.0 * x.0
}

#[differentiate(hessian, higher_order)]
fn squares(x: &[f64]) -> Vec<f64> {
    x.iter().map(|v| v * v).collect()
}

#[differentiate(higher_order)]
fn cube(x: f64) -> f64 {
    x * x * x
}

#[differentiate]
fn first_order_only(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn calls_gradient(x: f64) -> f64 {
    grad_first_order_only(x)
}

fn main() {
    hessian_consumes(Unique(1.0));
    hessian_squares(&[1.0]);
    nth_grad_squares(&[1.0], Order::<2>);
    directional_grad_cube(1.0, [1.0; 9]);
}
