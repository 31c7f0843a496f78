//! Iterators that are not supported on values that depend on an input.

use rlx_ad::differentiate;

fn plain_total(items: impl Iterator<Item = f64>) -> f64 {
    items.sum()
}

#[differentiate]
fn handed_on(x: &[f64]) -> f64 {
    plain_total(x.iter().map(|v| v * v))
}

#[differentiate]
fn other_collection(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).collect::<std::collections::LinkedList<f64>>().into_iter().sum()
}

#[differentiate]
fn unknown_source(x: f64) -> f64 {
    std::iter::once_with(|| x * x).sum()
}

#[differentiate]
fn zipped(x: &[f64]) -> f64 {
    let mut k = 1.0;
    x.iter()
        .filter(|v| **v > 0.0)
        .zip(x.iter().filter_map(|v| {
            k *= v;
            Some(k)
        }))
        .map(|(a, b)| a * b)
        .sum()
}

#[differentiate]
fn drained(mut x: Vec<f64>) -> f64 {
    let range = 0..2;
    x.drain(range).sum()
}

#[differentiate]
fn order_with_effects(mut x: Vec<f64>) -> f64 {
    let mut seen = 0.0;
    x.sort_by(|a, b| {
        seen += a;
        a.total_cmp(b)
    });
    seen
}

fn main() {}
