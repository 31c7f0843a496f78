//! Affine maps, Euler angles, and the conversions between matrices and quaternions.

use glam_0_34::*;

use crate::dense::declare::{casts, formulas, queries};
use crate::dense::formulas::frames::Cornered;
use crate::dense::formulas::graphics::*;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::*;
use crate::dense::pieces::{Call, Gave, cells};

/// The axes that `order` names.
fn sequence(order: EulerRot) -> Sequence {
    macro_rules! named {
        ($($name:ident)*) => {
            match order {
                $(EulerRot::$name => const { Sequence::named(stringify!($name)) },)*
            }
        };
    }
    named!(
        ZYX ZXY YXZ YZX XYZ XZY ZYZ ZXZ YXY YZY XYX XZX
        ZYXEx ZXYEx YXZEx YZXEx XYZEx XZYEx ZYZEx ZXZEx YXYEx YZYEx XYXEx XZXEx
    )
}

macro_rules! euler_angles {
    ($($ty:ident $real:ident, $from:ident;)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            New from_euler(order = EulerRot, a: $real, b: $real, c: $real) -> $ty => 3 Smooth<$from>: Smooth($from(sequence(order)));
        }
    )*};
}

euler_angles! {
    Quat f32, EulerVersor; DQuat f64, EulerVersor;
    Mat3 f32, EulerBasis; Mat3A f32, EulerBasis; DMat3 f64, EulerBasis;
    Mat4 f32, EulerTransform; DMat4 f64, EulerTransform;
}

