use rlx_ad::{broadcast, differentiate};

fn lengths(a: [f64; 2], b: (f64, f64, f64)) {
    let _ = broadcast!(a + b);
}

fn operands(a: [f64; 2], count: usize) {
    let _ = broadcast!(a % 2.0);
    let _ = broadcast!(a / a.sum());
    let _ = broadcast!(1.0 + 2.0);
}

fn plain(x: f64) -> f64 {
    x
}

#[differentiate]
fn without_a_rule(a: [f64; 2]) -> f64 {
    broadcast!(plain(a).sum())
}

fn main() {}
