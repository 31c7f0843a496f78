//! GradBench's `llsq`, 16,392 points and 128 coefficients: fit a polynomial to the sign function.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], points: &usize) -> f64 {
    let mut total = 0.0;
    for i in 0..*points {
        let t = 2.0 * i as f64 / (*points - 1) as f64 - 1.0;
        let mut residual = if t == 0.0 { 0.0 } else { t.signum() };
        let mut power = 1.0;
        for coefficient in theta {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    0.5 * total
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, usize) {
    (rng.vec(128, 0.0, 1.0), 16_392 * scale)
}
