//! Three flat buffers that trade places.

use rlx_ad::differentiate;

use super::Recording;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], recording: &Recording) -> f64 {
    let n = recording.side;
    let mut previous = recording.initial.clone();
    let mut current = recording.initial.clone();
    let mut next = recording.initial.clone();
    for _ in 0..recording.steps {
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                let k = i * n + j;
                let laplacian = current[k - n] + current[k + n] + current[k - 1] + current[k + 1] - 4.0 * current[k];
                next[k] = 2.0 * current[k] - previous[k] + theta[k] * laplacian;
            }
        }
        std::mem::swap(&mut previous, &mut current);
        std::mem::swap(&mut current, &mut next);
    }
    let mut misfit = 0.0;
    for k in 0..n * n {
        misfit += (current[k] - recording.observed[k]).powi(2);
    }
    misfit
}
