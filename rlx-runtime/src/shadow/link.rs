//! Links: the shadows of references and heap blocks. All access to shadow memory goes through this file,
//! through lazy slices, or through the regions that a survey makes of links.
//!
//! # Safety argument
//! A link points into the session's arena, which outlives both sweeps, or at a local (see `home`). It has as many elements
//! as its value, because every operation that resizes a tracked value has a rule that resizes the shadow too. It is
//! followed only after the value's own access has passed its bounds check, and only while the value is tracked.
//! Untracked code may resize containers that hold no real number, so links to those are never followed.
//! References to shadow memory never outlive one method here, or one walk over distinct places.
//! A debug build checks each access against the link's [`Provenance`].

use core::ptr::null_mut;

use super::{Nil, Shadow, Shape, Survey, Tracked};
use crate::flag::{Flag, Yes};
use crate::memory::{Constants, Provenance, Tape, blank};
use crate::scalar::mode::Mode;

/// The shadow of a reference, which also names a place in shadow memory.
pub trait Link: Shadow {
    /// What reading the place gives.
    type Target: Shadow;
    /// The place. It is null if the target holds no number.
    fn place(self) -> Ptr<Self::Target>;

    /// The shadow at the place.
    #[inline]
    fn read(self) -> Self::Target {
        // SAFETY: see the module's argument.
        if varies::<Self::Target>() { unsafe { *self.place().checked() } } else { Shadow::ZERO }
    }

    /// Changes the shadow at the place.
    #[inline]
    fn update(self, change: impl FnOnce(&mut Self::Target)) {
        if varies::<Self::Target>() {
            // SAFETY: see the module's argument.
            change(unsafe { &mut *self.place().checked() });
        }
    }

    /// Stores the tangents and links of `shadow`.
    #[inline]
    fn write(self, shadow: Self::Target) {
        self.update(|place| place.assign(&shadow));
    }

    /// Adds `adjoint` to the place's. That never leaves a negative zero, which thus marks what nothing has reached.
    #[inline]
    fn accumulate(self, adjoint: Self::Target) {
        let mut term: Self::Target = blank();
        term.add(&adjoint);
        self.add_unmarked(term);
    }

    /// [`Link::accumulate`] where a place that gets a zero may as well look untouched.
    #[inline]
    fn add_unmarked(self, adjoint: Self::Target) {
        self.update(|place| place.add(&adjoint));
    }

    /// Returns the place's adjoint and leaves zero.
    #[inline]
    fn drain(self) -> Self::Target {
        let adjoint = self.read();
        self.update(Shadow::clear);
        adjoint
    }
}

/// The shadow of `&T` and `&mut T`.
pub struct Ptr<S>(*mut S, Provenance);

/// The shadow of `&[T]` and `&mut [T]`.
pub struct Slice<S> {
    pub(super) first: *mut S,
    pub(super) len: usize,
    pub(super) provenance: Provenance,
}

/// The shadow of a `Box<T>`.
pub struct Boxed<S>(pub(crate) Ptr<S>);

/// The shadow of a `Vec<T>`.
pub struct Buffer<S> {
    pub(crate) items: Slice<S>,
    pub(crate) capacity: usize,
}

macro_rules! link_shadow {
    ($($name:ident = $zero:expr, |$link:ident| $block:expr;)*) => {$(
        impl<S> Clone for $name<S> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<S> Copy for $name<S> {}

        impl<S: Shadow> Shadow for $name<S> {
            const ZERO: Self = $zero;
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
                let $link = *self;
                let (items, capacity) = $block;
                survey.block(items, capacity);
            }

            #[inline]
            fn leaves(&self) -> Option<Slice<Nil>> {
                let $link = *self;
                let (items, _) = $block;
                match S::LEAVES {
                    Some(each) => Some(Slice { len: items.len * each, ..items.erased() }),
                    None => (items.len() == 1 && S::Indirect::ON).then(|| items.at(0).read().leaves()).flatten(),
                }
            }

            #[inline]
            fn describe_links(&self, key: &mut alloc::vec::Vec<usize>) {
                let $link = *self;
                let (items, _) = $block;
                key.extend([items.first.addr(), items.len]);
            }
        }

        impl<S: Shadow> Tracked for $name<S> {}

        impl<S: Shape> Shape for $name<S> {
            type In<M: Mode> = $name<S::In<M>>;
        }
    )*};
}

