//! Rotations from matrices and directions, their axes and powers, and interpolation between them, as nalgebra has these.

use super::angles::{logarithm, negated_if, short_angle, spherical_weight};
use super::complex::Z;
use super::poses::Pose;
use super::rotations::{
    Generated, Orthogonal, Phasor, Q, Square, Turn, Versor, affine, exponential, hamilton, parts, series,
};
use super::smooth::{Function, Smooth, smooth};
use super::vector::V;
use super::{Corner, formula};
use crate::dense::reads::Operands;
use crate::dense::{Block, with_scratch};
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// The quaternion of a rotation matrix. Its number at `pivot` comes from the diagonal, and the others are divided by it.
pub(super) fn versor_of<T: Floating, M: Mode>(m: Square<T, M, 3>, pivot: usize) -> Q<T, M> {
    let (trace, skew) = (m[0][0] + m[1][1] + m[2][2], skew(m));
    // This is a row of the matrix `4 q qᵀ`.
    let row = V::from_fn(|at| match (at, pivot) {
        (3, 3) => trace + 1.0,
        (3, other) | (other, 3) => skew[other],
        _ if at == pivot => m[at][at] * 2.0 - trace + 1.0,
        _ => m[at][pivot] + m[pivot][at],
    });
    row / (row[pivot].sqrt() * 2.0)
}

/// The axis of a rotation matrix, times twice the sine of its angle.
fn skew<T: Floating, M: Mode>([x, y, z]: Square<T, M, 3>) -> V<T, M, 3> {
    V([y[2] - z[1], z[0] - x[2], x[1] - y[0]])
}

/// The cosine of a rotation matrix's angle, and whether that is so close to one that its arc cosine has lost half its digits.
fn cosine<T: Floating, M: Mode>(m: Square<T, M, 3>) -> (Number<T, M>, bool) {
    let cos = (m[0][0] + m[1][1] + m[2][2] - 1.0) * 0.5;
    (cos, T::one() - cos.value < T::epsilon().sqrt())
}

/// Spherical interpolation of unit vectors. Where they coincide, nalgebra takes a shortcut for this.
fn arc<T: Floating, M: Mode, const D: usize>(from: V<T, M, D>, to: V<T, M, D>, share: Number<T, M>) -> V<T, M, D> {
    let cos = from.dot(to);
    match cos.value > T::one() + T::epsilon().sqrt() || cos == -1.0 {
        true => from,
        false => from * spherical_weight(cos, 1.0 - share) + to * spherical_weight(cos, share),
    }
}

/// A way to hold a rotation in space.
pub trait Spatial: Turn<3> {
    /// That of a unit quaternion.
    fn of_versor<T: Floating, M: Mode>(q: Q<T, M>) -> Self::Of<T, M>;
    /// That of a matrix.
    fn of_matrix<T: Floating, M: Mode>(m: Square<T, M, 3>) -> Self::Of<T, M>;
    /// Its quaternion.
    fn versor<T: Floating, M: Mode>(turn: Self::Of<T, M>) -> Q<T, M>;
    /// A vector along its axis.
    fn axis<T: Floating, M: Mode>(turn: Self::Of<T, M>) -> V<T, M, 3>;
    /// Its angle, of at most half a turn.
    fn angle<T: Floating, M: Mode>(turn: Self::Of<T, M>) -> Number<T, M>;
    /// Its axis times its angle.
    fn logarithm<T: Floating, M: Mode>(turn: Self::Of<T, M>) -> V<T, M, 3>;
}

impl Spatial for Versor {
    fn of_versor<T: Floating, M: Mode>(q: Q<T, M>) -> Q<T, M> {
        q
    }

    fn of_matrix<T: Floating, M: Mode>(m: Square<T, M, 3>) -> Q<T, M> {
        let [x, y, z] = [0, 1, 2].map(|at| m[at][at].value);
        versor_of(
            m,
            [x + y + z > T::zero(), x > y && x > z, y > z].iter().position(|&it| it).map_or(2, |at| (at + 3) % 4),
        )
    }

    fn versor<T: Floating, M: Mode>(q: Q<T, M>) -> Q<T, M> {
        q
    }

