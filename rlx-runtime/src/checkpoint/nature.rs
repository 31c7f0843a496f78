//! What a checkpoint needs to know about a type, found by method resolution so that any type is accepted.

use super::{Detach, Keeping, copy};
use crate::tangent::{Differentiable, Digest};

/// The facts about a type.
pub struct Nature<T: ?Sized> {
    /// Whether a shared borrow may be able to change it.
    pub has_state: bool,
    /// Whether one value can stand for the other. It is false where that cannot be told.
    pub is_identical: fn(&T, &T) -> bool,
    /// About how many bytes a copy takes.
    pub size: fn(&T) -> usize,
}

copy!([] Nature<T>);

impl<T: ?Sized> Nature<T> {
    /// Of a type about which nothing else is known.
    pub(super) fn opaque(has_state: bool) -> Self {
        Self { has_state, is_identical: |_, _| false, size: size_of_val }
    }
}

/// A value to ask about. Its own methods apply where their bounds hold, and else those of [`UnknownNature`].
pub struct Subject<'a, T: ?Sized>(pub &'a T);

impl<T: Sync + ?Sized> Subject<'_, T> {
    /// No, as it has no cell. A lock or an atomic may change all the same, which the second run finds out.
    #[inline(always)]
    pub fn has_state(&self) -> bool {
        false
    }
}

impl<T: Differentiable + ?Sized> Subject<'_, T> {
    /// The facts about `T`.
    #[inline(always)]
    pub fn nature(&self, has_state: bool) -> Nature<T> {
        let size = |value: &T| size_of_val(value).max(Digest::of_numbers(value).words() * size_of::<f64>());
        Nature { has_state, is_identical: T::is_identical_to, size }
    }
}

impl<T: Detach + ?Sized> Subject<'_, T> {
    /// A copy needs copies of what it borrows.
    #[inline(always)]
    pub fn keeping(&self) -> Keeping<T> {
        Keeping::borrowing()
    }
}

/// The fallbacks of [`Subject`]'s methods.
pub trait UnknownNature<T: ?Sized> {
    /// Perhaps.
    #[inline(always)]
    fn has_state(&self) -> bool {
        true
    }

    /// See [`Subject::nature`].
    #[inline(always)]
    fn nature(&self, has_state: bool) -> Nature<T> {
        Nature::opaque(has_state)
    }

    /// Compiles only if it borrows nothing.
    #[inline(always)]
    fn keeping(&self) -> Keeping<T>
    where
        T: 'static,
    {
        Keeping::owned()
    }
}

impl<T: ?Sized> UnknownNature<T> for Subject<'_, T> {}

/// The [`Nature`] of what a reference points to.
#[doc(hidden)]
#[macro_export]
macro_rules! __nature {
    ($reference:expr) => {{
        #[allow(unused_imports)]
        use $crate::__private::UnknownNature as _;
        let subject = $crate::__private::Subject($reference);
        subject.nature(subject.has_state())
    }};
}
