//! Euler angles in any order, affine maps and other conveniences, as glam has them.

use super::angles::{short_angle, spherical_weight};
use super::complex::Z;
use super::frames::versor_of;
use super::guards::Multiplies;
use super::parts::from_fn;
use super::rotations::{Q, Square, about, affine, conjugate, hamilton, matrix_of, parts};
use super::smooth::smooth;
use super::vector::V;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// The axes of three rotations, of which each turns with those before it.
#[derive(Clone, Copy, Default)]
pub struct Sequence {
    axes: [usize; 3],
    /// Whether the angles are listed from the last to the first, as they are for axes that stay fixed.
    is_reversed: bool,
}

impl Sequence {
    /// That with a `name` such as `ZYX`, or `ZYXEx` for fixed axes.
    pub(crate) const fn named(name: &str) -> Self {
        let &[a, b, c, ref rest @ ..] = name.as_bytes() else { panic!("a sequence has three axes") };
        let (first, last) = if rest.is_empty() { (a, c) } else { (c, a) };
        Self {
            axes: [(first - b'X') as usize, (b - b'X') as usize, (last - b'X') as usize],
            is_reversed: !rest.is_empty(),
        }
    }

    fn ordered<X>(self, [a, b, c]: [X; 3]) -> [X; 3] {
        if self.is_reversed { [c, b, a] } else { [a, b, c] }
    }

    fn versor<T: Floating, M: Mode>(self, angles: [Number<T, M>; 3]) -> Q<T, M> {
        let angles = self.ordered(angles);
        let [a, b, c] = [0, 1, 2].map(|at| about(V::axis(self.axes[at]), angles[at]));
        hamilton(a, hamilton(b, c))
    }

    /// The angles of a matrix. At a pole the first takes the whole turn, and the others are constants.
    fn angles<T: Floating, M: Mode>(self, m: Square<T, M, 3>) -> [Number<T, M>; 3] {
        let [i, j, last] = self.axes;
        let (k, sign) = (3 - i - j, if j == (i + 1) % 3 { -1.0 } else { 1.0 });
        let across = if last == i { m[i][j].hypot(m[i][k]) } else { m[i][i].hypot(m[j][i]) };
        let angles = match last == i {
            _ if across.value <= T::epsilon() * T::nearest_to_f64(16.0) => {
                [(-m[j][k]).atan2(m[j][j]), Number::NEUTRAL, Number::NEUTRAL]
            }
            true => [m[i][j].atan2(m[i][k]), across.atan2(m[i][i]), m[j][i].atan2(-m[k][i])],
            false => [m[k][j].atan2(m[k][k]), (-m[k][i]).atan2(across), m[j][i].atan2(m[i][i])],
        };
        self.ordered(angles.map(|angle| angle * sign))
    }
}

fn corner<T: Floating, M: Mode, const H: usize>(m: Square<T, M, H>) -> Square<T, M, 3> {
    from_fn(|at| m[at / 3][at % 3])
}

fn quaternion_of<T: Floating, M: Mode>(m: Square<T, M, 3>) -> Q<T, M> {
    let [x, y, z] = [0, 1, 2].map(|at| m[at][at].value);
    versor_of(m, if z <= T::zero() { usize::from(y - x > T::zero()) } else { 2 + usize::from(y + x > T::zero()) })
}

fn orthonormal<T: Floating, M: Mode>(v: V<T, M, 3>) -> V<T, M, 3> {
    let sign = Number::constant(v[2].value.signum());
    let scale = -v[1] / (sign + v[2]);
    V([v[0] * scale, sign + v[1] * scale, -v[1]])
}

fn orthogonal<T: Floating, M: Mode>(v: V<T, M, 3>) -> V<T, M, 3> {
    let zero = Number::literal(0.0);
    if v[0].value.abs() > v[1].value.abs() { V([-v[2], zero, v[0]]) } else { V([zero, v[2], -v[1]]) }
}

/// An affine map: its matrix, and then its translation.
type Map<T, M, const D: usize> = (Square<T, M, D>, V<T, M, D>);

