//! Iterators as arguments and results.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_hessian, derivatives_of_f};

#[test]
fn iterator_of_references() {
    #[differentiate]
    fn norm<'a>(values: impl Iterator<Item = &'a f64>) -> f64 {
        values.map(|v| v * v).sum::<f64>().sqrt()
    }

    #[differentiate]
    fn mean<I>(values: I) -> f64
    where
        I: IntoIterator<Item = f64>,
    {
        let (mut sum, mut n) = (0.0, 0);
        for v in values {
            sum += v;
            n += 1;
        }
        sum / n as f64
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        norm(x.iter()) * mean(x.iter().map(|v| v.sin() * x[0]))
            + mean(vec![x[0], 2.0]) * mean([x[1], x[0]])
            + mean((0..3).map(|i| i as f64))
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
    assert_hessian(hessian_f, grad_f, &[0.6, 1.2]);
}

#[test]
fn iterator_of_pairs() {
    #[differentiate]
    fn weighted<I: Iterator<Item = (f64, f64)>>(pairs: I) -> f64 {
        pairs.fold(0.0, |s, (w, v)| s * 0.5 + w * v)
    }

    #[differentiate]
    fn forwarded(values: impl Iterator<Item = f64>, w: f64) -> f64 {
        weighted(values.map(|v| (w, v)))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        weighted(x.iter().copied().zip(x.iter().rev().map(|v| v.exp()))) + forwarded(x.iter().cloned(), x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn endless_argument_is_lazy() {
    #[differentiate]
    fn series(mut terms: impl Iterator<Item = f64>) -> f64 {
        let first = terms.next().unwrap();
        first + terms.take(5).sum::<f64>()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        series((0..).map(|n| x[0].powi(n) * x[1]))
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn method_returns_an_iterator() {
    #[derive(Differentiable)]
    struct Grid {
        cells: Vec<f64>,
        width: usize,
    }

    #[differentiate]
    impl Grid {
        fn column(&self, j: usize) -> impl Iterator<Item = f64> + '_ {
            self.cells.iter().skip(j).step_by(self.width).copied()
        }
        fn all(&self) -> impl Iterator<Item = &f64> {
            self.cells.iter()
        }
        fn rows(&self) -> impl Iterator<Item = &[f64]> {
            self.cells.chunks(self.width)
        }
        fn places(&self) -> impl Iterator<Item = usize> {
            0..self.width
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let grid = Grid { cells: x.to_vec(), width: 2 };
        let mut y: f64 = grid.column(0).zip(grid.column(1)).map(|(a, b)| a * b).sum();
        for row in grid.rows() {
            y += row[0] * row[1].sin();
        }
        for j in grid.places() {
            y *= grid.column(j).sum::<f64>();
        }
        y + grid.all().map(|v| v * v).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, 0.3, -0.5]);
}

#[test]
fn result_of_mutable_items() {
    #[derive(Differentiable)]
    struct State(Vec<f64>);

    #[differentiate]
    impl State {
        fn all_mut(&mut self) -> impl Iterator<Item = &mut f64> {
            self.0.iter_mut()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = State(x.to_vec());
        for v in s.all_mut() {
            *v *= x[0];
        }
        s.0[0] * s.0[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn peeking() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut items = x.iter().map(|v| v * v).peekable();
        let mut y = 0.0;
        while let Some(v) = items.next() {
            if let Some(next) = items.peek() {
                y += v * next;
            }
            if let Some(small) = items.next_if(|v| *v < 0.2) {
                y *= small;
            }
            if items.peek().is_none() {
                y += v;
            }
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, 0.3, 2.0]);
}

#[test]
fn imported_sources() {
    use std::iter::{once, repeat, zip};

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut y = 0.0;
        for (a, b) in zip(x, once(x[1]).chain(repeat(x[0]))) {
            y = y * a + b;
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn a_named_iterator_of_constants_changes_a_variable() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let w = 2.0f64;
        let mut calls = 0;
        let mut t = [w; 3].into_iter().map(|item| {
            calls += 1;
            item * (calls % 4) as f64
        });
        let k = t.next().unwrap_or(x[1]);
        k * x[0] + t.skip(1).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn such_an_iterator_has_no_length() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut calls = 0;
        let mut t = (0..9)
            .filter(|i| {
                calls += 1;
                i % 2 == 0
            })
            .map(|i| i as f64);
        let k = t.next().unwrap_or(x[1]);
        let mut s = k * x[0];
        for v in t {
            s += v * x[1];
        }
        s
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn a_type_has_its_own_iter() {
    #[derive(Differentiable)]
    struct P {
        pts: Vec<f64>,
    }

    #[differentiate]
    impl P {
        fn iter(&self) -> std::slice::Iter<'_, f64> {
            self.pts.iter()
        }

        fn len(&self) -> usize {
            self.pts.len()
        }

        fn tot(&self) -> f64 {
            self.iter().sum::<f64>() / self.len() as f64
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        P { pts: x.to_vec() }.tot()
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn its_iter_and_iter_mut_lead_to_different_fields() {
    #[derive(Differentiable)]
    struct P<'a, T> {
        d: [T; 2],
        r: &'a [T],
    }

    #[differentiate]
    impl<'a, T: num_traits::Float> P<'a, T> {
        fn iter(&self) -> impl Iterator<Item = &T> {
            self.r.iter()
        }

        fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
            self.d.iter_mut()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = P { d: [x[0], x[1]], r: &x[1..] };
        for v in p.iter_mut() {
            *v *= x[2];
        }
        p.iter().zip(p.d).map(|(a, b)| a * b).sum()
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn references_to_it_have_into_iterator() {
    #[differentiate]
    mod m {
        pub struct P {
            pub n: u8,
            pub v: Vec<f64>,
        }

        impl<'a> IntoIterator for &'a P {
            type Item = &'a f64;
            type IntoIter = std::slice::Iter<'a, f64>;

            fn into_iter(self) -> Self::IntoIter {
                self.v.iter()
            }
        }

        impl<'a> IntoIterator for &'a mut P {
            type Item = &'a mut f64;
            type IntoIter = std::slice::IterMut<'a, f64>;

            fn into_iter(self) -> Self::IntoIter {
                self.v.iter_mut()
            }
        }

        impl P {
            pub fn iter(&self) -> impl Iterator<Item = &f64> {
                self.v.iter()
            }

            pub fn s(&self) -> f64 {
                let mut s = 0.0;
                for v in self {
                    s += v * v;
                }
                s + self.iter().zip(self).map(|(a, b)| a * b).sum::<f64>()
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = m::P { n: 1, v: x.to_vec() };
        for v in &mut p {
            *v *= x[0];
        }
        p.s()
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn a_named_iterator_tells_its_length() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut it = x.iter().copied();
        let mut prev = it.next().unwrap();
        let mut s = 0.0;
        for v in it.by_ref().take(2) {
            s += v * prev;
            prev = v;
        }
        let sq = x.iter().map(|v| v * v);
        let n = sq.len() as f64;
        s + it.sum::<f64>() + sq.clone().sum::<f64>() / n + sq.fold(1.0, |a, b| a * b)
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn a_vector_is_made_from_an_iterator() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b): (Vec<_>, Vec<_>) = x.iter().map(|v| (v.sin(), v.cos())).unzip();
        let mut o = [0.0; 4];
        for ((o, a), b) in o.iter_mut().zip(a).zip(b.iter().rev()) {
            *o = a * b;
        }
        let c = Vec::from_iter(o.windows(2).map(|w| w[1] - w[0]));
        c.iter().zip(1..).map(|(v, k)| v / k as f64).sum::<f64>() + c.last().map_or(0.0, |v| v * v)
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn items_are_collected_into_an_alias_of_result() {
    type Res<T> = Result<T, String>;

    #[differentiate]
    fn g(a: &[f64]) -> Res<Vec<f64>> {
        a.iter().map(|&v| if v > 0.0 { Ok(v.ln()) } else { Err("neg".to_string()) }).collect()
    }

    #[differentiate]
    fn h(a: &[f64]) -> Res<f64> {
        let v = g(a)?;
        let s = a.iter().map(|&v| Ok(v * v)).sum::<Res<f64>>()?;
        Ok(v[0] * s)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        h(x).unwrap()
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}
