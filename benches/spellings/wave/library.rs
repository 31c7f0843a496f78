//! Arithmetic on shifted slices of ndarray's arrays.

#![allow(clippy::reversed_empty_ranges, reason = "in `s!`, a negative index counts from the end")]

use ndarray::{Array2, s};
use rlx_ad::differentiate;

use super::Recording;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], recording: &Recording) -> f64 {
    let shape = (recording.side, recording.side);
    let courant = Array2::from_shape_vec(shape, theta.to_vec()).unwrap();
    let observed = Array2::from_shape_vec(shape, recording.observed.clone()).unwrap();
    let mut u = Array2::from_shape_vec(shape, recording.initial.clone()).unwrap();
    let mut previous = u.clone();
    for _ in 0..recording.steps {
        let centre = u.slice(s![1..-1, 1..-1]);
        let laplacian =
            &u.slice(s![..-2, 1..-1]) + &u.slice(s![2.., 1..-1]) + u.slice(s![1..-1, ..-2]) + u.slice(s![1..-1, 2..])
                - 4.0 * &centre;
        let next = 2.0 * &centre - previous.slice(s![1..-1, 1..-1]) + laplacian * courant.slice(s![1..-1, 1..-1]);
        previous.assign(&u);
        u.slice_mut(s![1..-1, 1..-1]).assign(&next);
    }
    (u - observed).mapv(|error| error * error).sum()
}
