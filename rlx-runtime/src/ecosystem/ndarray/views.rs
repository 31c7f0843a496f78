//! Methods that point into an array.

use ndarray_0_17::*;

use super::ArrayData;
use crate::call::NoBack;
use crate::dense::declare::written;
use crate::dense::iterators::{iterators, listed};
use crate::library::declare::view;
use crate::shadow::{AXES, Grid, Link, Payload, Shadow};
use crate::tangent::Differentiable;

/// The view with these `axes` of an array that has `count`, where `None` is a new one. Both count from the first.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn with_axes<S: Shadow>(
    grid: Grid<S, AXES>,
    count: usize,
    axes: impl DoubleEndedIterator<Item = Option<usize>>,
) -> Grid<S, AXES> {
    let mut axes = axes.rev().map(|axis| axis.map(|axis| count - 1 - axis));
    let chosen = core::array::from_fn(|_| axes.next().flatten());
    assert!(axes.next().is_none(), "#[differentiate] supports arrays with up to {AXES} axes");
    grid.with_axes(chosen)
}

#[inline]
fn indexed<S: Shadow>(grid: Grid<S, AXES>, count: usize, axis: usize, index: usize) -> Grid<S, AXES> {
    with_axes(grid.sliced(count - 1 - axis, index, 1, 1), count, (0..count).filter(|&other| other != axis).map(Some))
}

/// The view that `info` gives of an array of this `shape`. The array's own slicing has checked it.
fn sliced<S: Shadow>(mut grid: Grid<S, AXES>, shape: &[usize], info: &[SliceInfoElem]) -> Grid<S, AXES> {
    let (mut axes, mut kept) = (shape.iter().enumerate(), alloc::vec::Vec::new());
    for element in info {
        let Some((axis, &len)) = (!element.is_new_axis()).then(|| axes.next()).flatten() else {
            kept.push(None);
            continue;
        };
        let (own, absolute) =
            (shape.len() - 1 - axis, |at: isize| if at < 0 { len - at.unsigned_abs() } else { at as usize });
        grid = match *element {
            SliceInfoElem::Slice { start, end, step } => {
                let (start, end) = (absolute(start), end.map_or(len, absolute));
                let count = end.saturating_sub(start).div_ceil(step.unsigned_abs());
                kept.push(Some(axis));
                grid.sliced(own, if step < 0 { end.saturating_sub(1) } else { start }, step, count)
            }
            SliceInfoElem::Index(index) => grid.sliced(own, absolute(index), 1, 1),
            SliceInfoElem::NewAxis => grid,
        };
    }
    with_axes(grid, shape.len(), kept.into_iter())
}

