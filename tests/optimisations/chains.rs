//! A loop over elements runs in stages where one costly function would wait for another.

use std::cell::RefCell;
use std::panic::catch_unwind;

use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, digest};

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

thread_local! {
    static CALLS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

fn note(call: &'static str) {
    CALLS.with_borrow_mut(|calls| calls.push(call));
}

#[differentiate]
fn gate(x: f64) -> f64 {
    note("gate");
    1.0 / (1.0 + (-x).exp())
}

#[derive(Clone, Copy, Differentiable)]
struct Loud(f64);

#[differentiate]
fn loud(x: f64) -> Loud {
    note("loud");
    Loud(x)
}

#[differentiate]
impl std::ops::Mul<f64> for Loud {
    type Output = f64;

    fn mul(self, factor: f64) -> f64 {
        note("product");
        self.0 * factor
    }
}

#[differentiate]
fn update(inputs: &[f64], cell: &mut [f64], hidden: &mut [f64]) {
    for i in 0..inputs.len() {
        let (forget, change) = (gate(inputs[i] * hidden[i]), inputs[i].tanh());
        cell[i] = cell[i] * forget + change;
        hidden[i] = forget * cell[i].tanh();
    }
}

all_mode_tests! {
    more_elements_than_one_block_has(x) {
        let inputs: Vec<f64> = (0..45).map(|i| x[i % 4] + 0.01 * i as f64).collect();
        let (mut cell, mut hidden) = (vec![x[0]; 45], vec![x[1]; 45]);
        update(&inputs, &mut cell, &mut hidden);
        update(&inputs, &mut hidden, &mut cell);
        digest(&cell) * digest(&hidden)
    }

    three_stages(x) {
        let mut own: Vec<f64> = x.to_vec();
        for i in 0..own.len() {
            own[i] = (own[i].sin().exp() + 1.0).ln();
        }
        digest(&own)
    }

    an_element_that_the_next_iteration_reads(x) {
        let mut own: Vec<f64> = x.to_vec();
        for i in 1..own.len() {
            own[i] = (own[i - 1].sin() + own[i]).cos();
        }
        digest(&own)
    }

    a_number_that_the_next_iteration_reads(x) {
        let (mut own, mut total): (Vec<f64>, f64) = (x.to_vec(), 0.0);
        for i in 0..own.len() {
            own[i] = (total.sin() + own[i]).cos();
            total += own[i];
        }
        digest(&own)
    }
}

#[test]
fn an_operator_of_the_users_keeps_its_turn() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut own: Vec<f64> = x.to_vec();
        for i in 0..own.len() {
            let factor = loud(own[i]);
            own[i] = factor * x[i];
            own[i] = own[i].sin();
        }
        own[0]
    }

    assert_eq!(grad_f(&[0.0, 1.0]), [0.0, 0.0]);
    assert_eq!(CALLS.take(), ["loud", "product", "loud", "product"]);
}

#[test]
fn an_index_out_of_bounds_stops_the_calls_in_its_turn() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut cell, mut hidden) = (x[..2].to_vec(), x.to_vec());
        update(x, &mut cell, &mut hidden);
        hidden[0]
    }

    assert!(catch_unwind(|| grad_f(AT)).is_err());
    assert_eq!(CALLS.take(), ["gate"; 3]);
}
