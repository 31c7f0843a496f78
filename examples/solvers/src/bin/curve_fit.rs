//! Fits a spectral line with levenberg-marquardt and a generated Jacobian.

use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use rlx_ad::differentiate;

#[differentiate]
fn line(shape: &DVector<f64>, at: f64) -> f64 {
    let (height, centre, width, floor) = (shape[0], shape[1], shape[2], shape[3]);
    floor + height / (1.0 + ((at - centre) / width).powi(2))
}

struct Fit {
    shape: DVector<f64>,
    samples: Vec<(f64, f64)>,
}

#[differentiate(wrt(shape), jacobian)]
fn misfits(shape: &DVector<f64>, samples: &[(f64, f64)]) -> DVector<f64> {
    DVector::from_fn(samples.len(), |i, _| line(shape, samples[i].0) - samples[i].1)
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Fit {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, shape: &DVector<f64>) {
        self.shape.copy_from(shape);
    }

    fn params(&self) -> DVector<f64> {
        self.shape.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(misfits(&self.shape, &self.samples))
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        Some(jacobian_misfits(&self.shape, &self.samples).into())
    }
}

fn main() {
    let truth = DVector::from_vec(vec![5.0, 0.3, 0.8, 1.0]);
    let samples = (-40..=40).map(|i| f64::from(i) / 10.0).map(|at| (at, line(&truth, at))).collect();
    let start = Fit { shape: DVector::from_vec(vec![1.0, -0.5, 1.5, 0.0]), samples };

    let (fit, report) = LevenbergMarquardt::new().minimize(start);
    println!("{:.4?} after {} evaluations", fit.shape.as_slice(), report.number_of_evaluations);

    assert!(report.termination.was_successful() && (fit.shape - truth).norm() < 1e-8);
}
