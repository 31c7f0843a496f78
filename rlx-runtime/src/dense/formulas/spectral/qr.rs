//! The QR decomposition, with a positive diagonal. The operands are the tangents of the matrix, and then `Q` and `R`.

use alloc::vec::Vec;

use super::{Mat, OnMatrices, Seeds, orthonormalised, passes};
use crate::dense::formulas::product::add_multiple;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// `x · r⁻¹` or `x · r⁻ᵀ`, for the upper triangle at the start of `r`.
fn divided<T: Floating, M: Mode>(mut x: Mat<T, M>, r: &Mat<T, M>, transposed: bool) -> Mat<T, M> {
    let (rows, len) = x.dims();
    for step in 0..len {
        let col = if transposed { len - 1 - step } else { step };
        let (before, rest) = x.items.split_at_mut(col * rows);
        let (own, after) = rest.split_at_mut(rows);
        for (at, other) in if transposed { after } else { before }.chunks_exact(rows).enumerate() {
            add_multiple(own, -if transposed { r[(col, col + 1 + at)] } else { r[(at, col)] }, other);
        }
        let scale = r[(col, col)].recip();
        own.iter_mut().for_each(|entry| *entry = *entry * scale);
    }
    Mat { varies: true, ..x }
}

fn upper<T: Floating, M: Mode>(matrix: &Mat<T, M>) -> Mat<T, M> {
    matrix.map(|entry, row, col| if row <= col { entry } else { Number::literal(0.0) })
}

/// `Q` and `R` with their tangents.
fn factors<T: Floating, M: Mode>(x: &[Mat<T, M>]) -> (Mat<T, M>, Mat<T, M>) {
    let (known, triangle, first) = (&x[1], &x[2], Vec::from_iter(0..x[1].cols));
    let is_lost = |at: usize| {
        triangle[(at, at)].value <= triangle.columns(&[at]).largest() * T::epsilon() * T::nearest_to_f64(8.0)
    };
    assert!(
        !first.iter().any(|&at| is_lost(at)),
        "the QR decomposition of a matrix with dependent columns has no derivative: use `pseudo_inverse`"
    );
    if const { passes::<M>() == 0 } {
        return (known.clone(), triangle.clone());
    }
    let (a, mut q) = (known.times(triangle) + &x[0].changes(), known.clone());
    let start = a.columns(&first);
    for pass in 0..passes::<M>() {
        q = if pass == 0 { q } else { orthonormalised(q) };
        let step = divided((start.clone() - &q.times(&upper(&q.t_times(&start)))).changes(), triangle, false);
        let along = known.t_times(&step);
        let turn = along.map(
            |own, row, col| if row > col { Number::NEUTRAL } else { -own - along[(col, row)] * f64::from(row < col) },
        );
        q = q + &step + &known.times(&turn);
    }
    let r = upper(&q.t_times(&a));
    (q, r)
}

/// `Q`, `R`, or both.
#[derive(Clone, Copy)]
pub struct QrFactors {
    pub(crate) has_q: bool,
    pub(crate) has_r: bool,
}

impl OnMatrices for QrFactors {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        let (q, r) = factors(x);
        [self.has_q.then_some(q), self.has_r.then_some(r)].into_iter().flatten().collect()
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let (q, r) = factors(x);
        let (first, rest) = (Vec::from_iter(0..r.rows), Vec::from_iter(r.rows..r.cols));
        let mut of_q = if self.has_q { seeds.next(q.dims()) } else { Mat::zeros(q.dims()) };
        let (mut adjoint, mut inner) = (Mat::zeros(x[0].dims()), Mat::zeros((r.rows, r.rows)));
        if self.has_r {
            let of_r = upper(&seeds.next(r.dims()));
            inner = r.columns(&first).times_t(&of_r.columns(&first));
            // The further columns of a wide matrix are only turned by `Q`.
            if !rest.is_empty() {
                adjoint.set_columns(&rest, &q.times(&of_r.columns(&rest)));
                of_q = of_q + &q.times(&r.columns(&rest)).times_t(&of_r.columns(&rest));
            }
        }
        if self.has_q || !rest.is_empty() {
            inner = inner - &of_q.t_times(&q);
        }
        adjoint.set_columns(&first, &divided(of_q + &q.times(&inner.mirrored()), &r, true));
        alloc::vec![adjoint]
    }
}

/// The inverse of a square matrix.
#[derive(Clone, Copy, Default)]
pub struct QrInverse;

impl OnMatrices for QrInverse {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        let (q, r) = factors(x);
        alloc::vec![divided(q, &r, true).transposed()]
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let inverse = self.push(x).swap_remove(0);
        alloc::vec![inverse.t_times(&seeds.next(inverse.dims())).times_t(&inverse).scaled(-1.0)]
    }
}