    fn axis<T: Floating, M: Mode>(q: Q<T, M>) -> V<T, M, 3> {
        parts(negated_if(q[3] < 0.0, q)).0
    }

    fn angle<T: Floating, M: Mode>(q: Q<T, M>) -> Number<T, M> {
        short_angle(q)
    }

    fn logarithm<T: Floating, M: Mode>(q: Q<T, M>) -> V<T, M, 3> {
        logarithm(negated_if(q[3] < 0.0, q), 0.0)
    }
}

impl Spatial for Orthogonal {
    fn of_versor<T: Floating, M: Mode>(q: Q<T, M>) -> Square<T, M, 3> {
        Versor::matrix(q)
    }

    fn of_matrix<T: Floating, M: Mode>(m: Square<T, M, 3>) -> Square<T, M, 3> {
        m
    }

    fn versor<T: Floating, M: Mode>(m: Square<T, M, 3>) -> Q<T, M> {
        Versor::of_matrix(m)
    }

    fn axis<T: Floating, M: Mode>(m: Square<T, M, 3>) -> V<T, M, 3> {
        skew(m)
    }

    fn angle<T: Floating, M: Mode>(m: Square<T, M, 3>) -> Number<T, M> {
        match cosine(m) {
            (cos, true) => (skew(m).length() * 0.5).atan2(cos),
            (cos, false) => cos.acos(),
        }
    }

    fn logarithm<T: Floating, M: Mode>(m: Square<T, M, 3>) -> V<T, M, 3> {
        let (sines, (cos, is_small)) = (skew(m) * 0.5, cosine(m));
        if is_small {
            // The series of `asin(s) / s`.
            return sines
                * series(sines.dot(sines), |k| (2.0 * k - 1.0) * (2.0 * k - 1.0) / (2.0 * k * (2.0 * k + 1.0)));
        }
        if skew(m).length().value <= T::epsilon() { V::ZERO } else { sines.normalised() * cos.acos() }
    }
}

/// A way to hold a rotation that can be interpolated.
pub trait Interpolates<const D: usize>: Turn<D> {
    /// The rotation that is this `share` of the shorter way.
    fn slerp<T: Floating, M: Mode>(from: Self::Of<T, M>, to: Self::Of<T, M>, share: Number<T, M>) -> Self::Of<T, M>;
}

impl<K: Spatial> Interpolates<3> for K {
    fn slerp<T: Floating, M: Mode>(from: K::Of<T, M>, to: K::Of<T, M>, share: Number<T, M>) -> K::Of<T, M> {
        let (from, to) = (K::versor(from), K::versor(to));
        K::of_versor(arc(from, negated_if(from.dot(to) < 0.0, to), share))
    }
}

impl Interpolates<2> for Phasor {
    fn slerp<T: Floating, M: Mode>(from: Z<T, M>, to: Z<T, M>, share: Number<T, M>) -> Z<T, M> {
        from.times(Z::cis(to.times(from.conj()).arg() * share))
    }
}

impl Interpolates<2> for Orthogonal {
    fn slerp<T: Floating, M: Mode>(from: Square<T, M, 2>, to: Square<T, M, 2>, share: Number<T, M>) -> Square<T, M, 2> {
        Phasor::matrix(Phasor::slerp(from[0], to[0], share))
    }
}

/// The rotation that takes the z axis to `direction`, and the y axis as close to `up` as it can.
fn facing<K: Spatial, T: Floating, M: Mode>(direction: V<T, M, 3>, up: V<T, M, 3>) -> K::Of<T, M> {
    let z = direction.normalised();
    let x = up.cross(z).normalised();
    K::of_matrix([x, z.cross(x), z])
}

/// The view along `direction`, for which that is the z axis, or its opposite if it is `right_handed`.
fn looking<K: Spatial, T: Floating, M: Mode>(direction: V<T, M, 3>, up: V<T, M, 3>, right_handed: bool) -> K::Of<T, M> {
    K::invert(facing::<K, T, M>(if right_handed { -direction } else { direction }, up))
}

