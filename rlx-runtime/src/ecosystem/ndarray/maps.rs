//! `map`, `mapv` and `mapv_into`. They mostly go through an array in the order of its memory, and hand on its layout.
//! A closure with state sees that order, and later sums and reshapes depend on that layout.

use alloc::vec::{self, Vec};
use core::iter::Copied;
use core::slice;

use ndarray_0_17::{ArrayBase, Data, Dimension, iter};

use super::Array;
use crate::call::Unrelated;
use crate::key::key;
use crate::library::{Closes, InOrder, Indexed, Lends, MAP, Mappable, Shell, filling};
use crate::tangent::{Differentiable, Floating};

/// The position that each call of the closure has in the order of iteration. It is empty if the orders agree.
pub(super) struct Visits(Vec<usize>);

impl Visits {
    /// Those of `for_each`, for an array in which no two positions share a number.
    pub(super) fn of<T>(array: &ArrayBase<impl Data<Elem = T>, impl Dimension, T>) -> Self {
        if array.is_standard_layout() || size_of::<T>() == 0 {
            return Self(Vec::new());
        }
        let repeats = array.strides().iter().zip(array.shape()).any(|(&stride, &len)| stride == 0 && len > 1);
        assert!(!repeats, "#[differentiate] cannot go through a broadcast view with a closure: call `to_owned` first");
        let place = |number: &T| core::ptr::from_ref(number).addr() / size_of::<T>();
        let (low, high) = array.fold((usize::MAX, 0), |(low, high), it| (place(it).min(low), place(it).max(high)));
        let mut positions = alloc::vec![0; high.saturating_sub(low) + 1];
        array.iter().enumerate().for_each(|(position, number)| positions[place(number) - low] = position);
        let mut visits = Vec::with_capacity(array.len());
        array.for_each(|number| visits.push(positions[place(number) - low]));
        Self(visits)
    }

    #[inline(always)]
    pub(super) fn position(&self, call: usize) -> usize {
        self.0.get(call).copied().unwrap_or(call)
    }
}

/// An array that has the layout of the result: the receiver itself if `IN_PLACE`, and else one without numbers.
pub struct ArrayShell<X, D, const IN_PLACE: bool>(Array<X, D>, Visits);

impl<X, D: Dimension, const IN_PLACE: bool> Shell for ArrayShell<X, D, IN_PLACE> {
    type Length = usize;
    type Order = usize;
    type Slots<T> = Vec<Option<T>>;
    type Layout = Indexed;

    #[inline(always)]
    fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn slots<T>(&self) -> Vec<Option<T>> {
        (0..self.count()).map(|_| None).collect()
    }

    #[inline(always)]
    fn order(&self, call: usize) -> usize {
        self.1.position(call)
    }
}

impl<T, D: Dimension> Closes<T> for ArrayShell<(), D, false> {
    type Whole = Array<T, D>;

    #[inline]
    fn close(self, mut slots: Vec<Option<T>>) -> Array<T, D> {
        if self.0.is_standard_layout() {
            let numbers = slots.into_iter().map(filling).collect();
            return Array::from_shape_vec(self.0.raw_dim(), numbers).expect("there is a slot for each position");
        }
        let mut calls = 0..;
        self.0.map(|()| filling(calls.next().and_then(|call| slots[self.1.position(call)].take())))
    }
}

impl<T, D: Dimension> Closes<T> for ArrayShell<T, D, true> {
    type Whole = Array<T, D>;

    #[inline]
    fn close(mut self, slots: Vec<Option<T>>) -> Array<T, D> {
        self.0.iter_mut().zip(slots).for_each(|(number, slot)| *number = filling(slot));
        self.0
    }
}

/// The numbers in the order of `map`.
pub enum Visited<'a, T, D> {
    /// That of memory.
    Contiguous(slice::Iter<'a, T>),
    /// That of iteration.
    Scattered(iter::Iter<'a, T, D>),
}

impl<'a, T, D: Dimension> Iterator for Visited<'a, T, D> {
    type Item = &'a T;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a T> {
        match self {
            Self::Contiguous(numbers) => numbers.next(),
            Self::Scattered(numbers) => numbers.next(),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Contiguous(numbers) => numbers.size_hint(),
            Self::Scattered(numbers) => numbers.size_hint(),
        }
    }
}

impl<T, D: Dimension> ExactSizeIterator for Visited<'_, T, D> {}

impl<T: Differentiable, S: Data<Elem = T>, D: Dimension> Lends<MAP> for ArrayBase<S, D, T> {
    type Items<'a>
        = Visited<'a, T, D>
    where
        Self: 'a;
    type Shell = ArrayShell<(), D, false>;
    type Rivalled<'a>
        = Unrelated
    where
        Self: 'a;
    type RivalledBorrow<'a>
        = Unrelated
    where
        Self: 'a;

    #[inline]
    fn open(&self) -> (Self::Items<'_>, Self::Shell) {
        let (items, visits) = match self.as_slice_memory_order() {
            Some(numbers) => (Visited::Contiguous(numbers.iter()), Visits::of(self)),
            None => (Visited::Scattered(self.iter()), Visits(Vec::new())),
        };
        (items, ArrayShell(self.map(|_| ()), visits))
    }
}

impl<T: Differentiable + Copy, S: Data<Elem = T>, D: Dimension> Lends<{ key("mapv") }> for ArrayBase<S, D, T> {
    type Items<'a>
        = Copied<Visited<'a, T, D>>
    where
        Self: 'a;
    type Shell = ArrayShell<(), D, false>;
    type Rivalled<'a>
        = Unrelated
    where
        Self: 'a;
    type RivalledBorrow<'a>
        = Unrelated
    where
        Self: 'a;

    #[inline]
    fn open(&self) -> (Self::Items<'_>, Self::Shell) {
        let (items, shell) = Lends::<MAP>::open(self);
        (items.copied(), shell)
    }
}

/// A mutable view has no such impl, since its `mapv_into` also writes to the array behind it.
#[diagnostic::do_not_recommend]
impl<T: Floating, D: Dimension> Mappable<{ key("mapv_into") }> for Array<T, D> {
    type Items = InOrder<vec::IntoIter<T>>;
    type Shell = ArrayShell<T, D, true>;

    #[inline]
    fn open(self) -> (Self::Items, Self::Shell) {
        let (mut numbers, visits) = (Vec::with_capacity(self.len()), Visits::of(&self));
        self.for_each(|number| numbers.push(*number));
        (InOrder::new(numbers.into_iter()), ArrayShell(self, visits))
    }
}
