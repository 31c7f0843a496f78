//! The tangents of nalgebra's types, and what their operators mean.

use ::core::marker::PhantomData;

use super::nalgebra::allocator::Allocator;
use super::nalgebra::*;
use crate::dense::formulas::poses::*;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{Elementwise, Product, Swapped};
use crate::dense::operators::{Converts, Negates, adds_up, combine, linear};
use crate::dense::table::{Table, differentiable};
use crate::dense::{Constant, Gridded, Listed, Packing, Single, Varying};
use crate::scalar::mode::Mode;
use crate::scalar::rules;
use crate::shadow::{Derefs, HasDeref, Ptr};
use crate::tangent::{Differentiable, Extent, Real, ShadowOf};

/// A scalar of both crates.
pub trait Field: Real + RealField {}

impl<T: Real + RealField> Field for T {}

/// The kind of a matrix or a vector.
pub struct Linear;
/// The kind of a point.
pub struct Affine;
/// The kind of a quaternion of any length.
pub struct Hypercomplex;
/// The kind of a translation.
pub struct Shift;
/// The kind of a rotation in `D` dimensions.
pub struct Turning<K, const D: usize>(PhantomData<K>);
/// The kind of an isometry.
pub struct Rigid<K, const D: usize>(PhantomData<K>);

macro_rules! tables {
    ($(
        [$($generics:tt)*] $ty:ty $(where [$($bounds:tt)*])? = |$this:ident, $change:tt| $numbers:expr, $changed:expr $(, $extent:expr)?;
    )*) => {$(
        impl<T: Field, $($generics)*> Table for $ty where $($($bounds)*)? {
            type Real = T;

            #[inline]
            fn numbers(&self) -> impl Iterator<Item = T> {
                let $this = self;
                $numbers
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_variables)]
            fn change(&mut self, change: impl FnMut(T) -> T) {
                let ($this, $change) = (self, change);
                $changed
            }

            $(#[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_variables)]
            fn extent(&self) -> Extent {
                let $this = self;
                $extent
            })?
        }
    )*};
}

pub(super) use tables;

#[cfg_attr(not(debug_assertions), inline(always))]
fn replace<'a, T: Field>(numbers: impl IntoIterator<Item = &'a mut T>, mut change: impl FnMut(T) -> T) {
    numbers.into_iter().for_each(|number| *number = change(*number));
}

#[inline]
pub(super) fn extent<T, R: Dim, C: Dim>(matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>) -> Extent {
    let first = if matrix.data.is_contiguous() { matrix.as_ptr().cast() } else { ::core::ptr::null() };
    let lines = (matrix.strides().0 == 1).then(|| (matrix.as_ptr().cast(), matrix.strides().1.cast_signed()));
    Extent { first, lines, ..Extent::of(&[matrix.nrows(), matrix.ncols()]) }
}

pub(super) type Heap<T, R, C> = Matrix<T, R, C, VecStorage<T, R, C>>;

tables! {
    [const R: usize, const C: usize] SMatrix<T, R, C> =
        |it, change| it.as_slice().iter().copied(), replace(it.as_mut_slice(), change), Extent::of(&[R, C]);
    [R: Dim, C: Dim] Heap<T, R, C> where [VecStorage<T, R, C>: RawStorageMut<T, R, C>] =
        |it, change| it.data.as_slice().iter().copied(), replace(it.data.as_mut_slice(), change), extent(it);
    [R: Dim, C: Dim, RS: Dim, CS: Dim] MatrixView<'_, T, R, C, RS, CS> =
        |it, _| it.iter().copied(), {}, extent(it);
    [R: Dim, C: Dim, RS: Dim, CS: Dim] MatrixViewMut<'_, T, R, C, RS, CS> =
        |it, change| it.iter().copied(), replace(it.iter_mut(), change), extent(it);

    [const D: usize] Point<T, D> = |it, change| it.coords.numbers(), it.coords.change(change), it.coords.extent();
    [const D: usize] Translation<T, D> = |it, change| it.vector.numbers(), it.vector.change(change), it.vector.extent();
    [] Quaternion<T> = |it, change| it.coords.numbers(), it.coords.change(change);
    [X: Table<Real = T>] Unit<X> = |it, change| it.as_ref().numbers(), it.as_mut_unchecked().change(change), it.as_ref().extent();
    [const D: usize] Rotation<T, D> =
        |it, change| it.matrix().numbers(), it.matrix_mut_unchecked().change(change), it.matrix().extent();
    [K: Table<Real = T>, const D: usize] Isometry<T, K, D> = |it, change| it.rotation.numbers().chain(it.translation.numbers()), {
        let mut change = change;
        it.rotation.change(&mut change);
        it.translation.change(change);
    };
}

