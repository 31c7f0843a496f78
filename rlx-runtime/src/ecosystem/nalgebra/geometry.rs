//! Points, quaternions, rotations and isometries.

use super::nalgebra::*;
use super::types::Field;
use crate::dense::declare::formulas;
use crate::dense::formulas::angles::*;
use crate::dense::formulas::poses::*;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{Dot, Elementwise, Joined, LastColumn, Length, Normalised, SquaredLength, Swapped};
use crate::scalar::rules;

macro_rules! points {
    ($($point:ident $shift:ident $len:literal ($($part:ident)*) $longer:ident $matrix:ident;)*) => {$(
        formulas! {
            impl [T: Field,] for $point<T>, of T, where [];

            New new($($part: T),*) -> $point<T> => $len Joined;
            New from_slice(numbers: &'a [T]) -> $point<T> => 1 Joined;
            ByRef lerp(a: &'a $point<T>, b: &'a $point<T>, share: T) -> $point<T> => 3 Elementwise<rules::lerp>;
            ByRef to_homogeneous(point: &'a $point<T>) -> $longer<T> => 1 Joined;
        }

        formulas! {
            impl [T: Field,] for $shift<T>, of T, where [];

            New new($($part: T),*) -> $shift<T> => $len Joined;
            ByRef inverse(shift: &'a $shift<T>) -> $shift<T> => 1 Elementwise<rules::neg>;
            ByRef transform_point(shift: &'a $shift<T>, point: &'a $point<T>) -> $point<T> => 2 Elementwise<rules::add>;
            ByRef to_homogeneous(shift: &'a $shift<T>) -> $matrix<T> => 1 LastColumn;
        }
    )*};
}

points! {
    Point2 Translation2 2 (x y) Vector3 Matrix3;
    Point3 Translation3 3 (x y z) Vector4 Matrix4;
}

// A call such as `Unit::new_normalize(v)` leaves the type open, and so needs a single rule.
formulas! {
    impl [X: Normed<Norm: Field>,] for Unit<X>, of X::Norm, where [];

    New new_normalize(inner: X) -> Unit<X> => 1 Normalised;
    New try_new(inner: X, least = X::Norm) -> Option<Unit<X>> => 1 Normalised;
    New new_unchecked(inner: X) -> Unit<X> => 1 Joined;
    ByValue into_inner(unit: Unit<X>) -> X => 1 Joined;
}

formulas! {
    impl [T: Field, K: AbstractRotation<T, D>, const D: usize,] for Isometry<T, K, D>, of T, where [];

    New from_parts(shift: Translation<T, D>, turn: K) -> Isometry<T, K, D> => 2 Swapped;
}

formulas! {
    impl [T: Field,] for Quaternion<T>, of T, where [];

    New new(w: T, i: T, j: T, k: T) -> Quaternion<T> => 4 Swapped;
    New from_parts(scalar: T, vector: Vector3<T>) -> Quaternion<T> => 2 Swapped;
    New from_imag(vector: Vector3<T>) -> Quaternion<T> => 1 Joined;
    ByRef imag(q: &'a Quaternion<T>) -> Vector3<T> => 1 Joined;
    ByRef conjugate(q: &'a Quaternion<T>) -> Quaternion<T> => 1 Smooth<Conjugate>;
    ByRef try_inverse(q: &'a Quaternion<T>) -> Option<Quaternion<T>> => 1 Smooth<Reciprocal>;
    ByRef normalize(q: &'a Quaternion<T>) -> Quaternion<T> => 1 Normalised;
    ByRef norm(q: &'a Quaternion<T>) -> T => 1 Length;
    ByRef norm_squared(q: &'a Quaternion<T>) -> T => 1 SquaredLength;
    ByRef dot(p: &'a Quaternion<T>, q: &'a Quaternion<T>) -> T => 2 Dot;
    ByRef lerp(p: &'a Quaternion<T>, q: &'a Quaternion<T>, share: T) -> Quaternion<T> => 3 Elementwise<rules::lerp>;
}

/// What every rotation and its isometry can do. `$free` is the shortest description of a rotation, with `$count` numbers.
macro_rules! rotations {
    ($($ty:ident $pose:ident: $turn:ident in $len:literal, $homogeneous:literal, from $count:literal $free:ty;)*) => {$(
        formulas! {
            impl [T: Field,] for $ty<T>, of T, where [];

            New new(free: $free) -> $ty<T> => 1 Smooth<Generate<$turn, $len, $count>>;
            New from_scaled_axis(free: SVector<T, $count>) -> $ty<T> => 1 Smooth<Generate<$turn, $len, $count>>;
            ByRef inverse(turn: &'a $ty<T>) -> $ty<T> => 1 Smooth<Invert<$turn, $len>>;
            ByRef rotation_to(from: &'a $ty<T>, to: &'a $ty<T>) -> $ty<T> => 2 Smooth<Between<$turn, $len>>;
            ByRef transform_vector(turn: &'a $ty<T>, v: &'a SVector<T, $len>) -> SVector<T, $len> => 2 Smooth<Rotate<$turn, $len>>;
            ByRef transform_point(turn: &'a $ty<T>, p: &'a Point<T, $len>) -> Point<T, $len> => 2 Smooth<Rotate<$turn, $len>>;
            ByRef inverse_transform_vector(turn: &'a $ty<T>, v: &'a SVector<T, $len>) -> SVector<T, $len>
                => 2 Smooth<Unrotate<$turn, $len>>;
            ByRef inverse_transform_point(turn: &'a $ty<T>, p: &'a Point<T, $len>) -> Point<T, $len>
                => 2 Smooth<Unrotate<$turn, $len>>;
        }

        formulas! {
            impl [T: Field,] for $pose<T>, of T, where [];

            New new(shift: SVector<T, $len>, free: $free) -> $pose<T> => 2 Smooth<GeneratePose<$turn, $len, $count>>;
            ByRef inverse(pose: &'a $pose<T>) -> $pose<T> => 1 Smooth<InvertPose<$turn, $len>>;
            ByRef inv_mul(a: &'a $pose<T>, b: &'a $pose<T>) -> $pose<T> => 2 Smooth<RelativePose<$turn, $len>>;
            ByRef transform_vector(pose: &'a $pose<T>, v: &'a SVector<T, $len>) -> SVector<T, $len> => 2 Smooth<Rotate<$turn, $len>>;
            ByRef transform_point(pose: &'a $pose<T>, p: &'a Point<T, $len>) -> Point<T, $len> => 2 Smooth<MovePoint<$turn, $len>>;
            ByRef inverse_transform_vector(pose: &'a $pose<T>, v: &'a SVector<T, $len>) -> SVector<T, $len>
                => 2 Smooth<Unrotate<$turn, $len>>;
            ByRef inverse_transform_point(pose: &'a $pose<T>, p: &'a Point<T, $len>) -> Point<T, $len>
                => 2 Smooth<UnmovePoint<$turn, $len>>;
            ByRef to_homogeneous(pose: &'a $pose<T>) -> SMatrix<T, $homogeneous, $homogeneous>
                => 1 Smooth<PoseMatrix<$turn, $len, $homogeneous>>;
            ByRef to_matrix(pose: &'a $pose<T>) -> SMatrix<T, $homogeneous, $homogeneous>
                => 1 Smooth<PoseMatrix<$turn, $len, $homogeneous>>;
        }
    )*};
}

rotations! {
    UnitComplex Isometry2: Phasor in 2, 3, from 1 T;
    Rotation2 IsometryMatrix2: Orthogonal in 2, 3, from 1 T;
    UnitQuaternion Isometry3: Versor in 3, 4, from 3 Vector3<T>;
    Rotation3 IsometryMatrix3: Orthogonal in 3, 4, from 3 Vector3<T>;
}

formulas! {
    impl [T: Field,] for UnitComplex<T>, of T, where [];

    New from_angle(angle: T) -> UnitComplex<T> => 1 Smooth<Generate<Phasor, 2, 1>>;
    ByRef angle(turn: &'a UnitComplex<T>) -> T => 1 Smooth<PlaneAngle<Phasor>>;
    ByValue to_rotation_matrix(turn: UnitComplex<T>) -> Rotation2<T> => 1 Smooth<TurnMatrix<Phasor, 2, 2>>;
    ByValue to_homogeneous(turn: UnitComplex<T>) -> Matrix3<T> => 1 Smooth<TurnMatrix<Phasor, 2, 3>>;
}

formulas! {
    impl [T: Field,] for UnitQuaternion<T>, of T, where [];

    New from_quaternion(q: Quaternion<T>) -> UnitQuaternion<T> => 1 Normalised;
    New from_axis_angle(axis: &'a Unit<Vector3<T>>, angle: T) -> UnitQuaternion<T> => 2 Smooth<About>;
    New from_euler_angles(roll: T, pitch: T, yaw: T) -> UnitQuaternion<T> => 3 Smooth<Euler>;
    ByRef conjugate(q: &'a UnitQuaternion<T>) -> UnitQuaternion<T> => 1 Smooth<Conjugate>;
    ByRef angle(q: &'a UnitQuaternion<T>) -> T => 1 Smooth<VersorAngle>;
    ByRef angle_to(p: &'a UnitQuaternion<T>, q: &'a UnitQuaternion<T>) -> T => 2 Smooth<VersorAngleTo>;
    ByRef scaled_axis(q: &'a UnitQuaternion<T>) -> Vector3<T> => 1 Smooth<ShortLogarithm>;
    ByRef euler_angles(q: &'a UnitQuaternion<T>) -> (T, T, T) => 1 Smooth<EulerAngles<Versor>>;
    ByRef nlerp(p: &'a UnitQuaternion<T>, q: &'a UnitQuaternion<T>, share: T) -> UnitQuaternion<T> => 3 Smooth<Nlerp>;
    ByValue to_rotation_matrix(q: UnitQuaternion<T>) -> Rotation3<T> => 1 Smooth<TurnMatrix<Versor, 3, 3>>;
    ByValue to_homogeneous(q: UnitQuaternion<T>) -> Matrix4<T> => 1 Smooth<TurnMatrix<Versor, 3, 4>>;
}

formulas! {
    impl [T: Field, const D: usize,] for Rotation<T, D>, of T, where [];

    New from_matrix_unchecked(m: SMatrix<T, D, D>) -> Rotation<T, D> => 1 Joined;
    ByValue into_inner(turn: Rotation<T, D>) -> SMatrix<T, D, D> => 1 Joined;
    ByRef transpose(turn: &'a Rotation<T, D>) -> Rotation<T, D> => 1 Smooth<Invert<Orthogonal, D>>;
}

formulas! {
    impl [T: Field,] for Rotation2<T>, of T, where [];

    ByRef angle(turn: &'a Rotation2<T>) -> T => 1 Smooth<PlaneAngle<Orthogonal>>;
    ByRef to_homogeneous(turn: &'a Rotation2<T>) -> Matrix3<T> => 1 Smooth<TurnMatrix<Orthogonal, 2, 3>>;
}

formulas! {
    impl [T: Field,] for Rotation3<T>, of T, where [];

    New from_axis_angle(axis: &'a Unit<Vector3<T>>, angle: T) -> Rotation3<T> => 2 Smooth<MatrixAbout<3>>;
    New from_euler_angles(roll: T, pitch: T, yaw: T) -> Rotation3<T> => 3 Smooth<EulerMatrix>;
    ByRef euler_angles(turn: &'a Rotation3<T>) -> (T, T, T) => 1 Smooth<EulerAngles<Orthogonal>>;
    ByRef to_homogeneous(turn: &'a Rotation3<T>) -> Matrix4<T> => 1 Smooth<TurnMatrix<Orthogonal, 3, 4>>;
}
