//! Random sums, whose derivatives run in lanes, against those of parts that are too short for them. `RLX_FIRST_SEED` and
//! `RLX_SUMS` choose others, or more. Only an optimised build has lanes.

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
    points: Vec<Point>,
    origin: Point,
}

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Clone, Copy, Differentiable)]
struct Body {
    mass: f64,
    at: Point,
    spin: [f64; 3],
}

#[differentiate]
impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

#[differentiate]
impl std::ops::Mul<f64> for &Point {
    type Output = Point;

    fn mul(self, factor: f64) -> Point {
        Point { y: self.y * factor, x: self.x * factor }
    }
}

#[differentiate]
impl std::ops::Neg for Point {
    type Output = Point;

    fn neg(self) -> Point {
        Point { x: -self.x, y: -self.y }
    }
}

#[differentiate]
impl std::ops::SubAssign for Point {
    fn sub_assign(&mut self, other: Point) {
        self.x -= other.x.sin();
        self.y -= other.y.sin();
    }
}

#[differentiate]
impl Point {
    const UP: Point = Point { x: 0.125, y: 0.75 };

    fn new(x: f64, y: f64) -> Point {
        Point { x, y }
    }

    fn dot(&self, other: Point) -> f64 {
        (self.x * other.x + self.y * other.y).sin()
    }

    fn turn(&mut self, angle: f64) {
        if angle > 0.213 {
            (self.x, self.y) = (self.y * angle.cos(), self.x.sin());
        }
    }
}

#[differentiate]
fn pushed(mut body: Body, by: &Point) -> Body {
    body.at = body.at + by * body.mass.sin();
    body.spin[1] += by.x.cos();
    body
}

#[differentiate]
fn trace(rows: [[f64; 2]; 2], at: usize, w: &[f64]) -> (f64, f64) {
    ((0..2).map(|i| rows[i][i]).sum::<f64>().sin(), w[at % 7] * rows[0][1].cos())
}

type Square = [[f64; 2]; 2];

#[differentiate]
fn twisted(a: Square) -> Square {
    std::array::from_fn(|i| std::array::from_fn(|j| (0..2).map(|k| a[i][k] * a[j][1 - k].sin()).sum::<f64>().sin()))
}

#[differentiate]
impl Layer {
    fn apply(&self, x: f64) -> f64 {
        if x > 0.3 { (self.weight * x + self.biases[0]).tanh() } else { self.biases[1] * x.cos() }
    }
}

#[differentiate]
impl Model {
    fn nudge(&self, by: f64, point: &mut Point) {
        point.y = (point.x * self.gain + by).sin();
    }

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
type Derivatives = fn(&[f64], &[Item], &[f64]) -> (f64, Vec<f64>);

/// Defines a test of the sum in `body`, beside any `function` that it calls.
macro_rules! sum {
    ($name:ident |$scale:ident, $w:ident, $m:ident, $items:ident, $points:ident| $body:block $($function:item)?) => {
        #[test]
        fn $name() {
            $(#[differentiate] $function)?

            #[differentiate]
            fn inner($scale: f64, $w: &[f64], $m: &Model, $items: &[Item], $points: &[Point]) -> f64 $body

            #[differentiate(wrt(x), hessian)]
            fn f(x: &[f64], items: &[Item]) -> f64 {
                let layers = (0..2).map(|i| Layer { weight: x[i], biases: [x[i + 2], x[8] * x[i]] }).collect();
                let rows = (0..3).map(|i| x[i..i + 2].to_vec()).collect();
                let (points, origin) = ((0..3).map(|i| Point::new(x[i], x[i + 4])).collect(), Point::new(x[5], 0.25));
                let own: Vec<Point> = items.iter().map(|item| Point::new(x[1] * item.1, x[6] + item.0)).collect();
                let model = Model { gain: x[8], table: x[3..7].to_vec(), rows, layers, points, origin };
                inner(x[7], &x[..7], &model, items, &own)
            }

            // Each mode is a build of its own, so the programs take turns.
            const TURN: u8 = *stringify!($name).as_bytes().last().unwrap() % 4;
            check(f, |x, items, direction| {
                if const { TURN == 0 } {
                    (f(x, items), hvp_f(x, items, direction))
                } else if const { TURN == 3 } {
                    let (value, tangent) = jvp_f(x, items, direction);
                    (value, vec![tangent])
                } else {
                    value_and_grad_f(x, items)
                }
            });
        }
    };
}

fn check(f: fn(&[f64], &[Item]) -> f64, derivatives: Derivatives) {
    let at = [0.71, -0.43, 1.29, 0.17, -1.13, 0.93, 0.37, 0.83, -0.61];
    let direction = at.map(|x: f64| (7.0 * x).sin());
    // Only in a long sum may a block diverge, if the others agree.
    for (count, different) in [(16, 16), (37, 37), (1100, 16)] {
        let item = |i: usize| (1.9 * (1.7 * i as f64).sin(), (0.9 * i as f64).cos(), i * i % 11);
        let items: Vec<Item> = (0..count).map(|i| item(i.min(different))).collect();
        let (value, found) = derivatives(&at, &items, &direction);
        assert_eq!(value, f(&at, &items), "the value of {count} items");
        let parts: Vec<_> = items.chunks(15).map(|part| derivatives(&at, part, &direction).1).collect();
        for (position, found) in found.into_iter().enumerate() {
            let expected: f64 = parts.iter().map(|part| part[position]).sum();
            let is_near = (found - expected).abs() <= 1e-9 * expected.abs().max(1.0);
            assert!(is_near, "derivative {position} of {count} items: got {found}, want {expected}");
        }
    }
    println!("{} of 3 sums got through in lanes", rlx_ad::__private::lanes::COMPLETED.get());
}

include!(concat!(env!("OUT_DIR"), "/sums.rs"));
