//! `grad_g` and `jvp_g` inside differentiated code.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_hessian, derivatives_of_f};

#[test]
fn tangent_of_a_vector() {
    #[differentiate(hessian)]
    fn field(q: &[f64], k: f64) -> Vec<f64> {
        vec![q[0] * q[1].sin() * k, (q[0] * k).exp()]
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let (y, change) = jvp_field(x, x[0] * x[1], &[x[1], 2.0], x[0].cos());
        y[0] * change[1] + change[0] * change[0] + y[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
    assert_hessian(hessian_f, grad_f, &[0.6, 1.2]);
}

#[test]
fn force_depends_on_the_model() {
    #[derive(Clone, Differentiable)]
    struct Model {
        stiffness: Vec<f64>,
    }

    #[derive(Clone)]
    struct Settings {
        power: i32,
        shift: f64,
    }

    #[differentiate]
    impl Model {
        #[differentiate(wrt(q), hessian)]
        fn energy(&self, settings: &Settings, q: &[f64], scale: f64) -> f64 {
            q.iter()
                .zip(&self.stiffness)
                .map(|(q, k)| k * (q - settings.shift).powi(settings.power) * scale.exp())
                .sum()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (model, settings) = (Model { stiffness: vec![x[0], x[0] * x[1]] }, Settings { power: 3, shift: 0.1 });
        let (energy, force) = model.value_and_grad_energy(&settings, x, x[1]);
        let fixed = Model { stiffness: vec![1.0, 2.0] }.grad_energy(&settings, x, 0.5);
        energy * force[0] + force[1] * fixed[0] + model.jvp_energy(&settings, &[1.0, 2.0], 0.2, x).1
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn constant_reaches_a_plain_call() {
    fn table(k: f64) -> f64 {
        k * k
    }

    struct Plain {
        k: f64,
    }

    #[differentiate(wrt(r), hessian)]
    fn energy(r: f64, k: f64) -> f64 {
        table(k) * r * r * Plain { k }.k
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        grad_energy(x[0] * x[1], 3.0) + jvp_energy(x[0], 2.0, x[1]).1
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn generic_inner_tangent() {
    #[differentiate(wrt(a), hessian)]
    fn g<T: num_traits::Float>(a: T, b: T) -> T {
        (a * b).sin()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        jvp_g(x[0], x[1], x[0]).1 * grad_g(x[1], x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
