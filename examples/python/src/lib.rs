//! A Python module with an objective and its derivatives. It borrows NumPy's arrays, and NumPy takes over its vectors.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rlx_ad::differentiate;

/// How badly some log rates explain Poisson counts, plus a penalty on their jumps.
#[differentiate(wrt(levels), hessian, simd)]
fn objective(levels: &[f64], counts: &[f64], stiffness: f64) -> f64 {
    let misfit: f64 = levels.iter().zip(counts).map(|(level, count)| level.exp() - count * level).sum();
    let jumps: f64 = levels.windows(2).map(|pair| ((pair[1] - pair[0]).powi(2) + 0.01).sqrt()).sum();
    misfit + stiffness * jumps
}

type Borrowed<'py> = PyReadonlyArray1<'py, f64>;
type Array<'py> = Bound<'py, PyArray1<f64>>;

/// The memory of `array`, which has to be contiguous and as long as `counts`.
fn numbers<'a>(array: &'a Borrowed, counts: &[f64]) -> PyResult<&'a [f64]> {
    let numbers = array.as_slice()?;
    if numbers.len() != counts.len() {
        return Err(PyValueError::new_err(format!("got {} numbers for {} counts", numbers.len(), counts.len())));
    }
    Ok(numbers)
}

/// The objective at `levels`.
#[pyfunction]
fn value(levels: Borrowed, counts: Borrowed, stiffness: f64) -> PyResult<f64> {
    let counts = counts.as_slice()?;
    Ok(objective(numbers(&levels, counts)?, counts, stiffness))
}

/// The objective at `levels`, and its gradient.
#[pyfunction]
fn value_and_gradient<'py>(levels: Borrowed<'py>, counts: Borrowed, stiffness: f64) -> PyResult<(f64, Array<'py>)> {
    let counts = counts.as_slice()?;
    let (value, gradient) = value_and_grad_objective(numbers(&levels, counts)?, counts, stiffness);
    Ok((value, gradient.into_pyarray(levels.py())))
}

/// The objective's Hessian at `levels`, times `direction`.
#[pyfunction]
fn hessian_product<'py>(
    levels: Borrowed<'py>,
    direction: Borrowed,
    counts: Borrowed,
    stiffness: f64,
) -> PyResult<Array<'py>> {
    let counts = counts.as_slice()?;
    let product = hvp_objective(numbers(&levels, counts)?, counts, stiffness, numbers(&direction, counts)?);
    Ok(product.into_pyarray(levels.py()))
}

#[pymodule]
mod smoothing {
    #[pymodule_export]
    use super::{hessian_product, value, value_and_gradient};
}