#[inline]
pub(super) fn zeros<T: Field, R: Dim, C: Dim>(like: &Matrix<T, R, C, impl RawStorage<T, R, C>>) -> OMatrix<T, R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    let (rows, cols) = like.shape_generic();
    OMatrix::zeros_generic(rows, cols)
}

macro_rules! views {
    ($([$($generics:tt)*] $rows:ty, $cols:ty => $owned:ty, $size:ty;)*) => {$(
        differentiable! {
            [T: Field, RS: Dim, CS: Dim, $($generics)*] MatrixView<'_, T, $rows, $cols, RS, CS>
                => $owned, Gridded<Linear, T, $size, 2>, held Shared, zero |it| zeros(it);
            [T: Field, RS: Dim, CS: Dim, $($generics)*] MatrixViewMut<'_, T, $rows, $cols, RS, CS>
                => $owned, Gridded<Linear, T, $size, 2>, held Mutable, zero |it| zeros(it);
        }
    )*};
}

views! {
    [const R: usize, const C: usize] Const<R>, Const<C> => SMatrix<T, R, C>, Constant<R, C>;
    [C: Dim] Dyn, C => Heap<T, Dyn, C>, Varying;
    [const R: usize] Const<R>, Dyn => Heap<T, Const<R>, Dyn>, Varying;
}

differentiable! {
    [T: Field, const R: usize, const C: usize] SMatrix<T, R, C> => Self, Packing<Linear, T, R, C>, zero |_| SMatrix::zeros();
    [T: Field, C: Dim] Heap<T, Dyn, C> => Self, Gridded<Linear, T, Varying, 2>, held Owned, zero |it| zeros(it);
    [T: Field, const R: usize] Heap<T, Const<R>, Dyn> => Self, Gridded<Linear, T, Varying, 2>, held Owned, zero |it| zeros(it);

    [T: Field, const D: usize] Point<T, D> => SVector<T, D>, Packing<Affine, T, D, 1>, zero |_| SVector::zeros();
    [T: Field, const D: usize] Translation<T, D> => SVector<T, D>, Packing<Shift, T, D, 1>, zero |_| SVector::zeros();
    [T: Field, const D: usize] Unit<SVector<T, D>> => SVector<T, D>, Packing<Linear, T, D, 1>, zero |_| SVector::zeros();
    [T: Field] Quaternion<T> => Self, Packing<Hypercomplex, T, 4, 1>, zero |_| Quaternion::from(Vector4::zeros());
    [T: Field] UnitQuaternion<T> => Quaternion<T>, Packing<Turning<Versor, 3>, T, 4, 1>, zero |it| it.as_ref().zero_tangent();
    [T: Field] UnitComplex<T> => Complex<T>, Packing<Turning<Phasor, 2>, T, 2, 1>, zero |it| it.as_ref().zero_tangent();
    [T: Field, const D: usize] Rotation<T, D> => SMatrix<T, D, D>, Packing<Turning<Orthogonal, D>, T, D, D>,
        zero |_| SMatrix::zeros();
}

macro_rules! isometries {
    ($($ty:ident: $turn:ident in $dimension:literal, $tangent:ty, $len:literal;)*) => {
        differentiable! {$(
            [T: Field] $ty<T> => ($tangent, SVector<T, $dimension>), Packing<Rigid<$turn, $dimension>, T, $len, 1>,
            zero |it| (it.rotation.zero_tangent(), SVector::zeros());
        )*}
    };
}

