use rlx_ad::differentiate;

#[differentiate(slopes(x = y, x = y, n = 1.0))]
fn incomplete(x: f64, y: f64, n: usize, all: &[f64]) -> f64 {
    x * y * all[n]
}

#[differentiate(slopes(x = 1.0), forward = tangent)]
fn both(x: f64) -> f64 {
    x
}

#[differentiate(forward = tangent)]
fn writes(x: f64, out: &mut f64) {
    *out = x;
}

#[differentiate(forward = tangent, reverse = tangent)]
fn mismatched(x: f64) -> f64 {
    x
}

fn tangent(x: f64, dx: f64) -> (f64, f64) {
    (x, dx)
}

fn main() {}
