//! nalgebra's small vectors and matrices.

use nalgebra::{Matrix3, Vector3};
use rlx_ad::differentiate;

use super::Mesh;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], mesh: &Mesh) -> f64 {
    let x: Vec<Vector3<f64>> = theta.chunks_exact(3).map(Vector3::from_column_slice).collect();
    mesh.elements
        .iter()
        .map(|element| {
            let [a, b, c, d] = element.nodes;
            let edges = Matrix3::from_columns(&[x[b] - x[a], x[c] - x[a], x[d] - x[a]]);
            let f = edges * Matrix3::from_row_slice(&element.rest_inverse);
            let log_det = f.determinant().ln();
            let shear = 0.5 * mesh.mu * (f.norm_squared() - 3.0) - mesh.mu * log_det;
            element.volume * (shear + 0.5 * mesh.lambda * log_det.powi(2))
        })
        .sum()
}
