//! Functions of a symmetric matrix, which act on its eigenvalues.

use alloc::vec::Vec;

use num_traits::Float;

use super::clusters::Groups;
use super::eigen::refined;
use super::{Mat, OnMatrices, Seeds, derivative, numbers, passes};
use crate::dense::formulas::times;
use crate::scalar::mode::Mode;
use crate::scalar::{Number, cast};
use crate::tangent::Floating;

/// What `symmetric_function` does to each eigenvalue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Spectral {
    /// The square root.
    Sqrt,
    /// The natural logarithm.
    Ln,
    /// The exponential.
    Exp,
    /// This power, which is a constant.
    Power(f64),
    /// The magnitude.
    Abs,
    /// The larger of it and zero. This gives the nearest positive semidefinite matrix.
    PositivePart,
}

crate::tangent::without_tangent!([] Spectral);

/// Within this share of [`Spectral::reach`], a difference quotient would lose too many digits.
const CLOSE: f64 = 1e-3;

impl Spectral {
    /// The Taylor coefficient of an `order` at `x`.
    pub(crate) fn coefficient(self, order: usize, x: f64) -> f64 {
        let binomial = |power: f64| (0..order).map(|k| (power - k as f64) / (k as f64 + 1.0)).product::<f64>();
        let linear = |slope: f64| [slope * x, slope].get(order).copied().unwrap_or(0.0);
        match self {
            Self::Sqrt => Self::Power(0.5).coefficient(order, x),
            Self::Ln if order == 0 => Float::ln(x),
            Self::Ln => -Float::powi(-x, -(order as i32)) / order as f64,
            Self::Exp => (1..=order).fold(Float::exp(x), |term, k| term / k as f64),
            Self::Power(power) if binomial(power) == 0.0 => 0.0,
            Self::Power(power) => binomial(power) * Float::powf(x, power - order as f64),
            Self::Abs => linear(f64::from(x > 0.0) - f64::from(x < 0.0)),
            Self::PositivePart => linear(if x == 0.0 { 0.5 } else { f64::from(x > 0.0) }),
        }
    }

    /// How far from `x` its series is of use.
    fn reach(self, x: f64) -> f64 {
        match self {
            Self::Exp => 1.0,
            Self::Power(power) => x.abs() / power.abs().max(1.0),
            _ => x.abs(),
        }
    }

    fn is_close(self, a: f64, b: f64) -> bool {
        (b - a).abs() <= CLOSE * self.reach(a).min(self.reach(b))
    }

    /// The mean of its slope between `a` and `b`. For close ones that is Simpson's rule.
    fn mean_slope(self, (a, at_a): (f64, f64), (b, at_b): (f64, f64)) -> f64 {
        match self.is_close(a, b) {
            true => (self.coefficient(1, a) + 4.0 * self.coefficient(1, a.midpoint(b)) + self.coefficient(1, b)) / 6.0,
            false => (at_b - at_a) / (b - a),
        }
    }

    /// Its value for `a`, from its series on each block of close eigenvalues.
    fn of<T: Floating, M: Mode>(self, a: &Mat<T, M>, values: &[T], vectors: &Mat<T, M>) -> Mat<T, M> {
        let groups = Groups::by(values, |a, b| self.is_close(cast(a), cast(b)));
        let (basis, blocks) = refined(a, values, vectors, &groups);
        let mut weighted = Mat::zeros(basis.dims());
        for group in groups.each() {
            let own = || group.iter().map(|&at| cast::<T, f64>(values[at]));
            let centre = own().fold(f64::INFINITY, f64::min).midpoint(own().fold(f64::NEG_INFINITY, f64::max));
            let radius = own().map(|value| (value - centre).abs()).fold(0.0, f64::max) / self.reach(centre);
            let further = if radius > 0.0 { (-45.0 / Float::ln(radius)).clamp(1.0, 200.0) as usize + 1 } else { 0 };
            let multiple = |factor: f64| Mat::diagonal(&alloc::vec![cast(factor); group.len()]);
            let (step, last) = (blocks.select(&group, &group) - &multiple(centre), passes::<M>() + further);
            let start = multiple(self.coefficient(last, centre));
            let series = (0..last)
                .rev()
                .fold(start, |total, order| step.times(&total) + &multiple(self.coefficient(order, centre)));
            weighted.set_columns(&group, &basis.columns(&group).times(&series));
        }
        weighted.times_t(&basis)
    }
}

/// The operands are a lower triangle, its eigenvalues and its eigenvectors.
impl OnMatrices for Spectral {
    fn push<T: Floating, M: Mode>(self, x: &[Mat<T, M>]) -> Vec<Mat<T, M>> {
        alloc::vec![self.of(&x[0].mirrored(), &numbers(&x[1]), &x[2])]
    }

    // On symmetric matrices, the derivative is its own adjoint.
    fn pull<T: Floating, M: Mode>(self, x: &[Mat<T, M>], seeds: &mut Seeds<T, M>) -> Vec<Mat<T, M>> {
        let (seed, values, vectors) = (seeds.next(x[0].dims()), numbers(&x[1]), &x[2]);
        let seed = seed.map(|own, row, col| (own + seed[(col, row)]) * 0.5);
        if const { passes::<M>() > 0 } {
            return alloc::vec![
                derivative(&x[0].mirrored(), &seed, |a| self.of(a, &values, &vectors.values())).folded()
            ];
        }
        let points = Vec::from_iter(values.iter().map(|&value| (cast(value), self.coefficient(0, cast(value)))));
        let inner = vectors.t_times(&seed.times(vectors));
        let inner =
            inner.map(|entry, row, col| times(entry, Number::literal(self.mean_slope(points[row], points[col]))));
        alloc::vec![vectors.times(&inner).times_t(vectors).folded()]
    }
}
