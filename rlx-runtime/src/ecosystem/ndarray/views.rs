//! Methods that point into an array.

use ndarray_0_17::*;

use crate::call::NoBack;
use crate::dense::declare::written;
use crate::library::declare::view;
use crate::shadow::{AXES, Grid, Link, Payload, Shadow};
use crate::tangent::{Differentiable, Real};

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
    ($($takes:ident [$($mut:tt)?] $data:ident $result:ident: $view:ident $index_axis:ident $slice:ident $row:ident $column:ident $as_slice:ident;)*) => {$(
        written! {
            impl [T: Real, S: $data<Elem = T>, D: Dimension + 'static] for ArrayBase<S, D, T>,
            where [ArrayBase<S, D, T>: Differentiable<ShadowShape = super::Shape<T>>,], |_|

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
            impl [T: Real, S: $data<Elem = T>] for ArrayBase<S, Ix2, T>,
            where [ArrayBase<S, Ix2, T>: Differentiable<ShadowShape = super::Shape<T>>,], |_|

            $takes fn $row(a: &'a $($mut)? ArrayBase<S, Ix2, T> => input, index: usize) -> $result<'a, T, Ix1>, NoBack {
                view(a.$row(index), indexed(input.shadow.read(), 2, 0, index))
            }

            $takes fn $column(a: &'a $($mut)? ArrayBase<S, Ix2, T> => input, index: usize) -> $result<'a, T, Ix1>, NoBack {
                view(a.$column(index), indexed(input.shadow.read(), 2, 1, index))
            }
        }
    )*};
}

views! {
    ByRef [] Data ArrayView: view index_axis slice row column as_slice;
    ByMut [mut] DataMut ArrayViewMut: view_mut index_axis_mut slice_mut row_mut column_mut as_slice_mut;
}

written! {
    impl [T: Real, S: Data<Elem = T>, D: Dimension + 'static] for ArrayBase<S, D, T>,
    where [ArrayBase<S, D, T>: Differentiable<ShadowShape = super::Shape<T>>,], |_|

    ByRef fn t(a: &'a ArrayBase<S, D, T> => input) -> ArrayView<'a, T, D>, NoBack {
        view(a.t(), with_axes(input.shadow.read(), a.ndim(), (0..a.ndim()).rev().map(Some)))
    }

    ByValue fn insert_axis(a: ArrayBase<S, D, T> => input, axis: Axis) -> ArrayBase<S, D::Larger, T>, NoBack
    where [ArrayBase<S, D::Larger, T>: Differentiable<ShadowShape = super::Shape<T>>] {
        let (count, result) = (a.ndim(), a.insert_axis(axis));
        let axes = (0..axis.0).map(Some).chain([None]).chain((axis.0..count).map(Some));
        view(result, with_axes(input.shadow, count, axes))
    }
}
