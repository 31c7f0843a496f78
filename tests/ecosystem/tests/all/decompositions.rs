//! nalgebra's decompositions, at values that are apart and at those that repeat.

use approx::assert_relative_eq;
use nalgebra_0_35::*;
use rlx_ad::{Order, Spectral, differentiate, symmetric_function};

use crate::check::{ALONG, checked, dot, weigh};

#[differentiate]
fn all(m: DMatrix<f64>) -> f64 {
    weigh(m.as_slice())
}

#[differentiate]
fn shapes(x: &[f64]) -> [DMatrix<f64>; 3] {
    [
        DMatrix::from_column_slice(3, 3, &x[..9]),
        DMatrix::from_column_slice(4, 3, x),
        DMatrix::from_column_slice(3, 4, x),
    ]
}

checked! {
    eigenvalues(x) {
        let m = DMatrix::from_column_slice(3, 3, &x[..9]);
        let mut eigen = m.clone().symmetric_eigen();
        let vectors = all(eigen.eigenvectors.map(|entry| entry * entry));
        eigen.eigenvalues[1] *= x[9];
        let definite = m.tr_mul(&m) + DMatrix::identity(3, 3);
        [
            weigh(m.symmetric_eigenvalues().as_slice()), vectors, all(eigen.recompose()), all(symmetric_function(&m, Spectral::Abs)),
            all(symmetric_function(&definite, Spectral::Ln)), all(symmetric_function(&definite, Spectral::Power(-0.5))),
            all((&m * 3.0).exp() * 0.1), all(m.pow(5)),
        ]
    }

    singular_values(x) {
        let mut results = Vec::new();
        for m in shapes(x) {
            let (side, mut svd) = (m.column(0).map(|entry| entry.cos()), m.clone().svd(true, true));
            let ((stretch, rotation), (other_stretch, other_rotation)) = (m.clone().polar(), svd.to_polar().unwrap());
            let between = rlx_ad::constant(svd.singular_values[1] + svd.singular_values[2]) / 2.0;
            results.push(weigh(svd.singular_values.as_slice()) + weigh(svd.solve(&side, 1e-9).unwrap().as_slice()));
            results.push(all(stretch) + all(rotation) - 2.0 * (all(other_stretch) + all(other_rotation)));
            results.push(all(m.clone().pseudo_inverse(1e-9).unwrap()) + all(m.clone().pseudo_inverse(between).unwrap()));
            results.push(all(m.svd(false, true).v_t.unwrap().map(|entry| entry * entry)));
            svd.singular_values[2] = 0.0;
            results.push(all(svd.recompose().unwrap()));
        }
        results
    }

    least_squares_of_low_rank(x) {
        let (m, side) = (DVector::from_column_slice(&x[..3]) * RowDVector::from_row_slice(&x[3..5]), DVector::from_column_slice(&x[5..8]));
        [all(m.clone().pseudo_inverse(1e-9).unwrap()), weigh(m.svd(true, true).solve(&side, 1e-9).unwrap().as_slice())]
    }

    qr(x) {
        let mut results = Vec::new();
        for m in shapes(x) {
            let qr = m.clone().qr();
            if m.is_square() {
                results.push(all(qr.solve(&m.transpose()).unwrap()) + all(qr.try_inverse().unwrap()));
            }
            results.push(all(qr.q()) + all(qr.r()));
            let (q, r) = qr.unpack();
            results.push(all(q) * all(r));
        }
        results
    }
}

/// Pairs of ways to the same smooth function, of which the second needs no decomposition.
#[differentiate(hessian)]
fn smooth(x: &[f64], way: usize) -> f64 {
    let m = DMatrix::from_column_slice(3, 3, x);
    let (s, gram) = (m.symmetric_part(), m.tr_mul(&m));
    match way {
        0 => s.symmetric_eigenvalues().iter().map(|value| value.powi(5)).sum(),
        1 => s.pow(5).trace(),
        2 => m.singular_values().iter().map(|value| value.powi(4)).sum(),
        3 => gram.norm_squared(),
        4 => all(symmetric_function(&(&s * &s), Spectral::Sqrt)),
        5 => all(s),
        6 => all(m.svd(true, true).pseudo_inverse(1e-9).unwrap()),
        7 => all(m.try_inverse().unwrap()),
        8 => all(m.polar().1),
        _ => all((0..8).fold(m, |near, _| (near.transpose().try_inverse().unwrap() + near) * 0.5)),
    }
}

const TWICE: [f64; 9] = [2.0, 1.0, 1.0, 1.0, 2.0, 1.0, 1.0, 1.0, 2.0];
const THRICE: [f64; 9] = [2.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0];

#[differentiate(higher_order, wrt(t))]
fn curve(t: f64, at: &[f64], way: usize) -> f64 {
    let x: Vec<f64> = (0..9).map(|i| at[i] + t * ALONG[i] + t * t * ALONG[11 - i]).collect();
    smooth(&x, way)
}

#[test]
fn smooth_functions_at_repeated_values() {
    for (at, way) in [TWICE, THRICE].into_iter().flat_map(|at| [0, 2, 4, 6, 8].map(|way| (at, way))) {
        let [got, expected] = [way, way + 1].map(|way| {
            let (gradient, hessian) = (grad_smooth(&at, way), hessian_smooth(&at, way));
            assert_relative_eq!(jvp_smooth(&at, way, &ALONG[..9]).1, dot(&gradient, &ALONG), max_relative = 1e-10);
            [gradient, hessian.into_vec(), vec![nth_grad_curve(0.0, &at, way, Order::<5>)]].concat()
        });
        assert_relative_eq!(&got[..], &expected[..], epsilon = 1e-9, max_relative = 1e-8);
    }
}

#[test]
#[should_panic(expected = "symmetric_function")]
fn vectors_of_repeated_values_are_refused() {
    #[differentiate]
    fn corner(m: Matrix2<f64>) -> f64 {
        m.symmetric_eigen().eigenvectors[(0, 1)]
    }

    grad_corner(Matrix2::identity());
}

#[test]
#[should_panic(expected = "dependent columns")]
fn qr_needs_independent_columns() {
    #[differentiate]
    fn corner(m: Matrix2<f64>) -> f64 {
        m.qr().q()[(0, 1)]
    }

    grad_corner(Matrix2::new(1.0, 2.0, 0.0, 0.0));
}
