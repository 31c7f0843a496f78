//! After an error the function and its callers still compile, so each fault is reported once, and all at once.

use rlx_ad::differentiate;

macro_rules! square {
    ($v:expr) => {
        $v * $v
    };
}

#[differentiate]
fn three_faults(x: &[f64]) -> f64 {
    let a = square!(x[0]);
    let b = unsafe { *x.as_ptr() };
    std::iter::once_with(|| x[1]).sum::<f64>() + a + b
}

#[differentiate]
fn differentiated_caller(x: &[f64]) -> f64 {
    three_faults(x)
}

#[differentiate(fast)]
fn bad_option(x: f64) -> f64 {
    x
}

fn plain_caller() -> f64 {
    three_faults(&[1.0]) + grad_three_faults(&[1.0])[0] + bad_option(1.0)
}

fn main() {}
