//! What belongs to a pattern, for each way in which a derivative can travel.

use rlx_ad::{constant, differentiate, implicit_root, linear_solve};

use super::{assert_same, pattern, wave};

#[differentiate(jacobian, sparse)]
fn pieces(x: &[f64]) -> [f64; 6] {
    [x[0] * x[1], x[2].max(x[3]), x[0].clamp(x[1], 9.0), 0.0 * x[2].abs(), x[0].floor() + constant(x[1]) * x[3], 1.0]
}

#[test]
fn it_holds_zeros_and_both_sides_but_no_steps() {
    let mut j = sparse_jacobian_pieces(&[0.0, 0.0, 2.0, 1.0]);
    let first = pattern(&j);
    assert_eq!(first, [(0, 0), (2, 0), (0, 1), (2, 1), (1, 2), (3, 2), (1, 3), (4, 3)]);
    write_sparse_jacobian_pieces(&[2.0, 3.0, 1.0, 5.0], &mut j);
    assert_eq!((pattern(&j), j.values()), (first, &[3.0, 0.0, 2.0, 1.0, 0.0, 0.0, 1.0, 3.0][..]));
}

#[differentiate(reverse = product_pullback)]
fn product(pair: [f64; 2]) -> f64 {
    pair[0] * pair[1]
}

fn product_pullback([a, b]: [f64; 2]) -> (f64, impl Fn(f64) -> [f64; 2]) {
    (a * b, move |seed| [seed * b, seed * a])
}

#[differentiate(slopes(x = 3.0 * x * x))]
fn cube(x: f64) -> f64 {
    x * x * x
}

#[differentiate(jacobian(reverse), sparse)]
fn with_rules(x: &[f64]) -> Vec<f64> {
    x.windows(3).map(|w| product([w[0], w[1]]) + cube(w[2])).collect()
}

#[test]
fn a_custom_rule_connects_its_own_arguments() {
    assert_eq!(sparse_jacobian_with_rules(&[0.0; 10]).nonzeros(), 24);
    assert_same(&sparse_jacobian_with_rules(&wave(10, 0.5)), &jacobian_with_rules(&wave(10, 0.5)));
}

#[differentiate(hessian)]
fn energy(x: Vec<f64>) -> f64 {
    x.windows(2).map(|w| (w[1] - w[0]).powi(4) + w[0].abs()).sum()
}

#[differentiate(jacobian, sparse)]
fn forces(x: &[f64]) -> Vec<f64> {
    grad_energy(x.to_vec())
}

#[differentiate(hessian, sparse)]
fn imbalance(x: &[f64]) -> f64 {
    forces(x).iter().map(|force| force * force).sum()
}

#[test]
fn an_inner_gradient_has_the_pattern_of_its_hessian() {
    let x = wave(20, 0.5);
    let (j, h) = (sparse_jacobian_forces(&x), sparse_hessian_imbalance(&x));
    assert_eq!((j.nonzeros(), h.nonzeros()), (3 * 20 - 2, 5 * 20 - 6));
    assert_same(&j, &jacobian_forces(&x));
    assert_same(&h, &hessian_imbalance(&x));
}

#[differentiate(jacobian, sparse)]
fn solved(x: &[f64]) -> Vec<f64> {
    let mut all: Vec<f64> = x.iter().map(|&a| implicit_root(constant(a.cbrt()), a, |r, a| r * r * r - a)).collect();
    let (a, b) = (constant(x[0]), constant(x[1]));
    let apply = |d: &[f64], v: &[f64]| [d[0] * v[0], d[1] * v[1]];
    let pair = linear_solve(&x[..2], &x[2..4], apply, move |r, _| vec![r[0] / a, r[1] / b]);
    all.push(pair[0] * pair[1]);
    all
}

#[differentiate(hessian, sparse)]
fn total_solved(x: &[f64]) -> f64 {
    solved(x).iter().sum()
}

#[test]
fn a_solve_connects_its_own_arguments() {
    let x = wave(12, 0.5);
    let (j, h) = (sparse_jacobian_solved(&x), sparse_hessian_total_solved(&x));
    assert_eq!((j.nonzeros(), h.nonzeros()), (12 + 4, 8 + 16));
    assert_same(&j, &jacobian_solved(&x));
    assert_same(&h, &hessian_total_solved(&x));
}

#[differentiate(hessian, sparse)]
fn simulated(start: &[f64]) -> f64 {
    let mut u = start.to_vec();
    #[differentiate(checkpoint)]
    for _ in 0..50 {
        for i in 0..u.len() / 2 {
            u[2 * i] += 0.01 * u[2 * i + 1].sin();
        }
    }
    u.iter().map(|u| u * u).sum()
}

#[test]
fn a_checkpointed_loop_keeps_its_pattern() {
    let h = sparse_hessian_simulated(&wave(10, 0.2));
    assert_eq!(h.nonzeros(), 20);
    assert_same(&h, &hessian_simulated(&wave(10, 0.2)));
}
