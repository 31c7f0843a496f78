//! `implicit_root`.

use std::cell::Cell;

use approx::assert_relative_eq;
use rlx_ad::{Order, RuleCheck, Tolerance, VectorSpace, approximate_root, constant, differentiate, implicit_root};

fn bisect(function: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..80 {
        let middle = low.midpoint(high);
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

#[differentiate(hessian, higher_order)]
fn cube_root(a: f64) -> f64 {
    let root = constant(bisect(|x| x * x * x - a, 0.0, 10.0));
    implicit_root(root, a, |x, a| x * x * x - a)
}

#[test]
fn a_scalar_root_has_every_order() {
    assert_relative_eq!(grad_cube_root(8.0), 1.0 / 12.0, max_relative = 1e-14);
    assert_relative_eq!(jvp_cube_root(8.0, 3.0).1, 0.25, max_relative = 1e-14);
    assert_relative_eq!(hvp_cube_root(8.0, 1.0), -1.0 / 144.0, max_relative = 1e-14);
    assert_relative_eq!(nth_grad_cube_root(8.0, Order::<4>), -80.0 / 81.0 / 2048.0, max_relative = 1e-13);
    assert_relative_eq!(directional_grad_cube_root(8.0, [1.0; 3]), 10.0 / 27.0 / 256.0, max_relative = 1e-13);
}

#[differentiate]
fn balance(x: Vec<f64>, (loads, coupling): (&[f64], f64)) -> [f64; 2] {
    [0.1 * x[0].sin() + x[1] - loads[0], x[0] + coupling * x[1].powi(3) - loads[1]]
}

/// The iteration has a derivative of its own, which is dropped.
#[differentiate(hessian)]
fn equilibrium(p: &[f64]) -> f64 {
    let mut x = vec![0.0_f64; 2];
    for _ in 0..60 {
        x = vec![p[1] - p[2] * x[1].powi(3), p[0] - 0.1 * x[0].sin()];
    }
    let mut x = implicit_root(x, (&p[..2], p[2]), balance);
    x[0] *= p[0];
    x[0] * x[1]
}

#[test]
fn a_system_of_equations() {
    let at = vec![0.7, 1.1, 0.4];
    let check = RuleCheck::new(at.clone(), |p| equilibrium(p));
    check.forward(|p, tangent| jvp_equilibrium(p, tangent)).reverse(|p, seed| vjp_equilibrium(p, seed)).assert();
    RuleCheck::new(at, |p| grad_equilibrium(p))
        .forward(|p, tangent| (grad_equilibrium(p), hvp_equilibrium(p, tangent)))
        .assert();
}

#[differentiate]
fn underdetermined(a: f64) -> f64 {
    implicit_root([1.0, 1.0], a, |[x, y], a| x + y - a)[0]
}

#[test]
#[should_panic(expected = "the root has 2 numbers, but its residual has 1")]
fn too_few_equations() {
    grad_underdetermined(2.0);
}

/// A nonlinear diffusion on a square grid, with a drift that spoils the symmetry.
#[differentiate]
fn diffusion(u: &[f64], source: &[f64]) -> Vec<f64> {
    RUNS.set(RUNS.get() + 1);
    let side = u.len().isqrt();
    let at = |row: usize, col: usize| if row < side && col < side { u[row * side + col] } else { 0.0 };
    let around =
        |r: usize, c: usize| at(r + 1, c) + at(r.wrapping_sub(1), c) + 2.0 * at(r, c + 1) + at(r, c.wrapping_sub(1));
    (0..u.len()).map(|i| 6.0 * u[i] + u[i].powi(3) - around(i / side, i % side) - source[i]).collect()
}

thread_local! {
    static RUNS: Cell<usize> = const { Cell::new(0) };
}

#[differentiate(wrt(source), hessian)]
fn squares_of_root(source: &Vec<f64>, found: &[f64]) -> f64 {
    implicit_root(found.to_vec(), source, |u, source| diffusion(&u, source)).iter().map(|u| u * u).sum()
}

#[test]
fn a_sparse_system_takes_few_runs() {
    let found = Vec::from_iter((0..1600).map(|i| f64::from(i).sin()));
    let source = diffusion(&found, &[0.0; 1600]);
    // The source that moves the root along `change` is the Jacobian times that.
    let change = Vec::from_iter((0..1600).map(|i| f64::from(i % 7)));
    let tangent = jvp_diffusion(&found, &source, &change, &[0.0; 1600]).1;
    let want = 2.0 * found.dot(&change);
    RUNS.set(0);
    assert_relative_eq!(grad_squares_of_root(&source, &found).dot(&tangent), want, max_relative = 1e-10);
    assert!(RUNS.get() < 150, "{} runs", RUNS.get());
    assert_relative_eq!(jvp_squares_of_root(&source, &found, &tangent).1, want, max_relative = 1e-10);
    let bent = Vec::from_iter(found.iter().zip(&change).map(|(u, change)| -6.0 * u * change * change));
    let curvature = 2.0 * change.dot(&change) + grad_squares_of_root(&source, &found).dot(&bent);
    assert_relative_eq!(hvp_squares_of_root(&source, &found, &tangent).dot(&tangent), curvature, max_relative = 1e-10);
}

#[differentiate(wrt(a))]
fn square_root(a: f64, found: f64) -> f64 {
    implicit_root(found, &a, |x, a| x * x - *a)
}

#[test]
#[should_panic(expected = "no derivative of `implicit_root`: the matrix of its system is singular")]
fn a_singular_root() {
    grad_square_root(0.0, 0.0);
}

#[test]
#[should_panic(expected = "`implicit_root` got no root of its residual")]
fn a_point_that_is_no_root() {
    jvp_square_root(4.0, 2.1, 1.0);
}

#[differentiate]
fn rough_root(a: f64) -> f64 {
    approximate_root(2.5, a, Tolerance { relative: 0.0, absolute: 0.5 }, |x: f64, a| x * x - a)
}

#[differentiate]
fn root_at_zero(a: f64) -> f64 {
    implicit_root(constant(bisect(|x| x * x * x + x - a, -1.0, 2.0)), a, |x, a| x * x * x + x - a)
}

#[test]
fn what_passes_for_a_root() {
    assert_eq!((grad_rough_root(4.0), grad_root_at_zero(0.0)), (0.2, 1.0));
    assert!(grad_square_root(-1.0, f64::NAN).is_nan());
}
