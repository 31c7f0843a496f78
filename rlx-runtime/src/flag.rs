//! Booleans as types, so that monomorphisation removes the work and the storage that a call does not need.

/// A boolean known at compile time.
pub trait Flag: Copy + 'static {
    /// The value.
    const ON: bool;
    /// Disjunction. It normalises, so recursive calls reach a finite set of instantiations.
    type Or<B: Flag>: Flag;
    /// Conjunction.
    type And<B: Flag>: Flag;
    /// Negation.
    type Not: Flag;
    /// `T` when on, and of size zero when off.
    type Keep<T: Copy>: Copy;
    /// Stores `value` if on.
    fn keep<T: Copy>(value: T) -> Self::Keep<T>;
    /// What [`Flag::keep`] stored.
    fn kept<T: Copy>(kept: Self::Keep<T>) -> Option<T>;
}

/// True.
#[derive(Clone, Copy)]
pub struct Yes;

/// False.
#[derive(Clone, Copy)]
pub struct No;

impl Flag for Yes {
    const ON: bool = true;
    type Or<B: Flag> = Yes;
    type And<B: Flag> = B;
    type Not = No;
    type Keep<T: Copy> = T;

    #[inline]
    fn keep<T: Copy>(value: T) -> T {
        value
    }

    #[inline]
    fn kept<T: Copy>(kept: T) -> Option<T> {
        Some(kept)
    }
}

impl Flag for No {
    const ON: bool = false;
    type Or<B: Flag> = B;
    type And<B: Flag> = No;
    type Not = Yes;
    type Keep<T: Copy> = ();

    #[inline]
    fn keep<T: Copy>(_: T) {}

    #[inline]
    fn kept<T: Copy>((): ()) -> Option<T> {
        None
    }
}

/// `A || B`.
pub type Or<A, B> = <A as Flag>::Or<B>;
/// `A && B`.
pub type And<A, B> = <A as Flag>::And<B>;
/// `!A`.
pub type Not<A> = <A as Flag>::Not;
/// `T` if `A`, else nothing.
pub type Keep<A, T> = <A as Flag>::Keep<T>;

/// [`Flag::keep`] for constants.
pub(crate) const fn keep<A: Flag, T: Copy>(value: T) -> Keep<A, T> {
    // SAFETY: `Keep<A, T>` is `T` or `()`.
    unsafe { core::mem::transmute_copy(&value) }
}
