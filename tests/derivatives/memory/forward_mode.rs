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
