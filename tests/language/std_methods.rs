//! The less common methods of iterators, slices, `Vec` and `Option`, and code on integers and constants.

#![allow(
    clippy::iter_nth,
    clippy::manual_repeat_n,
    clippy::needless_return,
    clippy::while_let_on_iterator,
    reason = "these spellings are what is tested"
)]

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn searching() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = x.iter().find(|v| **v < 0.0).unwrap();
        let i = x.iter().position(|v| v * x[0] > 0.5).unwrap();
        let b = x.iter().find_map(|v| (*v > 1.0).then(|| v * v)).unwrap_or(0.0);
        let (j, c) = x.iter().enumerate().min_by(|a, b| a.1.partial_cmp(b.1).unwrap()).unwrap();
        let d = x.iter().max_by_key(|v| (*v * 10.0) as i32).copied().unwrap_or_default();
        let n = x.iter().filter(|v| **v > 0.0).count() as f64;
        let k = x.iter().rposition(|v| *v > 1.0).unwrap();
        a * x[i] + b * c * j as f64 + d * n * x[k] + x.iter().last().unwrap() * x.iter().nth(1).unwrap()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn adaptors() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: f64 = x.iter().take_while(|v| **v > 0.0).product();
        let b: f64 = x.iter().skip_while(|v| **v > 0.0).map(|v| v * v).sum();
        let c: f64 = x
            .iter()
            .filter_map(|&v| if v > 0.0 { Some(v.ln()) } else { None })
            .enumerate()
            .map(|(i, v)| v * i as f64)
            .sum();
        let d: f64 = x.iter().map_while(|v| (*v > 0.0).then_some(v * 2.0)).zip(1..).map(|(v, k)| v.powi(k)).sum();
        let e: f64 = x.chunks(3).flatten().rev().take(0).sum::<f64>();
        let g: f64 = std::iter::once(x[0]).chain(std::iter::repeat(x[1]).take(2)).product();
        let h: f64 = std::iter::zip(x, x.iter().rev()).map(|(a, b)| a * b).sum();
        a + b * c + d + e + g * h
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn more_adaptors() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: f64 = x.iter().cycle().skip(1).take(6).enumerate().map(|(i, v)| v * i as f64).sum();
        let b: f64 = std::iter::successors(Some(x[0]), |p| Some(p * x[1])).take(4).sum();
        let c: f64 = x.rchunks(3).map(|c| c[0] * c.len() as f64).sum();
        let d = x.iter().rfold(1.0, |s, v| s * 0.5 + v * s);
        let mut k = 1.0;
        let e: f64 = std::iter::repeat_with(|| {
            k *= x[2];
            k
        })
        .take(3)
        .sum();
        a * b + c * d + e
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn stepping_an_iterator() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut it = x.iter().map(|v| v * v);
        let mut s = it.next().unwrap();
        while let Some(v) = it.next() {
            s = s * v + 1.0;
            if s > 1.2 {
                break;
            }
        }
        let squares = x.iter().map(|v| v.sin());
        s * it.sum::<f64>() + squares.clone().sum::<f64>() * squares.product::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn collecting() {
    #[differentiate]
    fn root(v: f64) -> Result<f64, String> {
        if v < -1.0 { Err(format!("{v}")) } else { Ok((v + 1.0).sqrt()) }
    }

    #[differentiate]
    fn all(x: &[f64]) -> Result<f64, String> {
        let roots = x.iter().map(|v| root(*v)).collect::<Result<Vec<_>, _>>()?;
        let again: Result<Vec<f64>, String> = x.iter().copied().map(root).collect();
        let total = x.iter().try_fold(0.0, |s, v| Ok::<_, String>(s + root(*v)? * s + 1.0))?;
        let sum = x.iter().map(|v| root(*v)).sum::<Result<f64, String>>()?;
        Ok(roots[0] * again?[2] * total * sum)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b): (Vec<f64>, Vec<f64>) = x.iter().map(|v| (v.sin(), v.cos())).unzip();
        let (p, n): (Vec<f64>, Vec<f64>) = x.iter().copied().partition(|v| *v > 0.0);
        let rows: Vec<Vec<f64>> = (0..2).map(|i| x.iter().map(|v| v * x[i]).collect()).collect();
        let boxed: Box<[f64]> = x.iter().map(|v| v * v).collect();
        a[0] * b[1] + p[2] * n[0] + rows.concat()[5] + all(x).unwrap() * boxed[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn vectors() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = Vec::from(x);
        v.extend(x);
        v.extend([x[0] * x[1], 2.0]);
        v.retain(|a| *a > 0.0);
        v.sort_unstable_by(f64::total_cmp);
        let tail: Vec<f64> = v.drain(5..).collect();
        let middle: f64 = v.drain(1..3).product();
        v.resize_with(6, || x[2] * x[3]);
        v.fill_with(|| x[0]);
        let a: [f64; 2] = x[..2].try_into().unwrap();
        let w: Vec<f64> = a.into();
        let o = x.to_owned();
        tail[1] * middle * v[5] + w[1] * o[2]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn options() {
    #[differentiate]
    fn root(v: f64) -> Option<f64> {
        (v > 0.0).then(|| v.sqrt())
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = root(x[0]).map(|v| v * x[1]).unwrap_or(0.0);
        let b = root(x[2]).map_or(x[0], |v| v * 2.0);
        let c = root(x[1]).and_then(root).filter(|v| *v > 1.0).unwrap_or_else(|| x[2]);
        let d =
            root(x[2]).or_else(|| root(x[0])).ok_or("none").map_err(|e| e.len()).map_or_else(|_| 0.0, |v| v * v * v);
        let mut cache = None;
        let e = *cache.get_or_insert_with(|| x[0] * x[2]);
        let g = Some(Some(x[1])).flatten().xor(None).and(Some(x[0] * x[1])).unwrap();
        let h = if root(x[0]).is_some_and(|v| v > 0.1) { x.get(7).or(x.first()).map_or(0.0, |v| *v) } else { 0.0 };
        a * b + c * d + e * g * h
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn slices() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (head, rest) = x.split_first().unwrap();
        let i = x[..2].partition_point(|v| *v < x[3]);
        let j = x[..2].binary_search_by(|v| v.total_cmp(&x[3])).unwrap_or_else(|j| j);
        let [first, middle @ .., last] = x else { return 0.0 };
        let pair = x.first_chunk::<2>().unwrap();
        let (pairs, _) = x.as_chunks::<2>();
        let grid = [[x[0], x[1]], [x[2], x[3]]];
        let range = 1..3;
        head * rest[i] * x[j]
            + first * middle[1] * last
            + pair[1] * pairs[1][0]
            + grid.as_flattened()[2] * x[range][0]
            + x.get(1..).unwrap()[0]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn integers_and_casts() {
    type Index = usize;
    type Scalar = f32;

    #[derive(Differentiable)]
    struct Grid {
        step: f64,
        cells: usize,
        values: Vec<f64>,
        counts: Vec<u32>,
    }

    #[differentiate]
    impl Grid {
        fn at(&self, t: f64) -> f64 {
            let i = ((t / self.step).floor() as Index).min(self.cells - 2);
            let total: u32 = self.counts.iter().sum();
            let mut n = self.cells;
            n -= 1;
            let largest = *self.counts.iter().max().unwrap();
            let w = t / self.step - i as f64;
            (self.values[i] * (1.0 - w) + self.values[i + 1] * w) * total as f64 * f64::from(largest) / (n % 7) as f64
                + (self.cells as Scalar) as f64
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Grid { step: 0.5, cells: 3, values: vec![x[1], x[1] * x[1], 2.0], counts: vec![1, 2] }.at(x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn constant_iterators() {
    use std::collections::BTreeMap;

    fn samples() -> impl Iterator<Item = (f64, f64)> {
        (1..).map(|i| (i as f64, 1.0 / i as f64))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let weights = BTreeMap::from([("a", 1.0), ("b", 2.5)]);
        let mut s = 0.0;
        for (name, w) in &weights {
            s += w * x[name.len()];
        }
        for c in "ab".chars() {
            s *= x[0] + weights[&*c.to_string()];
        }
        s + samples().take(3).map(|(t, y)| (x[0] * t - y).powi(2)).sum::<f64>()
            + weights.values().zip(x).map(|(w, v)| w * v * v).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn control_corners() {
    #[derive(Differentiable)]
    enum E {
        A(f64),
        B { v: f64 },
        C,
    }

    #[differentiate]
    fn pick(e: &E, k: f64) -> f64 {
        if let E::A(v) | E::B { v } = e
            && *v > 0.0
            && let Some(w) = Some(v * k)
        {
            return w;
        }
        match e {
            E::C if pick(&E::A(k), k) > 0.0 => k * k,
            _ => {
                unreachable!();
            }
        }
    }

    #[differentiate]
    fn diverges(v: f64) -> f64 {
        if v > 0.0 {
            return v * v;
        } else {
            return -v;
        };
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        const K: f64 = 2.0;
        use std::f64::consts::PI;
        let (a, b);
        (a, b) = (x[0] * K, x[1] * PI);
        let c = {
            let guard = String::from("s");
            a * guard.len() as f64
        };
        let r = &mut 0.0;
        *r += a * b;
        pick(&E::B { v: c }, b) * pick(&E::C, a) + diverges(*r)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn operators_as_functions() {
    use num_traits::Float;
    use std::ops::{Add, Mul};

    #[derive(Differentiable, Clone)]
    struct Pair(f64, f64);

    #[differentiate]
    impl Add for Pair {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 * other.1)
        }
    }

    #[differentiate]
    fn total<T: Float>(x: &[T]) -> T {
        x.iter().map(|v| v.exp()).fold(T::zero(), T::add)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let pair = x.iter().map(|&v| Pair(v, v)).reduce(Add::add).unwrap();
        x.iter().fold(1.0, Mul::mul) * total(x) + std::ops::Div::div(pair.0, pair.1)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn question_mark_on_an_error() {
    #[differentiate]
    fn checked(v: f64) -> Result<f64, Box<dyn std::error::Error>> {
        if v > 1.0 {
            Err("too large")?
        }
        let root = if v < 0.0 { Err(format!("{v} is negative"))? } else { v.sqrt() };
        Ok(root)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        checked(x[0]).unwrap() * checked(x[1]).unwrap_or(x[1]) * checked(-x[0]).unwrap_or(x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn array_assigned_later() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let [a, b];
        [a, b] = [x[0] * x[1], x[1]];
        a * b
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
