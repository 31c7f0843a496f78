use rlx_ad::{differentiate, linear_solve};

#[differentiate]
fn reciprocal(x: &[f64]) -> f64 {
    linear_solve(x, &[1.0], |x, v| [x[0] * v[0]], move |right, _| vec![right[0] / x[0]])[0]
}

#[differentiate]
fn lends_a_variable(x: f64) -> f64 {
    reciprocal(&[x])
}

fn main() {
    grad_lends_a_variable(1.0);
}
