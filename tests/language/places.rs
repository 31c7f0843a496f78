//! A user's `Index` and `Deref`, and boxes.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn own_index() {
    use std::ops::{Index, IndexMut};

    #[derive(Differentiable)]
    struct Matrix {
        data: Vec<f64>,
        cols: usize,
    }

    #[differentiate]
    impl Index<(usize, usize)> for Matrix {
        type Output = f64;
        fn index(&self, (r, c): (usize, usize)) -> &f64 {
            &self.data[r * self.cols + c]
        }
    }

    #[differentiate]
    impl IndexMut<(usize, usize)> for Matrix {
        fn index_mut(&mut self, (r, c): (usize, usize)) -> &mut f64 {
            &mut self.data[r * self.cols + c]
        }
    }

    #[differentiate]
    impl Index<usize> for Matrix {
        type Output = [f64];
        fn index(&self, r: usize) -> &[f64] {
            &self.data[r * self.cols..(r + 1) * self.cols]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut m = Matrix { data: vec![1.0; 6], cols: 3 };
        for r in 0..2 {
            for c in 0..3 {
                m[(r, c)] = m[(0, c)] * x[c] + x[r];
            }
        }
        m[(1, 1)] *= m[0][2];
        m[1].iter().product::<f64>() + m[(0, 0)].sin()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn index_that_branches() {
    #[derive(Differentiable)]
    struct V {
        x: f64,
        y: f64,
    }

    #[derive(Differentiable)]
    struct Body {
        at: V,
    }

    #[differentiate]
    impl std::ops::Index<usize> for V {
        type Output = f64;
        fn index(&self, i: usize) -> &Self::Output {
            match i {
                0 => &self.x,
                1 => &self.y,
                _ => panic!("no axis {i}"),
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let body = Body { at: V { x: x[0], y: x[1] * x[2] } };
        (0..2).map(|i| body.at[i] * body.at[1 - i].exp()).sum()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn newtype_with_deref() {
    use std::ops::{Deref, DerefMut};

    #[derive(Differentiable, Clone)]
    struct Signal(Vec<f64>);

    #[differentiate]
    impl Deref for Signal {
        type Target = [f64];
        fn deref(&self) -> &[f64] {
            &self.0
        }
    }

    #[differentiate]
    impl DerefMut for Signal {
        fn deref_mut(&mut self) -> &mut [f64] {
            &mut self.0
        }
    }

    #[differentiate]
    fn energy(x: &[f64]) -> f64 {
        x.iter().map(|v| v * v).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = Signal(x.to_vec());
        s[0] *= s[1];
        s.swap(0, 2);
        for v in s.iter_mut() {
            *v *= x[0];
        }
        let t = s.clone();
        energy(&s) * t[2] / s.len() as f64 + energy(&t[1..]) + t.iter().sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn method_behind_deref() {
    #[derive(Differentiable)]
    struct Inner(f64);

    #[differentiate]
    impl Inner {
        fn energy(&self, k: f64) -> f64 {
            k * self.0 * self.0
        }
    }

    #[derive(Differentiable)]
    struct Outer {
        inner: Inner,
        scale: f64,
    }

    #[differentiate]
    impl std::ops::Deref for Outer {
        type Target = Inner;
        fn deref(&self) -> &Inner {
            &self.inner
        }
    }

    #[derive(Differentiable)]
    struct Metres(f64);

    #[differentiate]
    impl std::ops::Deref for Metres {
        type Target = f64;
        fn deref(&self) -> &f64 {
            &self.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let outer = Outer { inner: Inner(x[0]), scale: x[1] };
        let m = Metres(x[1]);
        outer.energy(outer.scale) * *m + m.sqrt()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn boxes() {
    #[derive(Differentiable, Clone)]
    enum Tree {
        Leaf(f64),
        Node(Box<Tree>, Box<Tree>),
    }

    #[differentiate]
    impl Tree {
        fn value(&self) -> f64 {
            match self {
                Tree::Leaf(v) => *v,
                Tree::Node(a, b) => a.value() * b.value().sin(),
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut b = Box::new(x[0]);
        *b *= x[1];
        let c = b.clone();
        let leaf = Box::new(Tree::Leaf(*c));
        let slice: Box<[f64]> = x.to_vec().into_boxed_slice();
        Tree::Node(leaf.clone(), leaf).value() + *b * slice[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
