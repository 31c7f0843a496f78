//! What a loop in place of `Zip` and its relatives asks of their operands.

use alloc::vec::Vec;

use ndarray_0_17::{ArrayBase, Axis, Data, Dimension, Ix1, Ix2, RemoveAxis};

use crate::library::Collected;

/// An operand of `Zip`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes arrays, views, slices, rows and columns in a `Zip`, and `{Self}` is not one"
)]
pub trait Producer {
    /// Its shape.
    type Dim: Dimension;

    /// That, and whether `Zip` would take its items in the order of its iterator.
    fn layout(&self) -> (Self::Dim, bool);
}

impl<S: Data, D: Dimension> Producer for ArrayBase<S, D> {
    type Dim = D;

    fn layout(&self) -> (D, bool) {
        let strides = self.axes().filter(|axis| axis.len > 1).map(|axis| axis.stride.unsigned_abs());
        (self.raw_dim(), strides.is_sorted_by(|outer, inner| outer >= inner))
    }
}

macro_rules! producers {
    ($([$($generics:tt)*] $ty:ty: $dim:ty = |$this:ident| $layout:expr;)*) => {$(
        impl<$($generics)*> Producer for $ty {
            type Dim = $dim;

            fn layout(&self) -> ($dim, bool) {
                let $this = self;
                $layout
            }
        }
    )*};
}

producers! {
    [P: Producer + ?Sized] &P: P::Dim = |it| P::layout(it);
    [P: Producer + ?Sized] &mut P: P::Dim = |it| P::layout(it);
    [T] [T]: Ix1 = |it| (Ix1(it.len()), true);
    [T] Vec<T>: Ix1 = |it| (Ix1(it.len()), true);
    [T] Collected<T>: Ix1 = |it| (Ix1(it.len()), true);
    [T, D: Dimension] ndarray_0_17::iter::AxisIter<'_, T, D>: Ix1 = |it| (Ix1(it.len()), true);
    [T, D: Dimension] ndarray_0_17::iter::AxisIterMut<'_, T, D>: Ix1 = |it| (Ix1(it.len()), true);
    [T] ndarray_0_17::iter::Lanes<'_, T, Ix1>: Ix1 = |it| (ndarray_0_17::NdProducer::raw_dim(it), true);
    [T] ndarray_0_17::iter::LanesMut<'_, T, Ix1>: Ix1 = |it| (ndarray_0_17::NdProducer::raw_dim(it), true);
}

/// The shape of `producer`. If the order of its items `is_noticed`, panics unless that is by rows.
#[track_caller]
pub fn shape_of<P: Producer>(producer: &P, is_noticed: bool) -> P::Dim {
    let (shape, is_by_rows) = producer.layout();
    assert!(
        is_by_rows || !is_noticed,
        "#[differentiate] goes through an array by rows here, and ndarray might not: copy it to the standard layout first"
    );
    shape
}

/// Panics as `Zip` does if `producer` has not this `shape`.
#[track_caller]
pub fn check_shape<P: Producer>(producer: &P, is_noticed: bool, shape: &P::Dim) {
    let own = shape_of(producer, is_noticed);
    assert!(own == *shape, "Zip: Producer dimension mismatch, expected: {shape:?}, got: {own:?}");
}

/// The shape of `array` without `axis`.
pub fn shape_without<D: RemoveAxis>(array: &impl Producer<Dim = D>, axis: Axis) -> D::Smaller {
    array.layout().0.remove_axis(axis)
}

/// The other axis of a `_matrix`.
#[track_caller]
pub fn other_axis(_matrix: &impl Producer<Dim = Ix2>, axis: Axis) -> Axis {
    assert!(axis.index() < 2, "a matrix has no axis {}", axis.index());
    Axis(1 - axis.index())
}
