//! The methods of quaternions.

use glam_0_34::*;

use crate::dense::declare::{formulas, queries};
use crate::dense::formulas::angles::{Logarithm, Nlerp, Slerp};
use crate::dense::formulas::rotations::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{Dot, Joined, Length, Normalised, SquaredLength};

macro_rules! quaternions {
    ($($ty:ident $real:ident, $vec3:ident $vec4:ident;)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            New from_xyzw(x: $real, y: $real, z: $real, w: $real) -> $ty => 4 Joined;
            New from_array(numbers: [$real; 4]) -> $ty => 1 Joined;
            New from_slice(numbers: &'a [$real]) -> $ty => 1 Joined;
            New from_vec4(v: $vec4) -> $ty => 1 Joined;
            ByRef to_array(q: &'a $ty) -> [$real; 4] => 1 Joined;
            ByValue xyz(q: $ty) -> $vec3 => 1 Joined;

            New from_axis_angle(axis: $vec3, angle: $real) -> $ty => 2 Smooth<About>;
            New from_scaled_axis(v: $vec3) -> $ty => 1 Smooth<Generate<Versor, 3, 3>>;
            New from_rotation_x(angle: $real) -> $ty => 1 Smooth<AboutAxis<0>>;
            New from_rotation_y(angle: $real) -> $ty => 1 Smooth<AboutAxis<1>>;
            New from_rotation_z(angle: $real) -> $ty => 1 Smooth<AboutAxis<2>>;
            ByValue to_scaled_axis(q: $ty) -> $vec3 => 1 Smooth<Logarithm>;

            ByValue conjugate(q: $ty) -> $ty => 1 Smooth<Conjugate>;
            ByValue inverse(q: $ty) -> $ty => 1 Smooth<Conjugate>;
            ByValue mul_quat(p: $ty, q: $ty) -> $ty => 2 Smooth<Hamilton>;
            ByValue mul_vec3(q: $ty, v: $vec3) -> $vec3 => 2 Smooth<Sandwich>;
            ByValue dot(p: $ty, q: $ty) -> $real => 2 Dot;
            ByValue length(q: $ty) -> $real => 1 Length;
            ByValue length_squared(q: $ty) -> $real => 1 SquaredLength;
            ByValue normalize(q: $ty) -> $ty => 1 Normalised;
            // At a right angle, the way that it takes depends on the sign of a zero and on the instruction set.
            ByValue lerp(from: $ty, to: $ty, share: $real) -> $ty => 3 Smooth<Nlerp>:
                Smooth(Nlerp(if from.dot(to) == 0.0 { from.lerp(to, 0.5) } else { from }.dot(to) < 0.0));
            ByValue slerp(from: $ty, to: $ty, share: $real) -> $ty => 3 Smooth<Slerp>: Smooth(Slerp(from.dot(to).into()));
        }

        queries! {
            impl [] for $ty, where [];

            ByValue is_finite() -> bool;
            ByValue is_nan() -> bool;
            ByValue is_normalized() -> bool;
        }
    )*};
}

quaternions!(Quat f32, Vec3 Vec4; DQuat f64, DVec3 DVec4;);
