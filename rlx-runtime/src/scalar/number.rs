//! The numbers of the reverse sweep: plain values, or values with a tangent when it is itself differentiated.

use core::cmp::Ordering;
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Guard, Real, Rule, rules};
use crate::mode::{Mode, Perturbation};

/// A value with the mode's perturbation.
#[derive(Clone, Copy)]
pub struct Number<T: Real, M: Mode> {
    pub(crate) value: T,
    pub(crate) tangent: M::Perturbation<T>,
}

impl<T: Real, M: Mode> Number<T, M> {
    pub(crate) const NEUTRAL: Self = Self { value: T::NEUTRAL, tangent: Perturbation::ZERO };

    #[inline(always)]
    pub(crate) fn constant(value: T) -> Self {
        Self { value, tangent: Perturbation::ZERO }
    }

    #[inline(always)]
    pub(crate) fn literal(value: f64) -> Self {
        Self::constant(T::literal(value))
    }

    /// Applies `rule`.
    #[inline(always)]
    pub fn apply<R: Rule<N>, const N: usize>(rule: R, operands: [Self; N]) -> Self {
        let mut values = [T::NEUTRAL; N];
        let mut tangents = [Perturbation::ZERO; N];
        for i in 0..N {
            (values[i], tangents[i]) = (operands[i].value, operands[i].tangent);
        }
        let value = rule.value::<T, M::Isa>(values);
        Self { value, tangent: push_forward::<R, T, M, N>(rule, values, value, [true; N], tangents) }
    }

    /// `self * slope` for an adjoint. Each product is guarded apart, so the guard keeps higher orders intact.
    #[inline(always)]
    pub(crate) fn scaled(self, slope: Self, guard: Guard) -> Self {
        let tangent = self.tangent.zip(slope.tangent, |change, curvature| {
            guard.scale(change, slope.value) + guard.scale(self.value, curvature)
        });
        Self { value: guard.scale(self.value, slope.value), tangent }
    }
}

/// The chain rule: the tangent of `value`, from the tangents of the operands that are `tracked`.
#[inline(always)]
pub(super) fn push_forward<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    rule: R,
    operands: [T; N],
    value: T,
    tracked: [bool; N],
    tangents: [M::Perturbation<T>; N],
) -> M::Perturbation<T> {
    let mut total: M::Perturbation<T> = Perturbation::ZERO;
    if const { <M::Perturbation<T>>::CARRIED } {
        let mut numbers = [Number::<T, M::Unperturbed>::NEUTRAL; N];
        for i in 0..N {
            numbers[i].value = operands[i];
        }
        for i in 0..N {
            if tracked[i] {
                let slope = rule.slope(i, numbers, Number::constant(value)).value;
                total = total.zip(tangents[i], |total, change| total + R::GUARD.scale(change, slope));
            }
        }
    }
    total
}

impl<T: Real, M: Mode> Add for Number<T, M> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, tangent: self.tangent.zip(other.tangent, |a, b| a + b) }
    }
}

impl<T: Real, M: Mode> Neg for Number<T, M> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, tangent: self.tangent.zip(self.tangent, |a, _| -a) }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Real, M: Mode> $trait for Number<T, M> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::apply(rules::$method, [self, other])
            }
        }
    )*};
}

operators!(Sub sub, Mul mul, Div div);

macro_rules! with_literals {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Real, M: Mode> $trait<f64> for Number<T, M> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, literal: f64) -> Self {
                $trait::$method(self, Self::literal(literal))
            }
        }

        impl<T: Real, M: Mode> $trait<Number<T, M>> for f64 {
            type Output = Number<T, M>;

            #[inline(always)]
            fn $method(self, number: Number<T, M>) -> Number<T, M> {
                $trait::$method(Number::literal(self), number)
            }
        }
    )*};
}

with_literals!(Add add, Sub sub, Mul mul, Div div);

impl<T: Real, M: Mode> PartialEq<f64> for Number<T, M> {
    #[inline(always)]
    fn eq(&self, literal: &f64) -> bool {
        self.value == T::literal(*literal)
    }
}

impl<T: Real, M: Mode> PartialOrd<f64> for Number<T, M> {
    #[inline(always)]
    fn partial_cmp(&self, literal: &f64) -> Option<Ordering> {
        self.value.partial_cmp(&T::literal(*literal))
    }
}

/// A slope, as the rule table writes it: a number or a literal.
pub(super) trait IntoNumber<T: Real, M: Mode> {
    fn into_number(self) -> Number<T, M>;
}

impl<T: Real, M: Mode> IntoNumber<T, M> for Number<T, M> {
    #[inline(always)]
    fn into_number(self) -> Self {
        self
    }
}

impl<T: Real, M: Mode> IntoNumber<T, M> for f64 {
    #[inline(always)]
    fn into_number(self) -> Number<T, M> {
        Number::literal(self)
    }
}
