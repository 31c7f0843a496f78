//! What is made of a decomposition: its product, the pseudo-inverse and the polar form.

use alloc::vec::Vec;

use super::clusters::{Groups, has_null_space};
use super::singular::{Known, assembled};
use super::{Mat, OnMatrices, Seeds, column, derivative, passes};
use crate::dense::formulas::times;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number, cast};
use crate::tangent::Floating;

/// `left · diag(weights) · right`.
fn weighted<T: Floating, M: Mode>(weights: &Mat<T, M>, left: &Mat<T, M>, right: &Mat<T, M>) -> Mat<T, M> {
    left.map(|entry, _, col| entry * weights.items[col]).times(right)
}

/// The reverse of that.
fn pull_weighted<T: Floating, M: Mode>(
    weights: &Mat<T, M>,
    left: &Mat<T, M>,
    right: &Mat<T, M>,
    seed: &Mat<T, M>,
) -> [Mat<T, M>; 3] {
    let (of_left, of_right) = (seed.times_t(right), left.t_times(seed));
    let of_weight =
        |at| (0..left.rows).fold(Number::NEUTRAL, |total, row| total + times(of_left[(row, at)], left[(row, at)]));
    [
        column((0..left.cols).map(of_weight).collect()),
        of_left.map(|entry, _, col| times(entry, weights.items[col])),
        of_right.map(|entry, row, _| times(entry, weights.items[row])),
    ]
}

/// The symmetric matrix that has the operands as its eigenvalues and eigenvectors.
#[derive(Clone, Copy, Default)]
pub struct EigenProduct;

impl OnMatrices for EigenProduct {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        alloc::vec![weighted(&x[0], &x[1], &x[1].transposed())]
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let [of_values, of_left, of_right] =
            pull_weighted(&x[0], &x[1], &x[1].transposed(), &seeds.next((x[1].rows, x[1].rows)));
        alloc::vec![of_values, of_left + &of_right.transposed()]
    }
}

/// What to make of a singular value decomposition.
#[derive(Clone, Copy)]
pub enum Job {
    /// The matrix.
    Product,
    /// The inverse on the singular values above this one.
    PseudoInverse(f64),
    /// The symmetric factor and then the orthogonal one.
    Polar,
}

/// A [`Job`], on the operands: a matrix, its singular values, `U` and `Vᵀ`.
#[derive(Clone, Copy)]
pub struct FromSvd {
    pub(crate) job: Job,
    /// Whether the tangents are those of the matrix, which serve where values repeat. If not, they are the factors'.
    pub(crate) of_whole: bool,
}

impl Job {
    fn keeps<T: Floating>(self, value: T) -> bool {
        !matches!(self, Self::PseudoInverse(least) if cast::<T, f64>(value) <= least)
    }

    /// What it puts in the place of a singular value.
    fn weight<T: Floating, M: Mode>(self, value: Number<T, M>) -> Number<T, M> {
        match self {
            Self::Product => value,
            Self::PseudoInverse(_) if self.keeps(value.value) => value.recip(),
            Self::PseudoInverse(_) => value * 0.0,
            Self::Polar => Number::literal(1.0),
        }
    }

    /// The matrix that has the singular vectors of `a`, and these weights.
    fn reweighted<T: Floating, M: Mode>(self, a: &Mat<T, M>, known: &Known<T, M>) -> Mat<T, M> {
        let groups = Groups(known.values.iter().map(|&value| usize::from(self.keeps(value))).collect());
        let kept = Vec::from_iter((0..known.values.len()).filter(|&at| groups.0[at] == 1));
        let [left, right, block] = known.refined(a, &groups, &kept);
        if matches!(self, Self::Polar) {
            return left.times_t(&right);
        }
        let first = Mat::diagonal(&Vec::from_iter(kept.iter().map(|&at| known.values[at].recip())));
        let inverse = (0..passes::<M>())
            .fold(first.clone(), |inverse, _| inverse.clone() - &first.times(&block.times(&inverse).changes()));
        left.times_t(&inverse).times_t(&right)
    }

