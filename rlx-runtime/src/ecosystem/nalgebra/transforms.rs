//! Homogeneous matrices as transformations.

use super::nalgebra::*;
use super::types::Field;
use crate::dense::declare::formulas;
use crate::dense::formulas::frames::*;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{LastColumn, OnDiagonal, RepeatedOnDiagonal};

macro_rules! transforms {
    ($($matrix:ident $len:literal $homogeneous:literal;)*) => {$(
        formulas! {
            impl [T: Field,] for $matrix<T>, of T, where [];

            New new_scaling(factor: T) -> $matrix<T> => 1 RepeatedOnDiagonal: RepeatedOnDiagonal(1);
            New new_nonuniform_scaling(factors: &'a SVector<T, $len>) -> $matrix<T> => 1 OnDiagonal;
            New new_translation(shift: &'a SVector<T, $len>) -> $matrix<T> => 1 LastColumn;
            ByRef append_translation(m: &'a $matrix<T>, shift: &'a SVector<T, $len>) -> $matrix<T>
                => 2 Smooth<TranslatedMatrix<$len, $homogeneous>>;
            ByRef transform_point(m: &'a $matrix<T>, point: &'a Point<T, $len>) -> Point<T, $len>
                => 2 Smooth<TransformedPoint<$len, $homogeneous>>;
            ByRef transform_vector(m: &'a $matrix<T>, v: &'a SVector<T, $len>) -> SVector<T, $len>
                => 2 Smooth<TransformedVector<$len, $homogeneous>>;
        }

        formulas! {
            impl [T: Field,] for Point<T, $len>, of T, where [];

            New from_homogeneous(v: SVector<T, $homogeneous>) -> Option<Point<T, $len>> => 1 Smooth<Dehomogenised<$len, $homogeneous>>;
        }
    )*};
}

transforms!(Matrix3 2 3; Matrix4 3 4;);

formulas! {
    impl [T: Field,] for Matrix3<T>, of T, where [];

    New new_rotation(angle: T) -> Matrix3<T> => 1 Cornered<Generate<Orthogonal, 2, 1>, 2>;
}

formulas! {
    impl [T: Field,] for Matrix4<T>, of T, where [];

    New new_rotation(free: Vector3<T>) -> Matrix4<T> => 1 Cornered<Generate<Orthogonal, 3, 3>, 3>;
    New from_scaled_axis(free: Vector3<T>) -> Matrix4<T> => 1 Cornered<Generate<Orthogonal, 3, 3>, 3>;
    New from_axis_angle(axis: &'a Unit<Vector3<T>>, angle: T) -> Matrix4<T> => 2 Smooth<MatrixAbout<4>>;
    New from_euler_angles(roll: T, pitch: T, yaw: T) -> Matrix4<T> => 3 Cornered<EulerMatrix, 3>;
    New look_at_lh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Matrix4<T> => 3 Smooth<LookingMatrix<0>>;
    New look_at_rh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Matrix4<T> => 3 Smooth<LookingMatrix<1>>;
}
