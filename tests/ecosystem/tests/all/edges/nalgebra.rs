//! nalgebra.

use std::f64::consts::FRAC_PI_2;

use nalgebra_0_35::*;
use rlx_ad::differentiate;

use super::derivatives;
use crate::check::{AT, weigh};

#[test]
fn determinants_near_every_rank() {
    let volume = derivatives!(|x: f64, variant| {
        let m = DMatrix::from_column_slice(x.len().isqrt(), x.len().isqrt(), x);
        match variant {
            0 => m.determinant(),
            1 => m.lu().determinant(),
            _ => m.cholesky().unwrap().determinant(),
        }
    });
    for (n, rank) in [4, 5].into_iter().flat_map(|n| (0..=n).map(move |rank| (n, rank))) {
        let factor = |shift| DMatrix::from_fn(n, rank, |i, j| ((i * i + 7 * j * j + i * j + shift) as f64).sin());
        let m = factor(1) * factor(2).transpose();
        (0..2).for_each(|variant| volume.variant(variant).is_smooth_at(m.as_slice()));
    }
    let diagonal = |entries: &[f64]| DMatrix::from_diagonal(&DVector::from_column_slice(entries));
    for variant in 0..3 {
        for size in [1e-100, 1e100] {
            volume
                .variant(variant)
                .has_gradient(diagonal(&[size; 4]).as_slice(), diagonal(&[size.powi(3); 4]).as_slice());
        }
        // The product of the large pivots alone would overflow.
        let graded = [1e100, 1e-100].repeat(4);
        let cofactors = Vec::from_iter(graded.iter().map(|entry: &f64| entry.recip()));
        volume.variant(variant).has_gradient(diagonal(&graded).as_slice(), diagonal(&cofactors).as_slice());
    }
}

#[differentiate(higher_order)]
fn characteristic(t: f32) -> f32 {
    let rank_two = SMatrix::<f32, 5, 5>::from_fn(|i, j| 0.1 * i as f32 + 0.3 * j as f32);
    (rank_two + SMatrix::<f32, 5, 5>::identity() * t).determinant()
}

#[test]
fn higher_orders_of_a_singular_determinant() {
    // It is t³ (t² + 4 t - 1.5).
    let got = [nth_grad_characteristic(0.0, rlx_ad::Order::<3>), nth_grad_characteristic(0.0, rlx_ad::Order::<4>)];
    approx::assert_relative_eq!(&got[..], &[-9.0, 96.0][..], max_relative = 1e-5);
}

#[test]
fn sizes_that_formulas_do_not_expect() {
    let total = derivatives!(|x: f64, variant| {
        let mut wide = DMatrix::from_column_slice(2, 3, &x[..6]);
        let (short, long) = (DVector::from_column_slice(&x[6..8]), DVector::from_column_slice(&x[6..10]));
        let none = DMatrix::from_column_slice(0, 3, &x[..0]);
        match variant {
            0 => weigh(wide.solve_upper_triangular(&short).unwrap().as_slice()),
            1 => weigh(wide.tr_solve_lower_triangular(&short).unwrap().as_slice()),
            2 => weigh(wide.solve_upper_triangular(&long).unwrap().as_slice()),
            3 => {
                x[0] * (1.0
                    + none.mean()
                    + none.row_mean().sum()
                    + none.max()
                    + none.product()
                    + none.tr_mul(&none).sum())
            }
            _ => {
                wide *= DMatrix::from_column_slice(3, 4, x);
                wide[(1, 3)] *= x[0];
                let first = weigh(wide.as_slice());
                wide *= DMatrix::from_column_slice(4, 1, &x[..4]);
                first + wide.sum()
            }
        }
    });
    (0..5).for_each(|variant| total.variant(variant).is_smooth_at(&AT));
}

