//! Decompositions, and functions of a whole matrix.
//!
//! The library's factors come in as constant operands. Their tangents follow from Newton's method on the equations that
//! define them, which gains one order with each pass and so serves every algebra.

mod clusters;
mod eigen;
mod functions;
mod powers;
mod qr;
mod singular;
mod uses;

use alloc::vec::Vec;

pub(crate) use clusters::{has_null_space, repeat};
pub(crate) use eigen::Eigen;
pub use functions::Spectral;
pub(crate) use powers::{Exponential, Power};
pub(crate) use qr::{QrFactors, QrInverse};
pub(crate) use singular::Singular;
pub(crate) use uses::{Applied, EigenProduct, FromSvd, Job};

use super::formula;
use super::matrix::{Mat, copy, put};
use crate::dense::Block;
use crate::dense::reads::Operands;
use crate::flag::No;
use crate::scalar::mode::{Mode, With};
use crate::scalar::{Algebra, Layers, Math, Nested, Number};
use crate::tangent::Floating;

/// The calculus of an operation from matrices to matrices.
pub(crate) trait OnMatrices: Copy + 'static {
    /// The results, with their tangents.
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>>;
    /// The adjoints of the first operands.
    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>>;
}

/// The adjoints of the results, one after the other.
pub(crate) struct Seeds<'a, T: Floating, M: Mode>(&'a [Number<T, M>]);

impl<T: Floating, M: Mode> Seeds<'_, T, M> {
    /// That of the next result, which has this size.
    fn next(&mut self, (rows, cols): (usize, usize)) -> Mat<T, M> {
        let items = self.0.split_off(..rows * cols).expect("each result has a seed").to_vec();
        Mat { items, rows, cols, varies: true }
    }

    /// The same, unless the results have ended.
    fn next_if_any(&mut self, dims: (usize, usize)) -> Option<Mat<T, M>> {
        (!self.0.is_empty()).then(|| self.next(dims))
    }
}

/// Such an operation as a formula.
#[derive(Clone, Copy, Default)]
pub struct Whole<F>(pub F);

formula! {
    impl [F: OnMatrices, const N: usize] N for Whole<F>, reads Operands;
    forward |this, x, y, _| {
        put(y, &this.0.push(&x.map(copy)));
    }
    reverse |this, x, _, seed, adjoints| {
        let seed = copy(Block::new(seed, (seed.len(), 1)));
        let found = this.0.pull(&x.map(copy), &mut Seeds(&seed.items));
        adjoints.into_iter().zip(&found).for_each(|(adjoint, found)| put(adjoint, [found]));
    }
}

/// The highest order of the tangents, which is how many passes of Newton's method they need.
const fn passes<M: Mode>() -> usize {
    <M::Algebra as Algebra>::ORDER
}

fn numbers<T: Floating, M: Mode>(matrix: &Mat<T, M>) -> Vec<T> {
    matrix.items.iter().map(|number| number.value).collect()
}

fn column<T: Floating, M: Mode>(items: Vec<Number<T, M>>) -> Mat<T, M> {
    Mat { rows: items.len(), cols: 1, items, varies: true }
}

/// Columns that are orthonormal up to one more order than these.
fn orthonormalised<T: Floating, M: Mode>(columns: Mat<T, M>) -> Mat<T, M> {
    let correction = columns.times(&columns.t_times(&columns).changes().scaled(0.5));
    columns - &correction
}

/// The mode `M` with one more direction.
type Wider<M> = With<M, Nested<<M as Mode>::Algebra>, No>;

/// How `function` changes when its matrix moves from `point` along `direction`.
fn derivative<T: Floating, M: Mode>(
    point: &Mat<T, M>,
    direction: &Mat<T, M>,
    function: impl FnOnce(&Mat<T, Wider<M>>) -> Mat<T, Wider<M>>,
) -> Mat<T, M> {
    let moved = function(&Mat::from_fn(point.dims(), |row, col| {
        let own = point[(row, col)];
        Number { value: own.value, tangent: Layers::join(own.tangent, direction[(row, col)]) }
    }));
    Mat::from_fn(moved.dims(), |row, col| moved[(row, col)].tangent.split(T::zero())[1])
}
