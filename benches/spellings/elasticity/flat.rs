//! Matrices as nine numbers, in indexed loops.

use rlx_ad::differentiate;

use super::Mesh;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], mesh: &Mesh) -> f64 {
    let mut energy = 0.0;
    for element in &mesh.elements {
        let mut f = [0.0; 9];
        for i in 0..3 {
            for k in 0..3 {
                let edge = theta[3 * element.nodes[k + 1] + i] - theta[3 * element.nodes[0] + i];
                for j in 0..3 {
                    f[3 * i + j] += edge * element.rest_inverse[3 * k + j];
                }
            }
        }
        let mut stretch = 0.0;
        for i in 0..9 {
            stretch += f[i] * f[i];
        }
        let det = f[0] * (f[4] * f[8] - f[5] * f[7]) - f[1] * (f[3] * f[8] - f[5] * f[6])
            + f[2] * (f[3] * f[7] - f[4] * f[6]);
        let log_det = det.ln();
        let density = 0.5 * mesh.mu * (stretch - 3.0) - mesh.mu * log_det + 0.5 * mesh.lambda * log_det * log_det;
        energy += element.volume * density;
    }
    energy
}
