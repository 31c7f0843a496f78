//! Points, rotations and isometries. Few are of unit length, so that the derivatives off that surface count too.

use nalgebra_0_35::*;
use rlx_ad::differentiate;

use super::matrices::fixed;
use crate::check::checked;

#[differentiate]
fn two(x: &[f64]) -> (Vector3<f64>, Point3<f64>) {
    (Vector3::new(x[0], x[1], x[2]), Point3::new(x[3], x[4], x[5]))
}

#[differentiate]
fn quaternion(x: &[f64]) -> Quaternion<f64> {
    Quaternion::new(x[0], x[1], x[2], x[3])
}

#[differentiate]
fn pose(it: Isometry3<f64>) -> f64 {
    fixed(it.rotation.coords) + 2.0 * fixed(it.translation.vector)
}

checked! {
    points(x) {
        let (v, mut p) = two(x);
        let (q, shift) = (Point3::from(v), Translation3::new(x[6], x[7], x[8]));
        p += v * p.y;
        p[2] *= x[9];
        let moved = [p - v, -p * x[6], x[7] * p / x[8], p.lerp(&q, x[6]), shift * p, shift.inverse().transform_point(&q), v.cross_matrix() * p];
        let others = [fixed(p - q), fixed(p.to_homogeneous()), fixed((shift * Translation3::from(v)).to_homogeneous())];
        [moved.map(|p| fixed(p.coords)).to_vec(), others.to_vec()].concat()
    }

    units(x) {
        let (v, p) = two(x);
        let (unit, other) = (Unit::new_normalize(v), Unit::try_new(p.coords, 1e-9).unwrap());
        [unit.x, unit[1], unit.dot(&other), fixed(unit.cross(other.as_ref())), fixed(*unit * x[6]), fixed((-other).into_inner())]
    }

    quaternions(x) {
        let (p, q) = (quaternion(x), Quaternion::from_parts(x[4], Vector3::new(x[5], x[6], x[7])));
        let all = [p * q, p + q * x[8], p.conjugate(), p.try_inverse().unwrap(), p.normalize(), p.lerp(&q, x[8]), Quaternion::from_imag(q.imag())];
        [all.map(|q| fixed(q.coords)).to_vec(), vec![p.i * p.j + p.k * p.w, p.norm() * q.norm_squared() * p.dot(&q)]].concat()
    }

    unit_quaternions(x) {
        let (v, point) = two(x);
        let (p, q) = (UnitQuaternion::new_unchecked(quaternion(&x[5..])), UnitQuaternion::from_quaternion(quaternion(&x[2..])));
        let all = [
            p * q, p / q, p.inverse(), p.rotation_to(&q), p.nlerp(&q, x[8]), UnitQuaternion::new(v), UnitQuaternion::from_scaled_axis(v * 0.1),
            UnitQuaternion::from_axis_angle(&Unit::new_unchecked(v), x[6]), UnitQuaternion::from_euler_angles(x[0], x[1], x[2]),
        ];
        let (roll, pitch, yaw) = p.euler_angles();
        let others = [
            fixed(p * v), fixed((p * point).coords), fixed(p.inverse_transform_vector(&v)), p.angle(), p.angle_to(&q), roll + pitch * yaw,
            fixed(p.scaled_axis()), fixed(q.scaled_axis()), fixed(*p.to_rotation_matrix().matrix()), fixed(p.to_homogeneous()), p.w * p.imag().x,
        ];
        [all.map(|q| fixed(q.quaternion().coords)).to_vec(), others.to_vec()].concat()
    }

    rotation_matrices(x) {
        let (v, point) = two(x);
        let (p, q) = (Rotation3::from_matrix_unchecked(Matrix3::from_column_slice(&x[..9])), Rotation3::new(v));
        let all = [
            p * q, p / q, p.transpose(), Rotation3::from_axis_angle(&Unit::new_unchecked(v), x[6]), Rotation3::from_euler_angles(x[0], x[1], x[2]),
        ];
        let (roll, pitch, yaw) = p.euler_angles();
        let others = [fixed(p * v), fixed(v.transpose() * p), fixed(p.inverse_transform_point(&point).coords), roll + pitch * yaw, p[(1, 2)], fixed(p.to_homogeneous())];
        [all.map(|r| fixed(r.into_inner())).to_vec(), others.to_vec()].concat()
    }

    isometries(x) {
        let (v, point) = two(x);
        let (turn, shift) = (UnitQuaternion::new_unchecked(quaternion(&x[5..])), Translation3::from(v));
        let (a, mut b) = (Isometry3::from_parts(shift, turn), Isometry3::new(point.coords, v));
        b.translation.x *= x[9];
        b *= a;
        let matrix = IsometryMatrix3::new(v, point.coords);
        [
            pose(a * b), pose(a / b), pose(a.inverse()), pose(a.inv_mul(&b)), pose(a * turn), pose(turn * b), pose(a * shift), pose(shift * b),
            pose(shift * turn), pose(turn * shift), fixed(a * v), fixed((a * point).coords), fixed(a.inverse_transform_point(&point).coords),
            fixed(a.inverse_transform_vector(&v)), fixed(a.to_homogeneous()), fixed((matrix * matrix.inverse() * matrix).rotation * matrix.translation.vector),
        ]
    }

    in_the_plane(x) {
        let (v, point) = (Vector2::new(x[0], x[1]), Point2::new(x[2], x[3]));
        let (a, b) = (Isometry2::new(v, x[4]), IsometryMatrix2::new(point.coords, x[5]));
        let (turn, matrix) = (UnitComplex::from_angle(x[6]) * a.rotation, Rotation2::new(x[7]) / b.rotation);
        [
            fixed((a.inverse() * a * a * point).coords), fixed(b.inv_mul(&(b * b)).to_matrix()), turn.angle() * turn.re, matrix.angle(),
            fixed(turn * v), fixed(matrix * v), fixed(turn.to_homogeneous()), fixed(turn.to_rotation_matrix().to_homogeneous()),
        ]
    }
}

#[differentiate]
fn at_rest(turn: Vector3<f64>) -> f64 {
    (UnitQuaternion::new(turn) * Vector3::x()).y
        + (Rotation3::new(turn) * Vector3::y()).z
        + UnitQuaternion::new(turn).scaled_axis().y
}

#[test]
fn no_rotation_has_a_gradient() {
    assert_eq!(grad_at_rest(Vector3::zeros()), Vector3::new(1.0, 1.0, 1.0));
}
