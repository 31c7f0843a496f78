//! Lazy slices: the shadows of borrowed constant elements that hold links, such as the rows of a table. The shadow of an
//! element is made from its value when it is asked for, so a slice costs the same whatever its length.
//!
//! A lazy slice points to its [`Source`], with the lowest bit set, and packs its start beside its length. Only
//! a slice of shadows with links can be lazy, so the code for slices of numbers never asks.
//!
//! # Safety argument
//! [`Slice::at`] reads the user's element. The forward sweep calls it beside the value's own access, while the value is
//! borrowed. The reverse sweep may outlive the value, and calls [`Slice::adjoint_at`], which reads nothing.
//! A source lives in the session's constants. Whenever its values are borrowed anew it is made again, which makes it
//! forget the element that it has remembered.

use alloc::vec::Vec;

use super::{Link, Ptr, Shadow, Slice};
use crate::memory::{Constants, Provenance};

const HALF: u32 = usize::BITS / 2;
const LONGEST: usize = (1 << HALF) - 1;

/// Makes the shadow of the value at a position.
pub(crate) type Make<S> = unsafe fn(Constants, *const (), usize) -> Ptr<S>;

#[derive(Clone, Copy)]
struct Source<S> {
    constants: Constants,
    values: *const (),
    make: Make<S>,
    /// The position that was last asked for, and its shadow. An inner loop asks again and again.
    latest: (usize, Ptr<S>),
}

impl<S: Shadow> Slice<S> {
    /// The shadow of `values`, unless they are too many.
    ///
    /// # Safety
    /// `make` must take the address of `values` and any position in them.
    pub(crate) unsafe fn lazy<T>(constants: Constants, values: &[T], make: Make<S>) -> Option<Self> {
        let (len, values) = (values.len(), values.as_ptr().cast::<()>());
        if !S::LINKS || len > LONGEST {
            return None;
        }
        let fresh = Source { constants, values, make, latest: (usize::MAX, Ptr::ZERO) };
        let source = constants.intern(&[fresh], |key| key.extend([values.addr(), len, make as usize]));
        // SAFETY: the block holds one source.
        let provenance = unsafe {
            source.write(fresh);
            Provenance::of(source.cast(), size_of::<Source<S>>())
        };
        Some(Self { first: source.map_addr(|address| address | 1).cast(), len, provenance })
    }

    /// A block with the shadows `items`, of constants, which it shares with all that have the same links.
    #[inline]
    pub(crate) fn interned(constants: Constants, items: &[S]) -> Self {
        let first = constants.intern(items, |key| items.iter().for_each(|item| item.describe_links(key)));
        // SAFETY: it is a block of the session's constants.
        Self { first, len: items.len(), provenance: unsafe { Provenance::of(first.cast(), size_of_val(items)) } }
    }

    #[inline]
    pub(crate) fn is_lazy(self) -> bool {
        S::LINKS && self.first.addr() & 1 != 0
    }

    #[inline]
    pub(super) fn lazy_len(self) -> usize {
        self.len & LONGEST
    }

    #[inline]
    pub(super) fn lazy_part(self, start: usize, end: usize) -> Self {
        Self { len: (self.len >> HALF).wrapping_add(start) << HALF | end.wrapping_sub(start) & LONGEST, ..self }
    }

    #[inline]
    fn source(self) -> *mut Source<S> {
        let source = self.first.map_addr(|address| address & !1).cast::<Source<S>>();
        self.provenance.check(source.cast(), size_of::<Source<S>>());
        source
    }

    #[cold]
    pub(super) fn lazy_at(self, index: usize) -> Ptr<S> {
        if index >= self.lazy_len() {
            super::lost_track();
        }
        let (source, position) = (self.source(), (self.len >> HALF) + index);
        // SAFETY: see the module's argument. The position is among the values.
        unsafe {
            if (*source).latest.0 != position {
                (*source).latest = (position, ((*source).make)((*source).constants, (*source).values, position));
            }
            (*source).latest.1
        }
    }

    /// [`Slice::at`] for the reverse sweep. The place has the element's tangents and takes its adjoints, but may lack its links.
    #[inline]
    pub(crate) fn adjoint_at(self, index: usize) -> Ptr<S> {
        if self.is_lazy() { self.idle_place() } else { self.at(index) }
    }

    #[cold]
    fn idle_place(self) -> Ptr<S> {
        // SAFETY: see the module's argument.
        Slice::sink(unsafe { (*self.source()).constants }, 1).at(0)
    }

    /// The same elements, in a block that holds them all.
    #[inline]
    pub(super) fn resident(self) -> Self {
        if !self.is_lazy() {
            return self;
        }
        let items: Vec<S> = (0..self.len()).map(|index| self.at(index).read()).collect();
        // SAFETY: see the module's argument.
        Self::interned(unsafe { (*self.source()).constants }, &items)
    }
}
