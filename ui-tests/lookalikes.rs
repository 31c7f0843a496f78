//! Types that have a method or an operator of std, but are not the type that it is supported for.

use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable, Clone, Copy)]
struct Metres(f64);

impl std::iter::Sum for Metres {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        Self(items.map(|it| it.0).sum())
    }
}

impl Metres {
    fn map(self, g: impl Fn(f64) -> f64) -> f64 {
        g(self.0)
    }
    fn and_then(self, g: impl Fn(f64) -> Option<f64>) -> Option<f64> {
        g(self.0)
    }
}

#[differentiate]
impl std::ops::Add for Metres {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[differentiate]
fn own_sum(x: &[f64]) -> f64 {
    x.iter().map(|&v| Metres(v)).sum::<Metres>().0
}

#[differentiate]
fn own_map(length: Metres, k: f64) -> f64 {
    length.map(|v| v * k)
}

#[differentiate]
fn own_and_then(length: Metres, k: f64) -> Option<f64> {
    length.and_then(|v| Some(v * k))
}

#[differentiate]
fn range_of_letters(x: f64, first: char) -> f64 {
    let mut p = x;
    for _ in first..'z' {
        p *= x;
    }
    p
}

#[derive(Differentiable)]
struct Signal(Vec<f64>);

impl Signal {
    fn iter(&self) -> std::vec::IntoIter<f64> {
        self.0.clone().into_iter()
    }
    fn windows(&self, len: usize) -> std::slice::Windows<'_, f64> {
        self.0.windows(len + 1)
    }
}

#[differentiate]
fn own_windows(signal: &Signal) -> f64 {
    signal.windows(1).map(|w| w[0] * w[1]).sum()
}

impl Metres {
    fn into_iter(self) -> Self {
        self
    }
    fn skip(self) -> Self {
        self
    }
    fn sum(self, start: f64) -> f64 {
        start + self.0
    }
}

#[differentiate]
fn own_iterator(length: Metres) -> f64 {
    length.into_iter().skip().sum(1.0)
}

fn main() {}
