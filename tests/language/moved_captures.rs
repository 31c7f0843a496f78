//! A `move` closure has copies of its own, also inside a closure that is passed on and in a checkpointed loop.

use rlx_ad::{Differentiable, differentiate};

use crate::check::all_mode_tests;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

#[derive(Clone, Differentiable)]
struct State {
    rate: f64,
    history: Vec<f64>,
}

#[differentiate]
fn advance(state: &mut State) {
    state.history.push(state.rate);
    state.rate = state.rate.cos();
}

#[differentiate]
fn twice(mut job: impl FnMut() -> f64) -> f64 {
    job() * job()
}

all_mode_tests! {
    a_copy_that_is_changed(x) {
        let mut factor = x[0];
        let product = twice(|| {
            factor += x[2];
            let mut next = move || {
                factor *= x[1];
                factor
            };
            next() + next()
        });
        product * factor
    }

    an_original_that_is_changed_afterwards(x) {
        let (mut rate, mut count, mut total) = (x[0], 1_usize, 0.0);
        #[differentiate(checkpoint)]
        for _ in 0..3 {
            let old = move || rate * count as f64;
            count += 1;
            for term in x.iter().map(move |v| v * rate) {
                rate = (rate + term).sin();
            }
            total += old() * rate;
        }
        total
    }

    a_field_of_what_is_not_copy(x) {
        let (mut state, mut total) = (State { rate: x[1], history: Vec::new() }, 0.0);
        #[differentiate(checkpoint)]
        for _ in 0..3 {
            let scaled = move |v: f64| v * state.rate;
            advance(&mut state);
            total += scaled(x[3]) * state.rate;
        }
        total * state.history[2]
    }
}
