//! Points, quaternions, rotations and isometries.

use super::nalgebra::*;
use super::types::Field;
use crate::dense::Pieces;
use crate::dense::declare::{formulas, written};
use crate::dense::formulas::angles::*;
use crate::dense::formulas::frames::{self, *};
use crate::dense::formulas::poses::*;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::*;
use crate::dense::pieces::{Call, Gave, cells};
use crate::scalar::rules;

macro_rules! points {
    ($($point:ident $shift:ident $len:literal ($($part:ident)*) $longer:ident $matrix:ident;)*) => {$(
        formulas! {
            impl [T: Field,] for $point<T>, of T, where [];

            New new($($part: T),*) -> $point<T> => $len Joined;
            New from_slice(numbers: &'a [T]) -> $point<T> => 1 Joined;
            ByRef lerp(a: &'a $point<T>, b: &'a $point<T>, share: T) -> $point<T> => 3 Elementwise<rules::lerp>;
            ByRef inf(a: &'a $point<T>, b: &'a $point<T>) -> $point<T> => 2 Compared<rules::min>;
            ByRef sup(a: &'a $point<T>, b: &'a $point<T>) -> $point<T> => 2 Compared<rules::max>;
            ByRef to_homogeneous(point: &'a $point<T>) -> $longer<T> => 1 Joined;
        }

        formulas! {
            impl [T: Field,] for $shift<T>, of T, where [];

            New new($($part: T),*) -> $shift<T> => $len Joined;
            ByRef inverse(shift: &'a $shift<T>) -> $shift<T> => 1 Elementwise<rules::neg>;
            ByRef transform_point(shift: &'a $shift<T>, point: &'a $point<T>) -> $point<T> => 2 Elementwise<rules::add>;
            ByRef inverse_transform_point(shift: &'a $shift<T>, point: &'a $point<T>) -> $point<T> => 2 Smooth<Unshifted<$len>>;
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

written! {
    impl [X: Normed<Norm: Field> + Pieces<X::Norm>] for Unit<X>, where [(Unit<X>, X::Norm): Pieces<X::Norm>], |tape|

    New fn new_and_get(inner: X => input) -> (Unit<X>, X::Norm), Gave<DirectionAndLength, cells!(X), (Unit<X>, X::Norm), X::Norm, M, 1> {
        let mut call = Call::new(tape);
        let cells = (call.owned(&inner, input), ());
        call.gives(DirectionAndLength, Unit::new_and_get(inner), cells)
    }

    New fn try_new_and_get(inner: X => input, least: X::Norm => _)
        -> Option<(Unit<X>, X::Norm)>, Gave<DirectionAndLength, cells!(X), Option<(Unit<X>, X::Norm)>, X::Norm, M, 1>
    {
        let mut call = Call::new(tape);
        let cells = (call.owned(&inner, input), ());
        call.gives(DirectionAndLength, Unit::try_new_and_get(inner, least), cells)
    }
}

formulas! {
    impl [T: Field, const D: usize,] for Unit<SVector<T, D>>, of T, where [];

    ByRef slerp(from: &'a Unit<SVector<T, D>>, to: &'a Unit<SVector<T, D>>, share: T) -> Unit<SVector<T, D>> => 3 Smooth<frames::Arc<D>>;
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
    New from_vector(v: Vector4<T>) -> Quaternion<T> => 1 Joined;
    New from_real(scalar: T) -> Quaternion<T> => 1 AtEnd;
    ByRef scalar(q: &'a Quaternion<T>) -> T => 1 Picked: Picked::named("w");
    ByRef magnitude(q: &'a Quaternion<T>) -> T => 1 Length;
    ByRef magnitude_squared(q: &'a Quaternion<T>) -> T => 1 SquaredLength;
    ByRef exp(q: &'a Quaternion<T>) -> Quaternion<T> => 1 Smooth<QuaternionExp>;
    ByRef ln(q: &'a Quaternion<T>) -> Quaternion<T> => 1 Smooth<QuaternionLn>;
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

            New from_scaled_axis[S: Storage<T, Const<$count>>](free: Vector<T, Const<$count>, S>) -> $ty<T>
                => 1 Smooth<Generate<$turn, $len, $count>>;
            ByRef slerp(from: &'a $ty<T>, to: &'a $ty<T>, share: T) -> $ty<T> => 3 Smooth<TurnSlerp<$turn, $len>>;
            ByMut inverse_mut(turn: &'a mut $ty<T>) => 1 Smooth<Invert<$turn, $len>>;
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
            ByMut inverse_mut(pose: &'a mut $pose<T>) => 1 Smooth<InvertPose<$turn, $len>>;
            ByRef lerp_slerp(from: &'a $pose<T>, to: &'a $pose<T>, share: T) -> $pose<T> => 3 Smooth<PoseSlerp<$turn, $len>>;
            ByMut append_translation_mut(pose: &'a mut $pose<T>, shift: &'a Translation<T, $len>) => 2 Smooth<Shifted<$turn, $len>>;
            ByMut append_rotation_mut(pose: &'a mut $pose<T>, turn: &'a $ty<T>) => 2 Smooth<Turned<$turn, $len>>;
            ByMut append_rotation_wrt_center_mut(pose: &'a mut $pose<T>, turn: &'a $ty<T>) => 2 Smooth<TurnedInPlace<$turn, $len>>;
            New rotation(free: $free) -> $pose<T> => 1 Smooth<TurningPose<$turn, $len, $count>>;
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

macro_rules! in_the_plane {
    ($($ty:ident $pose:ident: $turn:ident;)*) => {$(
        formulas! {
            impl [T: Field,] for $ty<T>, of T, where [];

            New new(angle: T) -> $ty<T> => 1 Smooth<Generate<$turn, 2, 1>>;
            New rotation_between(from: &'a Vector2<T>, to: &'a Vector2<T>) -> $ty<T> => 2 Smooth<PlaneAligning>;
            ByRef angle_to(from: &'a $ty<T>, to: &'a $ty<T>) -> T => 2 Smooth<PlaneAngleTo<$turn>>;
            ByRef powf(turn: &'a $ty<T>, power: T) -> $ty<T> => 2 Smooth<PlanePower<$turn>>;
        }

        formulas! {
            impl [T: Field,] for $pose<T>, of T, where [];

            New translation(x: T, y: T) -> $pose<T> => 2 TwoAtEnd;
        }
    )*};
}

in_the_plane!(UnitComplex Isometry2: Phasor; Rotation2 IsometryMatrix2: Orthogonal;);

macro_rules! in_space {
    ($($ty:ident $pose:ident: $turn:ident;)*) => {$(
        formulas! {
            impl [T: Field,] for $ty<T>, of T, where [];

            New new[S: Storage<T, U3>](free: Vector<T, U3, S>) -> $ty<T> => 1 Smooth<Generate<$turn, 3, 3>>;
            New rotation_between(from: &'a Vector3<T>, to: &'a Vector3<T>) -> Option<$ty<T>> => 2 Smooth<Aligning<$turn>>;
            New scaled_rotation_between(from: &'a Vector3<T>, to: &'a Vector3<T>, share: T) -> Option<$ty<T>>
                => 3 Smooth<PartlyAligning<$turn>>;
            New face_towards(direction: &'a Vector3<T>, up: &'a Vector3<T>) -> $ty<T> => 2 Smooth<Facing<$turn>>;
            New look_at_lh(direction: &'a Vector3<T>, up: &'a Vector3<T>) -> $ty<T> => 2 Smooth<Looking<$turn, 0>>;
            New look_at_rh(direction: &'a Vector3<T>, up: &'a Vector3<T>) -> $ty<T> => 2 Smooth<Looking<$turn, 1>>;
            ByRef axis(turn: &'a $ty<T>) -> Option<Unit<Vector3<T>>> => 1 Smooth<Axis<$turn>>;
            ByRef powf(turn: &'a $ty<T>, power: T) -> $ty<T> => 2 Smooth<TurnPower<$turn>>;
            ByRef try_slerp(from: &'a $ty<T>, to: &'a $ty<T>, share: T, least = T) -> Option<$ty<T>> => 3 Smooth<TurnSlerp<$turn, 3>>;
        }

        written! {
            impl [T: Field] for $ty<T>, where [], |tape|

            ByRef fn axis_angle(turn: &'a $ty<T> => input)
                -> Option<(Unit<Vector3<T>>, T)>, Gave<Smooth<AxisAndAngle<$turn>>, (), Option<(Unit<Vector3<T>>, T)>, T, M, 1>
            {
                let mut call = Call::new(tape);
                call.borrowed(turn, input);
                call.gives(Smooth::default(), turn.axis_angle(), ())
            }
        }

        formulas! {
            impl [T: Field,] for $pose<T>, of T, where [];

            New translation(x: T, y: T, z: T) -> $pose<T> => 3 ThreeAtEnd;
            New face_towards(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> $pose<T> => 3 Smooth<FacingPose<$turn>>;
            New look_at_lh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> $pose<T> => 3 Smooth<LookingPose<$turn, 0>>;
            New look_at_rh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> $pose<T> => 3 Smooth<LookingPose<$turn, 1>>;
        }
    )*};
}

in_space!(UnitQuaternion Isometry3: Versor; Rotation3 IsometryMatrix3: Orthogonal;);

formulas! {
    impl [T: Field,] for UnitComplex<T>, of T, where [];

    New from_complex(z: Complex<T>) -> UnitComplex<T> => 1 Normalised;
    New from_cos_sin_unchecked(cos: T, sin: T) -> UnitComplex<T> => 2 Joined;
    New from_rotation_matrix(turn: &'a Rotation2<T>) -> UnitComplex<T> => 1 Joined;
    ByRef cos_angle(turn: &'a UnitComplex<T>) -> T => 1 Joined;
    ByRef sin_angle(turn: &'a UnitComplex<T>) -> T => 1 Picked: Picked::named("y");
    ByRef conjugate(turn: &'a UnitComplex<T>) -> UnitComplex<T> => 1 Smooth<Invert<Phasor, 2>>;
    New from_angle(angle: T) -> UnitComplex<T> => 1 Smooth<Generate<Phasor, 2, 1>>;
    ByRef angle(turn: &'a UnitComplex<T>) -> T => 1 Smooth<PlaneAngle<Phasor>>;
    ByValue to_rotation_matrix(turn: UnitComplex<T>) -> Rotation2<T> => 1 Smooth<TurnMatrix<Phasor, 2, 2>>;
    ByValue to_homogeneous(turn: UnitComplex<T>) -> Matrix3<T> => 1 Smooth<TurnMatrix<Phasor, 2, 3>>;
}

formulas! {
    impl [T: Field,] for UnitQuaternion<T>, of T, where [];

    New from_quaternion(q: Quaternion<T>) -> UnitQuaternion<T> => 1 Normalised;
    New from_rotation_matrix(turn: &'a Rotation3<T>) -> UnitQuaternion<T> => 1 Smooth<OfMatrix<Versor>>;
    ByRef dot(p: &'a UnitQuaternion<T>, q: &'a UnitQuaternion<T>) -> T => 2 Dot;
    ByRef lerp(p: &'a UnitQuaternion<T>, q: &'a UnitQuaternion<T>, share: T) -> Quaternion<T> => 3 Elementwise<rules::lerp>;
    ByRef append_axisangle_linearized(q: &'a UnitQuaternion<T>, free: &'a Vector3<T>) -> UnitQuaternion<T> => 2 Smooth<Nudged>;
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
    ByRef angle(turn: &'a Rotation3<T>) -> T => 1 Smooth<TurnAngle<Orthogonal>>;
    ByRef angle_to(from: &'a Rotation3<T>, to: &'a Rotation3<T>) -> T => 2 Smooth<TurnAngleTo<Orthogonal>>;
    ByRef scaled_axis(turn: &'a Rotation3<T>) -> Vector3<T> => 1 Smooth<ScaledAxis<Orthogonal>>;
    ByRef euler_angles(turn: &'a Rotation3<T>) -> (T, T, T) => 1 Smooth<EulerAngles<Orthogonal>>;
    ByRef to_homogeneous(turn: &'a Rotation3<T>) -> Matrix4<T> => 1 Smooth<TurnMatrix<Orthogonal, 3, 4>>;
}
