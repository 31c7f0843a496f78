//! Loops that the optimising passes rewrite, and near misses that they must leave alone.

use crate::check::{derivatives_of_f, digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3];

gradient_tests! {
    elementwise_loops_in_a_row(x) {
        let n = x.len();
        let mut a = vec![0.0; n];
        for i in 0..n {
            a[i] = x[i] * x[0];
        }
        let mut b = vec![0.0; n];
        for i in 0..x.len() {
            b[i] = a[i] * a[i];
            a[i] -= x[i];
        }
        for i in 0..n {
            a[i] += b[i] * b[n - 1 - i];
        }
        digest(&a)
    }

    a_loop_that_writes_what_the_one_before_has_borrowed(x) {
        let (mut a, mut b): (Vec<f64>, Vec<f64>) = (x.to_vec(), vec![0.0; 3]);
        let view = &a[..];
        for i in 0..3 {
            b[i] = view[i] * view[0];
        }
        for i in 0..3 {
            a[i] = b[i] * x[i];
        }
        digest(&a)
    }

    a_number_that_is_read_again_after_a_store(x) {
        let mut a = x.to_vec();
        for i in 0..3 {
            let before = a[1] * a[0];
            a[i] = before.sin();
            a[2] += a[1] * a[0];
        }
        digest(&a)
    }

    an_invariant_that_only_an_iteration_may_read(x) {
        let mut total = x[0];
        for _ in 3..x.len() {
            total += x[7] * x[8];
        }
        total * total
    }

    a_stencil_of_more_than_one_block(x) {
        let wave: Vec<f64> = (0..700).map(|i| (x[i % 3] + i as f64).sin()).collect();
        let mut total = 0.0;
        for i in 1..wave.len() - 1 {
            total += (wave[i + 1] - wave[i] * wave[i - 1]).powi(2) / 100.0;
        }
        total
    }

    a_stencil_whose_terms_join_a_variable_that_changes(x) {
        let wave: Vec<f64> = (0..300).map(|i| (x[i % 3] + i as f64).sin()).collect();
        let mut smooth = wave.clone();
        for i in 1..wave.len() - 1 {
            let mut height = wave[i];
            height += wave[i + 1];
            height = height.sin();
            height += wave[i - 1] + wave[i];
            smooth[i] = height;
        }
        smooth.iter().map(|height| height * height).sum::<f64>() / 100.0
    }

    an_outer_loop_in_lanes_with_some_left_over(x) {
        let mut total = 0.0;
        for i in 0..75 {
            let (at, mut power, mut value) = (i as f64 / 75.0, 1.0, 0.0);
            for coefficient in x {
                value -= coefficient * power;
                power *= at * x[1];
            }
            total += value * value;
        }
        total
    }

    a_long_sum_in_lanes_whose_total_has_terms_already(x) {
        let mut total = x[2] * x[0];
        for i in 0..300 * 32 + 5 {
            let (at, mut power, mut value) = (i as f64 / 9605.0, 1.0, 0.0);
            for coefficient in x {
                value -= coefficient * power;
                power *= at * x[1];
            }
            total += value * value / 9605.0;
        }
        total * x[1]
    }

    a_running_maximum(x) {
        let mut top = f64::NEG_INFINITY;
        for i in 0..50 {
            let value = x[i % 3] * x[0] * (0.1 * i as f64).sin();
            if value > top {
                top = value;
            }
        }
        top * x[0]
    }

    a_range_whose_end_comes_from_a_vector_with_derivatives(x) {
        let mut values = x.to_vec();
        let last = { values.push(x[0] * x[1]); values.len() };
        (0..{ values[0] *= x[2]; last }).map(|i| values[i] * values[i]).sum::<f64>()
    }
}

#[test]
fn a_function_with_more_than_one_frame() {
    macro_rules! long {
        ($($offset:literal)*) => {
            #[rlx_ad::differentiate]
            fn f(x: &[f64]) -> f64 {
                let (mut value, rate) = (x[0], x[1]);
                $(value = (0.3 * value * rate + $offset).sin() + 0.5 * value * value.cos();)*
                if value < 0.0 {
                    return value;
                }
                $(value += 0.1 * (value * x[2] + $offset).cos();)*
                value
            }
        };
    }
    long!(0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1.0 1.1 1.2 1.3 1.4 1.5 1.6 1.7 1.8 1.9 2.0);
    derivatives_of_f!().match_differences(AT);
}
