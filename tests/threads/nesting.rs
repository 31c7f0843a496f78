//! Tasks inside tasks, and inside the loops that release or repeat their frames.

use rayon::prelude::*;
use rlx_ad::differentiate;

use crate::check::{assert_near, digest};
use crate::{AT, on_threads, threaded_tests};

#[differentiate]
fn waves(x: &[f64], phase: f64) -> f64 {
    x.par_iter().map(|v| (v * x[0] + phase).sin()).sum()
}

threaded_tests! {
    a_chain_in_a_chain(x) {
        x.par_iter().map(|a| x.par_iter().enumerate().map(|(i, b)| (a * b + i as f64).cos()).sum::<f64>().powi(2)).sum()
    }

    in_a_sum_that_is_reversed_early(x) {
        let mut total = 0.0;
        for i in 0..300 {
            total += waves(x, f64::from(i)).powi(2);
        }
        total / 300.0
    }

    in_a_sum_with_scratch(x) {
        let (mut total, mut scratch) = (0.0, vec![0.0; x.len()]);
        for i in 0..120 {
            let kept = if i == 100 { 1.0 } else { 0.0 };
            scratch.par_iter_mut().zip(x).for_each(|(s, v)| *s = if kept > 0.0 { *s * v } else { (v * f64::from(i % 3)).sin() });
            total += digest(&scratch);
        }
        total
    }

    in_a_checkpointed_loop(x) {
        let mut state = x.to_vec();
        #[differentiate(checkpoint)]
        for _ in 0..30 {
            let mean = waves(&state, 0.1) / 7.0;
            state.par_iter_mut().zip(x).for_each(|(s, v)| *s = 0.8 * *s + 0.1 * mean * v);
        }
        digest(&state)
    }

    around_a_checkpointed_loop(x) {
        x.par_iter().map(|&rate| {
            let mut value = x[0];
            #[differentiate(checkpoint)]
            for _ in 0..30 {
                value = 0.9 * value + 0.1 * (value * rate).cos();
            }
            value
        }).sum()
    }
}

#[test]
fn a_jacobian_in_both_directions() {
    #[differentiate(jacobian)]
    fn f(x: &[f64], outputs: usize) -> Vec<f64> {
        (0..outputs).into_par_iter().map(|i| x[i % 7] * x[(i + 1) % 7]).collect()
    }

    for outputs in [2, 30] {
        let jacobian = on_threads(3, || jacobian_f(AT, outputs));
        for row in 0..outputs {
            let mut want = [0.0; 7];
            (want[row % 7], want[(row + 1) % 7]) = (AT[(row + 1) % 7], AT[row % 7]);
            assert_near(&(0..7).map(|col| jacobian[(row, col)]).collect::<Vec<_>>(), &want);
        }
    }
}
