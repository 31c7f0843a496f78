//! Pricing and pharmacokinetics.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn option_pricing() {
    #[derive(Clone, Copy, PartialEq)]
    enum Kind {
        Call,
        Put,
    }

    #[derive(Debug)]
    #[allow(dead_code, reason = "only `Debug` reads the payload")]
    enum PricingError {
        Volatility(f64),
        Steps,
    }

    struct Contract {
        kind: Kind,
        strike: f64,
        expiry: f64,
        american: bool,
    }

    struct Lcg(u64);

    impl Lcg {
        fn uniform(&mut self) -> f64 {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
            (self.0 >> 11) as f64 / (1u64 << 53) as f64
        }
    }

    #[differentiate]
    impl Contract {
        #[differentiate(wrt(spot))]
        fn payoff(&self, spot: f64) -> f64 {
            match self.kind {
                Kind::Call => (spot - self.strike).max(0.0),
                Kind::Put => (self.strike - spot).max(0.0),
            }
        }
        #[differentiate(wrt(spot, sigma, rate))]
        fn binomial(&self, spot: f64, sigma: f64, rate: f64, steps: usize) -> Result<f64, PricingError> {
            if sigma <= 0.0 {
                return Err(PricingError::Volatility(sigma));
            }
            let last = steps.checked_sub(1).ok_or(PricingError::Steps)?;
            let dt = self.expiry / steps as f64;
            let up = (sigma * dt.sqrt()).exp();
            let p = ((rate * dt).exp() - 1.0 / up) / (up - 1.0 / up);
            let node = |step: usize, j: usize| spot * up.powi(2 * j as i32 - step as i32);
            let mut values: Vec<_> = (0..=steps).map(|j| self.payoff(node(steps, j))).collect();
            for step in (0..=last).rev() {
                for j in 0..=step {
                    values[j] = (-rate * dt).exp() * (p * values[j + 1] + (1.0 - p) * values[j]);
                    if self.american {
                        values[j] = values[j].max(self.payoff(node(step, j)));
                    }
                }
            }
            Ok(values[0])
        }
        #[differentiate(wrt(spot, sigma))]
        fn asian(&self, spot: f64, sigma: f64, rng: &mut Lcg) -> f64 {
            let path = (0..8).scan(spot, |s, _| {
                *s *= (sigma * (rng.uniform() - 0.3)).exp();
                Some(*s)
            });
            self.payoff(path.sum::<f64>() / 8.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let put = Contract { kind: Kind::Put, strike: 105.0, expiry: 1.0, american: true };
        let call = Contract { kind: Kind::Call, strike: 90.0, ..put };
        put.binomial(x[0], x[1], x[2], 5).expect("valid") + call.asian(x[0], x[1], &mut Lcg(7))
    }

    derivatives_of_f!().match_differences(&[100.0, 0.25, 0.03]);
}

#[test]
fn pharmacokinetics() {
    use std::collections::HashMap;

    struct Subject {
        doses: Vec<(f64, f64)>,
        samples: Vec<Sample>,
        covariates: HashMap<String, f64>,
    }

    struct Sample {
        time: f64,
        level: Option<f64>,
    }

    #[derive(Differentiable)]
    struct Params {
        absorption: f64,
        elimination: f64,
        volume: f64,
        noise: f64,
    }

    #[differentiate(wrt(p))]
    fn log_likelihood(p: &Params, subject: &Subject) -> Option<f64> {
        let Params { absorption: ka, elimination: ke, .. } = *p;
        let volume = p.volume * (subject.covariates.get("weight")? / 70.0).powf(0.75);
        let level = |t: f64| -> f64 {
            subject
                .doses
                .iter()
                .take_while(|(at, _)| *at < t)
                .map(|&(at, amount)| {
                    amount * ka / (volume * (ka - ke)) * ((-ke * (t - at)).exp() - (-ka * (t - at)).exp())
                })
                .sum()
        };
        let total = subject
            .samples
            .iter()
            .filter_map(|s| Some((s.time, s.level?)))
            .map(|(t, seen)| {
                let z = (seen.ln() - level(t).ln()) / p.noise;
                -0.5 * z * z - p.noise.ln()
            })
            .sum::<f64>();
        total.is_finite().then_some(total)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let subject = Subject {
            doses: vec![(0.0, 100.0), (4.0, 50.0)],
            samples: [(1.0, Some(5.0)), (3.0, None), (6.0, Some(4.0))]
                .into_iter()
                .map(|(time, level)| Sample { time, level })
                .collect(),
            covariates: HashMap::from([("weight".to_owned(), 80.0)]),
        };
        log_likelihood(&Params { absorption: x[0], elimination: x[1], volume: x[2], noise: x[3] }, &subject)
            .unwrap_or(f64::NEG_INFINITY)
    }

    derivatives_of_f!().match_differences(&[1.1, 0.3, 12.0, 0.4]);
}
