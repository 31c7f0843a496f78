//! Fits the diffusivity of a plate, 48 x 48 cells over 40 time steps: a stencil on nested vectors, cloned at each step.

use rlx_ad::differentiate;

use super::Rng;

const SIDE: usize = 48;
const TIME_STEP: f64 = 0.2;

pub struct Experiment {
    initial: Vec<Vec<f64>>,
    measured: Vec<Vec<f64>>,
    steps: usize,
}

/// One explicit Euler step. The edges keep their temperature.
#[differentiate]
fn step(u: &[Vec<f64>], diffusivity: &[f64]) -> Vec<Vec<f64>> {
    let mut next = u.to_vec();
    for i in 1..SIDE - 1 {
        for j in 1..SIDE - 1 {
            let laplacian = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4.0 * u[i][j];
            next[i][j] += TIME_STEP * diffusivity[i * SIDE + j] * laplacian;
        }
    }
    next
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], experiment: &Experiment) -> f64 {
    let mut u = experiment.initial.clone();
    for _ in 0..experiment.steps {
        u = step(&u, theta);
    }
    let mut misfit = 0.0;
    for (row, measured) in u.iter().zip(&experiment.measured) {
        for (a, b) in row.iter().zip(measured) {
            misfit += (a - b).powi(2);
        }
    }
    misfit
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Experiment) {
    let mut grid = || (0..SIDE).map(|_| rng.vec(SIDE, 0.0, 1.0)).collect();
    let experiment = Experiment { initial: grid(), measured: grid(), steps: 40 * scale };
    (rng.vec(SIDE * SIDE, 0.1, 1.0), experiment)
}
