//! Vectors of nalgebra's `Vector3`.

use nalgebra::Vector3;
use rlx_ad::differentiate;

use super::Schedule;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], schedule: &Schedule) -> f64 {
    let mut positions: Vec<_> = theta.chunks(7).map(|s| Vector3::new(s[0], s[1], s[2])).collect();
    let mut velocities: Vec<_> = theta.chunks(7).map(|s| Vector3::new(s[3], s[4], s[5])).collect();
    let masses: Vec<f64> = theta.chunks(7).map(|s| s[6]).collect();
    for _ in 0..schedule.steps {
        for i in 0..positions.len() {
            for j in 0..i {
                let offset = positions[j] - positions[i];
                let r2 = offset.norm_squared() + schedule.softening;
                let pull = schedule.dt / (r2 * r2.sqrt());
                velocities[i] += offset * (pull * masses[j]);
                velocities[j] -= offset * (pull * masses[i]);
            }
        }
        for (position, velocity) in positions.iter_mut().zip(&velocities) {
            *position += velocity * schedule.dt;
        }
    }
    positions.iter().zip(&masses).map(|(position, mass)| mass * position.norm_squared()).sum()
}
