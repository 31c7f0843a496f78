//! The squared norm of the cube of a 32 x 32 matrix: one's own matrix type, with `Index` and `IndexMut`.

use std::ops::{Index, IndexMut};

use rlx_ad::{Differentiable, differentiate};

use super::Rng;

#[derive(Differentiable)]
struct Matrix {
    side: usize,
    entries: Vec<f64>,
}

#[differentiate]
impl Index<(usize, usize)> for Matrix {
    type Output = f64;
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.entries[row * self.side + column]
    }
}

#[differentiate]
impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.entries[row * self.side + column]
    }
}

#[differentiate]
impl Matrix {
    fn times(&self, other: &Matrix) -> Matrix {
        let mut product = Matrix { side: self.side, entries: vec![0.0; self.entries.len()] };
        for i in 0..self.side {
            for k in 0..self.side {
                for j in 0..self.side {
                    product[(i, j)] += self[(i, k)] * other[(k, j)];
                }
            }
        }
        product
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], side: &usize) -> f64 {
    let matrix = Matrix { side: *side, entries: theta.to_vec() };
    matrix.times(&matrix).times(&matrix).entries.iter().map(|x| x * x).sum()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, usize) {
    let side = (32.0 * (scale as f64).cbrt()) as usize;
    (rng.vec(side * side, -0.3, 0.3), side)
}
