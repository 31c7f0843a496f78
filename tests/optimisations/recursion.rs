//! Recursions that add up their own results, and so hand their seeds down; and some that look alike and must not.

use std::cell::RefCell;

use num_traits::Float;
use rlx_ad::differentiate;

use crate::check::{all_mode_tests, assert_near};
use crate::heap::peak_bytes;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.8, 0.5];

#[differentiate]
fn minor(a: &[f64], size: usize, row: usize, columns: u32) -> f64 {
    if row == size {
        return 1.0;
    }
    let (mut total, mut sign, mut left) = (0.0, 1.0, columns);
    while left != 0 {
        let column = left.trailing_zeros() as usize;
        left &= left - 1;
        let rest = minor(a, size, row + 1, columns & !(1 << column));
        total += sign * a[row * size + column] * rest;
        sign = -sign;
    }
    total
}

#[differentiate]
fn permanent(x: &[f64], row: usize, used: u32) -> f64 {
    if row == 6 {
        return x[0].sin();
    }
    let mut total = 0.0;
    for column in 0..6 {
        if used & (1 << column) != 0 {
            continue;
        }
        total -= x[(row + column * column) % 5] * permanent(x, row + 1, used | 1 << column) / 3.0;
    }
    total
}

/// Its numbers go down by value, and their adjoints come back.
#[differentiate]
fn option_value(spot: f64, growth: f64, weights: &[f64], steps: usize) -> f64 {
    if steps == 0 {
        return (spot - 0.5).tanh();
    }
    let discount = (-growth * growth).exp();
    let outcomes =
        (0..3).map(|k| weights[k] * option_value(spot * (1.0 + growth * k as f64), growth, weights, steps - 1));
    discount * outcomes.sum::<f64>() + spot * growth
}

#[differentiate]
fn two_calls<T: Float>(x: &[T], depth: usize, at: usize) -> T {
    if depth == 0 {
        return x[at % 5] * x[(at + 1) % 5];
    }
    let mut total = x[depth % 5];
    for k in 0..depth {
        total = total + (two_calls(x, depth - 1, at + k) - two_calls(x, k / 2, at)) * x[k % 5];
    }
    -total
}

#[differentiate]
fn curved(x: &[f64], depth: usize, kind: usize) -> f64 {
    let mut total = x[depth % 5];
    for k in 0..depth {
        let rest = curved(x, depth - 1, kind);
        total += if kind == 0 { (x[k % 5] * rest).sin() } else { 0.1 * rest * curved(x, k / 3, 0) };
    }
    total
}

#[differentiate]
fn scaled_afterwards(x: &[f64], depth: usize) -> f64 {
    let mut total = x[0];
    for k in 0..depth {
        total += x[k % 5] * scaled_afterwards(x, depth - 1);
    }
    if depth.is_multiple_of(2) { total.sin() } else { total * x[1] }
}

all_mode_tests! {
    an_expansion_by_minors(x) {
        let a: Vec<f64> = (0..36).map(|k| (x[k % 5] * (1 + k * k % 7) as f64).sin()).collect();
        minor(&a, 6, 0, 63).exp()
    }

    a_loop_that_skips_and_subtracts(x) {
        permanent(x, 0, 0) * x[2]
    }

    numbers_that_pass_by_value(x) {
        option_value(x[0], 0.2 * x[1], &x[2..], 6).sin()
    }

    only_some_parameters_are_active(x) {
        option_value(0.7, 0.1, &x[2..], 6) * option_value(x[0], 0.1, &[0.2, 0.5, 0.3], 6)
    }

    two_calls_in_one_term(x) {
        two_calls(x, 6, 0) / 100.0
    }

    terms_that_are_not_linear_in_the_result(x) {
        curved(x, 6, 0) + curved(x, 5, 1)
    }

    a_total_whose_adjoint_is_not_known_beforehand(x) {
        scaled_afterwards(x, 6)
    }

    a_while_loop_that_ends_within_a_round(x) {
        let (mut total, scale, mut i) = (x[2], x[0] * x[1], 0);
        while i < 20_000 {
            total += (scale * i as f64 / 20_000.0).sin() * x[i % 5] / 1000.0;
            i += 1;
        }
        (total * scale).cos()
    }
}

#[test]
fn the_gradient_of_a_determinant_is_its_cofactors_and_keeps_no_frames() {
    let diagonal = |size: usize| -> Vec<f64> {
        (0..size * size).map(|k| if k % (size + 1) == 0 { (1 + k / size) as f64 } else { 0.0 }).collect()
    };
    let expected: Vec<f64> = diagonal(8).iter().map(|&it| if it == 0.0 { 0.0 } else { 40320.0 / it }).collect();
    assert_near(&grad_minor(&diagonal(8), 8, 0, 255), &expected);
    let bytes = peak_bytes(|| grad_minor(&diagonal(8), 8, 0, 255));
    assert!(bytes < 64 << 10, "{bytes} bytes");
}

#[test]
fn effects_keep_their_order() {
    thread_local!(static LOG: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

    fn logged(number: usize) -> usize {
        LOG.with_borrow_mut(|log| log.push(number));
        number
    }

    #[differentiate]
    fn walk(x: &[f64], depth: usize) -> f64 {
        let mut total = x[logged(depth) % 5];
        for k in 0..depth {
            let rest = walk(x, depth - 1);
            total += x[logged(10 + k) % 5] * rest;
        }
        total
    }

    walk(AT, 6);
    let expected = LOG.take();
    let gradient = grad_walk(AT, 6);
    assert!(LOG.take() == expected);
    assert_near(&gradient, &crate::check::differences(|x| walk(x, 6), AT));
}
