//! Truncated Taylor series, and the recurrences that give those of the basic rules in time that grows as order².

use num_traits::Float;

use super::Perturbation;
use crate::scalar::Guard;

/// The coefficients of orders 1 to `K`.
#[derive(Clone, Copy, PartialEq)]
pub struct Terms<const K: usize>(pub(super) [f64; K]);

/// A value and its terms.
#[derive(Clone, Copy)]
pub struct Series<const K: usize> {
    pub(super) value: f64,
    pub(super) terms: Terms<K>,
}

/// One application of a rule.
pub struct Point<'a, const K: usize, const N: usize> {
    pub(super) operands: [Series<K>; N],
    /// Which operands have any term. At least one has.
    pub(super) varies: [bool; N],
    pub(super) value: f64,
    /// The first derivative for an operand.
    pub(super) slope: &'a dyn Fn(usize) -> f64,
    pub(super) guard: Guard,
    /// Whether a kink takes the side that the operands move to.
    pub(super) takes_sides: bool,
}

impl<const K: usize> Terms<K> {
    pub(super) const NONE: Self = Self([-0.0; K]);

    /// From a function that gets each order in turn, and the terms so far.
    #[inline(always)]
    pub(super) fn from_fn(mut term: impl FnMut(usize, &Self) -> f64) -> Self {
        let mut terms = Self::NONE;
        for order in 1..=K {
            terms.0[order - 1] = term(order, &terms);
        }
        terms
    }

    #[inline(always)]
    fn at(&self, order: usize) -> f64 {
        self.0[order - 1]
    }

    #[inline]
    pub(super) fn is_none(&self) -> bool {
        self.0 == [0.0; K]
    }

    #[inline]
    pub(super) fn sum(self, other: Self) -> Self {
        Self(self.0.plus(other.0))
    }

    #[inline]
    pub(super) fn scaled(self, slope: f64, guard: Guard) -> Self {
        Self(self.0.map(|term| guard.scale_lane(term, slope)))
    }

    /// One term of `y`, where `y' = slope · self'`. It reads only lower orders of `slope`.
    #[inline]
    pub(super) fn integral(&self, slope: &Series<K>, order: usize) -> f64 {
        let each = (1..=order).map(|j| Guard::Singular.scale(j as f64 * self.at(j), slope.at(order - j)));
        each.sum::<f64>() / order as f64
    }

    /// One term of the product of two series without values.
    #[inline]
    fn convolved(&self, other: &Self, order: usize, guard: Guard) -> f64 {
        (1..order).map(|j| guard.scale(self.at(j), other.at(order - j))).sum()
    }
}

impl<const K: usize> Series<K> {
    const ONE: Self = Self { value: 1.0, terms: Terms::NONE };

    #[inline(always)]
    fn at(&self, order: usize) -> f64 {
        if order == 0 { self.value } else { self.terms.at(order) }
    }

    #[inline]
    pub(super) fn times(&self, other: &Self, guard: Guard) -> Self {
        let terms = Terms::from_fn(|order, _| {
            let ends = guard.scale(self.at(order), other.value) + guard.scale(self.value, other.at(order));
            ends + self.terms.convolved(&other.terms, order, guard)
        });
        Self { value: self.value * other.value, terms }
    }

    /// The terms of `self / divisor`, whose value is `quotient`.
    #[inline]
    fn over(&self, divisor: &Self, quotient: f64) -> Terms<K> {
        let reciprocal = divisor.value.recip();
        Terms::from_fn(|order, y| {
            let known =
                Guard::Singular.scale(divisor.at(order), quotient) + divisor.terms.convolved(y, order, Guard::Singular);
            Guard::Singular.scale(self.at(order) - known, reciprocal)
        })
    }

    /// `self` divided by the variable to the power `orders`. The terms that this would need beyond the last are zero.
    fn lowered(&self, orders: usize) -> Self {
        let terms = Terms::from_fn(|order, _| if order + orders <= K { self.at(order + orders) } else { 0.0 });
        Self { value: self.at(orders), terms }
    }

