//! Copies of closures, the order of evaluation, and code that must run exactly once.

use rlx_ad::{Differentiable, differentiate};

use super::{assert_faithful, note};
use crate::check::derivatives_of_f;

#[test]
fn closure_is_copied_into_an_adaptor() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let mut g = move |v: f64| {
            level += 0.5 * v * level;
            level
        };
        let s: f64 = x.iter().copied().map(g).sum();
        s * g(x[1])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn closure_that_meets_no_input_is_copied_into_adaptors() {
    fn counter() -> impl FnMut(usize) -> f64 + Copy {
        let mut calls = 0;
        move |step| {
            calls += step;
            calls as f64
        }
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], given: impl FnMut(usize) -> f64 + Copy) -> f64 {
        let (mut made, mut calls) = (counter(), 0);
        let written = move |step: usize| {
            calls += step;
            calls as f64
        };
        let mut total: f64 = x.iter().map(|_| 1).map(&mut made).sum();
        for _ in 0..2 {
            total += x.iter().map(|_| 1).map(made).sum::<f64>();
            total += x.iter().map(|_| 1).map(written).sum::<f64>();
            total += x.iter().map(|_| 1).map(given).sum::<f64>();
        }
        total * x[0]
    }

    assert_eq!(f(&[2.0, 5.0], counter()), 58.0);
    assert_eq!(value_and_grad_f(&[2.0, 5.0], counter()), (58.0, vec![29.0, 0.0]));
}

#[test]
fn closure_is_lent_to_an_adaptor() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let mut g = move |v: f64| {
            level += 0.5 * v * level;
            level
        };
        let s: f64 = x.iter().copied().map(&mut g).sum();
        s * g(x[1])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn closure_is_copied_into_a_closure() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let mut g = move |v: f64| {
            level += 0.5 * v * level;
            level
        };
        let mut h = move |v: f64| g(v) * 2.0;
        h(x[1]) * g(x[2]) * h(x[1])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn closure_is_copied_into_a_call() {
    #[differentiate]
    fn twice(mut g: impl FnMut(f64) -> f64, v: f64) -> f64 {
        let w = g(v);
        g(w)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let mut g = move |v: f64| {
            level += 0.5 * v * level;
            level
        };
        twice(g, x[1]) * g(x[2])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn closure_counts_on_a_copy() {
    #[differentiate]
    fn twice(mut g: impl FnMut(f64) -> f64, v: f64) -> f64 {
        let w = g(v);
        g(w)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut n = 1;
        let s = twice(
            move |v| {
                n += 1;
                v * n as f64
            },
            x[0],
        );
        s * n as f64
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_primitive_update() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = [x[0], x[1]];
        v[(note(1) > 1.02) as usize] += x[2] * note(2);
        v[0] * 2.0 + v[1]
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_an_update_of_unknown_primitives() {
    #[derive(Differentiable)]
    struct Row {
        v: Vec<f64>,
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Row { v: vec![x[0], x[1]] };
        t.v[(note(1) > 1.02) as usize] += x[2] * note(2);
        t.v[0] * 2.0 + t.v[1]
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_generic_update() {
    #[differentiate]
    fn bump<T: num_traits::Float + std::ops::AddAssign>(v: &mut [T], by: T) -> T {
        v[(note(1) > 1.02) as usize] += by * T::from(note(2)).unwrap();
        v[0] * v[0] + v[1]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        bump(&mut [x[0], x[1]], x[2])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_an_update_by_a_reference() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut v, mut i) = ([x[0], x[1]], 0);
        v[i] += {
            i += 1;
            &x[2]
        };
        v[0] * 2.0 + v[i]
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_message_that_is_not_needed() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = x[0];
        assert!(a > 0.0, "{}", {
            a *= x[1];
            a
        });
        assert_ne!(x[0], 0.0, "{}", {
            a *= x[1];
            a
        });
        a
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_printed_arguments() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = x[0];
        let text = format!("{:.0}{:.0}", note(1) * 1e3, {
            a *= note(2);
            a * 0.0
        });
        a * text.as_bytes()[3] as f64
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn guard_without_variables() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = x[0];
        match (1, 1) {
            (1, _) | (_, 1)
                if {
                    a *= x[1];
                    a > 100.0
                } =>
            {
                0.0
            }
            _ => a,
        }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn index_mut_counts() {
    #[derive(Differentiable)]
    struct Row {
        v: Vec<f64>,
        scale: f64,
        writes: usize,
        #[differentiable(skip)]
        reads: std::cell::Cell<u32>,
    }
    #[differentiate]
    impl std::ops::Index<usize> for Row {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            &self.v[i]
        }
    }
    #[differentiate]
    impl std::ops::IndexMut<usize> for Row {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            self.writes += 1;
            &mut self.v[i]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut r = Row { v: x.to_vec(), scale: x[0], writes: 0, reads: Default::default() };
        r[0] = x[1] * r[2];
        r[1] *= x[3];
        r[0] * r[1] * r.scale * (1 + r.writes) as f64 * (1 + r.reads.get()) as f64
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn closure_is_cloned() {
    #[differentiate]
    #[allow(clippy::clone_on_copy)]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let mut left = move |v: f64| {
            level *= v;
            level
        };
        let mut right = left.clone();
        left(x[1]) * right(x[2]) * left(x[1])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn only_the_copy_of_a_closure_meets_an_input() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut calls = 0.0;
        let mut left = move |v: f64| {
            calls += 1.0;
            v * calls
        };
        let first = left(1.5);
        let mut right = left;
        first * left(2.0) * right(x[0])
    }

    assert_faithful(&derivatives_of_f!());
}
