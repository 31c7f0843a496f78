//! The likelihood of a Gaussian mixture.

use reverse::Var;

use super::{constant, log_sum_exp, sum};
use crate::workloads::gmm::Sample;

fn triangular_product<'t>(diagonal: &[Var<'t>], below: &[Var<'t>], x: &[Var<'t>], out: &mut [Var<'t>]) {
    let dim = x.len();
    for i in 0..dim {
        out[i] = diagonal[i] * x[i];
    }
    let mut start = 0;
    for i in 0..dim {
        let column = &below[start..start + dim - i - 1];
        for (o, &entry) in out[i + 1..].iter_mut().zip(column) {
            *o = *o + entry * x[i];
        }
        start += column.len();
    }
}

pub fn objective<'t>(theta: &[Var<'t>], sample: &Sample) -> Var<'t> {
    let (d, k) = (sample.dim, sample.components);
    let triangle = d * (d - 1) / 2;
    let (logits, rest) = theta.split_at(k);
    let (means, rest) = rest.split_at(k * d);
    let (log_scales, below) = rest.split_at(k * d);
    let scales: Vec<_> = log_scales.iter().map(|q| q.exp()).collect();
    let log_dets: Vec<_> = log_scales.chunks(d).map(|q| sum(q.iter().copied())).collect();

    let mut total = constant(theta, 0.0);
    let (mut centred, mut whitened, mut terms) = (vec![total; d], vec![total; d], vec![total; k]);
    for point in sample.points.chunks(d) {
        for c in 0..k {
            for j in 0..d {
                centred[j] = point[j] - means[c * d + j];
            }
            triangular_product(&scales[c * d..][..d], &below[c * triangle..][..triangle], &centred, &mut whitened);
            terms[c] = logits[c] + log_dets[c] + -0.5 * sum(whitened.iter().map(|&w| w * w));
        }
        total = total + log_sum_exp(&terms);
    }
    total - (sample.points.len() / d) as f64 * log_sum_exp(logits)
}
