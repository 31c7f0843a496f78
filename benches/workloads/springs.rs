//! Elastic energy of a 40 x 40 net on nalgebra's small vectors: library types, and gathers through an edge list.

use nalgebra::Vector3;
use rlx_ad::differentiate;

use super::Rng;

pub struct Edge {
    ends: [usize; 2],
    length: f64,
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], edges: &Vec<Edge>) -> f64 {
    let nodes: Vec<Vector3<f64>> = theta.chunks_exact(3).map(|p| Vector3::new(p[0], p[1], p[2])).collect();
    let gravity = Vector3::new(0.0, 0.0, -9.8);
    let mut energy = 0.0;
    for edge in edges {
        let span = nodes[edge.ends[0]] - nodes[edge.ends[1]];
        energy += 50.0 * (span.norm() - edge.length).powi(2);
    }
    energy - nodes.iter().map(|node| node.dot(&gravity)).sum::<f64>()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<Edge>) {
    let theta = (0..1600 * scale).flat_map(|i| [i % 40, i / 40, 0]).map(|c| c as f64 + 0.2 * rng.uniform()).collect();
    let pairs = (0..1600 * scale - 41).flat_map(|i| [[i, i + 1], [i, i + 40], [i, i + 41]]);
    (theta, pairs.map(|ends| Edge { ends, length: 1.0 }).collect())
}
