//! Fits a struct of parameters with argmin's L-BFGS.

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS};
use rlx_ad::{Differentiable, Parameters, differentiate};

/// A damped wave on a polynomial.
#[derive(Clone, Debug, Differentiable)]
struct Model {
    amplitude: f64,
    damping: f64,
    frequency: f64,
    baseline: Vec<f64>,
}

#[differentiate]
impl Model {
    fn at(&self, time: f64) -> f64 {
        let baseline = self.baseline.iter().rev().fold(0.0, |sum, coefficient| sum * time + coefficient);
        baseline + self.amplitude * (-self.damping * time).exp() * (self.frequency * time).cos()
    }

    #[differentiate(wrt(self))]
    fn loss(&self, samples: &[(f64, f64)]) -> f64 {
        samples.iter().map(|&(time, height)| (self.at(time) - height).powi(2)).sum()
    }
}

struct Fit {
    start: Model,
    samples: Vec<(f64, f64)>,
}

impl CostFunction for &Fit {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, flat: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.start.with_flat(flat).loss(&self.samples))
    }
}

impl Gradient for &Fit {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, flat: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.start.with_flat(flat).grad_loss(&self.samples).to_flat())
    }
}

fn main() -> Result<(), Error> {
    let truth = Model { amplitude: 2.0, damping: 0.4, frequency: 3.0, baseline: vec![0.5, -0.2] };
    let fit = Fit {
        start: Model { amplitude: 1.0, damping: 1.0, frequency: 2.5, baseline: vec![0.0, 0.0] },
        samples: (0..80).map(|i| f64::from(i) / 20.0).map(|time| (time, truth.at(time))).collect(),
    };

    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 7);
    let run = Executor::new(&fit, solver).configure(|state| state.param(fit.start.to_flat()).max_iters(200)).run()?;
    let best = run.state.best_param.expect("the start counts as a result");
    println!("{:.4?} after {} iterations", fit.start.with_flat(&best), run.state.iter);

    assert!(best.iter().zip(truth.to_flat()).all(|(found, wanted)| (found - wanted).abs() < 1e-6));
    Ok(())
}
