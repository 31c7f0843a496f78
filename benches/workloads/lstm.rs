//! After GradBench's `lstm`, 2 layers of width 14 over 1024 symbols: a long recurrence of gates.

use rlx_ad::differentiate;

use super::Rng;

pub const WIDTH: usize = 14;
pub const LAYERS: usize = 2;

#[differentiate]
fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// One layer with diagonal weights. `signal` is its input and then its output.
#[differentiate]
fn layer(params: &[f64], hidden: &mut [f64], cell: &mut [f64], signal: &mut [f64]) {
    let (weight, bias) = params.split_at(4 * WIDTH);
    for i in 0..WIDTH {
        let gate = |g: usize, x: f64| x * weight[g * WIDTH + i] + bias[g * WIDTH + i];
        let forget = sigmoid(gate(0, signal[i]));
        let admit = sigmoid(gate(1, hidden[i]));
        let emit = sigmoid(gate(2, signal[i]));
        let change = gate(3, hidden[i]).tanh();
        cell[i] = cell[i] * forget + admit * change;
        hidden[i] = emit * cell[i].tanh();
        signal[i] = hidden[i];
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], text: &Vec<[f64; WIDTH]>) -> f64 {
    let (layers, outer) = theta.split_at(LAYERS * 8 * WIDTH);
    let mut hidden = [[0.1; WIDTH]; LAYERS];
    let mut cell = [[0.1; WIDTH]; LAYERS];
    let mut total = 0.0;
    for pair in text.windows(2) {
        let mut signal = [0.0; WIDTH];
        for i in 0..WIDTH {
            signal[i] = pair[0][i] * outer[i];
        }
        for (l, params) in layers.chunks_exact(8 * WIDTH).enumerate() {
            layer(params, &mut hidden[l], &mut cell[l], &mut signal);
        }
        for i in 0..WIDTH {
            signal[i] = signal[i] * outer[WIDTH + i] + outer[2 * WIDTH + i];
        }
        let normaliser = (2.0 + signal.iter().map(|s| s.exp()).sum::<f64>()).ln();
        for i in 0..WIDTH {
            total += pair[1][i] * (signal[i] - normaliser);
        }
    }
    -total / ((text.len() - 1) * WIDTH) as f64
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<[f64; WIDTH]>) {
    let theta = rng.vec((LAYERS * 8 + 3) * WIDTH, 0.0, 1.0);
    let text = (0..1024 * scale).map(|_| std::array::from_fn(|_| rng.uniform().round())).collect();
    (theta, text)
}
