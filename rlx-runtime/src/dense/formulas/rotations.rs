//! Quaternions, rotations and isometries.
//!
//! Crates agree on these only where a quaternion has unit length and a matrix is orthogonal. Each formula follows its
//! own crate off that surface too, since a gradient has a part that leaves it. Where a crate takes a shortcut at the
//! angle zero, the formula is that of the smooth function.

use core::ops::Mul;

use super::complex::Z;
use super::guards::Multiplies;
use super::smooth::{Part, smooth};
use super::vector::V;
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::tangent::Real;

/// The vector part, and then the scalar.
pub(super) type Q<T, M> = V<T, M, 4>;
type Square<T, M, const D: usize> = [V<T, M, D>; D];

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn parts<T: Real, M: Mode>(q: Q<T, M>) -> (V<T, M, 3>, Number<T, M>) {
    (q.resized(), q[3])
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn hamilton<T: Real, M: Mode>(p: Q<T, M>, q: Q<T, M>) -> Q<T, M> {
    hamilton_with(p, q, Number::mul)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn hamilton_with<T: Real, M: Mode>(p: Q<T, M>, q: Q<T, M>, times: impl Multiplies<T, M>) -> Q<T, M> {
    let ((u, a), (v, b)) = (parts(p), parts(q));
    let vector = V::from_fn(|at| times(a, v[at]) + times(u[at], b)) + u.cross_with(v, times);
    vector.extended(times(a, b) - (times(u[0], v[0]) + times(u[1], v[1]) + times(u[2], v[2])))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn conjugate<T: Real, M: Mode>(q: Q<T, M>) -> Q<T, M> {
    (-parts(q).0).extended(q[3])
}

/// `q v q*`, which also scales by the squared length.
#[cfg_attr(not(debug_assertions), inline(always))]
fn sandwich<T: Real, M: Mode>(q: Q<T, M>, v: V<T, M, 3>) -> V<T, M, 3> {
    let (u, w) = parts(q);
    v * (w * w - u.dot(u)) + (u * v.dot(u) + u.cross(v) * w) * 2.0
}

/// The reverse of `v * scale + (u * v.dot(u) + u.cross(v) * w) * 2.0`, where `u` and `w` are the parts of `q`.
/// `slopes` is half the gradient of `scale`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_turned<T: Real, M: Mode>(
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

#[cfg_attr(not(debug_assertions), inline(always))]
fn columns<T: Real, M: Mode, const D: usize>(map: impl Fn(V<T, M, D>) -> V<T, M, D>) -> Square<T, M, D> {
    let mut columns = [V::axis(0); D];
    for (axis, column) in columns.iter_mut().enumerate() {
        *column = map(V::axis(axis));
    }
    columns
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn about<T: Real, M: Mode>(axis: V<T, M, 3>, angle: Number<T, M>) -> Q<T, M> {
    (axis * (angle * 0.5).sin()).extended((angle * 0.5).cos())
}

/// A power series in `x`, from the ratio of each coefficient to the one before.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn series<T: Real, M: Mode>(x: Number<T, M>, ratio: impl Fn(f64) -> Number<T, M>) -> Number<T, M> {
    (1..12).rev().fold(Number::literal(1.0), |rest, term| rest * x * ratio(f64::from(term)) + 1.0)
}

/// The rotation about `v` by its length.
#[cfg_attr(not(debug_assertions), inline(always))]
fn exponential<T: Real, M: Mode>(v: V<T, M, 3>) -> Q<T, M> {
    let (half, squared) = (v * 0.5, v.dot(v) * 0.25);
    if squared < 0.25 {
        let [sinc, cos] =
            [1.0, -1.0].map(|side| series(squared, |k| Number::literal(-1.0 / (2.0 * k * (2.0 * k + side)))));
        return (half * sinc).extended(cos);
    }
    let angle = squared.sqrt();
    (half * (angle.sin() / angle)).extended(angle.cos())
}

/// Roll about x, then pitch about y, then yaw about z.
#[cfg_attr(not(debug_assertions), inline(always))]
fn euler<T: Real, M: Mode>(angles: [Number<T, M>; 3]) -> Q<T, M> {
    let [roll, pitch, yaw] = [0, 1, 2].map(|axis| about(V::axis(axis), angles[axis]));
    hamilton(yaw, hamilton(pitch, roll))
}

/// A way to hold a rotation in `D` dimensions, with nalgebra's arithmetic.
pub trait Turn<const D: usize>: Copy + Default + 'static {
    /// Its numbers.
    type Of<T: Real, M: Mode>: Part<T, M>;

    /// The rotated vector.
    fn apply<T: Real, M: Mode>(turn: Self::Of<T, M>, v: V<T, M, D>) -> V<T, M, D>;
    /// The reverse of that.
    fn pull<T: Real, M: Mode>(
        turn: Self::Of<T, M>,
        v: V<T, M, D>,
        seed: V<T, M, D>,
        times: impl Multiplies<T, M>,
    ) -> (Self::Of<T, M>, V<T, M, D>);
    /// `outer` after `inner`.
    fn compose<T: Real, M: Mode>(outer: Self::Of<T, M>, inner: Self::Of<T, M>) -> Self::Of<T, M>;
    /// The way back.
    fn invert<T: Real, M: Mode>(turn: Self::Of<T, M>) -> Self::Of<T, M>;

    /// Its matrix.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matrix<T: Real, M: Mode>(turn: Self::Of<T, M>) -> Square<T, M, D> {
        columns(|v| Self::apply(turn, v))
    }
}

/// A [`Turn`] that can be made from the shortest description of a rotation, which has `N` numbers.
pub trait Generated<const D: usize, const N: usize>: Turn<D> {
    /// From an angle in the plane, or from an axis times its angle.
    fn generate<T: Real, M: Mode>(v: V<T, M, N>) -> Self::Of<T, M>;
}

macro_rules! turns {
    ($($(#[$doc:meta])* $name:ident [$($generics:tt)*] in $dimension:tt = $of:ty {
        apply |$turn:ident, $v:ident| $apply:expr;
        back |$seed:ident, $times:ident| $adjoints:expr;
        compose |$outer:ident, $inner:ident| $compose:expr;
        invert |$own:ident| $invert:expr;
        $(matrix |$whole:ident| $matrix:expr;)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl<$($generics)*> Turn<$dimension> for $name {
            type Of<T: Real, M: Mode> = $of;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply<T: Real, M: Mode>($turn: $of, $v: V<T, M, $dimension>) -> V<T, M, $dimension> {
                $apply
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pull<T: Real, M: Mode>(
                $turn: $of,
                $v: V<T, M, $dimension>,
                $seed: V<T, M, $dimension>,
                $times: impl Multiplies<T, M>,
            ) -> ($of, V<T, M, $dimension>) {
                $adjoints
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn compose<T: Real, M: Mode>($outer: $of, $inner: $of) -> $of {
                $compose
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn invert<T: Real, M: Mode>($own: $of) -> $of {
                $invert
            }

            $(#[cfg_attr(not(debug_assertions), inline(always))]
            fn matrix<T: Real, M: Mode>($whole: $of) -> Square<T, M, $dimension> {
                $matrix
            })?
        }
    )*};
}

turns! {
    /// A unit complex number.
    Phasor [] in 2 = Z<T, M> {
        apply |z, v| z.times(v);
        back |seed, times| (seed.times_with(v.conj(), times), seed.times_with(z.conj(), times));
        compose |outer, inner| outer.times(inner);
        invert |z| z.conj();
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
        compose |outer, inner| hamilton(outer, inner);
        invert |q| conjugate(q);
        matrix |q| columns(|v| sandwich(q, v));
    }

    /// A matrix.
    Orthogonal [const D: usize] in D = Square<T, M, D> {
        apply |m, v| v.through(m);
        back |seed, times| (v.0.map(|entry| seed.by(entry, times)), V::from_fn(|at| seed.dot_with(m[at], times)));
        compose |outer, inner| inner.map(|column| column.through(outer));
        invert |m| core::array::from_fn(|row| V::from_fn(|col| m[col][row]));
        matrix |m| m;
    }
}

macro_rules! generated {
    ($($turn:ident, $dimension:literal, $len:literal = |$v:ident| $generated:expr;)*) => {$(
        impl Generated<$dimension, $len> for $turn {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn generate<T: Real, M: Mode>($v: V<T, M, $len>) -> <Self as Turn<$dimension>>::Of<T, M> {
                $generated
            }
        }
    )*};
}

generated! {
    Phasor, 2, 1 = |angle| Z::cis(angle[0]);
    Versor, 3, 3 = |v| exponential(v);
    Orthogonal, 2, 1 = |angle| Phasor::matrix(Phasor::generate(angle));
    Orthogonal, 3, 3 = |v| Versor::matrix(exponential(v));
}

/// A rotation, and then a translation.
type Pose<K, T, M, const D: usize> = (<K as Turn<D>>::Of<T, M>, V<T, M, D>);

#[cfg_attr(not(debug_assertions), inline(always))]
fn after<K: Turn<D>, T: Real, M: Mode, const D: usize>(
    outer: Pose<K, T, M, D>,
    inner: Pose<K, T, M, D>,
) -> Pose<K, T, M, D> {
    (K::compose(outer.0, inner.0), outer.1 + K::apply(outer.0, inner.1))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn undone<K: Turn<D>, T: Real, M: Mode, const D: usize>((turn, shift): Pose<K, T, M, D>) -> Pose<K, T, M, D> {
    (K::invert(turn), -K::apply(K::invert(turn), shift))
}

/// The homogeneous matrix, up to constants.
#[cfg_attr(not(debug_assertions), inline(always))]
fn affine<T: Real, M: Mode, const D: usize, const H: usize>(
    linear: Square<T, M, D>,
    shift: V<T, M, D>,
) -> Square<T, M, H> {
    core::array::from_fn(|col| linear.get(col).unwrap_or(&shift).resized())
}

/// The matrix of a rotation about an axis.
#[cfg_attr(not(debug_assertions), inline(always))]
fn rodrigues<T: Real, M: Mode>(axis: V<T, M, 3>, angle: Number<T, M>) -> Square<T, M, 3> {
    // `1 - cos` would cancel at a small angle.
    let (sin, cos, half) = (angle.sin(), angle.cos(), (angle * 0.5).sin());
    columns(|v| v * cos + axis * (axis.dot(v) * half * half * 2.0) + axis.cross(v) * sin)
}

/// `v` after the rotation `turn` about a coordinate axis.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spun<T: Real, M: Mode>(mut v: V<T, M, 3>, axis: usize, turn: Z<T, M>) -> V<T, M, 3> {
    let (first, second) = ((axis + 1) % 3, (axis + 2) % 3);
    [v.0[first], v.0[second]] = turn.times(V([v[first], v[second]])).0;
    v
}

smooth! {
    /// The product of quaternions.
    Hamilton(p: Q<T, M>, q: Q<T, M>) = hamilton(p, q), back |seed: Q<T, M>, times| (
        hamilton_with(seed, conjugate(q), times),
        hamilton_with(conjugate(p), seed, |slope, change| times(change, slope))
    );
    /// The conjugate of a quaternion.
    Conjugate(q: Q<T, M>) = conjugate(q);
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
    About(axis: V<T, M, 3>, angle: Number<T, M>) = about(axis, angle);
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
    MatrixOf[; H](q: Q<T, M>) = affine::<T, M, 3, H>(columns(|v| Versor::apply(q, v)), V::ZERO);
    /// The same with a translation.
    MatrixOfPose(q: Q<T, M>, shift: V<T, M, 3>) = affine::<T, M, 3, 4>(columns(|v| Versor::apply(q, v)), shift);
    /// The same after a scaling.
    MatrixOfScaledPose(scale: V<T, M, 3>, q: Q<T, M>, shift: V<T, M, 3>) =
        affine::<T, M, 3, 4>(columns(|v| Versor::apply(q, v * v.dot(scale))), shift);
    /// The quaternion for Euler angles.
    Euler(roll: Number<T, M>, pitch: Number<T, M>, yaw: Number<T, M>) = euler([roll, pitch, yaw]);
    /// The matrix for them.
    EulerMatrix(roll: Number<T, M>, pitch: Number<T, M>, yaw: Number<T, M>) = {
        let [roll, pitch, yaw] = [roll, pitch, yaw].map(Z::cis);
        columns(|v| spun(spun(spun(v, 0, roll), 1, pitch), 2, yaw))
    };

    /// A rotation from its shortest description.
    Generate[K: Generated<D, N>; D, N](v: V<T, M, N>) = K::generate(v);
    /// A vector after a rotation.
    Rotate[K: Turn<D>; D](turn: K::Of<T, M>, v: V<T, M, D>) = K::apply(turn, v),
        back |seed: V<T, M, D>, times| K::pull(turn, v, seed, times);
    /// A vector before a rotation.
    Unrotate[K: Turn<D>; D](turn: K::Of<T, M>, v: V<T, M, D>) = K::apply(K::invert(turn), v);
    /// One rotation after another.
    Compose[K: Turn<D>; D](outer: K::Of<T, M>, inner: K::Of<T, M>) = K::compose(outer, inner);
    /// One rotation after another's inverse.
    Divide[K: Turn<D>; D](outer: K::Of<T, M>, inner: K::Of<T, M>) = K::compose(outer, K::invert(inner));
    /// The rotation that leads from one to another.
    Between[K: Turn<D>; D](from: K::Of<T, M>, to: K::Of<T, M>) = K::compose(to, K::invert(from));
    /// The inverse of a rotation.
    Invert[K: Turn<D>; D](turn: K::Of<T, M>) = K::invert(turn);
    /// The matrix with `H` rows of a rotation.
    TurnMatrix[K: Turn<D>; D, H](turn: K::Of<T, M>) = affine::<T, M, D, H>(K::matrix(turn), V::ZERO);
    /// The matrix with `H` rows for an angle in the plane.
    PlaneMatrix[; H](angle: V<T, M, 1>) = affine::<T, M, 2, H>(Phasor::matrix(Phasor::generate(angle)), V::ZERO);

    /// An isometry from a translation and the shortest description of a rotation.
    GeneratePose[K: Generated<D, N>; D, N](shift: V<T, M, D>, v: V<T, M, N>) = (K::generate(v), shift);
    /// A point after an isometry.
    MovePoint[K: Turn<D>; D](pose: Pose<K, T, M, D>, point: V<T, M, D>) = K::apply(pose.0, point) + pose.1,
        back |seed: V<T, M, D>, times| {
            let (turn, point) = K::pull(pose.0, point, seed, times);
            ((turn, seed), point)
        };
    /// A point before an isometry.
    UnmovePoint[K: Turn<D>; D](pose: Pose<K, T, M, D>, point: V<T, M, D>) = K::apply(K::invert(pose.0), point - pose.1);
    /// One isometry after another.
    ComposePoses[K: Turn<D>; D](outer: Pose<K, T, M, D>, inner: Pose<K, T, M, D>) = after::<K, T, M, D>(outer, inner);
    /// One isometry after another's inverse.
    DividePoses[K: Turn<D>; D](outer: Pose<K, T, M, D>, inner: Pose<K, T, M, D>) =
        after::<K, T, M, D>(outer, undone::<K, T, M, D>(inner));
    /// One isometry's inverse after another.
    RelativePose[K: Turn<D>; D](outer: Pose<K, T, M, D>, inner: Pose<K, T, M, D>) = {
        let back = K::invert(outer.0);
        (K::compose(back, inner.0), K::apply(back, inner.1 - outer.1))
    };
    /// The inverse of an isometry.
    InvertPose[K: Turn<D>; D](pose: Pose<K, T, M, D>) = undone::<K, T, M, D>(pose);
    /// An isometry after a rotation.
    PoseAfterTurn[K: Turn<D>; D](pose: Pose<K, T, M, D>, turn: K::Of<T, M>) = (K::compose(pose.0, turn), pose.1);
    /// A rotation after an isometry.
    TurnAfterPose[K: Turn<D>; D](turn: K::Of<T, M>, pose: Pose<K, T, M, D>) = (K::compose(turn, pose.0), K::apply(turn, pose.1));
    /// An isometry after a translation.
    PoseAfterShift[K: Turn<D>; D](pose: Pose<K, T, M, D>, shift: V<T, M, D>) = (pose.0, pose.1 + K::apply(pose.0, shift));
    /// A translation after an isometry.
    ShiftAfterPose[K: Turn<D>; D](shift: V<T, M, D>, pose: Pose<K, T, M, D>) = (pose.0, pose.1 + shift);
    /// A rotation after a translation.
    TurnAfterShift[K: Turn<D>; D](turn: K::Of<T, M>, shift: V<T, M, D>) = (turn, K::apply(turn, shift));
    /// The homogeneous matrix of an isometry.
    PoseMatrix[K: Turn<D>; D, H](pose: Pose<K, T, M, D>) = affine::<T, M, D, H>(K::matrix(pose.0), pose.1);
}
