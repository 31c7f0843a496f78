//! Determinants, whose derivatives are right at and near a singular matrix too.
//!
//! The inverse is no way to them there. A large matrix is eliminated with the largest pivots first, and the last rows,
//! one for each order of the derivative, are expanded without any division. So no small pivot's reciprocal has to cancel.

use alloc::vec::Vec;
use core::ops::Mul;

use super::guards::{Multiplies, need_guard, unguarded};
use super::product::{add_products, sum_of_products};
use super::{formula, times};
use crate::dense::reads::Operands;
use crate::dense::{Block, with_scratch};
use crate::scalar::mode::{Mode, order};
use crate::scalar::{Math, Number};
use crate::tangent::Floating;

/// The determinant.
#[derive(Clone, Copy, Default)]
pub struct Determinant;

/// The most rows that have a closed form.
const CLOSED: usize = 3;

/// The most rows that are expanded although they have a pivot. The cost is their factorial.
const EXPANDED: usize = 5;

formula! {
    impl [] 1 for Determinant, reads Operands;

    forward |_, [a], y, _| {
        y[0] = match a.rows {
            0..=CLOSED => closed(a.rows, |row, col| a.at(row, col)),
            _ => with_scratch(a.count(), |work| {
                let fast = Elimination::of(a, work, unguarded).determinant();
                if need_guard(&[fast]) { Elimination::of(a, work, Number::mul).determinant() } else { fast }
            }),
        };
    }

    reverse |_, [a], _, seed, [adjoint]| {
        match a.rows {
            n @ 0..=CLOSED => {
                for col in 0..n {
                    for row in 0..n {
                        let minor = closed(n - 1, |i, j| a.at(skipping(row, i), skipping(col, j)));
                        adjoint[row + col * n] = signed(row + col, minor);
                    }
                }
            }
            _ => with_scratch(a.count(), |work| Elimination::of(a, work, Number::mul).cofactors(adjoint)),
        }
        match seed[0].is_ordinary() {
            true => adjoint.iter_mut().for_each(|adjoint| *adjoint = unguarded(seed[0], *adjoint)),
            false => adjoint.iter_mut().for_each(|adjoint| *adjoint = times(seed[0], *adjoint)),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn skipping(skipped: usize, position: usize) -> usize {
    position + usize::from(position >= skipped)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn signed<T: Floating, M: Mode>(swaps: usize, number: Number<T, M>) -> Number<T, M> {
    if swaps.is_multiple_of(2) { number } else { -number }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn closed<T: Floating, M: Mode>(n: usize, a: impl Fn(usize, usize) -> Number<T, M>) -> Number<T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn minor<T: Floating, M: Mode>(a: &impl Fn(usize, usize) -> Number<T, M>, i: usize, j: usize) -> Number<T, M> {
        a(i, 1) * a(j, 2) - a(j, 1) * a(i, 2)
    }
    match n {
        0 => Number::literal(1.0),
        1 => a(0, 0),
        2 => a(0, 0) * a(1, 1) - a(1, 0) * a(0, 1),
        _ => a(0, 0) * minor(&a, 1, 2) - a(1, 0) * minor(&a, 0, 2) + a(2, 0) * minor(&a, 0, 1),
    }
}

/// Laplace's expansion along the first column.
fn expanded<T: Floating, M: Mode>(n: usize, a: &dyn Fn(usize, usize) -> Number<T, M>) -> Number<T, M> {
    if n <= CLOSED {
        return closed(n, a);
    }
    let terms = (0..n).map(|row| signed(row, a(row, 0) * expanded(n - 1, &|i, j| a(skipping(row, i), j + 1))));
    terms.fold(Number::NEUTRAL, |total, term| total + term)
}

/// Gaussian elimination with complete pivoting, which has stopped short of the last rows.
struct Elimination<'a, T: Floating, M: Mode> {
    /// Each pivot, with its row and column divided by it, and then the rest of the matrix.
    work: &'a mut [Number<T, M>],
    n: usize,
    /// The row and the column that each pivot came from.
    pivots: Vec<(usize, usize)>,
}

impl<'a, T: Floating, M: Mode> Elimination<'a, T, M> {
    fn of(a: Block<T, M>, work: &'a mut [Number<T, M>], product: impl Multiplies<T, M>) -> Self {
        let n = a.rows;
        work.copy_from_slice(&a);
        let mut pivots = Vec::with_capacity(n);
        for step in 0..n.saturating_sub(order::<M>().min(EXPANDED)) {
            let Some((row, col)) = largest(work, n, step) else { break };
            pivots.push((row, col));
            swap(work, n, step, (row, col));
            let (own, others) = work[step * n..].split_at_mut(n);
            let (pivot, below) = (own[step], &mut own[step + 1..]);
            below.iter_mut().for_each(|entry| *entry = *entry / pivot);
            for other in others.chunks_exact_mut(n) {
                let factor = other[step];
                add_products(&mut other[step + 1..], -factor, below, product);
                other[step] = factor / pivot;
            }
        }
        Self { work, n, pivots }
    }

    /// A minor of the rest, which lacks the `skipped` row and column. Those may lie past its end.
    fn minor(&self, size: usize, skipped: (usize, usize)) -> Number<T, M> {
        let (n, done) = (self.n, self.pivots.len());
        // A larger rest holds only zeros, and each of its rows takes one order.
        if n - done > order::<M>() {
            return Number::literal(0.0);
        }
        expanded(size, &|i, j| self.work[done + skipping(skipped.0, i) + (done + skipping(skipped.1, j)) * n])
    }

    fn determinant_of_rest(&self) -> Number<T, M> {
        let (n, done) = (self.n, self.pivots.len());
        if n - done <= order::<M>() {
            return self.minor(n - done, (n, n));
        }
        // It is flat, but a NaN tangent stays.
        let entries = self.work.chunks_exact(n).skip(done).flat_map(|column| &column[done..]);
        entries.fold(Number::literal(0.0), |total, entry| total + *entry * 0.0)
    }

    /// The signed product of all pivots but one. It takes large and small ones in turn, so as to stay in range.
    fn product_without(&self, skipped: Option<usize>) -> Number<T, M> {
        let swaps =
            self.pivots.iter().enumerate().map(|(at, &(row, col))| usize::from(row != at) + usize::from(col != at));
        let mut product = signed(swaps.sum(), Number::<T, M>::literal(1.0));
        let mut steps = (0..self.pivots.len()).filter(|&step| Some(step) != skipped);
        while let Some(step) = if product.value.abs() > T::one() { steps.next_back() } else { steps.next() } {
            product = product * self.work[step * (self.n + 1)];
        }
        product
    }

    fn determinant(&self) -> Number<T, M> {
        self.product_without(None) * self.determinant_of_rest()
    }

    /// Runs the elimination in reverse.
    fn cofactors(&self, cofactors: &mut [Number<T, M>]) {
        let (n, done, product) = (self.n, self.pivots.len(), self.product_without(None));
        for (row, col) in (0..n - done).flat_map(|col| (0..n - done).map(move |row| (row, col))) {
            cofactors[done + row + (done + col) * n] =
                product * signed(row + col, self.minor(n - done - 1, (row, col)));
        }
        let rest = self.determinant_of_rest();
        for step in (0..done).rev() {
            let below = &self.work[step * n..][step + 1..n];
            let (own, others) = cofactors[step * n..].split_at_mut(n);
            for (other, column) in others.chunks_exact_mut(n).zip(self.work.chunks_exact(n).skip(step + 1)) {
                other[step] = -sum_of_products(&other[step + 1..], below, Number::mul);
                add_products(&mut own[step + 1..], -column[step], &other[step + 1..], Number::mul);
            }
            own[step] = self.product_without(Some(step)) * rest - sum_of_products(&own[step + 1..], below, Number::mul);
        }
        for (step, &pivot) in self.pivots.iter().enumerate().rev() {
            swap(cofactors, n, step, pivot);
        }
    }
}

/// The row and the column of the largest entry from `step` on, unless all are zero. NaN is the last choice.
fn largest<T: Floating, M: Mode>(work: &[Number<T, M>], n: usize, step: usize) -> Option<(usize, usize)> {
    let column = |col: usize| &work[col * n..][step..n];
    let (mut best, mut size) = (None, T::zero());
    for col in step..n {
        // Few columns have a new best, and this test for one is vectorised.
        if column(col).iter().fold(false, |any, entry| any | (entry.value.abs() > size)) {
            for (row, entry) in (step..).zip(column(col)) {
                if entry.value.abs() > size {
                    (best, size) = (Some((row, col)), entry.value.abs());
                }
            }
        }
    }
    best.or_else(|| (step..n).find_map(|col| Some((step + column(col).iter().position(|it| it.value.is_nan())?, col))))
}

/// Exchanges the row and the column `step` with the given ones.
fn swap<X>(matrix: &mut [X], n: usize, step: usize, (row, col): (usize, usize)) {
    matrix.chunks_exact_mut(n).for_each(|column| column.swap(step, row));
    (0..n).for_each(|at| matrix.swap(at + step * n, at + col * n));
}
