//! Calls whose two sides cannot name each other's types: closures, and trait methods behind a generic bound.

use core::any::TypeId;

/// The argument of a call and the room for its answer, both on the caller's stack.
///
/// Types are compared without their lifetimes. Those agree because both sides restate one signature, which Rust has
/// checked in the user's own code.
#[derive(Clone, Copy)]
pub struct Erased {
    argument: (*mut (), TypeId),
    answer: (*mut (), TypeId),
}

impl Erased {
    /// Lets `callee` take `argument` and give an answer. It must not keep what it gets.
    #[inline(always)]
    pub fn exchange<A, R>(argument: A, callee: impl FnOnce(Erased)) -> R {
        let (mut argument, mut answer) = (Some(argument), None);
        callee(Self { argument: erase(&mut argument), answer: erase(&mut answer) });
        answer.expect("#[differentiate] lost track of a closure on its way to a call")
    }

    /// The caller's argument.
    #[inline(always)]
    pub fn argument<A>(self) -> A {
        replace(self.argument, None).expect("the argument is taken once")
    }

    /// Answers the caller.
    #[inline(always)]
    pub fn answer<R>(self, answer: R) {
        replace(self.answer, Some(answer));
    }
}

#[inline(always)]
fn erase<T>(slot: &mut Option<T>) -> (*mut (), TypeId) {
    (core::ptr::from_mut(slot).cast(), typeid::of::<T>())
}

#[inline(always)]
fn replace<T>((slot, id): (*mut (), TypeId), value: Option<T>) -> Option<T> {
    assert!(
        id == typeid::of::<T>(),
        "#[differentiate] needs a method and its trait's declaration to have the same `wrt`"
    );
    // SAFETY: `exchange` is still running, so the slot is alive and not borrowed, and it has just been
    // shown to hold a `T`.
    unsafe { slot.cast::<Option<T>>().replace(value) }
}
