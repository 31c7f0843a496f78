//! The discrete adjoint of Runge-Kutta, with the four states of every step saved.
//!
//! A state has a 1 in front, so that every slope is `rates[i] * state[i]`.

use super::{buffers, split};

/// `out = y + h * slope(state)`.
fn advance(rates: &[f64], y: &[f64], h: f64, state: &[f64], out: &mut [f64]) {
    out[0] = 1.0;
    for (((out, y), rate), state) in out[1..].iter_mut().zip(&y[1..]).zip(rates).zip(state) {
        *out = y + h * rate * state;
    }
}

/// Fills in the states that follow the first in `states`: three probes, and the start of the next step.
fn forward(rates: &[f64], h: f64, states: &mut [f64]) {
    let n = rates.len();
    let [y, first, second, third, next] = split(states, [n + 1; 5]);
    advance(rates, y, h / 2.0, y, first);
    advance(rates, y, h / 2.0, first, second);
    advance(rates, y, h, second, third);
    next[0] = 1.0;
    for i in 0..n {
        next[i + 1] = y[i + 1] + h / 6.0 * rates[i] * (y[i] + 2.0 * (first[i] + second[i]) + third[i]);
    }
}

/// Turns `d_y` from the adjoint of a step's end into that of its start.
fn reverse(rates: &[f64], h: f64, states: &[f64], d_y: &mut [f64], d_slopes: &mut [f64], gradient: &mut [f64]) {
    let n = rates.len();
    let (d_y, gradient) = (&mut d_y[..n], &mut gradient[..n]);
    let [d_k1, d_k2, d_k3, d_k4] = split(d_slopes, [n; 4]);
    let pull = |weight: f64, step: f64, later: &[f64], out: &mut [f64]| {
        for (((out, d_y), rate), later) in out.iter_mut().zip(&*d_y).zip(&rates[1..]).zip(&later[1..]) {
            *out = weight * d_y + step * rate * later;
        }
        out[n - 1] = weight * d_y[n - 1];
    };
    for i in 0..n {
        d_k4[i] = h / 6.0 * d_y[i];
    }
    pull(h / 3.0, h, d_k4, d_k3);
    pull(h / 3.0, h / 2.0, d_k3, d_k2);
    pull(h / 6.0, h / 2.0, d_k2, d_k1);

    let [y, first, second, third] = [0, 1, 2, 3].map(|stage| &states[stage * (n + 1)..][..n]);
    for i in 0..n {
        gradient[i] += d_k1[i] * y[i] + d_k2[i] * first[i] + d_k3[i] * second[i] + d_k4[i] * third[i];
    }
    for i in 1..n {
        d_y[i - 1] += rates[i] * (d_k1[i] + d_k2[i] + d_k3[i] + d_k4[i]);
    }
}

pub fn write_grad(theta: &[f64], steps: &usize, gradient: &mut [f64], scratch: &mut Vec<f64>) -> f64 {
    let (n, h) = (theta.len(), 2.0 / *steps as f64);
    let stride = 4 * (n + 1);
    let [states, d_y, d_slopes] = buffers(scratch, [steps * stride + n + 1, n, 4 * n]);
    states[0] = 1.0;
    states[1..=n].fill(0.0);
    for step in 0..*steps {
        forward(theta, h, &mut states[step * stride..]);
    }
    gradient.fill(0.0);
    d_y.fill(1.0);
    for step in (0..*steps).rev() {
        reverse(theta, h, &states[step * stride..], d_y, d_slopes, gradient);
    }
    states[steps * stride + 1..].iter().sum()
}
