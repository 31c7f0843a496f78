//! Quaternions and rotations.
//!
//! Crates agree on these only where a quaternion has unit length and a matrix is orthogonal. Each formula follows its
//! own crate off that surface too, since a gradient has a part that leaves it. Where a crate takes a shortcut at the
//! angle zero, the formula is that of the smooth function.

use core::ops::Mul;

use super::complex::Z;
use super::guards::Multiplies;
use super::parts::{Part, from_fn};
use super::smooth::smooth;
use super::vector::V;
use crate::scalar::mode::Mode;
use crate::scalar::{Number, unrolled};
use crate::tangent::Floating;

/// The vector part, and then the scalar.
pub(super) type Q<T, M> = V<T, M, 4>;
pub(super) type Square<T, M, const D: usize> = [V<T, M, D>; D];

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn parts<T: Floating, M: Mode>(q: Q<T, M>) -> (V<T, M, 3>, Number<T, M>) {
    (q.resized(), q[3])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn hamilton<T: Floating, M: Mode>(p: Q<T, M>, q: Q<T, M>) -> Q<T, M> {
    hamilton_with(p, q, Number::mul)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn hamilton_with<T: Floating, M: Mode>(p: Q<T, M>, q: Q<T, M>, times: impl Multiplies<T, M>) -> Q<T, M> {
    let ((u, a), (v, b)) = (parts(p), parts(q));
    let vector = v.after(a, times) + u.by(b, times) + u.cross_with(v, times);
    vector.extended(times(a, b) - (times(u[0], v[0]) + times(u[1], v[1]) + times(u[2], v[2])))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn conjugate<T: Floating, M: Mode>(q: Q<T, M>) -> Q<T, M> {
    (-parts(q).0).extended(q[3])
}

/// `q v q*`, which also scales by the squared length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn sandwich<T: Floating, M: Mode>(q: Q<T, M>, v: V<T, M, 3>) -> V<T, M, 3> {
    let (u, w) = parts(q);
    v * (w * w - u.dot(u)) + (u * v.dot(u) + u.cross(v) * w) * 2.0
}

/// The reverse of `v * scale + (u * v.dot(u) + u.cross(v) * w) * 2.0`, where `u` and `w` are the parts of `q`.
/// `slopes` is half the gradient of `scale`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_turned<T: Floating, M: Mode>(
    (q, v): (Q<T, M>, V<T, M, 3>),
    (scale, slopes): (Number<T, M>, Q<T, M>),
    seed: V<T, M, 3>,
    times: impl Multiplies<T, M>,
) -> (Q<T, M>, V<T, M, 3>) {
    let ((u, w), twice) = (parts(q), seed + seed);
    let (along_u, along_v, across) = (twice.dot_with(u, times), twice.dot_with(v, times), twice.by(w, times));
    let of_u = twice.by(u.dot(v), times) + v.after(along_u, times) - across.cross_with(v, times);
    let of_q = of_u.extended(twice.dot_with(u.cross(v), times)) + slopes.after(along_v, times);
    (of_q, seed.by(scale, times) + u.after(along_u, times) + across.cross_with(u, times))
}

/// The matrix of that map.
#[cfg_attr(not(debug_assertions), inline(always))]
fn turned_axes<T: Floating, M: Mode>(q: Q<T, M>, scale: Number<T, M>) -> Square<T, M, 3> {
    let (u, w) = parts(q);
    let (twice, V([x, y, z])) = (u + u, (u + u) * w);
    [twice * u[0] + V([scale, z, -y]), twice * u[1] + V([-z, scale, x]), twice * u[2] + V([y, -x, scale])]
}

/// The reverse of that, for `q`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_turned_axes<T: Floating, M: Mode>(
    (q, slopes): (Q<T, M>, Q<T, M>),
    [x, y, z]: Square<T, M, 3>,
    times: impl Multiplies<T, M>,
) -> Q<T, M> {
    let ((u, w), skew) = (parts(q), V([y[2] - z[1], z[0] - x[2], x[1] - y[0]]));
    let rows = V([x.dot_with(u, times), y.dot_with(u, times), z.dot_with(u, times)]);
    let of_u = rows + x.by(u[0], times) + y.by(u[1], times) + z.by(u[2], times) + skew.by(w, times);
    (of_u.extended(skew.dot_with(u, times)) + slopes.after(x[0] + y[1] + z[2], times)) * 2.0
}

