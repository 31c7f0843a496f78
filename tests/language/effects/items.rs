//! Closures run for the items that Rust runs them for, also where those are skipped.

#![allow(clippy::double_ended_iterator_last, clippy::suspicious_map, reason = "the closures have effects")]

use rlx_ad::differentiate;

use super::{assert_faithful, note};
use crate::check::derivatives_of_f;

#[test]
fn skip_rev() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).skip(1).rev() {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn rev_skip() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).rev().skip(2) {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn take_rev() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).take(3).rev() {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn step_rev() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).step_by(3).rev() {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn skip_all() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).skip(9) {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn skip_step() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).skip(1).step_by(2).take(1) {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn take_zero() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).skip(2).take(0) {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn cycle() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        for v in x.iter().map(|v| v * note(1)).step_by(2).cycle().take(7) {
            s = s.sin() + v;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn nth() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| v * note(1)).nth(3).unwrap()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn last() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| v * note(1)).last().unwrap()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn count() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * x.iter().map(|v| v * note(1)).count() as f64
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn zip_of_a_longer_left() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| v * note(1)).zip(x[..2].iter()).map(|(a, b)| a * b).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn zip_with_a_take() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for (a, b) in x.iter().map(|v| v * note(1)).zip(x.iter().take(2)) {
            s += a * b;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn zip_reversed() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| v * note(1)).zip(x[..3].iter().map(|v| v * note(2))).rev().map(|(a, b)| a * b).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn zip_with_a_filter() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[..2].iter().zip(x.iter().filter(|v| note(1) * **v > 0.0)).map(|(a, b)| a * b).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn next_then_skip() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut it = x.iter().map(|v| v * note(1)).skip(1);
        let a = it.next().unwrap();
        a * it.sum::<f64>()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn min_by_key() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        *x.iter().min_by_key(|_| (note(1) * 3.0) as u8).unwrap()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn cached_key() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        v.sort_by_cached_key(|_| (note(1) * 100.0) as u8);
        v[0] * 2.0 + v[3]
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn unstable_sort_of_wide_records() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v: Vec<(u8, [f64; 12])> = (0..70).map(|i| ((i * 7 % 4) as u8, [x[i % 5] * i as f64; 12])).collect();
        v.sort_unstable_by_key(|e| e.0);
        v.iter().enumerate().map(|(i, e)| e.1[0] / (1 + i) as f64).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_an_endless_field() {
    struct Decay(f64);
    impl Decay {
        fn iter(&self) -> impl Iterator<Item = f64> + '_ {
            (0..).map(|i| self.0.powi(i) * note(1))
        }
    }
    struct Plan {
        decay: Decay,
    }
    #[differentiate(wrt(x))]
    fn weighted(x: &[f64], plan: &Plan) -> f64 {
        x.iter().zip(plan.decay.iter()).map(|(v, w)| v * w * note(2)).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        weighted(x, &Plan { decay: Decay(0.5) })
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_constant_iterator_resume() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut it = [1.0, 4.0, 9.0].into_iter();
        let found = it.any(|c| c > x[1]);
        x[0] * it.next().unwrap() * found as u8 as f64
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn remainder_of_mutable_chunks() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        for e in v.chunks_exact_mut(3).into_remainder() {
            *e *= x[0];
        }
        v[3] * v[4] + x.rchunks_exact(2).remainder()[0]
    }

    assert_faithful(&derivatives_of_f!());
}
