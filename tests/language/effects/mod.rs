//! Code with side effects. Each effect goes to a log, which also changes the numbers that later code computes.

mod conditions;
mod drops;
mod items;
mod names;
mod order;
mod refused;
mod scopes;

use std::cell::Cell;

use rlx_ad::{Differentiable, differentiate};

use crate::check::Derivatives;

const AT: &[f64] = &[2.2, 3.2, 5.2, 7.2, 1.5];

thread_local!(static LOG: Cell<u64> = const { Cell::new(0) });

/// Logs an effect, and gives a number that depends on all effects so far.
fn note(tag: u64) -> f64 {
    LOG.set((LOG.get() * 31 + tag) % 1009);
    1.0 + LOG.get() as f64 / 1009.0
}

/// The result of `call`, and its effects.
fn logged<R>(call: impl FnOnce() -> R) -> (R, u64) {
    LOG.set(0);
    (call(), LOG.get())
}

/// Checks that each generated function has the effects of the plain one, and the derivative that differences give.
#[track_caller]
fn assert_faithful(of: &Derivatives<f64>) {
    fn with_log<R>(want: u64, call: impl FnOnce() -> R) -> R {
        let (result, got) = logged(call);
        assert_eq!(got, want, "the effects differ from the plain function's");
        result
    }

    let log = logged(|| (of.function)(AT)).1;
    Derivatives {
        label: of.label.clone(),
        simd: of.simd,
        function: &|x| with_log(log, || (of.function)(x)),
        grad: &|x| with_log(log, || (of.grad)(x)),
        value_and_grad: &|x| with_log(log, || (of.value_and_grad)(x)),
        write_grad: &|x, gradient| with_log(log, || (of.write_grad)(x, gradient)),
        jvp: &|x, tangent| with_log(log, || (of.jvp)(x, tangent)),
    }
    .match_differences(AT);
}

/// Carries a derivative, and logs its drop.
#[derive(Differentiable)]
struct Lease {
    value: f64,
    tag: u64,
}

impl Drop for Lease {
    fn drop(&mut self) {
        note(self.tag);
    }
}

#[differentiate]
fn lease(value: f64, tag: u64) -> Lease {
    Lease { value, tag }
}

#[differentiate]
impl Lease {
    fn worth(&self) -> f64 {
        self.value * note(50)
    }
}

/// Carries none, and logs its drop.
struct Guard(u64);

impl Drop for Guard {
    fn drop(&mut self) {
        note(self.0);
    }
}

impl Guard {
    fn weight(&self) -> f64 {
        note(70)
    }
    fn pick(&self) -> Option<usize> {
        None
    }
    fn is_open(&self) -> bool {
        true
    }
}
