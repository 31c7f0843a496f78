//! Cross-entropy of a 32-64-64-8 ReLU network on 256 examples: layers as structs, and a fresh vector from each.

use rlx_ad::{Differentiable, differentiate};

use super::Rng;

#[derive(Differentiable)]
struct Layer {
    weights: Vec<f64>,
    biases: Vec<f64>,
}

#[differentiate]
impl Layer {
    fn apply(&self, x: &[f64]) -> Vec<f64> {
        let rows = self.weights.chunks_exact(x.len());
        rows.zip(&self.biases).map(|(row, bias)| bias + row.iter().zip(x).map(|(w, v)| w * v).sum::<f64>()).collect()
    }
}

const WIDTHS: [usize; 4] = [32, 64, 64, 8];

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], examples: &Vec<(Vec<f64>, usize)>) -> f64 {
    let mut layers = Vec::new();
    let mut start = 0;
    for pair in WIDTHS.windows(2) {
        let (middle, end) = (start + pair[0] * pair[1], start + (pair[0] + 1) * pair[1]);
        layers.push(Layer { weights: theta[start..middle].to_vec(), biases: theta[middle..end].to_vec() });
        start = end;
    }
    let mut loss = 0.0;
    for (features, label) in examples {
        let mut x = features.clone();
        for layer in &layers[..2] {
            x = layer.apply(&x).into_iter().map(|v| v.max(0.0)).collect();
        }
        let logits = layers[2].apply(&x);
        loss += logits.iter().map(|v| v.exp()).sum::<f64>().ln() - logits[*label];
    }
    loss / examples.len() as f64
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<(Vec<f64>, usize)>) {
    let theta = rng.vec(WIDTHS.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum(), -0.3, 0.3);
    (theta, (0..256 * scale).map(|i| (rng.vec(32, -1.0, 1.0), i % 8)).collect())
}
