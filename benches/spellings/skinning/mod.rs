//! Fits the pose of 32 bones to a scan of 4000 vertices, by linear blend skinning in `f32`.
//!
//! `theta` holds seven numbers for each bone: a quaternion `x, y, z, w` that is yet to be normalised, and a translation.

pub mod flat;
pub mod library;
pub mod structs;

use crate::harness::Rng;

const BONES: usize = 32;

/// A point of the skin, the bones that carry it, and where it was seen.
pub struct Vertex {
    rest: [f32; 3],
    influences: [(usize, f32); 4],
    scanned: [f32; 3],
}

/// The vertices to fit.
pub struct Scan {
    vertices: Vec<Vertex>,
}

/// A random pose, and random vertices on four bones each.
pub fn input(rng: &mut Rng) -> (Vec<f32>, Scan) {
    let mut uniform = || rng.uniform() as f32;
    let theta = (0..7 * BONES).map(|_| 2.0 * uniform() - 1.0).collect();
    let vertex = |_| Vertex {
        rest: std::array::from_fn(|_| uniform()),
        influences: [0.4, 0.3, 0.2, 0.1].map(|weight| ((uniform() * (BONES - 1) as f32).round() as usize, weight)),
        scanned: std::array::from_fn(|_| uniform()),
    };
    (theta, Scan { vertices: (0..4000).map(vertex).collect() })
}
