//! Indexing, dereferencing and conversions that the derivative cannot follow.

use std::ops::{Deref, Index};

use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable)]
struct Grid([f64; 2]);

impl Index<usize> for Grid {
    type Output = f64;
    fn index(&self, i: usize) -> &f64 {
        &self.0[1 - i]
    }
}

#[differentiate]
fn plain_index(grid: &Grid) -> f64 {
    grid[0].sin()
}

#[derive(Differentiable)]
struct Metres(f64);

impl Deref for Metres {
    type Target = f64;
    fn deref(&self) -> &f64 {
        &self.0
    }
}

#[differentiate]
fn plain_deref(length: Metres) -> f64 {
    *length * 2.0
}

#[derive(Differentiable)]
struct Inner {
    v: f64,
}

#[differentiate]
impl Inner {
    fn energy(&self) -> f64 {
        self.v * self.v
    }
}

#[derive(Differentiable)]
struct Outer(Inner);

#[differentiate]
impl Deref for Outer {
    type Target = Inner;
    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl Outer {
    fn energy(&self) -> f64 {
        self.0.v.powi(3)
    }
}

#[differentiate]
fn hidden_method(outer: &Outer) -> f64 {
    outer.energy()
}

#[differentiate]
fn first(x: &[f64]) -> f64 {
    x[0]
}

#[differentiate]
fn long_conversion(x: Box<Box<Vec<f64>>>) -> f64 {
    first(&x)
}

#[differentiate]
fn index_by_bounds(x: &[f64]) -> f64 {
    x[(std::ops::Bound::Excluded(0), std::ops::Bound::Unbounded)][0]
}

#[derive(Clone, Copy)]
struct Row(usize);

impl std::ops::Mul<usize> for Row {
    type Output = usize;
    fn mul(self, len: usize) -> usize {
        self.0 * len
    }
}

#[differentiate]
fn index_by_own_operator(x: &[f64]) -> f64 {
    let row = Row(1);
    (0..2).map(|column| x[row * 2 + column]).sum()
}

#[differentiate]
fn generic_deref<P: Deref<Target = f64>>(pointer: P) -> f64 {
    *pointer * 2.0
}

#[derive(Differentiable)]
struct Samples(Vec<f64>);

impl Samples {
    fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>> {
        self.0.iter().rev()
    }
}

#[differentiate]
fn own_iter(samples: &Samples) -> f64 {
    samples.iter().fold(0.0, |s, v| s * 0.5 + v)
}

#[differentiate]
fn reference_to_a_slice(x: &[f64]) -> f64 {
    let [_, rest @ ..] = *x.first_chunk::<3>().unwrap();
    rest[0]
}

fn main() {}
