//! What a checkpointed `for` loop can go through.

use std::cell::RefCell;
use std::collections::VecDeque;

use num_traits::Float;
use rlx_ad::differentiate;

use crate::check::{derivatives_of_f, digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3];

/// Long enough for several segments.
#[differentiate]
fn signal(x: &[f64]) -> Vec<f64> {
    (0..150).map(|i| (x[i % 3] + 0.1 * i as f64).sin()).collect()
}

fn weights() -> Vec<f64> {
    (0..140).map(|i| 0.5 + 0.003 * f64::from(i)).collect()
}

/// Has no derivative.
fn squared(weight: &f64) -> f64 {
    weight * weight
}

#[derive(Clone)]
struct Countdown(u32);

impl Countdown {
    fn skip(self, more: u32) -> Self {
        Self(self.0 + more)
    }
}

impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

gradient_tests! {
    a_slice_a_borrowed_vector_and_an_owned_one(x) {
        let (mut state, mut inputs) = (0.1, signal(x));
        #[differentiate(checkpoint)]
        for input in x {
            state = (0.9 * state + input).sin();
        }
        #[differentiate(checkpoint)]
        for &input in &inputs {
            state += 0.01 * (state * input).cos();
        }
        inputs[3] = state;
        #[differentiate(checkpoint)]
        for input in inputs {
            state += 0.01 * (state + input).cos();
        }
        state
    }

    active_items_beside_constant_ones(x) {
        let (mut state, inputs, weights) = (0.1, signal(x), weights());
        #[differentiate(checkpoint)]
        for (i, (input, weight)) in inputs.iter().zip(&weights).enumerate() {
            state += 0.01 * (state * input).cos() * squared(weight) + x[i % 3] * 1e-3;
        }
        #[differentiate(checkpoint)]
        for (i, (input, weight)) in inputs.iter().zip(weights.iter()).enumerate().rev() {
            state += 0.01 * (state + input).cos() * squared(weight) * (i % 4) as f64;
        }
        state
    }

    chunks_and_windows(x) {
        let (mut state, inputs, weights) = (0.1, signal(x), weights());
        #[differentiate(checkpoint)]
        for (chunk, window) in inputs.chunks(4).zip(weights.windows(2).skip(3).step_by(2)) {
            state += 0.01 * (state * digest(chunk)).cos() * (window[1] + window[0]);
        }
        state
    }

    items_that_are_written(x) {
        let (mut state, mut values) = (x[0], signal(x));
        #[differentiate(checkpoint)]
        for value in values.iter_mut().rev() {
            state += 0.01 * (*value * state).cos();
            *value *= state;
        }
        #[differentiate(checkpoint)]
        for (i, pair) in values.chunks_exact_mut(2).enumerate() {
            pair[0] *= pair[1] + x[i % 3];
        }
        digest(&values)
    }

    adaptors_with_closures(x) {
        let (mut state, inputs, scale) = (0.1, signal(x), x[1].cos());
        #[differentiate(checkpoint)]
        for (i, input) in inputs.iter().map(|it| it * scale).enumerate().filter(|(i, _)| i % 5 != 0).skip(2).take(70) {
            state += 0.01 * (state * input).cos() * (i % 3) as f64;
        }
        #[differentiate(checkpoint)]
        for total in inputs.iter().copied().skip_while(|it| *it > 0.0).scan(0.0, |sum, it| {
            *sum += it;
            Some(*sum)
        }) {
            state += 0.001 * (state + total).cos();
        }
        state
    }

    constant_items_through_adaptors(x) {
        let (mut state, weights, limit) = (x[0], weights(), 0.8);
        #[differentiate(checkpoint)]
        for weight in weights.iter().map(|it| it.sqrt()).take_while(|it| *it < limit).chain([0.1, 0.2]) {
            state += 0.01 * (state * weight + x[1]).cos();
        }
        #[differentiate(checkpoint)]
        for (weight, step) in weights.iter().cloned().rev().zip(Countdown(90)) {
            state += 0.01 * (state * weight + x[2] * f64::from(step % 5)).cos();
        }
        #[differentiate(checkpoint)]
        for weight in weights {
            state += 0.01 * (state * weight).cos();
        }
        state
    }

    cycles_and_rows(x) {
        let (mut state, rows) = (0.1, vec![signal(x), Vec::new(), x.to_vec()]);
        #[differentiate(checkpoint)]
        for (_, input) in (0..100).zip(x.iter().cycle()) {
            state += 0.01 * (state * input).cos();
        }
        #[differentiate(checkpoint)]
        for input in rows.iter().flatten() {
            state += 0.01 * (state + input).cos();
        }
        state
    }

    closures_that_count_their_calls(x) {
        let (mut state, mut calls, inputs, weights) = (0.1, 0, signal(x), weights());
        #[differentiate(checkpoint)]
        for (input, weight) in inputs.iter().map(|it| { calls += 1; it * calls as f64 }).zip(&weights) {
            state += 0.001 * (state + 0.01 * input).cos() * weight;
        }
        #[differentiate(checkpoint)]
        for (input, _) in inputs.iter().map(|it| { calls += 1; it.sin() }).zip(0..50) {
            state += 0.01 * (state + input).cos();
        }
        #[differentiate(checkpoint)]
        for (input, _) in inputs.iter().map(|it| { calls += 1; it.sin() }).zip(Countdown(50)) {
            state += 0.01 * (state + input).cos();
        }
        state * calls as f64
    }

    ranges_that_look_at_active_values(x) {
        let (mut state, rate, inputs) = (0.1, x[1], signal(x));
        #[differentiate(checkpoint)]
        for input in (0..=inputs.len() as u64 / 2).rev().map(|i| inputs[i as usize] * inputs[3]) {
            state += 0.01 * (state + input).cos();
        }
        #[differentiate(checkpoint)]
        for input in (0..40).map(move |i| rate * f64::from(i)) {
            state += 0.001 * (state + 0.1 * input).cos();
        }
        #[differentiate(checkpoint)]
        for i in (0..9).flat_map(|i| 0..i) {
            state += 0.01 * (state * inputs[i]).cos();
        }
        state
    }

    other_collections_and_iterators_in_variables(x) {
        let (mut state, weights) = (x[0], weights());
        let (queue, items, noise) = (VecDeque::from(weights.clone()), weights.iter(), Countdown(200));
        #[differentiate(checkpoint)]
        for ((a, b), c) in queue.iter().zip(items).zip(noise) {
            state += 0.01 * (state * a + x[1] * b + x[2] * f64::from(c % 3)).cos();
        }
        #[differentiate(checkpoint)]
        for input in signal(x).into_iter().rev() {
            state += 0.01 * (state * input).cos();
        }
        #[differentiate(checkpoint)]
        for mut row in [x.to_vec(), signal(x)] {
            row[0] *= state;
            state += 0.01 * digest(&row);
        }
        state
    }

    a_method_that_is_named_like_an_adaptor(x) {
        let mut state = x[0];
        #[differentiate(checkpoint)]
        for step in Countdown(30).skip(40) {
            state += 0.01 * (state * x[step as usize % 3]).cos();
        }
        state
    }

    nested_with_jumps(x) {
        let (mut state, inputs) = (0.1, signal(x));
        #[differentiate(checkpoint)]
        'rows: for (row, chunk) in inputs.chunks(10).enumerate() {
            if row == 2 {
                continue;
            }
            #[differentiate(checkpoint)]
            for (i, input) in chunk.iter().enumerate() {
                if i == row {
                    break;
                }
                state += 0.01 * (state * input).cos();
            }
            if row == 12 {
                break 'rows;
            }
        }
        state
    }
}

