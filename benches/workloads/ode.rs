//! GradBench's `ode`, 1000 states and 100 Runge-Kutta steps: buffers overwritten at every step.
//! The objective sums the states, so that every parameter counts.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate]
fn slope(rates: &[f64], y: &[f64], out: &mut [f64]) {
    out[0] = rates[0];
    for i in 1..y.len() {
        out[i] = rates[i] * y[i - 1];
    }
}

#[differentiate]
fn advance(y: &[f64], k: &[f64], h: f64, out: &mut [f64]) {
    for i in 0..y.len() {
        out[i] = y[i] + h * k[i];
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], steps: &usize) -> f64 {
    let n = theta.len();
    let h = 2.0 / *steps as f64;
    let mut y = vec![0.0; n];
    let mut probe = vec![0.0; n];
    let (mut k1, mut k2, mut k3, mut k4) = (y.clone(), y.clone(), y.clone(), y.clone());
    for _ in 0..*steps {
        slope(theta, &y, &mut k1);
        advance(&y, &k1, h / 2.0, &mut probe);
        slope(theta, &probe, &mut k2);
        advance(&y, &k2, h / 2.0, &mut probe);
        slope(theta, &probe, &mut k3);
        advance(&y, &k3, h, &mut probe);
        slope(theta, &probe, &mut k4);
        for i in 0..n {
            y[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }
    y.iter().sum()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, usize) {
    (rng.vec(1000, 0.1, 1.0), 100 * scale)
}