isometries! {
    Isometry2: Phasor in 2, Complex<T>, 4;
    Isometry3: Versor in 3, Quaternion<T>, 7;
    IsometryMatrix2: Orthogonal in 2, Matrix2<T>, 6;
    IsometryMatrix3: Orthogonal in 3, Matrix3<T>, 12;
}

impl<X> HasDeref for Unit<X> {}

impl<X: Differentiable, M: Mode> Derefs<M> for Unit<X> {
    type Whole = ShadowOf<X, M>;
    type To = Ptr<Self::Whole>;

    #[inline]
    fn link(place: Self::To) -> Self::To {
        place
    }

    fn is_consistent() -> bool {
        true
    }
}

adds_up!([T: Field, const R: usize, const C: usize] SMatrix<T, R, C> = SMatrix::zeros(););
linear!(Linear, Hypercomplex);

impl Negates for Affine {}

combine! {
    [] Linear, Linear: mul => Product;
    [] Linear, Affine: mul => Product;
    [const D: usize] Linear, Turning<Orthogonal, D>: mul => Product;
    [] Hypercomplex, Hypercomplex: mul => Smooth<Hamilton>;

    [] Affine, Affine: sub => Elementwise<rules::sub>;
    [] Affine, Linear: add => Elementwise<rules::add>, sub => Elementwise<rules::sub>;
    [] Affine, Single: mul => Elementwise<rules::mul>, div => Elementwise<rules::div>;
    [] Single, Affine: mul => Elementwise<rules::mul>;

    [] Shift, Shift: mul => Elementwise<rules::add>, div => Elementwise<rules::sub>;
    [] Shift, Affine: mul => Elementwise<rules::add>;
    [K, const D: usize] Shift, Turning<K, D>: mul => Swapped;
    [K: Turn<D>, const D: usize] Shift, Rigid<K, D>: mul => Smooth<ShiftAfterPose<K, D>>;

    [const D: usize] Turning<Orthogonal, D>, Linear: mul => Product;
    [] Turning<Versor, 3>, Linear: mul => Smooth<Rotate<Versor, 3>>;
    [] Turning<Phasor, 2>, Linear: mul => Smooth<Rotate<Phasor, 2>>;
    [K: Turn<D>, const D: usize] Turning<K, D>, Affine: mul => Smooth<Rotate<K, D>>;
    [K: Turn<D>, const D: usize] Turning<K, D>, Turning<K, D>: mul => Smooth<Compose<K, D>>, div => Smooth<Divide<K, D>>;
    [K: Turn<D>, const D: usize] Turning<K, D>, Shift: mul => Smooth<TurnAfterShift<K, D>>;
    [K: Turn<D>, const D: usize] Turning<K, D>, Rigid<K, D>: mul => Smooth<TurnAfterPose<K, D>>;

    // An isometry starts with its rotation, which is all that a vector meets.
    [K: Turn<D>, const D: usize] Rigid<K, D>, Linear: mul => Smooth<Rotate<K, D>>;
    [K: Turn<D>, const D: usize] Rigid<K, D>, Affine: mul => Smooth<MovePoint<K, D>>;
    [K: Turn<D>, const D: usize] Rigid<K, D>, Rigid<K, D>: mul => Smooth<ComposePoses<K, D>>, div => Smooth<DividePoses<K, D>>;
    [K: Turn<D>, const D: usize] Rigid<K, D>, Turning<K, D>: mul => Smooth<PoseAfterTurn<K, D>>;
    [K: Turn<D>, const D: usize] Rigid<K, D>, Shift: mul => Smooth<PoseAfterShift<K, D>>;
}

macro_rules! conversions {
    ($($from:ident => $($to:ident),*;)*) => {$($(impl Converts<$to> for $from {})*)*};
}

conversions! {
    Listed => Linear, Affine, Shift, Hypercomplex;
    Linear => Listed, Linear, Affine, Shift, Hypercomplex;
    Affine => Listed, Linear, Shift;
}

impl From<crate::driver::Matrix> for DMatrix<f64> {
    fn from(matrix: crate::driver::Matrix) -> Self {
        Self::from_row_slice(matrix.rows(), matrix.cols(), matrix.as_slice())
    }
}
