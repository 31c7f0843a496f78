//! Times functions on nalgebra, ndarray and glam beside their gradients and Jacobian-vector products.
//!
//! Run it with `cargo bench --package ecosystem --bench matrices`. Both modes are compared before they are timed.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use glam::{DQuat, DVec3};
use nalgebra_0_35::{DMatrix, DVector, Vector3};
use ndarray::{Array1, Array2};
use rlx_ad::{Differentiable, Parameters, differentiate};

const SIZE: usize = 256;

#[differentiate]
fn product((a, b): &(DMatrix<f64>, DMatrix<f64>)) -> f64 {
    (a * b).norm_squared()
}

#[differentiate]
fn array_product((a, b): &(Array2<f64>, Array2<f64>)) -> f64 {
    a.dot(b).sum()
}

#[differentiate]
fn lu_solve((a, b): &(DMatrix<f64>, DVector<f64>)) -> f64 {
    a.clone().lu().solve(b).unwrap().norm_squared()
}

#[differentiate]
fn lu_solve_matrix((a, b): &(DMatrix<f64>, DMatrix<f64>)) -> f64 {
    a.clone().lu().solve(b).unwrap().norm_squared()
}

#[differentiate]
fn cholesky_solve((a, b): &(DMatrix<f64>, DVector<f64>)) -> f64 {
    a.clone().cholesky().unwrap().solve(b).dot(b)
}

#[differentiate]
fn eigenvectors(a: &DMatrix<f64>) -> f64 {
    let eigen = a.clone().symmetric_eigen();
    (eigen.eigenvectors.map(|entry| entry * entry) * eigen.eigenvalues).norm_squared()
}

#[differentiate]
fn eigenvalues(a: &DMatrix<f64>) -> f64 {
    a.symmetric_eigenvalues().norm_squared()
}

#[differentiate]
fn singular_vectors(a: &DMatrix<f64>) -> f64 {
    let svd = a.clone().svd(true, true);
    (svd.u.unwrap() * svd.v_t.unwrap()).sum()
}

#[differentiate]
fn singular_values(a: &DMatrix<f64>) -> f64 {
    a.singular_values().sum()
}

#[differentiate]
fn pseudo_inverse(a: &DMatrix<f64>) -> f64 {
    a.clone().pseudo_inverse(1e-9).unwrap().sum()
}

#[differentiate]
fn polar(a: &DMatrix<f64>) -> f64 {
    a.clone().polar().1.sum()
}

#[differentiate]
fn qr(a: &DMatrix<f64>) -> f64 {
    let (q, r) = a.clone().qr().unpack();
    q.sum() + r.sum()
}

#[differentiate]
fn exponential(a: &DMatrix<f64>) -> f64 {
    a.exp().sum()
}

#[differentiate]
fn layer((weights, bias): &(Array2<f64>, Array1<f64>)) -> f64 {
    (weights + bias).mapv(f64::tanh).sum()
}

#[differentiate]
fn springs(points: &[Vector3<f64>; SIZE]) -> f64 {
    points.windows(2).map(|pair| ((pair[1] - pair[0]).norm() - 1.0).powi(2) + pair[0].cross(&pair[1]).z).sum()
}

#[differentiate]
fn arm(angles: &[f64; SIZE]) -> f64 {
    let (mut position, mut rotation) = (DVec3::ZERO, DQuat::IDENTITY);
    for pair in angles.chunks_exact(2) {
        rotation = rotation * DQuat::from_rotation_y(pair[0]) * DQuat::from_rotation_z(pair[1]);
        position += rotation * DVec3::X;
    }
    position.length()
}

/// Numbers without a pattern, from -1 to 1.
fn number(i: usize, j: usize) -> f64 {
    ((i * i + 7 * j * j + 3 * i * j) as f64).sin()
}

macro_rules! compare {
    ($criterion:ident: $($name:ident $write_grad:ident $jvp:ident($input:expr);)*) => {$(
        let input = $input;
        let (mut gradient, mut direction) = (input.zero_tangent(), input.zero_tangent());
        direction.read_flat(&Vec::from_iter((0..input.dimension()).map(|i| number(i, 1))));
        $write_grad(&input, &mut gradient);
        let slope = rlx_ad::VectorSpace::dot(&gradient, &direction);
        approx::assert_relative_eq!($jvp(&input, &direction).1, slope, max_relative = 1e-8);

        let mut group = $criterion.benchmark_group(stringify!($name));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function("function", |timer| timer.iter(|| $name(black_box(&input))));
        group.bench_function("gradient", |timer| timer.iter(|| $write_grad(black_box(&input), &mut gradient)));
        group.bench_function("jvp", |timer| timer.iter(|| $jvp(black_box(&input), &direction)));
        group.finish();
    )*};
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let matrix = |shift| DMatrix::from_fn(SIZE, SIZE, |i, j| number(i + shift, j));
    let array = |shift| Array2::from_shape_fn((SIZE, SIZE), |(i, j)| number(i + shift, j));
    let (vector, definite) = (DVector::from_fn(SIZE, number), matrix(0) + DMatrix::identity(SIZE, SIZE) * SIZE as f64);
    let small = DMatrix::from_fn(64, 64, |i, j| number(i * j + i, j + 1) / 4.0);
    compare! { criterion:
        eigenvectors write_grad_eigenvectors jvp_eigenvectors(small.clone());
        eigenvalues write_grad_eigenvalues jvp_eigenvalues(small.clone());
        singular_vectors write_grad_singular_vectors jvp_singular_vectors(small.clone());
        singular_values write_grad_singular_values jvp_singular_values(small.clone());
        pseudo_inverse write_grad_pseudo_inverse jvp_pseudo_inverse(small.clone());
        polar write_grad_polar jvp_polar(small.clone());
        qr write_grad_qr jvp_qr(small.clone());
        exponential write_grad_exponential jvp_exponential(small);
        product write_grad_product jvp_product((matrix(0), matrix(1)));
        array_product write_grad_array_product jvp_array_product((array(0), array(1)));
        lu_solve write_grad_lu_solve jvp_lu_solve((definite.clone(), vector.clone()));
        lu_solve_matrix write_grad_lu_solve_matrix jvp_lu_solve_matrix((definite.clone(), matrix(1)));
        cholesky_solve write_grad_cholesky_solve jvp_cholesky_solve((definite, vector));
        layer write_grad_layer jvp_layer((array(0), Array1::from_shape_fn(SIZE, |i| number(i, 2))));
        springs write_grad_springs jvp_springs(std::array::from_fn(|i| Vector3::from_fn(|j, _| number(i, j))));
        arm write_grad_arm jvp_arm(std::array::from_fn(|i| number(i, 3)));
    }
    criterion.final_summary();
}
