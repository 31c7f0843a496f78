//! Fits a logistic regression to data that is spread over the ranks, and checks each gradient against one process.
//!
//! `mpirun -n 2 target/release/likelihood [rows]`, after `cargo build --release --package ranks`.

use approx::assert_relative_eq;
use ranks::report;
use rlx_ad::special::{sigmoid, softplus};
use rlx_ad::{Differentiable, Parameters, Ranks, differentiate};

const FEATURES: usize = 32;

#[derive(Clone, Differentiable)]
struct Model {
    weights: Vec<f64>,
    bias: f64,
}

struct Row {
    features: [f64; FEATURES],
    outcome: f64,
}

#[differentiate(wrt(model))]
fn misfit(model: &Model, rows: &[Row]) -> f64 {
    let mut total = 0.0;
    for row in rows {
        let logit = model.bias + model.weights.iter().zip(&row.features).map(|(w, x)| w * x).sum::<f64>();
        total += softplus(logit) - row.outcome * logit;
    }
    total
}

#[differentiate]
fn penalty(model: &Model) -> f64 {
    model.weights.iter().map(|w| w * w).sum::<f64>() / 2.0
}

/// Rank 0 has the model, and gets its gradient.
#[differentiate(wrt(model), hessian)]
fn loss(model: &Model, rows: &[Row], ranks: &mut Ranks) -> f64 {
    let model = ranks.broadcast(model.clone(), 0);
    ranks.sum(misfit(&model, rows)) + penalty(&model)
}

#[differentiate(wrt(model), hessian)]
fn loss_alone(model: &Model, rows: &[Row]) -> f64 {
    misfit(model, rows) + penalty(model)
}

/// Only the first feature matters, with a weight of two.
fn row(index: usize) -> Row {
    let mut random = fastrand::Rng::with_seed(index as u64);
    let features: [f64; FEATURES] = std::array::from_fn(|_| 2.0 * random.f64() - 1.0);
    Row { outcome: f64::from(random.f64() < sigmoid(2.0 * features[0])), features }
}

fn main() {
    let count = std::env::args().nth(1).map_or(400_000, |count| count.parse().expect("a number of rows"));
    let mut ranks = Ranks::world();
    let own: Vec<Row> = (ranks.rank()..count).step_by(ranks.size()).map(row).collect();
    let all: Vec<Row> = if ranks.rank() == 0 { (0..count).map(row).collect() } else { Vec::new() };

    let mut model = Model { weights: vec![0.0; FEATURES], bias: 0.0 };
    for _ in 0..30 {
        let gradient = grad_loss(&model, &own, &mut ranks);
        if ranks.rank() == 0 {
            let expected = grad_loss_alone(&model, &all).to_flat();
            assert_relative_eq!(gradient.to_flat()[..], expected[..], epsilon = 1e-12 * count as f64);
        }
        model.step(-4.0 / count as f64, &gradient);
    }

    let direction = grad_penalty(&model);
    let curvature = hvp_loss(&model, &own, &mut ranks, &direction).to_flat();
    if ranks.rank() == 0 {
        let expected = hvp_loss_alone(&model, &all, &direction).to_flat();
        assert_relative_eq!(curvature[..], expected[..], epsilon = 1e-12 * count as f64);
        let gradient = grad_loss_alone(&model, &all).to_flat();
        assert!(gradient.iter().all(|slope| slope.abs() < 1e-4 * count as f64), "the fit has not converged");
        println!("the first weight is {:.3}", model.weights[0]);
    }
    report(&mut ranks, "function", |ranks| loss(&model, &own, ranks));
    report(&mut ranks, "gradient", |ranks| grad_loss(&model, &own, ranks));
}
