//! glam.

use glam::*;
use rlx_ad::differentiate;

use crate::check::{checked, weigh};

#[differentiate]
fn three(v: DVec3) -> f64 {
    weigh(&v.to_array())
}

checked! {
    vectors(x) {
        let (a, b) = (dvec3(x[0], x[1], x[2]), dvec3(x[3], x[4], x[5]));
        let (direction, length) = a.normalize_and_length();
        [
            three(DVec3::select(a.cmplt(b), a * a, b)), three(a.slerp(b, x[8])), three(a.move_towards(b, x[3])), three(direction) * length,
            three(a.zyx().saturate()), three(direction.any_orthonormal_vector()), three(b.normalize_or(a)), x[a.max_position()],
            a.zx().rotate_angle(x[6]).y, three(a.smoothstep(-b.abs(), DVec3::splat(2.0))),
        ]
    }

    rotations(x) {
        let (a, b) = (dvec3(x[0], x[1], x[2]), dvec3(x[3], x[4], x[5]));
        let q = DQuat::from_euler(EulerRot::YXZ, x[6], x[7], x[8]);
        let m = DMat3::from_euler(EulerRot::ZXZEx, x[9], x[10], x[11]);
        let ((axis, angle), (first, second, third)) = (q.to_axis_angle(), m.to_euler(EulerRot::XZY));
        let (outer, middle, inner) = q.to_euler(EulerRot::YZY);
        [
            three(DQuat::from_mat3(&m) * a), three(axis) * angle, first, second, third, outer, middle, inner,
            three(DQuat::from_rotation_arc(a.normalize(), b.normalize()) * b), q.angle_between(DQuat::from_scaled_axis(b)),
        ]
    }

    affine_maps(x) {
        let (a, b) = (dvec3(x[0], x[1], x[2]), dvec3(x[3], x[4], x[5]));
        let map = DAffine3::from_scale_rotation_translation(a, DQuat::from_scaled_axis(b), b) * DAffine3::from_rotation_y(x[6]);
        let flat = DAffine2::from_scale_angle_translation(a.xy(), x[7], b.xz()) * DAffine2::from_translation(a.yz());
        [
            three(map.inverse().transform_point3(a)), three(map.transform_vector3(b) + map.translation), map.matrix3.determinant(),
            three(DMat4::from(map).transform_point3(b)), weigh(&flat.inverse().transform_point2(b.xy()).to_array()),
        ]
    }
}

#[differentiate]
fn narrowed(v: DVec2) -> f64 {
    (v.as_vec2() * vec2(2.0, 3.0)).as_dvec2().dot(v)
}

#[test]
fn precisions() {
    assert_eq!(grad_narrowed(dvec2(0.5, -1.0)), dvec2(2.0, -6.0));
}
