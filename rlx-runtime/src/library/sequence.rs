//! The sources of lowered iterator chains, with a length and access by position, so that loops over them are counted.

use crate::scalar::Math;
use crate::tangent::{Floating, Whole};
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::panic::UnwindSafe;
use core::{array, slice};

const OVERRUN: &str = "#[differentiate] went past the end of an iterator";

/// The length of what has no end.
pub const ENDLESS: usize = usize::MAX;

/// Gives `count` its type.
#[inline(always)]
pub fn size(count: usize) -> usize {
    count
}

/// The smaller count.
#[inline(always)]
pub fn least(first: usize, second: usize) -> usize {
    first.min(second)
}

/// What is left of `count` without the first `skipped`.
#[inline(always)]
pub fn surplus(count: usize, skipped: usize) -> usize {
    count.saturating_sub(skipped)
}

/// How many runs of `len` items hold `count`, if the last may be shorter.
#[inline(always)]
pub fn runs(count: usize, len: usize) -> usize {
    count.div_ceil(len)
}

/// The length of `start..end`, or of `start..=end` if `inclusive`.
#[inline(always)]
pub fn range_len<T: Whole>(start: T, end: T, inclusive: bool) -> usize {
    if start <= end { start.distance(end).saturating_add(usize::from(inclusive)) } else { 0 }
}

/// The item at `position` of a range.
#[inline(always)]
pub fn range_item<T: Whole>(start: T, position: usize) -> T {
    start.advanced(position)
}

/// The size of a chunk, window or step, which std requires to be positive.
#[inline(always)]
#[track_caller]
pub fn positive(size: usize) -> usize {
    assert!(size != 0, "the size of a chunk, window or step must be non-zero");
    size
}

/// The room for the numbers that a loop collects.
#[inline(always)]
pub fn zeros<T: Floating>(count: usize) -> Vec<T> {
    alloc::vec![T::zero(); count]
}

/// Pushes onto a vector that has room. Nothing takes its address to grow it, so it can stay in registers.
#[inline(always)]
pub fn push_reserved<T>(vector: &mut Vec<T>, value: T) {
    assert!(vector.len() < vector.capacity(), "an iterator has more items than its length");
    vector.push(value);
}

/// An iterator, about to become a sequence. Std's slice and array iterators have their own `sequence`.
pub struct Source<I>(pub I);

/// The items of `iter()`.
pub struct Shared<'a, T>(pub(super) &'a [T]);

/// The items of `iter_mut()`.
pub struct Exclusive<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

/// For generated code that takes no item from it in any other way.
impl<T> Exclusive<'_, T> {
    #[inline(always)]
    pub(super) fn all(&self) -> &[T] {
        // SAFETY: it has borrowed them, and has handed none out.
        unsafe { slice::from_raw_parts(self.first, self.len) }
    }

    #[inline(always)]
    pub(super) fn all_mut(&mut self) -> &mut [T] {
        // SAFETY: likewise.
        unsafe { slice::from_raw_parts_mut(self.first, self.len) }
    }
}

/// Items that are each taken at most once.
pub struct Owned<Storage>(pub(super) Storage);

impl<'a, T> Source<slice::Iter<'a, T>> {
    /// The remaining items.
    #[inline(always)]
    pub fn sequence(self, _: bool) -> Shared<'a, T> {
        Shared(self.0.as_slice())
    }
}

impl<'a, T> Source<slice::IterMut<'a, T>> {
    /// The remaining items.
    #[inline(always)]
    pub fn sequence(self, _: bool) -> Exclusive<'a, T> {
        let items = self.0.into_slice();
        Exclusive { first: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }
}

/// The items of an iterator that can jump to any of them.
pub struct Jumping<I>(I);

macro_rules! jumping {
    ($($iterator:ident),*) => {$(
        impl<'a, T> Source<slice::$iterator<'a, T>> {
            /// The remaining items.
            #[inline(always)]
            pub fn sequence(self, _: bool) -> Jumping<slice::$iterator<'a, T>> {
                Jumping(self.0)
            }
        }
    )*};
}

jumping!(Chunks, ChunksExact, Windows);

macro_rules! of_std {
    ($($iterator:ident)*) => {$(
        impl<T> Source<slice::$iterator<'_, T>> {
            /// Compiles only for the runs of a slice.
            pub fn is_of_std(self) {}
        }
    )*};
}

