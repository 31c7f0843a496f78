//! Matrices and vectors of fixed and dynamic sizes.

use approx::assert_relative_eq;
use nalgebra_0_35::*;
use rlx_ad::{RuleCheck, differentiate};

use crate::check::{checked, weigh};

#[differentiate]
pub fn fixed<const R: usize, const C: usize>(m: SMatrix<f64, R, C>) -> f64 {
    weigh(m.as_slice())
}

#[differentiate]
fn dynamic(m: DMatrix<f64>) -> f64 {
    weigh(m.as_slice())
}

#[differentiate]
fn column(v: DVector<f64>) -> f64 {
    weigh(v.as_slice())
}

/// Its upper triangle differs from its lower one, and it needs pivoting.
#[differentiate]
fn square(x: &[f64], n: usize, diagonal: f64) -> DMatrix<f64> {
    DMatrix::from_fn(n, n, |i, j| {
        (x[(i + 5 * j) % 12] + x[i % 12] * j as f64).sin() + if i == j { diagonal } else { 0.0 }
    })
}

checked! {
    fixed_operators(x) {
        let (v, m) = (Vector3::new(x[0], x[1], x[2]), Matrix2x3::new(x[3], x[4], x[5], x[6], x[7], x[8]));
        let mut changed = Matrix3::identity() * x[9] + v * v.transpose();
        changed[(0, 1)] += v.z;
        changed.m32 *= m[4];
        changed *= m.transpose() * &m;
        changed -= Matrix3::from_diagonal(&v);
        changed /= x[10];
        let total: Vector3<f64> = (0..3).map(|i| v * x[i]).sum();
        [fixed(m * v), fixed(-m / x[9] + 2.0 * m), fixed(changed), fixed(total - v), fixed(m.tr_mul(&m))]
    }

    fixed_methods(x) {
        let (a, b) = (Vector3::from_column_slice(&x[..3]), Vector3::from([x[3], x[4], x[5]]));
        let [first, ..]: [f64; 3] = a.cross(&b).into();
        [
            first, a.dot(&b), a.norm(), a.norm_squared(), a.metric_distance(&b), a.angle(&b), a.sum(), a.mean(), a.product(), a.max(), a.min(),
            fixed(a.normalize()), fixed(a.try_normalize(1e-9).unwrap()), fixed(a.cross_matrix()), fixed(a.lerp(&b, x[6])),
            fixed(a.component_mul(&b).component_div(&a.add_scalar(x[9])).abs().scale(x[6]).unscale(x[7])),
            a.xy().perp(&b.xy()), fixed(a.push(x[6]) + b.to_homogeneous()), a.map(|e| e * e * x[6]).sum(),
        ]
    }

    making(x) {
        let (a, b) = (Vector2::new(x[0], x[1]), Vector2::repeat(x[2]));
        [
            fixed(Matrix2::from_columns(&[a, b])), fixed(Matrix2::from_rows(&[a.transpose(), b.transpose()])),
            fixed(Matrix2x3::from_row_slice(&x[..6])), fixed(Matrix3x2::from_fn(|i, j| x[i] * x[j + 4])),
            dynamic(DMatrix::from_row_slice(2, 3, &x[..6])), dynamic(DMatrix::from_vec(3, 4, x.to_vec())),
            column(DVector::from_fn(4, |i, _| x[i].exp()) + DVector::from_element(4, x[5])), column(DVector::from(x.to_vec())),
            dynamic(DMatrix::from_diagonal(&DVector::from_column_slice(&x[..3]))),
        ]
    }

    dynamic_operations(x) {
        let (m, v) = (DMatrix::from_column_slice(3, 4, x), DVector::from_column_slice(&x[2..6]));
        let mut w = &m * &v;
        for _ in 0..2 {
            w = &m * m.tr_mul(&w) * 0.3;
            w[1] += w.norm();
            w *= x[0];
        }
        let mut total = 0.0;
        for j in 0..m.ncols() {
            for i in 0..m.nrows() {
                total += m[(i, j)] * v[j] * i as f64;
            }
        }
        for entry in w.iter_mut() {
            *entry = entry.sin();
        }
        let copy = m.clone();
        [
            column(w), total, weigh(m.row_sum().as_slice()), column(m.column_sum() - m.column_mean()), weigh(m.row_mean().as_slice()),
            dynamic(copy.map(f64::exp).transpose()), dynamic(m.lower_triangle() + m.upper_triangle() * 2.0), m.iter().map(|e| e * e).sum(),
        ]
    }

    large_products(x) {
        let (a, b) = (square(x, 9, 0.0), DMatrix::from_fn(9, 10, |i, j| x[(i * j) % 12] * 0.1));
        [dynamic(&a * &b), dynamic(b.tr_mul(&a)), dynamic(a.view((1, 0), (8, 9)) * DMatrix::from_element(9, 8, 0.1))]
    }

    views(x) {
        let (mut m, mut s) = (DMatrix::from_column_slice(3, 4, x), Matrix3::from_column_slice(&x[..9]));
        let line = m.row(1) * x[0];
        m.set_row(2, &line);
        m.column_mut(0).copy_from(&(s.column(2) * x[1]));
        m.rows_mut(0, 2).scale_mut(x[3]);
        let mut corner = m.view_mut((1, 2), (2, 2));
        corner[(1, 0)] *= x[4];
        corner += s.fixed_view::<2, 2>(0, 1);
        s.set_column(1, &Vector3::new(x[9], x[10], x[11]));
        s.fixed_rows_mut::<1>(2).fill(x[5]);
        s.as_mut_slice()[0] *= x[6];
        let walked: f64 = m.view((1, 1), (2, 3)).iter().enumerate().map(|(i, e)| e * i as f64).sum();
        [walked, m.column(1).dot(&s.column(0)), fixed(s.fixed_columns::<2>(1).into_owned()), dynamic(m.columns(1, 2).clone_owned()), dynamic(m)]
    }

    inverses(x) {
        let (m, a) = (Matrix3::from_column_slice(&x[..9]), square(x, 5, 0.0));
        let four = Matrix4::from_fn(|i, j| a[(i, j)]);
        [
            fixed(m.try_inverse().unwrap()), m.determinant(), m.trace(), fixed(m.diagonal()), four.determinant(),
            m.fixed_view::<2, 2>(0, 0).determinant(), a.determinant(), dynamic((a + DMatrix::identity(5, 5) * 3.0).try_inverse().unwrap()),
        ]
    }

    cholesky(x) {
        let (a, b) = (square(x, 4, 4.0), DMatrix::from_column_slice(4, 3, x));
        let factors = a.cholesky().unwrap();
        let small = Cholesky::new(Matrix2::new(x[1], x[0], x[2], x[6])).unwrap();
        [
            dynamic(factors.solve(&b)), dynamic(factors.l()), dynamic(factors.inverse()), factors.determinant() * 0.01, factors.ln_determinant(),
            fixed(small.solve(&Vector2::new(1.0, x[3]))), fixed(small.unpack()),
        ]
    }

    lu(x) {
        let (a, b) = (square(x, 4, 0.0) * 3.0, DVector::from_column_slice(&x[..4]));
        let (factors, small) = (a.lu(), Matrix3::from_row_slice(&x[2..11]).lu());
        [
            column(factors.solve(&b).unwrap()), dynamic(factors.try_inverse().unwrap()), factors.determinant() * 0.01,
            fixed(small.solve(&Vector3::x()).unwrap()), column(DMatrix::identity(4, 4).scale(2.0).lu().solve(&b).unwrap()),
        ]
    }

    triangles(x) {
        let (a, b) = (square(x, 3, 2.0), DMatrix::from_column_slice(3, 2, &x[..6]));
        [
            dynamic(a.solve_lower_triangular(&b).unwrap()), dynamic(a.solve_upper_triangular(&b).unwrap()),
            dynamic(a.tr_solve_lower_triangular(&b).unwrap()), dynamic(a.tr_solve_upper_triangular(&b).unwrap()),
        ]
    }
}