    /// The terms of `hypot`, from the ratio of the sides, so that nothing overflows and the smaller side is not lost.
    fn hypot(&self, other: &Self) -> Terms<K> {
        let (long, short) =
            if Float::abs(self.value) >= Float::abs(other.value) { (self, other) } else { (other, self) };
        let value = short.value / long.value;
        let ratio = Self { value, terms: short.over(long, value) };
        let (square, root) = (ratio.times(&ratio, Guard::Singular), Float::hypot(value, 1.0));
        let terms = Terms::from_fn(|order, y| (square.at(order) - y.convolved(y, order, Guard::Smooth)) / (2.0 * root));
        // The length exceeds the long side by `short * ratio / (1 + root)`.
        let (product, divisor) = (short.times(&ratio, Guard::Singular), Self { value: 1.0 + root, terms });
        let excess = product.over(&divisor, product.value / divisor.value);
        long.terms.sum(excess).scaled(Float::signum(long.value), Guard::Smooth)
    }

    fn ln(&self) -> Self {
        let value = self.value.recip();
        let slope = Self { value, terms: Self::ONE.over(self, value) };
        Self { value: Float::ln(self.value), terms: Terms::from_fn(|order, _| self.terms.integral(&slope, order)) }
    }
}

/// The terms of `y`, where `y' = s · x'`. `s` starts at `slope`, and `next` gives each of its terms from those of `y`.
#[inline]
fn solved<const K: usize>(x: &Terms<K>, slope: f64, next: impl Fn(usize, &Terms<K>) -> f64) -> Terms<K> {
    let mut s = Series { value: slope, terms: Terms::NONE };
    Terms::from_fn(|order, y| {
        if order > 1 {
            s.terms.0[order - 2] = next(order - 1, y);
        }
        x.integral(&s, order)
    })
}

/// For a rule whose slopes do not change nearby.
pub(in crate::scalar) fn linear<const K: usize, const N: usize>(at: &Point<K, N>) -> Terms<K> {
    let terms = (0..N).filter(|&i| at.varies[i]).map(|i| at.operands[i].terms.scaled((at.slope)(i), at.guard));
    terms.fold(Terms::NONE, Terms::sum)
}

#[inline]
pub(in crate::scalar) fn product<const K: usize>(at: &Point<K, 2>) -> Terms<K> {
    let [a, b] = &at.operands;
    match at.varies {
        [true, false] => a.terms.scaled(b.value, at.guard),
        [false, _] => b.terms.scaled(a.value, at.guard),
        [true, true] => a.times(b, at.guard).terms,
    }
}

#[inline]
pub(in crate::scalar) fn quotient<const K: usize>(at: &Point<K, 2>) -> Terms<K> {
    at.operands[0].over(&at.operands[1], at.value)
}

pub(in crate::scalar) fn logarithm<const K: usize>(at: &Point<K, 2>) -> Terms<K> {
    at.operands[0].ln().over(&at.operands[1].ln(), at.value)
}

/// For a slope of `rate · y`, plus a constant.
#[inline]
pub(in crate::scalar) fn exponential<const K: usize>(at: &Point<K, 1>, rate: f64) -> Terms<K> {
    solved(&at.operands[0].terms, (at.slope)(0), |order, y| rate * y.at(order))
}

/// For a second derivative of `sign · y`.
#[inline]
pub(in crate::scalar) fn wave<const K: usize>(at: &Point<K, 1>, sign: f64) -> Terms<K> {
    let x = &at.operands[0].terms;
    solved(x, (at.slope)(0), |order, y| sign * x.integral(&Series { value: at.value, terms: *y }, order))
}

/// For a slope of `1 + sign · y²`.
#[inline]
pub(in crate::scalar) fn tangential<const K: usize>(at: &Point<K, 1>, sign: f64) -> Terms<K> {
    let square = |order, y: &Terms<K>| 2.0 * at.value * y.at(order) + y.convolved(y, order, Guard::Smooth);
    solved(&at.operands[0].terms, (at.slope)(0), |order, y| sign * square(order, y))
}

