//! After GradBench's `det`, 8 x 8 by expansion along rows: deep recursion with little work in each call.

use rlx_ad::differentiate;

use super::Rng;

/// The minor made of the rows from `row` on and the columns whose bits are set.
#[differentiate]
fn minor(a: &[f64], size: usize, row: usize, columns: u32) -> f64 {
    if row + 1 == size {
        return a[row * size + columns.trailing_zeros() as usize];
    }
    let mut total = 0.0;
    let mut sign = 1.0;
    let mut left = columns;
    while left != 0 {
        let column = left.trailing_zeros();
        left &= left - 1;
        let rest = minor(a, size, row + 1, columns & !(1 << column));
        total += sign * a[row * size + column as usize] * rest;
        sign = -sign;
    }
    total
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], size: &usize) -> f64 {
    minor(theta, *size, 0, (1 << *size) - 1)
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, usize) {
    // One more row is nine times the work, which is the nearest to ten.
    let size = 8 + scale.ilog10() as usize;
    (rng.vec(size * size, 0.0, 1.0), size)
}
