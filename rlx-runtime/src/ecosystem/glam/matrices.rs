//! The methods of matrices.

use glam_0_34::*;

use crate::dense::declare::formulas;
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::vector::{MappedPoint, MappedVector, ProjectedPoint};
use crate::dense::formulas::*;
use crate::scalar::rules;

macro_rules! matrices {
    ($($ty:ident $real:ident $len:literal, $column:ident $vector:ident $times_vector:ident $times_matrix:ident ($($part:ident)*);)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            New from_cols($($part: $column),*) -> $ty => $len Joined;
            New from_cols_array(numbers: &'a [$real; $len * $len]) -> $ty => 1 Joined;
            New from_cols_array_2d(numbers: &'a [[$real; $len]; $len]) -> $ty => 1 Joined;
            New from_cols_slice(numbers: &'a [$real]) -> $ty => 1 Joined;
            New from_diagonal(diagonal: $vector) -> $ty => 1 OnDiagonal;
            ByRef to_cols_array(m: &'a $ty) -> [$real; $len * $len] => 1 Joined;
            ByRef to_cols_array_2d(m: &'a $ty) -> [[$real; $len]; $len] => 1 Joined;
            ByRef col(m: &'a $ty, index = usize) -> $column => 1 Column: Column(index);
            ByRef row(m: &'a $ty, index = usize) -> $column => 1 Row: Row(index);
            ByRef diagonal(m: &'a $ty) -> $column => 1 Diagonal;
            ByRef transpose(m: &'a $ty) -> $ty => 1 ByRows;
            ByRef determinant(m: &'a $ty) -> $real => 1 Determinant;
            ByRef inverse(m: &'a $ty) -> $ty => 1 Inverse;
            ByRef try_inverse(m: &'a $ty) -> Option<$ty> => 1 Inverse;
            ByRef abs(m: &'a $ty) -> $ty => 1 Elementwise<rules::abs>;
            ByRef mul_scalar(m: &'a $ty, factor: $real) -> $ty => 2 Elementwise<rules::mul>;
            ByRef $times_vector(m: &'a $ty, v: $vector) -> $vector => 2 Product;
            ByRef $times_matrix(a: &'a $ty, b: &'a $ty) -> $ty => 2 Product;
        }
    )*};
}

matrices! {
    Mat2 f32 2, Vec2 Vec2 mul_vec2 mul_mat2 (x y);
    DMat2 f64 2, DVec2 DVec2 mul_vec2 mul_mat2 (x y);
    Mat3 f32 3, Vec3 Vec3 mul_vec3 mul_mat3 (x y z);
    Mat3A f32 3, Vec3A Vec3 mul_vec3 mul_mat3 (x y z);
    DMat3 f64 3, DVec3 DVec3 mul_vec3 mul_mat3 (x y z);
    Mat4 f32 4, Vec4 Vec4 mul_vec4 mul_mat4 (x y z w);
    DMat4 f64 4, DVec4 DVec4 mul_vec4 mul_mat4 (x y z w);
}

macro_rules! rotations {
    ($($ty:ident $real:ident $len:literal, $vector:ident $quaternion:ident;)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            New from_quat(q: $quaternion) -> $ty => 1 Smooth<MatrixOf<$len>>;
            New from_axis_angle(axis: $vector, angle: $real) -> $ty => 2 Smooth<MatrixAbout<$len>>;
            New from_rotation_x(angle: $real) -> $ty => 1 Smooth<MatrixAboutAxis<0, $len>>;
            New from_rotation_y(angle: $real) -> $ty => 1 Smooth<MatrixAboutAxis<1, $len>>;
            New from_rotation_z(angle: $real) -> $ty => 1 Smooth<MatrixAboutAxis<2, $len>>;
        }
    )*};
}

rotations! {
    Mat3 f32 3, Vec3 Quat; Mat3A f32 3, Vec3 Quat; DMat3 f64 3, DVec3 DQuat;
    Mat4 f32 4, Vec3 Quat; DMat4 f64 4, DVec3 DQuat;
}

macro_rules! transforms {
    ($($real:ident: $mat2:ident $mat3:ident $mat4:ident, $vec2:ident $vec3:ident $quaternion:ident;)*) => {$(
        formulas! {
            impl [] for $mat2, of $real, where [];

            New from_angle(angle: $real) -> $mat2 => 1 Smooth<PlaneMatrix<2>>;
        }

        formulas! {
            impl [] for $mat3, of $real, where [];

            New from_angle(angle: $real) -> $mat3 => 1 Smooth<PlaneMatrix<3>>;
            New from_translation(shift: $vec2) -> $mat3 => 1 LastColumn;
            New from_scale(scale: $vec2) -> $mat3 => 1 OnDiagonal;
            New from_mat2(m: $mat2) -> $mat3 => 1 Corner;
            New from_mat4(m: $mat4) -> $mat3 => 1 Corner;
            ByRef transform_point2(m: &'a $mat3, point: $vec2) -> $vec2 => 2 Smooth<MappedPoint<2, 3>>;
            ByRef transform_vector2(m: &'a $mat3, v: $vec2) -> $vec2 => 2 Smooth<MappedVector<2, 3>>;
        }

        formulas! {
            impl [] for $mat4, of $real, where [];

            New from_translation(shift: $vec3) -> $mat4 => 1 LastColumn;
            New from_scale(scale: $vec3) -> $mat4 => 1 OnDiagonal;
            New from_mat3(m: $mat3) -> $mat4 => 1 Corner;
            New from_rotation_translation(q: $quaternion, shift: $vec3) -> $mat4 => 2 Smooth<MatrixOfPose>;
            New from_scale_rotation_translation(scale: $vec3, q: $quaternion, shift: $vec3) -> $mat4
                => 3 Smooth<MatrixOfScaledPose>;
            ByRef transform_point3(m: &'a $mat4, point: $vec3) -> $vec3 => 2 Smooth<MappedPoint<3, 4>>;
            ByRef transform_vector3(m: &'a $mat4, v: $vec3) -> $vec3 => 2 Smooth<MappedVector<3, 4>>;
            ByRef project_point3(m: &'a $mat4, point: $vec3) -> $vec3 => 2 Smooth<ProjectedPoint>;
        }
    )*};
}

transforms! {
    f32: Mat2 Mat3 Mat4, Vec2 Vec3 Quat;
    f64: DMat2 DMat3 DMat4, DVec2 DVec3 DQuat;
}
