//! Each slope gathers from its two terms, so that no iteration depends on another.

use super::{buffers, dot};

pub fn write_grad(theta: &[f64], _: &(), gradient: &mut [f64], scratch: &mut Vec<f64>) -> f64 {
    let terms = theta.len() - 1;
    let [bends, gaps] = buffers(scratch, [terms; 2]);
    let (x, next, gradient) = (&theta[..terms], &theta[1..=terms], &mut gradient[..=terms]);
    for i in 0..terms {
        bends[i] = next[i] - x[i] * x[i];
        gaps[i] = 1.0 - x[i];
    }
    gradient[0] = -400.0 * x[0] * bends[0] - 2.0 * gaps[0];
    for i in 1..terms {
        gradient[i] = 200.0 * bends[i - 1] - 400.0 * x[i] * bends[i] - 2.0 * gaps[i];
    }
    gradient[terms] = 200.0 * bends[terms - 1];
    100.0 * dot(bends, bends) + dot(gaps, gaps)
}
