//! A model of nested vectors, whose methods return a new belief.

use rlx_ad::{Differentiable, differentiate};

use super::Sequence;

#[derive(Differentiable)]
struct Belief {
    weights: Vec<f64>,
}

#[differentiate]
impl Belief {
    fn uniform(states: usize) -> Self {
        Self { weights: vec![1.0 / states as f64; states] }
    }

    fn expectation(&self, values: &[f64]) -> f64 {
        let mut total = 0.0;
        for (weight, value) in self.weights.iter().zip(values) {
            total += weight * value;
        }
        total
    }

    /// Returns what the weights summed to.
    fn normalise(&mut self) -> f64 {
        let total: f64 = self.weights.iter().sum();
        for weight in &mut self.weights {
            *weight /= total;
        }
        total
    }
}

#[derive(Differentiable)]
struct Model {
    transitions: Vec<Vec<f64>>,
    emissions: Vec<Vec<f64>>,
}

#[differentiate]
impl Model {
    fn new(parameters: &[f64], states: usize) -> Self {
        let mut transitions: Vec<Vec<f64>> = parameters.chunks(states).map(|row| row.to_vec()).collect();
        let emissions = transitions.split_off(states);
        Self { transitions, emissions }
    }

    fn advance(&self, belief: &Belief, symbol: usize) -> Belief {
        let mut weights = Vec::with_capacity(self.transitions.len());
        for (state, arrivals) in self.transitions.iter().enumerate() {
            weights.push(belief.expectation(arrivals) * self.emissions[symbol][state]);
        }
        Belief { weights }
    }
}

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], sequence: &Sequence) -> f64 {
    let model = Model::new(theta, sequence.states);
    let mut belief = Belief::uniform(sequence.states);
    let mut log_likelihood = 0.0;
    for &symbol in &sequence.symbols {
        belief = model.advance(&belief, symbol);
        log_likelihood += belief.normalise().ln();
    }
    log_likelihood
}