of_std!(Windows Chunks ChunksExact RChunks RChunksExact ChunksMut ChunksExactMut RChunksMut RChunksExactMut);

impl<I: ExactSizeIterator + Clone> Sequence for Jumping<I> {
    type Item = I::Item;

    #[inline(always)]
    fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn item(&mut self, position: usize) -> I::Item {
        self.0.clone().nth(position).expect("the position is below the count")
    }
}

impl<T, const N: usize> Source<array::IntoIter<T, N>> {
    /// All items: the iterator has just been made.
    #[inline(always)]
    pub fn sequence(mut self, _: bool) -> Owned<[Option<T>; N]> {
        Owned(array::from_fn(|_| self.0.next()))
    }
}

/// The items of any other iterator, which makes each when it is needed if it can tell how many there are.
pub struct Pulled<I: Iterator> {
    /// The items that have been passed over.
    waiting: Vec<Option<I::Item>>,
    iterator: I,
    pulled: usize,
    count: usize,
}

impl<I: Iterator> Pulled<I> {
    #[inline]
    fn new(mut iterator: I, shares_state: bool) -> Self {
        let (waiting, count) = match iterator.size_hint() {
            (least, most) if most == Some(least) || least == usize::MAX => (Vec::new(), least),
            _ => {
                assert!(
                    !shares_state,
                    "#[differentiate] needs the length of `{}` before it runs: give it an exact `size_hint`, or put it in a `let` of its own",
                    core::any::type_name::<I>()
                );
                let all: Vec<_> = iterator.by_ref().map(Some).collect();
                let count = all.len();
                (all, count)
            }
        };
        Self { pulled: waiting.len(), waiting, iterator, count }
    }
}

impl<I: Iterator> Sequence for Pulled<I> {
    type Item = I::Item;

    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline]
    fn item(&mut self, position: usize) -> I::Item {
        if position < self.pulled {
            return self.waiting.get_mut(position).and_then(Option::take).expect(REPEATED);
        }
        if position > self.pulled {
            self.waiting.resize_with(self.pulled, || None);
            self.waiting.extend((self.pulled..position).map(|_| self.iterator.next()));
        }
        self.pulled = position + 1;
        self.iterator.next().expect("#[differentiate] needs an iterator to have as many items as its `size_hint` says")
    }
}

const REPEATED: &str = "#[differentiate] cannot repeat an iterator that owns its items: borrow them with `iter`";

/// The fallback of [`Source`]'s `sequence`.
pub trait Gather<I: Iterator> {
    /// The remaining items. Running the iterator ahead could be noticed if it `shares_state`.
    fn sequence(self, shares_state: bool) -> Pulled<I>;

    /// Whether it may hold a `&mut`, or borrow a cell.
    #[inline(always)]
    fn shares_state(&self) -> bool {
        true
    }
}

impl<I: Iterator> Gather<I> for Source<I> {
    #[inline]
    fn sequence(self, shares_state: bool) -> Pulled<I> {
        Pulled::new(self.0, shares_state)
    }
}

impl<I: UnwindSafe> Source<I> {
    /// See [`Gather::shares_state`].
    #[inline(always)]
    pub fn shares_state(&self) -> bool {
        false
    }
}

/// Items by position. Generated code asks only for positions below `count`, and for each at most once.
pub trait Sequence {
    /// One item.
    type Item;
    /// The number of items.
    fn count(&self) -> usize;
    /// The item at `position`.
    fn item(&mut self, position: usize) -> Self::Item;
}

/// A borrowed slice, which also hands out runs of items. Those of a mutable one do not overlap.
#[diagnostic::on_unimplemented(message = "#[differentiate] supports chunks and windows of slices, arrays and `Vec`")]
pub trait Runs {
    /// A sub-slice.
    type Run;
    /// The items from `start` to `end`.
    fn run(&mut self, start: usize, end: usize) -> Self::Run;
}

impl<'a, T> Sequence for Shared<'a, T> {
    type Item = &'a T;

    #[inline(always)]
    fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn item(&mut self, position: usize) -> &'a T {
        debug_assert!(position < self.0.len(), "{OVERRUN}");
        // SAFETY: the position is below `count`.
        unsafe { self.0.get_unchecked(position) }
    }
}

impl<'a, T> Runs for Shared<'a, T> {
    type Run = &'a [T];

