//! Iterators that compute each item when it is asked for.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_hessian, derivatives_of_f};

#[test]
fn items_are_made_when_the_loop_asks() {
    use std::cell::RefCell;
    thread_local!(static LOG: RefCell<String> = RefCell::default());

    fn note(c: char) {
        LOG.with_borrow_mut(|l| l.push(c));
    }

    #[differentiate]
    fn sq(x: f64) -> f64 {
        note('p');
        x * x
    }

    #[differentiate]
    fn squares(x: &[f64]) -> impl Iterator<Item = f64> {
        x.iter().map(|&v| sq(v))
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for v in squares(x) {
            note('c');
            s += v * v;
            if s > 10.0 {
                break;
            }
        }
        s
    }

    assert_eq!(grad_f(&[1.0, 2.0, 3.0]), [4.0, 32.0, 0.0]);
    assert_eq!(LOG.take(), "pcpc");
    assert_eq!(hessian_f(&[1.0, 2.0, 3.0])[(1, 1)], 48.0);
}

#[test]
fn result_of_a_method() {
    #[derive(Differentiable)]
    struct Fit {
        a: f64,
        data: Vec<(f64, f64)>,
    }

    #[differentiate]
    impl Fit {
        fn predict(&self, t: f64) -> f64 {
            (self.a * t).exp()
        }
        fn residuals(&self) -> impl Iterator<Item = f64> + '_ {
            self.data.iter().map(|&(t, y)| self.predict(t) - y)
        }
        fn weighted(&self, w: f64) -> impl Iterator<Item = (usize, f64)> {
            self.residuals().map(move |r| self.predict(r) * w).enumerate()
        }
        fn loss(&self) -> f64 {
            self.residuals().map(|r| r.powi(2)).sum()
        }
    }

    #[differentiate]
    fn total(it: impl Iterator<Item = f64>) -> f64 {
        it.sum()
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let m = Fit { a: x[0], data: vec![(0.1, x[1]), (x[1], 2.0)] };
        let r = m.residuals();
        let all: Vec<f64> = m.residuals().collect();
        let mut s =
            m.loss() + r.map(|b| b.sin()).sum::<f64>() + total(m.residuals()) + all[1] + m.residuals().sum::<f64>();
        for (i, v) in m.weighted(x[1]) {
            s += v * i as f64;
        }
        let mut it = m.residuals();
        s *= it.next().unwrap();
        for v in it {
            s += v;
        }
        let p: f64 = m.residuals().product();
        s + p + m.residuals().zip(x).map(|(a, b)| a * b).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
    assert_hessian(hessian_f, grad_f, &[0.3, 0.7]);
}

