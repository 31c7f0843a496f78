//! Patterns through the formulas for other crates' types, which work on whole tables and take shortcuts on coefficients.

use nalgebra_0_35::{DMatrix, DVector, Matrix3, UnitQuaternion, Vector3};
use ndarray::{Array2, s};
use num_complex::Complex;
use rlx_ad::{Matrix, SparseMatrix, differentiate};

#[track_caller]
fn assert_same(sparse: &SparseMatrix, dense: &Matrix, nonzeros: usize) {
    assert_eq!(sparse.nonzeros(), nonzeros);
    approx::assert_relative_eq!(Matrix::from(sparse).as_slice(), dense.as_slice(), epsilon = 1e-9, max_relative = 1e-9);
}

fn points() -> Vec<Vector3<f64>> {
    (0..12).map(f64::from).map(|i| Vector3::new(i.sin(), 0.3 * i, 1.0)).collect()
}

#[differentiate(jacobian(forward), sparse)]
fn pairs(p: &[Vector3<f64>]) -> Vec<Vector3<f64>> {
    let of_pair = |w: &[Vector3<f64>]| {
        let m = Matrix3::identity() * 3.0 + w[0] * w[1].transpose();
        let turned = UnitQuaternion::from_scaled_axis(w[0]) * w[1].normalize();
        m.try_inverse().unwrap() * turned * m.determinant() + m.lu().solve(&w[1]).unwrap()
    };
    p.windows(2).map(of_pair).collect()
}

#[differentiate(hessian, sparse)]
fn springs(p: &[Vector3<f64>]) -> f64 {
    p.windows(2).map(|w| ((w[0] - w[1]).norm() - 1.0).powi(2) + w[0].dot(&w[1])).sum()
}

#[test]
fn small_vectors_give_blocks() {
    assert_same(&sparse_jacobian_pairs(&points()), &jacobian_pairs(&points()), 11 * 18);
    assert_same(&sparse_hessian_springs(&points()), &hessian_springs(&points()), 9 * 34);
    assert_eq!(sparse_hessian_springs(&[Vector3::zeros(); 12]).nonzeros(), 9 * 34);
}

#[differentiate(jacobian(forward), sparse, simd)]
fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    a * b
}

#[test]
fn a_product_joins_a_row_and_a_column() {
    let a = DMatrix::from_fn(9, 9, |i, j| (i * j) as f64);
    assert_same(&sparse_jacobian_product(&a, &a), &jacobian_product(&a, &a), 81 * 18);
}

#[differentiate(jacobian(forward), sparse)]
fn elementwise(a: &DVector<f64>, u: &Array2<f64>, z: Complex<f64>) -> (DVector<f64>, Array2<f64>, Complex<f64>) {
    (a.component_mul(a) * 2.0 + a, &u.slice(s![1.., ..]) * &u.slice(s![..-1, ..]), z.exp() / z.sqrt())
}

#[test]
fn elementwise_operations_stay_diagonal() {
    let (a, z) = (DVector::zeros(20), Complex::new(0.3, 0.4));
    let u = Array2::from_shape_fn((5, 6), |(i, j)| (i + j) as f64);
    assert_same(&sparse_jacobian_elementwise(&a, &u, z), &jacobian_elementwise(&a, &u, z), 20 + 48 + 4);
}
