//! Finds the conductivity of each cell of a plate from its temperatures. faer's sparse Cholesky solves for those, and
//! once more, with the same factors, for the gradient.
//!
//! The argument is the number of cells along a side.

use anyhow::ensure;
use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS};
use faer::sparse::{SparseColMat, linalg::solvers::Llt};
use faer::{ColRef, Side, linalg::solvers::Solve};
use rlx_ad::{VectorSpace, constant, differentiate, linear_solve};

/// The heat that leaves each cell. The edge of the plate is at zero.
#[differentiate]
#[differentiate(wrt(temperature), jacobian, sparse, name = stiffness)]
fn outflow(conductivity: &[f64], temperature: &[f64]) -> Vec<f64> {
    let (side, mut outflow) = (temperature.len().isqrt(), vec![0.0; temperature.len()]);
    for cell in 0..temperature.len() {
        for (position, next) in [(cell % side, cell + 1), (cell / side, cell + side)] {
            if position == 0 || position + 1 == side {
                outflow[cell] += 2.0 * conductivity[cell] * temperature[cell];
            }
            if position + 1 < side {
                let flow = 0.5 * (conductivity[cell] + conductivity[next]) * (temperature[cell] - temperature[next]);
                outflow[cell] += flow;
                outflow[next] -= flow;
            }
        }
    }
    outflow
}

/// The matrix of a linear function is its Jacobian.
fn factorise(conductivity: &[f64]) -> Llt<usize, f64> {
    let matrix: SparseColMat<usize, f64> =
        sparse_jacobian_stiffness(conductivity, &vec![0.0; conductivity.len()]).into();
    matrix.sp_cholesky(Side::Lower).expect("a positive conductivity gives a positive definite matrix")
}

/// The steady state under even heating.
#[differentiate]
fn temperatures(ln_conductivity: &[f64]) -> Vec<f64> {
    let conductivity: Vec<f64> = ln_conductivity.iter().map(|it| it.exp()).collect();
    let (factors, cells) = (constant(factorise(&conductivity)), conductivity.len());
    linear_solve(&conductivity[..], &vec![10.0 / cells as f64; cells], outflow, move |right, _| {
        factors.solve(ColRef::from_slice(right)).iter().copied().collect()
    })
}

#[differentiate(wrt(ln_conductivity))]
fn misfit(ln_conductivity: &[f64], measured: &[f64]) -> f64 {
    temperatures(ln_conductivity).iter().zip(measured).map(|(own, measured)| (own - measured).powi(2)).sum()
}

struct Measured(Vec<f64>);

impl CostFunction for &Measured {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, ln_conductivity: &Vec<f64>) -> Result<f64, Error> {
        Ok(misfit(ln_conductivity, &self.0))
    }
}

impl Gradient for &Measured {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, ln_conductivity: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(grad_misfit(ln_conductivity, &self.0))
    }
}

fn main() -> anyhow::Result<()> {
    let side = solvers::size(300, 12)?;
    let place = |position: usize| (position as f64 + 0.5) / side as f64;
    let inclusion = |x: f64, y: f64| (-((x - 0.25).powi(2) + (y - 0.4).powi(2)) / 0.02).exp();
    let truth: Vec<f64> = (0..side * side).map(|cell| inclusion(place(cell % side), place(cell / side))).collect();
    let (measured, start) = (Measured(temperatures(&truth)), vec![0.0; truth.len()]);

    let along = |step: f64| misfit(&truth.clone().scaled(step), &measured.0);
    let (slope, difference) = (grad_misfit(&start, &measured.0).dot(&truth), (along(1e-4) - along(-1e-4)) / 2e-4);
    ensure!((slope / difference - 1.0).abs() < 1e-6, "the slope is {slope}, but differences give {difference}");

    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 10);
    let run = Executor::new(&measured, solver).configure(|state| state.param(start).max_iters(25)).run()?;
    let left = run.state.best_cost / along(0.0);
    let error = run.state.best_param.expect("the start counts as a result").minus(&truth).norm() / truth.norm();
    println!(
        "{} unknowns: {left:.1e} of the misfit is left, and {error:.2} of the error in the conductivity",
        truth.len()
    );
    ensure!(left < 5e-3 && error < 0.5, "the inclusion has not been found");
    Ok(())
}
