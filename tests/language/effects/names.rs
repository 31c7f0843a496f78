//! Methods and functions of one's own that have the names of std's.

use rlx_ad::{Differentiable, differentiate};

use super::assert_faithful;
use crate::check::derivatives_of_f;

#[test]
fn take_then_sum() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn take(&self, n: i32) -> Tank {
            Tank { level: self.level.powi(n) }
        }
        fn sum(&self) -> f64 {
            self.level.sin()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let t = Tank { level: x[0] };
        t.take(2).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn drain_of_an_amount() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn drain(&mut self, by: f64) {
            self.level /= by;
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        t.drain(x[1]);
        t.level
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn partition_point_is_a_real() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn partition_point(&self, n: i32) -> f64 {
            self.level.powi(n)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let t = Tank { level: x[0] };
        let p = t.partition_point(2);
        p * x[1]
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn count_of_a_slice() {
    #[differentiate]
    trait Stats {
        fn count(&self) -> f64;
    }
    #[differentiate]
    impl Stats for [f64] {
        fn count(&self) -> f64 {
            self[0] * self[1]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.count() * x[2]
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn abs_of_num_traits() {
    #[allow(unused_imports)]
    use num_traits::Signed as _;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| v.abs() * v).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn impl_defers_to_an_inherent_method() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn size(&self) -> f64 {
            self.level.powi(3)
        }
    }
    #[differentiate]
    trait Sized3 {
        fn size(&self) -> f64;
    }
    #[differentiate]
    impl Sized3 for Tank {
        fn size(&self) -> f64 {
            self.size() * 2.0
        }
    }
    #[differentiate]
    fn through(t: &impl Sized3) -> f64 {
        t.size()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        through(&Tank { level: x[0] })
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn own_constant_of_two() {
    #[differentiate]
    fn constant(v: f64, n: i32) -> f64 {
        v.powi(n)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        constant(x[0], 2).sin() + constant(x[1] * x[2], 1)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn own_constant_into_a_call() {
    #[differentiate]
    fn constant(v: f64) -> f64 {
        v * v
    }
    #[differentiate]
    fn twice(v: f64) -> f64 {
        2.0 * v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        twice(constant(x[0]) * x[1])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn scalar_trait_with_the_usual_meaning() {
    trait Scalar: Copy + std::ops::Mul<Output = Self> {
        fn ln(self) -> Self;
    }
    #[differentiate]
    fn g<T: Scalar>(v: T) -> T {
        v.ln() * v
    }
    impl Scalar for f64 {
        fn ln(self) -> f64 {
            f64::ln(self)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn harmless_error_goes_to_a_plain_function() {
    #[differentiate]
    fn check(v: f64) -> Result<usize, String> {
        Err(format!("{}", v > 0.0))
    }
    fn read(r: Result<usize, String>) -> usize {
        r.unwrap_err().len()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * read(check(x[1])) as f64
    }

    assert_faithful(&derivatives_of_f!());
}
