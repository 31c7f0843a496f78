//! Hashes that confirm what the compiler cannot: that a `Clone` copies, and that code does the same when it runs again.

use super::{Differentiable, Value};
use crate::memory::Tape;
use crate::scalar::mode::Mode;

/// A hash of the numbers that values own, and of their arrangement.
#[derive(Clone, Copy)]
pub struct Digest {
    hash: u64,
    /// Whether integers and the like count too.
    is_trace: bool,
    words: usize,
}

impl PartialEq for Digest {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Digest {
    pub(crate) const EMPTY: Self = Self { hash: 0, is_trace: false, words: 0 };

    /// That of `value`, if it may have a `Clone` of the user's.
    #[inline(always)]
    pub(crate) fn of<T: Differentiable + ?Sized>(value: &T) -> Self {
        if T::HAS_OWN_TYPE { Self::of_numbers(value) } else { Self::EMPTY }
    }

    #[inline(always)]
    pub(crate) fn of_numbers<T: Differentiable + ?Sized>(value: &T) -> Self {
        let mut digest = Self::EMPTY;
        value.add_to_digest(&mut digest);
        digest
    }

    /// Adds a number's bits, a length or a variant.
    #[inline(always)]
    pub fn add(&mut self, word: u64) {
        self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        self.words = self.words.wrapping_add(1);
    }

    /// How many values it has met.
    pub(crate) fn words(self) -> usize {
        self.words
    }

    /// Adds a value that has no derivative.
    #[inline(always)]
    pub(crate) fn add_discrete(&mut self, word: u64) {
        if self.is_trace {
            self.add(word);
        } else {
            self.words = self.words.wrapping_add(1);
        }
    }

    /// Runs `job`. Returns its result, and the digest of the constants that generated code has traced in it.
    pub(crate) fn traced<R, M: Mode>(tape: Tape<M>, job: impl FnOnce() -> R) -> (R, Self) {
        let outer = tape.exchange_trace(Some(0));
        let result = job();
        (result, Self::of_trace(tape.exchange_trace(outer)))
    }

    pub(crate) fn of_trace(trace: Option<u64>) -> Self {
        Self { hash: trace.unwrap_or_default(), is_trace: true, words: 0 }
    }

    /// Adds this to the trace of `tape`, if there is one.
    pub(crate) fn add_to_trace<M: Mode>(self, tape: Tape<M>) {
        extend_trace(tape, &self.hash);
    }
}

#[cold]
fn extend_trace<T: Differentiable, M: Mode>(tape: Tape<M>, value: &T) {
    let Some(hash) = tape.exchange_trace(None) else { return };
    let mut digest = Digest::of_trace(Some(hash));
    value.add_to_digest(&mut digest);
    tape.exchange_trace(Some(digest.hash));
}

impl<T: Differentiable, M: Mode> Value<'_, T, M> {
    /// In code that will run again: notes a constant that may come from hidden state.
    #[inline(always)]
    pub fn trace(self) {
        if self.tape.is_tracing() {
            extend_trace(self.tape, self.value);
        }
    }
}
