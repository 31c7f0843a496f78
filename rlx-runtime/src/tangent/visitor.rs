//! Walks over the numbers of a value, each beside the same number of a tangent.

use core::borrow::Borrow;

use super::{Differentiable, ShadowOf};
use crate::flag::Flag;
use crate::scalar::mode::Forward;
use crate::shadow::Shadow;
use crate::simd::Exact;

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// A field, by its name or its position.
    Field(&'a str),
    /// An element, by its position along each axis.
    Index(&'a [usize]),
}

/// Sees numbers as `f64`, in the order of fields and elements.
pub trait Visitor {
    /// Whether a walk that changes numbers may leave out those behind a shared reference.
    const SKIPS_SHARED: bool = false;

    /// Hears of a value that implements `Drop`.
    #[inline(always)]
    fn destructor(&mut self) {}

    /// Hears of a reference, before what is behind it.
    #[inline(always)]
    fn reference(&mut self) {}

    /// Hears where the next number is, if it is an `f64`.
    #[inline(always)]
    fn double_at(&mut self, _address: usize) {}

    /// Gets a number and that of the tangent, or zero without one. Returns what it becomes, in a walk that changes it.
    fn number(&mut self, own: f64, other: f64) -> f64;

    /// Runs `walk`, which goes through the part that `_step` leads to.
    #[inline(always)]
    fn inside(&mut self, _step: Step, walk: impl FnOnce(&mut Self)) {
        walk(self);
    }
}

impl<F: FnMut(f64, f64) -> f64> Visitor for F {
    #[inline(always)]
    fn number(&mut self, own: f64, other: f64) -> f64 {
        self(own, other)
    }
}

/// A part of a tangent, as [`Differentiable::visit_numbers`] takes it.
#[inline(always)]
pub fn beside<T: Differentiable + ?Sized>(tangent: Option<&T::Tangent>) -> Option<&T::TangentBuffer> {
    tangent.map(Borrow::borrow)
}

/// Compiles only if a pointer to `T` that is `SHARED` leads to no number that the visitor has to change.
pub(crate) fn check_unshared<const SHARED: bool, T: Differentiable, V: Visitor>(_: &V) {
    const {
        assert!(
            !SHARED || V::SKIPS_SHARED || !<ShadowOf<T, Forward<Exact>> as Shadow>::Varies::ON,
            "the numbers behind a shared reference cannot be changed: own them, or mark the field `#[differentiable(skip)]`"
        );
    }
}
