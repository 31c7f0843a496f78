use rlx_ad::{Differentiable, differentiate};

fn plain(n: usize) -> usize {
    n + 1
}

#[differentiate]
fn prints(x: f64) -> f64 {
    println!("{x}");
    x
}

#[differentiate]
fn recurses(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { recurses(x * x, n - 1) }
}

#[derive(Differentiable)]
struct Layer {
    weights: Vec<f64>,
}

#[differentiate(batch)]
fn calls(x: f64, n: u32) -> f64 {
    prints(x) + recurses(x, n) + plain(1) as f64 + f64::from(n.count_ones())
}

#[differentiate(batch)]
fn holds_a_vec(x: f64, layer: &Layer) -> f64 {
    x * layer.weights[0]
}

fn main() {
    batch_calls(&[1.0], &[2]);
    batch_holds_a_vec(&[1.0], &Layer { weights: vec![1.0] });
}
