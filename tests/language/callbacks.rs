//! Closures and functions that are passed as arguments.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn closure_as_argument() {
    #[differentiate]
    fn midpoint(g: impl Fn(f64) -> f64, to: f64, n: usize) -> f64 {
        let h = to / n as f64;
        (0..n).map(|i| h * g((i as f64 + 0.5) * h)).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        midpoint(|t| (x[0] * t).sin(), x[1], 8) + x.iter().copied().map(f64::cos).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn named_function() {
    #[differentiate]
    fn square(v: f64) -> f64 {
        v * v
    }

    #[differentiate]
    fn by_pointer(g: fn(f64) -> f64, v: f64) -> f64 {
        g(g(v))
    }

    #[differentiate]
    fn by_bound<F>(g: F, v: &[f64]) -> f64
    where
        F: Fn(f64) -> f64,
    {
        v.iter().copied().map(&g).sum::<f64>() * g(2.0)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        by_pointer(square, x[0]) * by_bound(square, x) + by_bound(f64::sin, x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn runge_kutta() {
    #[differentiate]
    fn step(mut rhs: impl FnMut(f64, &[f64], &mut [f64]), t: f64, y: &mut [f64], h: f64) {
        let mut k = vec![0.0; y.len()];
        rhs(t, y, &mut k);
        let middle: Vec<f64> = y.iter().zip(&k).map(|(y, k)| y + 0.5 * h * k).collect();
        rhs(t + 0.5 * h, &middle, &mut k);
        for i in 0..y.len() {
            y[i] += h * k[i];
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut y, mut calls, mut work) = (vec![1.0, x[2]], 0, 0.0);
        for i in 0..4 {
            step(
                |t, y, dy| {
                    calls += 1;
                    work += y[0] * y[1];
                    dy[0] = x[0] * y[1];
                    dy[1] = -x[1] * y[0].sin() + t;
                },
                0.1 * i as f64,
                &mut y,
                0.1,
            );
        }
        y[0] * y[1] * calls as f64 + work
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn passed_on_and_nested() {
    #[differentiate]
    fn integrate(g: &dyn Fn(f64) -> f64, to: f64) -> f64 {
        (0..4).map(|i| g(to * (i as f64 + 0.5) / 4.0) * to / 4.0).sum()
    }

    #[differentiate]
    fn twice<F: Fn(f64, f64) -> f64>(g: &F, to: f64) -> f64 {
        integrate(&|a| integrate(&|b| g(a, b), a), to)
    }

    #[differentiate]
    fn forwards(g: impl Fn(f64, f64) -> f64, to: f64) -> f64 {
        twice(&g, to)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let k = x[0];
        let inner = |v: f64| (k * v).cos();
        let kernel = |a: f64, b: f64| inner(a) * b.exp();
        forwards(kernel, x[1]) + forwards(|a, b| a * b, k) + kernel(k, k)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn root_finder() {
    #[differentiate]
    fn secant(g: impl Fn(f64) -> f64, mut a: f64, mut b: f64) -> Option<f64> {
        for _ in 0..50 {
            if g(b).abs() < 1e-14 {
                return Some(b);
            }
            (a, b) = (b, b - g(b) * (b - a) / (g(b) - g(a)));
        }
        None
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mean, e) = (x[0], x[1]);
        secant(move |v| v - e * v.sin() - mean, 1.0, 3.0).unwrap()
    }

    derivatives_of_f!().match_differences(&[2.0, 0.3]);
}

#[test]
fn fields_captured_apart() {
    #[derive(Differentiable)]
    struct Model {
        rate: f64,
        state: Vec<f64>,
    }

    #[differentiate]
    fn update(state: &mut [f64], g: impl Fn(f64) -> f64) {
        for v in state {
            *v = g(*v);
        }
    }

    #[differentiate]
    impl Model {
        fn step(&mut self) {
            update(&mut self.state, |v| v * self.rate + v.sin());
        }
        fn fold(&self, g: impl FnOnce(&[f64]) -> f64) -> f64 {
            g(&self.state)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut model = Model { rate: x[0], state: x.to_vec() };
        model.step();
        model.fold(|state| state[0] * state[1] * model.rate)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn opaque_closure_on_constants() {
    fn helper(v: f64) -> f64 {
        v + 1.0
    }

    fn table(g: &impl Fn(f64) -> f64) -> f64 {
        g(0.0)
    }

    #[differentiate]
    fn driven(forcing: impl Fn(f64) -> f64, k: f64) -> f64 {
        let mut y = table(&forcing);
        for i in 0..3 {
            y += k * helper(forcing(i as f64));
        }
        y
    }

    assert_eq!(grad_driven(|t| t * t, 2.0), 8.0);
}

#[test]
fn generic_callback() {
    use num_traits::Float;

    #[differentiate]
    fn simpson<T: Float, F: Fn(T) -> T>(g: F, a: T, b: T) -> T {
        let two = T::one() + T::one();
        (b - a) / (two + two + two) * (g(a) + two * two * g((a + b) / two) + g(b))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        simpson(|t: f64| (t * x[0]).exp(), 0.0, x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn captures_what_the_call_borrows() {
    #[derive(Differentiable)]
    struct Line(f64);

    #[differentiate]
    impl Line {
        fn at(&self, t: f64) -> f64 {
            self.0 * t
        }
        fn apply(&self, g: impl Fn(f64) -> f64) -> f64 {
            g(self.0)
        }
        fn step(&mut self) {
            self.0 = self.apply(|t| self.at(t));
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut line = Line(x[0]);
        line.step();
        Line::apply(&line, |t| line.at(t * x[1]))
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn a_shared_method_on_a_mutable_capture() {
    #[derive(Differentiable)]
    struct Line(f64);

    #[differentiate]
    impl Line {
        fn scale(&mut self, k: f64) {
            self.0 *= k;
        }

        fn at(&self, t: f64) -> f64 {
            self.0 * t
        }
    }

    #[differentiate]
    fn at_two(g: impl Fn(f64) -> f64) -> f64 {
        g(2.0)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut line = Line(x[0]);
        line.scale(x[1]);
        at_two(|t| line.at(t))
    }

    derivatives_of_f!().have_gradient(&[3.0, 5.0], &[10.0, 6.0]);
}

#[test]
fn a_closure_lends_on_a_mutable_reference() {
    #[differentiate]
    fn twice(mut step: impl FnMut(f64)) {
        step(1.0);
        step(2.0);
    }

    #[differentiate]
    fn stir(values: &mut [f64], by: f64) {
        values[0] *= values[1] + by;
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut copy = x.to_vec();
        let values = &mut copy[..];
        twice(|by| stir(values, by));
        copy[0]
    }

    assert_eq!(grad_f(&[2.0, 3.0]), [20.0, 18.0]);
}