#[test]
fn result_owns_its_state() {
    #[differentiate]
    fn sq(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn each(v: Vec<f64>, k: f64) -> impl Iterator<Item = f64> {
        v.into_iter().map(move |t| sq(t * k))
    }

    #[differentiate]
    fn walk(mut y: f64, k: f64) -> impl Iterator<Item = f64> {
        std::iter::from_fn(move || {
            y = (y * k).cos();
            Some(y)
        })
    }

    #[differentiate]
    fn cumulative(it: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
        it.scan(0.0, |s, v| {
            *s += sq(v);
            Some(*s)
        })
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        each(x.to_vec(), x[0]).sum::<f64>()
            + walk(x[0], x[1]).skip(1).take(3).sum::<f64>()
            + cumulative(walk(x[1], 2.0)).nth(2).unwrap()
            + each(vec![1.0], 2.0).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn endless_successors() {
    #[differentiate]
    fn powers(x: f64) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(x), move |p| Some((*p * x).sin()))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        powers(x[0]).take(5).map(|r| r * x[1]).sum()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn endless_range() {
    #[differentiate]
    fn terms(x: f64) -> impl Iterator<Item = f64> {
        (1..).map(move |k| x.powi(k) / k as f64)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        terms(x[0] * x[1]).take_while(|t| *t > 1e-12).sum()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn own_iterator() {
    #[derive(Differentiable)]
    struct Steps {
        y: f64,
        k: f64,
        left: usize,
    }

    #[differentiate]
    impl Iterator for Steps {
        type Item = f64;
        fn next(&mut self) -> Option<f64> {
            if self.left == 0 {
                return None;
            }
            self.left -= 1;
            self.y *= self.k.cos();
            Some(self.y)
        }
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for y in (Steps { y: x[0], k: x[1], left: 4 }) {
            s += y * y;
        }
        s + Steps { y: x[1], k: x[0], left: 3 }.map(|v| v * v).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
    assert_hessian(hessian_f, grad_f, &[0.3, 0.7]);
}

#[test]
fn loops_over_results_that_are_not_lazy() {
    use std::collections::BTreeMap;

    #[derive(Differentiable)]
    struct G {
        w: Vec<f64>,
        e: Vec<(usize, usize)>,
        m: BTreeMap<u8, f64>,
    }

    impl G {
        fn plain(n: usize) -> impl Iterator<Item = usize> {
            0..n
        }
    }

    #[differentiate]
    impl G {
        fn all(&self) -> &[f64] {
            &self.w
        }
        fn all_mut(&mut self) -> &mut [f64] {
            &mut self.w
        }
        fn pair(&self) -> [f64; 2] {
            [self.w[0] * 2.0, self.w[1]]
        }
        fn twice(&self) -> Vec<f64> {
            self.w.iter().map(|v| v * v).collect()
        }
        fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
            self.e.iter().copied()
        }
        fn span(&self) -> std::ops::Range<usize> {
            0..self.w.len()
        }
        fn table(&self) -> &BTreeMap<u8, f64> {
            &self.m
        }
        fn first(&self) -> Option<f64> {
            self.w.first().copied()
        }
        fn items(&self) -> std::slice::Iter<'_, f64> {
            self.w.iter()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut g = G { w: x.to_vec(), e: vec![(0, 1)], m: BTreeMap::from([(1, x[1])]) };
        let mut s = 1.0;
        for v in g.all_mut() {
            *v *= x[0];
        }
        for v in g.all() {
            s += v * v;
        }
        for v in g.pair() {
            s *= v.cos();
        }
        let t = g.twice();
        for v in t {
            s += v.sin();
        }
        for (i, j) in g.edges() {
            s += g.w[i] * g.w[j];
        }
        for i in g.span() {
            s += g.w[i];
        }
        for i in G::plain(2) {
            s += g.w[i];
        }
        for (_, v) in g.table() {
            s *= v;
        }
        for v in g.items() {
            s += v;
        }
        s + g.span().map(|i| g.w[i]).sum::<f64>()
            + g.edges().filter(|e| e.0 == 0).map(|(i, j)| x[i] * x[j]).sum::<f64>()
            + g.items().skip(1).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn methods_with_the_names_of_consumers() {
    #[derive(Differentiable)]
    struct P {
        p: f64,
        n: usize,
    }

    #[differentiate]
    impl P {
        fn new(p: f64) -> P {
            P { p, n: 2 }
        }
        fn position(&self) -> f64 {
            self.p * self.p
        }
        fn count(&self) -> usize {
            self.n
        }
        fn sum(&self) -> f64 {
            self.p.sin()
        }
        fn reduce(&self, k: f64) -> f64 {
            self.p * k
        }
        fn next(&self) -> P {
            P { p: self.p.cos(), n: 1 }
        }
        fn map(&self, g: impl Fn(f64) -> f64) -> P {
            P { p: g(self.p), n: 0 }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let q = P::new(x[1]);
        P::new(x[0]).position()
            + P::new(x[0]).count() as f64 * q.position()
            + q.next().sum()
            + P::new(x[1]).reduce(x[0])
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn resumed_after_a_search() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut items = x.iter().map(|v| v * v);
        if items.any(|v| v > 1.0) { items.sum() } else { 0.0 }
    }

    derivatives_of_f!().match_differences(&[0.3, 1.7, 0.4]);
}

#[test]
fn endless_beside_a_reversed_chain() {
    #[differentiate]
    fn powers(base: f64) -> impl Iterator<Item = f64> {
        (0..).map(move |n| base.powi(n))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let horner = x.iter().rev().fold(0.0, |total, v| total * 0.5 + v);
        horner * powers(x[0]).take(4).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}
