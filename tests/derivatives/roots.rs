//! `implicit_root`.

use approx::assert_relative_eq;
use rlx_ad::{Order, RuleCheck, constant, differentiate, implicit_root};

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
