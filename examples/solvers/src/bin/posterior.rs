//! Samples the posterior of a regression with nuts-rs. No gradient but the first allocates.

use std::collections::HashMap;

use nuts_rs::rand::{Rng, SeedableRng, rngs::StdRng};
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings};
use rlx_ad::differentiate;

const DRAWS: usize = 1000;

/// A line with normal noise, under flat priors for its offset, its slope and the logarithm of the noise.
#[differentiate(wrt(position))]
fn log_density(position: &[f64], points: &[(f64, f64)]) -> f64 {
    let (offset, slope, log_noise) = (position[0], position[1], position[2]);
    let squares: f64 = points.iter().map(|(x, y)| (y - offset - slope * x).powi(2)).sum();
    -0.5 * squares * (-2.0 * log_noise).exp() - points.len() as f64 * log_noise
}

struct Posterior<'a>(&'a [(f64, f64)]);

#[derive(Debug, thiserror::Error)]
enum Never {}

impl LogpError for Never {
    fn is_recoverable(&self) -> bool {
        false
    }
}

impl HasDims for Posterior<'_> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), 3)])
    }
}

impl CpuLogpFunc for Posterior<'_> {
    type LogpError = Never;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        3
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, Never> {
        Ok(write_grad_log_density(position, self.0, gradient))
    }

    fn expand_vector<R: Rng + ?Sized>(&mut self, _: &mut R, position: &[f64]) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

fn main() -> anyhow::Result<()> {
    // Each `x` has one point 0.3 above the line and one below, so the posterior's centre is known.
    let xs = (-15..=15).map(|i| f64::from(i) / 10.0);
    let points: Vec<(f64, f64)> = xs.flat_map(|x| [-0.3, 0.3].map(|noise| (x, 1.0 + 2.0 * x + noise))).collect();

    let settings = DiagNutsSettings::default();
    let mut chain = settings.new_chain(0, CpuMath::new(Posterior(&points)), &mut StdRng::seed_from_u64(1))?;
    chain.set_position(&[0.0; 3])?;
    let draws = (0..settings.num_tune as usize + DRAWS).map(|_| Ok(chain.draw()?.0));
    let draws = draws.collect::<anyhow::Result<Vec<_>>>()?;
    let mean = |i: usize| draws.iter().rev().take(DRAWS).map(|draw| draw[i]).sum::<f64>() / DRAWS as f64;
    let (offset, slope, noise) = (mean(0), mean(1), mean(2).exp());
    println!("offset {offset:.3}, slope {slope:.3}, noise {noise:.3}");
    assert!((offset - 1.0).abs() < 0.02 && (slope - 2.0).abs() < 0.02 && (noise - 0.3).abs() < 0.02);

    let heap = allocation_counter::measure(|| {
        draws.iter().for_each(|draw| _ = Posterior(&points).logp(draw, &mut [0.0; 3]));
    });
    assert_eq!(heap.count_total, 0);
    Ok(())
}
