//! A matrix type of one's own, with an operator and methods.

use std::ops::Mul;

use rlx_ad::{Differentiable, differentiate};

use super::Mesh;

#[derive(Clone, Copy, Differentiable)]
struct Mat3 {
    rows: [[f64; 3]; 3],
}

#[differentiate]
impl Mul for Mat3 {
    type Output = Mat3;

    fn mul(self, other: Mat3) -> Mat3 {
        let mut rows = [[0.0; 3]; 3];
        for i in 0..3 {
            for j in 0..3 {
                rows[i][j] = (0..3).map(|k| self.rows[i][k] * other.rows[k][j]).sum();
            }
        }
        Mat3 { rows }
    }
}

#[differentiate]
impl Mat3 {
    fn from_row_major(m: &[f64; 9]) -> Mat3 {
        Mat3 { rows: [[m[0], m[1], m[2]], [m[3], m[4], m[5]], [m[6], m[7], m[8]]] }
    }

    fn from_edges([origin, a, b, c]: [[f64; 3]; 4]) -> Mat3 {
        Mat3 { rows: std::array::from_fn(|i| [a[i] - origin[i], b[i] - origin[i], c[i] - origin[i]]) }
    }

    fn norm_squared(&self) -> f64 {
        self.rows.iter().flatten().map(|entry| entry * entry).sum()
    }

    fn determinant(&self) -> f64 {
        let [[a, b, c], [d, e, f], [g, h, i]] = self.rows;
        a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    }
}

#[derive(Differentiable)]
struct NeoHookean {
    mu: f64,
    lambda: f64,
}

#[differentiate]
impl NeoHookean {
    fn energy_density(&self, deformation: &Mat3) -> f64 {
        let log_det = deformation.determinant().ln();
        0.5 * self.mu * (deformation.norm_squared() - 3.0) - self.mu * log_det + 0.5 * self.lambda * log_det.powi(2)
    }
}

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], mesh: &Mesh) -> f64 {
    let material = NeoHookean { mu: mesh.mu, lambda: mesh.lambda };
    let positions: Vec<[f64; 3]> = theta.chunks_exact(3).map(|p| [p[0], p[1], p[2]]).collect();
    let mut energy = 0.0;
    for element in &mesh.elements {
        let edges = Mat3::from_edges(element.nodes.map(|node| positions[node]));
        let deformation = edges * Mat3::from_row_major(&element.rest_inverse);
        energy += element.volume * material.energy_density(&deformation);
    }
    energy
}
