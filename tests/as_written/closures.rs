//! Closures that are stored, or returned.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_hessian, derivatives_of_f};

#[test]
fn closures_in_a_vector() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = (x[0], x[1]);
        let basis: Vec<Box<dyn Fn(f64) -> f64>> =
            vec![Box::new(move |t| a * t), Box::new(move |t| (b * t).sin()), Box::new(|t| t * t)];
        let mut y = a;
        for g in &basis {
            y = g(y) + b;
        }
        y + basis[1](a)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn closure_as_a_result() {
    #[differentiate]
    fn gaussian(mean: f64, width: f64) -> impl Fn(f64) -> f64 {
        move |t| (-(t - mean).powi(2) / width).exp()
    }

    #[differentiate]
    fn boxed(rate: f64) -> Box<dyn Fn(f64) -> f64> {
        Box::new(move |t| (-rate * t).exp())
    }

    #[differentiate]
    fn integrate(g: impl Fn(f64) -> f64, n: usize) -> f64 {
        (0..n).map(|i| g(i as f64 * 0.3)).sum()
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let g = gaussian(x[0], x[1]);
        let h = boxed(x[0] * x[1]);
        g(x[1]) * h(x[0]) + integrate(&g, 3) + integrate(h, 2)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
    assert_hessian(hessian_f, grad_f, &[0.6, 1.2]);
}

#[test]
fn closure_in_a_field() {
    #[derive(Differentiable)]
    struct Ode {
        slope: Box<dyn Fn(f64, f64) -> f64>,
        step: f64,
    }

    #[differentiate]
    impl Ode {
        fn solve(&self, mut y: f64) -> f64 {
            for i in 0..4 {
                y += self.step * (self.slope)(i as f64, y);
            }
            y
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let k = x[0];
        Ode { slope: Box::new(move |t, y| -k * y * y + t), step: 0.1 * x[1] }.solve(x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn borrowed_closure_over_slices() {
    #[differentiate]
    fn euler(rhs: &dyn Fn(&[f64]) -> Vec<f64>, start: &[f64]) -> Vec<f64> {
        let mut y = start.to_vec();
        for _ in 0..3 {
            let slope = rhs(&y);
            for i in 0..y.len() {
                y[i] += 0.1 * slope[i];
            }
        }
        y
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let y = euler(&|y| vec![y[1] * x[0], -y[0].sin()], x);
        y[0] * y[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn changing_dyn_closure() {
    #[differentiate]
    fn visit(n: usize, each: &mut dyn FnMut(usize)) {
        for i in 0..n {
            each(i);
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = 1.0;
        visit(2, &mut |i| p *= x[i].sin());
        p
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn foreign_closure_gives_constants() {
    fn make() -> Box<dyn Fn(f64) -> f64> {
        Box::new(|t| t * t)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let g = make();
        g(3.0) * x[1] * x[0]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn composed_closures() {
    #[differentiate]
    fn compose(g: Box<dyn Fn(f64) -> f64>, h: Box<dyn Fn(f64) -> f64>) -> Box<dyn Fn(f64) -> f64> {
        Box::new(move |t| g(h(t)))
    }

    #[differentiate]
    fn polynomial(c: Vec<f64>) -> impl Fn(f64) -> f64 {
        move |t| c.iter().fold(0.0, |s, c| s * t + c)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = (x[0], x[1]);
        compose(Box::new(move |t| t * a), Box::new(move |t| t.sin() + b))(a) + polynomial(x.to_vec())(b)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn closure_called_at_once() {
    #[differentiate]
    fn gaussian(mean: f64, width: f64) -> impl Fn(f64) -> f64 {
        move |t| (-(t - mean).powi(2) / width).exp()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gaussian(x[1], 2.0)(x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn two_closures_borrow_a_computed_value() {
    #[differentiate]
    fn composed(outer: impl Fn(f64) -> f64, inner: impl Fn(f64) -> f64, t: f64) -> f64 {
        outer(inner(t))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p = (1.5 + x[0].sin()).log10();
        composed(|t| t * p, |t| (t + p).sin(), x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn closure_from_constants() {
    #[differentiate]
    fn call(k: f64) -> Box<dyn Fn(f64) -> f64> {
        Box::new(move |s| (s - k).powi(2))
    }

    #[differentiate]
    fn poly(c: &[f64]) -> impl Fn(f64) -> f64 {
        move |t| c.iter().fold(0.0, |a, c| a * t + c)
    }

    #[differentiate]
    fn inner(k: f64, t: f64) -> f64 {
        let g = call(k);
        g(t)
    }

    fn plain(scale: f64) -> impl Fn(usize) -> f64 {
        move |i| i as f64 * scale
    }

    #[derive(Differentiable)]
    struct P {
        n: usize,
        v: f64,
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let p = P { n: 2, v: x[0] };
        let q = poly(&[1.0, 2.0, 3.0]);
        let r = plain(0.5);
        call(1.0)(x[0]) + q(p.v) * inner(2.0, x[1]) * r(p.n)
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
    assert_hessian(hessian_f, grad_f, &[0.3, 0.7]);
}

#[test]
fn result_holds_closures() {
    #[differentiate]
    fn compose(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
        move |t| g(f(t))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = x[0];
        let h = compose(move |t| t * a, |t| t.sin());
        h(x[1])
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn boxed_functions() {
    #[differentiate]
    fn sq(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn cube(x: f64) -> f64 {
        x * x * x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let basis: Vec<Box<dyn Fn(f64) -> f64>> = vec![Box::new(sq), Box::new(cube), Box::new(f64::sin)];
        basis.iter().map(|b| b(x[0] * x[1])).sum()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}
