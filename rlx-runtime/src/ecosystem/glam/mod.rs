//! glam's vectors, matrices and quaternions, in both precisions.

mod affine;
pub mod functions;
mod masks;
mod matrices;
mod quaternions;
mod vectors;

use glam_0_34::*;

use crate::dense::formulas::graphics::ComposeMaps;
use crate::dense::formulas::rotations::{Hamilton, Sandwich};
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{Corner, Elementwise, Joined, Product};
use crate::dense::operators::{adds_up, combine, convert, linear};
use crate::dense::table::{Table, differentiable};
use crate::dense::{InPlace, Listed, Single};
use crate::scalar::rules;

/// The kind of a vector, whose operators work on each number.
pub struct Vector;
/// The kind of a matrix.
pub struct Matrix;
/// The kind of a quaternion.
pub struct Quaternion;
/// The kind of an affine map in `D` dimensions.
pub struct Map<const D: usize>;

macro_rules! tables {
    ($($kind:ty, $rows:literal x $cols:literal, $read:ident, $make:ident $by:tt, $parts:tt: $($ty:ident $real:ident),*;)*) => {$($(
        impl Table for $ty {
            type Entry = $real;

            const COORDINATES: usize = if $cols == 1 { $rows } else { 0 };
            const TAKES_RECIPROCAL: bool = true;

            #[inline]
            fn entries(&self) -> impl Iterator<Item = &$real> {
                tables!(@entries self $rows $real $parts)
            }

            #[inline]
            fn change(&mut self, change: impl FnMut(&mut $real)) {
                let mut numbers = self.$read();
                numbers.iter_mut().for_each(change);
                *self = Self::$make(tables!(@ $by numbers));
            }
        }

        differentiable! {
            [] $ty => $ty, of $real, $kind, InPlace<$rows, $cols>, zero |_| $ty::$make(tables!(@ $by [0.0; $rows * $cols]));
        }
    )*)*};
    (@entries $this:ident $rows:literal $real:ident []) => { $this.as_ref().iter() };
    (@entries $this:ident $rows:literal $real:ident [$($column:ident)*]) => {
        [$(&$this.$column),*].into_iter().flat_map(|column| AsRef::<[$real; $rows]>::as_ref(column))
    };
    (@ ($($by:tt)?) $numbers:expr) => { $($by)? $numbers };
}

tables! {
    Vector, 2 x 1, to_array, from_array(), []: Vec2 f32, DVec2 f64;
    Vector, 3 x 1, to_array, from_array(), []: Vec3 f32, Vec3A f32, DVec3 f64;
    Vector, 4 x 1, to_array, from_array(), []: Vec4 f32, DVec4 f64;
    Quaternion, 4 x 1, to_array, from_array(), []: Quat f32, DQuat f64;
    Matrix, 2 x 2, to_cols_array, from_cols_array(&), []: Mat2 f32, DMat2 f64;
    Matrix, 3 x 3, to_cols_array, from_cols_array(&), []: Mat3 f32, DMat3 f64;
    Matrix, 3 x 3, to_cols_array, from_cols_array(&), [x_axis y_axis z_axis]: Mat3A f32;
    Matrix, 4 x 4, to_cols_array, from_cols_array(&), []: Mat4 f32, DMat4 f64;
    Map<2>, 2 x 3, to_cols_array, from_cols_array(&), [x_axis y_axis z_axis]: Affine2 f32, DAffine2 f64;
    Map<3>, 3 x 4, to_cols_array, from_cols_array(&), [x_axis y_axis z_axis w_axis]: Affine3A f32, DAffine3 f64;
}

macro_rules! sums {
    ($($ty:ident)*) => {
        adds_up!($([] $ty = crate::tangent::Differentiable::zero_tangent(&$ty::NAN);)*);
    };
}

sums!(Vec2 DVec2 Vec3 Vec3A DVec3 Vec4 DVec4 Quat DQuat Mat2 DMat2 Mat3 Mat3A DMat3 Mat4 DMat4);

linear!(Vector, Matrix, Quaternion);

combine! {
    [] Vector, Vector: mul => Elementwise<rules::mul>, div => Elementwise<rules::div>;
    [] Vector, Single: add => Elementwise<rules::add>, sub => Elementwise<rules::sub>;
    [] Single, Vector: add => Elementwise<rules::add>, sub => Elementwise<rules::sub>, div => Elementwise<rules::div>;
    [] Matrix, Matrix: mul => Product;
    [] Matrix, Vector: mul => Product;
    [] Quaternion, Quaternion: mul => Smooth<Hamilton>;
    [] Quaternion, Vector: mul => Smooth<Sandwich>;
    [const D: usize] Map<D>, Map<D>: mul => Smooth<ComposeMaps<D>>;
}

convert! {
    [] Vector => Vector: Joined, Listed: Joined;
    [] Listed => Vector: Joined;
    [] Matrix => Matrix: Joined;
    [] Quaternion => Vector: Joined, Listed: Joined;
    [const D: usize] Map<D> => Matrix: Corner;
}
