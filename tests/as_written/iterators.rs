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
