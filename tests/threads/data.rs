//! What tasks capture, change and give.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_near, digest};
use crate::{AT, on_threads, threaded_tests};

/// It has no derive.
struct Sample {
    at: f64,
    label: usize,
}

fn samples(count: usize) -> Vec<Sample> {
    (0..count).map(|i| Sample { at: 0.01 * i as f64, label: i % 5 }).collect()
}

#[derive(Clone, Differentiable)]
struct Particle {
    position: f64,
    trail: Vec<f64>,
}

#[derive(Differentiable)]
struct Model<'a> {
    rows: Vec<Vec<f64>>,
    data: &'a [Vec<f64>],
}

#[differentiate]
impl Model<'_> {
    fn term(&self, at: usize) -> f64 {
        digest(&self.rows[at % self.rows.len()]) * self.data[at][1]
    }

    fn total(&self) -> f64 {
        (0..self.data.len()).into_par_iter().map(|at| self.term(at)).sum()
    }

    fn damp(&mut self, rate: f64) {
        self.rows.par_iter_mut().for_each(|row| row[0] *= rate * self.data[0][1]);
    }
}

#[differentiate]
fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.par_iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiate]
fn norm<T: rlx_ad::Real + Send + Sync + std::iter::Sum>(values: &[T]) -> T {
    values.par_iter().map(|&v| v * v).sum::<T>().sqrt()
}

threaded_tests! {
    a_long_sum_over_constants_without_a_derive(x) {
        let samples = samples(3000);
        samples.par_iter().map(|sample| (x[sample.label] * sample.at + x[6]).sin()).sum::<f64>() / 100.0
    }

    methods_on_rows_beside_borrowed_constants(x) {
        let data: Vec<Vec<f64>> = (0..40).map(|i| vec![0.0, 0.3 + 0.1 * f64::from(i)]).collect();
        let mut model = Model { rows: x.chunks(2).map(|row| row.to_vec()).collect(), data: &data };
        model.damp(x[0]);
        let first = model.total();
        first + (0..3).into_par_iter().map(|at| model.term(at)).sum::<f64>()
    }

    elements_whose_vectors_grow(x) {
        let mut particles: Vec<Particle> = x.iter().map(|&position| Particle { position, trail: Vec::new() }).collect();
        for _ in 0..6 {
            particles.par_iter_mut().for_each(|particle| {
                particle.trail.push(particle.position);
                particle.position = (particle.position * x[1]).cos();
            });
        }
        let copies: Vec<Particle> = particles.par_iter().cloned().collect();
        copies.iter().map(|particle| digest(&particle.trail) * particle.position).sum()
    }

    arguments_that_are_active_constant_or_the_same(x) {
        let ones = vec![1.0; x.len()];
        inner(x, &ones) * inner(&ones, &x[2..]) + inner(x, x) * inner(&ones, &ones)
    }

    a_generic_scalar(x) {
        norm(x)
    }

    counters_that_are_changed_beside_numbers(x) {
        let (mut counts, mut values) = (vec![0_usize; x.len()], x.to_vec());
        values.par_iter_mut().zip(&mut counts).for_each(|(value, count)| {
            while value.abs() < 2.0 {
                *value *= 1.7;
                *count += 1;
            }
        });
        digest(&values) * counts[0] as f64
    }

    items_that_are_mutable_references(x) {
        let mut values = x.to_vec();
        let rows: Vec<&mut [f64]> = values.chunks_exact_mut(2).collect();
        rows.into_par_iter().for_each(|row| row[0] *= row[1]);
        let mut rows: Vec<&mut [f64]> = values.chunks_exact_mut(3).collect();
        rows.par_iter_mut().for_each(|row| row[2] += row[0].sin());
        let (left, right) = values.split_at_mut(4);
        [left, right].into_par_iter().for_each(|half| half[1] *= half[0]);
        digest(&values)
    }

    constants_behind_a_pointer(x) {
        let samples = std::sync::Arc::new(samples(20));
        let mut terms = Vec::new();
        samples.par_iter().map(|sample| (x[sample.label] * sample.at).exp()).collect_into_vec(&mut terms);
        digest(&terms)
    }

    senders_that_are_dropped_with_the_chain(x) {
        let (mut values, (sender, receiver)) = (x.to_vec(), std::sync::mpsc::channel());
        let second = sender.clone();
        values.par_iter_mut().for_each_with(sender, |sender, value| {
            *value *= x[0];
            sender.send(1_usize).unwrap();
        });
        let total: f64 = values.par_iter().map(move |value| { second.send(1).unwrap(); value * value }).sum();
        let count = receiver.try_iter().count();
        assert_eq!(receiver.try_recv(), Err(std::sync::mpsc::TryRecvError::Disconnected));
        total * count as f64
    }
}

#[test]
fn each_item_is_visited_once() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], visits: &AtomicUsize) -> f64 {
        (0..1000).into_par_iter().map(|i| x[i % 7] * (visits.fetch_add(1, Ordering::Relaxed) < 1000) as u8 as f64).sum()
    }

    let visits = AtomicUsize::new(0);
    assert_eq!(on_threads(3, || grad_f(AT, &visits)), [143.0, 143.0, 143.0, 143.0, 143.0, 143.0, 142.0]);
    assert_eq!(visits.into_inner(), 1000);
}

#[test]
fn a_panic_in_a_worker_reaches_the_caller_and_the_next_call_is_right() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], limit: usize) -> f64 {
        x.par_iter()
            .enumerate()
            .map(|(i, v)| {
                assert!(i < limit, "past the limit");
                v * v
            })
            .sum()
    }

    on_threads(3, || {
        let payload = std::panic::catch_unwind(|| grad_f(AT, 6)).unwrap_err();
        assert_eq!(payload.downcast_ref::<&str>(), Some(&"past the limit"));
        assert_near(&grad_f(AT, 7), &AT.iter().map(|v| 2.0 * v).collect::<Vec<_>>());
    });
}

#[test]
#[should_panic(expected = "cannot follow a reference to numbers out of a closure that rayon runs")]
fn a_reference_to_an_input_cannot_leave_a_task() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let picked: Vec<&f64> = (0..4).into_par_iter().map(|i| &x[i]).collect();
        picked[0] * picked[3]
    }

    on_threads(2, || grad_f(AT));
}
