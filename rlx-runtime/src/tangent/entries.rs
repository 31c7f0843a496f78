//! The numbers of a value's shadow as a flat list, for the operators that seed and read them by position.
//!
//! # Safety argument
//! An entry is made only of a leaf in an arena, which exposes the provenance of its chunks, and its functions are
//! instantiated for that leaf's type. Its users drop it before that arena is reset.

use alloc::vec::Vec;

use super::Differentiable;
use crate::mode::Mode;
use crate::scalar::{Real, cast_leaf};
use crate::shadow::{Leaf, Link, Ptr, ShadowOf};

/// A leaf of any precision, seen as one of `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Entry<M: Mode> {
    address: usize,
    read: fn(usize) -> Leaf<f64, M>,
    write: fn(usize, &Leaf<f64, M>),
}

impl<M: Mode> Entry<M> {
    #[inline(always)]
    pub(crate) fn read(&self) -> Leaf<f64, M> {
        (self.read)(self.address)
    }

    /// Changes the leaf, and returns what `change` does.
    #[inline(always)]
    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut Leaf<f64, M>) -> R) -> R {
        let mut leaf = self.read();
        let result = change(&mut leaf);
        (self.write)(self.address, &leaf);
        result
    }
}

/// Entries in the order of fields and elements.
pub struct Entries<M: Mode>(pub(crate) Vec<Entry<M>>);

impl<M: Mode> Entries<M> {
    pub(crate) const NONE: Self = Self(Vec::new());

    /// Adds the numbers of `value`, whose shadow is in the arena at `home`.
    pub(crate) fn add<T: Differentiable>(&mut self, value: &T, home: Ptr<ShadowOf<T, M>>) {
        home.update(|shadow| value.list(shadow, self));
    }

    #[inline]
    pub(super) fn push<T: Real>(&mut self, leaf: &mut Leaf<T, M>) {
        use core::ptr::with_exposed_provenance_mut as place;
        self.0.push(Entry {
            address: core::ptr::from_mut(leaf).addr(),
            // SAFETY: see the module's argument.
            read: |address| cast_leaf(unsafe { *place::<Leaf<T, M>>(address) }),
            // SAFETY: see the module's argument.
            write: |address, leaf| unsafe { *place::<Leaf<T, M>>(address) = cast_leaf(*leaf) },
        });
    }
}
