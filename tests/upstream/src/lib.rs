//! Annotated items that another crate differentiates through, without seeing their source or their private parts.

#![no_std]

use core::ops::Add;

use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

/// `ln(1 + e^x)`, squared.
#[differentiate]
pub fn squared_softplus(x: f64) -> f64 {
    softplus(x) * softplus(x)
}

#[differentiate]
fn softplus(x: f64) -> f64 {
    x.exp().ln_1p()
}

/// Replaces each element by the product of those up to it.
#[differentiate]
pub fn running_product<T: Float>(values: &mut [T]) {
    for i in 1..values.len() {
        values[i] = values[i] * values[i - 1];
    }
}

/// A spring, whose fields are private.
#[derive(Clone, Copy, Differentiable)]
pub struct Spring {
    stiffness: f64,
}

#[differentiate]
impl Spring {
    /// A spring with this stiffness.
    pub fn new(stiffness: f64) -> Self {
        Self { stiffness }
    }

    /// The energy at an extension.
    pub fn energy(&self, extension: f64) -> f64 {
        0.5 * self.stiffness * extension * extension
    }
}

#[differentiate]
impl Add for Spring {
    type Output = Spring;

    fn add(self, parallel: Spring) -> Spring {
        Spring { stiffness: self.stiffness + parallel.stiffness }
    }
}
