//! GradBench's `lse`, n = 10,000: a maximum, then a sum of exponentials.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], _: &()) -> f64 {
    let top = theta.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + theta.iter().map(|x| (x - top).exp()).sum::<f64>().ln()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, ()) {
    (rng.vec(10_000 * scale, 0.0, 1.0), ())
}
