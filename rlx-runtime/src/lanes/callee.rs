//! How lanes find the code of a callee, and confirm that it is the one that is called.

use core::any::type_name;
use core::sync::atomic::{AtomicU8, Ordering};

use super::machine::Machine;
use super::pack::{Mask, Pack};
use super::value::{Step, Stop, Value};
use crate::call::{Found, Plain};
use crate::memory::Witness;
use crate::simd::Isa;

/// The rule of a function that runs in lanes.
pub trait Lanewise: Copy {
    /// Whether it belongs to the function `F`.
    #[inline(always)]
    fn is_of<F>(self, _callee: Identity<F>) -> bool {
        false
    }

    /// Runs the function in the lanes of `mask`.
    fn forward<I: Isa>(self, machine: &mut Machine<I>, mask: Mask, arguments: &[Value]) -> Step<Value>;
    /// From the adjoint of a result that is a real, sets the `adjoints` of the arguments that are.
    fn reverse<I: Isa>(self, machine: &mut Machine<I>, mask: Mask, seed: Pack, adjoints: &mut [Pack]) -> Step<()>;
}

impl Lanewise for Plain {
    #[inline(always)]
    fn forward<I: Isa>(self, _: &mut Machine<I>, _: Mask, _: &[Value]) -> Step<Value> {
        Err(Stop::Failed)
    }

    #[inline(always)]
    fn reverse<I: Isa>(self, _: &mut Machine<I>, _: Mask, _: Pack, _: &mut [Pack]) -> Step<()> {
        Err(Stop::Failed)
    }
}

impl<R: Lanewise> Found<R> {
    /// The callee runs in lanes.
    #[inline(always)]
    pub fn in_lanes(self) -> R {
        self.0
    }
}

/// The answer for all other callees.
pub trait NoLanes: Sized {
    /// It does not.
    #[inline(always)]
    fn in_lanes(self) -> Plain {
        Plain
    }
}

impl<T> NoLanes for T {}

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

/// Learns the type of a function from a call of it, in a copy of the user's code that never runs.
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

    /// Whether it is `function`, with any generic arguments of its own.
    #[inline]
    pub fn is_instance_of<G>(self, _function: &G) -> bool {
        crate::call::path(type_name::<F>()) == crate::call::path(type_name::<G>())
    }
}

/// Whether a method on a reference is that of the number, and not that of a trait which Rust prefers.
#[inline(always)]
pub fn agrees<R>(on_reference: impl Fn(&f64) -> R, on_number: impl Fn(f64) -> f64) -> bool {
    [-1.375, 0.625, 1.75].iter().all(|x| {
        let (found, expected) = (on_reference(x), on_number(*x));
        let found = super::Input::of(&raw const found).number(0).filter(|_| typeid::of::<R>() == typeid::of::<f64>());
        found.is_some_and(|found| found == expected || found.is_nan() && expected.is_nan())
    })
}
