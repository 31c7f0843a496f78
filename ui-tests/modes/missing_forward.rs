use rlx_ad::differentiate;

#[differentiate(reverse = pullback)]
fn double(x: f64) -> f64 {
    2.0 * x
}

fn pullback(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (double(x), |seed| 2.0 * seed)
}

fn main() {
    jvp_double(1.0, 1.0);
}
