//! A closure that waits in the arena, without its type.

use super::{Provenance, Tape, blank};
use crate::scalar::mode::{Mode, records};

/// It is valid until the store that was current when it was made is released. All-zero bytes do nothing.
#[derive(Clone, Copy)]
pub(crate) struct Deferred<M> {
    closure: *const (),
    provenance: Provenance,
    call: Option<unsafe fn(*const (), Provenance, Tape<M>)>,
}

impl<M: Mode> Deferred<M> {
    /// Whatever `closure` borrows must last as long as the store.
    pub(crate) fn new<F: Fn(Tape<M>) + Copy>(tape: Tape<M>, closure: F) -> Self {
        unsafe fn call<F: Fn(Tape<M>), M>(closure: *const (), provenance: Provenance, tape: Tape<M>) {
            provenance.check(closure.cast(), size_of::<F>());
            // SAFETY: `new` pairs this function with an `F` in the arena.
            unsafe { (*closure.cast::<F>())(tape) }
        }
        let place = tape.reserve::<F>(1);
        // SAFETY: room for one has just been reserved.
        unsafe { place.write(closure) };
        // SAFETY: the arena has just handed it out.
        let provenance = unsafe { Provenance::of(place.cast(), size_of::<F>()) };
        Self { closure: place.cast_const().cast(), provenance, call: Some(call::<F, M>) }
    }

    /// For a closure that owns something. It is dropped with the store, or at once if no reverse sweep follows.
    ///
    /// Whatever it borrows must last as long as the session.
    pub(crate) fn owning(tape: Tape<M>, closure: impl Fn(Tape<M>)) -> Self {
        if const { !records::<M>() } {
            return blank();
        }
        // SAFETY: its callers' closures borrow nothing, and dropping entries does not touch their leaves.
        let kept = unsafe { tape.keep(closure) };
        // SAFETY: the store that holds this closure owns that one.
        Self::new(tape, move |tape| unsafe { (*kept)(tape) })
    }

    pub(crate) fn run(self, tape: Tape<M>) {
        // SAFETY: `new` paired the two, and the reverse sweep ends before its store is released.
        self.call.inspect(|call| unsafe { call(self.closure, self.provenance, tape) });
    }
}
