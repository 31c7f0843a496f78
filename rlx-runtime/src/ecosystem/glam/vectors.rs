//! The methods of vectors.

use core::marker::PhantomData;

use glam_0_34::*;

use crate::call::Unrelated;
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::angles::{Angle, AngleTo};
use crate::dense::formulas::graphics::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::vector::*;
use crate::dense::formulas::{
    Compared, DirectionAndLength, Dot, Elementwise, Extreme, Folded, Joined, Length, Normalised, Picked, Repeated,
    Replaced, SquaredLength, Total, complex, rotations,
};
use crate::dense::pieces::{Call, Gave, cells};
use crate::library::{Indexed, Lends, MAP, filling, shell};
use crate::scalar::rules;

/// A vector without its numbers.
pub struct VectorShell<V>(PhantomData<V>);

macro_rules! each_number {
    ($ty:ident $real:ident: $($name:ident)*) => {
        formulas! {
            impl [] for $ty, of $real, where [];
            $(ByValue $name(v: $ty) -> $ty => 1 Elementwise<rules::$name>;)*
        }
    };
}

macro_rules! swizzles {
    ($ty:ident $real:ident => $result:ident: $($name:ident)*) => {
        formulas! {
            impl [] for $ty, of $real, where [];
            $(ByValue $name(v: $ty) -> $result => 1 Picked: const { Picked::named(stringify!($name)) };)*
        }
    };
}

macro_rules! vectors {
    ($($ty:ident $real:ident $len:literal ($($part:ident)*);)*) => {$(
        each_number!($ty $real: abs signum floor ceil round trunc fract exp exp2 ln log2 sqrt sin cos recip);

        formulas! {
            impl [] for $ty, of $real, where [];

            New new($($part: $real),*) -> $ty => $len Joined;
            New splat(number: $real) -> $ty => 1 Repeated;
            New from_array(numbers: [$real; $len]) -> $ty => 1 Joined;
            New from_slice(numbers: &'a [$real]) -> $ty => 1 Joined;
            ByRef to_array(v: &'a $ty) -> [$real; $len] => 1 Joined;
            ByValue with_x(v: $ty, x: $real) -> $ty => 2 Replaced: Replaced(0);
            ByValue with_y(v: $ty, y: $real) -> $ty => 2 Replaced: Replaced(1);

            ByValue min(a: $ty, b: $ty) -> $ty => 2 Compared<rules::min>;
            ByValue max(a: $ty, b: $ty) -> $ty => 2 Compared<rules::max>;
            ByValue clamp(v: $ty, low: $ty, high: $ty) -> $ty => 3 Compared<rules::clamp>;
            ByValue copysign(v: $ty, signs: $ty) -> $ty => 2 Elementwise<rules::copysign>;
            ByValue fract_gl(v: $ty) -> $ty => 1 Joined;
            ByValue powf(v: $ty, exponent: $real) -> $ty => 2 Elementwise<rules::powf>;
            ByValue mul_add(a: $ty, b: $ty, c: $ty) -> $ty => 3 Elementwise<rules::mul_add>;
            ByValue lerp(a: $ty, b: $ty, share: $real) -> $ty => 3 Elementwise<rules::lerp>;
            ByValue midpoint(a: $ty, b: $ty) -> $ty => 2 Elementwise<rules::midpoint>;
            ByValue element_sum(v: $ty) -> $real => 1 Total<false>;
            ByValue element_product(v: $ty) -> $real => 1 Folded<rules::mul>;
            ByValue min_element(v: $ty) -> $real => 1 Extreme<rules::min, { $len == 4 }>;
            ByValue max_element(v: $ty) -> $real => 1 Extreme<rules::max, { $len == 4 }>;

            ByValue dot(a: $ty, b: $ty) -> $real => 2 Dot;
            ByValue length(v: $ty) -> $real => 1 Length;
            ByValue length_squared(v: $ty) -> $real => 1 SquaredLength;
            ByValue length_recip(v: $ty) -> $real => 1 Smooth<LengthRecip<$len>>;
            ByValue distance(a: $ty, b: $ty) -> $real => 2 Length;
            ByValue distance_squared(a: $ty, b: $ty) -> $real => 2 SquaredLength;
            ByValue normalize(v: $ty) -> $ty => 1 Normalised;
            ByValue normalize_or_zero(v: $ty) -> $ty => 1 Normalised;
            ByValue normalize_or(v: $ty, fallback: $ty) -> $ty => 2 Smooth<DirectionOr<$len>>;
            ByValue move_towards(from: $ty, to: $ty, step: $real) -> $ty => 3 Smooth<MovedTowards<$len>>;
            ByValue saturate(v: $ty) -> $ty => 1 Smooth<Saturated<$len>>;
            ByValue smoothstep(v: $ty, low: $ty, high: $ty) -> $ty => 3 Smooth<Smoothstep<$len>>;
            ByValue rem_euclid(v: $ty, divisors: $ty) -> $ty => 2 Elementwise<rules::rem_euclid>;
            ByValue try_normalize(v: $ty) -> Option<$ty> => 1 Normalised;
            ByValue project_onto(a: $ty, b: $ty) -> $ty => 2 Smooth<Projection<$len>>;
            ByValue reject_from(a: $ty, b: $ty) -> $ty => 2 Smooth<Rejection<$len>>;
            ByValue project_onto_normalized(a: $ty, b: $ty) -> $ty => 2 Smooth<UnitProjection<$len>>;
            ByValue reject_from_normalized(a: $ty, b: $ty) -> $ty => 2 Smooth<UnitRejection<$len>>;
            ByValue reflect(v: $ty, normal: $ty) -> $ty => 2 Smooth<Reflection<$len>>;
            ByValue refract(v: $ty, normal: $ty, ratio: $real) -> $ty => 3 Smooth<Refraction<$len>>;
            ByValue clamp_length(v: $ty, least: $real, most: $real) -> $ty => 3 Smooth<Clamped<$len>>;
            ByValue clamp_length_max(v: $ty, most: $real) -> $ty => 2 Smooth<Shortened<$len>>;
            ByValue clamp_length_min(v: $ty, least: $real) -> $ty => 2 Smooth<Lengthened<$len>>;
        }

        queries! {
            impl [] for $ty, where [];

            ByValue is_finite() -> bool;
            ByValue is_nan() -> bool;
            ByValue is_normalized() -> bool;
        }

        written! {
            impl [] for $ty, where [], |tape|

            ByValue fn normalize_and_length(v: $ty => input)
                -> ($ty, $real), Gave<DirectionAndLength, cells!($ty), ($ty, $real), $real, M, 1>
            {
                let mut call = Call::new(tape);
                let cells = (call.owned(&v, input), ());
                call.gives(DirectionAndLength, v.normalize_and_length(), cells)
            }
        }

        impl Lends<MAP> for $ty {
            type Items<'a> = core::array::IntoIter<$real, $len>;
            type Shell = VectorShell<$ty>;
            type Rivalled<'a> = Unrelated;
            type RivalledBorrow<'a> = &'a Self;

            #[inline]
            fn open(&self) -> (Self::Items<'_>, Self::Shell) {
                (self.to_array().into_iter(), VectorShell(PhantomData))
            }
        }

        shell!([] VectorShell<$ty>, Indexed, array $len);
        shell!([] VectorShell<$ty>, of $real => $ty = |_, slots| $ty::from_array(slots.map(filling)));

    )*};
}

vectors! {
    Vec2 f32 2 (x y); DVec2 f64 2 (x y);
    Vec3 f32 3 (x y z); Vec3A f32 3 (x y z); DVec3 f64 3 (x y z);
    Vec4 f32 4 (x y z w); DVec4 f64 4 (x y z w);
}

macro_rules! in_the_plane {
    ($($ty:ident $real:ident, $longer:ident;)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            New from_angle(angle: $real) -> $ty => 1 Smooth<complex::Cis>;
            ByValue to_angle(v: $ty) -> $real => 1 Smooth<complex::Arg>;
            ByValue angle_to(a: $ty, b: $ty) -> $real => 2 Smooth<AngleTo>;
            ByValue perp(v: $ty) -> $ty => 1 Smooth<Perp>;
            ByValue perp_dot(a: $ty, b: $ty) -> $real => 2 Smooth<PerpDot>;
            ByValue rotate(a: $ty, b: $ty) -> $ty => 2 Smooth<complex::Times>;
            ByValue extend(v: $ty, z: $real) -> $longer => 2 Joined;
            ByValue rotate_angle(v: $ty, angle: $real) -> $ty => 2 Smooth<TurnedBy>;
        }

        swizzles!($ty $real => $ty: xx yx yy);
    )*};
}

