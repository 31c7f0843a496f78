//! Loops over values whose types the macro cannot see. It guesses real numbers and slices, and rustc confirms or denies.

use std::ops::{Add, Deref, Index, Mul};

use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

#[derive(Clone, Differentiable)]
struct Pair<A, B> {
    first: A,
    second: B,
}

/// Its operators are not those of a number.
#[derive(Clone, Copy, Differentiable)]
struct Twisted(f64, f64);

#[differentiate]
impl Add for Twisted {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.1, self.1 - other.0)
    }
}

#[differentiate]
impl Mul for Twisted {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.1, self.1 * other.1)
    }
}

#[differentiate]
impl Twisted {
    fn exp(self) -> Self {
        Self(self.1.sin(), self.0)
    }
}

/// Indexed from the end, but a plain slice through `Deref`.
#[derive(Clone, Differentiable)]
struct Backwards(Vec<f64>);

#[differentiate]
impl Index<usize> for Backwards {
    type Output = f64;

    fn index(&self, position: usize) -> &f64 {
        &self.0[self.0.len() - 1 - position]
    }
}

#[differentiate]
impl Deref for Backwards {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

fn unknown() -> f64 {
    0.3
}

#[differentiate]
fn both(x: &[f64]) -> Pair<Vec<f64>, Vec<f64>> {
    Pair { first: x.to_vec(), second: x.iter().map(|value| value.cos()).collect() }
}

all_mode_tests! {
    a_stencil_between_fields(x) {
        let mut pair = both(x);
        for _ in 0..3 {
            for i in 1..x.len() - 1 {
                pair.second[i] = pair.first[i - 1] * pair.first[i + 1] - pair.second[i].exp() * 0.1;
            }
            std::mem::swap(&mut pair.first, &mut pair.second);
        }
        digest(&pair.first) * digest(&pair.second)
    }

    a_field_that_is_read_where_it_was_just_written(x) {
        let mut pair = Pair { first: x.to_vec(), second: x[0] };
        for i in 1..x.len() {
            pair.first[i] *= pair.first[i - 1] + pair.second;
            pair.second += pair.first[i];
        }
        digest(&pair.first) * pair.second
    }

    a_stencil_on_rows(x) {
        let grid: Vec<Vec<f64>> = (0..4).map(|i| x.iter().map(|value| (value + i as f64).sin()).collect()).collect();
        let mut next = grid.clone();
        for i in 1..3 {
            for j in 1..3 {
                next[i][j] += grid[i - 1][j] * grid[i + 1][j + 1] - grid[i][j - 1];
            }
            for j in 0..4 {
                next[i][j] *= next[i - 1][j];
            }
        }
        digest(&next[1]) * digest(&next[2])
    }

    rows(x) {
        let mut pair = Pair { first: vec![x.to_vec(), x[1..].to_vec(), Vec::new()], second: x.to_vec() };
        for i in 0..3 {
            for j in 0..pair.first[i].len() {
                pair.second[i] += pair.first[i][j] * pair.second[j];
            }
        }
        digest(&pair.second)
    }
}

gradient_tests! {
    only_a_comparison_meets_a_known_number(x) {
        let (mut pair, bound) = (both(x), 0.5 * x[1] + 0.1);
        for i in 0..x.len() {
            let value = pair.first[i];
            if value < bound {
                pair.second[i] *= value * value;
            }
        }
        digest(&pair.second)
    }

    a_number_is_negated_before_anything_tells_its_precision(x) {
        let (pair, shift, mut total) = (both(x), Pair { first: 0.25, second: 2.0 }, 0.0);
        for j in 0..x.len() {
            let mut pivot = pair.first[j] * -shift.first;
            for p in 0..j {
                pivot -= pair.first[p] * pair.first[j];
            }
            total += pivot.exp();
        }
        total
    }

    items_by_mutable_reference(x) {
        let mut pair = both(x);
        for (target, source) in pair.first.iter_mut().zip(&pair.second) {
            *target = *target * source + source.sqrt();
        }
        digest(&pair.first)
    }

    a_condition_guards_an_index(x) {
        let (pair, mut total) = (Pair { first: x.to_vec(), second: Vec::<Vec<f64>>::new() }, 0.0);
        for i in 0..10 {
            if i < x.len() && pair.first[i] > 0.0 {
                total += pair.first[i] * pair.first[0];
            }
            if i > 20 {
                total += pair.second[7][i];
            }
        }
        total
    }

    a_loop_that_never_runs_looks_at_nothing(x) {
        let (pair, mut total) = (Pair { first: x.to_vec(), second: Vec::<Vec<f64>>::new() }, x[1] * x[2]);
        for i in 0..pair.second.len() {
            total += pair.second[0][i] * pair.first[i];
        }
        total
    }

    operators_and_a_method_of_another_type(x) {
        let items = vec![Twisted(x[0], x[1]), Twisted(x[2], x[3]), Twisted(x[1], x[2])];
        let mut pair = Pair { first: items, second: Twisted(x[3], x[0]) };
        for i in 0..3 {
            pair.second = pair.second * pair.first[i].exp() + pair.first[2 - i];
        }
        pair.second.0 + 2.0 * pair.second.1
    }

    an_index_that_differs_from_that_of_the_slice_behind_it(x) {
        let (pair, mut total) = (Pair { first: Backwards(x.to_vec()), second: x.to_vec() }, 0.0);
        for i in 0..3 {
            total += pair.first[i] * pair.second[i].exp();
        }
        total
    }

    items_that_are_moved_out(x) {
        x.to_vec().into_iter().map(|item| item * unknown()).sum::<f64>() * x[0]
    }

    a_branch_gives_a_factor(x) {
        let (mut total, first, last) = (0.0, x[0], x[3]);
        for (i, value) in x.iter().enumerate() {
            total += value * unknown() * if i == 1 { first } else if i == 2 { last } else { 1.0 };
        }
        total
    }

    a_counter_that_only_an_index_gives_its_type(x) {
        let mut total = 0.0;
        for i in 0..x.len() {
            let mut horner: f64 = 0.0;
            for j in 0..3 {
                horner = horner * i as f64 + x[j];
            }
            total += (unknown() * horner).sin();
        }
        total
    }

    only_constants_are_added(x) {
        let (mut pair, mut total) = (both(x), x[0]);
        for i in 0..x.len() {
            pair.first[i] += 0.37_f64.ln();
            pair.second[i] -= unknown();
            total += unknown();
        }
        digest(&pair.first) * digest(&pair.second) * total
    }

    what_is_guessed_borrows_from_one_iteration_of_an_outer_loop(x) {
        let mut total = 0.0;
        for i in 0..3 {
            let (options, scale) = ([None, Some(x[i]), Some(x[3])], i as f64);
            let borrowed = std::convert::identity(&scale);
            total += options.iter().flatten().sum::<f64>();
            for j in 0..2 {
                total += borrowed * x[j] * x[i];
            }
        }
        total
    }

    arrays_and_boxes(x) {
        let mut pair = Pair { first: [x[0], x[1], x[2]], second: x.to_vec().into_boxed_slice() };
        for i in 0..3 {
            pair.second[i + 1] -= pair.first[i] * pair.second[i];
        }
        digest(&pair.second)
    }

    a_constant_field_beside_an_active_one(x) {
        let (pair, mut total) = (Pair { first: x.to_vec(), second: vec![3_usize, 0, 2, 2] }, 0.0);
        for i in 0..4 {
            total += pair.first[pair.second[i]] * pair.first[i];
        }
        total
    }

    integers_are_divided_as_integers(x) {
        let mut pair = Pair { first: (x[0], vec![7_i32, 9, -5]), second: vec![2_i32; 3] };
        for i in 0..3 {
            pair.second[i] = pair.first.1[i] / pair.second[i];
        }
        pair.first.0 * f64::from(pair.second[0] + pair.second[1] * pair.second[2])
    }
}

#[test]
fn narrow_numbers_stay_narrow_in_a_function_that_spells_only_f64() {
    type Narrow = Pair<Vec<f32>, f32>;

    #[differentiate]
    fn f(pair: &Narrow, scale: f64) -> f64 {
        let mut pair = pair.clone();
        for i in 0..pair.first.len() {
            pair.second += pair.first[i] * pair.first[i] / 3.0;
        }
        f64::from(pair.second) * scale
    }

    let pair = Pair { first: vec![0.1, 1e4, 0.7], second: 0.3 };
    let (value, (gradient, _)) = value_and_grad_f(&pair, 3.0);
    assert_eq!(value, f(&pair, 3.0));
    assert_eq!((gradient.first, gradient.second), (vec![0.2, 2e4, 1.4], 3.0));
}

#[test]
fn an_index_out_of_bounds_panics_as_in_the_function() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (pair, mut total) = (both(x), 0.0);
        for i in 0..x.len() {
            total += pair.first[i] * pair.second[i + 1];
        }
        total
    }

    let message = |panic: Box<dyn std::any::Any + Send>| panic.downcast::<String>().unwrap();
    let want = std::panic::catch_unwind(|| f(AT)).map_err(message).unwrap_err();
    assert_eq!(std::panic::catch_unwind(|| grad_f(AT)).map_err(message).unwrap_err(), want);
}
