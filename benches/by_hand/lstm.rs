//! Backpropagation through time, with every activation saved so that the reverse sweep is only arithmetic.

use super::{buffers, dot};
use crate::workloads::lstm::{LAYERS, WIDTH};

type Row = [f64; WIDTH];

/// A layer saves its input, its two old states, its four gates and the squashed new cell.
const SAVED_BY_LAYER: usize = 8;
/// After the layers, a step saves their output and the adjoint of its logits.
const SAVED_BY_STEP: usize = LAYERS * SAVED_BY_LAYER + 2;

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn forward(params: &[Row; 8], hidden: &mut Row, cell: &mut Row, signal: &mut Row, saved: &mut [Row; SAVED_BY_LAYER]) {
    let [input, old_hidden, old_cell, forget, admit, emit, change, squashed] = saved;
    (*input, *old_hidden, *old_cell) = (*signal, *hidden, *cell);
    for i in 0..WIDTH {
        let gate = |g: usize, x: f64| x * params[g][i] + params[4 + g][i];
        forget[i] = sigmoid(gate(0, signal[i]));
        admit[i] = sigmoid(gate(1, hidden[i]));
        emit[i] = sigmoid(gate(2, signal[i]));
        change[i] = gate(3, hidden[i]).tanh();
    }
    // A loop of its own, so that no call waits for the one before it.
    for i in 0..WIDTH {
        cell[i] = cell[i] * forget[i] + admit[i] * change[i];
        squashed[i] = cell[i].tanh();
        hidden[i] = emit[i] * squashed[i];
    }
    *signal = *hidden;
}

fn reverse(
    params: &[Row; 8],
    d_params: &mut [Row; 8],
    d_hidden: &mut Row,
    d_cell: &mut Row,
    d_signal: &mut Row,
    saved: &[Row; SAVED_BY_LAYER],
) {
    let [input, old_hidden, old_cell, forget, admit, emit, change, squashed] = saved;
    for i in 0..WIDTH {
        let d_output = d_hidden[i] + d_signal[i];
        let d_new_cell = d_cell[i] + d_output * emit[i] * (1.0 - squashed[i] * squashed[i]);
        let d_gates = [
            d_new_cell * old_cell[i] * forget[i] * (1.0 - forget[i]),
            d_new_cell * change[i] * admit[i] * (1.0 - admit[i]),
            d_output * squashed[i] * emit[i] * (1.0 - emit[i]),
            d_new_cell * admit[i] * (1.0 - change[i] * change[i]),
        ];
        let gate_inputs = [input[i], old_hidden[i], input[i], old_hidden[i]];
        for g in 0..4 {
            d_params[g][i] += d_gates[g] * gate_inputs[g];
            d_params[4 + g][i] += d_gates[g];
        }
        d_cell[i] = d_new_cell * forget[i];
        d_signal[i] = d_gates[0] * params[0][i] + d_gates[2] * params[2][i];
        d_hidden[i] = d_gates[1] * params[1][i] + d_gates[3] * params[3][i];
    }
}

pub fn write_grad(theta: &[f64], text: &[Row], gradient: &mut [f64], scratch: &mut Vec<f64>) -> f64 {
    gradient.fill(0.0);
    let (layers, outer) = theta.as_chunks::<WIDTH>().0.as_chunks::<8>();
    let (d_layers, d_outer) = gradient.as_chunks_mut::<WIDTH>().0.as_chunks_mut::<8>();
    let [history] = buffers(scratch, [(text.len() - 1) * SAVED_BY_STEP * WIDTH]);
    let history = history.as_chunks_mut::<WIDTH>().0.as_chunks_mut::<SAVED_BY_STEP>().0;
    let seed = -1.0 / ((text.len() - 1) * WIDTH) as f64;

    let (mut hidden, mut cell) = ([[0.1; WIDTH]; LAYERS], [[0.1; WIDTH]; LAYERS]);
    let mut total = 0.0;
    for (pair, saved) in text.windows(2).zip(&mut *history) {
        let [by_layer @ .., output, d_logits] = saved;
        let mut signal: Row = std::array::from_fn(|i| pair[0][i] * outer[0][i]);
        for (l, saved) in by_layer.as_chunks_mut().0.iter_mut().enumerate() {
            forward(&layers[l], &mut hidden[l], &mut cell[l], &mut signal, saved);
        }
        *output = signal;
        let logits: Row = std::array::from_fn(|i| signal[i] * outer[1][i] + outer[2][i]);
        let odds = logits.map(f64::exp);
        let (partition, count) = (2.0 + odds.iter().sum::<f64>(), pair[1].iter().sum::<f64>());
        total += dot(&pair[1], &logits) - count * partition.ln();
        *d_logits = std::array::from_fn(|i| seed * (pair[1][i] - count / partition * odds[i]));
    }

    let (mut d_hidden, mut d_cell) = ([[0.0; WIDTH]; LAYERS], [[0.0; WIDTH]; LAYERS]);
    for (symbol, [by_layer @ .., output, d_logits]) in text.iter().zip(&*history).rev() {
        let mut d_signal = [0.0; WIDTH];
        for i in 0..WIDTH {
            d_outer[1][i] += d_logits[i] * output[i];
            d_outer[2][i] += d_logits[i];
            d_signal[i] = d_logits[i] * outer[1][i];
        }
        for (l, saved) in by_layer.as_chunks().0.iter().enumerate().rev() {
            reverse(&layers[l], &mut d_layers[l], &mut d_hidden[l], &mut d_cell[l], &mut d_signal, saved);
        }
        for i in 0..WIDTH {
            d_outer[0][i] += d_signal[i] * symbol[i];
        }
    }
    seed * total
}