/// The shortest rotation from one direction to another. Without a direction it is a constant.
fn between<T: Floating, M: Mode>(from: V<T, M, 3>, to: V<T, M, 3>) -> Q<T, M> {
    if from.dot(from) == 0.0 || to.dot(to) == 0.0 {
        return V::axis(3);
    }
    let (from, to) = (from.normalised(), to.normalised());
    // This is `1 + cos`, which as such would cancel near half a turn.
    from.cross(to).extended((from + to).dot(from + to) * 0.5).normalised()
}

/// A vector after a homogeneous matrix, divided by the weight that it gets unless that is zero.
fn projected<T: Floating, M: Mode, const D: usize, const H: usize>(
    m: Square<T, M, H>,
    v: V<T, M, D>,
    weight: f64,
) -> V<T, M, D> {
    let image = V::<T, M, H>::from_fn(|at| if at < D { v[at] } else { Number::literal(weight) }).through(m);
    if image[D] == 0.0 { image.resized() } else { image.resized() / image[D] }
}

smooth! {
    /// A rotation from a matrix.
    OfMatrix[K: Spatial;](m: Square<T, M, 3>) = K::of_matrix(m);
    /// The unit axis of a rotation.
    Axis[K: Spatial;](turn: K::Of<T, M>) = K::axis(turn).normalised();
    /// That, and the angle.
    AxisAndAngle[K: Spatial;](turn: K::Of<T, M>) = (K::axis(turn).normalised(), K::angle(turn));
    /// The angle of a rotation.
    TurnAngle[K: Spatial;](turn: K::Of<T, M>) = K::angle(turn);
    /// The angle between two rotations.
    TurnAngleTo[K: Spatial;](from: K::Of<T, M>, to: K::Of<T, M>) = K::angle(K::compose(to, K::invert(from)));
    /// The same in the plane.
    PlaneAngleTo[K: Turn<2>;](from: K::Of<T, M>, to: K::Of<T, M>) = K::matrix(K::compose(to, K::invert(from)))[0].arg();
    /// The axis times the angle of a rotation.
    ScaledAxis[K: Spatial;](turn: K::Of<T, M>) = K::logarithm(turn);
    /// The rotation by a multiple of its angle.
    TurnPower[K: Spatial;](turn: K::Of<T, M>, power: Number<T, M>) = K::of_versor(exponential(K::logarithm(turn) * power));
    /// The same in the plane, as a matrix. Its first column is the complex number.
    PlanePower[K: Turn<2>;](turn: K::Of<T, M>, power: Number<T, M>) = Phasor::matrix(Z::cis(K::matrix(turn)[0].arg() * power));
    /// The shortest rotation from one direction to another.
    Aligning[K: Spatial;](from: V<T, M, 3>, to: V<T, M, 3>) = K::of_versor(between(from, to));
    /// A share of that.
    PartlyAligning[K: Spatial;](from: V<T, M, 3>, to: V<T, M, 3>, share: Number<T, M>) =
        K::of_versor(exponential(logarithm(between(from, to), 0.0) * share));
    /// [`Aligning`] in the plane, as a matrix.
    PlaneAligning(from: Z<T, M>, to: Z<T, M>) = match from.dot(from) == 0.0 || to.dot(to) == 0.0 {
        true => [V::ZERO; 2],
        false => Phasor::matrix(to.normalised().times(from.normalised().conj())),
    };
    /// The rotation that faces a direction.
    Facing[K: Spatial;](direction: V<T, M, 3>, up: V<T, M, 3>) = facing::<K, T, M>(direction, up);
    /// The view along a direction, which is right-handed if `HAND` is one.
    Looking[K: Spatial; HAND](direction: V<T, M, 3>, up: V<T, M, 3>) = looking::<K, T, M>(direction, up, HAND == 1);
    /// The pose at an eye that faces a target.
    FacingPose[K: Spatial;](eye: V<T, M, 3>, target: V<T, M, 3>, up: V<T, M, 3>) = (facing::<K, T, M>(target - eye, up), eye);
    /// The view from an eye.
    LookingPose[K: Spatial; HAND](eye: V<T, M, 3>, target: V<T, M, 3>, up: V<T, M, 3>) = {
        let turn = looking::<K, T, M>(target - eye, up, HAND == 1);
        (turn, K::apply(turn, -eye))
    };
    /// Its homogeneous matrix.
    LookingMatrix[; HAND](eye: V<T, M, 3>, target: V<T, M, 3>, up: V<T, M, 3>) = {
        let turn = looking::<Orthogonal, T, M>(target - eye, up, HAND == 1);
        affine::<T, M, 3, 4>(turn, (-eye).through(turn))
    };

    /// Spherical interpolation of unit vectors.
    Arc[; D](from: V<T, M, D>, to: V<T, M, D>, share: Number<T, M>) = arc(from, to, share);
    /// The same after both have been normalised.
    NormalisedArc[; D](from: V<T, M, D>, to: V<T, M, D>, share: Number<T, M>) = arc(from.normalised(), to.normalised(), share);
    /// Spherical interpolation of rotations.
    TurnSlerp[K: Interpolates<D>; D](from: K::Of<T, M>, to: K::Of<T, M>, share: Number<T, M>) = K::slerp(from, to, share);
    /// The same for isometries, whose translations go along a line.
    PoseSlerp[K: Interpolates<D>; D](from: Pose<K, T, M, D>, to: Pose<K, T, M, D>, share: Number<T, M>) =
        (K::slerp(from.0, to.0, share), from.1 * (1.0 - share) + to.1 * share);
    /// The isometry that only turns, from the shortest description of its rotation.
    TurningPose[K: Generated<D, N>; D, N](free: V<T, M, N>) = (K::generate(free), V::<T, M, D>::ZERO);
    /// A point before a translation.
    Unshifted[; D](shift: V<T, M, D>, point: V<T, M, D>) = point - shift;
    /// An isometry, and then a translation.
    Shifted[K: Turn<D>; D](pose: Pose<K, T, M, D>, shift: V<T, M, D>) = (pose.0, pose.1 + shift);
    /// An isometry, and then a rotation about the origin.
    Turned[K: Turn<D>; D](pose: Pose<K, T, M, D>, turn: K::Of<T, M>) = (K::compose(turn, pose.0), K::apply(turn, pose.1));
    /// An isometry, and then a rotation about its own position.
    TurnedInPlace[K: Turn<D>; D](pose: Pose<K, T, M, D>, turn: K::Of<T, M>) = (K::compose(turn, pose.0), pose.1);

    /// The exponential of a quaternion.
    QuaternionExp(q: Q<T, M>) = exponential(parts(q).0 * 2.0) * q[3].exp();
    /// Its logarithm.
    QuaternionLn(q: Q<T, M>) = (logarithm(q, 0.0) * 0.5).extended(q.length().ln());
    /// A unit quaternion after a small rotation, to the first order in that and then normalised.
    Nudged(q: Q<T, M>, v: V<T, M, 3>) = (q + hamilton((v * 0.5).resized(), q)).normalised();

    /// A point from its homogeneous coordinates.
    Dehomogenised[; D, H](v: V<T, M, H>) = v.resized::<D>() / v[D];
    /// A point after a homogeneous matrix.
    TransformedPoint[; D, H](m: Square<T, M, H>, point: V<T, M, D>) = projected(m, point, 1.0);
    /// A vector after a homogeneous matrix.
    TransformedVector[; D, H](m: Square<T, M, H>, v: V<T, M, D>) = projected(m, v, 0.0);
    /// A homogeneous matrix, and then a translation.
    TranslatedMatrix[; D, H](m: Square<T, M, H>, shift: V<T, M, D>) = m.map(|column| column + shift.resized() * column[D]);
}

/// The matrix with `D` rows that `F` gives, in the corner of one that may be larger.
#[derive(Clone, Copy, Default)]
pub struct Cornered<F, const D: usize>(F);

formula! {
    impl [F: Function<N>, const D: usize, const N: usize] N for Cornered<F, D>, reads Operands;
    forward |this, x, y, rows| {
        with_scratch(D * D, |corner| {
            Smooth(this.0).forward(x, corner, D);
            Corner.forward([Block::new(corner, (D, D))], y, rows);
        });
    }
    reverse |this, x, y, seed, adjoints| {
        with_scratch(D * D, |corner| {
            Corner.reverse([Block::new(&[], (D, D))], y, seed, [&mut *corner]);
            Smooth(this.0).reverse(x, y, corner, adjoints);
        });
    }
}
