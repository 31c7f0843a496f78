//! A flat pose, and a scalar for each coordinate.

use rlx_ad::differentiate;

use super::Scan;

#[differentiate]
fn transform(bone: &[f32], x: f32, y: f32, z: f32) -> (f32, f32, f32) {
    let tx = 2.0 * (bone[1] * z - bone[2] * y);
    let ty = 2.0 * (bone[2] * x - bone[0] * z);
    let tz = 2.0 * (bone[0] * y - bone[1] * x);
    (
        x + bone[3] * tx + bone[1] * tz - bone[2] * ty + bone[4],
        y + bone[3] * ty + bone[2] * tx - bone[0] * tz + bone[5],
        z + bone[3] * tz + bone[0] * ty - bone[1] * tx + bone[6],
    )
}

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f32], scan: &Scan) -> f32 {
    let mut pose = theta.to_vec();
    for bone in 0..theta.len() / 7 {
        let q = &theta[7 * bone..7 * bone + 4];
        let length = (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]).sqrt();
        for k in 0..4 {
            pose[7 * bone + k] /= length;
        }
    }
    let mut error = 0.0;
    for vertex in &scan.vertices {
        let [px, py, pz] = vertex.rest;
        let (mut x, mut y, mut z) = (0.0, 0.0, 0.0);
        for (bone, weight) in vertex.influences {
            let (qx, qy, qz) = transform(&pose[7 * bone..7 * bone + 7], px, py, pz);
            x += weight * qx;
            y += weight * qy;
            z += weight * qz;
        }
        let (dx, dy, dz) = (x - vertex.scanned[0], y - vertex.scanned[1], z - vertex.scanned[2]);
        error += dx * dx + dy * dy + dz * dz;
    }
    error / scan.vertices.len() as f32
}
