//! `linear_solve` and `implicit_root_with`, with solvers of the user's.

use std::cell::Cell;
use std::rc::Rc;

use approx::assert_relative_eq;
use rlx_ad::{Differentiable, Order, Tolerance, approximate_root_with, constant, differentiate};
use rlx_ad::{implicit_root_with, linear_solve};

use crate::check::{all_mode_tests, assert_near, differences};

const AT: &[f64] = &[2.0, 2.0, 2.0, 2.0, 1.0];

#[differentiate]
fn tridiagonal(diagonal: &[f64], x: &[f64]) -> Vec<f64> {
    let at = |i: usize| x.get(i).copied().unwrap_or(0.0);
    (0..x.len()).map(|i| diagonal[i] * x[i] - 0.5 * (at(i.wrapping_sub(1)) + at(i + 1))).collect()
}

fn conjugate_gradients(diagonal: &[f64], b: &[f64]) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (mut x, mut r, mut p) = (vec![0.0; b.len()], b.to_vec(), b.to_vec());
    while dot(&r, &r) > 1e-28 {
        let (q, before) = (tridiagonal(diagonal, &p), dot(&r, &r));
        let step = before / dot(&p, &q);
        (0..x.len()).for_each(|i| (x[i], r[i]) = (x[i] + step * p[i], r[i] - step * q[i]));
        let keep = dot(&r, &r) / before;
        (0..x.len()).for_each(|i| p[i] = r[i] + keep * p[i]);
    }
    x
}

#[differentiate]
fn scaled(by: &[f64], v: &[f64]) -> Vec<f64> {
    by.iter().zip(v).map(|(by, v)| by * v).collect()
}

fn divide(right: &[f64], by: &[f64]) -> Vec<f64> {
    right.iter().zip(by).map(|(right, by)| right / by).collect()
}

#[differentiate]
fn coast(mut speed: Vec<f64>, friction: f64) -> Vec<f64> {
    for _ in 0..4 {
        let drag: Vec<f64> = speed.iter().map(|v| 1.0 + friction * v * v).collect();
        let factors = drag.clone();
        speed = linear_solve(&drag[..], &speed, scaled, move |right, _| divide(right, &factors));
    }
    speed
}

/// A lower triangle with ones on the diagonal, and its band below.
#[derive(Differentiable)]
struct Bidiagonal {
    band: Vec<f64>,
    size: usize,
}

#[differentiate]
impl Bidiagonal {
    fn times(&self, x: &[f64]) -> Vec<f64> {
        (0..self.size).map(|i| if i == 0 { x[0] } else { x[i] + self.band[i - 1] * x[i - 1] }).collect()
    }

    /// Its callers pass a variable of their own, so the solver has to own its numbers.
    fn solution(&self, right: &[f64]) -> Vec<f64> {
        let (band, size) = (Rc::new(constant(self.band.clone())), self.size);
        let solver = move |right: &[f64], transposed: bool| {
            let mut x = right.to_vec();
            for k in 1..size {
                let (to, from) = if transposed { (size - 1 - k, size - k) } else { (k, k - 1) };
                x[to] -= band[to.min(from)] * x[from];
            }
            x
        };
        rlx_ad::linear_solve(self, right, |this, x| this.times(x), solver)
    }
}

fn halve(right: &[f64], _: bool) -> Vec<f64> {
    right.iter().map(|right| right / 2.0).collect()
}

fn divider(by: Vec<f64>) -> impl Fn(&[f64], bool) -> Vec<f64> {
    move |right, _| divide(right, &by)
}

#[derive(Clone, Differentiable)]
struct Polar {
    radius: f64,
    angle: f64,
}

all_mode_tests! {
    // The iteration ends after two steps here, so its own derivative is not that of the solution.
    conjugate_gradients_at_a_symmetric_point(x) {
        let (diagonal, load) = (&x[..4], vec![x[4]; 4]);
        let u = linear_solve(diagonal, &load, tridiagonal, move |right, _| conjugate_gradients(diagonal, right));
        u[0] * u[0] + 3.0 * u[1]
    }
    each_step_keeps_its_own_solver(x) {
        coast(x[..2].to_vec(), x[4]).iter().product()
    }
    a_matrix_that_is_not_symmetric(x) {
        let matrix = Bidiagonal { band: vec![x[0] * x[4], x[1].sin()], size: 3 };
        matrix.solution(&matrix.solution(&x[2..]))[2].powi(2)
    }
    apply_may_capture_and_a_solver_may_only_borrow_an_argument(x) {
        let shift = x[4] * x[4];
        let apply = |_: (), v: &[f64]| [(x[0] + shift) * v[0], x[1] * v[1]];
        let u = linear_solve((), &[1.0, 2.0], apply, |r, _| divide(r, &[x[0] + x[4] * x[4], x[1]]));
        u[0] * u[1]
    }
    a_solver_from_a_function(x) {
        let twice = linear_solve(2.0, x, |two: f64, v| scaled(&[two; 5], v), halve);
        linear_solve(x, &twice, scaled, divider(x.iter().map(|v| v * 1.0).collect()))[0] + twice[4].exp()
    }
    one_solver_for_all_steps(x) {
        let (own, mut u) = (x[..2].to_vec(), x[3..].to_vec());
        let solver = move |right: &[f64], _: bool| divide(right, &own);
        for _ in 0..3 {
            u = linear_solve(&x[..2], &u, scaled, solver.clone());
        }
        u[0] * u[1]
    }
    a_long_sum_of_solves(x) {
        let mut total = 0.0;
        for i in 0..600 {
            let drag = vec![x[0] + f64::from(i), x[1] * x[4]];
            let factors = drag.clone();
            total += linear_solve(&drag[..], &x[2..4], scaled, move |right, _| divide(right, &factors))[i as usize % 2];
        }
        total
    }
    solves_in_a_checkpointed_loop(x) {
        let mut u = x[..2].to_vec();
        #[differentiate(checkpoint)]
        for _ in 0..3 {
            let drag = vec![1.0 + x[4] * u[1], x[2]];
            let factors = drag.clone();
            u = linear_solve(&drag[..], &u, scaled, move |right, _| divide(right, &factors));
        }
        u[0] * u[1]
    }
    a_root_that_is_a_struct(x) {
        let (radius, angle) = constant((x[0].hypot(x[4]), x[4].atan2(x[0])));
        let residual = |p: &Polar, x: &[f64]| (p.radius * p.angle.cos() - x[0], p.radius * p.angle.sin() - x[4]);
        let (sin, cos) = angle.sin_cos();
        let found = implicit_root_with(Polar { radius, angle }, x, residual, move |r, transposed| match transposed {
            false => vec![cos * r[0] + sin * r[1], (cos * r[1] - sin * r[0]) / radius],
            true => vec![cos * r[0] - sin * r[1] / radius, sin * r[0] + cos * r[1] / radius],
        });
        found.radius * found.angle
    }
}