/// The matrix of a quaternion, as glam has it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn matrix_of<T: Floating, M: Mode>(q: Q<T, M>) -> Square<T, M, 3> {
    let u = parts(q).0;
    turned_axes(q, 1.0 - u.dot(u) * 2.0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_matrix_of<T: Floating, M: Mode>(q: Q<T, M>, seed: Square<T, M, 3>, times: impl Multiplies<T, M>) -> Q<T, M> {
    pull_turned_axes((q, (parts(q).0 * -2.0).resized()), seed, times)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn columns<T: Floating, M: Mode, const D: usize>(map: impl Fn(V<T, M, D>) -> V<T, M, D>) -> Square<T, M, D> {
    let mut columns = [V::axis(0); D];
    unrolled!(D, |axis| {
        columns[axis] = map(V::axis(axis));
    });
    columns
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn about<T: Floating, M: Mode>(axis: V<T, M, 3>, angle: Number<T, M>) -> Q<T, M> {
    (axis * (angle * 0.5).sin()).extended((angle * 0.5).cos())
}

/// A power series in `x`, from the ratio of each coefficient to the one before.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn series<T: Floating, M: Mode, R>(x: Number<T, M>, ratio: impl Fn(f64) -> R) -> Number<T, M>
where
    Number<T, M>: Mul<R, Output = Number<T, M>> + Mul<Output = Number<T, M>>,
{
    let mut rest = Number::literal(1.0);
    for term in (1..12).rev() {
        rest = rest * (x * ratio(f64::from(term))) + 1.0;
    }
    rest
}

/// The rotation about `v` by its length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn exponential<T: Floating, M: Mode>(v: V<T, M, 3>) -> Q<T, M> {
    let (half, squared) = (v * 0.5, v.dot(v) * 0.25);
    if squared < 0.25 {
        return (half * sine_series(squared, 1.0)).extended(sine_series(squared, -1.0));
    }
    let angle = squared.sqrt();
    (half * (angle.sin() / angle)).extended(angle.cos())
}

/// From the square of an angle: its cosine with the `offset` -1, its sine over it with 1, and with 3, -6 times the slope
/// of that in the square.
#[cfg_attr(not(debug_assertions), inline(always))]
fn sine_series<T: Floating, M: Mode>(squared: Number<T, M>, offset: f64) -> Number<T, M> {
    series(squared, |k| -1.0 / (2.0 * k * (2.0 * k + offset)))
}

/// The reverse of [`exponential`].
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_exponential<T: Floating, M: Mode>(v: V<T, M, 3>, seed: Q<T, M>, times: impl Multiplies<T, M>) -> V<T, M, 3> {
    let ((of_u, of_w), squared) = (parts(seed), v.dot(v) * 0.25);
    let (sinc, slope) = if squared < 0.25 {
        (sine_series(squared, 1.0), sine_series(squared, 3.0) * (-1.0 / 6.0))
    } else {
        let angle = squared.sqrt();
        let sinc = angle.sin() / angle;
        (sinc, (angle.cos() - sinc) / (squared + squared))
    };
    let of_squared = times(of_u.dot_with(v, times), slope) - times(of_w, sinc);
    of_u.by(sinc * 0.5, times) + v.after(of_squared * 0.25, times)
}

/// Roll about x, then pitch about y, then yaw about z.
#[cfg_attr(not(debug_assertions), inline(always))]
fn euler<T: Floating, M: Mode>(angles: [Number<T, M>; 3]) -> Q<T, M> {
    let (roll, pitch) = (about(V::axis(0), angles[0]), about(V::axis(1), angles[1]));
    hamilton(about(V::axis(2), angles[2]), hamilton(pitch, roll))
}

/// A way to hold a rotation in `D` dimensions, with nalgebra's arithmetic.
pub trait Turn<const D: usize>: Copy + Default + 'static {
    /// Its numbers.
    type Of<T: Floating, M: Mode>: Part<T, M>;

    /// The rotated vector.
    fn apply<T: Floating, M: Mode>(turn: Self::Of<T, M>, v: V<T, M, D>) -> V<T, M, D>;
    /// The reverse of that.
    fn pull<T: Floating, M: Mode>(
        turn: Self::Of<T, M>,
        v: V<T, M, D>,
        seed: V<T, M, D>,
        times: impl Multiplies<T, M>,
    ) -> (Self::Of<T, M>, V<T, M, D>);
    /// `outer` after `inner`, with this kind of product.
    fn compose_with<T: Floating, M: Mode>(
        outer: Self::Of<T, M>,
        inner: Self::Of<T, M>,
        times: impl Multiplies<T, M>,
    ) -> Self::Of<T, M>;
    /// The way back. This is linear, and its own reverse.
    fn invert<T: Floating, M: Mode>(turn: Self::Of<T, M>) -> Self::Of<T, M>;
    /// Its matrix.
    fn matrix<T: Floating, M: Mode>(turn: Self::Of<T, M>) -> Square<T, M, D>;
    /// The reverse of that.
    fn pull_matrix<T: Floating, M: Mode>(
        turn: Self::Of<T, M>,
        seed: Square<T, M, D>,
        times: impl Multiplies<T, M>,
    ) -> Self::Of<T, M>;

    /// `outer` after `inner`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compose<T: Floating, M: Mode>(outer: Self::Of<T, M>, inner: Self::Of<T, M>) -> Self::Of<T, M> {
        Self::compose_with(outer, inner, Number::mul)
    }

    /// The reverse of that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_composed<T: Floating, M: Mode>(
        outer: Self::Of<T, M>,
        inner: Self::Of<T, M>,
        seed: Self::Of<T, M>,
        times: impl Multiplies<T, M>,
    ) -> (Self::Of<T, M>, Self::Of<T, M>) {
        let of_inner = Self::compose_with(
            Self::invert(outer),
            seed,
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |slope, change| times(change, slope),
        );
        (Self::compose_with(seed, Self::invert(inner), times), of_inner)
    }
}

