//! Reverses each point at once, while its whitened offsets are still in the cache.

use super::{add_scaled, buffers, dot, softmax, split};
use crate::workloads::gmm::Sample;

/// `out = L x`.
fn whiten(diagonal: &[f64], mut below: &[f64], x: &[f64], out: &mut [f64]) {
    for ((out, scale), x) in out.iter_mut().zip(diagonal).zip(x) {
        *out = scale * x;
    }
    for i in 0..x.len() - 1 {
        let column;
        (column, below) = below.split_at(x.len() - i - 1);
        add_scaled(&mut out[i + 1..], x[i], column);
    }
}

pub fn write_grad(theta: &[f64], sample: &Sample, gradient: &mut [f64], scratch: &mut Vec<f64>) -> f64 {
    let (d, k) = (sample.dim, sample.components);
    let triangle = d * (d - 1) / 2;
    let (logits, rest) = theta.split_at(k);
    let (means, rest) = rest.split_at(k * d);
    let (log_scales, below) = rest.split_at(k * d);
    gradient.fill(0.0);
    let [d_logits, d_means, d_log_scales, d_below] = split(gradient, [k, k * d, k * d, k * triangle]);
    let [scales, centred, whitened, offsets, terms, weights] = buffers(scratch, [k * d, k * d, k * d, k, k, k]);
    for (scale, log_scale) in scales.iter_mut().zip(log_scales) {
        *scale = log_scale.exp();
    }
    for c in 0..k {
        offsets[c] = logits[c] + log_scales[c * d..][..d].iter().sum::<f64>();
    }

    let mut total = 0.0;
    for point in sample.points.chunks_exact(d) {
        for c in 0..k {
            let (x, y, mean) = (&mut centred[c * d..][..d], &mut whitened[c * d..][..d], &means[c * d..][..d]);
            for j in 0..d {
                x[j] = point[j] - mean[j];
            }
            whiten(&scales[c * d..][..d], &below[c * triangle..][..triangle], x, y);
            terms[c] = offsets[c] - 0.5 * dot(y, y);
        }
        total += softmax(terms, weights);

        for c in 0..k {
            let (x, y) = (&centred[c * d..][..d], &whitened[c * d..][..d]);
            let (d_mean, d_log_scale) = (&mut d_means[c * d..][..d], &mut d_log_scales[c * d..][..d]);
            let weight = weights[c];
            d_logits[c] += weight;
            for j in 0..d {
                d_mean[j] += weight * y[j];
                d_log_scale[j] -= weight * y[j] * x[j];
            }
            let mut start = c * triangle;
            for j in 0..d - 1 {
                add_scaled(&mut d_below[start..][..d - j - 1], -weight * x[j], &y[j + 1..]);
                start += d - j - 1;
            }
        }
    }

    // What is the same for every point was left out above: `Lᵀ` for the means, and a factor for the scales.
    let mut start = 0;
    for c in 0..k {
        for j in 0..d {
            let (at, len) = (c * d + j, d - j - 1);
            d_means[at] = scales[at] * d_means[at] + dot(&below[start..][..len], &d_means[at + 1..][..len]);
            d_log_scales[at] = d_logits[c] + scales[at] * d_log_scales[at];
            start += len;
        }
    }
    let count = (sample.points.len() / d) as f64;
    total -= count * softmax(logits, weights);
    add_scaled(d_logits, -count, weights);
    total
}