#[test]
fn operands_are_evaluated_once_and_in_order() {
    thread_local!(static LOG: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

    fn noted(value: usize) -> usize {
        LOG.with_borrow_mut(|log| log.push(value));
        value
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut state = 1.0;
        #[differentiate(checkpoint)]
        for (chunk, i) in x[noted(0)..].chunks(noted(1)).zip(noted(2)..noted(9)).take(noted(3)) {
            state *= chunk[0] * i as f64;
        }
        state
    }

    assert_eq!(grad_f(&[1.0, 2.0, 3.0, 4.0]), [144.0, 72.0, 48.0, 0.0]);
    assert_eq!(LOG.take(), [0, 1, 2, 9, 3]);
}

#[test]
fn generic_items_and_closures_in_variables() {
    #[differentiate(wrt(x))]
    fn f<T: Float>(x: &[T], times: &Vec<T>, stride: (usize,)) -> T {
        let (mut state, mut history) = (x[0], Vec::new());
        let double = |i: usize| 2 * i;
        let is_early = |time: &&T| **time < times[80];
        #[differentiate(checkpoint)]
        for (time, i) in times.iter().filter(is_early).zip((0..900).step_by(stride.0).map(double)) {
            state = state + (state * x[i % 3] + *time).cos() * times[1];
            history.push(state);
        }
        state * history[40]
    }

    let times: Vec<f64> = (0..100).map(|i| 0.01 * f64::from(i)).collect();
    derivatives_of_f!(&times, (5,)).match_differences(AT);
}
