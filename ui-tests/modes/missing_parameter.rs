use rlx_ad::{differentiate, implicit_root};

#[differentiate]
fn root(a: f64) -> f64 {
    implicit_root(2.0_f64, 0.0, |x, _: f64| x * x - a)
}

fn main() {
    grad_root(4.0);
}
