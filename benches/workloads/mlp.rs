//! Squared error of a 16-32-32-4 tanh network over a batch of 256: a fresh vector for each layer and example.

use rlx_ad::differentiate;

use super::Rng;

const WIDTHS: [usize; 4] = [16, 32, 32, 4];

pub struct Example {
    features: Vec<f64>,
    targets: Vec<f64>,
}

#[differentiate]
fn dense(weights: &[f64], biases: &[f64], x: &[f64]) -> Vec<f64> {
    weights
        .chunks(x.len())
        .zip(biases)
        .map(|(row, bias)| row.iter().zip(x).map(|(w, v)| w * v).sum::<f64>() + bias)
        .collect()
}

#[differentiate]
fn predict(params: &[f64], features: &[f64]) -> Vec<f64> {
    let mut x = features.to_vec();
    let mut offset = 0;
    for layer in 1..WIDTHS.len() {
        let (inputs, outputs) = (WIDTHS[layer - 1], WIDTHS[layer]);
        let weights = &params[offset..offset + inputs * outputs];
        offset += inputs * outputs;
        let biases = &params[offset..offset + outputs];
        offset += outputs;
        x = dense(weights, biases, &x);
        if layer + 1 < WIDTHS.len() {
            x = x.iter().map(|v| v.tanh()).collect();
        }
    }
    x
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], batch: &[Example]) -> f64 {
    let mut loss = 0.0;
    for example in batch {
        let prediction = predict(theta, &example.features);
        loss += prediction.iter().zip(&example.targets).map(|(p, t)| (p - t).powi(2)).sum::<f64>();
    }
    loss / batch.len() as f64
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<Example>) {
    let theta = rng.vec(WIDTHS.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum(), -0.4, 0.4);
    let [features, .., targets] = WIDTHS;
    let example = |_| Example { features: rng.vec(features, -1.0, 1.0), targets: rng.vec(targets, -1.0, 1.0) };
    (theta, (0..256 * scale).map(example).collect())
}
