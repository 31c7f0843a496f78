//! Keeps the powers of one point until its residual is known.

use super::{add_scaled, buffers};

pub fn write_grad(theta: &[f64], points: &usize, gradient: &mut [f64], scratch: &mut Vec<f64>) -> f64 {
    let [powers] = buffers(scratch, [theta.len()]);
    gradient.fill(0.0);
    let mut total = 0.0;
    for i in 0..*points {
        let t = 2.0 * i as f64 / (*points - 1) as f64 - 1.0;
        let mut residual = if t == 0.0 { 0.0 } else { t.signum() };
        let mut power = 1.0;
        for (coefficient, kept) in theta.iter().zip(&mut *powers) {
            *kept = power;
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
        add_scaled(gradient, -residual, powers);
    }
    0.5 * total
}
