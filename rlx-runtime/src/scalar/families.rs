//! Functions whose derivatives are no rules of the table, but can be computed for any order.

use num_traits::Float;

use super::algebra::series::{self, Point, Terms};
use super::{Guard, Number, Primitive, Rule, cast};
use crate::flag::Yes;
use crate::scalar::mode::Mode;
use crate::simd::Isa;

/// A function and its derivatives.
pub(super) trait Family: Copy {
    /// That of an `order` of at least one.
    fn derivative(self, order: usize, x: f64) -> f64;
}

/// The derivative of one order, as a rule.
#[derive(Clone, Copy)]
struct Member<F>(F, usize);

#[inline]
pub(super) fn derivative<T: Primitive, M: Mode>(family: impl Family, order: usize, x: Number<T, M>) -> Number<T, M> {
    Number::apply(Member(family, order), [x])
}

impl<F: Family> Rule<1> for Member<F> {
    const GUARD: Guard = Guard::Singular;
    type Curved = Yes;
    type Bilinear = crate::flag::No;
    type Factored = ();

    fn value<T: Primitive, I: Isa>(self, [x]: [T; 1]) -> T {
        cast(self.0.derivative(self.1, cast(x)))
    }

    fn slope<T: Primitive, M: Mode>(self, _: usize, [x]: [Number<T, M>; 1], _: Number<T, M>) -> Number<T, M> {
        derivative(self.0, self.1 + 1, x)
    }

    fn series<const K: usize>(self, at: &Point<K, 1>) -> Option<Terms<K>> {
        Some(series::composed(at, |order, x| self.0.derivative(self.1 + order, x)))
    }
}

/// The Bessel function of an integer order, of the first kind or else the second.
#[derive(Clone, Copy)]
pub(super) struct Bessel<const FIRST: bool>(pub(super) i32);

impl<const FIRST: bool> Family for Bessel<FIRST> {
    /// Each differentiation takes half the difference of the two neighbouring orders.
    fn derivative(self, order: usize, x: f64) -> f64 {
        let (order, function) = (order as i32, if FIRST { libm::jn } else { libm::yn });
        let (mut total, mut weight) = (0.0, Float::powi(0.5, order));
        for step in 0..=order {
            total += weight * function(self.0 - order + 2 * step, x);
            weight *= -f64::from(order - step) / f64::from(step + 1);
        }
        total
    }
}

/// The logarithm of the gamma function's magnitude.
#[derive(Clone, Copy)]
pub(super) struct LnGamma;

impl Family for LnGamma {
    fn derivative(self, order: usize, x: f64) -> f64 {
        let polygamma = |x| polygamma(order as i32 - 1, x);
        if x > 0.0 || x.is_nan() {
            return polygamma(x);
        }
        // What reflection adds has period one, so it can be taken between zero and one.
        let (fraction, sign) = (x - Float::floor(x), if order % 2 == 1 { 1.0 } else { -1.0 });
        polygamma(fraction) + sign * (polygamma(1.0 - x) - polygamma(Float::floor(x) + 1.0 - x))
    }
}

/// The Bernoulli numbers B₂, B₄, and so on.
pub(super) const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];

/// For positive `x`: steps up to where the asymptotic series has full precision.
fn polygamma(n: i32, mut x: f64) -> f64 {
    // Powers of `x` are relative to the first, which goes with the factorial: apart, either may overflow.
    let (order, first, mut steps) = (f64::from(n), x, 0.0);
    let scale: f64 = (1..=n).map(|factor| -f64::from(factor) / first).product();
    let relative = |x: f64| if x == first { 1.0 } else { Float::powi(first / x, n) };
    while x < 12.0 + 2.0 * order {
        steps += relative(x) / x;
        x += 1.0;
    }
    let (power, mut tail) = (relative(x), 0.0);
    let mut weight = (order + 1.0) / (2.0 * x * x);
    for (bernoulli, k) in BERNOULLI.iter().zip((2..).step_by(2).map(f64::from)) {
        tail += bernoulli * weight;
        weight *= (k + order) * (k + order + 1.0) / ((k + 1.0) * (k + 2.0) * x * x);
    }
    let leading = if n == 0 { -Float::ln(x) } else { power / order };
    -scale * (leading + power * (0.5 / x + tail) + steps)
}
