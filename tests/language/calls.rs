//! Calls between annotated functions, and to plain functions that no derivative reaches.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn a_callee_mutates_its_argument() {
    #[differentiate]
    fn fold_pair(b: &mut [f64; 2], k: f64) {
        b[0] *= b[1];
        b[1] *= k;
    }

    #[differentiate]
    fn callee_mutates(x: f64, y: f64) -> f64 {
        let mut b = [x, y];
        for _ in 0..2 {
            fold_pair(&mut b, x);
        }
        b[0]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        callee_mutates(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[36.0, 24.0]);
}

#[test]
fn constant_buffer_turns_active() {
    #[differentiate]
    fn scratch(x: f64, work: &mut [f64]) -> f64 {
        work[0] = x * x;
        work[1] += work[0];
        work[1] * x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        scratch(x[0], &mut [9.0, 5.0])
    }

    derivatives_of_f!().have_gradient(&[2.0], &[17.0]);
}

#[test]
fn own_functions_named_like_float_methods() {
    #[derive(Differentiable)]
    struct Gain(f64);
    #[differentiate]
    impl Gain {
        fn hypot(&self, v: f64) -> f64 {
            self.0 * v * v
        }
    }

    mod util {
        #[rlx_ad::differentiate]
        pub fn exp(v: f64) -> f64 {
            v * v * v
        }
    }

    #[differentiate]
    fn misleading_names(x: f64) -> f64 {
        Gain(3.0).hypot(x) + util::exp(x)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        misleading_names(x[0])
    }

    derivatives_of_f!().have_gradient(&[2.0], &[24.0]);
}

#[test]
fn impure_call_runs_once() {
    fn draw(state: &mut u64) -> f64 {
        *state = (*state * 5 + 3) % 16;
        *state as f64
    }

    #[differentiate]
    fn noisy(x: f64, state: &mut u64) -> f64 {
        let mut s = 0.0;
        for _ in 0..3 {
            s += x * x * draw(state);
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        noisy(x[0], &mut 1)
    }

    derivatives_of_f!().have_gradient(&[2.0], &[116.0]);
}

mod shapes {
    #[rlx_ad::differentiate]
    pub fn area(r: f64) -> f64 {
        private(r) * r
    }
    #[rlx_ad::differentiate]
    fn private(r: f64) -> f64 {
        3.0 * r
    }
    pub mod solid {
        #[rlx_ad::differentiate]
        pub fn volume(r: f64, h: f64) -> f64 {
            super::area(r) * h
        }
    }
}

#[test]
fn imported_and_renamed() {
    use shapes::area as disc;
    use shapes::solid::*;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        disc(x[0]) * volume(x[0], x[1]) + crate::calls::shapes::area(x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.7]);
}

#[test]
fn deep_recursion_fits_an_ordinary_stack() {
    #[differentiate]
    fn annuity(rate: f64, years: u32) -> f64 {
        if years == 0 { 0.0 } else { (1.0 + annuity(rate, years - 1)) / (1.0 + rate) }
    }

    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(|| jvp_annuity(0.5, 4000, 1.0));
    let (value, slope) = thread.unwrap().join().unwrap();
    assert!((value - 2.0).abs() < 1e-12 && (slope + 4.0).abs() < 1e-12, "{value} and {slope}");
}

#[test]
fn recursion() {
    #[differentiate]
    fn even(x: f64, y: f64, n: u32) -> f64 {
        if n == 0 { x } else { odd(x * y, y, n - 1) + even(x, y.sin(), n / 2) }
    }

    #[differentiate]
    fn odd(x: f64, y: f64, n: u32) -> f64 {
        if n == 0 { y } else { even(x.cos(), y, n - 1) * x }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        even(x[0], x[1], 5)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn same_argument_twice() {
    #[differentiate]
    fn dot(a: &[f64], b: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..a.len() {
            s += a[i] * b[i];
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        dot(x, x) * dot(&x[..2], &x[1..]) + dot(x, &[1.0, 2.0, 3.0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn returns_a_vector() {
    #[differentiate]
    fn powers(x: f64, n: usize) -> (Vec<f64>, usize) {
        let mut out = Vec::with_capacity(n);
        let mut p = 1.0;
        for _ in 0..n {
            p *= x;
            out.push(p);
        }
        (out, n - 1)
    }

    #[differentiate]
    fn consume(mut v: Vec<f64>, k: f64) -> Vec<f64> {
        v[0] *= v[1] * k;
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (v, last) = powers(x[0], 4);
        let v = consume(v, x[1]);
        v[0] * v[last]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn integer_helper_needs_no_attribute() {
    #[derive(Differentiable)]
    struct Model {
        order: usize,
        gain: f64,
    }

    fn triangle(n: usize) -> usize {
        n * (n + 1) / 2
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let model = Model { order: 3, gain: x[0] };
        model.gain * x[1] * (triangle(model.order) + model.order.pow(2)) as f64
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn held_constant() {
    fn lookup(v: f64) -> f64 {
        v - 5.0
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * rlx_ad::constant(x[0]) + lookup(rlx_ad::constant(x[1]))
    }

    derivatives_of_f!().have_gradient(&[3.0, 5.0], &[3.0, 0.0]);
}
