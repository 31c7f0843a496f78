//! glam. Quaternions and axes are not of unit length here, so that the derivatives off that surface count too.

use approx::assert_relative_eq;
use glam::*;
use rlx_ad::{Differentiable, Parameters, RuleCheck, differentiate};

use crate::check::{AT, checked, weigh};

#[differentiate]
fn vectors<const N: usize>(all: [DVec3; N]) -> [f64; N] {
    all.map(|v| weigh(&v.to_array()))
}

#[differentiate]
fn two(x: &[f64]) -> (DVec3, DVec3) {
    (DVec3::from_slice(x), DVec3::new(x[3], x[4], x[5]))
}

checked! {
    vector_operators(x) {
        let ((a, b), k) = (two(x), x[6]);
        let mut c = DVec3::splat(k);
        c += a;
        c *= b;
        c -= k;
        c /= &a;
        c.z *= c[0];
        c[1] += k;
        let total: DVec3 = [a, b].iter().map(|v| v * k).sum();
        let DVec3 { x: first, .. } = c;
        let (p, q, r) = c.into();
        vectors([a + b, a - &b, a * b, a / b, -a, a + k, k - a, 2.0 * a, a / k, k / a, c, total, [first, q, p * r].into(), a.map(|e| e * k)])
    }

    each_number(x) {
        let (a, b) = two(x);
        vectors([
            a.abs().sqrt(), a.abs().ln(), a.abs().log2(), a.abs().powf(x[6]), a.exp(), a.exp2(), a.sin(), a.cos(), a.recip(),
            a.fract() + a.fract_gl() + a.floor() + a.ceil() + a.round() + a.trunc() + a.signum(), a.min(b), a.max(b),
            a.clamp(b - 0.5, b + 0.5), a.copysign(b), a.mul_add(b, a), a.lerp(b, x[6]), a.midpoint(b),
            a.with_x(x[6]).with_y(x[7]), a.with_z(x[6]).yzx(), a.zxy(), a.xz().extend(b.yz().yx().x), a.extend(x[6]).with_w(x[7]).truncate(),
        ])
    }

    measures(x) {
        let (a, b) = two(x);
        [
            a.dot(b), a.length(), a.length_squared(), a.length_recip(), a.distance(b), a.distance_squared(b), a.angle_between(b),
            a.element_sum(), a.element_product(), a.min_element(), a.max_element(),
        ]
    }

    directions(x) {
        let (a, b) = two(x);
        vectors([
            a.cross(b), a.normalize(), a.normalize_or_zero(), a.try_normalize().unwrap(), a.project_onto(b), a.reject_from(b),
            a.project_onto_normalized(b), a.reject_from_normalized(b), a.reflect(b), a.refract(b, x[6]),
            a.clamp_length(x[8], x[6]), b.clamp_length_min(x[9]), a.clamp_length_max(x[9]), a.clamp_length_min(x[9]),
            a.rotate_x(x[6]).rotate_y(x[7]).rotate_z(x[8]), a.rotate_axis(b, x[6]),
        ])
    }

    in_the_plane(x) {
        let (a, b) = (DVec2::new(x[0], x[1]), DVec2::from_angle(x[2]) * x[3]);
        let m = DMat3::from_translation(a) * DMat3::from_angle(x[4]) * DMat3::from_scale(b) * DMat3::from_mat2(DMat2::from_angle(x[5]));
        [a.to_angle(), a.angle_to(b), a.perp().dot(b), a.perp_dot(b), a.rotate(b).y, m.transform_point2(a).x, m.transform_vector2(b).y]
    }

    quaternions(x) {
        let ((a, b), p, q) = (two(x), DQuat::from_slice(x), DQuat::from_xyzw(x[8], x[7], x[2], x[11]));
        let all = [
            p * q, p + q * x[6], p.conjugate().mul_quat(q.inverse()), p.normalize(), p.lerp(q, x[6]), p.slerp(q, x[6]),
            DQuat::from_axis_angle(a, x[6]), DQuat::from_scaled_axis(a), DQuat::from_scaled_axis(b * 0.5),
            DQuat::from_rotation_x(x[0]) * DQuat::from_rotation_y(x[1]) * DQuat::from_rotation_z(x[2]),
        ];
        let near = DQuat::from_vec4((a * 0.05).extend(x[6]));
        let others = vectors([p * b, q.mul_vec3(a), p.to_scaled_axis(), q.to_scaled_axis(), near.to_scaled_axis(), p.xyz() * p.dot(q) * q.length()]);
        [all.map(|q| weigh(&q.to_array())).to_vec(), others.to_vec()].concat()
    }

    matrices(x) {
        let (a, b) = two(x);
        let mut m = DMat3::from_cols(a, b, DVec3::from_slice(&x[6..]));
        m.y_axis.z += m.determinant();
        m *= DMat3::from_diagonal(b) + m.transpose() * x[9];
        let big = DMat4::from_mat3(m) + DMat4::from_cols_array(&std::array::from_fn(|i| x[i % 12] * x[i / 2]));
        let rest = vectors([m * a, m.inverse().col(1), m.abs().row(2), m.diagonal(), (big.inverse() * a.extend(1.0)).xyz()]);
        [rest.to_vec(), vec![big.determinant(), DMat2::from_cols(a.xy(), b.truncate()).inverse().determinant()]].concat()
    }

    transforms(x) {
        let ((a, b), q) = (two(x), DQuat::from_slice(&x[6..]));
        let turned = DMat3::from_quat(q) * DMat3::from_axis_angle(a, x[6]) * DMat3::from_rotation_y(x[7]);
        let m = DMat4::from_scale_rotation_translation(a, q, b) * DMat4::from_rotation_translation(q, a) * DMat4::from_rotation_x(x[0]);
        let n = DMat4::from_translation(a) * DMat4::from_scale(b) * DMat4::from_axis_angle(b, x[9]) + DMat4::from_quat(q).transpose();
        vectors([turned * b, m.transform_point3(b), m.transform_vector3(a), (n + m.transpose()).project_point3(a), DMat3::from_mat4(n) * a])
    }
}

