//! Operands that several calls keep are saved once, but only where they are the same.

use std::cell::Cell;
use std::ops::Mul;

use rlx_ad::{Differentiable, differentiate};

use crate::check::all_mode_tests;
use crate::heap::peak_bytes;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9];

#[derive(Clone, Copy, Differentiable)]
struct Rotor {
    re: f64,
    im: f64,
}

/// Hides that a parameter is a mutable reference.
type Turning<'a> = &'a mut Rotor;

#[differentiate]
impl Mul for Rotor {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

#[differentiate]
impl Rotor {
    fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }

    fn height(self) -> f64 {
        self.re + 2.0 * self.im
    }

    fn turn(&self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }

    fn larger_part(&self) -> &f64 {
        if self.re > self.im { &self.re } else { &self.im }
    }

    fn decay(&mut self, other: Self) -> Self {
        self.re *= 0.75;
        Self::new(self.re * other.re, self.im * other.im)
    }

    fn unless_negative(self, other: Self) -> Self {
        if other.re < 0.0 {
            return Self::new(-other.re, other.im);
        }
        Self::new(self.re * other.re - self.im * other.im, self.im * other.re)
    }

    #[differentiate(wrt(self))]
    fn ticking(self, clock: &Cell<u32>) -> Self {
        clock.set(clock.get() + 1);
        Self::new(self.re * f64::from(clock.get()), self.im)
    }
}

#[differentiate]
fn damp(rotor: Turning) {
    rotor.im *= 0.5;
}

#[differentiate]
fn spin(gate: Turning, mut state: Rotor) -> Rotor {
    for _ in 0..AT.len() {
        state = *gate * state;
        damp(gate);
    }
    state
}

all_mode_tests! {
    a_factor_that_a_loop_never_changes(x) {
        let (gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]));
        for _ in 0..x.len() {
            state = gate.turn(state * gate) * gate;
        }
        state.height()
    }

    a_factor_that_changes_after_its_use(x) {
        let (mut gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]));
        for value in x {
            state = gate * state;
            gate.im *= value;
        }
        state.height()
    }

    a_factor_that_its_own_method_changes(x) {
        let (mut gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]));
        for _ in 0..x.len() {
            state = gate.turn(gate * state);
            state = gate.decay(state);
        }
        state.height()
    }

    a_factor_from_a_method_that_changes_its_receiver(x) {
        let (mut gate, fixed) = (Rotor::new(x[0], x[1]), Rotor::new(x[3], x[1]));
        let mut state = Rotor::new(x[2], x[3]);
        for _ in 0..x.len() {
            state = gate.decay(fixed) * state;
        }
        state.height()
    }

    a_factor_that_changes_through_an_alias(x) {
        spin(&mut Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3])).height()
    }

    a_factor_that_only_the_outer_loop_changes(x) {
        let (mut gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]));
        for round in 0..x.len() {
            for _ in 0..round % 3 {
                state = gate * state;
            }
            gate = Rotor::new(gate.im.sin(), x[round]);
        }
        state.height()
    }

    a_product_that_the_last_iteration_skips(x) {
        let (gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]));
        for step in 0..x.len() {
            if step % 2 == 0 {
                state = gate * state;
            } else {
                state.re = state.re.sin();
            }
        }
        state.height()
    }

    a_callee_that_returns_before_it_keeps_the_factor(x) {
        let (gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[3], x[1]));
        for _ in 0..x.len() {
            state = gate.unless_negative(state);
        }
        state.height()
    }

    a_factor_from_a_call_that_has_an_effect(x) {
        let (gate, mut state, clock) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]), Cell::new(0));
        for _ in 0..x.len() {
            state = gate.ticking(&clock) * state;
        }
        state.height()
    }

    a_receiver_whose_cell_all_iterations_reuse(x) {
        let (mut state, mut total) = (Rotor::new(x[0], x[1]), 0.0);
        for (i, value) in x.iter().enumerate() {
            let gate = Rotor::new(*value, x[3]);
            if i != 1 {
                state = state.turn(gate.turn(state));
            }
            for _ in 0..i {
                total += state.turn(gate).height();
            }
        }
        total * state.height()
    }

    a_receiver_that_its_result_borrows_from(x) {
        let (mut state, mut total) = (Rotor::new(x[0], x[1]), 1.0);
        for value in x {
            total *= state.larger_part() * value;
            state = state * Rotor::new(x[2], *value);
        }
        total
    }

    an_element_that_is_written_between_two_products(x) {
        let mut rotors = [Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3])];
        let first = rotors[0].re * rotors[1].im;
        rotors[x.len() - 4].re = x[3].sin();
        first + rotors[0].re * rotors[1].re
    }
}

#[test]
fn a_loop_saves_an_unchanged_factor_once() {
    #[differentiate(wrt(x))]
    fn fixed(x: &[f64], steps: usize) -> f64 {
        let (gate, mut state) = (Rotor::new(x[0], x[1]), Rotor::new(x[2], x[3]));
        for _ in 0..steps {
            state = gate * state;
        }
        state.height()
    }

    const STEPS: usize = 40_000;
    let at = [1.0, 0.0, 1.0, 0.0];
    assert_eq!(grad_fixed(&at, STEPS), [STEPS as f64, 2.0 * STEPS as f64, 1.0, 2.0]);
    let bytes = peak_bytes(|| grad_fixed(&at, STEPS));
    assert!(bytes < STEPS * size_of::<Rotor>() * 3 / 2, "{bytes} bytes");
}
