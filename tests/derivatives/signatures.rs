//! The generated functions of unusual signatures, and names that could clash.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn generic_functions_and_methods() {
    use num_traits::Float;

    #[differentiate]
    fn sq<T: Float>(x: &[T], k: T) -> T {
        x.iter().fold(T::zero(), |s, &v| s + k * v * v)
    }

    #[differentiate]
    fn arr<const N: usize>(x: [f32; N]) -> [f32; N] {
        x.map(|v| v * v)
    }

    #[differentiate]
    fn anon(x: impl Float) -> f64 {
        x.to_f64().unwrap().powi(2)
    }

    #[derive(Differentiable, Clone)]
    pub struct W<T> {
        pub v: Vec<T>,
        pub b: Option<T>,
    }

    #[differentiate]
    impl<T: Float> W<T> {
        pub fn e(&self, t: T) -> T {
            self.v[0] * t + self.b.unwrap_or(T::one())
        }
    }

    assert_eq!(grad_sq::<f32>(&[1.0, 2.0], 2.0), (vec![4.0, 8.0], 5.0));
    assert_eq!(jvp_arr::<2>([1.0, 2.0], [1.0, 1.0]).1, [2.0, 4.0]);
    assert_eq!(vjp_arr([1.0, 2.0], [1.0, 0.0]).1, [2.0, 0.0]);
    assert_eq!(grad_anon(3.0f32), 6.0f32);
    let (d, t) = W { v: vec![2.0f64], b: Some(1.0) }.grad_e(3.0);
    assert_eq!((d.v, d.b, t), (vec![3.0], Some(1.0), 2.0));
}

#[test]
fn mutable_inputs_outputs_and_workspaces() {
    #[derive(Differentiable, Clone)]
    struct S {
        p: f64,
        v: Vec<f64>,
    }

    #[differentiate]
    impl S {
        fn step(&mut self, dt: f64) -> f64 {
            self.p *= dt;
            self.v.push(self.p);
            self.p
        }
    }

    #[differentiate(wrt(x), outputs(y))]
    fn fill(x: f64, y: &mut Vec<f64>, work: &mut Vec<f64>) {
        work.clear();
        work.push(x * x);
        y.clear();
        y.extend([work[0], x]);
    }

    #[differentiate(wrt(x), outputs(y))]
    fn partly(x: f64, y: &mut [f64; 2]) {
        y[0] += x * y[1];
    }

    let mut s = S { p: 2.0, v: vec![] };
    let mut ds = STangent { p: 1.0, v: vec![] };
    assert_eq!(s.jvp_step(3.0, &mut ds, 1.0), (6.0, 5.0));
    assert_eq!(ds.v, vec![5.0]);
    let mut s = S { p: 2.0, v: vec![] };
    let (_, (d, dt)) = s.vjp_step(3.0, 1.0, &STangent { p: 0.0, v: vec![1.0] });
    assert_eq!((d.p, d.v.len(), dt), (6.0, 0, 4.0));
    let mut s = S { p: 2.0, v: vec![] };
    assert_eq!(s.grad_step(3.0).1, 2.0);
    let (mut y, mut dy, mut w) = (vec![], vec![], vec![7.0]);
    jvp_fill(3.0, &mut y, &mut w, 1.0, &mut dy);
    assert_eq!(dy, vec![6.0, 1.0]);
    assert_eq!(vjp_fill(3.0, &mut y, &mut w, &[1.0, 1.0]).1, 7.0);
    let (mut y, mut dy) = ([1.0, 2.0], [9.0, 9.0]);
    jvp_partly(3.0, &mut y, 1.0, &mut dy);
    assert_eq!(dy, [2.0, 0.0]);
}