#[test]
fn rotations_at_their_shortcuts() {
    let measure = derivatives!(|x: f64, variant| {
        let (turn, pitch) =
            (UnitQuaternion::new(Vector3::new(x[0], x[1], 0.0)), FRAC_PI_2 * if variant == 0 { 1.0 } else { -1.0 });
        let start = UnitQuaternion::new(Vector3::new(0.3, -0.7, 0.2));
        match variant {
            0 | 1 => {
                let (roll, pitch, yaw) = Rotation3::from_euler_angles(x[0], pitch, x[1]).euler_angles();
                roll * roll + pitch + 3.0 * yaw
            }
            2 => turn.scaled_axis().norm_squared(),
            3 => turn.angle().powi(2),
            4 => -2.0 * turn.angle().cos(),
            5 => turn.angle() * x[0].hypot(x[1]),
            _ => start.angle_to(&(turn * start)).powi(2),
        }
    });
    (0..2).for_each(|variant| measure.variant(variant).is_smooth_at(&[0.4, 0.1]));
    for variant in 2..7 {
        measure.variant(variant).gradient_within(&[0.0; 2], &[0.0; 2], 1e-15);
        measure.variant(variant).has_hessian(&[0.0; 2], &[2.0, 0.0, 0.0, 2.0]);
    }
}

#[test]
fn single_precision_far_from_one() {
    let measure = derivatives!(|x: f32, variant| match variant {
        0 =>
            Isometry2::new(Vector2::new(4e6, 4e6), x[0])
                .inv_mul(&Isometry2::new(Vector2::new(4e6, 4e6 + 1.0), 0.0))
                .translation
                .x,
        1 => Quaternion::new(x[0], 0.0, 0.0, 0.0).try_inverse().unwrap().w,
        _ => Vector3::from_column_slice(x).max(),
    });
    measure.has_gradient(&[0.3], &[0.3f64.cos()]);
    measure.variant(1).has_gradient(&[1e15], &[-1e-30]);
    measure.variant(2).has_gradient(&[5.0, f64::NAN, 1.0], &[0.0, 0.0, 1.0]);
}

#[differentiate]
fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    a * b
}

#[test]
fn products_of_any_size_guard_against_zero_times_infinity() {
    for n in [2, 9] {
        let corner = |number| DMatrix::from_fn(n, n, |i, j| if i + j == 0 { number } else { 0.0 });
        let (mut far, near) = (DMatrix::identity(n, n), DMatrix::identity(n, n));
        far[(1, 1)] = f64::INFINITY;
        assert_eq!(vjp_product(&far, &far, corner(1.0)).1, (corner(1.0), corner(1.0)));
        assert_eq!(jvp_product(&far, &far, &corner(1.0), &corner(1.0)).1, corner(2.0));
        // NaN stays, also at a zero slope.
        let (of_a, of_b) = vjp_product(&near, &near, corner(f64::NAN)).1;
        assert!(of_a[(0, 1)].is_nan() && of_b[(1, 0)].is_nan() && of_a[(1, 1)] == 0.0);
        assert!(jvp_product(&near, &near, &corner(0.0), &corner(f64::NAN)).1[(1, 0)].is_nan());
    }
}

#[test]
fn large_products_add_to_the_adjoints_that_are_there() {
    #[differentiate]
    fn f(a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
        let square = a.tr_mul(a);
        (a * b).norm_squared() + (&square * &square).sum() + (a.view((1, 1), (8, 9)) * b.rows(0, 9)).norm() + a.sum()
    }

    let matrix =
        |rows, cols, shift| DMatrix::from_fn(rows, cols, |i, j| ((i * i + 7 * j + i * j + shift) as f64).sin());
    let (a, b, da, db) = (matrix(9, 10, 0), matrix(10, 11, 1), matrix(9, 10, 2), matrix(10, 11, 3));
    let (of_a, of_b) = grad_f(&a, &b);
    approx::assert_relative_eq!(of_a.dot(&da) + of_b.dot(&db), jvp_f(&a, &b, &da, &db).1, max_relative = 1e-12);
}

#[differentiate]
fn heading(turn: Vector3<f64>, weight: f64) -> f64 {
    let pose = Isometry3::new(Vector3::x(), turn) * Isometry3::translation(f64::INFINITY, 0.0, 0.0);
    pose.inverse().rotation.coords.z * weight
}

#[test]
fn an_infinite_translation_leaves_the_rotation_alone() {
    assert_eq!(grad_heading(Vector3::zeros(), 2.0), (Vector3::new(0.0, 0.0, -1.0), 0.0));
}
