//! Confirms that the names in code for lanes mean what the macro took them for.

use core::any::type_name;
use core::sync::atomic::{AtomicU8, Ordering};

use super::small::{members, width};
use super::stop::{Step, Stop};
use crate::memory::Witness;
use crate::tangent::Differentiable;

/// Remembers whether the names in a function mean what its lanes take them for.
#[derive(Default)]
pub struct Confirmed(AtomicU8);

impl Confirmed {
    /// It is not known yet.
    pub const fn new() -> Self {
        Self(AtomicU8::new(0))
    }

    /// Stops unless they do, which `test` tells once.
    #[inline(always)]
    pub fn check(&self, test: impl Fn() -> bool) -> Step<()> {
        if self.0.load(Ordering::Relaxed) == 1 { Ok(()) } else { self.find_out(&test) }
    }

    #[cold]
    fn find_out(&self, test: &dyn Fn() -> bool) -> Step<()> {
        test().then(|| self.0.store(1, Ordering::Relaxed)).ok_or(Stop::Failed)
    }
}

/// Learns the type of a function or of a value, in a copy of the user's code that never runs.
pub struct Identity<F>(Witness<*const F>);

impl<F> Clone for Identity<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Identity<F> {}

impl<F> Identity<F> {
    /// One that has yet to learn.
    pub const NEW: Self = Self(Witness::NEW);

    /// Returns `function`.
    pub fn learn(self, function: F) -> F {
        function
    }

    /// Whether it is `function`.
    #[inline(always)]
    pub fn is<G>(self, _function: &G) -> bool {
        typeid::of::<F>() == typeid::of::<G>()
    }

    /// Returns `value`, which has its type.
    #[inline(always)]
    pub fn alike(self, value: &F) -> &F {
        value
    }

    /// Whether it is the constructor of the tuple struct `T`.
    pub fn constructs<T>(self, _: Identity<T>) -> bool {
        let (own, made) = (type_name::<F>().trim_end_matches("::{{constructor}}"), type_name::<T>());
        crate::call::path(own) == crate::call::path(made)
    }

    /// Whether it is `function`, with any generic arguments of its own.
    #[inline]
    pub fn is_instance_of<G>(self, _function: &G) -> bool {
        crate::call::path(type_name::<F>()) == crate::call::path(type_name::<G>())
    }
}

impl<T: Differentiable> Identity<T> {
    /// Whether it consists of a few `f64`.
    #[inline(always)]
    pub fn is_small(self) -> bool {
        const { width(&T::FORM) > 0 }
    }

    /// Whether it is an array of so many elements.
    #[inline(always)]
    pub fn has_length(self, len: usize) -> bool {
        (const { members(&T::FORM) }) == len
    }
}

/// An iterator of references, whose targets are cloned.
pub struct Clones<'a, I>(pub &'a I);

impl<'a, I: Iterator<Item = &'a T>, T: Copy + 'a> Clones<'_, I> {
    /// Lanes can read them where they are.
    #[inline(always)]
    pub fn are_copies(self) -> bool {
        true
    }
}

/// The fallback of [`Clones::are_copies`].
pub trait NoCopies: Sized {
    /// A clone may have effects.
    #[inline(always)]
    fn are_copies(self) -> bool {
        false
    }
}

impl<I> NoCopies for Clones<'_, I> {}

/// Whether a method on a reference is that of the number, and not that of a trait which Rust prefers.
#[inline(always)]
pub fn agrees<R>(on_reference: impl Fn(&f64) -> R, on_number: impl Fn(f64) -> f64) -> bool {
    [-1.375, 0.625, 1.75].iter().all(|x| {
        let (found, expected) = (on_reference(x), on_number(*x));
        let found = super::Input::of(&raw const found).real().filter(|_| typeid::of::<R>() == typeid::of::<f64>());
        found.is_some_and(|found| found == expected || found.is_nan() && expected.is_nan())
    })
}