#[differentiate(higher_order)]
fn reciprocal(a: f64) -> f64 {
    linear_solve(a, &[1.0], |a, x| [a * x[0]], move |right, _| vec![right[0] / a])[0]
}

#[test]
fn a_solve_has_every_order() {
    assert_relative_eq!(nth_grad_reciprocal(2.0, Order::<7>), -5040.0 / 256.0, max_relative = 1e-13);
    assert_relative_eq!(directional_grad_reciprocal(2.0, [1.0, 2.0, 3.0]), -36.0 / 16.0, max_relative = 1e-13);
    assert_eq!(nth_grad_reciprocal(2.0, Order::<0>), 0.5);
    assert!(jvp_reciprocal(2.0, f64::NAN).1.is_nan());
}

#[differentiate(wrt(source))]
fn outflow(source: &[f64], error: f64, tolerance: Tolerance, solves: &Cell<usize>) -> f64 {
    let mut found: Vec<f64> = constant(source).iter().map(|s| s.cbrt()).collect();
    found[0] += error;
    let residual = |u: &Vec<f64>, s: &[f64]| (0..u.len()).map(|i| u[i].powi(3) - s[i]).collect::<Vec<f64>>();
    let u = approximate_root_with(found.clone(), source, tolerance, residual, move |right, _| {
        solves.set(solves.get() + 1);
        right.iter().zip(&found).map(|(right, u)| right / (3.0 * u * u)).collect()
    });
    u[u.len() - 1]
}

#[test]
fn a_large_root_costs_one_more_solve() {
    let (source, solves) = (Vec::from_iter((2..=27_000).map(f64::from)), Cell::new(0));
    let gradient = grad_outflow(&source, 0.0, Tolerance::default(), &solves);
    assert_relative_eq!(gradient[26_998], 1.0 / 2700.0, max_relative = 1e-14);
    assert_eq!(solves.get(), 1);
}

#[test]
#[should_panic(expected = "Newton's step is still 9.9e-3 long at a root of size 2.0e0")]
fn a_root_that_has_not_converged() {
    grad_outflow(&[1.0, 8.0], 0.01, Tolerance::default(), &Cell::new(0));
}

#[test]
fn a_tolerance_allows_that() {
    let tolerance = Tolerance { relative: 0.01, ..Tolerance::default() };
    assert_near(&grad_outflow(&[1.0, 8.0], 0.01, tolerance, &Cell::new(0)), &[0.0, 1.0 / 12.0]);
}

#[differentiate(wrt(x))]
fn faulty(x: &[f64], solver: fn(&[f64], bool) -> Vec<f64>) -> f64 {
    linear_solve(x, &[1.0, 1.0], |x, v| [x[0] * v[0], x[1] * v[0] + v[1]], solver)[1]
}

#[test]
#[should_panic(expected = "the solver of `linear_solve` returned a vector of length 1 for a right side of length 2")]
fn a_result_of_the_wrong_length() {
    faulty(&[1.0, 1.0], |_, _| vec![1.0]);
}

#[test]
#[should_panic(expected = "no derivative of `linear_solve`: the matrix of its system is singular")]
fn a_singular_system() {
    grad_faulty(&[0.0, 1.0], |right, _| divide(right, &[0.0, 1.0]));
}

#[test]
#[should_panic(expected = "of its right side unsolved, with `transposed` = true")]
fn a_solver_that_ignores_the_transposition() {
    grad_faulty(&[1.0, 3.0], |right, _| vec![right[0], right[1] - 3.0 * right[0]]);
}

#[test]
#[should_panic(expected = "of its right side unsolved, with `transposed` = false")]
fn a_solver_for_another_matrix() {
    jvp_faulty(&[1.0, 3.0], halve, &[1.0, 0.0]);
}

mod namesake {
    #[rlx_ad::differentiate]
    fn linear_solve(a: f64, b: f64, c: f64, d: f64) -> f64 {
        (b - d) / (a - c)
    }

    #[rlx_ad::differentiate]
    fn implicit_root_with(a: f64, b: f64, f: impl Fn(f64, f64) -> f64, g: impl Fn(f64, f64) -> f64) -> f64 {
        f(a, b) * g(a, b)
    }

    #[rlx_ad::differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let first = linear_solve(x[0], x[1], x[4], x[2] * x[3]);
        self::implicit_root_with(first, x[0], |a, b| a + b, |a, _| a * x[1])
    }
}

#[test]
fn a_function_of_the_same_name_is_not_taken_for_it() {
    assert_near(&namesake::grad_f(AT), &differences(namesake::f, AT));
}