fn inverted<T: Floating, M: Mode, const D: usize>(inverse: Square<T, M, D>, shift: V<T, M, D>) -> Map<T, M, D> {
    (inverse, -shift.through(inverse))
}

fn plane_map<T: Floating, M: Mode>(scale: V<T, M, 2>, angle: Number<T, M>) -> Square<T, M, 2> {
    let z = Z::cis(angle);
    [z * scale[0], V([-z[1], z[0]]) * scale[1]]
}

smooth! {
    /// The quaternion for Euler angles.
    EulerVersor{sequence: Sequence}(a: Number<T, M>, b: Number<T, M>, c: Number<T, M>) = sequence.versor([a, b, c]);
    /// The matrix for them.
    EulerBasis{sequence: Sequence}(a: Number<T, M>, b: Number<T, M>, c: Number<T, M>) = matrix_of(sequence.versor([a, b, c]));
    /// The same with four rows.
    EulerTransform{sequence: Sequence}(a: Number<T, M>, b: Number<T, M>, c: Number<T, M>) =
        affine::<T, M, 3, 4>(matrix_of(sequence.versor([a, b, c])), V::ZERO);
    /// The Euler angles of a quaternion.
    AnglesOfVersor{sequence: Sequence}(q: Q<T, M>) = sequence.angles(matrix_of(q));
    /// Those of a matrix.
    AnglesOfBasis{sequence: Sequence}(m: Square<T, M, 3>) = sequence.angles(m);
    /// Those of a matrix with four rows.
    AnglesOfTransform{sequence: Sequence}(m: Square<T, M, 4>) = sequence.angles(corner(m));

    /// The quaternion of a matrix with `H` rows.
    VersorOfBasis[; H](m: Square<T, M, H>) = quaternion_of(corner(m));
    /// The same from its columns.
    VersorOfAxes(x: V<T, M, 3>, y: V<T, M, 3>, z: V<T, M, 3>) = quaternion_of([x, y, z]);
    /// The shortest rotation between unit vectors. It is half a turn about some axis if they are opposite.
    RotationArc(from: V<T, M, 3>, to: V<T, M, 3>) = match from.dot(to).value < T::epsilon() + T::epsilon() - T::one() {
        true => orthonormal(from).resized(),
        false => from.cross(to).extended(from.dot(to) + 1.0).normalised(),
    };
    /// The axis and the angle of a quaternion. Without an axis they are constants.
    AxisAngleOfVersor(q: Q<T, M>) = {
        let (u, w) = parts(q);
        if u.length() < 1e-8 { V::ZERO } else { u.normalised().extended(u.length().atan2(w) * 2.0) }
    };
    /// The angle between unit quaternions. Where the arc cosine has lost half its digits, it comes from their quotient.
    AngleBetweenVersors(p: Q<T, M>, q: Q<T, M>) = match T::one() - p.dot(q).value.abs() < T::epsilon().sqrt() {
        true => short_angle(hamilton(q, conjugate(p))),
        false => p.dot(q).abs().acos() * 2.0,
    };

    /// Spherical interpolation of vectors, with lengths that go along a line.
    VectorSlerp(from: V<T, M, 3>, to: V<T, M, 3>, share: Number<T, M>) = {
        let (length, start, end) = (from.length() * (1.0 - share) + to.length() * share, from.normalised(), to.normalised());
        match start.dot(end) {
            cos if cos.value.abs() < T::nearest_to_f64(1.0 - 3e-7) => {
                (start * spherical_weight(cos, 1.0 - share) + end * spherical_weight(cos, share)) * length
            }
            cos if cos < 0.0 => {
                let (axis, turn) = (orthogonal(from).normalised(), Z::cis(share * core::f64::consts::PI));
                (start * turn[0] + axis.cross(start) * turn[1]) * length
            }
            _ => from * (1.0 - share) + to * share,
        }
    };
    /// A point after a step of at most some length towards another.
    MovedTowards[; D](from: V<T, M, D>, to: V<T, M, D>, step: Number<T, M>) = match (to - from).length() {
        gap if gap.value <= step.value || gap <= 1e-4 => to,
        _ => from + (to - from).normalised() * step,
    };
    /// A vector's direction, or another vector if it has none.
    DirectionOr[; D](v: V<T, M, D>, fallback: V<T, M, D>) = match v.dot(v).value.sqrt().recip() {
        scale if scale.is_finite() && scale > T::zero() => v.normalised(),
        _ => fallback,
    };
    /// Each number, clamped between zero and one.
    Saturated[; D](v: V<T, M, D>) = V::<T, M, D>::from_fn(|at| v[at].clamp(Number::literal(0.0), Number::literal(1.0)));
    /// The cubic step between two edges.
    Smoothstep[; D](v: V<T, M, D>, low: V<T, M, D>, high: V<T, M, D>) = V::<T, M, D>::from_fn(|at| {
        let t = ((v[at] - low[at]) / (high[at] - low[at])).clamp(Number::literal(0.0), Number::literal(1.0));
        t * t * (3.0 - 2.0 * t)
    });
    /// A vector in the plane after a rotation.
    TurnedBy(v: Z<T, M>, angle: Number<T, M>) = v.times(Z::cis(angle));
    /// Some vector across this one.
    AnyOrthogonal(v: V<T, M, 3>) = orthogonal(v);
    /// Some unit vector across this one.
    AnyOrthonormal(v: V<T, M, 3>) = orthonormal(v);

    /// A point after an affine map.
    AffinePoint[; D](map: Map<T, M, D>, point: V<T, M, D>) = point.through(map.0) + map.1,
        back |seed: V<T, M, D>, times| {
            let (of_matrix, of_point) = point.pull_through(map.0, seed, times);
            ((of_matrix, seed), of_point)
        };
    /// A vector after an affine map.
    AffineVector[; D](map: Map<T, M, D>, v: V<T, M, D>) = v.through(map.0);
    /// One affine map after another.
    ComposeMaps[; D](outer: Map<T, M, D>, inner: Map<T, M, D>) =
        (inner.0.map(|column| column.through(outer.0)), inner.1.through(outer.0) + outer.1);
    /// The inverse of an affine map in the plane.
    InvertPlaneMap(map: Map<T, M, 2>) = {
        let [V([a, c]), V([b, d])] = map.0;
        inverted([V([d, -c]), V([-b, a])].map(|column| column / (a * d - b * c)), map.1)
    };
    /// That of one in space.
    InvertSpaceMap(map: Map<T, M, 3>) = {
        let [x, y, z] = map.0;
        let rows = [y.cross(z), z.cross(x), x.cross(y)].map(|row| row / x.dot(y.cross(z)));
        inverted(from_fn(|at| rows[at % 3][at / 3]), map.1)
    };
    /// An affine map from a rotation and a translation.
    RigidMap(q: Q<T, M>, shift: V<T, M, 3>) = (matrix_of(q), shift);
    /// The same after a scaling.
    ScaledMap(scale: V<T, M, 3>, q: Q<T, M>, shift: V<T, M, 3>) = {
        let [x, y, z] = matrix_of(q);
        ([x * scale[0], y * scale[1], z * scale[2]], shift)
    };
    /// A rotation in the plane after a scaling.
    ScaledTurn(scale: V<T, M, 2>, angle: Number<T, M>) = plane_map(scale, angle);
    /// An affine map in the plane from a rotation and a translation.
    RigidPlaneMap(angle: Number<T, M>, shift: V<T, M, 2>) = (plane_map(V([Number::literal(1.0); 2]), angle), shift);
    /// The same after a scaling, with `H` rows.
    ScaledPlaneMap[; H](scale: V<T, M, 2>, angle: Number<T, M>, shift: V<T, M, 2>) = {
        let [x, y] = plane_map(scale, angle);
        [x, y, shift].map(V::resized::<H>)
    };
    /// The homogeneous matrix of a linear map and a translation.
    Homogeneous(linear: Square<T, M, 3>, shift: V<T, M, 3>) = affine::<T, M, 3, 4>(linear, shift);
}
