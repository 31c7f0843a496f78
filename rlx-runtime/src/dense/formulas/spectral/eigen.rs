//! The eigenvalues and eigenvectors of a symmetric matrix.

use alloc::vec::Vec;

use super::clusters::{Groups, noise, parted};
use super::{Mat, OnMatrices, Seeds, column, numbers, orthonormalised, passes};
use crate::dense::formulas::matrix::change;
use crate::dense::formulas::times;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// The orthonormal basis near `vectors` in which `a` has a block for each of the `groups`, and `a` in that basis.
pub(super) fn refined<T: Floating, M: Mode>(
    a: &Mat<T, M>,
    values: &[T],
    vectors: &Mat<T, M>,
    groups: &Groups,
) -> (Mat<T, M>, Mat<T, M>) {
    let (mut basis, diagonal) = (vectors.clone(), Mat::diagonal(values));
    if const { passes::<M>() == 0 } {
        return (basis, diagonal);
    }
    let weight = |row, col| if groups.joins(row, col) { T::zero() } else { (values[col] - values[row]).recip() };
    for pass in 0..passes::<M>() {
        basis = if pass == 0 { basis } else { orthonormalised(basis) };
        let turn =
            basis.t_times(&a.times(&basis)).map(|entry, row, col| change(entry) * Number::constant(weight(row, col)));
        basis = basis + &vectors.times(&turn);
    }
    let blocks = diagonal + &basis.t_times(&a.times(&basis)).changes();
    (basis, blocks)
}

/// The eigenvalues and then the eigenvectors, from the operands: a lower triangle, its eigenvalues and its eigenvectors.
#[derive(Clone, Copy, Default)]
pub struct Eigen;

fn decomposed<T: Floating, M: Mode>(x: &[Mat<T, M>]) -> (Vec<Number<T, M>>, Mat<T, M>, Groups) {
    let values = numbers(&x[1]);
    let groups = Groups::of(&values, noise(&values));
    let (mut vectors, blocks) = refined(&x[0].mirrored(), &values, &x[2], &groups);
    (parted(&blocks, &groups, &mut [&mut vectors]), vectors, groups)
}

impl OnMatrices for Eigen {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        let (values, vectors, _) = decomposed(x);
        alloc::vec![column(values), vectors]
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let ((values, vectors, groups), of_values) = (decomposed(x), seeds.next(x[1].dims()));
        let weighted = match seeds.next_if_any(vectors.dims()) {
            None => vectors.map(|entry, _, col| times(of_values.items[col], entry)),
            Some(of_vectors) => {
                vectors.times(&vectors.t_times(&of_vectors).map(|entry, row, col| match groups.joins(row, col) {
                    true => of_values.items[col] * f64::from(row == col),
                    false => entry / (values[col] - values[row]),
                }))
            }
        };
        alloc::vec![weighted.times_t(&vectors).folded()]
    }
}