macro_rules! views {
    ($($takes:ident [$($mut:tt)?] $data:ident $result:ident: $view:ident $index_axis:ident $slice:ident $row:ident $column:ident $as_slice:ident
        $diag:ident $slice_axis:ident, $hold:ident $outer_iter:ident $axis_iter:ident $iterator:ident;)*) => {$(
        written! {
            impl [T: Differentiable + 'static, S: $data<Elem = T> + ArrayData, D: Dimension + 'static] for ArrayBase<S, D, T>,
            where [], |tape|

            $takes fn $diag(a: &'a $($mut)? ArrayBase<S, D, T> => input) -> $result<'a, T, Ix1>, NoBack {
                let result = a.$diag();
                let entries = input.shadow.read().diagonal(result.len());
                view(result, entries)
            }

            $takes fn $slice_axis(a: &'a $($mut)? ArrayBase<S, D, T> => input, axis: Axis, part: Slice) -> $result<'a, T, D>, NoBack {
                let dim = a.raw_dim();
                let info = alloc::vec::Vec::from_iter((0..dim.ndim()).map(|at| if at == axis.0 { part.into() } else { (..).into() }));
                view(a.$slice_axis(axis, part), sliced(input.shadow.read(), dim.slice(), &info))
            }

            $takes fn $outer_iter(a: &'a $($mut)? ArrayBase<S, D, T> => input) -> iter::$iterator<'a, T, D::Smaller>, NoBack
            where [D: RemoveAxis] {
                let (whole, count, len) = (input.shadow.read(), a.ndim(), a.len_of(Axis(0)));
                listed(tape, (a.$outer_iter(), len), |at| indexed(whole, count, 0, at))
            }

            $takes fn $axis_iter(a: &'a $($mut)? ArrayBase<S, D, T> => input, axis: Axis) -> iter::$iterator<'a, T, D::Smaller>, NoBack
            where [D: RemoveAxis] {
                let (whole, count, len) = (input.shadow.read(), a.ndim(), a.len_of(axis));
                listed(tape, (a.$axis_iter(axis), len), |at| indexed(whole, count, axis.0, at))
            }

            $takes fn $view(a: &'a $($mut)? ArrayBase<S, D, T> => input) -> $result<'a, T, D>, NoBack {
                view(a.$view(), input.shadow.read())
            }

            $takes fn $index_axis(a: &'a $($mut)? ArrayBase<S, D, T> => input, axis: Axis, index: usize)
                -> $result<'a, T, D::Smaller>, NoBack
            where [D: RemoveAxis] {
                let count = a.ndim();
                view(a.$index_axis(axis, index), indexed(input.shadow.read(), count, axis.0, index))
            }

            $takes fn $slice[I: SliceArg<D, OutDim: 'static>](a: &'a $($mut)? ArrayBase<S, D, T> => input, info: I)
                -> $result<'a, T, I::OutDim>, NoBack
            {
                let dim = a.raw_dim();
                let result = a.$slice(&info);
                view(result, sliced(input.shadow.read(), dim.slice(), info.as_ref()))
            }

            $takes fn $as_slice(a: &'a $($mut)? ArrayBase<S, D, T> => input) -> Option<&'a $($mut)? [T]>, NoBack {
                let (result, leaves) = (a.$as_slice(), input.shadow.read().as_slice());
                assert!(
                    result.is_none() || leaves.is_some(),
                    "#[differentiate] cannot take the slice of a view of an array that is stored by columns: call `to_owned` first"
                );
                view(result, Payload(leaves.unwrap_or(Shadow::ZERO)))
            }
        }

        written! {
            impl [T: Differentiable + 'static, S: $data<Elem = T> + ArrayData] for ArrayBase<S, Ix2, T>,
            where [], |_|

            $takes fn $row(a: &'a $($mut)? ArrayBase<S, Ix2, T> => input, index: usize) -> $result<'a, T, Ix1>, NoBack {
                view(a.$row(index), indexed(input.shadow.read(), 2, 0, index))
            }

            $takes fn $column(a: &'a $($mut)? ArrayBase<S, Ix2, T> => input, index: usize) -> $result<'a, T, Ix1>, NoBack {
                view(a.$column(index), indexed(input.shadow.read(), 2, 1, index))
            }
        }

        iterators!($hold ['a, T, D: Dimension] iter::$iterator<'a, T, D> => $result<'a, T, D>;);
    )*};
}

views! {
    ByRef [] Data ArrayView: view index_axis slice row column as_slice
        diag slice_axis, shared outer_iter axis_iter AxisIter;
    ByMut [mut] DataMut ArrayViewMut: view_mut index_axis_mut slice_mut row_mut column_mut as_slice_mut
        diag_mut slice_axis_mut, mutable outer_iter_mut axis_iter_mut AxisIterMut;
}

written! {
    impl [T: Differentiable + 'static, S: ArrayData<Elem = T>, D: Dimension + 'static] for ArrayBase<S, D, T>,
    where [], |_|

    ByRef fn t(a: &'a ArrayBase<S, D, T> => input) -> ArrayView<'a, T, D>, NoBack {
        view(a.t(), with_axes(input.shadow.read(), a.ndim(), (0..a.ndim()).rev().map(Some)))
    }

    ByValue fn into_dyn(a: ArrayBase<S, D, T> => input) -> ArrayBase<S, IxDyn, T>, NoBack {
        view(a.into_dyn(), input.shadow)
    }

    ByValue fn into_dimensionality[E: Dimension + 'static](a: ArrayBase<S, D, T> => input)
        -> Result<ArrayBase<S, E, T>, ShapeError>, NoBack, given1[Given]
    {
        view(a.into_dimensionality(), Payload(input.shadow))
    }

    ByValue fn into_shape_with_order[E: IntoDimension<Dim: 'static>](a: ArrayBase<S, D, T> => input, shape: E)
        -> Result<ArrayBase<S, E::Dim, T>, ShapeError>, NoBack
    {
        let result = a.into_shape_with_order(shape);
        let entries = result.as_ref().map_or(Shadow::ZERO, |array| {
            let entries = input.shadow.as_slice().expect(
                "#[differentiate] cannot reshape a view of an array that is stored by columns: call `to_owned` first",
            );
            Grid::over(entries, &super::extent(array).lens)
        });
        view(result, Payload(entries))
    }

    ByRef fn broadcast[E: IntoDimension<Dim: 'static>](a: &'a ArrayBase<S, D, T> => input, shape: E)
        -> Option<ArrayView<'a, T, E::Dim>>, NoBack
    {
        let result = a.broadcast(shape);
        let entries = result.as_ref().map_or(Shadow::ZERO, |array| input.shadow.read().repeated(super::extent(array).lens));
        view(result, Payload(entries))
    }

    ByValue fn insert_axis(a: ArrayBase<S, D, T> => input, axis: Axis) -> ArrayBase<S, D::Larger, T>, NoBack
    {
        let (count, result) = (a.ndim(), a.insert_axis(axis));
        let axes = (0..axis.0).map(Some).chain([None]).chain((axis.0..count).map(Some));
        view(result, with_axes(input.shadow, count, axes))
    }
}

macro_rules! lanes {
    ($($takes:ident [$($mut:tt)?] $hold:ident $data:ident $lanes:ident of $view:ident: $($name:ident $axis:literal),*;)*) => {$(
        iterators!($hold ['a, T] iter::$lanes<'a, T, Ix1> => $view<'a, T, Ix1>;);
        lanes!(@ $takes [$($mut)?] $data $lanes $($name $axis)*);
    )*};
    (@ $takes:ident [$($mut:tt)?] $data:ident $lanes:ident) => {};
    (@ $takes:ident [$($mut:tt)?] $data:ident $lanes:ident $name:ident $axis:literal $($rest:tt)*) => {
        written! {
            impl [T: Differentiable + 'static, S: $data<Elem = T> + ArrayData] for ArrayBase<S, Ix2, T>, where [], |tape|

            $takes fn $name(a: &'a $($mut)? ArrayBase<S, Ix2, T> => input) -> iter::$lanes<'a, T, Ix1>, NoBack {
                let (whole, len) = (input.shadow.read(), a.len_of(Axis($axis)));
                listed(tape, (a.$name(), len), |at| indexed(whole, 2, $axis, at))
            }
        }

        lanes!(@ $takes [$($mut)?] $data $lanes $($rest)*);
    };
}

lanes! {
    ByRef [] shared Data Lanes of ArrayView: rows 0, columns 1;
    ByMut [mut] mutable DataMut LanesMut of ArrayViewMut: rows_mut 0, columns_mut 1;
}

macro_rules! indexed {
    ($($takes:ident [$($mut:tt)?] $hold:ident $data:ident $name:ident -> $iterator:ident;)*) => {$(
        iterators!($hold ['a, T: Clone, D: Dimension] iter::$iterator<'a, T, D> => (D::Pattern, &'a $($mut)? T););

        written! {
            impl [T: Differentiable + Clone + 'static, S: $data<Elem = T> + ArrayData, D: Dimension + 'static] for ArrayBase<S, D, T>,
            where [D::Pattern: Differentiable,], |tape|

            $takes fn $name(a: &'a $($mut)? ArrayBase<S, D, T> => input) -> iter::$iterator<'a, T, D>, NoBack {
                let (whole, len) = (input.shadow.read(), a.len());
                listed(tape, (a.$name(), len), |at| (Shadow::ZERO, whole.nth(at)))
            }
        }
    )*};
}

indexed! {
    ByRef [] shared Data indexed_iter -> IndexedIter;
    ByMut [mut] mutable DataMut indexed_iter_mut -> IndexedIterMut;
}
