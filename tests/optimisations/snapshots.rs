//! A vector that an inner loop reads is saved once for the loop around it, but only while it stays the same.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, assert_near, digest};
use crate::heap::within;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

#[derive(Differentiable)]
struct State {
    values: Vec<f64>,
}

#[differentiate]
fn product(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix.chunks(vector.len()).map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
}

all_mode_tests! {
    a_vector_that_is_overwritten_after_each_product(x) {
        let (mut state, mut next) = (x[..2].to_vec(), vec![0.0; 2]);
        for _ in 0..3 {
            for row in 0..next.len() {
                let mut total = 0.0;
                for col in 0..state.len() {
                    total += x[2 * row + col] * state[col];
                }
                next[row] = total.sin();
            }
            state.copy_from_slice(&next);
        }
        digest(&state)
    }

    a_vector_that_each_row_changes(x) {
        let mut state = x[..2].to_vec();
        for row in 0..state.len() {
            state[row] = x[2 * row..].iter().zip(&state).map(|(a, b)| a * b * b).sum();
        }
        digest(&state)
    }

    rows_that_read_more_and_then_less(x) {
        let squares: Vec<f64> = x.iter().map(|v| v * v).collect();
        let mut value = 1.0;
        for len in [1, 3, 0, 4, 2] {
            let mut total = 0.0;
            for k in 0..len {
                total += squares[k] * squares[k] * value;
            }
            value = total.cos();
        }
        value
    }

    a_parameter_that_is_an_input_a_local_or_a_constant(x) {
        let mut local = product(x, &x[1..3]);
        let again = product(x, &local);
        local[0] = 0.0;
        digest(&again) * digest(&product(x, &vec![0.5, -2.0])) + digest(&local)
    }

    a_field(x) {
        let mut state = State { values: x[..2].to_vec() };
        for _ in 0..2 {
            let mut next = Vec::new();
            for row in x.chunks(2) {
                let mut total = 0.0;
                for (a, b) in row.iter().zip(&state.values) {
                    total += a * b;
                }
                next.push(total);
            }
            state.values = next;
        }
        digest(&state.values)
    }

    narrow_numbers(x) {
        let narrow: Vec<f32> = vec![0.5, 0.25, 2.0];
        let mut value = 1.0;
        for v in x {
            let mut total = 0.0;
            for k in 0..narrow.len() {
                total += narrow[k] as f64 * v * value;
            }
            value = total.sin();
        }
        value
    }
}

#[test]
fn a_recurrence_of_products_keeps_vectors_and_not_matrices() {
    const WIDTH: usize = 100;
    const STEPS: usize = 50;

    #[differentiate]
    fn f(matrix: &[f64]) -> f64 {
        let mut state = vec![1.0; WIDTH];
        for _ in 0..STEPS {
            state = product(matrix, &state);
        }
        state.iter().sum()
    }

    let matrix = vec![1.0 / WIDTH as f64; WIDTH * WIDTH];
    let gradient = within(size_of_val(&matrix[..]) * STEPS / 4, || grad_f(&matrix));
    assert_near(&gradient, &vec![STEPS as f64; WIDTH * WIDTH]);
}
