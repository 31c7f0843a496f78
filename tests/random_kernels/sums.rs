//! Random sums, whose gradients run in lanes, against forward mode, which does not. `RLX_FIRST_SEED` and `RLX_SUMS`
//! choose others, or more. Only an optimised build has lanes.

#![allow(warnings, clippy::all)]

use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable)]
struct Layer {
    weight: f64,
    biases: [f64; 2],
}

#[derive(Differentiable)]
struct Model {
    gain: f64,
    table: Vec<f64>,
    rows: Vec<Vec<f64>>,
    layers: Vec<Layer>,
}

#[differentiate]
impl Layer {
    fn apply(&self, x: f64) -> f64 {
        if x > 0.3 { (self.weight * x + self.biases[0]).tanh() } else { self.biases[1] * x.cos() }
    }
}

#[differentiate]
impl Model {
    fn response(&self, mut x: f64) -> f64 {
        for layer in &self.layers {
            x = layer.apply(x) * self.gain;
        }
        x
    }
}

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>().sin()
}

#[differentiate]
fn first_above(x: f64, weights: &[f64]) -> f64 {
    for weight in weights {
        if *weight > x {
            return weight * x.cos();
        }
    }
    0.25
}

#[differentiate]
fn settle(values: &mut [f64], by: f64) -> f64 {
    for at in 1..values.len() {
        if values[at] * by > 0.4 {
            return values[at - 1];
        }
        values[at] = (values[at - 1] + by).sin();
    }
    by.sin()
}

#[differentiate]
fn spread(x: f64) -> [f64; 3] {
    [x.sin(), 0.5, x.cos()]
}

#[differentiate]
fn scaled(values: &[f64], by: f64) -> Vec<f64> {
    values.iter().map(|value| value * by.sin()).collect()
}

type Item = (f64, f64, usize);
type Gradient = fn(&[f64], &[Item]) -> (f64, Vec<f64>);
type Jvp = fn(&[f64], &[Item], &[f64]) -> (f64, f64);

/// Defines a test of a sum whose loop has this `body`, beside any `function` that it calls.
macro_rules! sum {
    ($name:ident |$a:ident, $b:ident, $k:ident, $w:ident, $m:ident, $total:ident| $label:lifetime $body:block $($function:item)?) => {
        #[test]
        fn $name() {
            $(#[differentiate] $function)?

            #[differentiate]
            fn inner(p: f64, $w: &[f64], $m: &Model, items: &[Item]) -> f64 {
                let mut $total = 0.0;
                $label: for &(x, $b, $k) in items {
                    let mut $a = p * x;
                    $body
                }
                $total
            }

            #[differentiate(wrt(x))]
            fn f(x: &[f64], items: &[Item]) -> f64 {
                let layers = (0..2).map(|i| Layer { weight: x[i], biases: [x[i + 2], x[8] * x[i]] }).collect();
                let rows = (0..3).map(|i| x[i..i + 2].to_vec()).collect();
                inner(x[7], &x[..7], &Model { gain: x[8], table: x[3..7].to_vec(), rows, layers }, items)
            }

            check(value_and_grad_f, jvp_f);
        }
    };
}

fn check(gradient: Gradient, jvp: Jvp) {
    let at = [0.71, -0.43, 1.29, 0.17, -1.13, 0.93, 0.37, 0.83, -0.61];
    for count in [16, 37] {
        let items: Vec<Item> =
            (0..count).map(|i| (1.9 * (1.7 * i as f64).sin(), (0.9 * i as f64).cos(), i * i % 11)).collect();
        let (value, found) = gradient(&at, &items);
        for (position, found) in found.into_iter().enumerate() {
            let direction: [f64; 9] = std::array::from_fn(|i| f64::from(i == position));
            let (plain, expected) = jvp(&at, &items, &direction);
            assert_eq!(value, plain, "the value of {count} items");
            let is_near = (found - expected).abs() <= 1e-9 * expected.abs().max(1.0);
            assert!(is_near, "partial {position} of {count} items: got {found}, want {expected}");
        }
    }
}

include!(concat!(env!("OUT_DIR"), "/sums.rs"));
