//! Loops that index matrices and arrays. Their fast version goes to the slice of an owned one.

use nalgebra_0_35::{DMatrix, DVector, Matrix2x3, Matrix3xX, Vector3};
use ndarray::prelude::*;
use rlx_ad::{Differentiable, differentiate};

use crate::check::{AT, checked};

#[derive(Differentiable)]
struct System {
    state: DVector<f64>,
    #[differentiable(skip)]
    coupling: DMatrix<f64>,
}

#[differentiate]
fn relaxed(mut grid: Array2<f64>) -> Vec<f64> {
    for i in 1..3 {
        for j in 0..4 {
            grid[[i, j]] *= grid[[i - 1, 3 - j]].cos();
        }
    }
    grid.iter().copied().collect()
}

checked! {
    matrices_on_the_heap(x) {
        let (left, right) = (DMatrix::from_row_slice(2, 3, &x[..6]), Matrix3xX::from_column_slice(&x[6..]));
        let mut product = DMatrix::<f64>::zeros(2, 2);
        for i in 0..2 {
            for j in 0..2 {
                for k in 0..3 {
                    product[(i, j)] += left[(i, k)] * right[(k, j)];
                }
            }
        }
        for i in 1..4 {
            product[i] *= product[i - 1];
        }
        product.as_slice().to_vec()
    }

    matrices_of_a_constant_size(x) {
        let (mut m, v) = (Matrix2x3::from_row_slice(&x[..6]), Vector3::new(x[6], x[7], x[8]));
        for j in 0..3 {
            m[(0, j)] *= m[(1, 2 - j)] * v[j];
        }
        m.as_slice().to_vec()
    }

    views_and_skipped_fields(x) {
        let m = DMatrix::from_row_slice(3, 4, x);
        let mut system = System { state: DVector::from_row_slice(&x[..2]), coupling: DMatrix::from_element(2, 2, 0.7) };
        let corner = m.view((1, 1), (2, 2));
        for i in 0..2 {
            system.state[i] *= corner[(i, 1)];
        }
        for i in 0..2 {
            system.state[i] += system.state[1 - i] * system.coupling[(i, 0)];
        }
        system.state.as_slice().to_vec()
    }

    arrays_in_both_orders(x) {
        let rows = Array2::from_shape_vec((3, 4), x.to_vec()).unwrap();
        let columns = Array2::from_shape_vec((4, 3), x.to_vec()).unwrap().t().to_owned();
        [relaxed(rows), relaxed(columns)].concat()
    }

    arrays_with_one_and_three_axes(x) {
        let (cube, mut line) = (Array3::from_shape_vec((2, 3, 2), x.to_vec()).unwrap(), Array1::from(x[..3].to_vec()));
        for j in 0..3 {
            for k in 0..2 {
                line[j] *= cube[(1 - k, j, k)];
            }
        }
        line.to_vec()
    }
}

#[test]
#[should_panic(expected = "Matrix index out of bounds")]
fn a_row_past_the_end_of_a_matrix_panics() {
    #[differentiate]
    fn f(m: &DMatrix<f64>) -> f64 {
        (0..3).map(|i| m[(i, 0)] * m[(i, 0)]).sum()
    }

    grad_f(&DMatrix::from_row_slice(2, 6, &AT));
}

#[test]
#[should_panic(expected = "ndarray: index out of bounds")]
fn a_column_past_the_end_of_an_array_panics() {
    #[differentiate]
    fn f(m: &Array2<f64>) -> f64 {
        (0..3).map(|j| m[[0, j]] * m[[0, j]]).sum()
    }

    grad_f(&Array2::from_shape_vec((6, 2), AT.to_vec()).unwrap());
}