    /// The reverse of that. It is the gradient of a function of the singular values, and so its own adjoint.
    fn pull_reweighted<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seed: &Mat<T, M>) -> Mat<T, M> {
        if const { passes::<M>() > 0 } {
            return derivative(&x[0], seed, |a| self.reweighted(a, &Known::of(x)));
        }
        let (Known { left, right, .. }, values) = (Known::<T, M>::of(x), &x[1].items);
        let (of_left, of_right) =
            (seed.times(&right), if left.rows < right.rows { seed.t_times(&left) } else { Mat::zeros((0, 0)) });
        let (along, weights) = (left.t_times(&of_left), Vec::from_iter(values.iter().map(|&value| self.weight(value))));
        let inner = along.map(|own, row, col| {
            let ([a, b], [f, g]) = ([values[row], values[col]], [weights[row], weights[col]]);
            let (even, odd) = match (self, self.keeps(a.value), self.keeps(b.value)) {
                (_, false, false) => return Number::NEUTRAL,
                (Self::Polar, ..) => (Number::literal(0.0), 2.0 / (a + b)),
                (_, true, true) => (-(f * g), f * g),
                _ => ((g - f) / (b - a), (f + g) / (a + b)),
            };
            (times(own + along[(col, row)], even)
                + if row == col { Number::NEUTRAL } else { times(own - along[(col, row)], odd) })
                * 0.5
        });
        let ratio =
            |at: usize| if self.keeps(values[at].value) { weights[at] / values[at] } else { Number::literal(0.0) };
        assembled([&left, &right], &inner, [&of_left, &of_right], ratio)
    }
}

impl FromSvd {
    fn rotation<T: Floating, M: Mode>(x: &[Mat<T, M>]) -> Mat<T, M> {
        let known = Known::of(x);
        assert!(
            !has_null_space(&known.values, x[0].dims()),
            "the polar form of a matrix of so low a rank has no derivative"
        );
        Job::Polar.reweighted(&x[0], &known)
    }
}

impl OnMatrices for FromSvd {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        let product = || weighted(&x[1].map(|value, _, _| self.job.weight(value)), &x[2], &x[3]);
        match (self.job, self.of_whole) {
            (Job::Product, false) => alloc::vec![product()],
            (Job::Product, true) => alloc::vec![x[0].clone()],
            (Job::PseudoInverse(_), false) => alloc::vec![product().transposed()],
            (Job::PseudoInverse(_), true) => alloc::vec![self.job.reweighted(&x[0], &Known::of(x)).transposed()],
            (Job::Polar, false) => alloc::vec![weighted(&x[1], &x[2], &x[2].transposed()), product()],
            (Job::Polar, true) => {
                let rotation = Self::rotation(x);
                alloc::vec![x[0].times_t(&rotation), rotation]
            }
        }
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let (rows, cols) = (x[2].rows, x[3].cols);
        let of_stretch = matches!(self.job, Job::Polar).then(|| seeds.next((rows, rows)));
        let seed = match self.job {
            Job::PseudoInverse(_) => seeds.next((cols, rows)).transposed(),
            _ => seeds.next((rows, cols)),
        };
        if self.of_whole {
            return alloc::vec![match (self.job, of_stretch) {
                (Job::Product, _) => seed,
                (job, None) => job.pull_reweighted(x, &seed),
                (job, Some(of_stretch)) =>
                    of_stretch.times(&Self::rotation(x)) + &job.pull_reweighted(x, &(seed + &of_stretch.t_times(&x[0]))),
            }];
        }
        let weights = x[1].map(|value, _, _| self.job.weight(value));
        let [of_weights, of_left, of_right] = pull_weighted(&weights, &x[2], &x[3], &seed);
        let (of_values, of_left) = match (self.job, of_stretch) {
            (Job::Product, _) => (of_weights, of_left),
            (_, None) => (of_weights.map(|seed, at, _| times(seed, -(weights.items[at] * weights.items[at]))), of_left),
            (_, Some(of_stretch)) => {
                let [of_values, first, second] = pull_weighted(&x[1], &x[2], &x[2].transposed(), &of_stretch);
                (of_values, of_left + &first + &second.transposed())
            }
        };
        alloc::vec![Mat::zeros((0, 0)), of_values, of_left, of_right]
    }
}

/// The matrix that `F` makes of all operands but the last, times that one.
#[derive(Clone, Copy, Default)]
pub struct Applied<F>(pub F);

impl<F: OnMatrices> OnMatrices for Applied<F> {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        let (own, side) = x.split_at(x.len() - 1);
        alloc::vec![self.0.push(own)[0].times(&side[0])]
    }

    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let (own, side) = x.split_at(x.len() - 1);
        let matrix = self.0.push(own).swap_remove(0);
        let seed = seeds.next((matrix.rows, side[0].cols));
        let mut adjoints = self.0.pull(own, &mut Seeds(&seed.times_t(&side[0]).items));
        adjoints.resize(own.len(), Mat::zeros((0, 0)));
        adjoints.push(matrix.t_times(&seed));
        adjoints
    }
}
