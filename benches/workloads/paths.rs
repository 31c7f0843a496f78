//! Monte Carlo price of a smoothed Asian option, 2000 paths of 50 steps, with one volatility a step.

use rlx_ad::differentiate;

use super::Rng;

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], shocks: &Vec<f64>) -> f64 {
    let (spot, rate, volatility) = (theta[0] + 0.8, theta[1], &theta[2..]);
    let dt = 1.0 / volatility.len() as f64;
    let mut payoff = 0.0;
    for path in shocks.chunks(volatility.len()) {
        let (mut price, mut mean) = (spot, 0.0);
        for (sigma, z) in volatility.iter().zip(path) {
            price *= ((rate - 0.5 * sigma * sigma) * dt + sigma * dt.sqrt() * z).exp();
            mean += price * dt;
        }
        payoff += 0.5 * (mean - 1.0 + ((mean - 1.0).powi(2) + 1e-4).sqrt());
    }
    (-rate).exp() * payoff / 2000.0
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, Vec<f64>) {
    (rng.vec(52, 0.1, 0.3), rng.vec(100_000 * scale, -1.7, 1.7))
}
