use rlx_ad::differentiate;

#[differentiate(forward = tangent)]
fn double(x: f64) -> f64 {
    2.0 * x
}

fn tangent(x: f64, dx: f64) -> (f64, f64) {
    (double(x), 2.0 * dx)
}

fn main() {
    grad_double(1.0);
}
