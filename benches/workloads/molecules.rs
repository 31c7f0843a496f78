//! Lennard-Jones energy of 216 atoms: a user's own vector type with operators and methods.

use rlx_ad::{Differentiable, differentiate};

use super::Rng;

#[derive(Clone, Copy, Differentiable)]
struct Vec3 {
    x: f64,
    y: f64,
    z: f64,
}

#[differentiate]
impl std::ops::Sub for Vec3 {
    type Output = Vec3;
    fn sub(self, other: Vec3) -> Vec3 {
        Vec3 { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[differentiate]
impl Vec3 {
    fn length_squared(self) -> f64 {
        self.x * self.x + self.y * self.y + self.z * self.z
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], cutoff: &f64) -> f64 {
    let atoms: Vec<Vec3> = theta.chunks_exact(3).map(|p| Vec3 { x: p[0], y: p[1], z: p[2] }).collect();
    let mut energy = 0.0;
    for i in 0..atoms.len() {
        for j in 0..i {
            let r2 = (atoms[i] - atoms[j]).length_squared();
            if r2 < cutoff * cutoff {
                let inverse6 = (1.0 / r2).powi(3);
                energy += 4.0 * (inverse6 * inverse6 - inverse6);
            }
        }
    }
    energy
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, f64) {
    // The work is in pairs of atoms. The cutoff grows with the box, so that a like share of them interacts.
    let growth = (scale as f64).sqrt();
    let (atoms, side) = ((216.0 * growth) as usize, (6.0 * growth.cbrt()).round() as usize);
    let lattice = (0..atoms).flat_map(|i| [i % side, i / side % side, i / (side * side)]);
    (lattice.map(|c| 1.2 * c as f64 + 0.1 * rng.uniform()).collect(), 5.0 * growth.cbrt())
}
