//! The log density of a logistic regression.

use reverse::Var;

use super::sum;
use crate::workloads::logistic::Table;

pub fn objective<'t>(theta: &[Var<'t>], table: &Table) -> Var<'t> {
    let mut density = -0.5 * sum(theta.iter().map(|&weight| weight * weight));
    for (row, &outcome) in table.features.chunks_exact(theta.len()).zip(&table.outcomes) {
        let score = sum(theta.iter().zip(row).map(|(&weight, &feature)| weight * feature));
        density = density + (outcome * score - score.exp().ln_1p());
    }
    density
}
