//! Log density of a Bayesian logistic regression, 10,000 rows of 32 features: mostly constant data.

use rlx_ad::differentiate;

use super::Rng;

pub struct Table {
    pub features: Vec<f64>,
    pub outcomes: Vec<f64>,
}

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], table: &Table) -> f64 {
    let mut density = -0.5 * dot(theta, theta);
    for (row, outcome) in table.features.chunks_exact(theta.len()).zip(&table.outcomes) {
        let score = dot(theta, row);
        density += outcome * score - score.exp().ln_1p();
    }
    density
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Table) {
    let features = rng.vec(10_000 * scale * 32, -1.0, 1.0);
    let outcomes = (0..10_000 * scale).map(|_| rng.uniform().round()).collect();
    (rng.vec(32, -0.5, 0.5), Table { features, outcomes })
}
