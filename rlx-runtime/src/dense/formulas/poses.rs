//! Isometries, with nalgebra's arithmetic.

use super::guards::Multiplies;
use super::parts::Part;
use super::rotations::{Generated, Square, Turn, affine, blocks};
use super::smooth::smooth;
use super::vector::V;
use crate::scalar::mode::Mode;
use crate::tangent::Floating;

/// A rotation, and then a translation.
pub(super) type Pose<K, T, M, const D: usize> = (<K as Turn<D>>::Of<T, M>, V<T, M, D>);

#[cfg_attr(not(debug_assertions), inline(always))]
fn after<K: Turn<D>, T: Floating, M: Mode, const D: usize>(
    outer: Pose<K, T, M, D>,
    inner: Pose<K, T, M, D>,
) -> Pose<K, T, M, D> {
    (K::compose(outer.0, inner.0), outer.1 + K::apply(outer.0, inner.1))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn undone<K: Turn<D>, T: Floating, M: Mode, const D: usize>((turn, shift): Pose<K, T, M, D>) -> Pose<K, T, M, D> {
    (K::invert(turn), -K::apply(K::invert(turn), shift))
}

/// The reverse of [`after`].
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_after<K: Turn<D>, T: Floating, M: Mode, const D: usize>(
    (outer, inner): (Pose<K, T, M, D>, Pose<K, T, M, D>),
    seed: Pose<K, T, M, D>,
    times: impl Multiplies<T, M>,
) -> (Pose<K, T, M, D>, Pose<K, T, M, D>) {
    let (of_outer, of_inner) = K::pull_composed(outer.0, inner.0, seed.0, times);
    let (of_turn, of_shift) = K::pull(outer.0, inner.1, seed.1, times);
    ((of_outer.plus(of_turn), seed.1), (of_inner, of_shift))
}

/// The reverse of [`undone`].
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_undone<K: Turn<D>, T: Floating, M: Mode, const D: usize>(
    (turn, shift): Pose<K, T, M, D>,
    seed: Pose<K, T, M, D>,
    times: impl Multiplies<T, M>,
) -> Pose<K, T, M, D> {
    let (of_inverse, of_shift) = K::pull(K::invert(turn), shift, -seed.1, times);
    (K::invert(seed.0.plus(of_inverse)), of_shift)
}

smooth! {
    /// An isometry from a translation and the shortest description of a rotation.
    GeneratePose[K: Generated<D, N>; D, N](shift: V<T, M, D>, v: V<T, M, N>) = (K::generate(v), shift),
        back |seed: Pose<K, T, M, D>, times| (seed.1, K::pull_generated(v, seed.0, times));
    /// A point after an isometry.
    MovePoint[K: Turn<D>; D](pose: Pose<K, T, M, D>, point: V<T, M, D>) = K::apply(pose.0, point) + pose.1,
        back |seed: V<T, M, D>, times| {
            let (of_turn, of_point) = K::pull(pose.0, point, seed, times);
            ((of_turn, seed), of_point)
        };
    /// A point before an isometry.
    UnmovePoint[K: Turn<D>; D](pose: Pose<K, T, M, D>, point: V<T, M, D>) = K::apply(K::invert(pose.0), point - pose.1),
        back |seed: V<T, M, D>, times| {
            let (of_inverse, of_point) = K::pull(K::invert(pose.0), point - pose.1, seed, times);
            ((K::invert(of_inverse), -of_point), of_point)
        };
    /// One isometry after another.
    ComposePoses[K: Turn<D>; D](outer: Pose<K, T, M, D>, inner: Pose<K, T, M, D>) = after::<K, T, M, D>(outer, inner),
        back |seed: Pose<K, T, M, D>, times| pull_after::<K, T, M, D>((outer, inner), seed, times);
    /// One isometry after another's inverse.
    DividePoses[K: Turn<D>; D](outer: Pose<K, T, M, D>, inner: Pose<K, T, M, D>) =
        after::<K, T, M, D>(outer, undone::<K, T, M, D>(inner)),
        back |seed: Pose<K, T, M, D>, times| {
            let (of_outer, of_inverse) = pull_after::<K, T, M, D>((outer, undone::<K, T, M, D>(inner)), seed, times);
            (of_outer, pull_undone::<K, T, M, D>(inner, of_inverse, times))
        };
    /// One isometry's inverse after another.
    RelativePose[K: Turn<D>; D](outer: Pose<K, T, M, D>, inner: Pose<K, T, M, D>) = {
        let inverse = K::invert(outer.0);
        (K::compose(inverse, inner.0), K::apply(inverse, inner.1 - outer.1))
    }, back |seed: Pose<K, T, M, D>, times| {
        let operands = ((K::invert(outer.0), V::ZERO), (inner.0, inner.1 - outer.1));
        let ((of_inverse, _), of_inner) = pull_after::<K, T, M, D>(operands, seed, times);
        ((K::invert(of_inverse), -of_inner.1), of_inner)
    };
    /// The inverse of an isometry.
    InvertPose[K: Turn<D>; D](pose: Pose<K, T, M, D>) = undone::<K, T, M, D>(pose),
        back |seed: Pose<K, T, M, D>, times| (pull_undone::<K, T, M, D>(pose, seed, times),);
    /// An isometry after a rotation.
    PoseAfterTurn[K: Turn<D>; D](pose: Pose<K, T, M, D>, turn: K::Of<T, M>) = (K::compose(pose.0, turn), pose.1),
        back |seed: Pose<K, T, M, D>, times| {
            let (of_outer, of_turn) = K::pull_composed(pose.0, turn, seed.0, times);
            ((of_outer, seed.1), of_turn)
        };
    /// A rotation after an isometry.
    TurnAfterPose[K: Turn<D>; D](turn: K::Of<T, M>, pose: Pose<K, T, M, D>) = (K::compose(turn, pose.0), K::apply(turn, pose.1)),
        back |seed: Pose<K, T, M, D>, times| {
            let ((of_turn, _), of_pose) = pull_after::<K, T, M, D>(((turn, V::ZERO), pose), seed, times);
            (of_turn, of_pose)
        };
    /// An isometry after a translation.
    PoseAfterShift[K: Turn<D>; D](pose: Pose<K, T, M, D>, shift: V<T, M, D>) = (pose.0, pose.1 + K::apply(pose.0, shift)),
        back |seed: Pose<K, T, M, D>, times| {
            let (of_turn, of_shift) = K::pull(pose.0, shift, seed.1, times);
            ((seed.0.plus(of_turn), seed.1), of_shift)
        };
    /// A translation after an isometry.
    ShiftAfterPose[K: Turn<D>; D](shift: V<T, M, D>, pose: Pose<K, T, M, D>) = (pose.0, pose.1 + shift),
        back |seed: Pose<K, T, M, D>, _| (seed.1, seed);
    /// A rotation after a translation.
    TurnAfterShift[K: Turn<D>; D](turn: K::Of<T, M>, shift: V<T, M, D>) = (turn, K::apply(turn, shift)),
        back |seed: Pose<K, T, M, D>, times| {
            let (of_turn, of_shift) = K::pull(turn, shift, seed.1, times);
            (seed.0.plus(of_turn), of_shift)
        };
    /// The homogeneous matrix of an isometry.
    PoseMatrix[K: Turn<D>; D, H](pose: Pose<K, T, M, D>) = affine::<T, M, D, H>(K::matrix(pose.0), pose.1),
        back |seed: Square<T, M, H>, times| ((K::pull_matrix(pose.0, blocks(seed).0, times), blocks(seed).1),);
}
