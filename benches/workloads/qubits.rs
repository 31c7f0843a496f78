//! An observable after 48 rotations of eight qubits: a state of one's own complex numbers, updated in place.

use std::ops::{Add, Mul};

use rlx_ad::{Differentiable, differentiate};

use super::Rng;

#[derive(Clone, Copy, Differentiable)]
struct Complex {
    re: f64,
    im: f64,
}

#[differentiate]
impl Add for Complex {
    type Output = Complex;
    fn add(self, other: Complex) -> Complex {
        Complex { re: self.re + other.re, im: self.im + other.im }
    }
}

#[differentiate]
impl Mul for Complex {
    type Output = Complex;
    fn mul(self, other: Complex) -> Complex {
        Complex { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

#[differentiate(wrt(theta), hessian)]
#[differentiate(wrt(theta), simd, name = simd_objective)]
pub fn objective(theta: &[f64], qubits: &usize) -> f64 {
    let mut state = vec![Complex { re: 0.0, im: 0.0 }; 1 << *qubits];
    state[0].re = 1.0;
    for (gate, angle) in theta.iter().enumerate() {
        let bit = 1 << (gate % *qubits);
        let (stay, flip) = (Complex { re: angle.cos(), im: 0.0 }, Complex { re: 0.0, im: -angle.sin() });
        for i in 0..state.len() {
            if i & bit == 0 {
                let (low, high) = (state[i], state[i | bit]);
                state[i] = stay * low + flip * high;
                state[i | bit] = flip * low + stay * high;
            }
        }
    }
    state.iter().enumerate().map(|(i, z)| i as f64 * (z.re * z.re + z.im * z.im)).sum()
}

pub fn input(rng: &mut Rng, scale: usize) -> (Vec<f64>, usize) {
    (rng.vec(48 * scale, 0.0, 1.0), 8)
}
