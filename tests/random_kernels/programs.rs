//! Random kernels against their scalar derivatives. `RLX_FIRST_SEED` and `RLX_KERNELS` choose others, or more.

#![allow(warnings, clippy::all)]

#[macro_use]
#[path = "../kernels/check.rs"]
mod check;

use rlx_ad::{Differentiable, differentiate};

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiate]
impl std::ops::Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x, y: (self.y + other.y).sin() }
    }
}

#[differentiate]
impl Point {
    fn dot(self, other: Point) -> f64 {
        self.x * other.x + self.y * other.y
    }

    fn turn(&mut self, by: f64) {
        if by > 0.5 {
            return;
        }
        (self.x, self.y) = (self.y * by.cos(), self.x + by);
    }
}

#[differentiate]
fn settle(x: &mut f64, weights: &[f64]) -> f64 {
    for (at, weight) in weights.iter().enumerate() {
        if *x * weight > 0.4 {
            return at as f64 * weight;
        }
        *x = (*x + weight).sin();
    }
    *x
}

#[differentiate]
fn first_above(x: f64, weights: &[f64]) -> Option<f64> {
    Some(weights.iter().find(|weight| **weight > x)? * x.cos())
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
