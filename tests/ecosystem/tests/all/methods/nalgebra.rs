//! nalgebra.

use nalgebra::*;
use nalgebra_0_35 as nalgebra;
use rlx_ad::differentiate;

use crate::check::{checked, weigh};

#[differentiate]
fn all(m: DMatrix<f64>) -> f64 {
    weigh(m.as_slice())
}

#[differentiate]
fn three(v: Vector3<f64>) -> f64 {
    weigh(v.as_slice())
}

checked! {
    literals_and_constructors(x) {
        let turned = matrix![x[0].cos(), -x[1]; x[2], 1.0] * vector![x[3], x[4]];
        let squares = DVector::from_iterator(4, x[..4].iter().map(|v| v * v));
        let by_rows = Matrix2x3::from_row_iterator(x[3..9].iter().copied());
        let columns = DMatrix::from_columns(&[squares.clone(), dvector![x[0], 2.0, x[5], x[6]]]);
        let middle = center(&point![x[0], x[1]], &Point2::new(x[2], x[7]));
        [
            weigh(turned.as_slice()), weigh(by_rows.as_slice()), all(columns), all(dmatrix![x[1], x[2], 0.5; x[8], 1.0, x[9]]),
            all(DMatrix::from_element(2, 3, x[4])), all(DMatrix::from_diagonal_element(2, 3, x[5])),
            distance(&middle, &point![1.0, x[3]]), convert::<f64, f64>(x[10]) * x[11],
        ]
    }

    closures(x) {
        let (mut m, k) = (DMatrix::from_column_slice(3, 2, &x[..6]), x[11]);
        let other = DMatrix::from_vec(3, 2, x[5..11].to_vec());
        let zipped = m.zip_map(&other, |a, b| a * b.sin() + k);
        let placed = m.map_with_location(|row, col, a| a * x[row + 3 * col]);
        let folded = m.fold(k, |total, a| total * a.cos() + a);
        m.apply(|a| *a = *a * *a * k);
        m.rows_range_mut(1..).zip_apply(&other.rows(0, 2), |a, b| *a += b * *a);
        let mut lines = 0.0;
        for (at, row) in other.row_iter().enumerate() {
            lines += row.norm() * at as f64;
        }
        for mut column in m.column_iter_mut() {
            column *= k;
        }
        [all(zipped), all(placed), folded, all(m), lines, other.column_iter().map(|column| column.sum().powi(2)).sum()]
    }

    edits(x) {
        let mut m = DMatrix::from_column_slice(3, 4, x);
        let picked = m.select_rows(&[2, 0, 2]).select_columns([3, 1].iter());
        let spliced = m.clone().remove_column(1).insert_row(1, x[0] * x[1]).resize(3, 5, x[2]);
        m.swap_rows(0, 2);
        m.fill_column(1, x[3] * x[4]);
        m.fill_lower_triangle(x[5], 2);
        m.set_diagonal(&DVector::from_column_slice(&x[6..9]));
        [all(picked), all(spliced), all(m.view_range(1.., ..3).into_owned()), all(m)]
    }

    statistics_and_norms(x) {
        let (m, mut v) = (Matrix3x4::from_column_slice(x), Vector3::new(x[0], x[4], x[9]));
        let (at, top) = v.argmax();
        let (capped, length) = (v.cap_magnitude(x[3]), v.normalize_mut());
        [
            m.variance(), three(m.column_variance()), weigh(m.row_variance().as_slice()), m.amax(), m.amin(), m.lp_norm(3), m.lp_norm(1),
            top * x[at + v.imin()], three(capped), three(v.zyx()), length, three(v.sup(&Vector3::from_column_slice(&x[1..4]))),
            weigh(m.fixed_view::<2, 2>(0, 1).kronecker(&v).as_slice()),
        ]
    }

    blas(x) {
        let (a, v) = (DMatrix::from_column_slice(3, 2, &x[..6]), DVector::from_column_slice(&x[6..8]));
        let (mut y, mut c) = (DVector::from_column_slice(&x[8..11]), DMatrix::from_column_slice(2, 2, &x[3..7]));
        y.gemv(x[11], &a, &v, x[0]);
        y.axpy(x[1], &a.column(1), x[2]);
        c.gemm_tr(x[3], &a, &a, 0.5);
        c.ger(x[4], &v, &y.rows(1, 2), 1.0);
        (a.tr_mul(&a) + DMatrix::identity(2, 2)).cholesky().unwrap().solve_mut(&mut c);
        (a.rows(0, 2) + DMatrix::identity(2, 2) * 0.1).lu().solve_mut(&mut y.rows_mut(0, 2));
        [weigh(y.as_slice()), all(c.symmetric_part()), all(c)]
    }

    rotations(x) {
        let (a, b, p) = (Vector3::new(x[0], x[1], x[2]), Vector3::new(x[3], x[4], x[5]), Vector3::new(x[6], x[7], x[8]));
        let (q, r) = (UnitQuaternion::from_scaled_axis(a), Rotation3::new(b));
        let other = UnitQuaternion::from_rotation_matrix(&r);
        let (axis, angle) = r.axis_angle().unwrap();
        let (direction, length) = Unit::new_and_get(b);
        [
            three(q.slerp(&other, x[9]) * p), three(axis.into_inner()) * angle, three(r.scaled_axis()), three(q.powf(x[10]) * p),
            three(UnitQuaternion::rotation_between(&a, &b).unwrap() * p), three(Rotation3::look_at_rh(&a, &b) * p),
            three(UnitQuaternion::face_towards(&a, &b) * p), three(direction.slerp(&Unit::new_normalize(a), x[8]).into_inner()) * length,
            weigh(Quaternion::from_parts(x[9], a).ln().exp().coords.as_slice()),
            UnitComplex::rotation_between(&a.xy(), &b.xy()).powf(x[8]).angle(), three(Matrix3::from(r) * p),
        ]
    }

    poses(x) {
        let (a, b, p) = (Vector3::new(x[0], x[1], x[2]), Vector3::new(x[3], x[4], x[5]), Point3::new(x[6], x[7], x[8]));
        let mut pose = Isometry3::new(a, b).lerp_slerp(&Isometry3::translation(x[9], 1.0, x[10]), x[8]);
        pose.append_rotation_mut(&UnitQuaternion::new(a));
        pose.append_translation_mut(&Translation3::from(b));
        let view = Matrix4::look_at_lh(&p, &Point3::from(a), &b) * Matrix4::new_rotation(b).append_translation(&a) * Matrix4::new_scaling(x[11]);
        [three((pose * p).coords), three(view.transform_point(&p).coords), three(view.transform_vector(&a))]
    }
}
