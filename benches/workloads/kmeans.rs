//! The k-means cost of 2000 points and 100 centres in 16 dimensions: most terms lose the minimum.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], points: &Vec<[f64; 16]>) -> f64 {
    let mut cost = 0.0;
    for point in points {
        let mut nearest = f64::INFINITY;
        for centre in theta.chunks_exact(16) {
            let mut distance = 0.0;
            for k in 0..16 {
                distance += (point[k] - centre[k]).powi(2);
            }
            if distance < nearest {
                nearest = distance;
            }
        }
        cost += nearest;
    }
    cost
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<[f64; 16]>) {
    (rng.vec(1600, 0.0, 1.0), (0..2000 * scale).map(|_| std::array::from_fn(|_| rng.uniform())).collect())
}
