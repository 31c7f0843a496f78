//! The singular value decomposition.

use alloc::vec::Vec;

use super::clusters::{Groups, noise, parted};
use super::{Mat, OnMatrices, Seeds, column, numbers, orthonormalised, passes};
use crate::dense::formulas::matrix::change;
use crate::dense::formulas::times;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// The library's decomposition, as constants. The columns of `left` and `right` are the vectors.
pub(super) struct Known<T: Floating, M: Mode> {
    pub(super) values: Vec<T>,
    pub(super) left: Mat<T, M>,
    pub(super) right: Mat<T, M>,
}

impl<T: Floating, M: Mode> Known<T, M> {
    /// From the operands: a matrix, its singular values, `U` and `Vᵀ`.
    pub(super) fn of<In: Mode>(x: &[Mat<T, In>]) -> Self {
        Self { values: numbers(&x[1]), left: x[2].values(), right: x[3].transposed().values() }
    }

    /// The orthonormal bases near the `wanted` vectors in which `a` has a symmetric block for each of the `groups`, and
    /// `a` in these bases.
    pub(super) fn refined(&self, a: &Mat<T, M>, groups: &Groups, wanted: &[usize]) -> [Mat<T, M>; 3] {
        let (values, noise) = (&self.values, noise(&self.values));
        let (mut left, mut right) = (self.left.columns(wanted), self.right.columns(wanted));
        let diagonal = Mat::diagonal(&Vec::from_iter(wanted.iter().map(|&at| values[at])));
        if const { passes::<M>() == 0 } {
            return [left, right, diagonal];
        }
        let over = |number: Number<T, M>, divisor: T| {
            change(number) * Number::constant(if divisor.abs() > noise { divisor.recip() } else { T::zero() })
        };
        for pass in 0..passes::<M>() {
            if pass > 0 {
                (left, right) = (orthonormalised(left), orthonormalised(right));
            }
            let (image, coimage) = (a.times(&right), a.t_times(&left));
            let blocks =
                left.t_times(&image).map(|entry, row, col| entry * f64::from(groups.joins(wanted[row], wanted[col])));
            let residuals = [image - &left.times(&blocks), coimage - &right.times_t(&blocks)];
            let along = [self.left.t_times(&residuals[0]), self.right.t_times(&residuals[1])];
            let [to_left, to_right] = [(0, &self.left, 0.5), (1, &self.right, -0.5)].map(|(side, basis, half)| {
                let mut turn = along[side].map(|own, row, col| {
                    let (other, value) = (along[1 - side][(row, col)], values[wanted[col]]);
                    let apart = (over(own + other, value - values[row]) + over(own - other, value + values[row])) * 0.5;
                    apart * f64::from(!groups.joins(row, wanted[col]))
                });
                for (row, col) in (0..wanted.len()).flat_map(|col| (0..wanted.len()).map(move |row| (row, col))) {
                    let skew = over(blocks[(row, col)] - blocks[(col, row)], values[wanted[row]] + values[wanted[col]]);
                    turn[(wanted[row], col)] += skew * half;
                }
                if basis.rows == basis.cols {
                    return basis.times(&turn);
                }
                let outside = residuals[side].clone() - &basis.times(&along[side]);
                basis.times(&turn) + &outside.map(|entry, _, col| over(entry, values[wanted[col]]))
            });
            (left, right) = (left + &to_left, right + &to_right);
        }
        let blocks = diagonal + &left.t_times(&a.times(&right)).changes();
        [left, right, blocks]
    }
}

/// What a seed for the vectors in `basis` gives to the matrix from outside their span, without the other side's vectors.
pub(super) fn outside<T: Floating, M: Mode>(
    basis: &Mat<T, M>,
    seed: &Mat<T, M>,
    weight: impl Fn(usize) -> Number<T, M>,
) -> Mat<T, M> {
    (seed.clone() - &basis.times(&basis.t_times(seed))).map(|entry, _, col| times(entry, weight(col)))
}

/// The singular values, `U` and `Vᵀ` if they are wanted, and then the matrix itself. See [`Known::of`] for the operands.
#[derive(Clone, Copy, Default)]
pub struct Singular {
    pub(crate) has_left: bool,
    pub(crate) has_right: bool,
}

/// The values and both bases with their tangents, and which values repeat.
type Decomposed<T, M> = (Vec<Number<T, M>>, [Mat<T, M>; 2], Groups);

fn decomposed<T: Floating, M: Mode>(x: &[Mat<T, M>]) -> Decomposed<T, M> {
    let known = Known::of(x);
    let groups = Groups::of(&known.values, noise(&known.values));
    let [mut left, mut right, blocks] = known.refined(&x[0], &groups, &Vec::from_iter(0..known.values.len()));
    (parted(&blocks, &groups, &mut [&mut left, &mut right]), [left, right], groups)
}

impl OnMatrices for Singular {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        let (values, [left, right], _) = decomposed(x);
        let parts = [
            Some(column(values)),
            self.has_left.then_some(left),
            self.has_right.then(|| right.transposed()),
            Some(x[0].clone()),
        ];
        parts.into_iter().flatten().collect()
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let ((values, [left, right], groups), of_values) = (decomposed(x), seeds.next(x[1].dims()));
        let of_left = self.has_left.then(|| seeds.next(left.dims()));
        let of_right = self.has_right.then(|| seeds.next(x[3].dims()).transposed());
        let of_whole = seeds.next_if_any(x[0].dims());
        // Where the matrix itself is a result, nothing has reached the vectors.
        if of_whole.is_some() || of_left.is_none() && of_right.is_none() {
            let adjoint = left.map(|entry, _, col| times(of_values.items[col], entry)).times_t(&right);
            return alloc::vec![of_whole.iter().fold(adjoint, |adjoint, more| adjoint + more)];
        }
        let [of_left, of_right] = [(of_left, &left), (of_right, &right)]
            .map(|(seed, basis)| seed.unwrap_or_else(|| Mat::zeros(basis.dims())));
        let (j, k) = (left.t_times(&of_left), right.t_times(&of_right));
        let inner = j.map(|_, row, col| {
            let [j, k] = [&j, &k].map(|it| it[(row, col)] - it[(col, row)]);
            match groups.joins(row, col) {
                true => of_values.items[col] * f64::from(row == col),
                false => ((j + k) / (values[col] - values[row]) + (j - k) / (values[col] + values[row])) * 0.5,
            }
        });
        alloc::vec![assembled([&left, &right], &inner, [&of_left, &of_right], |at| values[at].recip())]
    }
}

/// The matrix that is `inner` in these `bases`, with what the `seeds` of their vectors add from outside.
pub(super) fn assembled<T: Floating, M: Mode>(
    [left, right]: [&Mat<T, M>; 2],
    inner: &Mat<T, M>,
    seeds: [&Mat<T, M>; 2],
    weight: impl Fn(usize) -> Number<T, M>,
) -> Mat<T, M> {
    match left.rows.cmp(&right.rows) {
        core::cmp::Ordering::Equal => left.times(inner).times_t(right),
        core::cmp::Ordering::Greater => (left.times(inner) + &outside(left, seeds[0], weight)).times_t(right),
        core::cmp::Ordering::Less => left.times_t(&(right.times_t(inner) + &outside(right, seeds[1], weight))),
    }
}
