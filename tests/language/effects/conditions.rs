//! Methods with the names of std's observers, which change their receiver inside a condition or an index.

use rlx_ad::{Differentiable, differentiate};

use super::assert_faithful;
use crate::check::derivatives_of_f;

macro_rules! mutating_in_a_condition {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            #[derive(Clone, Differentiable)]
            struct Tank {
                level: f64,
            }
            #[differentiate]
            #[allow(clippy::len_without_is_empty, clippy::wrong_self_convention)]
            impl Tank {
                fn $name(&mut self) -> usize {
                    self.level *= self.level;
                    1
                }
            }

            #[differentiate]
            fn f(x: &[f64]) -> f64 {
                let mut t = Tank { level: x[0] };
                if t.$name() > 0 { t.level * x[1] } else { 0.0 }
            }

            assert_faithful(&derivatives_of_f!());
        }
    )*};
}

mutating_in_a_condition!(get find take sum len max any);

#[test]
fn mutating_get_as_an_index() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn get(&mut self, i: usize) -> usize {
            self.level = self.level.sin();
            i
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        x[t.get(1)] * t.level
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn mutating_get_in_an_assertion() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn get(&mut self, i: usize) -> usize {
            self.level = self.level.sin();
            i
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        assert!(t.get(1) > 0);
        t.level
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn mutating_get_in_a_guard() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn get(&mut self, i: usize) -> usize {
            self.level = self.level.sin();
            i
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        match x.len() {
            5 if t.get(1) > 0 => t.level,
            _ => 0.0,
        }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn mutating_take_in_a_while() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn take(&mut self, n: u8) -> bool {
            self.level = self.level.sqrt() / n as f64;
            self.level > 0.7
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] * x[3] };
        while t.take(2) {}
        t.level
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn mutating_find_on_a_field() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn find(&mut self, n: i32) -> Option<usize> {
            self.level = self.level.powi(n);
            Some(1)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = (Tank { level: x[0] }, 1);
        if p.0.find(2).is_some() { p.0.level } else { 0.0 }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn running_max_of_a_constant() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn max(&mut self, v: f64) -> bool {
            if v > self.level {
                self.level = v;
                true
            } else {
                false
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: 0.0 };
        for &v in x {
            if t.max(v * v) {
                t.level += 1.0;
            }
        }
        t.level
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn plain_contains_only_looks() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    impl Tank {
        fn contains(&self, v: f64) -> bool {
            v < self.level
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        t.level *= x[1];
        if t.contains(x[2]) { t.level } else { 0.0 }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn mutating_find_in_a_closure() {
    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn find(&mut self) -> usize {
            self.level *= self.level;
            2
        }
    }
    #[differentiate]
    fn apply(mut g: impl FnMut(f64) -> f64, v: f64) -> f64 {
        g(v)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        apply(|v| v * t.find() as f64, x[1]) * t.level
    }

    assert_faithful(&derivatives_of_f!());
}
