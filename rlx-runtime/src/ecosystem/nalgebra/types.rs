//! The tangents of nalgebra's types, and what their operators mean.

use ::core::marker::PhantomData;

use super::nalgebra::*;
use super::storage::wrappers;
use crate::dense::formulas::frames::{Cornered, OfMatrix};
use crate::dense::formulas::poses::*;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{AtEnd, Corner, Elementwise, Joined, LastColumn, Product, Swapped};
use crate::dense::operators::{Negates, adds_up, combine, convert, linear};
use crate::dense::table::{MatrixStorage, Table, differentiable};
use crate::dense::{InPlace, Listed, Single};
use crate::scalar::mode::Mode;
use crate::scalar::rules;
use crate::shadow::{Derefs, HasDeref, Ptr};
use crate::tangent::{Differentiable, Floating, ShadowOf};

/// A scalar of both crates.
pub trait Field: Floating + RealField {}

impl<T: Floating + RealField> Field for T {}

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

wrappers! {
    [T: Differentiable + Scalar, const D: usize] Point<T, D>: SVector<T, D> = |it| &it.coords, &mut it.coords, with COORDINATES;
    [T: Differentiable, const D: usize] Translation<T, D>: SVector<T, D> = |it| &it.vector, &mut it.vector;
    [T: Differentiable] Quaternion<T>: Vector4<T> = |it| &it.coords, &mut it.coords;
    [X: Table] Unit<X>: X = |it| it.as_ref(), it.as_mut_unchecked();
    [T: Differentiable + Scalar, const D: usize] Rotation<T, D>: SMatrix<T, D, D> = |it| it.matrix(), it.matrix_mut_unchecked();
}

impl<T: Differentiable, K: Table<Entry = T>, const D: usize> Table for Isometry<T, K, D> {
    type Entry = T;

    #[inline]
    fn entries(&self) -> impl Iterator<Item = &T> {
        self.rotation.entries().chain(self.translation.entries())
    }

    #[inline]
    fn change(&mut self, mut change: impl FnMut(&mut T)) {
        self.rotation.change(&mut change);
        self.translation.change(change);
    }
}

differentiable! {
    [T: Differentiable + Scalar, const D: usize] Point<T, D> => SVector<T::Tangent, D>, of T, Affine, InPlace<D, 1>,
        zero |it| it.coords.zero_tangent();
    [T: Differentiable, const D: usize] Translation<T, D> => SVector<T::Tangent, D>, of T, Shift, InPlace<D, 1>,
        zero |it| it.vector.zero_tangent();
    [T: Differentiable, R, C, S: MatrixStorage<T>] Unit<Matrix<T, R, C, S>> => S::Tangent, of T, Linear, S::Placement,
        through S, zero |it| it.as_ref().zero_tangent();
    [T: Differentiable] Quaternion<T> => Quaternion<T::Tangent>, of T, Hypercomplex, InPlace<4, 1>,
        zero |it| Quaternion::from_vector(it.coords.zero_tangent());
    [T: Differentiable] UnitQuaternion<T> => Quaternion<T::Tangent>, of T, Turning<Versor, 3>, InPlace<4, 1>,
        zero |it| it.as_ref().zero_tangent();
    [T: Differentiable] UnitComplex<T> => Complex<T::Tangent>, of T, Turning<Phasor, 2>, InPlace<2, 1>,
        zero |it| it.as_ref().zero_tangent();
    [T: Differentiable + Scalar, const D: usize] Rotation<T, D> => SMatrix<T::Tangent, D, D>, of T,
        Turning<Orthogonal, D>, InPlace<D, D>, zero |it| it.matrix().zero_tangent();
}

macro_rules! isometries {
    ($($ty:ident: $turn:ident in $dimension:literal, $tangent:ident, $len:literal;)*) => {
        differentiable! {$(
            [T: Differentiable + Scalar] $ty<T> => ($tangent<T::Tangent>, SVector<T::Tangent, $dimension>), of T,
                Rigid<$turn, $dimension>, InPlace<$len, 1>,
                zero |it| (it.rotation.zero_tangent(), it.translation.zero_tangent());
        )*}
    };
}

isometries! {
    Isometry2: Phasor in 2, Complex, 4;
    Isometry3: Versor in 3, Quaternion, 7;
    IsometryMatrix2: Orthogonal in 2, Matrix2, 6;
    IsometryMatrix3: Orthogonal in 3, Matrix3, 12;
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

convert! {
    [] Listed => Linear: Joined, Affine: Joined, Shift: Joined, Hypercomplex: Joined;
    [] Linear => Listed: Joined, Linear: Joined, Affine: Joined, Shift: Joined, Hypercomplex: Joined;
    [] Affine => Listed: Joined, Linear: Joined, Shift: Joined;
    [] Shift => Listed: Joined, Linear: LastColumn;
    [] Turning<Versor, 3> => Turning<Orthogonal, 3>: Smooth<TurnMatrix<Versor, 3, 3>>;
    [] Turning<Phasor, 2> => Turning<Orthogonal, 2>: Smooth<TurnMatrix<Phasor, 2, 2>>;
    [] Turning<Orthogonal, 3> => Turning<Versor, 3>: Smooth<OfMatrix<Versor>>;
    [] Turning<Orthogonal, 2> => Turning<Phasor, 2>: Joined;
    [const D: usize] Turning<Orthogonal, D> => Linear: Corner;
    [] Turning<Versor, 3> => Linear: Cornered<TurnMatrix<Versor, 3, 3>, 3>;
    [] Turning<Phasor, 2> => Linear: Cornered<TurnMatrix<Phasor, 2, 2>, 2>;
    [K, const D: usize] Shift => Rigid<K, D>: AtEnd;
    [K: Turn<3>] Rigid<K, 3> => Linear: Smooth<PoseMatrix<K, 3, 4>>;
    [K: Turn<2>] Rigid<K, 2> => Linear: Smooth<PoseMatrix<K, 2, 3>>;
}

impl From<crate::driver::Matrix> for DMatrix<f64> {
    fn from(matrix: crate::driver::Matrix) -> Self {
        Self::from_row_slice(matrix.rows(), matrix.cols(), matrix.as_slice())
    }
}
