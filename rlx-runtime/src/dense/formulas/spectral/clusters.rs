//! Eigenvalues and singular values that repeat.
//!
//! Such values have a kink, and only their symmetric functions are smooth. At the first order any basis of their space
//! gives those the right derivative. At higher orders it has to be the basis along which they part.

use alloc::vec::Vec;

use super::eigen::refined;
use super::{Mat, numbers, passes};
use crate::dense::formulas::matrix::change;
use crate::scalar::mode::{Mode, order, records};
use crate::scalar::{Algebra, Math, Number, Perturbation};
use crate::tangent::Floating;

/// A partition of values.
pub(super) struct Groups(pub(super) Vec<usize>);

impl Groups {
    /// That in which neighbours are together if they are `close`.
    pub(super) fn by<T: Floating>(values: &[T], close: impl Fn(T, T) -> bool) -> Self {
        let mut sorted = Vec::from_iter(0..values.len());
        sorted.sort_by(|&a, &b| crate::scalar::cast::<T, f64>(values[a]).total_cmp(&crate::scalar::cast(values[b])));
        let mut groups = alloc::vec![0; values.len()];
        for pair in sorted.windows(2) {
            groups[pair[1]] = groups[pair[0]] + usize::from(!close(values[pair[0]], values[pair[1]]));
        }
        Self(groups)
    }

    /// That into repeated values. Those that differ by `noise` always count as such.
    pub(super) fn of<T: Floating>(values: &[T], noise: T) -> Self {
        let share = T::epsilon().sqrt().min(T::nearest_to_f64(3e-5));
        Self::by(values, |a, b| b - a <= share * a.abs().max(b.abs()) + noise)
    }

    pub(super) fn joins(&self, a: usize, b: usize) -> bool {
        self.0[a] == self.0[b]
    }

    /// The positions in each group.
    pub(super) fn each(&self) -> impl Iterator<Item = Vec<usize>> {
        let count = self.0.iter().max().map_or(0, |last| last + 1);
        (0..count).map(|group| (0..self.0.len()).filter(|&at| self.0[at] == group).collect())
    }
}

/// The rounding error of computed eigenvalues or singular values.
pub(super) fn noise<T: Floating>(values: &[T]) -> T {
    let largest = values.iter().fold(T::zero(), |largest, value| largest.max(value.abs()));
    largest * T::epsilon() * T::nearest_to_f64(4.0 * values.len() as f64)
}

/// Whether some of the `values` repeat.
pub(crate) fn repeat<T: Floating>(values: &[T]) -> bool {
    Groups::of(values, noise(values)).each().any(|group| group.len() > 1)
}

/// Whether zeros among these singular values leave a choice of vectors.
pub(crate) fn has_null_space<T: Floating>(values: &[T], (rows, cols): (usize, usize)) -> bool {
    let noise = noise(values);
    values.iter().filter(|&&value| value <= noise).count() > usize::from(rows == cols)
}

/// The eigenvalues and eigenvectors of the values of a small symmetric matrix, by Jacobi's rotations.
fn jacobi<T: Floating, M: Mode>(matrix: &Mat<T, M>) -> (Vec<T>, Mat<T, M>) {
    let (n, mut a) = (matrix.rows, numbers(matrix));
    let (mut vectors, least) = (numbers(&Mat::<T, M>::identity(n)), matrix.largest() * T::epsilon() * T::epsilon());
    for (p, q) in (0..30).flat_map(|_| (0..n).flat_map(|q| (0..q).map(move |p| (p, q)))) {
        if a[p + q * n].abs() > least {
            let angle = ((a[p + q * n] + a[p + q * n]) / (a[q + q * n] - a[p + p * n])).atan() / (T::one() + T::one());
            let (sin, cos) = (angle.sin(), angle.cos());
            let turn = |all: &mut [T], i: usize, j: usize| {
                (all[i], all[j]) = (cos * all[i] - sin * all[j], sin * all[i] + cos * all[j])
            };
            (0..n).for_each(|k| turn(&mut a, k + p * n, k + q * n));
            (0..n).for_each(|k| turn(&mut a, p + k * n, q + k * n));
            (0..n).for_each(|k| turn(&mut vectors, k + p * n, k + q * n));
        }
    }
    ((0..n).map(|at| a[at + at * n]).collect(), Mat::constant((n, n), |row, col| vectors[row + col * n]))
}

