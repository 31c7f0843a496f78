//! Comparisons of vectors, and what else gives or takes vectors that have no derivative.

use glam_0_34::*;

use crate::dense::declare::{formulas, queries};
use crate::dense::formulas::Masked;
use crate::tangent::without_tangent;

without_tangent!(
    [] BVec2, [] BVec3, [] BVec3A, [] BVec4, [] BVec4A, [] EulerRot, [] IVec2, [] IVec3, [] IVec4, [] UVec2, [] UVec3, [] UVec4
);

macro_rules! masks {
    ($($ty:ident $real:ident, $mask:ident $as_signed:ident $signed:ident $as_unsigned:ident $unsigned:ident;)*) => {$(
        queries! {
            impl [] for $ty, where [];

            ByValue cmpeq(other: $ty) -> $mask;
            ByValue cmpne(other: $ty) -> $mask;
            ByValue cmplt(other: $ty) -> $mask;
            ByValue cmple(other: $ty) -> $mask;
            ByValue cmpgt(other: $ty) -> $mask;
            ByValue cmpge(other: $ty) -> $mask;
            ByValue is_nan_mask() -> $mask;
            ByValue is_finite_mask() -> $mask;
            ByValue is_negative_bitmask() -> u32;
            ByValue min_position() -> usize;
            ByValue max_position() -> usize;
            ByValue abs_diff_eq(other: $ty, tolerance: $real) -> bool;
            ByValue $as_signed() -> $signed;
            ByValue $as_unsigned() -> $unsigned;
        }

        formulas! {
            impl [] for $ty, of $real, where [];

            New select(mask = $mask, a: $ty, b: $ty) -> $ty => 2 Masked: Masked(mask.bitmask());
        }
    )*};
}

masks! {
    Vec2 f32, BVec2 as_ivec2 IVec2 as_uvec2 UVec2;
    DVec2 f64, BVec2 as_ivec2 IVec2 as_uvec2 UVec2;
    Vec3 f32, BVec3 as_ivec3 IVec3 as_uvec3 UVec3;
    Vec3A f32, BVec3A as_ivec3 IVec3 as_uvec3 UVec3;
    DVec3 f64, BVec3 as_ivec3 IVec3 as_uvec3 UVec3;
    DVec4 f64, BVec4 as_ivec4 IVec4 as_uvec4 UVec4;
}