in_the_plane!(Vec2 f32, Vec3; DVec2 f64, DVec3;);

macro_rules! in_space {
    ($($ty:ident $real:ident, $shorter:ident $longer:ident;)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            ByValue cross(a: $ty, b: $ty) -> $ty => 2 Smooth<Cross>;
            ByValue angle_between(a: $ty, b: $ty) -> $real => 2 Smooth<Angle<3>>;
            ByValue rotate_x(v: $ty, angle: $real) -> $ty => 2 Smooth<rotations::TurnedAboutAxis<0>>;
            ByValue rotate_y(v: $ty, angle: $real) -> $ty => 2 Smooth<rotations::TurnedAboutAxis<1>>;
            ByValue rotate_z(v: $ty, angle: $real) -> $ty => 2 Smooth<rotations::TurnedAboutAxis<2>>;
            ByValue rotate_axis(v: $ty, axis: $ty, angle: $real) -> $ty => 3 Smooth<rotations::TurnedAbout>;
            ByValue with_z(v: $ty, z: $real) -> $ty => 2 Replaced: Replaced(2);
            ByValue extend(v: $ty, w: $real) -> $longer => 2 Joined;
            ByValue truncate(v: $ty) -> $shorter => 1 Joined;
            ByValue slerp(from: $ty, to: $ty, share: $real) -> $ty => 3 Smooth<VectorSlerp>;
            ByValue any_orthogonal_vector(v: $ty) -> $ty => 1 Smooth<AnyOrthogonal>;
            ByValue any_orthonormal_vector(v: $ty) -> $ty => 1 Smooth<AnyOrthonormal>;
        }

        swizzles!($ty $real => $shorter: xy xz yx yz zx zy);
        swizzles!($ty $real => $ty: xzy yxz yzx zxy zyx);
    )*};
}

in_space!(Vec3 f32, Vec2 Vec4; Vec3A f32, Vec2 Vec4; DVec3 f64, DVec2 DVec4;);

macro_rules! homogeneous {
    ($($ty:ident $real:ident, $shorter:ident $shortest:ident;)*) => {$(
        formulas! {
            impl [] for $ty, of $real, where [];

            ByValue with_z(v: $ty, z: $real) -> $ty => 2 Replaced: Replaced(2);
            ByValue with_w(v: $ty, w: $real) -> $ty => 2 Replaced: Replaced(3);
            ByValue truncate(v: $ty) -> $shorter => 1 Joined;
        }

        swizzles!($ty $real => $shorter: xyz yzw xyw);
        swizzles!($ty $real => $shortest: xy xz yz zw);
    )*};
}

homogeneous!(Vec4 f32, Vec3 Vec2; DVec4 f64, DVec3 DVec2;);
