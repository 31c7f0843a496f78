//! A loop that adds up the products of two rows is reversed by rows, and equal rows share one copy.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, assert_near, digest};
use crate::heap::within;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

/// A row that is long enough to be shared, and has runs of every width.
#[differentiate]
fn spread(x: &[f64], phase: f64) -> Vec<f64> {
    (0..15).map(|k| (x[k % 4] + phase * k as f64).sin()).collect()
}

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[derive(Differentiable)]
struct Row<T> {
    numbers: T,
}

#[derive(Differentiable)]
struct Matrix {
    cols: usize,
    entries: Vec<f64>,
}

#[differentiate]
impl Matrix {
    fn apply(&self, x: &[f64]) -> Vec<f64> {
        let rows = 0..self.entries.len() / self.cols;
        rows.map(|row| (0..self.cols).map(|col| self.entries[row * self.cols + col] * x[col]).sum()).collect()
    }
}

all_mode_tests! {
    a_row_that_changes_only_inside(x) {
        let (mut a, b, mut value) = (spread(x, 0.3), spread(x, 0.7), 0.0);
        for changed in [1, 9, 13, 2] {
            value = (value + dot(&a, &b)).sin();
            a[changed] *= x[1];
        }
        value
    }

    equal_values_with_other_tangents(x) {
        let b = spread(x, 0.7);
        dot(&vec![x[0] + x[2]; 15], &b).sin() * dot(&vec![x[1] - 0.9; 15], &b) + dot(&vec![0.3; 15], &b).cos()
    }

    a_row_with_itself_and_with_its_neighbours(x) {
        let (a, mut total) = (spread(x, 0.3), x[0]);
        for k in 2..a.len() {
            total -= a[k - 2] * a[k];
        }
        total * dot(&a, &a)
    }

    an_input_beside_a_copy(x) {
        let a = spread(x, 0.3);
        dot(&x[1..], &a[3..]).sin() * dot(&a, x) * dot(x, x)
    }

    rows_of_a_triangle(x) {
        let mut lower = vec![spread(x, 0.3); 12];
        for i in 0..12 {
            for j in 0..i {
                let mut rest = lower[i][j];
                for k in 0..j {
                    rest -= lower[i][k] * lower[j][k];
                }
                lower[i][j] = 0.3 * rest.sin();
            }
        }
        digest(&lower[11])
    }

    no_iteration_and_a_start_out_of_bounds(x) {
        let (a, mut total) = (spread(x, 0.3), x[0]);
        for k in 0..x.len() - 4 {
            total += a[k + 100] * x[k + x.len() - 5];
        }
        total * x[1]
    }

    fields_that_are_arrays_or_vectors(x) {
        let (short, long) = (Row { numbers: [x[0], x[1] * x[2], x[3]] }, Row { numbers: spread(x, 0.3) });
        let (mut first, mut second) = (0.0, 0.0);
        for (a, b) in short.numbers.iter().zip(x) {
            first += a * b;
        }
        for (a, b) in long.numbers.iter().zip(&spread(x, 0.5)) {
            second += a * b;
        }
        first * second
    }

    terms_of_a_sum_with_scratch(x) {
        let (mut scratch, weights, mut total) = (vec![0.0; 15], spread(x, 0.3), 0.0);
        for item in 0..400 {
            for k in 0..scratch.len() - usize::from(item == 390) {
                scratch[k] = (x[k % 4] * (item % 7) as f64).cos();
            }
            total += dot(&scratch, &weights).sin() / 400.0;
        }
        total
    }

    steps_of_a_checkpointed_loop(x) {
        let (weights, mut state) = (spread(x, 0.3), spread(x, 0.7));
        #[differentiate(checkpoint)]
        for step in 0..200 {
            state[step % 15] = 0.1 * dot(&weights, &state).sin();
        }
        digest(&state)
    }
}

#[test]
fn single_precision_has_exact_adjoints() {
    #[differentiate]
    fn f(x: &[f32]) -> f32 {
        let doubled: Vec<f32> = x.iter().map(|v| 2.0 * v).collect();
        doubled.iter().zip(x).map(|(a, b)| a * b).sum()
    }

    let x = Vec::from_iter((0..15u8).map(f32::from));
    assert_eq!(grad_f(&x), Vec::from_iter(x.iter().map(|v| 4.0 * v)));
}

#[test]
fn zero_wins_over_infinity_on_either_side() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], factor: f64) -> f64 {
        let own = x.to_vec();
        dot(&own[..9], &own[9..]) * factor
    }

    let mut x = vec![2.0; 18];
    (x[0], x[1]) = (f64::INFINITY, 0.0);
    assert_eq!(grad_f(&x, 0.0), [0.0; 18]);
    assert_eq!(grad_f(&x, f64::INFINITY)[9..12], [f64::INFINITY, 0.0, f64::INFINITY]);
}

#[test]
#[should_panic(expected = "the len is 3 but the index is 3")]
fn a_row_that_is_too_short_panics_as_in_the_function() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let short = x[1..].to_vec();
        (0..x.len()).map(|k| x[k] * short[k]).sum()
    }

    grad_f(AT);
}

#[test]
fn a_matrix_that_the_function_has_made_is_kept_once() {
    const WIDTH: usize = 100;
    const STEPS: usize = 50;

    #[differentiate]
    fn f(entries: &[f64]) -> f64 {
        let (matrix, mut state) = (Matrix { cols: WIDTH, entries: entries.to_vec() }, vec![1.0; WIDTH]);
        for _ in 0..STEPS {
            state = matrix.apply(&state);
        }
        state.iter().sum()
    }

    // Each row is different, and sums to one.
    let entry = |at: usize| 0.01 + if at.is_multiple_of(2) { 1e-5 } else { -1e-5 } * (at / WIDTH) as f64;
    let entries = Vec::from_iter((0..WIDTH * WIDTH).map(entry));
    let gradient = within(size_of_val(&entries[..]) * STEPS * 3 / 4, || grad_f(&entries));
    assert_near(&[gradient.iter().sum()], &[(STEPS * WIDTH * WIDTH) as f64]);
}
