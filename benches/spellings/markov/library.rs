//! A fold over the symbols, with iterator chains in each step.

use rlx_ad::differentiate;

use super::Sequence;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], sequence: &Sequence) -> f64 {
    let n = sequence.states;
    let (transitions, emissions) = theta.split_at(n * n);
    let start = (vec![1.0 / n as f64; n], 0.0);
    let (_, log_likelihood) = sequence.symbols.iter().fold(start, |(belief, total), &symbol| {
        let joint: Vec<f64> = transitions
            .chunks_exact(n)
            .map(|row| row.iter().zip(&belief).map(|(t, b)| t * b).sum::<f64>())
            .zip(&emissions[symbol * n..][..n])
            .map(|(prior, emission)| prior * emission)
            .collect();
        let evidence: f64 = joint.iter().sum();
        (joint.into_iter().map(|p| p / evidence).collect(), total + evidence.ln())
    });
    log_likelihood
}