    #[inline(always)]
    fn run(&mut self, start: usize, end: usize) -> &'a [T] {
        debug_assert!(start <= end && end <= self.0.len(), "{OVERRUN}");
        // SAFETY: generated code derives both ends from `count`.
        unsafe { self.0.get_unchecked(start..end) }
    }
}

impl<'a, T> Sequence for Exclusive<'a, T> {
    type Item = &'a mut T;

    #[inline(always)]
    fn count(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn item(&mut self, position: usize) -> &'a mut T {
        debug_assert!(position < self.len, "{OVERRUN}");
        // SAFETY: the position is below `count` and asked for once, so no other reference to the item exists.
        unsafe { &mut *self.first.add(position) }
    }
}

impl<'a, T> Runs for Exclusive<'a, T> {
    type Run = &'a mut [T];

    #[inline(always)]
    fn run(&mut self, start: usize, end: usize) -> &'a mut [T] {
        debug_assert!(start <= end && end <= self.len, "{OVERRUN}");
        // SAFETY: the run lies below `count`, and overlaps no other that was asked for.
        unsafe { slice::from_raw_parts_mut(self.first.add(start), end - start) }
    }
}

macro_rules! owned {
    ($([$($generics:tt)*] $storage:ty),*) => {$(
        impl<$($generics)*> Sequence for Owned<$storage> {
            type Item = T;

            #[inline(always)]
            fn count(&self) -> usize {
                self.0.len()
            }

            #[inline(always)]
            fn item(&mut self, position: usize) -> T {
                self.0[position].take().expect(REPEATED)
            }
        }
    )*};
}

owned!([T] Vec<Option<T>>, [T, const N: usize] [Option<T>; N]);

/// Compiles only for an iterator, whose methods are std's.
#[inline(always)]
pub fn iterator<I: Iterator>(items: I) -> I {
    items
}

/// A slice, or what Rust takes for one when it looks for a method.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports `get_unchecked` on slices, arrays and `Vec`: index `{Self}` instead"
)]
pub trait IsSlice {}

impl<T> IsSlice for [T] {}
impl<T> IsSlice for Vec<T> {}
impl<T, const N: usize> IsSlice for [T; N] {}
impl<S: IsSlice + ?Sized> IsSlice for &S {}
impl<S: IsSlice + ?Sized> IsSlice for &mut S {}
impl<S: IsSlice + ?Sized> IsSlice for alloc::boxed::Box<S> {}

/// Compiles only for a slice.
#[inline(always)]
pub fn is_slice(_: &(impl IsSlice + ?Sized)) {}

/// Compiles only for an iterator.
#[inline(always)]
pub fn is_iterator(_: &impl Iterator) {}

/// Whether the item with this `key` takes the place of the `best`. Of equal ones, the last is the greatest.
#[inline(always)]
pub fn improves<K: Ord>(best: &mut Option<K>, key: K, is_max: bool) -> bool {
    let improves = best.as_ref().is_none_or(|best| (best.cmp(&key) == Ordering::Greater) != is_max);
    if improves {
        *best = Some(key);
    }
    improves
}

/// Gives `_best` the type of an optional `_item`.
#[inline(always)]
pub fn same_payload<T>(_best: &Option<T>, _item: &T) {}

/// The order of two keys.
#[inline(always)]
pub fn compare<K: Ord>(a: K, b: K) -> Ordering {
    a.cmp(&b)
}

/// An integer, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] needs the terms and factors of a slice's index to be integers, and `{Self}` is not one",
    note = "compute the index in a `let` of its own"
)]
pub trait AsInteger {
    /// The integer's type.
    type Integer: Copy;
    /// The integer.
    fn integer(&self) -> Self::Integer;
}

macro_rules! as_integer {
    ($($ty:ty),*) => {$(
        impl AsInteger for $ty {
            type Integer = $ty;

            #[inline]
            fn integer(&self) -> $ty {
                *self
            }
        }
    )*};
}

crate::for_all_integers!(as_integer);

impl<T: AsInteger> AsInteger for &T {
    type Integer = T::Integer;

    #[inline]
    fn integer(&self) -> T::Integer {
        T::integer(self)
    }
}

/// The integer that `value` is or refers to.
#[inline]
pub fn integer<T: AsInteger>(value: &T) -> T::Integer {
    value.integer()
}
