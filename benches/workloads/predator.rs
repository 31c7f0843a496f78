//! Lotka-Volterra by 10,000 Runge-Kutta steps: a small state, bound by latency.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate]
fn rates(p: &[f64], (prey, hunters): (f64, f64)) -> (f64, f64) {
    (prey * (p[0] - p[1] * hunters), hunters * (p[2] * prey - p[3]))
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], steps: &usize) -> f64 {
    let h = 10.0 / *steps as f64;
    let mut y = (theta[4], theta[5]);
    for _ in 0..*steps {
        let a = rates(theta, y);
        let b = rates(theta, (y.0 + 0.5 * h * a.0, y.1 + 0.5 * h * a.1));
        let c = rates(theta, (y.0 + 0.5 * h * b.0, y.1 + 0.5 * h * b.1));
        let d = rates(theta, (y.0 + h * c.0, y.1 + h * c.1));
        y.0 += h / 6.0 * (a.0 + 2.0 * (b.0 + c.0) + d.0);
        y.1 += h / 6.0 * (a.1 + 2.0 * (b.1 + c.1) + d.1);
    }
    y.0 + y.1
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, usize) {
    (rng.vec(6, 0.5, 1.5), 10_000 * scale)
}
