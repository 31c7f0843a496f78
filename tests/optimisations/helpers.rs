//! Small methods that the loops of their own `impl` block inline.

use std::cell::Cell;

use rlx_ad::{Differentiable, differentiate};

use crate::check::all_mode_tests;
use crate::heap::peak_bytes;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

/// A position that counts its drops.
struct Lease<'a>(usize, &'a Cell<usize>);

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.1.set(self.1.get() + 1);
    }
}

/// Locals of the callers have this name too.
fn stride(len: usize) -> usize {
    len / 2
}

#[derive(Differentiable)]
struct Plate {
    heights: Vec<f64>,
    next: Vec<f64>,
}

#[differentiate]
impl Plate {
    fn new(x: &[f64]) -> Self {
        Self { heights: x.to_vec(), next: x.to_vec() }
    }

    fn position(&self, row: usize, column: usize) -> usize {
        row * stride(self.heights.len()) + column
    }

    fn at(&self, row: usize, column: usize) -> f64 {
        self.heights[self.position(row, column)]
    }

    fn bent(&self, row: usize, mut scale: f64) -> f64 {
        let (left, right) = (self.at(row, 0), self.at(row, 1));
        if left > right {
            scale = scale.sin();
        }
        scale * left * right
    }

    fn capped(&self, position: usize) -> f64 {
        if self.heights[position] > 1.0 {
            return 1.0;
        }
        self.heights[position].exp()
    }

    fn power(&self, exponent: usize) -> f64 {
        if exponent == 0 { 1.0 } else { self.heights[0] * self.power(exponent - 1) }
    }

    #[differentiate(wrt(value), slopes(value = 2.0))]
    fn rounded(&self, value: f64) -> f64 {
        value.round()
    }

    fn relax(&mut self) {
        for row in 0..2 {
            for column in 0..2 {
                let (stride, here) = (self.at(column, row), self.position(row, column));
                self.next[here] = self.at(row, 1 - column) * stride + self.bent(row, stride);
            }
        }
        std::mem::swap(&mut self.heights, &mut self.next);
    }

    fn with_returns(&self) -> f64 {
        (0..4).map(|position| self.capped(position) * self.power(position)).sum()
    }

    fn with_an_item(&self) -> f64 {
        fn stride(_: usize) -> usize {
            0
        }
        (0..2).map(|row| self.at(row, stride(row)).sin()).sum()
    }

    fn with_arguments_in_order(&self) -> f64 {
        let (mut row, mut total) = (0, 0.0);
        for _ in 0..2 {
            let mut turn = || {
                row = 1 - row;
                row
            };
            total = total * 0.5 + self.at(turn(), turn());
        }
        total
    }

    fn with_a_temporary(&self) -> f64 {
        let (drops, mut total) = (Cell::new(0), 0.0);
        for row in 0..2 {
            total += self.at(Lease(row, &drops).0, drops.get()).powi(2);
        }
        total
    }

    #[differentiate(wrt(x))]
    fn with_a_rule(&self, x: &[f64]) -> f64 {
        (0..2).map(|position| self.rounded(x[position])).sum()
    }

    fn height(&self, position: usize) -> f64 {
        self.heights[position]
    }

    fn diffuse(&mut self) {
        for i in 1..self.heights.len() - 1 {
            self.next[i] = 0.25 * (self.height(i - 1) + self.height(i + 1)) + 0.5 * self.height(i);
        }
        std::mem::swap(&mut self.heights, &mut self.next);
    }
}

all_mode_tests! {
    helpers_call_helpers_and_keep_their_own_names(x) {
        let mut plate = Plate::new(x);
        plate.relax();
        plate.relax();
        plate.bent(0, x[1]) + plate.bent(1, x[2])
    }

    early_returns_and_recursion_stay_calls(x) {
        Plate::new(x).with_returns()
    }

    the_callers_items_do_not_reach_a_helper(x) {
        Plate::new(x).with_an_item()
    }

    arguments_run_once_and_in_order(x) {
        Plate::new(x).with_arguments_in_order()
    }

    the_temporaries_of_arguments_outlast_the_call(x) {
        Plate::new(x).with_a_temporary()
    }
}

#[test]
fn a_helper_keeps_its_custom_rule() {
    assert_eq!(Plate::new(AT).grad_with_a_rule(AT), [2.0, 2.0, 0.0, 0.0]);
}

#[test]
fn steps_of_a_linear_stencil_through_a_helper_take_little_memory() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], steps: usize) -> f64 {
        let mut plate = Plate::new(x);
        for _ in 0..steps {
            plate.diffuse();
        }
        plate.height(500)
    }

    let at = vec![0.5; 1000];
    assert_eq!(grad_f(&at, 1)[498..503], [0.0, 0.25, 0.5, 0.25, 0.0]);
    let [short, long] = [1, 101].map(|steps| peak_bytes(|| grad_f(&at, steps)));
    assert!(long < short + 100 * 1000, "{short} and {long} bytes");
}
