//! Solves Robertson's stiff kinetics with diffsol, and finds how the solution depends on the rate constants.

use diffsol::{DenseMatrix, FaerSparseLU, FaerSparseMat, OdeBuilder, OdeEquations};
use diffsol::{NonLinearOpJacobian, SensitivitiesOdeSolverMethod};
use rlx_ad::differentiate;

#[differentiate(wrt(state), outputs(change), name = by_state)]
#[differentiate(wrt(rates), outputs(change), name = by_rates)]
fn kinetics(state: &[f64], rates: &[f64], _time: f64, change: &mut [f64]) {
    let flows = [rates[0] * state[0], rates[1] * state[1] * state[2], rates[2] * state[1].powi(2)];
    change.copy_from_slice(&[flows[1] - flows[0], flows[0] - flows[1] - flows[2], flows[2]]);
}

/// What is left of the first species at time 40, and its derivative for each rate.
fn solve(rates: [f64; 3]) -> anyhow::Result<(f64, Vec<f64>)> {
    let problem = OdeBuilder::<FaerSparseMat<f64>>::new()
        .p(rates)
        .rtol(1e-8)
        .atol([1e-12])
        .rhs_sens_implicit(kinetics, jvp_only_by_state, jvp_only_by_rates)
        .init_sens(|_, _, state| state.copy_from_slice(&[1.0, 0.0, 0.0]), |_, _, _, tangent| tangent.fill(0.0), 3)
        .build()?;

    // diffsol has probed with NaN tangents. Only the middle species drives the last one.
    let pattern = problem.eqn.rhs().jacobian_sparsity().expect("the matrix is sparse");
    assert_eq!([0, 1, 2].map(|column| pattern.row_idx_of_col_raw(column)), [&[0, 1][..], &[0, 1, 2], &[0, 1]]);

    let (states, slopes, _) = problem.bdf_sens::<FaerSparseLU<f64>>()?.solve_dense_sensitivities(&[40.0])?;
    Ok((states.get_index(0, 0), slopes.iter().map(|slope| slope.get_index(0, 0)).collect()))
}

fn main() -> anyhow::Result<()> {
    let rates = [0.04, 1e4, 3e7];
    let (left, slopes) = solve(rates)?;
    println!("{left:.6} is left, with the slopes {slopes:?}");
    assert!((left - 0.715_827).abs() < 1e-6);

    for (i, slope) in slopes.into_iter().enumerate() {
        let scaled = |factor: f64| std::array::from_fn(|j| if j == i { factor * rates[j] } else { rates[j] });
        let difference = (solve(scaled(1.001))?.0 - solve(scaled(0.999))?.0) / (0.002 * rates[i]);
        assert!((slope / difference - 1.0).abs() < 1e-3);
    }
    Ok(())
}