macro_rules! precisions {
    ($($real:ident: $plane:ident $space:ident, $mat2:ident $mat3:ident $mat4:ident, $vec2:ident $vec3:ident $quat:ident;)*) => {$(
        formulas! {
            impl [] for $plane, of $real, where [];

            New from_cols(x: $vec2, y: $vec2, shift: $vec2) -> $plane => 3 Joined;
            New from_cols_array(numbers: &'a [$real; 6]) -> $plane => 1 Joined;
            New from_scale(scale: $vec2) -> $plane => 1 OnDiagonal;
            New from_angle(angle: $real) -> $plane => 1 Cornered<PlaneMatrix<2>, 2>;
            New from_translation(shift: $vec2) -> $plane => 1 LastColumn;
            New from_mat2(m: $mat2) -> $plane => 1 Joined;
            New from_mat2_translation(m: $mat2, shift: $vec2) -> $plane => 2 Joined;
            New from_mat3(m: $mat3) -> $plane => 1 Corner;
            New from_angle_translation(angle: $real, shift: $vec2) -> $plane => 2 Smooth<RigidPlaneMap>;
            New from_scale_angle_translation(scale: $vec2, angle: $real, shift: $vec2) -> $plane => 3 Smooth<ScaledPlaneMap<2>>;
            ByRef to_cols_array(map: &'a $plane) -> [$real; 6] => 1 Joined;
            ByRef transform_point2(map: &'a $plane, point: $vec2) -> $vec2 => 2 Smooth<AffinePoint<2>>;
            ByRef transform_vector2(map: &'a $plane, v: $vec2) -> $vec2 => 2 Smooth<AffineVector<2>>;
            ByRef inverse(map: &'a $plane) -> $plane => 1 Smooth<InvertPlaneMap>;
        }

        formulas! {
            impl [] for $space, of $real, where [];

            New from_cols_array(numbers: &'a [$real; 12]) -> $space => 1 Joined;
            New from_scale(scale: $vec3) -> $space => 1 OnDiagonal;
            New from_quat(q: $quat) -> $space => 1 Cornered<MatrixOf<3>, 3>;
            New from_axis_angle(axis: $vec3, angle: $real) -> $space => 2 Cornered<MatrixAbout<3>, 3>;
            New from_rotation_x(angle: $real) -> $space => 1 Cornered<MatrixAboutAxis<0, 3>, 3>;
            New from_rotation_y(angle: $real) -> $space => 1 Cornered<MatrixAboutAxis<1, 3>, 3>;
            New from_rotation_z(angle: $real) -> $space => 1 Cornered<MatrixAboutAxis<2, 3>, 3>;
            New from_translation(shift: $vec3) -> $space => 1 LastColumn;
            New from_mat3(m: $mat3) -> $space => 1 Joined;
            New from_mat3_translation(m: $mat3, shift: $vec3) -> $space => 2 Joined;
            New from_mat4(m: $mat4) -> $space => 1 Corner;
            New from_rotation_translation(q: $quat, shift: $vec3) -> $space => 2 Smooth<RigidMap>;
            New from_scale_rotation_translation(scale: $vec3, q: $quat, shift: $vec3) -> $space => 3 Smooth<ScaledMap>;
            ByRef to_cols_array(map: &'a $space) -> [$real; 12] => 1 Joined;
            ByRef transform_point3(map: &'a $space, point: $vec3) -> $vec3 => 2 Smooth<AffinePoint<3>>;
            ByRef transform_vector3(map: &'a $space, v: $vec3) -> $vec3 => 2 Smooth<AffineVector<3>>;
            ByRef inverse(map: &'a $space) -> $space => 1 Smooth<InvertSpaceMap>;
        }

        formulas! {
            impl [] for $quat, of $real, where [];

            New from_mat3(m: &'a $mat3) -> $quat => 1 Smooth<VersorOfBasis<3>>;
            New from_mat4(m: &'a $mat4) -> $quat => 1 Smooth<VersorOfBasis<4>>;
            New from_rotation_axes(x: $vec3, y: $vec3, z: $vec3) -> $quat => 3 Smooth<VersorOfAxes>;
            New from_rotation_arc(from: $vec3, to: $vec3) -> $quat => 2 Smooth<RotationArc>;
            ByValue angle_between(p: $quat, q: $quat) -> $real => 2 Smooth<AngleBetweenVersors>;
            ByValue to_euler(q: $quat, order = EulerRot) -> ($real, $real, $real)
                => 1 Smooth<AnglesOfVersor>: Smooth(AnglesOfVersor(sequence(order)));
        }

        crate::dense::declare::written! {
            impl [] for $quat, where [], |tape|

            ByValue fn to_axis_angle(q: $quat => input)
                -> ($vec3, $real), Gave<Smooth<AxisAngleOfVersor>, cells!($quat), ($vec3, $real), $real, M, 1>
            {
                let mut call = Call::new(tape);
                let cells = (call.owned(&q, input), ());
                call.gives(Smooth::default(), q.to_axis_angle(), cells)
            }
        }

        formulas! {
            impl [] for $mat2, of $real, where [];

            New from_scale_angle(scale: $vec2, angle: $real) -> $mat2 => 2 Smooth<ScaledTurn>;
            New from_mat3(m: $mat3) -> $mat2 => 1 Corner;
        }

        formulas! {
            impl [] for $mat3, of $real, where [];

            New from_scale_angle_translation(scale: $vec2, angle: $real, shift: $vec2) -> $mat3 => 3 Smooth<ScaledPlaneMap<3>>;
            ByRef to_euler(m: &'a $mat3, order = EulerRot) -> ($real, $real, $real)
                => 1 Smooth<AnglesOfBasis>: Smooth(AnglesOfBasis(sequence(order)));
        }

        formulas! {
            impl [] for $mat4, of $real, where [];

            New from_mat3_translation(m: $mat3, shift: $vec3) -> $mat4 => 2 Smooth<Homogeneous>;
            ByRef to_euler(m: &'a $mat4, order = EulerRot) -> ($real, $real, $real)
                => 1 Smooth<AnglesOfTransform>: Smooth(AnglesOfTransform(sequence(order)));
        }

        finite!($plane $space $mat2 $mat3 $mat4);
    )*};
}

macro_rules! finite {
    ($($ty:ident)*) => {$(
        queries! {
            impl [] for $ty, where [];

            ByRef is_finite() -> bool;
            ByRef is_nan() -> bool;
        }
    )*};
}

precisions! {
    f32: Affine2 Affine3A, Mat2 Mat3 Mat4, Vec2 Vec3 Quat;
    f64: DAffine2 DAffine3, DMat2 DMat3 DMat4, DVec2 DVec3 DQuat;
}

macro_rules! both_ways {
    ($($single:ident $as_single:ident, $double:ident $as_double:ident;)*) => {
        casts! {$(
            $as_double: [] $single, of f32 => $double, of f64;
            $as_single: [] $double, of f64 => $single, of f32;
        )*}
    };
}

both_ways! {
    Vec2 as_vec2, DVec2 as_dvec2; Vec3 as_vec3, DVec3 as_dvec3; Vec4 as_vec4, DVec4 as_dvec4; Quat as_quat, DQuat as_dquat;
}
