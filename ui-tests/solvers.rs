use rlx_ad::{differentiate, linear_solve};

#[differentiate]
fn borrows_a_variable(x: &[f64]) -> f64 {
    let factors = x.to_vec();
    linear_solve(x, &[1.0], |x, v| [x[0] * v[0]], |right, _| vec![right[0] / factors[0]])[0]
}

#[differentiate]
fn moves_a_borrow(x: &[f64]) -> f64 {
    let factor = 2.0_f64.sqrt();
    let borrowed = &factor;
    linear_solve(x, &[1.0], |x, v| [x[0] * v[0]], move |right, _| vec![right[0] / borrowed])[0]
}

mod own {
    #[rlx_ad::differentiate]
    fn linear_solve(a: f64, b: f64, f: impl Fn(f64, f64) -> f64, g: impl Fn(&[f64], bool) -> Vec<f64>) -> f64 {
        f(a, b) / g(&[a], true)[0]
    }

    #[rlx_ad::differentiate]
    fn calls_a_namesake(x: f64) -> f64 {
        linear_solve(x, x, |a, b| a + b, move |a, _| vec![a[0] * x])
    }
}

#[differentiate(sparse)]
fn asks_for_no_matrix(x: f64) -> f64 {
    x
}

fn main() {}
