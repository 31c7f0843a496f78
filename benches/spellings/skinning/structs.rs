//! Bones with methods, on a vector type of one's own with operators.

use std::ops::{Add, Mul};

use rlx_ad::{Differentiable, differentiate};

use super::Scan;

#[derive(Clone, Copy, Differentiable)]
struct Float3 {
    x: f32,
    y: f32,
    z: f32,
}

#[differentiate]
impl Add for Float3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[differentiate]
impl Mul<f32> for Float3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

#[differentiate]
impl Float3 {
    const ZERO: Self = Self { x: 0.0, y: 0.0, z: 0.0 };

    fn from_slice(p: &[f32]) -> Self {
        Self { x: p[0], y: p[1], z: p[2] }
    }

    fn cross(self, b: Self) -> Self {
        Self { x: self.y * b.z - self.z * b.y, y: self.z * b.x - self.x * b.z, z: self.x * b.y - self.y * b.x }
    }

    fn distance_squared(self, other: Self) -> f32 {
        (self.x - other.x).powi(2) + (self.y - other.y).powi(2) + (self.z - other.z).powi(2)
    }
}

#[derive(Differentiable)]
struct Bone {
    imaginary: Float3,
    real: f32,
    translation: Float3,
}

#[differentiate]
impl Bone {
    fn new(p: &[f32]) -> Self {
        let length = p[..4].iter().map(|q| q * q).sum::<f32>().sqrt();
        Self {
            imaginary: Float3::from_slice(p) * length.recip(),
            real: p[3] / length,
            translation: Float3::from_slice(&p[4..]),
        }
    }

    fn carry(&self, point: Float3) -> Float3 {
        let twist = self.imaginary.cross(point) * 2.0;
        point + twist * self.real + self.imaginary.cross(twist) + self.translation
    }
}

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f32], scan: &Scan) -> f32 {
    let bones: Vec<Bone> = theta.chunks_exact(7).map(Bone::new).collect();
    let mut error = 0.0;
    for vertex in &scan.vertices {
        let rest = Float3::from_slice(&vertex.rest);
        let mut posed = Float3::ZERO;
        for &(bone, weight) in &vertex.influences {
            posed = posed + bones[bone].carry(rest) * weight;
        }
        error += posed.distance_squared(Float3::from_slice(&vertex.scanned));
    }
    error / scan.vertices.len() as f32
}
