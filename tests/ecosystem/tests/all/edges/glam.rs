//! glam.

use glam::*;

use super::derivatives;

const NAN: f64 = f64::NAN;

#[test]
fn comparisons_return_their_second_operand_against_nan() {
    let picked = derivatives!(|x: f32, variant| {
        let (a, b, c) = (Vec3A::splat(x[0]), Vec3A::splat(x[1]), Vec3A::splat(x[2]));
        match variant {
            0 => a.clamp(b, c).y,
            1 => a.max(b).y,
            2 => a.min(b).y,
            3 => Vec3A::from_slice(x).max_element(),
            4 => -Vec3::new(-x[0], -x[1], -x[2]).min_element(),
            _ => Vec4::from_slice(x).max_element(),
        }
    });
    picked.has_gradient(&[NAN, 1.0, 2.0], &[0.0, 1.0, 0.0]).has_gradient(&[0.0, NAN, 2.0], &[0.0, 0.0, 1.0]);
    picked.has_gradient(&[2.5, 3.0, 2.0], &[0.0, 0.0, 1.0]).has_gradient(&[2.0, 1.0, 2.0], &[1.0, 0.0, 0.0]);
    for extreme in [picked.variant(1), picked.variant(2)] {
        extreme.has_gradient(&[NAN, 1.0, 0.0], &[0.0, 1.0, 0.0]).has_gradient(&[1.0, NAN, 0.0], &[0.0, 1.0, 0.0]);
        extreme.has_gradient(&[1.0, 1.0, 0.0], &[0.5, 0.5, 0.0]);
    }
    for largest in [picked.variant(3), picked.variant(4)] {
        largest.has_gradient(&[5.0, NAN, 1.0], &[0.0, 0.0, 1.0]).has_gradient(&[1.0, NAN, 1.0], &[0.0, 0.0, 1.0]);
        largest.has_gradient(&[NAN, 5.0, 1.0], &[0.0, 1.0, 0.0]);
    }
    picked.variant(5).has_gradient(&[5.0, 1.0, NAN, 0.0], &[1.0, 0.0, 0.0, 0.0]);
    picked.variant(5).has_gradient(&[5.0, NAN, 1.0, 0.0], &[0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn directions_at_extreme_sizes() {
    let measure = derivatives!(|x: f32, variant| {
        let (v, other) = (Vec3::new(x[0], x[1], 0.0), Vec3::new(0.6, 0.8, 0.0));
        match variant {
            0 => v.angle_between(other * rlx_ad::constant(x[0])),
            1 => v.truncate().angle_to(other.truncate() * rlx_ad::constant(x[0])),
            2 => -Vec3::X.project_onto(v).y,
            3 => -v.clamp_length(1.0, 1.0).y,
            4 => -Mat4::from_cols(Vec4::W, Vec4::Y, Vec4::Z, Vec4::ZERO).project_point3(v).y,
            _ => v.length_recip(),
        }
    });
    for size in [1e-17_f64, 2.0, 1e17] {
        let (at, curvature) = ([size, 0.0], size.powi(-2));
        for variant in 0..5 {
            measure
                .variant(variant)
                .has_gradient(&at, &[0.0, -1.0 / size])
                .has_hessian(&at, &[0.0, curvature, curvature, 0.0]);
        }
        measure.variant(5).has_gradient(&at, &[-curvature, 0.0]);
    }
}

#[test]
fn interpolation_between_close_rotations() {
    let height = derivatives!(|x: f32, _variant| {
        (Quat::from_rotation_z(0.7).slerp(Quat::from_rotation_z(0.7 + x[0]), x[1]) * Vec3::X).y
    });
    for gap in [2.0_f64, 0.7, 0.5, 0.01, 0.003, 0.002, 0.0015, 0.001, 0.0] {
        let (at, (sin, cos)) = ([gap, 0.3], (0.7 + 0.3 * gap).sin_cos());
        height.has_gradient(&at, &[0.3 * cos, gap * cos]);
        let mixed = cos - 0.3 * gap * sin;
        // Below its threshold glam interpolates linearly, which bends a little differently.
        height.hessian_within(&at, &[-0.09 * sin, mixed, mixed, -gap * gap * sin], 1e-4);
    }
}

#[test]
fn quaternions_at_their_shortcuts() {
    let turned = derivatives!(|x: f32, variant| match variant {
        0 => Quat::IDENTITY.lerp(-Quat::from_xyzw(1.0, 0.0, 0.0, 0.0), x[0]).x.abs(),
        1 => Quat::from_xyzw(x[0], 0.0, 0.0, 1.0).to_scaled_axis().x,
        2 => Quat::from_xyzw(x[0], 0.0, 0.0, -1.0).to_scaled_axis().x,
        _ => Mat3::from_axis_angle(Vec3::X * x[0], 1e-5).x_axis.x,
    });
    turned.has_gradient(&[0.5], &[2f64.sqrt()]);
    turned.variant(1).has_gradient(&[0.0], &[2.0]);
    turned.variant(2).has_gradient(&[0.0], &[0.0]).has_gradient(&[1e-9], &[0.0]);
    turned.variant(3).has_gradient(&[1.0], &[1e-10]);
}

#[test]
fn a_tie_inside_a_smooth_function() {
    let squared = derivatives!(|x: f64, variant| {
        let v = DVec2::from_slice(x);
        match variant {
            0 => v.length().powi(2),
            1 => v.distance(DVec2::ZERO).powi(2),
            2 => v.abs().length_squared(),
            3 => v.max(DVec2::ZERO).length_squared() + v.min(DVec2::ZERO).length_squared(),
            4 => v.max_element().powi(2) + v.min_element().powi(2),
            5 => DVec3::Z.angle_between(v.extend(1.0)).powi(2),
            _ => {
                let axis = DVec3::new(0.1, 0.7, 0.3);
                let (across, other) = rlx_ad::constant(axis.normalize().any_orthonormal_pair());
                axis.angle_between(axis * 3.0 + (across * v.x + other * v.y) * axis.length() * 3.0).powi(2)
            }
        }
    });
    for variant in 0..7 {
        squared.variant(variant).has_gradient(&[0.0; 2], &[0.0; 2]).has_hessian(&[0.0; 2], &[2.0, 0.0, 0.0, 2.0]);
    }
}

#[test]
fn an_unused_infinity_does_no_harm() {
    let unused = derivatives!(|x: f64, _variant| {
        let (v, far) = (DVec3::from_slice(x), DVec3::new(f64::INFINITY, 0.0, 0.0));
        let singular = DMat3::from_cols(v, v, v).inverse();
        let all = [
            singular.x_axis.x,
            v.dot(far),
            (DQuat::from_vec4(far.extend(1.0)) * DQuat::from_scaled_axis(v)).w,
            v.cross(far).x,
        ];
        all[3] + (v * far).y + (DMat3::from_diagonal(far + 1.0) * v).z
    });
    assert_eq!((unused.reverse)(&[1.0, 2.0, 3.0], 0).1, [0.0, 0.0, 1.0]);
}
