//! glam's vectors, matrices and quaternions, in both precisions.

mod matrices;
mod quaternions;
mod vectors;

use glam_0_34::*;

use crate::dense::formulas::rotations::{Hamilton, Sandwich};
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{Elementwise, Product};
use crate::dense::operators::{Converts, adds_up, combine, linear};
use crate::dense::table::{Table, differentiable};
use crate::dense::{Listed, Packing, Single};
use crate::scalar::rules;

/// The kind of a vector, whose operators work on each number.
pub struct Vector;
/// The kind of a matrix.
pub struct Matrix;
/// The kind of a quaternion.
pub struct Quaternion;

macro_rules! tables {
    ($($kind:ident $rows:literal x $cols:literal, $read:ident, $make:ident($($by:tt)?): $($ty:ident $real:ident),*;)*) => {$(
        tables!(@ $kind $rows $cols $read $make [$($by)?] $($ty $real)*);
    )*};
    (@ $kind:ident $rows:literal $cols:literal $read:ident $make:ident $by:tt $($ty:ident $real:ident)*) => {$(
        impl Table for $ty {
            type Real = $real;

            #[inline]
            fn numbers(&self) -> impl Iterator<Item = $real> {
                self.$read().into_iter()
            }

            #[inline]
            fn change(&mut self, change: impl FnMut($real) -> $real) {
                *self = Self::$make(tables!(@ $by self.$read().map(change)));
            }
        }

        differentiable! {
            [] $ty => $ty, Packing<$kind, $real, $rows, $cols>, zero |_| $ty::$make(tables!(@ $by [0.0; $rows * $cols]));
        }

        adds_up!([] $ty = crate::tangent::Differentiable::zero_tangent(&$ty::NAN););
    )*};
    (@ [$($by:tt)?] $numbers:expr) => { $($by)? $numbers };
}

tables! {
    Vector 2 x 1, to_array, from_array(): Vec2 f32, DVec2 f64;
    Vector 3 x 1, to_array, from_array(): Vec3 f32, Vec3A f32, DVec3 f64;
    Vector 4 x 1, to_array, from_array(): Vec4 f32, DVec4 f64;
    Quaternion 4 x 1, to_array, from_array(): Quat f32, DQuat f64;
    Matrix 2 x 2, to_cols_array, from_cols_array(&): Mat2 f32, DMat2 f64;
    Matrix 3 x 3, to_cols_array, from_cols_array(&): Mat3 f32, Mat3A f32, DMat3 f64;
    Matrix 4 x 4, to_cols_array, from_cols_array(&): Mat4 f32, DMat4 f64;
}

linear!(Vector, Matrix, Quaternion);

combine! {
    [] Vector, Vector: mul => Elementwise<rules::mul>, div => Elementwise<rules::div>;
    [] Vector, Single: add => Elementwise<rules::add>, sub => Elementwise<rules::sub>;
    [] Single, Vector: add => Elementwise<rules::add>, sub => Elementwise<rules::sub>, div => Elementwise<rules::div>;
    [] Matrix, Matrix: mul => Product;
    [] Matrix, Vector: mul => Product;
    [] Quaternion, Quaternion: mul => Smooth<Hamilton>;
    [] Quaternion, Vector: mul => Smooth<Sandwich>;
}

impl Converts<Vector> for Vector {}
impl Converts<Vector> for Listed {}
impl Converts<Listed> for Vector {}
impl Converts<Matrix> for Matrix {}
impl Converts<Vector> for Quaternion {}
impl Converts<Listed> for Quaternion {}
