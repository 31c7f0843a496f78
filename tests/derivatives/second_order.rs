//! Hessians, their products, and gradients inside differentiated code.

use approx::assert_relative_eq;
use num_traits::Float;
use rlx_ad::{Differentiable, Order, differentiate};

use crate::check::{derivatives_of_f, differences, digest, unit};

const AT: &[f64] = &[0.6, 1.2, -0.3];

/// Checks `hessian_f`, `hvp_f` and their `write_` forms against differences of `grad_f`.
macro_rules! assert_hessian {
    ($at:expr) => {{
        let (at, len): (&[f64], _) = ($at, $at.len());
        let (hessian, mut entries, mut product) = (hessian_f(at), vec![f64::NAN; len * len], vec![f64::NAN; len]);
        assert_eq!((write_hessian_f(at, &mut entries), &entries[..]), (f(at), hessian.as_slice()));
        for row in 0..len {
            let want = differences(|x| grad_f(x)[row], at);
            assert_relative_eq!(hessian.row(row), &want[..], epsilon = 1e-8, max_relative = 1e-7);
            assert_eq!(write_hvp_f(at, &unit(len, row), &mut product), f(at));
            assert_relative_eq!(product[..], hessian.row(row), epsilon = 1e-12, max_relative = 1e-11);
            assert_eq!(hvp_f(at, &unit(len, row)), product);
        }
    }};
}

#[differentiate]
fn diffuse(state: &mut [f64], rate: f64) {
    for i in 1..state.len() {
        state[i] = (state[i] * state[i - 1]).tanh() + rate * state[i].exp();
    }
}

#[test]
fn through_calls_and_mutation_with_a_shorter_last_chunk() {
    #[differentiate(hessian, chunk = 2)]
    fn f(x: &[f64]) -> f64 {
        let (mut state, mut total) = (x.to_vec(), 0.0);
        for step in 0..3 {
            diffuse(&mut state, 0.2 * x[step]);
            total += state[2] / (1.0 + state[1] * state[1]).sqrt() + f64::from((x[step] as f32).floor());
        }
        total
    }

    assert_hessian!(AT);
}

#[test]
fn through_a_long_sum_and_a_checkpointed_loop() {
    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let (mut scratch, mut total, mut state) = (vec![0.0; 3], 0.0, x.to_vec());
        for i in 0..500 {
            scratch.copy_from_slice(x);
            diffuse(&mut scratch, 1e-3 * i as f64);
            total += digest(&scratch) / 500.0;
        }
        let mean: f64 = (0..2000).map(|i| (x[i % 3] * total + i as f64).cos() / 50.0).sum();
        #[differentiate(checkpoint)]
        for _ in 0..20 {
            diffuse(&mut state, 0.1 * mean);
        }
        mean * total.sin() + digest(&state)
    }

    assert_hessian!(AT);
}

#[derive(Clone, Differentiable)]
struct Well {
    depth: f64,
    centre: Vec<f32>,
    level: usize,
}

#[differentiate(hessian)]
impl Well {
    fn energy(&self, at: f64) -> f64 {
        self.depth * (at - f64::from(self.centre[self.level])).powi(3)
    }
}

fn well() -> Well {
    Well { depth: 2.0, centre: vec![9.0, 1.0], level: 1 }
}

#[test]
fn several_inputs_are_flattened_in_order() {
    let hessian = well().hessian_energy(3.0);
    let want = [[0.0, 0.0, -12.0, 12.0], [0.0; 4], [-12.0, 0.0, 24.0, -24.0], [12.0, 0.0, -24.0, 24.0]];
    assert_eq!(hessian.as_slice(), want.as_flattened());
    let (of_well, of_at) = well().hvp_energy(3.0, &well().zero_tangent(), 1.0);
    assert_eq!((of_well.depth, of_well.centre, of_at), (12.0, vec![0.0, -24.0], 24.0));
}

#[test]
fn an_optional_result_and_a_changed_argument() {
    #[differentiate(hessian, chunk = 1)]
    fn f(x: &mut [f64], calls: &mut usize) -> Option<f64> {
        *calls += 1;
        x[0] *= x[1];
        (x[0] > 0.0).then(|| x[0] * x[1])
    }

    let (mut x, mut calls) = ([2.0, 3.0], 0);
    assert_eq!(hessian_f(&mut x, &mut calls).unwrap().as_slice(), [0.0, 6.0, 6.0, 4.0]);
    assert_eq!((x, calls), ([6.0, 3.0], 1));
    assert_eq!(hvp_f(&mut [2.0, 3.0], &mut calls, &[1.0, 0.0]), Some(vec![0.0, 6.0]));
    assert_eq!(hessian_f(&mut [-2.0, 3.0], &mut calls), None);
}

#[test]
fn what_has_no_curvature_gives_zeros() {
    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        x[0].max(0.0) + x[1].abs() + if x[2] > 0.0 { 1.0 } else { 2.0 }
    }

    assert!(hessian_f(AT).as_slice().iter().chain(&hvp_f(AT, AT)).all(|entry| entry.to_bits() == 0));
}

#[differentiate(wrt(x), hessian)]
fn potential<T: Float>(x: &[T], weights: &[T]) -> T {
    (x[0] * x[1] * weights[0]).sin() + weights[1] * x[2].exp() * x[0]
}

#[test]
fn a_gradient_inside_has_derivatives_of_every_order() {
    #[differentiate(hessian, higher_order)]
    fn f(x: &[f64]) -> f64 {
        let (mut at, weights) = (x.to_vec(), vec![0.7, 0.4]);
        for _ in 0..2 {
            let force = grad_potential(&at, &weights);
            at = at.iter().zip(force).map(|(at, force)| at - 0.3 * x[0] * force).collect();
        }
        let (energy, force) = value_and_grad_potential(&at, &weights);
        energy * digest(&force)
    }

    #[differentiate(higher_order)]
    fn along(t: f64) -> f64 {
        f(&[0.6, 1.2 + t, -0.3])
    }

    derivatives_of_f!().match_differences(AT);
    assert_hessian!(AT);
    let (second, third) = (&unit(3, 1)[..], differences(|x| hessian_f(x)[(1, 1)], AT)[1]);
    assert_relative_eq!(directional_grad_f(AT, [second; 3]), third, max_relative = 1e-7);
    assert_relative_eq!(nth_grad_along(0.0, Order::<3>), third, max_relative = 1e-7);
}

#[test]
fn an_inner_gradient_does_not_see_the_outer_perturbation() {
    #[differentiate(hessian)]
    fn sum(x: f64, y: f64) -> f64 {
        x + y
    }

    #[differentiate]
    fn outer(x: f64) -> f64 {
        x * grad_sum(x, x).1
    }

    assert_eq!((grad_outer(3.0), jvp_outer(3.0, 1.0)), (1.0, (3.0, 1.0)));
}

#[test]
fn the_gradient_of_a_method_is_a_struct_with_derivatives() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (of_well, of_at) = Well { depth: x[0], centre: vec![0.5], level: 0 }.grad_energy(x[1]);
        of_well.depth * of_at * x[2]
    }

    derivatives_of_f!().match_differences(AT);
}
