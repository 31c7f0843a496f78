//! Indexed loops over the parameters.

use rlx_ad::differentiate;

use super::Sequence;

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], sequence: &Sequence) -> f64 {
    let n = sequence.states;
    let mut belief = vec![1.0 / n as f64; n];
    let mut log_likelihood = 0.0;
    for &symbol in &sequence.symbols {
        let mut next = vec![0.0; n];
        let mut evidence = 0.0;
        for to in 0..n {
            let mut prior = 0.0;
            for from in 0..n {
                prior += theta[to * n + from] * belief[from];
            }
            next[to] = prior * theta[(n + symbol) * n + to];
            evidence += next[to];
        }
        for to in 0..n {
            next[to] /= evidence;
        }
        log_likelihood += evidence.ln();
        belief = next;
    }
    log_likelihood
}
