//! Likelihood of 2000 fixes under a Kalman filter with four states: small matrices, carried from step to step.

use nalgebra::{Matrix2, Matrix2x4, Matrix4, Vector2, Vector4};
use rlx_ad::differentiate;

use super::Rng;

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], fixes: &Vec<[f64; 2]>) -> f64 {
    let mut motion = Matrix4::<f64>::identity();
    motion[(0, 2)] = 0.1;
    motion[(1, 3)] = 0.1;
    motion[(2, 2)] = theta[6];
    motion[(3, 3)] = theta[7];
    let drift = Matrix4::from_diagonal(&Vector4::new(theta[0], theta[1], theta[2], theta[3]));
    let noise = Matrix2::new(theta[4], 0.0, 0.0, theta[5]);
    let sensor = Matrix2x4::<f64>::identity();
    let (mut mean, mut spread) = (Vector4::<f64>::zeros(), Matrix4::<f64>::identity());
    let mut cost = 0.0;
    for fix in fixes {
        mean = motion * mean;
        spread = motion * spread * motion.transpose() + drift;
        let surprise = Vector2::new(fix[0], fix[1]) - sensor * mean;
        let expected = sensor * spread * sensor.transpose() + noise;
        let weight = expected.try_inverse().unwrap();
        let gain = spread * sensor.transpose() * weight;
        mean += gain * surprise;
        spread -= gain * sensor * spread;
        cost += surprise.dot(&(weight * surprise)) + expected.determinant().ln();
    }
    0.5 * cost
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<[f64; 2]>) {
    (rng.vec(8, 0.4, 0.9), (0..2000 * scale).map(|_| [rng.uniform(), rng.uniform()]).collect())
}
