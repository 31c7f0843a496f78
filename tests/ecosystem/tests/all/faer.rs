//! faer.

use approx::assert_relative_eq;
use faer::Side;
use faer::prelude::*;
use faer::sparse::{SparseColMat, Triplet};
use rlx_ad::differentiate;

use crate::check::{checked, weigh};

#[differentiate]
fn all(m: MatRef<f64>) -> f64 {
    let numbers: Vec<f64> = (0..m.nrows() * m.ncols()).map(|at| m[(at % m.nrows(), at / m.nrows())]).collect();
    weigh(&numbers)
}

checked! {
    dense(x) {
        let (mut a, v) = (Mat::from_fn(3, 4, |row, col| x[row + 3 * col]), Col::from_fn(3, |at| x[at].cos()));
        let gram = &a * a.transpose() + Mat::<f64>::identity(3, 3);
        a[(1, 2)] *= x[0];
        a.col_mut(0).copy_from(&v);
        let (square, mut side) = (a.subcols(1, 3) + 3.0 * Mat::<f64>::identity(3, 3), x[1] * &v - a.col(2));
        square.partial_piv_lu().solve_in_place(&mut side);
        [
            all(gram.llt(Side::Upper).unwrap().solve(&a).as_ref()), all(side.as_mat()), v.transpose() * &side, square.determinant(),
            a.norm_l2(), a.row(1).sum(), all(MatRef::from_row_major_slice(x, 2, 6)),
        ]
    }

    stored_factors(x) {
        let a = Mat::from_fn(3, 3, |row, col| x[row + 3 * col] + if row == col { 3.0 } else { 0.0 });
        let (all_factors, mut state) = (vec![a.partial_piv_lu(); 2], Col::from_fn(3, |at| x[at + 9]));
        for step in 0..4 {
            state = all_factors[step % 2].clone().solve(&state) * 3.0;
        }
        [all(state.as_mat())]
    }

    sparse(x) {
        let mut entries = Vec::new();
        for at in 0..4 {
            entries.push(Triplet::new(at, at, 3.0 + x[at]));
            entries.push(Triplet::new((at + 1) % 4, at, x[at + 4]));
        }
        entries.push(Triplet { row: 1, col: 0, val: x[0] * x[1] });
        let (mut a, v) = (SparseColMat::try_new_from_triplets(4, 4, &entries).unwrap(), ColRef::from_slice(&x[8..]));
        let corner = a[(0, 3)] * a.as_ref()[(1, 0)];
        for at in 0..3 {
            a[(at + 1, at)] *= corner + a[(at, at)] * 0.1;
        }
        let (lu, llt) = (a.sp_lu().unwrap(), a.sp_cholesky(Side::Lower).unwrap());
        [all((&a * v).as_mat()), all(lu.solve(lu.solve(v)).as_mat()), all(llt.solve(MatRef::from_column_major_slice(x, 4, 3)).as_ref())]
    }
}

#[differentiate(wrt(side))]
fn with_constant_factors(side: &Col<f64>, lu: &faer::linalg::solvers::PartialPivLu<f64>) -> f64 {
    let own = lu.clone();
    lu.solve(own.solve(side)).sum()
}

#[test]
fn constant_factors() {
    let lu = faer::mat![[2.0, 1.0], [0.0, 4.0]].partial_piv_lu();
    let gradient = grad_with_constant_factors(&Col::ones(2), &lu);
    assert_relative_eq!(&[gradient[0], gradient[1]][..], &[0.25, -0.03125][..]);
}

#[differentiate]
fn first_column(a: &SparseColMat<usize, f64>) -> f64 {
    let mut total = 0.0;
    for row in 1..3 {
        total += a[(row, 0)] * row as f64;
    }
    total
}

#[test]
fn the_tangent_of_a_sparse_matrix_has_its_stored_values() {
    let entries = [(1, 0), (2, 0), (0, 1)].map(|(row, col)| Triplet::new(row, col, 5.0));
    let a = SparseColMat::try_new_from_triplets(3, 2, &entries).unwrap();
    assert_eq!(grad_first_column(&a), faer::col![1.0, 2.0, 0.0]);
}
