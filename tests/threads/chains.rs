//! Sources, adaptors and consumers.

use rayon::prelude::*;

use crate::check::digest;
use crate::threaded_tests;

threaded_tests! {
    a_sum_over_the_input(x) {
        x.par_iter().map(|v| (v * x[0]).sin()).sum()
    }

    a_sum_of_references_and_a_product(x) {
        let total: f64 = x.par_iter().sum();
        total * x.into_par_iter().copied().product::<f64>()
    }

    a_range_that_is_collected(x) {
        let n = x.len();
        let bonds: Vec<f64> = (1..=n).into_par_iter().map(|i| (x[i - 1] - x[i % n]).cos()).collect();
        digest(&bonds)
    }

    a_range_of_signed_integers_and_an_empty_one(x) {
        let none = (3..x.len() - 5).into_par_iter().map(|i| x[i]).sum::<f64>();
        none + (-4_i32..5).into_par_iter().map(|k| (x[1] * f64::from(k) + x[0]).sin()).sum::<f64>()
    }

    chunks_and_windows(x) {
        let runs: Vec<f64> = x.par_chunks(2).map(|run| run.iter().map(|v| v.exp()).sum::<f64>().ln()).collect();
        let exact: Vec<f64> = x.par_chunks_exact(3).map(|run| run[0] * run[2]).collect();
        let windows: Vec<f64> = x.par_windows(3).map(|run| run[0] * run[1] - run[2]).collect();
        digest(&runs) * digest(&exact) + digest(&windows)
    }

    zips_of_unequal_lengths_with_positions(x) {
        let weights = vec![0.5, -1.0, 2.0, 0.25, 3.0];
        x.par_iter().zip(&weights).zip(x[1..].par_iter().enumerate()).map(|((a, w), (i, b))| a * w * (b + i as f64).sin()).sum()
    }

    filters(x) {
        let kept: Vec<f64> = x.par_iter().filter(|v| **v > 0.0).map(|v| v.ln()).collect();
        let count = x.par_iter().filter(|v| **v < 0.5).count();
        let roots = x.par_iter().filter_map(|v| if *v < 0.0 { Some((-v).sqrt()) } else { None }).sum::<f64>();
        digest(&kept) * roots + count as f64 * x[0]
    }

    updates_in_place(x) {
        let (mut state, step) = (vec![1.0; x.len()], 0.1 * x[0]);
        for _ in 0..3 {
            state.par_iter_mut().zip(x).for_each(|(s, rate)| *s -= step * rate * *s * *s);
        }
        digest(&state)
    }

    rows_that_are_written_from_another_buffer(x) {
        let (mut old, mut new) = (x.to_vec(), vec![0.0; x.len()]);
        for _ in 0..3 {
            new.par_chunks_mut(2).enumerate().for_each(|(row, out)| {
                for (k, cell) in out.iter_mut().enumerate() {
                    *cell = (old[2 * row + k] * old[(2 * row + k + 1) % old.len()]).sin() + x[row];
                }
            });
            std::mem::swap(&mut old, &mut new);
        }
        digest(&old)
    }

    a_reduction_of_pairs(x) {
        let (total, squares) = x.par_iter().map(|v| (*v, v * v)).reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        total * squares
    }

    folds_that_are_added(x) {
        x.par_iter().fold(|| 0.0, |total, v| total + (v * x[2]).exp()).sum::<f64>()
    }

    scratch_for_each_thread(x) {
        (0..40).into_par_iter().with_min_len(15).map_init(|| vec![0.0; 3], |scratch, i| {
            for k in 0..3 {
                scratch[k] = x[(i + k) % x.len()] * x[k];
            }
            digest(scratch)
        }).sum()
    }

    vectors_that_are_used_up(x) {
        let squares: Vec<f64> = x.iter().map(|v| v * v).collect();
        let rows: Vec<Vec<f64>> = squares.into_par_iter().map(|v| vec![v, v.sin()]).collect();
        rows.into_par_iter().map(|mut row| { row.push(x[0]); digest(&row) }).sum()
    }

    closures_in_variables_and_functions(x) {
        let scale = x[0] * x[1];
        let term = |v: f64| (scale * v).cos();
        x.par_iter().copied().map(f64::exp).map(term).sum::<f64>() + x.par_chunks(3).map(digest).sum::<f64>()
    }

    a_fallible_collection(x) {
        let logs: Option<Vec<f64>> = x.par_iter().map(|v| if *v > -5.0 { Some((v + 5.0).ln()) } else { None }).collect();
        digest(&logs.unwrap())
    }

    chains_that_run_on_the_calling_thread(x) {
        let largest = x.par_iter().map(|v| v * x[3]).max_by(|a, b| a.total_cmp(b)).unwrap();
        let positive: Vec<&f64> = x.par_iter().filter(|v| **v > 0.0).collect();
        let backwards: Vec<f64> = x.par_iter().rev().skip(2).map(|v| v * v).collect();
        largest * positive[1] + digest(&backwards)
    }
}