/// The eigenvalues of `blocks`, which is diagonal but for the tangents within `groups`. The `bases` turn to match.
pub(super) fn parted<T: Floating, M: Mode>(
    blocks: &Mat<T, M>,
    groups: &Groups,
    bases: &mut [&mut Mat<T, M>],
) -> Vec<Number<T, M>> {
    let mut values = Vec::from_iter((0..blocks.rows).map(|at| blocks[(at, at)]));
    if const { order::<M>() < 2 } {
        return values;
    }
    // Rounding errors of the tangents are relative to those of the whole matrix.
    let noise = Vec::from_iter((0..M::Algebra::LEN).map(|at| blocks.coefficients(at).largest() * T::epsilon().sqrt()));
    for group in groups.each().filter(|group| group.len() > 1) {
        let block = blocks.select(&group, &group).changes();
        let changes = if const { !records::<M>() && M::Algebra::LEN == passes::<M>() } {
            along_curve(&block, &noise)
        } else {
            let (changes, turn) = along_directions(&block, &noise);
            bases.iter_mut().for_each(|basis| basis.set_columns(&group, &basis.columns(&group).times(&turn)));
            changes
        };
        group.iter().zip(changes).for_each(|(&at, change)| values[at].tangent = change.tangent);
    }
    values
}

/// The eigenvalues of a Taylor series that starts with zero. They are `t` times those of the series divided by `t`.
fn along_curve<T: Floating, M: Mode>(block: &Mat<T, M>, noise: &[T]) -> Vec<Number<T, M>> {
    let count = |at: usize| T::nearest_to_f64(at as f64 + 1.0);
    let lowered = block.map(|number, _, _| {
        let mut lower = Number::<T, M>::constant(number.tangent.get(0));
        (1..passes::<M>()).for_each(|at| lower.tangent.set(at - 1, number.tangent.get(at) / count(at)));
        lower
    });
    let (values, vectors) = jacobi(&lowered);
    let groups = Groups::of(&values, noise[0]);
    let blocks = refined(&lowered, &values, &vectors, &groups).1;
    let mut lower = Vec::from_iter((0..blocks.rows).map(|at| blocks[(at, at)]));
    for group in groups.each().filter(|group| group.len() > 1 && noise.len() > 1) {
        let changes = along_curve(&blocks.select(&group, &group).changes(), &noise[1..]);
        group.iter().zip(changes).for_each(|(&at, change)| lower[at].tangent = change.tangent);
    }
    let raised = |lower: Number<T, M>| {
        let mut number = Number::<T, M>::literal(0.0);
        number.tangent.set(0, lower.value);
        (1..passes::<M>()).for_each(|at| number.tangent.set(at, lower.tangent.get(at - 1) * count(at)));
        number
    };
    lower.into_iter().map(raised).collect()
}

/// The eigenvalues of a matrix that only has tangents, and the basis in which the first of these that matters is diagonal.
fn along_directions<T: Floating, M: Mode>(block: &Mat<T, M>, noise: &[T]) -> (Vec<Number<T, M>>, Mat<T, M>) {
    let is_mixed = |block: &Mat<T, M>, at: usize| {
        block.coefficients(at).map(|number, row, col| number * f64::from(row != col)).largest() > noise[at]
    };
    // The mixed coefficients of a forward sweep of the second order only enter a trace.
    let (lanes, mut positions) =
        (M::Algebra::LANES, 0..if order::<M>() == 2 { M::Algebra::LANES } else { noise.len() });
    let turn = positions
        .clone()
        .find(|&at| is_mixed(block, at))
        .map_or_else(|| Mat::identity(block.rows), |at| jacobi(&block.coefficients(at)).1);
    let turned = turn.t_times(block).times(&turn);
    let mut values = Vec::from_iter((0..block.rows).map(|at| change(turned[(at, at)])));
    assert!(
        order::<M>() == 2 || !positions.any(|at| is_mixed(&turned, at)),
        "#[differentiate] has no mixed derivative of this order where eigenvalues or singular values repeat: use `nth_grad_` along \
         one direction, or `rlx_ad::symmetric_function`"
    );
    // One basis cannot serve all lanes. The driver takes those that are NaN again, one at a time.
    for lane in (0..lanes).filter(|&lane| is_mixed(&turned, lane)) {
        for at in (lane..noise.len()).step_by(lanes + 1) {
            values.iter_mut().for_each(|value| value.tangent.set(at, T::nan()));
        }
    }
    (values, turn)
}
