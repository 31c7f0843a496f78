//! The recurrent network.

use reverse::Var;

use super::{constant, sum};
use crate::workloads::lstm::{LAYERS, WIDTH};

fn sigmoid<'t>(x: Var<'t>) -> Var<'t> {
    (1.0 + (-x).exp()).recip()
}

fn layer<'t>(params: &[Var<'t>], hidden: &mut [Var<'t>], cell: &mut [Var<'t>], signal: &mut [Var<'t>]) {
    let (weight, bias) = params.split_at(4 * WIDTH);
    for i in 0..WIDTH {
        let gate = |g: usize, x: Var<'t>| x * weight[g * WIDTH + i] + bias[g * WIDTH + i];
        let forget = sigmoid(gate(0, signal[i]));
        let admit = sigmoid(gate(1, hidden[i]));
        let emit = sigmoid(gate(2, signal[i]));
        let change = gate(3, hidden[i]).tanh();
        cell[i] = cell[i] * forget + admit * change;
        hidden[i] = emit * cell[i].tanh();
        signal[i] = hidden[i];
    }
}

pub fn objective<'t>(theta: &[Var<'t>], text: &[[f64; WIDTH]]) -> Var<'t> {
    let (layers, outer) = theta.split_at(LAYERS * 8 * WIDTH);
    let mut hidden = [[constant(theta, 0.1); WIDTH]; LAYERS];
    let mut cell = hidden;
    let mut total = constant(theta, 0.0);
    for pair in text.windows(2) {
        let mut signal: [_; WIDTH] = std::array::from_fn(|i| pair[0][i] * outer[i]);
        for (l, params) in layers.chunks_exact(8 * WIDTH).enumerate() {
            layer(params, &mut hidden[l], &mut cell[l], &mut signal);
        }
        for i in 0..WIDTH {
            signal[i] = signal[i] * outer[WIDTH + i] + outer[2 * WIDTH + i];
        }
        let normaliser = (2.0 + sum(signal.iter().map(|s| s.exp()))).ln();
        for i in 0..WIDTH {
            total = total + pair[1][i] * (signal[i] - normaliser);
        }
    }
    -total / ((text.len() - 1) * WIDTH) as f64
}