#[differentiate(hessian)]
fn volume(m: &DMatrix<f64>) -> f64 {
    m.determinant()
}

#[test]
fn a_singular_matrix_has_its_cofactors() {
    let diagonal = |entries: [f64; 4]| DMatrix::from_diagonal(&DVector::from_column_slice(&entries));
    let (rank_three, rank_two) = (diagonal([2.0, 0.0, 3.0, 4.0]), diagonal([0.0, 2.0, 0.0, 3.0]));
    assert_eq!(grad_volume(&rank_three), diagonal([0.0, 24.0, 0.0, 0.0]));
    assert_eq!(jvp_volume(&rank_three, &diagonal([1.0; 4])).1, 24.0);
    assert_eq!(grad_volume(&rank_two), diagonal([0.0; 4]));
    assert_eq!(hvp_volume(&rank_two, &diagonal([1.0, 0.0, 0.0, 0.0])), diagonal([0.0, 0.0, 6.0, 0.0]));
}

#[differentiate]
fn guarded(m: Matrix2<f64>) -> f64 {
    m.try_inverse().map_or(m.m11, |inverse| inverse.m11) + m.column(1).norm()
}

#[test]
fn no_inverse_and_the_origin() {
    assert_eq!(grad_guarded(Matrix2::new(3.0, 0.0, 1.0, 0.0)), Matrix2::new(1.0, 0.0, 0.0, 0.0));
}

