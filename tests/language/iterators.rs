//! Iterator chains and closures.

use rlx_ad::differentiate;

use crate::check::derivatives_of_f;

#[test]
fn zipped_subslices() {
    #[differentiate]
    fn subslices(xs: &[f64]) -> f64 {
        let (l, r) = xs[1..].split_at(2);
        l.iter().zip(r.iter().rev()).map(|(a, b)| a * b).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        subslices(x)
    }

    derivatives_of_f!().have_gradient(&[1.0, 2.0, 3.0, 4.0, 5.0], &[0.0, 5.0, 4.0, 3.0, 2.0]);
}

#[test]
fn move_closure() {
    #[differentiate]
    fn closure_capture(mut k: f64, xs: &[f64]) -> f64 {
        let early = move |v: f64| v * k; // keeps the old k
        k *= k;
        xs.iter().map(|&v| early(v) * k).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        closure_capture(x[0], &x[1..])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0, 4.0], &[84.0, 8.0, 8.0]);
}

#[test]
fn adaptors() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: f64 = x.iter().zip(x.iter().skip(1)).enumerate().map(|(i, (&p, &q))| p * q.powi(i as i32)).sum();
        let b = x.iter().filter(|v| **v > 0.0).rev().take(3).fold(a, |s, v| (s * v).sin());
        let c: f64 = x.iter().step_by(2).chain(x.last()).cloned().product();
        let d = (0..3).flat_map(|i| (0..i).map(move |j| x[i] * x[j])).sum::<f64>();
        let e = x.iter().copied().max_by(|p, q| p.total_cmp(q)).unwrap();
        a + b * c + d * e
    }

    derivatives_of_f!().match_differences(&[0.6, 0.9, -0.3, 0.8, 1.1]);
}

#[test]
fn in_place() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v: Vec<_> = x.iter().map(|a| a.exp()).collect();
        let total = v.iter().sum::<f64>();
        v.iter_mut().for_each(|a| *a /= total);
        for (pair, k) in v.chunks_exact_mut(2).zip(x) {
            pair[0] *= pair[1] * k;
        }
        v.extend(x.iter().scan(1.0, |run, a| {
            *run *= a;
            Some(*run)
        }));
        v.sort_by(|a, b| a.total_cmp(b));
        v.into_iter().enumerate().map(|(i, a)| i as f64 * a * a).sum()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3, 0.8]);
}

#[test]
fn arrays() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let &[a, b, c] = x else { panic!("three inputs") };
        let m: [[f64; 3]; 3] = std::array::from_fn(|i| std::array::from_fn(|j| x[i] * x[j] + a));
        let [p, .., q] = m.map(|row| row[0] * b + row[2] * c);
        p * q
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn stateful_closure() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let mut feed = |v: f64| {
            level = level * v + x[1];
            level
        };
        let first = feed(x[1]);
        let second = feed(first);
        second * level
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
