//! glam's quaternions and vectors.

use glam::{Quat, Vec3};
use rlx_ad::differentiate;

use super::Scan;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f32], scan: &Scan) -> f32 {
    let bones: Vec<(Quat, Vec3)> =
        theta.chunks_exact(7).map(|p| (Quat::from_slice(&p[..4]).normalize(), Vec3::from_slice(&p[4..]))).collect();
    let mut error = 0.0;
    for vertex in &scan.vertices {
        let rest = Vec3::from(vertex.rest);
        let posed: Vec3 = vertex
            .influences
            .iter()
            .map(|&(bone, weight)| {
                let (rotation, translation) = bones[bone];
                weight * (rotation * rest + translation)
            })
            .sum();
        error += posed.distance_squared(vertex.scanned.into());
    }
    error / scan.vertices.len() as f32
}
