//! Shading, filters and neural networks.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn shader() {
    type Float = f64;
    type Rgb = [Float; 3];

    #[derive(Differentiable)]
    enum Sdf {
        Sphere { centre: Rgb, radius: Float },
        Floor(Float),
        Blend(Box<Sdf>, Box<Sdf>, Float),
    }

    #[differentiate]
    fn smoothstep(low: Float, high: Float, v: Float) -> Float {
        let t = ((v - low) / (high - low)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }

    #[differentiate]
    fn mix(a: Float, b: Float, t: Float) -> Float {
        a.mul_add(1.0 - t, b * t)
    }

    #[differentiate]
    impl Sdf {
        fn distance(&self, p: Rgb) -> Float {
            use Sdf::*;
            match *self {
                Sphere { ref centre, radius } => {
                    p.iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum::<Float>().sqrt() - radius
                }
                Floor(height) => p[1] - height,
                Blend(ref a, ref b, k) => {
                    let (a, b) = (a.distance(p), b.distance(p));
                    let h = (0.5 + 0.5 * (b - a) / k).clamp(0.0, 1.0);
                    mix(b, a, h) - k * h * (1.0 - h)
                }
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let scene = Sdf::Blend(
            Box::new(Sdf::Sphere { centre: [0.0, x[1], 3.0], radius: x[0] }),
            Box::new(Sdf::Floor(-1.0)),
            x[2],
        );
        let mut t: Float = 0.0;
        for _ in 0..12 {
            t += scene.distance([0.1, -0.1, 1.0].map(|d| d * t));
        }
        smoothstep(0.0, 5.0, t).powf(1.0 / 2.2)
    }

    derivatives_of_f!().match_differences(&[0.7, 0.25, 0.4]);
}

#[test]
fn kalman_filter() {
    use std::ops::{Index, IndexMut, Mul};

    #[derive(Clone, Copy, Differentiable)]
    struct Matrix<const R: usize, const C: usize>([[f64; C]; R]);

    #[differentiate]
    impl<const R: usize, const C: usize> Index<(usize, usize)> for Matrix<R, C> {
        type Output = f64;
        fn index(&self, (r, c): (usize, usize)) -> &f64 {
            &self.0[r][c]
        }
    }

    #[differentiate]
    impl<const R: usize, const C: usize> IndexMut<(usize, usize)> for Matrix<R, C> {
        fn index_mut(&mut self, (r, c): (usize, usize)) -> &mut f64 {
            &mut self.0[r][c]
        }
    }

    #[differentiate]
    impl<const R: usize, const K: usize, const C: usize> Mul<Matrix<K, C>> for Matrix<R, K> {
        type Output = Matrix<R, C>;
        fn mul(self, o: Matrix<K, C>) -> Self::Output {
            let mut out = Matrix([[0.0; C]; R]);
            for r in 0..R {
                for c in 0..C {
                    out[(r, c)] = (0..K).map(|k| self[(r, k)] * o[(k, c)]).sum();
                }
            }
            out
        }
    }

    #[differentiate]
    impl<const R: usize, const C: usize> Matrix<R, C> {
        fn transpose(&self) -> Matrix<C, R> {
            Matrix(std::array::from_fn(|c| std::array::from_fn(|r| self.0[r][c])))
        }
        fn plus(mut self, k: f64, o: &Self) -> Self {
            for (a, b) in self.0.iter_mut().flatten().zip(o.0.iter().flatten()) {
                *a += k * b;
            }
            self
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (step, sensor) = (Matrix([[1.0, 1.0], [0.0, x[2]]]), Matrix([[1.0, 0.0]]));
        let (mut state, mut spread) = (Matrix([[0.0], [1.0]]), Matrix([[1.0, 0.0], [0.0, 1.0]]));
        let mut likelihood = 0.0;
        for reading in [Some(1.2), None, Some(2.7), Some(3.1)] {
            state = step * state;
            spread = (step * spread * step.transpose()).plus(x[0], &Matrix([[0.25, 0.5], [0.5, 1.0]]));
            let Some(reading) = reading else { continue };
            let surprise = reading - (sensor * state)[(0, 0)];
            let variance = (sensor * spread * sensor.transpose())[(0, 0)] + x[1];
            let gain = spread * sensor.transpose();
            state = state.plus(surprise / variance, &gain);
            spread = spread.plus(-1.0 / variance, &(gain * gain.transpose()));
            likelihood -= 0.5 * (variance.ln() + surprise * surprise / variance);
        }
        likelihood
    }

    derivatives_of_f!().match_differences(&[0.3, 0.5, 0.9]);
}

#[test]
fn neural_network() {
    #[derive(Clone, Copy)]
    enum Activation {
        Tanh,
        LeakyRelu(f64),
    }

    #[derive(Differentiable)]
    struct Dense<'a> {
        weights: &'a [f64],
        bias: &'a [f64],
        #[differentiable(skip)]
        activation: Activation,
    }

    #[differentiate]
    impl<'a> Dense<'a> {
        #[differentiate(wrt(params))]
        fn take(params: &mut &'a [f64], inputs: usize, outputs: usize, activation: Activation) -> Self {
            let (weights, rest) = params.split_at(inputs * outputs);
            let (bias, rest) = rest.split_at(outputs);
            *params = rest;
            Dense { weights, bias, activation }
        }
        fn forward(&self, input: &[f64]) -> Vec<f64> {
            self.weights
                .chunks_exact(input.len())
                .zip(self.bias)
                .map(|(row, b)| row.iter().zip(input).fold(*b, |sum, (w, v)| sum + w * v))
                .map(|z| match self.activation {
                    Activation::Tanh => z.tanh(),
                    Activation::LeakyRelu(slope) if z < 0.0 => slope * z,
                    _ => z,
                })
                .collect()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut params = x;
        let layers = [
            Dense::take(&mut params, 2, 2, Activation::Tanh),
            Dense::take(&mut params, 2, 2, Activation::LeakyRelu(0.1)),
        ];
        let logits = layers.iter().fold(vec![0.5, -1.0], |signal, layer| layer.forward(&signal));
        let top = logits.iter().cloned().fold(f64::MIN, f64::max);
        logits.iter().map(|z| (z - top).exp()).sum::<f64>().ln() + top - logits[1]
    }

    derivatives_of_f!().match_differences(&[0.3, -0.5, 0.9, 0.2, 0.7, -0.1, 0.4, 0.6, -0.8, 0.1, 0.5, -0.3]);
}

#[test]
fn audio_filter() {
    #[differentiate]
    trait Processor {
        fn tick(&mut self, sample: f64) -> f64;
        fn process(&mut self, block: &mut [f64]) {
            for sample in block {
                *sample = self.tick(*sample);
            }
        }
    }

    #[derive(Default, Differentiable)]
    struct Biquad {
        b: [f64; 3],
        a: [f64; 2],
        memory: [f64; 2],
    }

    #[differentiate]
    impl Biquad {
        fn low_pass(w: f64, q: f64) -> Biquad {
            let alpha = w.sin() / (2.0 * q);
            let scale = (1.0 + alpha).recip();
            Biquad {
                b: [0.5, 1.0, 0.5].map(|k| k * (1.0 - w.cos()) * scale),
                a: [-2.0 * w.cos() * scale, (1.0 - alpha) * scale],
                ..Default::default()
            }
        }
    }

    #[differentiate]
    impl Processor for Biquad {
        fn tick(&mut self, sample: f64) -> f64 {
            let Self { b: [b0, b1, b2], a: [a1, a2], memory } = self;
            let out = *b0 * sample + memory[0];
            *memory = [*b1 * sample - *a1 * out + memory[1], *b2 * sample - *a2 * out];
            out
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut block: Vec<f64> = (0..16).map(|i| (i as f64 * 0.7).sin()).collect();
        Biquad::low_pass(x[0], x[1]).process(&mut block);
        block.iter().map(|s| s * s).sum()
    }

    derivatives_of_f!().match_differences(&[0.2, 0.9]);
}
