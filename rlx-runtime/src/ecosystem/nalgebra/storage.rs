//! Matrices, whose storage decides where their shadows are.

use super::nalgebra::allocator::Allocator;
use super::nalgebra::iter::{MatrixIter, MatrixIterMut};
use super::nalgebra::*;
use super::types::Linear;
use crate::dense::operators::Detached;
use crate::dense::table::{MatrixStorage, Table, differentiable};
use crate::dense::{InPlace, Linked, Placement, Varying};
use crate::tangent::{Differentiable, Extent, Hold, without_tangent};

pub(super) type Heap<T, R, C> = Matrix<T, R, C, VecStorage<T, R, C>>;

without_tangent!([const N: usize] Const<N>, [] Dyn);

#[inline]
fn extent<T, R: Dim, C: Dim>(storage: &impl RawStorage<T, R, C>) -> Extent {
    let ((rows, cols), (down, along)) = (storage.shape(), storage.strides());
    let first = if storage.is_contiguous() { storage.ptr().cast() } else { ::core::ptr::null() };
    let lines = (down.value() == 1).then(|| (storage.ptr().cast(), along.value().cast_signed()));
    Extent { first, lines, ..Extent::of(&[rows.value(), cols.value()]) }
}

macro_rules! storages {
    ($(
        [$($generics:tt)*] $ty:ty $(where [$($bounds:tt)*])?, $hold:ident $(($coordinates:expr))? =
            |$this:ident, $change:tt| $entries:expr, $changed:expr, $slice:expr, $extent:expr;
    )*) => {$(
        impl<T: Differentiable, $($generics)*> Table for $ty where $($($bounds)*)? {
            type Entry = T;

            const HOLD: Hold = Hold::$hold;
            $(const COORDINATES: usize = $coordinates;)?

            #[inline]
            fn entries(&self) -> impl Iterator<Item = &T> {
                let $this = self;
                $entries
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_variables)]
            fn change(&mut self, change: impl FnMut(&mut T)) {
                let ($this, $change) = (self, change);
                $changed
            }

            #[inline]
            #[allow(unused_variables)]
            fn as_entries(&self) -> Option<&[T]> {
                let $this = self;
                $slice
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_variables)]
            fn extent(&self) -> Extent {
                let $this = self;
                $extent
            }
        }
    )*};
}

storages! {
    [const R: usize, const C: usize] ArrayStorage<T, R, C>, Owned(if C == 1 { R } else { 0 }) =
        |it, change| it.as_slice().iter(), it.as_mut_slice().iter_mut().for_each(change), None, Extent::of(&[R, C]);
    [R: Dim, C: Dim] VecStorage<T, R, C> where [Self: RawStorage<T, R, C>], Owned =
        |it, change| it.as_slice().iter(), it.as_mut_slice().iter_mut().for_each(change), Some(it.as_slice()), extent(it);
    [R: Dim, C: Dim, RS: Dim, CS: Dim] ViewStorage<'_, T, R, C, RS, CS>, Shared =
        |it, _| MatrixIter::new(it), {}, None, extent(it);
    [R: Dim, C: Dim, RS: Dim, CS: Dim] ViewStorageMut<'_, T, R, C, RS, CS>, Mutable =
        |it, change| MatrixIter::new(it), MatrixIterMut::new(it).for_each(change), None, extent(it);
}

impl<T, const R: usize, const C: usize> Detached for ArrayStorage<T, R, C> {}
impl<T, R: Dim, C: Dim> Detached for VecStorage<T, R, C> {}
impl<T, R: Dim, C: Dim, RS: Dim, CS: Dim> Detached for ViewStorage<'_, T, R, C, RS, CS> {}

macro_rules! owned {
    ($([$($generics:tt)*] $ty:ty: $rows:ty, $cols:ty, $placement:ty;)*) => {$(
        impl<T: Differentiable, $($generics)*> MatrixStorage<T> for $ty {
            type Placement = $placement;
            type Lasting = Self;
            type Tangent = OMatrix<T::Tangent, $rows, $cols>;

            #[inline]
            fn tangent([rows, cols]: [usize; 2], entries: impl Iterator<Item = T::Tangent>) -> Self::Tangent {
                Matrix::from_iterator_generic(<$rows>::from_usize(rows), <$cols>::from_usize(cols), entries)
            }
        }
    )*};
}

owned! {
    [const R: usize, const C: usize] ArrayStorage<T, R, C>: Const<R>, Const<C>, InPlace<R, C>;
    [C: Dim] VecStorage<T, Dyn, C>: Dyn, C, Linked<Varying, 2>;
    [const R: usize] VecStorage<T, Const<R>, Dyn>: Const<R>, Dyn, Linked<Varying, 2>;
}

macro_rules! views {
    ($($ty:ident),*) => {$(
        impl<T: Differentiable + Scalar, R: Dim, C: Dim, RS: Dim, CS: Dim> MatrixStorage<T> for $ty<'_, T, R, C, RS, CS>
        where
            DefaultAllocator: Allocator<R, C>,
            Owned<T, R, C>: MatrixStorage<T>,
        {
            type Placement = Linked<<<Owned<T, R, C> as MatrixStorage<T>>::Placement as Placement>::Size, 2>;
            type Lasting = $ty<'static, T, R, C, RS, CS>;
            type Tangent = <Owned<T, R, C> as MatrixStorage<T>>::Tangent;

            #[inline]
            fn tangent(dims: [usize; 2], entries: impl Iterator<Item = T::Tangent>) -> Self::Tangent {
                <Owned<T, R, C>>::tangent(dims, entries)
            }
        }
    )*};
}

views!(ViewStorage, ViewStorageMut);

/// Makes types tables that have the entries of a `part`.
macro_rules! wrappers {
    ($([$($generics:tt)*] $ty:ty $(where [$($bounds:tt)*])?: $part:ty = |$this:ident| $shared:expr, $mutable:expr $(, with $inherited:ident)?;)*) => {$(
        impl<$($generics)*> Table for $ty where $($($bounds)*)? {
            type Entry = <$part as Table>::Entry;

            const HOLD: crate::tangent::Hold = <$part>::HOLD;
            $(const $inherited: usize = <$part>::$inherited;)?

            #[inline]
            fn entries(&self) -> impl Iterator<Item = &Self::Entry> {
                let $this = self;
                <$part>::entries($shared)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_variables, unreachable_code, clippy::diverging_sub_expression)]
            fn change(&mut self, change: impl FnMut(&mut Self::Entry)) {
                let $this = self;
                <$part>::change($mutable, change);
            }

            #[inline]
            fn as_entries(&self) -> Option<&[Self::Entry]> {
                let $this = self;
                <$part>::as_entries($shared)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn extent(&self) -> crate::tangent::Extent {
                let $this = self;
                <$part>::extent($shared)
            }
        }
    )*};
}

pub(super) use wrappers;

wrappers! {
    [T, R, C, S: Table] Matrix<T, R, C, S>: S = |it| &it.data, &mut it.data, with COORDINATES;
}

differentiable! {
    [T: Differentiable, R, C, S: MatrixStorage<T>] Matrix<T, R, C, S> => S::Tangent, of T, Linear, S::Placement,
        through S, zero |it| {
            let [rows, cols, ..] = it.extent().lens;
            S::tangent([rows, cols], it.entries().map(T::zero_tangent))
        };
}
