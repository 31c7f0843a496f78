//! The likelihood of GradBench's `gmm`, d = 10, k = 25, n = 1000: calls, sub-slices and reused buffers.

use rlx_ad::differentiate;

use super::Rng;

pub struct Sample {
    pub dim: usize,
    pub components: usize,
    pub points: Vec<f64>,
}

#[differentiate]
pub fn log_sum_exp(x: &[f64]) -> f64 {
    let top = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + x.iter().map(|v| (v - top).exp()).sum::<f64>().ln()
}

/// `out = L x`, with `L` given as its diagonal and the columns below it.
#[differentiate]
pub fn triangular_product(diagonal: &[f64], below: &[f64], x: &[f64], out: &mut [f64]) {
    let dim = x.len();
    for i in 0..dim {
        out[i] = diagonal[i] * x[i];
    }
    let mut start = 0;
    for i in 0..dim {
        let column = &below[start..start + dim - i - 1];
        for (o, entry) in out[i + 1..].iter_mut().zip(column) {
            *o += entry * x[i];
        }
        start += column.len();
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], sample: &Sample) -> f64 {
    let (d, k) = (sample.dim, sample.components);
    let triangle = d * (d - 1) / 2;
    let (logits, rest) = theta.split_at(k);
    let (means, rest) = rest.split_at(k * d);
    let (log_scales, below) = rest.split_at(k * d);
    let scales: Vec<f64> = log_scales.iter().map(|q| q.exp()).collect();
    let log_dets: Vec<f64> = log_scales.chunks(d).map(|q| q.iter().sum()).collect();

    let mut centred = vec![0.0; d];
    let mut whitened = vec![0.0; d];
    let mut terms = vec![0.0; k];
    let mut total = 0.0;
    for point in sample.points.chunks(d) {
        for c in 0..k {
            for j in 0..d {
                centred[j] = point[j] - means[c * d + j];
            }
            triangular_product(
                &scales[c * d..(c + 1) * d],
                &below[c * triangle..(c + 1) * triangle],
                &centred,
                &mut whitened,
            );
            let distance: f64 = whitened.iter().map(|w| w * w).sum();
            terms[c] = logits[c] + log_dets[c] - 0.5 * distance;
        }
        total += log_sum_exp(&terms);
    }
    total - (sample.points.len() / d) as f64 * log_sum_exp(logits)
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Sample) {
    let (dim, components) = (10, 25);
    let theta = rng.vec(components * (1 + 2 * dim + dim * (dim - 1) / 2), -1.0, 1.0);
    let points = rng.vec(1000 * scale * dim, -2.0, 2.0);
    (theta, Sample { dim, components, points })
}
