use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable)]
struct Layer {
    weights: Vec<f64>,
}

#[differentiate(batch)]
fn holds_a_vec(x: f64, layer: &Layer) -> f64 {
    x * layer.weights[0]
}

fn main() {
    batch_holds_a_vec(&[1.0], &Layer { weights: vec![1.0] });
}
