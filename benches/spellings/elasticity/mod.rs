//! Neo-Hookean energy of 3000 tetrahedra on 11 x 11 x 11 nodes: a mesh energy on 3 x 3 matrices.
//!
//! `theta` holds the nodes' positions.

pub mod flat;
pub mod library;
pub mod structs;

use crate::harness::Rng;

const NODES_PER_SIDE: usize = 11;

/// An element, with what is known of its shape at rest.
pub struct Tetrahedron {
    nodes: [usize; 4],
    /// The inverse of the matrix whose columns are the edges from the first node, row by row.
    rest_inverse: [f64; 9],
    volume: f64,
}

/// The elements, and Lamé's parameters of their material.
pub struct Mesh {
    elements: Vec<Tetrahedron>,
    mu: f64,
    lambda: f64,
}

/// A jittered lattice. Each cube has three tetrahedra, which follow its edges from one corner to the opposite one.
pub fn input(rng: &mut Rng) -> (Vec<f64>, Mesh) {
    let n = NODES_PER_SIDE;
    let strides = [1, n, n * n];
    let coordinates = |node: usize| strides.map(|stride| node / stride % n);
    let theta = (0..n * n * n).flat_map(coordinates).map(|c| c as f64 + 0.2 * rng.uniform()).collect();
    let mut elements = Vec::new();
    for corner in (0..n * n * n).filter(|&node| !coordinates(node).contains(&(n - 1))) {
        for [a, b, c] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let nodes = [0, strides[a], strides[a] + strides[b], 1 + n + n * n].map(|offset| corner + offset);
            let mut rest_inverse = [0.0; 9];
            for (entry, value) in [(a, 1.0), (b, -1.0), (3 + b, 1.0), (3 + c, -1.0), (6 + c, 1.0)] {
                rest_inverse[entry] = value;
            }
            elements.push(Tetrahedron { nodes, rest_inverse, volume: 1.0 / 6.0 });
        }
    }
    (theta, Mesh { elements, mu: 1.0, lambda: 4.0 })
}
