use rlx_ad::differentiate;

fn table(x: f64) -> f64 {
    x * x
}

#[differentiate(slopes(x = 3.0 * table(x)), hessian)]
fn cube(x: f64) -> f64 {
    x * table(x)
}

fn main() {
    hvp_cube(1.0, 1.0);
}
