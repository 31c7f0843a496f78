//! Where a formula's numbers are kept: in place if their count is a constant, and else in the arena or on the heap.
//!
//! # Safety argument
//! A [`Run`] has `len` initialised values: in itself or its own vector, in an arena that outlives the reverse sweep, or in
//! an input that is borrowed for the whole derivative call. The last kind is only read.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::slice;

use crate::flag::{Flag, No, Yes};
use crate::memory::{Provenance, Tape};
use crate::scalar::mode::Mode;
use crate::tangent::Extent;

/// The numbers of rows and columns of a table.
pub trait Size: Copy + 'static {
    /// Whether they are known only at run time.
    type Varies: Flag;
    /// One `X` for each number, column after column.
    type Store<X: Copy>: AsRef<[X]> + AsMut<[X]>;
    /// A store, as a frame holds it.
    type Saved<X: Copy>: Copy;

    /// That of a value.
    fn of(extent: &Extent) -> Self;
    /// Rows and columns.
    fn dims(self) -> (usize, usize);
    /// Copies of `fill`. Only a store that is `in_arena` can be saved.
    fn store<X: Copy, M: Mode>(self, tape: Tape<M>, in_arena: bool, fill: X) -> Self::Store<X>;
    /// What the reverse sweep needs of a store.
    fn save<X: Copy>(store: &Self::Store<X>) -> Self::Saved<X>;
    /// The store again.
    fn restore<X: Copy>(self, saved: Self::Saved<X>) -> Self::Store<X>;
    /// Stands for a store that nobody reads.
    fn unread<X: Copy>(fill: X) -> Self::Store<X>;

    /// Other memory as a store, if that is any cheaper than a copy.
    ///
    /// # Safety
    /// `first` points to an `X` for each number, and nothing else changes those while the store or a restored one is used.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn borrowed<X: Copy>(self, _first: *const X) -> Option<Self::Store<X>> {
        None
    }

    /// How many numbers there are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn len(self) -> usize {
        self.dims().0 * self.dims().1
    }
}

/// `R` rows and `C` columns.
#[derive(Clone, Copy)]
pub struct Constant<const R: usize, const C: usize>;

/// The store of a [`Constant`] size.
#[derive(Clone, Copy)]
pub struct Columns<X, const R: usize, const C: usize>([[X; R]; C]);

impl<X, const R: usize, const C: usize> AsRef<[X]> for Columns<X, R, C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_ref(&self) -> &[X] {
        self.0.as_flattened()
    }
}

impl<X, const R: usize, const C: usize> AsMut<[X]> for Columns<X, R, C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_mut(&mut self) -> &mut [X] {
        self.0.as_flattened_mut()
    }
}

impl<const R: usize, const C: usize> Size for Constant<R, C> {
    type Varies = No;
    type Saved<X: Copy> = Columns<X, R, C>;
    type Store<X: Copy> = Columns<X, R, C>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(_: &Extent) -> Self {
        Self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn dims(self) -> (usize, usize) {
        (R, C)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store<X: Copy, M: Mode>(self, _: Tape<M>, _: bool, fill: X) -> Columns<X, R, C> {
        Self::unread(fill)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save<X: Copy>(store: &Columns<X, R, C>) -> Columns<X, R, C> {
        *store
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<X: Copy>(self, saved: Columns<X, R, C>) -> Columns<X, R, C> {
        saved
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unread<X: Copy>(fill: X) -> Columns<X, R, C> {
        Columns([[fill; R]; C])
    }
}

/// Any size. The fastest axis gives the rows, and all others the columns.
#[derive(Clone, Copy)]
pub struct Varying(usize, usize);

/// The store of a [`Varying`] size.
pub struct Run<X> {
    /// Null if the values are among the `few`.
    first: *mut X,
    len: usize,
    provenance: Provenance,
    few: MaybeUninit<[X; FEW]>,
    _owner: Vec<X>,
}

/// So many numbers need no allocation, as when a small matrix is made from a slice.
const FEW: usize = 16;

/// Where a saved [`Run`] is.
#[derive(Clone, Copy)]
pub struct Start<X>(*mut X, Provenance);

impl<X> Run<X> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at((first, provenance): (*mut X, Provenance), len: usize) -> Self {
        Self { first, len, provenance, few: MaybeUninit::uninit(), _owner: Vec::new() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn checked(&self) -> *mut X {
        self.provenance.check(self.first.cast(), self.len * size_of::<X>());
        self.first
    }
}

impl<X> AsRef<[X]> for Run<X> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_ref(&self) -> &[X] {
        let first = if self.first.is_null() { self.few.as_ptr().cast() } else { self.checked().cast_const() };
        // SAFETY: see the module's argument.
        unsafe { slice::from_raw_parts(first, self.len) }
    }
}

impl<X> AsMut<[X]> for Run<X> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_mut(&mut self) -> &mut [X] {
        let first = if self.first.is_null() { self.few.as_mut_ptr().cast() } else { self.checked() };
        // SAFETY: see the module's argument.
        unsafe { slice::from_raw_parts_mut(first, self.len) }
    }
}

impl Size for Varying {
    type Varies = Yes;
    type Saved<X: Copy> = Start<X>;
    type Store<X: Copy> = Run<X>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(extent: &Extent) -> Self {
        Self(extent.lens[0], extent.lens[1..].iter().product())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn dims(self) -> (usize, usize) {
        (self.0, self.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store<X: Copy, M: Mode>(self, tape: Tape<M>, in_arena: bool, fill: X) -> Run<X> {
        let len = self.len();
        if !in_arena && len <= FEW {
            return Run {
                few: MaybeUninit::new([fill; FEW]),
                ..Run::at((core::ptr::null_mut(), Provenance::LOCAL), len)
            };
        }
        if !in_arena {
            let mut owner = alloc::vec![fill; len];
            let run = Run::at((owner.as_mut_ptr(), Provenance::LOCAL), len);
            return Run { _owner: owner, ..run };
        }
        let first = tape.reserve::<X>(len);
        // SAFETY: room for as many has just been reserved.
        (0..len).for_each(|position| unsafe { first.add(position).write(fill) });
        // SAFETY: the arena has just handed it out.
        Run::at((first, unsafe { Provenance::of(first.cast(), len * size_of::<X>()) }), len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save<X: Copy>(store: &Run<X>) -> Self::Saved<X> {
        Start(store.first, store.provenance)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<X: Copy>(self, saved: Self::Saved<X>) -> Run<X> {
        Run::at((saved.0, saved.1), self.len())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unread<X: Copy>(_: X) -> Run<X> {
        Run::at((core::ptr::dangling_mut(), Provenance::NOWHERE), 0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn borrowed<X: Copy>(self, first: *const X) -> Option<Run<X>> {
        Some(Run::at((first.cast_mut(), Provenance::LOCAL), self.len()))
    }
}
