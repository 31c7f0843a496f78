//! The angles of rotations and between vectors, and the interpolation of quaternions.

use super::rotations::{Q, Turn, conjugate, hamilton, parts, series};
use super::smooth::smooth;
use super::vector::V;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// The angle between two vectors. Unlike the arc cosine, this keeps its precision where they are nearly parallel.
#[cfg_attr(not(debug_assertions), inline(always))]
fn angle<T: Floating, M: Mode, const D: usize>(a: V<T, M, D>, b: V<T, M, D>) -> Number<T, M> {
    if a.dot(a) == 0.0 || b.dot(b) == 0.0 {
        return Number::NEUTRAL;
    }
    let (a, b) = (a.normalised(), b.normalised());
    chord(a, b).atan2(chord(a, -b)) * 2.0
}

/// The distance between two unit vectors. If they differ only by rounding, they are at its kink.
#[cfg_attr(not(debug_assertions), inline(always))]
fn chord<T: Floating, M: Mode, const D: usize>(a: V<T, M, D>, b: V<T, M, D>) -> Number<T, M> {
    let (gap, rounding) = (a - b, T::epsilon() * T::nearest_to_f64(4.0));
    let coincide = (0..D).all(|at| gap[at].value.abs() <= rounding * a[at].value.abs());
    if coincide { gap.changes() } else { gap }.length()
}

/// The angle of `q`, of at most half a turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn short_angle<T: Floating, M: Mode>(q: Q<T, M>) -> Number<T, M> {
    parts(q).0.length().atan2(q[3].abs()) * 2.0
}

/// The axis of `q`, times its angle from zero to a full turn. Where the axis is shorter than `least`, the crate returns
/// zero. At the angle zero that is a shortcut for the smooth function, and elsewhere a constant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn logarithm<T: Floating, M: Mode>(q: Q<T, M>, least: f64) -> V<T, M, 3> {
    let (u, w) = parts(q);
    let tangent = u / w;
    if w > 0.0 && tangent.dot(tangent) < 0.03 {
        return tangent * (series(tangent.dot(tangent), |k| (1.0 - 2.0 * k) / (2.0 * k + 1.0)) * 2.0);
    }
    let length = u.length();
    if length < least { V::ZERO } else { u.normalised() * (length.atan2(w) * 2.0) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn negated_if<T: Floating, M: Mode>(condition: bool, q: Q<T, M>) -> Q<T, M> {
    if condition { -q } else { q }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn blended<T: Floating, M: Mode>(from: Q<T, M>, to: Q<T, M>, share: Number<T, M>) -> Q<T, M> {
    (from * (1.0 - share) + to * share).normalised()
}

/// `sin(share θ) / sin θ`, from `cos θ`. At a small angle the slope of that quotient would cancel, and its series does not.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn spherical_weight<T: Floating, M: Mode>(cos: Number<T, M>, share: Number<T, M>) -> Number<T, M> {
    let haversine = (1.0 - cos) * 0.5;
    if haversine < 0.03 && haversine * share * share < 0.25 {
        return share * series(haversine, |k| (k - share) * (k + share) / (k * (k + 0.5)));
    }
    let angle = cos.acos();
    (angle * share).sin() / angle.sin()
}

smooth! {
    /// The angle between two vectors.
    Angle[; D](a: V<T, M, D>, b: V<T, M, D>) = angle(a, b);
    /// The signed angle from one vector to another, up to a constant.
    AngleTo(a: V<T, M, 2>, b: V<T, M, 2>) = b.arg() - a.arg();
    /// The angle of a rotation in the plane.
    PlaneAngle[K: Turn<2>;](turn: K::Of<T, M>) = K::matrix(turn)[0].arg();
    /// The angle of a quaternion.
    VersorAngle(q: Q<T, M>) = short_angle(q);
    /// The angle between two quaternions.
    VersorAngleTo(p: Q<T, M>, q: Q<T, M>) = short_angle(hamilton(q, conjugate(p)));
    /// The Euler angles of a rotation. At a pole, nalgebra puts the whole turn into the roll, and the others are constants.
    EulerAngles[K: Turn<3>;](turn: K::Of<T, M>) = {
        let [x, y, z] = K::matrix(turn);
        match (x[2].value.abs() < T::one(), x[2] < 0.0) {
            (true, _) => [y[2].atan2(z[2]), -x[2].asin(), x[1].atan2(x[0])],
            (false, true) => [y[0].atan2(z[0]), Number::NEUTRAL, Number::NEUTRAL],
            (false, false) => [-y[0].atan2(-z[0]), Number::NEUTRAL, Number::NEUTRAL],
        }
    };
    /// The axis times the angle of a quaternion, as glam has it.
    Logarithm(q: Q<T, M>) = logarithm(q, 1e-8);
    /// The same with an angle of at most half a turn, as nalgebra has it.
    ShortLogarithm(q: Q<T, M>) = logarithm(negated_if(q[3] < 0.0, q), 0.0);

    /// Linear interpolation, normalised. It may lead to the `opposite` of its target.
    Nlerp{opposite: bool}(from: Q<T, M>, to: Q<T, M>, share: Number<T, M>) = blended(from, negated_if(opposite, to), share);
    /// Spherical interpolation along the shorter way. glam's own `dot` product tells which branch it took.
    Slerp{dot: f64}(from: Q<T, M>, to: Q<T, M>, share: Number<T, M>) = {
        let to = negated_if(dot < 0.0, to);
        let cos = Number { value: T::nearest_to_f64(dot).abs(), ..from.dot(to) };
        match cos.value > T::one() - T::epsilon() {
            true => blended(from, to, share),
            false => from * spherical_weight(cos, 1.0 - share) + to * spherical_weight(cos, share),
        }
    };
}
