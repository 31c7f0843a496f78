//! One pass over the table: each row adds itself, weighted by its error.

use super::{add_scaled, dot};
use crate::workloads::logistic::Table;

pub fn write_grad(theta: &[f64], table: &Table, gradient: &mut [f64], _: &mut Vec<f64>) -> f64 {
    for (slope, weight) in gradient.iter_mut().zip(theta) {
        *slope = -weight;
    }
    let mut density = -0.5 * dot(theta, theta);
    for (row, outcome) in table.features.chunks_exact(theta.len()).zip(&table.outcomes) {
        let score = dot(theta, row);
        let odds = score.exp();
        density += outcome * score - odds.ln_1p();
        add_scaled(gradient, outcome - odds / (1.0 + odds), row);
    }
    density
}
