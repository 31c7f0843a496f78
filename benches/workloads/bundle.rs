//! Bundle adjustment, 5000 sightings of 500 points by 20 cameras: structs, sines and cosines, and indirect indices.

use rlx_ad::{Differentiable, differentiate};

use super::Rng;

const CAMERAS: usize = 20;
const POINTS: usize = 500;

pub struct Sighting {
    camera: usize,
    point: usize,
    pixel: [f64; 2],
}

#[derive(Differentiable)]
struct Camera {
    /// The axis times the angle.
    rotation: [f64; 3],
    translation: [f64; 3],
    focal_length: f64,
    distortion: f64,
}

#[differentiate]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[differentiate]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Rodrigues' formula.
#[differentiate]
fn rotate(rotation: [f64; 3], point: [f64; 3]) -> [f64; 3] {
    let angle = dot(rotation, rotation).sqrt();
    let axis = rotation.map(|r| r / angle);
    let (across, along) = (cross(axis, point), dot(axis, point));
    let (sin, cos) = (angle.sin(), angle.cos());
    let mut rotated = [0.0; 3];
    for i in 0..3 {
        rotated[i] = point[i] * cos + across[i] * sin + axis[i] * along * (1.0 - cos);
    }
    rotated
}

#[differentiate]
impl Camera {
    fn new(p: &[f64]) -> Camera {
        Camera { rotation: [p[0], p[1], p[2]], translation: [p[3], p[4], p[5]], focal_length: p[6], distortion: p[7] }
    }

    fn project(&self, point: [f64; 3]) -> [f64; 2] {
        let p = rotate(self.rotation, point);
        let depth = p[2] + self.translation[2];
        let (x, y) = ((p[0] + self.translation[0]) / depth, (p[1] + self.translation[1]) / depth);
        let zoom = self.focal_length * (1.0 + self.distortion * (x * x + y * y));
        [zoom * x, zoom * y]
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], sightings: &[Sighting]) -> f64 {
    let (cameras, points) = theta.split_at(8 * CAMERAS);
    let cameras: Vec<Camera> = cameras.chunks(8).map(Camera::new).collect();
    let points: Vec<[f64; 3]> = points.chunks(3).map(|p| [p[0], p[1], p[2]]).collect();
    let mut error = 0.0;
    for sighting in sightings {
        let [u, v] = cameras[sighting.camera].project(points[sighting.point]);
        error += (u - sighting.pixel[0]).powi(2) + (v - sighting.pixel[1]).powi(2);
    }
    error
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<Sighting>) {
    let mut theta = Vec::new();
    for _ in 0..CAMERAS {
        theta.extend(rng.vec(5, -1.0, 1.0));
        // Far enough back that every point is in front.
        theta.extend([5.0 + rng.uniform(), 1.0 + rng.uniform(), 0.1 * rng.uniform()]);
    }
    theta.extend(rng.vec(3 * POINTS, -1.0, 1.0));
    let sighting = |_| Sighting {
        camera: (rng.uniform() * CAMERAS as f64) as usize,
        point: (rng.uniform() * POINTS as f64) as usize,
        pixel: [rng.uniform() - 0.5, rng.uniform() - 0.5],
    };
    (theta, (0..5000 * scale).map(sighting).collect())
}
