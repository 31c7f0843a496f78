//! Forward mode frees the shadows of the values that a loop has dropped, and no others.

use approx::assert_relative_eq;
use rlx_ad::differentiate;

use crate::check::digest;
use crate::heap::within;

const STEPS: usize = 4000;

#[differentiate]
fn stepped(state: &[f64], rate: f64) -> Vec<f64> {
    (0..state.len()).map(|i| 0.999 * state[i] + 0.001 * (rate * state[(i + 1) % state.len()]).sin()).collect()
}

macro_rules! flat_tests {
    ($($name:ident($rate:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate]
            fn f($rate: f64) -> f64 {
                $($body)*
            }

            // All steps together take two megabytes.
            let (value, slope) = within(600_000, || jvp_f(0.7, 1.0));
            assert_eq!(value, f(0.7));
            assert_relative_eq!(slope, grad_f(0.7), max_relative = 1e-10);
        }
    )*};
}

flat_tests! {
    a_fresh_vector_in_each_step(rate) {
        let mut state = vec![rate; 64];
        for _ in 0..STEPS {
            state = stepped(&state, rate);
        }
        digest(&state)
    }

    a_temporary_that_is_collected_in_the_loop(rate) {
        let mut state = vec![1.0; 64];
        for _ in 0..STEPS {
            let change: Vec<f64> = state.iter().map(|value| 1e-4 * rate * value).collect();
            for i in 0..state.len() {
                state[i] -= change[i];
            }
        }
        digest(&state)
    }

    a_buffer_of_zeros_in_each_step(rate) {
        let mut level = rate;
        for step in 0..STEPS {
            let mut buffer = vec![0.0; 64];
            buffer[step % 64] = level * 0.9999;
            level = buffer[step % 64] + buffer[63 - step % 64];
        }
        level
    }

    a_history_keeps_some_steps(rate) {
        let (mut state, mut history) = (vec![rate; 64], Vec::new());
        for step in 0..STEPS {
            state = stepped(&state, rate);
            if step % 1000 == 500 {
                history.push(state.clone());
            }
        }
        history.iter().map(|state| digest(state)).sum()
    }

    a_row_of_an_older_table_is_replaced(rate) {
        let mut table = vec![vec![rate; 64]; 3];
        let rows = &mut table[1..];
        for step in 0..STEPS {
            let row = usize::from(step > 700);
            rows[row] = stepped(&rows[0], rate);
        }
        digest(&table[0]) * digest(&table[1]) + digest(&table[2])
    }
}

#[derive(Clone, Copy, rlx_ad::Differentiable)]
struct Pair(f64, f64);

#[differentiate]
impl Pair {
    fn product(&self) -> f64 {
        self.0 * self.1
    }

    fn larger(&self) -> &f64 {
        if self.0 > self.1 { &self.0 } else { &self.1 }
    }
}

#[differentiate]
fn borrows_temporaries(x: f64) -> f64 {
    let mut total = 0.0;
    for step in 0..STEPS {
        let pair = Pair(x, step as f64);
        total += pair.product() + Pair(x, x).larger();
    }
    total
}

#[test]
fn a_small_value_that_is_borrowed_takes_no_memory() {
    let slope = (STEPS * (STEPS + 1) / 2) as f64;
    assert_eq!(within(4096, || jvp_borrows_temporaries(0.5, 1.0)), (0.5 * slope, slope));
}

flat_tests! {
    a_borrow_outlives_the_iteration_that_made_it(rate) {
        let (first, second) = (Pair(rate, rate * rate), Pair(rate.sin(), 2.0 * rate));
        let (mut kept, mut total) = (&0.5, 0.0);
        for step in 0..STEPS {
            total += kept * Pair(rate, 3.0).product();
            kept = if step % 3 == 0 { first.larger() } else if step % 3 == 1 { second.larger() } else { &0.25 };
        }
        total * kept
    }

    a_dead_borrow_is_left_over_from_each_iteration(rate) {
        let (mut state, mut latest) = (vec![rate; 64], &rate);
        let start = latest * 2.0;
        for _ in 0..STEPS {
            let pair = Pair(state[0], state[1]);
            latest = pair.larger();
            state = stepped(&state, *latest);
        }
        digest(&state) * start
    }
}
