//! Swings a pendulum upright with the least effort, by collocation in Ipopt with a sparse Jacobian and Hessian.
//!
//! The argument is the number of points in time, each with an angle, a speed and a torque. It links to Ipopt, which is
//! `coinor-libipopt-dev` in Debian.

mod ipopt;

use std::f64::consts::PI;
use std::ffi::CString;

use anyhow::{anyhow, ensure};
use rlx_ad::{SparseMatrix, differentiate};

const DURATION: f64 = 3.0;
const MOST_TORQUE: f64 = 2.5;

#[differentiate]
fn acceleration(angle: f64, speed: f64, torque: f64) -> f64 {
    torque * (1.0 + 0.2 * angle.cos()) - angle.sin() - 0.1 * speed * (1.0 + speed * speed).sqrt()
}

fn time_step(variables: usize) -> f64 {
    DURATION / (variables / 3 - 1) as f64
}

#[differentiate]
fn effort(x: &[f64]) -> f64 {
    time_step(x.len()) * x.chunks(3).map(|point| point[2] * point[2]).sum::<f64>()
}

/// How far the trapezoidal rule misses each next angle and speed.
#[differentiate(jacobian, sparse)]
fn defects(x: &[f64]) -> Vec<f64> {
    let (half, mut defects) = (0.5 * time_step(x.len()), Vec::new());
    for pair in x.windows(6).step_by(3) {
        let pushes = acceleration(pair[0], pair[1], pair[2]) + acceleration(pair[3], pair[4], pair[5]);
        defects.push(pair[3] - pair[0] - half * (pair[1] + pair[4]));
        defects.push(pair[4] - pair[1] - half * pushes);
    }
    defects
}

#[differentiate(wrt(x), hessian, sparse)]
fn lagrangian(x: &[f64], weight: f64, multipliers: &[f64]) -> f64 {
    weight * effort(x) + defects(x).iter().zip(multipliers).map(|(defect, it)| defect * it).sum::<f64>()
}

struct SwingUp {
    jacobian: SparseMatrix,
    hessian: SparseMatrix,
}

impl SwingUp {
    fn lower_triangle(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.hessian.entries().filter(|(row, column, _)| row >= column)
    }
}

impl ipopt::Problem for SwingUp {
    fn bounds(&self) -> Vec<(f64, f64)> {
        let (free, len) = ((f64::NEG_INFINITY, f64::INFINITY), self.jacobian.cols());
        let mut bounds = [free, free, (-MOST_TORQUE, MOST_TORQUE)].repeat(len / 3);
        [(0, 0.0), (1, 0.0), (len - 3, PI), (len - 2, 0.0)].into_iter().for_each(|(at, it)| bounds[at] = (it, it));
        bounds
    }

    fn constraint_count(&self) -> usize {
        self.jacobian.rows()
    }

    fn jacobian_pattern(&self) -> Vec<(usize, usize)> {
        self.jacobian.entries().map(|(row, column, _)| (row, column)).collect()
    }

    fn hessian_pattern(&self) -> Vec<(usize, usize)> {
        self.lower_triangle().map(|(row, column, _)| (row, column)).collect()
    }

    fn objective(&mut self, x: &[f64]) -> f64 {
        effort(x)
    }

    fn gradient(&mut self, x: &[f64], gradient: &mut [f64]) {
        write_grad_effort(x, gradient);
    }

    fn constraints(&mut self, x: &[f64], values: &mut [f64]) {
        values.copy_from_slice(&defects(x));
    }

    fn jacobian(&mut self, x: &[f64], values: &mut [f64]) {
        write_sparse_jacobian_defects(x, &mut self.jacobian);
        values.copy_from_slice(self.jacobian.values());
    }

    fn hessian(&mut self, x: &[f64], weight: f64, multipliers: &[f64], values: &mut [f64]) {
        write_sparse_hessian_lagrangian(x, weight, multipliers, &mut self.hessian);
        values.copy_from_slice(&Vec::from_iter(self.lower_triangle().map(|(.., value)| value)));
    }
}

fn solve(points: usize, log: Option<&CString>) -> anyhow::Result<Vec<f64>> {
    let mut x: Vec<f64> = (0..points).flat_map(|i| [PI * i as f64 / (points - 1) as f64, 0.0, 0.0]).collect();
    // Patterns are structural, so any point and any multipliers give them.
    let jacobian = sparse_jacobian_defects(&x);
    let hessian = sparse_hessian_lagrangian(&x, 0.0, &vec![0.0; jacobian.rows()]);
    println!(
        "{} variables: {} colours for the Jacobian, {} for the Hessian",
        x.len(),
        jacobian.colours(),
        hessian.colours()
    );
    let outcome = ipopt::solve(&mut SwingUp { jacobian, hessian }, &mut x, log.map(|path| &**path));
    outcome.map_err(|status| anyhow!("Ipopt has ended with the status {status}"))?;
    Ok(x)
}

/// Where these torques really take the pendulum, by Euler's method with far shorter steps.
fn simulate(x: &[f64]) -> (f64, f64) {
    let (mut angle, mut speed, steps) = (0.0, 0.0, 1 + 3_000_000 / x.len());
    let step = time_step(x.len()) / steps as f64;
    for pair in x.windows(6).step_by(3) {
        for i in 0..steps {
            let torque = pair[2] + (pair[5] - pair[2]) * i as f64 / steps as f64;
            (angle, speed) = (angle + step * speed, speed + step * acceleration(angle, speed, torque));
        }
    }
    (angle, speed)
}

fn main() -> anyhow::Result<()> {
    let points = solvers::size(3334, 100)?;

    let log = tempfile::NamedTempFile::new()?;
    solve(8, Some(&CString::new(log.path().as_os_str().as_encoded_bytes())?))?;
    let report = std::fs::read_to_string(log)?;
    ensure!(report.contains("No errors detected by derivative checker"), "Ipopt doubts the derivatives:\n{report}");

    let x = solve(points, None)?;
    let (angle, speed) = simulate(&x);
    println!("an effort of {:.4} ends at the angle {angle:.5} and the speed {speed:.5}", effort(&x));
    ensure!((angle - PI).abs() < 0.01 && speed.abs() < 0.01, "the pendulum is not at rest upright");
    Ok(())
}