link_shadow! {
    Ptr = Ptr(null_mut(), Provenance::NOWHERE), |link| (link.as_slice(), 1);
    Slice = Slice { first: null_mut(), len: 0, provenance: Provenance::NOWHERE }, |link| (link, link.len);
    Boxed = Boxed(Ptr::ZERO), |link| (link.0.as_slice(), 1);
    Buffer = Buffer { items: Slice::ZERO, capacity: 0 }, |link| (link.items, link.capacity);
}

#[inline]
pub(crate) const fn varies<S: Shadow>() -> bool {
    <S::Varies as Flag>::ON
}

impl<S: Shadow> Link for Ptr<S> {
    type Target = S;

    #[inline]
    fn place(self) -> Self {
        self
    }
}

/// A slice is unsized, so it is never read or written as a whole.
impl<S: Shadow> Link for Slice<S> {
    type Target = Nil;

    #[inline]
    fn place(self) -> Ptr<Nil> {
        Ptr::ZERO
    }
}

impl<S> Ptr<S> {
    /// The address, for an access.
    #[inline]
    pub(crate) fn checked(self) -> *mut S {
        self.1.check(self.0.cast(), size_of::<S>());
        self.0
    }

    #[cfg(debug_assertions)]
    pub(crate) fn first_byte(self) -> Ptr<u8> {
        Ptr(self.0.cast(), self.1)
    }
}

impl<S: Shadow> Ptr<S> {
    /// A link to a local, for immediate use.
    #[inline]
    pub(crate) fn to(shadow: &mut S) -> Self {
        Self::local(shadow)
    }

    #[inline]
    pub(super) fn local(shadow: *mut S) -> Self {
        Self(shadow, Provenance::LOCAL)
    }

    #[inline]
    pub(crate) fn zeroed<M: Mode>(tape: Tape<M>) -> Self {
        Slice::zeroed(tape, 1).at(0)
    }

    /// The field at `offset`. The accessor only gives the field's type.
    #[inline]
    pub fn project<F>(self, offset: usize, _accessor: fn(&S) -> &F) -> Ptr<F> {
        Ptr(self.0.wrapping_byte_add(offset).cast(), self.1)
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Exchanges the tangents and links of two places, which may be the same.
    #[inline]
    pub(crate) fn swap(self, other: Self) {
        let (own, others) = (self.read(), other.read());
        self.write(others);
        other.write(own);
    }

    /// The reverse of [`Ptr::swap`].
    #[inline]
    pub(crate) fn swap_adjoints(self, other: Self) {
        let (own, others) = (self.drain(), other.drain());
        self.accumulate(others);
        other.accumulate(own);
    }

    #[inline]
    pub(crate) fn as_slice(self) -> Slice<S> {
        Slice { first: self.0, len: 1, provenance: self.1 }
    }

    #[inline(always)]
    pub(crate) fn cast<Other>(self) -> Ptr<Other> {
        Ptr(self.0.cast(), self.1)
    }
}

/// For tables of leaves. The caller knows from the value that the place which it arrives at exists.
#[cfg(feature = "dense")]
impl<S: Shadow> Ptr<S> {
    #[inline(always)]
    pub(crate) fn offset(self, count: isize) -> Self {
        Self(self.0.wrapping_offset(count), self.1)
    }

