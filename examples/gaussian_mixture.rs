//! Fits a mixture of three Gaussians to samples by gradient descent.
//!
//! Run it with `cargo run --release --example gaussian_mixture`.

use std::f64::consts::TAU;

use rlx_ad::{Differentiable, differentiate};

/// The weight, mean and standard deviation of each Gaussian that the samples come from.
const TRUTH: [(f64, f64, f64); 3] = [(0.2, -3.0, 0.5), (0.5, 0.0, 1.0), (0.3, 4.0, 0.8)];
const SAMPLES: f64 = 20_000.0;
const STEPS: usize = 400;
const LEARNING_RATE: f64 = 0.5;

/// Logarithms keep the weight and the deviation positive, wherever the descent goes.
#[derive(Differentiable)]
struct Gaussian {
    log_weight: f64,
    mean: f64,
    log_deviation: f64,
}

#[differentiate]
fn total_weight(mixture: &[Gaussian]) -> f64 {
    mixture.iter().map(|gaussian| gaussian.log_weight.exp()).sum()
}

/// The mean negative log-likelihood of the samples.
#[differentiate(wrt(mixture), simd)]
fn loss(mixture: &[Gaussian], samples: &[f64]) -> f64 {
    let mut densities = vec![0.0; samples.len()];
    for gaussian in mixture {
        let (mean, sharpness) = (gaussian.mean, (-gaussian.log_deviation).exp());
        let height = gaussian.log_weight.exp() * sharpness / TAU.sqrt();
        for (density, sample) in densities.iter_mut().zip(samples) {
            let z = (sample - mean) * sharpness;
            *density += height * (-0.5 * z * z).exp();
        }
    }
    let log_likelihood: f64 = densities.iter().map(|density| density.ln()).sum();
    total_weight(mixture).ln() - log_likelihood / samples.len() as f64
}

/// Draws from [`TRUTH`] by the Box-Muller transform, with a fixed seed.
fn draw_samples() -> Vec<f64> {
    let mut state = 1_u64;
    let mut uniform = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((state >> 11) + 1) as f64 / (1_u64 << 53) as f64
    };
    let mut samples = Vec::new();
    for (weight, mean, deviation) in TRUTH {
        for _ in 0..(weight * SAMPLES) as usize {
            samples.push(mean + deviation * (-2.0 * uniform().ln()).sqrt() * (TAU * uniform()).cos());
        }
    }
    samples
}

fn main() {
    let samples = draw_samples();
    let mut mixture = [-2.0, 1.0, 2.0].map(|mean| Gaussian { log_weight: 0.0, mean, log_deviation: 0.0 });
    println!("Fitting {} samples; instruction set: {}", samples.len(), rlx_ad::instruction_set());

    for step in 0..=STEPS {
        let (value, gradient) = value_and_grad_loss(&mixture, &samples);
        if step % 50 == 0 {
            println!("step {step:3}  loss {value:.6}");
        }
        for (gaussian, slope) in mixture.iter_mut().zip(gradient) {
            gaussian.log_weight -= LEARNING_RATE * slope.log_weight;
            gaussian.mean -= LEARNING_RATE * slope.mean;
            gaussian.log_deviation -= LEARNING_RATE * slope.log_deviation;
        }
    }

    println!("\nfitted (true):");
    for (gaussian, (true_weight, true_mean, true_deviation)) in mixture.iter().zip(TRUTH) {
        let weight = gaussian.log_weight.exp() / total_weight(&mixture);
        let (mean, deviation) = (gaussian.mean, gaussian.log_deviation.exp());
        println!(
            "weight {weight:.3} ({true_weight:.1})  mean {mean:6.3} ({true_mean:4.1})  \
             deviation {deviation:.3} ({true_deviation:.1})"
        );
        let errors = [weight - true_weight, mean - true_mean, deviation - true_deviation];
        assert!(errors.iter().all(|error| error.abs() < 0.05), "the fit is further off than sampling explains");
    }
}
