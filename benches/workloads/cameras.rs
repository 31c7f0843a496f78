//! Robust reprojection error of 20,000 sightings: gathers from shared cameras and points.

use rlx_ad::differentiate;

use super::Rng;

pub struct Sighting {
    pub camera: usize,
    pub point: usize,
    pub pixel: [f64; 2],
}

#[differentiate]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[differentiate]
pub fn project(camera: &[f64], point: &[f64]) -> [f64; 2] {
    let angle = (camera[0] * camera[0] + camera[1] * camera[1] + camera[2] * camera[2]).sqrt();
    let axis = [camera[0] / angle, camera[1] / angle, camera[2] / angle];
    let p = [point[0] - camera[3], point[1] - camera[4], point[2] - camera[5] + 5.0];
    let once = cross(axis, p);
    let twice = cross(axis, once);
    let (sine, cosine) = angle.sin_cos();
    let q: [f64; 3] = std::array::from_fn(|i| p[i] + sine * once[i] + (1.0 - cosine) * twice[i]);
    let (u, v) = (q[0] / q[2], q[1] / q[2]);
    let scale = camera[6] * (1.0 + camera[7] * (u * u + v * v));
    [scale * u, scale * v]
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], sightings: &Vec<Sighting>) -> f64 {
    let (cameras, points) = theta.split_at(8 * 50);
    sightings
        .iter()
        .map(|s| {
            let [u, v] = project(&cameras[8 * s.camera..][..8], &points[3 * s.point..][..3]);
            ((u - s.pixel[0]).powi(2) + (v - s.pixel[1]).powi(2)).ln_1p()
        })
        .sum()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<Sighting>) {
    let theta = rng.vec(8 * 50 + 3 * 2000, 0.05, 0.4);
    let sighting =
        |i: usize| Sighting { camera: i % 50, point: i / (10 * scale), pixel: [rng.uniform(), rng.uniform()] };
    (theta, (0..20_000 * scale).map(sighting).collect())
}
