//! The Runge-Kutta integration.

use reverse::Var;

use super::{constant, sum};

fn slope<'t>(rates: &[Var<'t>], y: &[Var<'t>], out: &mut [Var<'t>]) {
    out[0] = rates[0];
    for i in 1..y.len() {
        out[i] = rates[i] * y[i - 1];
    }
}

fn advance<'t>(y: &[Var<'t>], k: &[Var<'t>], h: f64, out: &mut [Var<'t>]) {
    for i in 0..y.len() {
        out[i] = y[i] + h * k[i];
    }
}

pub fn objective<'t>(theta: &[Var<'t>], steps: &usize) -> Var<'t> {
    let h = 2.0 / *steps as f64;
    let [mut y, mut probe, mut k1, mut k2, mut k3, mut k4] = [(); 6].map(|()| vec![constant(theta, 0.0); theta.len()]);
    for _ in 0..*steps {
        slope(theta, &y, &mut k1);
        advance(&y, &k1, h / 2.0, &mut probe);
        slope(theta, &probe, &mut k2);
        advance(&y, &k2, h / 2.0, &mut probe);
        slope(theta, &probe, &mut k3);
        advance(&y, &k3, h, &mut probe);
        slope(theta, &probe, &mut k4);
        for i in 0..y.len() {
            y[i] = y[i] + h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }
    sum(y)
}
