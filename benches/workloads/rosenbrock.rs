//! Extended Rosenbrock function, n = 1000: one short loop of products.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], _: &()) -> f64 {
    theta.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, ()) {
    (rng.vec(1000 * scale, -1.0, 1.0), ())
}