    /// This place and those after it.
    #[inline(always)]
    pub(crate) fn run(self, len: usize) -> Slice<S> {
        Slice { first: self.0, len, provenance: self.1 }
    }
}

#[cfg(feature = "dense")]
impl<S> Slice<S> {
    /// Where it starts, also if it is empty.
    #[inline(always)]
    pub(crate) fn first(self) -> Ptr<S> {
        Ptr(self.first, self.provenance)
    }
}

impl<S: Tracked, const N: usize> Ptr<[S; N]> {
    #[inline]
    pub(crate) fn items(self) -> Slice<S> {
        Slice { first: self.0.cast(), len: N, provenance: self.1 }
    }
}

impl<S: Tracked, const N: usize> Slice<[S; N]> {
    #[inline]
    pub(crate) fn flattened(self) -> Slice<S> {
        let Self { first, len, provenance } = self.resident();
        Slice { first: first.cast(), len: len * N, provenance }
    }
}

impl<S: Shadow> Slice<S> {
    #[inline]
    pub(crate) fn zeroed<M: Mode>(tape: Tape<M>, len: usize) -> Self {
        unsafe fn clear<S: Shadow>(first: *mut u8, len: usize) {
            // SAFETY: the store calls this on the block that it was listed with.
            unsafe { core::slice::from_raw_parts_mut(first.cast::<S>(), len) }.iter_mut().for_each(S::clear);
        }
        let stored = if varies::<S>() { len } else { 0 };
        let first: *mut S = tape.shadows(stored, S::NUMBERS.then_some(clear::<S>));
        // SAFETY: the arena has just handed it out.
        Self { first, len, provenance: unsafe { Provenance::of(first.cast(), stored * size_of::<S>()) } }
    }

    /// The shadow of a constant slice whose elements hold no links.
    #[inline]
    pub(crate) fn sink(constants: Constants, len: usize) -> Self {
        let first: *mut S = constants.sink(len);
        // SAFETY: it is a block of the session's constants.
        Self { first, len, provenance: unsafe { Provenance::of(first.cast(), len * size_of::<S>()) } }
    }

    /// Whether it is the shadow of a constant, so that nobody reads its adjoints.
    pub(crate) fn is_constant(self, constants: Constants) -> bool {
        self.is_lazy() || constants.is_in_sink(self.first)
    }

    /// Whether it is the shadow of a constant that `constants` has made, which may hold links too.
    pub(crate) fn is_among(self, constants: Constants) -> bool {
        self.is_lazy() || constants.holds(self.first)
    }

    #[inline]
    pub(super) fn start(self) -> (*mut S, Provenance) {
        (self.first, self.provenance)
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        if self.is_lazy() { self.lazy_len() } else { self.len }
    }

    /// The place of an element, whose value is still borrowed.
    #[inline]
    pub(crate) fn at(self, index: usize) -> Ptr<S> {
        if self.is_lazy() {
            return self.lazy_at(index);
        }
        debug_assert!(!varies::<S>() || index < self.len, "#[differentiate] indexed past the end of a shadow");
        if !varies::<S>() {
            return Ptr::ZERO;
        }
        // SAFETY: the value's own bounds check has passed.
        Ptr(unsafe { self.first.add(index) }, self.provenance)
    }

    /// The elements from `start` to `end`. A buffer's may reach into its spare capacity.
    #[inline]
    pub(crate) fn part(self, start: usize, end: usize) -> Self {
        if self.is_lazy() {
            return self.lazy_part(start, end);
        }
        Self { first: self.first.wrapping_add(start), len: end.wrapping_sub(start), provenance: self.provenance }
    }

    #[inline]
    pub(crate) fn as_array<const N: usize>(self) -> Ptr<[S; N]> {
        assert!(!varies::<S>() || N == self.len(), "#[differentiate] met an array of an unexpected length");
        let Self { first, provenance, .. } = self.resident();
        Ptr(first.cast(), provenance)
    }

    /// Whole arrays of `N` elements, and the rest.
    #[inline]
    pub(crate) fn chunked<const N: usize>(self) -> (Slice<[S; N]>, Self) {
        let all @ Self { first, len, provenance } = self.resident();
        (Slice { first: first.cast(), len: len / N, provenance }, all.part(len / N * N, len))
    }

    /// Where it starts, with its provenance exposed.
    #[inline]
    pub(crate) fn address(self) -> usize {
        self.first.expose_provenance()
    }

    /// The same slice with its element type forgotten, for [`Slice::typed`] to restore.
    pub(crate) fn erased(self) -> Slice<Nil> {
        Slice { first: self.first.cast(), len: self.len, provenance: self.provenance }
    }

    pub(crate) fn typed(erased: Slice<Nil>) -> Self {
        Self { first: erased.first.cast(), len: erased.len, provenance: erased.provenance }
    }
}