#[test]
fn patterns_raw_names_and_qualifiers() {
    #[differentiate]
    #[inline]
    #[must_use]
    const fn c(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn r#type(r#in: f64, (a, b): (f64, f64), [c, _]: [f64; 2], _: u8, mut n: usize) -> f64 {
        n += 1;
        r#in * a * b * c * n as f64
    }

    #[differentiate]
    #[cfg(any())]
    fn gone(x: f64) -> f64 {
        missing(x)
    }

    #[differentiate]
    #[allow(non_snake_case)]
    fn energy(T: f64, V: f64) -> f64 {
        let N = T * V;
        N * N
    }

    #[differentiate]
    #[allow(non_snake_case)]
    fn calls(x: f64) -> f64 {
        energy(x, x)
    }

    #[differentiate]
    fn pick<'a>(x: &'a [f64], _name: &str) -> &'a f64 {
        &x[1]
    }

    #[differentiate]
    fn result(result: f64, gradient: f64, seed: f64) -> f64 {
        result * gradient * seed
    }

    #[differentiate]
    extern "C" fn ffi(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn nothing(n: usize) -> usize {
        n
    }

    #[differentiate]
    fn optional(x: Option<f64>, b: Box<f64>, r: &&f64) -> Option<f64> {
        Some(x? * *b * **r)
    }

    assert_eq!(grad_c(2.0), 4.0);
    assert_eq!(grad_type(1.0, (2.0, 3.0), [4.0, 5.0], 0, 0), (24.0, (12.0, 8.0), [6.0, 0.0]));
    assert_eq!(grad_calls(1.0), 4.0);
    assert_eq!(jvp_pick(&[1.0, 2.0], "a", &[3.0, 4.0]).1, 4.0);
    assert_eq!(grad_result(1.0, 2.0, 3.0), (6.0, 3.0, 2.0));
    assert_eq!(grad_ffi(1.0), 2.0);
    assert_eq!(nothing(1), 1);
    assert_eq!(grad_optional(Some(1.0), Box::new(2.0), &&3.0), Some((Some(6.0), 3.0, 2.0)));
}

#[test]
fn a_renamed_set_beside_the_callable_one() {
    #[differentiate(name = other)]
    #[differentiate]
    fn g(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0])
    }

    derivatives_of_f!().match_differences(&[2.0]);
}

#[test]
fn macro_hygiene() {
    macro_rules! make {
        ($name:ident, $v:ident, $e:expr) => {
            #[differentiate]
            fn $name($v: f64) -> f64 {
                let t = 2.0 * $v;
                let x = t;
                $e * t + x
            }
        };
    }
    make!(g, t, t + 1.0);
    macro_rules! typed {
        ($t:ty, $body:block) => {
            #[differentiate]
            fn h(x: $t) -> $t {
                let k: $t = $body;
                x * k
            }
        };
    }
    typed!(f64, { 3.0 });

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0]) * h(x[1])
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn nan_tangents_and_wrong_lengths() {
    #[differentiate(wrt(x), outputs(y))]
    fn rhs(x: &[f64], y: &mut [f64]) {
        y[0] = x[0].sqrt() * 0.0;
        y[1] = x[1].max(5.0) + x[1].floor();
        y[2] = x[0] / x[1];
    }

    let (mut y, mut dy) = ([0.0; 3], [0.0; 3]);
    jvp_rhs(&[1.0, 2.0], &mut y, &[f64::NAN, 0.0], &mut dy);
    assert!(dy[0].is_nan() && dy[1] == 0.0 && dy[2].is_nan());
    let message = std::panic::catch_unwind(|| jvp_rhs(&[1.0, 2.0], &mut [0.0; 3], &[0.0], &mut [0.0; 3])).unwrap_err();
    assert!(message.downcast_ref::<String>().unwrap().contains("`x` has length 2"));
}

mod norm {
    #[rlx_ad::differentiate]
    pub fn norm(x: f64) -> f64 {
        x * x
    }
}

use norm::*;

#[test]
fn a_function_behind_a_module_of_its_name() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        norm(x[0]) + norm::norm(x[1])
    }

    derivatives_of_f!().have_gradient(&[1.0, 2.0], &[2.0, 4.0]);
}
