//! The shadow of a `VecDeque`.

use super::{Container, Index, Link, Nil, Ptr, Router, Shadow, Shape, Slice, Survey, Tracked, lost_track, varies};
use crate::flag::Yes;
use crate::scalar::mode::Mode;

/// A block that is used from `head` on, and then from its start.
pub struct Ring<S> {
    block: Slice<S>,
    head: usize,
    len: usize,
}

impl<S> Clone for Ring<S> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Ring<S> {}

impl<S: Shadow> Shadow for Ring<S> {
    const ZERO: Self = Self { block: Slice::ZERO, head: 0, len: 0 };
    const NUMBERS: bool = false;
    const LINKS: bool = true;
    const MAY_FAIL: bool = S::MAY_FAIL;
    type Varies = S::Varies;
    type Indirect = Yes;
    type Link = Ptr<Self>;
    #[inline]
    fn add(&mut self, _: &Self) {}
    #[inline]
    fn assign(&mut self, other: &Self) {
        *self = *other;
    }
    #[inline]
    fn clear(&mut self) {}
    #[inline]
    fn link(place: Ptr<Self>) -> Ptr<Self> {
        place
    }
    fn survey(&self, survey: &mut Survey) {
        // The links in a free slot lead nowhere.
        match S::LINKS {
            true => survey.allowance = survey.allowance.filter(|_| !varies::<S>()),
            false => survey.block(self.block, self.block.len()),
        }
    }
    fn describe_links(&self, key: &mut alloc::vec::Vec<usize>) {
        self.block.describe_links(key);
        key.extend([self.head, self.len]);
    }
}

impl<S: Shadow> Tracked for Ring<S> {}

impl<S: Shape> Shape for Ring<S> {
    type In<M: Mode> = Ring<S::In<M>>;
}

impl<S: Shadow> Link for Ring<S> {
    type Target = Nil;
    #[inline]
    fn place(self) -> Ptr<Nil> {
        Ptr::ZERO
    }
}

impl<S: Shadow> Container for Ring<S> {
    type Items = Self;
    #[inline]
    fn items(place: Ptr<Self>) -> Self {
        place.read()
    }
}

impl<S: Shadow> Index<usize> for Ring<S> {
    type Out = Ptr<S>;
    #[inline]
    fn index(self, index: &usize) -> Ptr<S> {
        self.at(*index)
    }
}

impl<S: Shadow> Ring<S> {
    /// One that `block` fills.
    #[inline]
    pub(crate) fn of(block: Slice<S>) -> Self {
        Self { block, head: 0, len: block.len() }
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn at(self, index: usize) -> Ptr<S> {
        if !varies::<S>() {
            return Ptr::ZERO;
        }
        if index >= self.len {
            lost_track();
        }
        let (position, capacity) = (self.head + index, self.block.len());
        self.block.at(if position < capacity { position } else { position - capacity })
    }

    /// Its elements in a new block with room for `capacity`.
    pub(crate) fn straightened<M: Mode>(self, router: &mut Router<M>, capacity: usize) -> Slice<S> {
        let (block, first) = (Slice::zeroed(router.tape, capacity), self.len.min(self.block.len() - self.head));
        router.copy(self.block.part(self.head, self.head + first), block.part(0, first));
        router.copy(self.block.part(0, self.len - first), block.part(first, self.len));
        block
    }

    /// With one more element, which is left to be written.
    #[inline]
    pub(crate) fn extended<M: Mode>(mut self, router: &mut Router<M>, at_front: bool) -> Self {
        if self.len == self.block.len() {
            (self.block, self.head) = (self.straightened(router, (2 * self.len).max(4)), 0);
        }
        let head = if at_front { self.head.checked_sub(1).unwrap_or(self.block.len() - 1) } else { self.head };
        Self { head, len: self.len + 1, ..self }
    }

    /// Without the first `skipped` elements, and with `len` others.
    #[inline]
    pub(crate) fn shortened(self, skipped: usize, len: usize) -> Self {
        Self { head: (self.head + skipped).checked_rem(self.block.len()).unwrap_or(0), len, ..self }
    }
}
