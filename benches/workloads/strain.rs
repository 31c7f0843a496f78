//! Strain energy of 1000 elements: nested arrays behind an alias, which `array::from_fn` fills.

use std::array::from_fn;

use rlx_ad::differentiate;

use super::Rng;

pub type Matrix = [[f64; 3]; 3];

#[differentiate]
fn product(a: &Matrix, b: &Matrix) -> Matrix {
    from_fn(|i| from_fn(|j| (0..3).map(|k| a[i][k] * b[k][j]).sum()))
}

#[differentiate]
fn transposed(a: &Matrix) -> Matrix {
    from_fn(|i| from_fn(|j| a[j][i]))
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], rest: &Vec<Matrix>) -> f64 {
    let mut energy = 0.0;
    for (p, rest) in theta.chunks_exact(9).zip(rest) {
        let edges = [[p[0], p[1], p[2]], [p[3], p[4], p[5]], [p[6], p[7], p[8]]];
        let deformation = product(&edges, rest);
        let c = product(&transposed(&deformation), &deformation);
        energy += c.iter().flatten().map(|x| x * x).sum::<f64>() - 2.0 * (c[0][0] + c[1][1] + c[2][2]);
    }
    energy
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<Matrix>) {
    let rest = (0..1000 * scale).map(|_| from_fn(|_| from_fn(|_| rng.uniform()))).collect();
    (rng.vec(9000 * scale, -1.0, 1.0), rest)
}
