//! The free functions of glam.

use glam_0_34::{DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4};

use crate::dense::declare::{formulas, free_functions};
use crate::dense::formulas::Joined;

macro_rules! constructors {
    ($($name:ident -> $ty:ident, of $real:ident: $len:literal $part:ident ($($arg:ident)*);)*) => {
        pub use glam_0_34::{$($name),*};

        free_functions!($($name[]($($arg: $part),*) -> $ty;)*);

        $(formulas! {
            impl [] for Functions, of $real, where [];

            New $name($($arg: $part),*) -> $ty => $len Joined;
        })*
    };
}

constructors! {
    vec2 -> Vec2, of f32: 2 f32 (x y);
    vec3 -> Vec3, of f32: 3 f32 (x y z);
    vec3a -> Vec3A, of f32: 3 f32 (x y z);
    vec4 -> Vec4, of f32: 4 f32 (x y z w);
    quat -> Quat, of f32: 4 f32 (x y z w);
    mat2 -> Mat2, of f32: 2 Vec2 (x y);
    mat3 -> Mat3, of f32: 3 Vec3 (x y z);
    mat4 -> Mat4, of f32: 4 Vec4 (x y z w);
    dvec2 -> DVec2, of f64: 2 f64 (x y);
    dvec3 -> DVec3, of f64: 3 f64 (x y z);
    dvec4 -> DVec4, of f64: 4 f64 (x y z w);
    dquat -> DQuat, of f64: 4 f64 (x y z w);
    dmat2 -> DMat2, of f64: 2 DVec2 (x y);
    dmat3 -> DMat3, of f64: 3 DVec3 (x y z);
    dmat4 -> DMat4, of f64: 4 DVec4 (x y z w);
}