/// For a slope of `y (1 - y)`.
#[inline]
pub(in crate::scalar) fn sigmoidal<const K: usize>(at: &Point<K, 1>) -> Terms<K> {
    // This is `1 - 2 y`, which as such would cancel.
    let rate = -Float::tanh(0.5 * at.operands[0].value);
    solved(&at.operands[0].terms, (at.slope)(0), |order, y| rate * y.at(order) - y.convolved(y, order, Guard::Smooth))
}

/// For `hypot`. At the origin, the power of the variable that both sides start with comes out as a factor.
pub(in crate::scalar) fn length<const K: usize>(at: &Point<K, 2>) -> Terms<K> {
    let [a, b] = &at.operands;
    if at.value != 0.0 {
        return a.hypot(b);
    }
    let first = (1..=K).find(|&order| a.at(order) != 0.0 || b.at(order) != 0.0);
    let Some(first) = first.filter(|_| at.takes_sides) else { return linear(at) };
    let (a, b) = (a.lowered(first), b.lowered(first));
    let rest = Series { value: Float::hypot(a.value, b.value), terms: a.hypot(&b) };
    Terms::from_fn(|order, _| order.checked_sub(first).map_or(0.0, |order| rest.at(order)))
}

/// For the first operand to a constant `exponent`.
pub(in crate::scalar) fn power<const K: usize, const N: usize>(at: &Point<K, N>, exponent: f64) -> Terms<K> {
    let x = &at.operands[0];
    // The recurrence divides by the base, so near zero it would turn the rounding of a polynomial into large terms.
    if (0.0..=K as f64).contains(&exponent) && exponent == Float::trunc(exponent) {
        let (bits, mut y) = (exponent as usize, Series::ONE);
        for bit in (0..usize::BITS - bits.leading_zeros()).rev() {
            y = y.times(&y, Guard::Singular);
            y = if bits >> bit & 1 == 1 { y.times(x, Guard::Singular) } else { y };
        }
        return y.terms;
    }
    if x.value == 0.0 || !at.value.is_normal() {
        return composed_power(at, exponent);
    }
    Terms::from_fn(|order, y| {
        let y = Series { value: at.value, terms: *y };
        let each =
            (1..=order).map(|j| (exponent * j as f64 - (order - j) as f64) * (x.at(j) / x.value) * y.at(order - j));
        each.sum::<f64>() / order as f64
    })
}

/// [`power`] by the binomial series, whose coefficients may be zero or infinite.
#[cold]
fn composed_power<const K: usize, const N: usize>(at: &Point<K, N>, exponent: f64) -> Terms<K> {
    let (base, step) = (at.operands[0].value, Series { value: 0.0, ..at.operands[0] });
    let (mut total, mut steps, mut binomial) = (step.terms.scaled((at.slope)(0), Guard::Singular), step, exponent);
    for order in (2..=K).map(|order| order as f64) {
        (steps, binomial) = (steps.times(&step, Guard::Singular), binomial * (exponent + 1.0 - order) / order);
        let coefficient = Guard::Singular.scale(binomial, Float::powf(base, exponent - order));
        total = total.sum(steps.terms.scaled(coefficient, Guard::Singular));
    }
    total
}

/// For `powf`. At base zero, the exponent has no derivative.
pub(in crate::scalar) fn general_power<const K: usize>(at: &Point<K, 2>) -> Terms<K> {
    let [x, p] = &at.operands;
    if !at.varies[1] || x.value == 0.0 {
        return power(at, p.value);
    }
    solved(&p.times(&x.ln(), Guard::Singular).terms, at.value, |order, y| y.at(order))
}

/// For a function whose `derivative` of each order is known.
pub(in crate::scalar) fn composed<const K: usize>(
    at: &Point<K, 1>,
    derivative: impl Fn(usize, f64) -> f64,
) -> Terms<K> {
    let (x, step) = (at.operands[0].value, Series { value: 0.0, ..at.operands[0] });
    let (mut total, mut steps) = (Terms::NONE, Series::ONE);
    for order in 1..=K {
        steps = steps.times(&step, Guard::Singular);
        steps.terms = Terms(steps.terms.0.map(|term| term / order as f64));
        total = total.sum(steps.terms.scaled(derivative(order, x), Guard::Singular));
    }
    total
}
