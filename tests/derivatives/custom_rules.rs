//! Slopes, and rules for each mode.

use approx::assert_relative_eq;
use num_traits::Float;
use rlx_ad::{Order, RuleCheck, differentiate};

unsafe extern "C" {
    fn sin(x: f64) -> f64;
    fn cos(x: f64) -> f64;
}

#[differentiate(slopes(x = foreign_cos(x)), hessian, higher_order)]
fn foreign_sin(x: f64) -> f64 {
    // SAFETY: C's `sin` takes any number.
    unsafe { sin(x) }
}

#[differentiate(slopes(x = -foreign_sin(x)))]
fn foreign_cos(x: f64) -> f64 {
    // SAFETY: likewise.
    unsafe { cos(x) }
}

#[test]
fn slopes_that_call_each_other_give_every_order() {
    let (sin, cos) = 0.7_f64.sin_cos();
    assert_eq!((grad_foreign_sin(0.7), jvp_foreign_sin(0.7, 2.0).1, hvp_foreign_sin(0.7, 1.0)), (cos, 2.0 * cos, -sin));
    assert_relative_eq!(nth_grad_foreign_sin(0.7, Order::<7>), -cos, max_relative = 1e-13);
    assert_relative_eq!(directional_grad_foreign_sin(0.7, [1.0, 2.0, 3.0]), -6.0 * cos, max_relative = 1e-13);
}

/// Lambert's function, by a solver that could not be differentiated.
#[differentiate(slopes(x = result / (x * (1.0 + result))), hessian, higher_order)]
fn lambert(x: f64) -> f64 {
    let mut w = std::cell::Cell::new(0.5);
    (0..50).for_each(|_| *w.get_mut() = (w.get() * w.get() + x * (-w.get()).exp()) / (w.get() + 1.0));
    w.get()
}

#[test]
fn slopes_may_use_the_result() {
    let e = 1.0_f64.exp();
    assert_relative_eq!(grad_lambert(e), 0.5 / e, max_relative = 1e-14);
    assert_relative_eq!(hvp_lambert(e, 1.0), -3.0 / (8.0 * e * e), max_relative = 1e-14);
    assert_relative_eq!(nth_grad_lambert(e, Order::<3>), 19.0 / (32.0 * e.powi(3)), max_relative = 1e-13);
}

fn table(x: f64) -> f64 {
    x * x
}

#[differentiate(slopes(x = 3.0 * table(x)))]
fn cube(x: f64) -> f64 {
    x * table(x)
}

// SAFETY: C's functions take any number.
#[differentiate(slopes(x = unsafe { cos(x) }))]
fn wave(x: f64) -> f64 {
    // SAFETY: likewise.
    unsafe { sin(x) }
}

#[test]
fn slopes_without_a_derivative_give_the_first_order() {
    assert_eq!((grad_cube(2.0), jvp_cube(2.0, 1.0).1, grad_wave(0.0), jvp_wave(0.0, 2.0).1), (12.0, 12.0, 1.0, 2.0));
}

#[derive(Clone)]
struct Material<T> {
    hardening: T,
}

#[differentiate]
impl<T: Float> Material<T> {
    #[differentiate(wrt(strain, rate), slopes(rate = strain.powi(n), strain = self.hardening + rate * T::from(n).unwrap() * strain.powi(n - 1)))]
    fn stress(&self, strain: T, n: i32, mut rate: T) -> T {
        rate = rate * strain.powi(n);
        self.hardening * strain + rate
    }
}

#[differentiate(hessian)]
fn loading(x: &[f32]) -> f32 {
    let material = Material { hardening: 10.0 };
    (1..3).map(|n| material.stress(x[0], n, x[1]) + material.stress(1.0, n, x[1])).sum()
}

#[test]
fn a_generic_method_with_constants_in_a_loop() {
    assert_eq!(grad_loading(&[2.0, 3.0]), [35.0, 8.0]);
    assert_eq!(hessian_loading(&[2.0, 3.0]).as_slice(), [6.0, 5.0, 5.0, 0.0]);
}

/// The running sums, scaled, and their count.
#[differentiate(forward = scan_jvp, reverse = scan_pullback)]
fn scan(x: &[f64], skipped: usize, scale: f32) -> (Vec<f64>, usize) {
    let total = std::cell::Cell::new(0.0);
    (x[skipped..].iter().map(|x| f64::from(scale) * (total.replace(total.get() + x) + x)).collect(), x.len())
}

fn scan_jvp(x: &[f64], skipped: usize, scale: f32, dx: &[f64], dscale: f32) -> (Sums, Seed) {
    let each = scan(dx, skipped, scale).0.into_iter().zip(scan(x, skipped, dscale).0);
    (scan(x, skipped, scale), (each.map(|(a, b)| a + b).collect(), rlx_ad::NoTangent))
}

type Sums = (Vec<f64>, usize);
type Seed = (Vec<f64>, rlx_ad::NoTangent);

fn scan_pullback(x: &[f64], skipped: usize, scale: f32) -> (Sums, impl Fn(Seed) -> (Vec<f64>, f32) + use<>) {
    let sums = scan(x, skipped, 1.0).0;
    (scan(x, skipped, scale), move |(seed, _): Seed| {
        let tails = (0..seed.len()).map(|at| f64::from(scale) * seed[at..].iter().sum::<f64>());
        (
            std::iter::repeat_n(0.0, skipped).chain(tails).collect(),
            seed.iter().zip(&sums).map(|(a, b)| a * b).sum::<f64>() as f32,
        )
    })
}

#[differentiate(jacobian)]
fn scanned(x: &[f64]) -> Vec<f64> {
    let mut state = x.to_vec();
    for _ in 0..2 {
        let (mut sums, _) = scan(&state, 1, x[0] as f32);
        sums.push(state[0].sin());
        state[1] = 5.0;
        state = sums;
    }
    scan(&state, 0, 2.0).0
}

#[test]
fn rules_for_each_mode() {
    let at = vec![0.5, -1.0, 2.0];
    let check = RuleCheck::new(at.clone(), |x| scanned(x)).tolerance(1e-3);
    check.forward(|x, tangent| jvp_scanned(x, tangent)).reverse(|x, seed| vjp_scanned(x, seed)).assert();
    assert_relative_eq!(
        jacobian_scanned(&at).row(2),
        &vjp_scanned(&at, vec![0.0, 0.0, 1.0]).1[..],
        max_relative = 1e-6
    );
    assert_eq!(jvp_scanned(&at, &[0.0; 3]), (scanned(&at), vec![0.0; 3]));
}

/// Rounds, and lets the gradient through.
#[differentiate(reverse = straight_through)]
fn quantised(x: Vec<f64>) -> Vec<f64> {
    x.into_iter().map(f64::round).collect()
}

fn straight_through(x: Vec<f64>) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
    (quantised(x), |seed| seed)
}

#[differentiate]
fn energy(x: &[f64]) -> f64 {
    quantised(x.to_vec()).iter().map(|q| q * q).sum()
}

#[test]
fn one_rule_serves_its_own_mode() {
    assert_eq!(value_and_grad_energy(&[0.9, 2.2]), (5.0, vec![2.0, 4.0]));
}

#[differentiate(reverse = too_short)]
fn total(x: &[f64]) -> f64 {
    x.iter().sum()
}

fn too_short(x: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64> + use<>) {
    (total(x), |seed| vec![seed])
}

#[test]
#[should_panic(expected = "`inputs` has length 2, but its gradient from the reverse rule has length 1")]
fn a_rule_that_gives_another_shape() {
    grad_total(&[1.0, 2.0]);
}