#[differentiate]
fn of_views(input: DMatrixView<f64, Dyn, Dyn>, mut output: DVectorViewMut<f64>) -> f64 {
    output[1] *= input[(1, 0)];
    output.dot(&input.column(1))
}

#[test]
fn a_view_has_an_owned_tangent() {
    let (data, mut output) = ([1.0, 2.0, 3.0, 4.0], DVector::from_element(2, 5.0));
    let by_rows = DMatrixView::from_slice_with_strides(&data, 2, 2, 2, 1);
    let (of_input, of_output) = grad_of_views(by_rows, output.column_mut(0));
    assert_eq!(of_input, DMatrix::from_row_slice(2, 2, &[0.0, 5.0, 20.0, 15.0]));
    assert_eq!((of_output, output[1]), (DVector::from_column_slice(&[2.0, 12.0]), 15.0));
}

#[test]
#[should_panic(expected = "`m` has 2 rows and 2 columns, but its tangent has 4 rows and 1 columns")]
fn a_tangent_of_another_shape() {
    jvp_volume(&DMatrix::zeros(2, 2), &DMatrix::zeros(4, 1));
}

#[differentiate(wrt(weights), jacobian)]
fn layer(weights: &DMatrix<f32>, inputs: &DMatrix<f32>) -> DMatrix<f32> {
    weights * inputs
}

#[test]
fn a_constant_operand_in_single_precision() {
    let inputs = DMatrix::from_fn(8, 9, |i, j| (i + 2 * j) as f32 * 0.1);
    let weights = DMatrix::from_fn(8, 8, |i, j| 1.0 + (i * j) as f32 * 0.1);
    RuleCheck::new(weights.clone(), |weights| layer(weights, &inputs))
        .forward(|weights, tangent| jvp_layer(weights, &inputs, tangent))
        .reverse(|weights, seed| vjp_layer(weights, &inputs, seed))
        .assert();
    assert_relative_eq!(jacobian_layer(&weights, &inputs)[(3 + 8 * 2, 3 + 8 * 5)], f64::from(inputs[(5, 2)]));
}

/// Long enough for its iterations to be reversed early.
#[differentiate]
fn long_sum(m: &DMatrix<f64>) -> f64 {
    let (mut total, mut scratch) = (0.0, DVector::zeros(3));
    for i in 0..3000 {
        scratch.copy_from(&(m * m.column(i % 3) * (i as f64).sin()));
        total += scratch.norm_squared() + m.row(i % 2).sum();
    }
    total
}

#[differentiate]
fn long_simulation(m: &DMatrix<f64>) -> f64 {
    let mut state = m.column(0).into_owned();
    #[differentiate(checkpoint)]
    for _ in 0..300 {
        state = (&state + m * &state * 0.01).normalize();
    }
    state[0]
}

#[test]
fn loops_that_keep_no_frames() {
    let m = DMatrix::from_column_slice(3, 3, &crate::check::AT[..9]);
    RuleCheck::new(m.clone(), long_sum).reverse(vjp_long_sum).assert();
    RuleCheck::new(m, long_simulation).reverse(vjp_long_simulation).assert();
}
