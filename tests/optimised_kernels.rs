//! The tests of kernels that reach every vector loop. Only an optimised build compiles those for wider instructions.

#![allow(dead_code)]

#[macro_use]
#[path = "kernels/check.rs"]
mod check;
#[path = "kernels/reproducible.rs"]
mod reproducible;

program!(
    vector_math_masks_and_sums[simd] | a,
    b,
    w | {
        // The angles of some blocks are all small, and those of others are not.
        let angle = if a > 1.99 { 1e7 * b.round() } else { b };
        let mut y = angle.sin() * angle.cos() * w[(a + 2.0) as usize];
        while y.abs() < 1.5 {
            y = (y * w[0]).tanh().exp() + y.abs() * (a * a).ln_1p().max(1.1);
        }
        y.abs().powf(w[1]).ln() / (b * b + w[2] * w[2]).sqrt()
    }
);
