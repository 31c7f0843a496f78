//! Code that would lose a derivative where the compiler cannot tell. It panics instead.

use rlx_ad::{Differentiable, differentiate};

#[test]
#[should_panic(expected = "#[differentiate] needs `Clone` to copy the numbers")]
fn handwritten_clone() {
    #[derive(Differentiable)]
    struct A(f64, f64);

    impl Clone for A {
        fn clone(&self) -> A {
            A(self.1, self.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        A(x[0], x[1]).clone().0
    }

    grad_f(&[2.0, 3.0]);
}

#[test]
#[should_panic(expected = "#[differentiate] needs `Clone` to copy the numbers")]
fn handwritten_clone_in_vec() {
    #[derive(Differentiable)]
    struct A(f64, Vec<f64>);

    impl Clone for A {
        fn clone(&self) -> A {
            A(0.0, vec![1.0; 100])
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = vec![A(x[0], vec![x[1]]); 2];
        v[0].0 + v[1].1[0]
    }

    grad_f(&[2.0, 3.0]);
}

#[test]
#[should_panic(expected = "which has one: put #[differentiate] on it too")]
fn own_constant_function() {
    fn constant(v: f64) -> f64 {
        v * v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        constant(x[0]) * x[1]
    }

    grad_f(&[2.0, 3.0]);
}

#[test]
#[should_panic(expected = "which has one: put #[differentiate] on it too")]
fn own_swap() {
    fn swap(a: &mut f64, b: &mut f64) {
        *a *= *b;
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut a, mut b) = (x[0], x[1]);
        swap(&mut a, &mut b);
        a
    }

    grad_f(&[2.0, 3.0]);
}

#[test]
#[should_panic(expected = "#[differentiate] cannot follow a mutable reference")]
fn skipped_field_lent() {
    #[derive(Differentiable)]
    struct P {
        a: f64,
        #[differentiable(skip)]
        b: f64,
    }

    #[differentiate]
    fn set(to: &mut f64, v: f64) {
        *to = v;
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = P { a: x[0], b: 1.0 };
        set(&mut p.b, x[1]);
        p.a * p.b
    }

    grad_f(&[2.0, 3.0]);
}

#[test]
#[should_panic(expected = "#[differentiate] needs `IndexMut` and `DerefMut` to lead to the same `f64`")]
fn index_mut_differs() {
    #[derive(Differentiable)]
    struct M([f64; 2]);

    #[differentiate]
    impl std::ops::Index<usize> for M {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            &self.0[i]
        }
    }

    #[differentiate]
    impl std::ops::IndexMut<usize> for M {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            &mut self.0[1 - i]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut m = M([x[0], 1.0]);
        m[0] = x[1];
        m[0] * m[1] * m[1]
    }

    grad_f(&[2.0, 3.0]);
}
