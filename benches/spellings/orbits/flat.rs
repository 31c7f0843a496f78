//! One flat buffer for each quantity, and a scalar for each coordinate.

use rlx_ad::differentiate;

use super::Schedule;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], schedule: &Schedule) -> f64 {
    let n = theta.len() / 7;
    let (mut x, mut v, mut mass) = (vec![0.0; 3 * n], vec![0.0; 3 * n], vec![0.0; n]);
    for i in 0..n {
        for k in 0..3 {
            x[3 * i + k] = theta[7 * i + k];
            v[3 * i + k] = theta[7 * i + 3 + k];
        }
        mass[i] = theta[7 * i + 6];
    }
    for _ in 0..schedule.steps {
        for i in 0..n {
            for j in 0..i {
                let dx = x[3 * j] - x[3 * i];
                let dy = x[3 * j + 1] - x[3 * i + 1];
                let dz = x[3 * j + 2] - x[3 * i + 2];
                let r2 = dx * dx + dy * dy + dz * dz + schedule.softening;
                let pull = schedule.dt / (r2 * r2.sqrt());
                let (on_i, on_j) = (pull * mass[j], pull * mass[i]);
                v[3 * i] += dx * on_i;
                v[3 * i + 1] += dy * on_i;
                v[3 * i + 2] += dz * on_i;
                v[3 * j] -= dx * on_j;
                v[3 * j + 1] -= dy * on_j;
                v[3 * j + 2] -= dz * on_j;
            }
        }
        for k in 0..3 * n {
            x[k] += schedule.dt * v[k];
        }
    }
    let mut inertia = 0.0;
    for k in 0..3 * n {
        inertia += mass[k / 3] * x[k] * x[k];
    }
    inertia
}