/// Single precision has implementations of its own, on vector registers.
#[differentiate]
fn single(x: &[f32; 12]) -> (Vec3A, Vec3, Quat, Vec4, Mat2, Mat3A) {
    let (a, q) = (Vec3A::new(x[0], x[1], x[2]), Quat::from_slice(&x[3..]));
    let m = Mat4::from_rotation_translation(q, a.into());
    let flat = Mat2::from_cols_slice(x).inverse();
    (
        q * a.cross(Vec3A::X).normalize(),
        m.transform_point3(q * Vec3::ONE),
        q * q.conjugate().lerp(q, x[8]),
        m.inverse().w_axis,
        flat,
        Mat3A::from_quat(q),
    )
}

#[test]
fn single_precision() {
    let at = AT.map(|number| number as f32);
    RuleCheck::new(at, single).forward(jvp_single).reverse(vjp_single).assert();
}

#[differentiate]
fn at_rest(turn: DVec3) -> f64 {
    (DQuat::from_scaled_axis(turn) * DVec3::X).y + turn.length() + turn.normalize_or_zero().x
}

#[test]
fn no_rotation_has_a_gradient_and_the_origin_has_none() {
    assert_eq!(grad_at_rest(DVec3::ZERO), DVec3::Z);
    assert_eq!(jvp_at_rest(DVec3::ZERO, DVec3::ONE).1, 1.0);
}

#[derive(Clone, Differentiable)]
struct Joint {
    offset: Vec3,
    turn: Vec3,
}

#[differentiate(wrt(chain))]
fn reach(chain: &[Joint], target: Vec3) -> f32 {
    let (mut position, mut rotation) = (Vec3::ZERO, Quat::IDENTITY);
    for joint in chain {
        rotation *= Quat::from_scaled_axis(joint.turn);
        position += rotation * joint.offset;
    }
    position.distance_squared(target)
}

#[test]
fn inverse_kinematics() {
    let (mut chain, target) = (vec![Joint { offset: Vec3::X, turn: Vec3::ZERO }; 3], Vec3::new(1.5, 1.0, -1.2));
    for _ in 0..300 {
        let mut gradient = grad_reach(&chain, target);
        gradient.iter_mut().for_each(|joint| joint.offset = Vec3::ZERO);
        chain.step(-0.03, &gradient);
    }
    assert_relative_eq!(reach(&chain, target), 0.0, epsilon = 1e-6);
}
