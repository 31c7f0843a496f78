//! Sums whose terms have loops or calls in them, whose derivatives run sixteen at a time. Run it with `--release` too.

#![allow(
    clippy::assign_op_pattern,
    clippy::needless_range_loop,
    reason = "how a function is spelled is part of what is tested"
)]

#[allow(unused, clippy::needless_range_loop)]
#[path = "../support/check.rs"]
mod check;

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Sub};

use rlx_ad::__private::lanes::COMPLETED;
use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.8];
/// Two whole blocks of lanes and a part of one.
const COUNT: usize = 37;

fn time(i: usize) -> f64 {
    (1.3 * i as f64).sin()
}

fn times(count: usize) -> Vec<f64> {
    (0..count).map(time).collect()
}

#[differentiate]
fn polynomial(coefficients: &[f64], t: f64) -> f64 {
    coefficients.iter().fold(0.0, |sum, coefficient| sum * t + coefficient)
}

#[differentiate]
fn fill(scratch: &mut [f64], x: &[f64], t: f64) {
    for j in 0..scratch.len() {
        scratch[j] = (x[j] * t).sin();
    }
}

#[derive(Clone, Copy, Debug, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiate]
impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

#[differentiate]
impl Sub for &Point {
    type Output = Point;

    fn sub(self, other: &Point) -> Point {
        Point { y: self.y - other.y, x: self.x - other.x }
    }
}

#[differentiate]
impl Mul<Point> for f64 {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        Point::new(self * point.x, self * point.y)
    }
}

#[differentiate]
impl AddAssign for Point {
    fn add_assign(&mut self, other: Point) {
        self.x += other.x;
        self.y += other.y;
    }
}

#[differentiate]
impl Point {
    const DOWN: Point = Point { x: 0.0, y: -1.0 };

    fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    fn length(&self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    fn pull(&self, other: &mut Point, by: f64) {
        other.x += (self.y * other.y * by).sin();
    }

    fn reflect(&mut self, floor: f64) {
        if self.y < floor {
            self.y = 2.0 * floor - self.y;
        }
    }
}

#[differentiate]
fn product(a: &[[f64; 2]; 2], b: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    from_fn(|i| from_fn(|j| (0..2).map(|k| a[i][k] * b[k][j]).sum()))
}

type Square = [[f64; 2]; 2];
const AXES: usize = 3;

#[differentiate]
fn squared(a: &Square) -> Square {
    from_fn(|i| from_fn(|j| (0..2).map(|k| a[i][k] * a[k][j]).sum()))
}

/// Nothing in it hints at the length.
#[differentiate]
fn transposed(a: &Square) -> Square {
    from_fn(|i| from_fn(|j| a[j][i]))
}

#[differentiate]
fn outer(x: &[f64], t: f64) -> [[f64; AXES]; AXES] {
    from_fn(|i| from_fn(|j| (x[i] * t + x[j + 1]).sin()))
}

#[differentiate]
fn wide(x: &[f64], t: f64) -> [[f64; 3]; 2] {
    [[x[0] * t, x[1], t], [x[2], (x[3] + t).sin(), x[0]]]
}

#[differentiate]
fn corners(rows: &[[f64; 3]; 2]) -> f64 {
    rows[0][2] * rows[1][0] + rows[0][0] * rows[1][1]
}

#[track_caller]
fn assert_lanes(report: &str) {
    assert!(report.contains("tries lanes"), "{}", report.lines().find(|it| it.contains("lanes")).unwrap_or_default());
}

/// Runs `job`, in which the scalar loop must not take over every sum, wherever there are lanes.
#[track_caller]
fn in_lanes(job: impl FnOnce()) {
    let has_lanes =
        !cfg!(debug_assertions) && (rlx_ad::instruction_set() != "portable" || !cfg!(target_arch = "x86_64"));
    let before = COMPLETED.get();
    job();
    assert_eq!(COMPLETED.get() > before, has_lanes, "whether lanes have got through");
}

/// Defines a test for each `name(x, data) { body }`, which has to try lanes, on several numbers of items. They get through
/// unless it is marked `@scalar`.
macro_rules! lane_tests {
    ($($(@$scalar:ident)? $name:ident($x:ident, $data:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate(wrt($x), explain)]
            fn f($x: &[f64], $data: &[f64]) -> f64 {
                $($body)*
            }

            assert_lanes(explain_f());
            for count in [15, 16, COUNT] {
                derivatives_of_f!(&times(count)).match_differences(AT);
            }
            if stringify!($($scalar)?).is_empty() {
                in_lanes(|| drop(grad_f(AT, &times(COUNT))));
            }
        }
    )*};
}

// They come last, to see the macro.
mod fallback;
mod spellings;
mod terms;
