//! The kernels that are timed, and their inputs. `jax_peer.py` has the same.

use num_traits::{Float, NumCast};
use rlx_ad::differentiate;

pub const ITEMS: usize = 1 << 20;

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
#[differentiate]
fn normal<T: Float>(x: T) -> T {
    let real = |value: f64| T::from(value).unwrap();
    let t = (T::one() + real(0.2316419) * x.abs()).recip();
    let mut series = real(1.330274429);
    for coefficient in [-1.821255978, 1.781477937, -0.356563782, 0.319381530] {
        series = series * t + real(coefficient);
    }
    let tail = real(0.3989422804014327) * (real(-0.5) * x * x).exp() * series * t;
    if x < T::zero() { tail } else { T::one() - tail }
}

/// The Black–Scholes price of a call.
#[differentiate(batch, name = exact_price)]
#[cfg_attr(feature = "gpu", differentiate(batch, simd, gpu))]
#[cfg_attr(not(feature = "gpu"), differentiate(batch, simd))]
pub fn price<T: Float>(spot: T, strike: T, time: T, rate: T, volatility: T) -> T {
    let spread = volatility * time.sqrt();
    let d = ((spot / strike).ln() + rate * time) / spread + T::from(0.5).unwrap() * spread;
    spot * normal(d) - strike * (-rate * time).exp() * normal(d - spread)
}

/// The squared error of a damped wave with four shared parameters.
#[differentiate(wrt(wave), batch, name = exact_misfit)]
#[cfg_attr(feature = "gpu", differentiate(wrt(wave), batch, simd, gpu))]
#[cfg_attr(not(feature = "gpu"), differentiate(wrt(wave), batch, simd))]
pub fn misfit<T: Float>(time: T, measured: T, wave: &[T; 4]) -> T {
    let [amplitude, decay, frequency, phase] = *wave;
    (amplitude * (-decay * time).exp() * (frequency * time + phase).sin() - measured).powi(2)
}

/// Five columns of numbers that are spread evenly over the ranges of `price`'s parameters.
pub fn columns<T: Float>() -> [Vec<T>; 5] {
    let ranges = [(2.0, 80.0, 120.0), (3.0, 80.0, 120.0), (5.0, 0.1, 2.0), (7.0, 0.0, 0.05), (11.0, 0.1, 0.5)];
    ranges.map(|(prime, low, high)| spread(prime, low, high, ITEMS))
}

pub fn spread<T: NumCast>(prime: f64, low: f64, high: f64, count: usize) -> Vec<T> {
    (0..count).map(|at| T::from(low + (high - low) * (at as f64 * prime.sqrt()).fract()).unwrap()).collect()
}

pub fn wave<T: Float>() -> [T; 4] {
    [1.5, 0.3, 4.0, 0.5].map(|value| T::from(value).unwrap())
}
