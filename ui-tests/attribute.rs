//! The attribute in the wrong place, or with wrong options.

use rlx_ad::{Differentiable, differentiate};

#[differentiate(fast)]
fn unknown_option(x: f64) -> f64 {
    x
}

#[differentiate(wrt(thtea))]
fn unknown_parameter(theta: f64, k: f64) -> f64 {
    theta * k
}

#[differentiate(outputs(y))]
fn output_by_value(x: f64, y: f64) -> f64 {
    x * y
}

#[differentiate(wrt(x, y), outputs(y))]
fn input_and_output(x: f64, y: &mut f64) {
    *y = x;
}

#[differentiate(skip)]
fn skipped_function(x: f64) -> f64 {
    x
}

#[differentiate]
struct NotAFunction;

#[derive(Differentiable)]
struct Spring(f64);

impl Spring {
    #[differentiate]
    fn method_alone(&self) -> f64 {
        self.0
    }
}

#[differentiate(wrt(x))]
impl Spring {
    fn options_on_the_block(&self, x: f64) -> f64 {
        self.0 * x
    }
}

fn main() {}
