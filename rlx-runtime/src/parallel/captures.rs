//! What a task captures, and the part of it that each run gets.
//!
//! # Safety argument
//! A [`Capture`] is made of a reference that lasts until all runs have ended. One that is lent mutably is either divided
//! into parts that do not overlap, or belongs to a task that runs once. The user's own call of rayon, which is compiled
//! beside the task, shows that other threads may have these references, and that no result outlives them.

use core::ops::Range;

use crate::checkpoint::Follows;
use crate::scalar::mode::Mode;
use crate::shadow::{Opaque, Shadow, Slice, lost_track, varies};
use crate::tangent::Linker;

/// The shadow of a reference to a slice.
pub trait Divides: Copy {
    /// That of a `range` of the slice.
    fn part(self, _range: Range<usize>) -> Self {
        self
    }
}

impl Divides for Opaque {}

impl<S: Shadow> Divides for Slice<S> {
    fn part(self, range: Range<usize>) -> Self {
        if varies::<S>() && range.end > self.len() {
            lost_track();
        }
        Slice::part(self, range.start, range.end)
    }
}

/// A value and the link to its shadow.
pub struct Capture<T: ?Sized, L> {
    value: *mut T,
    is_lent: bool,
    /// For a source of items: how far apart they start, and how many elements each has beyond that.
    step: usize,
    overlap: usize,
    part: fn(Self, Range<usize>) -> Self,
    /// The link.
    pub link: L,
}

impl<T: ?Sized, L: Copy> Clone for Capture<T, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, L: Copy> Copy for Capture<T, L> {}

impl<T: ?Sized, L> Capture<T, L> {
    /// One that the task only reads.
    #[inline(always)]
    pub fn shared(link: L, value: &T) -> Self {
        let value = core::ptr::from_ref(value).cast_mut();
        Self { value, is_lent: false, step: 0, overlap: 0, part: |whole, _| whole, link }
    }

    /// One that the task may change.
    #[inline(always)]
    pub fn lent(link: L, value: &mut T) -> Self {
        let shared = Self::shared(link, value);
        Self { value, is_lent: true, ..shared }
    }

    /// The value.
    #[inline(always)]
    pub fn get<'a>(self) -> &'a T {
        // SAFETY: see the module's argument.
        unsafe { &*self.value }
    }

    /// The value of one that is [`Capture::lent`].
    #[inline(always)]
    pub fn get_mut<'a>(self) -> &'a mut T {
        // SAFETY: see the module's argument.
        unsafe { &mut *self.value }
    }
}

impl<T, L: Divides> Capture<[T], L> {
    /// The source of items that are `step` elements apart, and have `overlap` more.
    #[inline(always)]
    pub fn divided(self, step: usize, overlap: usize) -> Self {
        let part = |whole: Self, items: Range<usize>| {
            let end = items.end.saturating_mul(whole.step).saturating_add(whole.overlap).min(whole.value.len());
            let start = items.start.saturating_mul(whole.step).min(end);
            let value = core::ptr::slice_from_raw_parts_mut(whole.value.cast::<T>().wrapping_add(start), end - start);
            Self { value, link: whole.link.part(start..end), ..whole }
        };
        Self { step, overlap, part, ..self }
    }
}

/// A list of [`Capture`]s, as nested pairs.
pub trait Captures<M: Mode>: Copy {
    /// What the run for these `items` gets.
    fn part(self, items: Range<usize>) -> Self;
    /// The same values, with copies of their shadows. One that is lent must hold no references, which could not come back.
    fn with_copied_shadows(self, linker: &mut Linker<M>) -> Option<Self>;
    /// Overwrites the shadows of the `originals` that are lent with copies of these.
    fn give_back(self, originals: Self, linker: &mut Linker<M>);
}

impl<M: Mode> Captures<M> for () {
    fn part(self, _: Range<usize>) {}

    fn with_copied_shadows(self, _: &mut Linker<M>) -> Option<()> {
        Some(())
    }

    fn give_back(self, (): (), _: &mut Linker<M>) {}
}

impl<T: ?Sized, L: Follows<T, M>, Rest: Captures<M>, M: Mode> Captures<M> for (Capture<T, L>, Rest) {
    fn part(self, items: Range<usize>) -> Self {
        ((self.0.part)(self.0, items.clone()), self.1.part(items))
    }

    fn with_copied_shadows(self, linker: &mut Linker<M>) -> Option<Self> {
        let link = self.0.link.copied(self.0.get(), linker);
        (!(linker.has_met_reference() && self.0.is_lent)).then_some(())?;
        Some((Capture { link, ..self.0 }, self.1.with_copied_shadows(linker)?))
    }

    fn give_back(self, originals: Self, linker: &mut Linker<M>) {
        if self.0.is_lent {
            self.0.link.copy_to(originals.0.link, self.0.get(), linker);
        }
        self.1.give_back(originals.1, linker);
    }
}