/// A [`Turn`] that can be made from the shortest description of a rotation, which has `N` numbers.
pub trait Generated<const D: usize, const N: usize>: Turn<D> {
    /// From an angle in the plane, or from an axis times its angle.
    fn generate<T: Floating, M: Mode>(v: V<T, M, N>) -> Self::Of<T, M>;
    /// The reverse of that.
    fn pull_generated<T: Floating, M: Mode>(
        v: V<T, M, N>,
        seed: Self::Of<T, M>,
        times: impl Multiplies<T, M>,
    ) -> V<T, M, N>;
}

macro_rules! turns {
    ($($(#[$doc:meta])* $name:ident [$($generics:tt)*] in $dimension:tt = $of:ty {
        apply |$turn:ident, $v:ident| $apply:expr;
        back |$seed:ident, $times:ident| $adjoints:expr;
        compose |$outer:ident, $inner:ident, $product:ident| $compose:expr;
        invert |$own:ident| $invert:expr;
        matrix |$whole:ident| $matrix:expr;
        back |$columns:pat_param, $by:tt| $of_whole:expr;
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl<$($generics)*> Turn<$dimension> for $name {
            type Of<T: Floating, M: Mode> = $of;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply<T: Floating, M: Mode>($turn: $of, $v: V<T, M, $dimension>) -> V<T, M, $dimension> {
                $apply
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pull<T: Floating, M: Mode>(
                $turn: $of,
                $v: V<T, M, $dimension>,
                $seed: V<T, M, $dimension>,
                $times: impl Multiplies<T, M>,
            ) -> ($of, V<T, M, $dimension>) {
                $adjoints
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn compose_with<T: Floating, M: Mode>($outer: $of, $inner: $of, $product: impl Multiplies<T, M>) -> $of {
                $compose
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn invert<T: Floating, M: Mode>($own: $of) -> $of {
                $invert
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn matrix<T: Floating, M: Mode>($whole: $of) -> Square<T, M, $dimension> {
                $matrix
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_variables, reason = "a linear function's reverse reads no operand")]
            fn pull_matrix<T: Floating, M: Mode>($whole: $of, $columns: Square<T, M, $dimension>, $by: impl Multiplies<T, M>) -> $of {
                $of_whole
            }
        }
    )*};
}

turns! {
    /// A unit complex number.
    Phasor [] in 2 = Z<T, M> {
        apply |z, v| z.times(v);
        back |seed, times| (seed.times_with(v.conj(), times), seed.times_with(z.conj(), times));
        compose |outer, inner, times| outer.times_with(inner, times);
        invert |z| z.conj();
        matrix |z| [z, V([-z[1], z[0]])];
        back |[x, y], _| V([x[0] + y[1], x[1] - y[0]]);
    }

    /// A unit quaternion.
    Versor [] in 3 = Q<T, M> {
        apply |q, v| {
            let (u, w) = parts(q);
            let across = u.cross(v) * 2.0;
            v + across * w + u.cross(across)
        };
        back |seed, times| {
            let u = parts(q).0;
            pull_turned((q, v), (1.0 - u.dot(u) * 2.0, (u * -2.0).resized()), seed, times)
        };
        compose |outer, inner, times| hamilton_with(outer, inner, times);
        invert |q| conjugate(q);
        matrix |q| turned_axes(q, q[3] * q[3] - parts(q).0.dot(parts(q).0));
        back |seed, times| pull_turned_axes((q, conjugate(q)), seed, times);
    }

    /// A matrix.
    Orthogonal [const D: usize] in D = Square<T, M, D> {
        apply |m, v| v.through(m);
        back |seed, times| v.pull_through(m, seed, times);
        compose |outer, inner, times| {
            let mut product = inner;
            unrolled!(D, |at| {
                product[at] = inner[at].through_with(outer, times);
            });
            product
        };
        invert |m| from_fn(|at| m[at % D][at / D]);
        matrix |m| m;
        back |seed, _| seed;
    }
}

macro_rules! generated {
    ($($turn:ident, $dimension:literal, $len:literal = |$v:ident| $generated:expr, back |$seed:ident, $times:ident| $adjoint:expr;)*) => {$(
        impl Generated<$dimension, $len> for $turn {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn generate<T: Floating, M: Mode>($v: V<T, M, $len>) -> <Self as Turn<$dimension>>::Of<T, M> {
                $generated
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pull_generated<T: Floating, M: Mode>(
                $v: V<T, M, $len>,
                $seed: <Self as Turn<$dimension>>::Of<T, M>,
                $times: impl Multiplies<T, M>,
            ) -> V<T, M, $len> {
                $adjoint
            }
        }
    )*};
}

generated! {
    Phasor, 2, 1 = |angle| Z::cis(angle[0]),
        back |seed, times| V([seed.dot_with(V([-angle[0].sin(), angle[0].cos()]), times)]);
    Versor, 3, 3 = |v| exponential(v), back |seed, times| pull_exponential(v, seed, times);
    Orthogonal, 2, 1 = |angle| Phasor::matrix(Phasor::generate(angle)),
        back |seed, times| Phasor::pull_generated(angle, Phasor::pull_matrix(Phasor::generate(angle), seed, times), times);
    Orthogonal, 3, 3 = |v| Versor::matrix(exponential(v)),
        back |seed, times| pull_exponential(v, Versor::pull_matrix(exponential(v), seed, times), times);
}

/// The homogeneous matrix, up to constants.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn affine<T: Floating, M: Mode, const D: usize, const H: usize>(
    linear: Square<T, M, D>,
    shift: V<T, M, D>,
) -> Square<T, M, H> {
    let mut matrix = [shift.resized(); H];
    unrolled!(D, |col| {
        matrix[col] = linear[col].resized();
    });
    matrix
}

/// The first `D` rows and columns, and as much of the last column. This is the reverse of [`affine`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn blocks<T: Floating, M: Mode, const D: usize, const H: usize>(
    matrix: Square<T, M, H>,
) -> (Square<T, M, D>, V<T, M, D>) {
    (from_fn(|at| matrix[at / D][at % D]), matrix[H - 1].resized())
}

/// The matrix of a rotation about an axis.
#[cfg_attr(not(debug_assertions), inline(always))]
fn rodrigues<T: Floating, M: Mode>(axis: V<T, M, 3>, angle: Number<T, M>) -> Square<T, M, 3> {
    // `1 - cos` would cancel at a small angle.
    let (sin, cos, half) = (angle.sin(), angle.cos(), (angle * 0.5).sin());
    columns(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |v| v * cos + axis * (axis.dot(v) * half * half * 2.0) + axis.cross(v) * sin,
    )
}

/// `v` after the rotation `turn` about a coordinate axis.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spun<T: Floating, M: Mode>(mut v: V<T, M, 3>, axis: usize, turn: Z<T, M>) -> V<T, M, 3> {
    let (first, second) = ((axis + 1) % 3, (axis + 2) % 3);
    [v.0[first], v.0[second]] = turn.times(V([v[first], v[second]])).0;
    v
}

smooth! {
    /// The product of quaternions.
    Hamilton(p: Q<T, M>, q: Q<T, M>) = hamilton(p, q), back |seed: Q<T, M>, times| Versor::pull_composed(p, q, seed, times);
    /// The conjugate of a quaternion.
    Conjugate(q: Q<T, M>) = conjugate(q), back |seed: Q<T, M>, _| (conjugate(seed),);
    /// The inverse of a quaternion of any length.
    Reciprocal(q: Q<T, M>) = {
        let scaled = q.rescaled();
        conjugate(scaled) / scaled.dot(scaled) * q.scale()
    };
    /// A vector after a quaternion, as glam has it.
    Sandwich(q: Q<T, M>, v: V<T, M, 3>) = sandwich(q, v), back |seed: V<T, M, 3>, times| {
        let (u, w) = parts(q);
        pull_turned((q, v), (w * w - u.dot(u), (-u).extended(w)), seed, times)
    };
    /// A vector after a rotation about an axis, as glam has it.
    TurnedAbout(v: V<T, M, 3>, axis: V<T, M, 3>, angle: Number<T, M>) = sandwich(about(axis, angle), v);
    /// A vector after a rotation about a coordinate axis.
    TurnedAboutAxis[; AXIS](v: V<T, M, 3>, angle: Number<T, M>) = spun(v, AXIS, Z::cis(angle));
    /// The quaternion for an axis and an angle.
    About(axis: V<T, M, 3>, angle: Number<T, M>) = about(axis, angle), back |seed: Q<T, M>, times| {
        let (sin, cos) = ((angle * 0.5).sin(), (angle * 0.5).cos());
        (parts(seed).0.by(sin, times), seed.dot_with((axis * cos).extended(-sin), times) * 0.5)
    };
    /// That for a coordinate axis.
    AboutAxis[; AXIS](angle: Number<T, M>) = about(V::axis(AXIS), angle);
    /// The matrix with `H` rows for an axis and an angle.
    MatrixAbout[; H](axis: V<T, M, 3>, angle: Number<T, M>) = affine::<T, M, 3, H>(rodrigues(axis, angle), V::ZERO);
    /// That for a coordinate axis.
    MatrixAboutAxis[; AXIS, H](angle: Number<T, M>) = {
        let turn = Z::cis(angle);
        affine::<T, M, 3, H>(columns(|v| spun(v, AXIS, turn)), V::ZERO)
    };
    /// The matrix with `H` rows of a quaternion, as glam has it.
    MatrixOf[; H](q: Q<T, M>) = affine::<T, M, 3, H>(matrix_of(q), V::ZERO),
        back |seed: Square<T, M, H>, times| (pull_matrix_of(q, blocks(seed).0, times),);
    /// The same with a translation.
    MatrixOfPose(q: Q<T, M>, shift: V<T, M, 3>) = affine::<T, M, 3, 4>(matrix_of(q), shift),
        back |seed: Square<T, M, 4>, times| (pull_matrix_of(q, blocks(seed).0, times), blocks(seed).1);
    /// The same after a scaling.
    MatrixOfScaledPose(scale: V<T, M, 3>, q: Q<T, M>, shift: V<T, M, 3>) = {
        let [x, y, z] = matrix_of(q);
        affine::<T, M, 3, 4>([x * scale[0], y * scale[1], z * scale[2]], shift)
    }, back |seed: Square<T, M, 4>, times| {
        let (axes, (mut of_axes, of_shift), mut of_scale) = (matrix_of(q), blocks(seed), scale);
        for at in 0..3 {
            (of_scale.0[at], of_axes[at]) = (of_axes[at].dot_with(axes[at], times), of_axes[at].by(scale[at], times));
        }
        (of_scale, pull_matrix_of(q, of_axes, times), of_shift)
    };
    /// The quaternion for Euler angles.
    Euler(roll: Number<T, M>, pitch: Number<T, M>, yaw: Number<T, M>) = euler([roll, pitch, yaw]);
    /// The matrix for them.
    EulerMatrix(roll: Number<T, M>, pitch: Number<T, M>, yaw: Number<T, M>) = {
        let (roll, pitch, yaw) = (Z::cis(roll), Z::cis(pitch), Z::cis(yaw));
        columns(#[cfg_attr(not(debug_assertions), inline(always))] |v| spun(spun(spun(v, 0, roll), 1, pitch), 2, yaw))
    };

    /// A rotation from its shortest description.
    Generate[K: Generated<D, N>; D, N](v: V<T, M, N>) = K::generate(v),
        back |seed: K::Of<T, M>, times| (K::pull_generated(v, seed, times),);
    /// A vector after a rotation.
    Rotate[K: Turn<D>; D](turn: K::Of<T, M>, v: V<T, M, D>) = K::apply(turn, v),
        back |seed: V<T, M, D>, times| K::pull(turn, v, seed, times);
    /// A vector before a rotation.
    Unrotate[K: Turn<D>; D](turn: K::Of<T, M>, v: V<T, M, D>) = K::apply(K::invert(turn), v), back |seed: V<T, M, D>, times| {
        let (of_inverse, of_v) = K::pull(K::invert(turn), v, seed, times);
        (K::invert(of_inverse), of_v)
    };
    /// One rotation after another.
    Compose[K: Turn<D>; D](outer: K::Of<T, M>, inner: K::Of<T, M>) = K::compose(outer, inner),
        back |seed: K::Of<T, M>, times| K::pull_composed(outer, inner, seed, times);
    /// One rotation after another's inverse.
    Divide[K: Turn<D>; D](outer: K::Of<T, M>, inner: K::Of<T, M>) = K::compose(outer, K::invert(inner)),
        back |seed: K::Of<T, M>, times| {
            let (of_outer, of_inverse) = K::pull_composed(outer, K::invert(inner), seed, times);
            (of_outer, K::invert(of_inverse))
        };
    /// The rotation that leads from one to another.
    Between[K: Turn<D>; D](from: K::Of<T, M>, to: K::Of<T, M>) = K::compose(to, K::invert(from)),
        back |seed: K::Of<T, M>, times| {
            let (of_to, of_inverse) = K::pull_composed(to, K::invert(from), seed, times);
            (K::invert(of_inverse), of_to)
        };
    /// The inverse of a rotation.
    Invert[K: Turn<D>; D](turn: K::Of<T, M>) = K::invert(turn), back |seed: K::Of<T, M>, _| (K::invert(seed),);
    /// The matrix with `H` rows of a rotation.
    TurnMatrix[K: Turn<D>; D, H](turn: K::Of<T, M>) = affine::<T, M, D, H>(K::matrix(turn), V::ZERO),
        back |seed: Square<T, M, H>, times| (K::pull_matrix(turn, blocks(seed).0, times),);
    /// The matrix with `H` rows for an angle in the plane.
    PlaneMatrix[; H](angle: V<T, M, 1>) = affine::<T, M, 2, H>(Phasor::matrix(Phasor::generate(angle)), V::ZERO);
}
