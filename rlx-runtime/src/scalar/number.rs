//! The numbers of the reverse sweep: plain values, or values with a tangent when it is itself differentiated.

use core::cmp::Ordering;
use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use super::{Algebra, Guard, Math, Perturbation, Primitive, Rule, cast, rules, unrolled};
use crate::scalar::mode::{Mode, Tangents, has_plain_tangents};

/// A value with the mode's perturbation.
#[derive(Clone, Copy)]
pub struct Number<T: Primitive, M: Mode> {
    pub(crate) value: T,
    pub(crate) tangent: Tangents<T, M>,
}

impl<T: Primitive, M: Mode> Number<T, M> {
    pub(crate) const NEUTRAL: Self = Self { value: T::NEUTRAL, tangent: Perturbation::ZERO };

    #[inline(always)]
    pub(crate) fn constant(value: T) -> Self {
        Self { value, tangent: Perturbation::ZERO }
    }

    #[inline(always)]
    pub(crate) fn literal(value: f64) -> Self {
        Self::constant(T::nearest_to_f64(value))
    }

    /// Applies `rule`.
    #[inline(always)]
    pub fn apply<R: Rule<N>, const N: usize>(rule: R, operands: [Self; N]) -> Self {
        Self::apply_to(rule, operands, [true; N])
    }

    /// Applies `rule`. The operands that are not `tracked` are constants.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply_to<R: Rule<N>, const N: usize>(rule: R, operands: [Self; N], tracked: [bool; N]) -> Self {
        let mut values = [T::NEUTRAL; N];
        unrolled!(N, |i| {
            values[i] = operands[i].value;
        });
        let value = rule.value::<T, M::Isa>(values);
        Self { value, tangent: M::Algebra::push_forward(rule, operands, value, tracked) }
    }

    /// `self * slope` for an adjoint or a tangent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn scaled(self, slope: Self, mut guard: Guard) -> Self {
        if const { M::Algebra::IS_STRUCTURAL } {
            return Self {
                value: guard.scale(self.value, slope.value),
                tangent: M::Algebra::product(self, slope, guard),
            };
        }
        // The guard changes only a product that would be NaN, so one test serves all three.
        if const { M::Algebra::LEN == 1 } && matches!(guard, Guard::Singular) {
            let product = self.unguarded(slope);
            if !(product.value.is_nan() | product.tangent.get(0).is_nan()) {
                return product;
            }
            core::hint::cold_path();
            guard = Guard::InLanes;
        }
        if const { M::Algebra::LEN != 0 } && matches!(guard, Guard::Constant) {
            return self.by_constant(slope);
        }
        Self { value: guard.scale(self.value, slope.value), tangent: M::Algebra::product(self, slope, guard) }
    }

    /// [`Number::scaled`] with [`Guard::Smooth`]. A sweep inlines so many products that dead guards would slow its build.
    #[inline(always)]
    pub(crate) fn unguarded(self, slope: Self) -> Self {
        let tangent = if const { has_plain_tangents::<M>() } {
            M::Algebra::sum::<T, M>(self.by_constant(slope).tangent, slope.by_constant(self).tangent)
        } else {
            M::Algebra::product(self, slope, Guard::Smooth)
        };
        Self { value: self.value * slope.value, tangent }
    }

    /// The same with [`Guard::Constant`].
    #[inline(always)]
    pub(crate) fn by_constant(self, slope: Self) -> Self {
        let tangent = if const { M::Algebra::IS_STRUCTURAL } {
            M::Algebra::product(self, slope, Guard::Constant)
        } else {
            M::Algebra::multiple::<T, M>(self.tangent, slope.value)
        };
        Self { value: self.value * slope.value, tangent }
    }

    /// Whether its value and all its coefficients are.
    #[inline(always)]
    pub(crate) fn is_finite(self) -> bool {
        self.value.is_finite() & !M::Algebra::has_nan::<T, M>(M::Algebra::multiple::<T, M>(self.tangent, T::zero()))
    }

    /// Whether a product with it needs no guard: it is neither zero nor infinite, and carries nothing.
    #[inline(always)]
    pub(crate) fn is_ordinary(self) -> bool {
        M::Algebra::LEN == 0 && self.value.is_ordinary()
    }

    /// The same in another precision.
    #[inline(always)]
    pub(crate) fn cast<To: Primitive>(self) -> Number<To, M> {
        Number { value: cast(self.value), tangent: M::Algebra::cast::<T, To>(self.tangent) }
    }
}

impl<T: Primitive, M: Mode> Add for Number<T, M> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, tangent: M::Algebra::sum::<T, M>(self.tangent, other.tangent) }
    }
}

impl<T: Primitive, M: Mode> AddAssign for Number<T, M> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Primitive, M: Mode> Neg for Number<T, M> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, tangent: M::Algebra::opposite::<T, M>(self.tangent) }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Primitive, M: Mode> $trait for Number<T, M> {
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
        impl<T: Primitive, M: Mode> $trait<f64> for Number<T, M> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, literal: f64) -> Self {
                Self::apply_to(rules::$method, [self, Self::literal(literal)], [true, false])
            }
        }

        impl<T: Primitive, M: Mode> $trait<Number<T, M>> for f64 {
            type Output = Number<T, M>;

            #[inline(always)]
            fn $method(self, number: Number<T, M>) -> Number<T, M> {
                Number::apply_to(rules::$method, [Number::literal(self), number], [false, true])
            }
        }
    )*};
}

with_literals!(Add add, Sub sub, Mul mul, Div div);

impl<T: Primitive, M: Mode> PartialEq<f64> for Number<T, M> {
    #[inline(always)]
    fn eq(&self, literal: &f64) -> bool {
        self.value == T::nearest_to_f64(*literal)
    }
}

impl<T: Primitive, M: Mode> PartialOrd<f64> for Number<T, M> {
    #[inline(always)]
    fn partial_cmp(&self, literal: &f64) -> Option<Ordering> {
        self.value.partial_cmp(&T::nearest_to_f64(*literal))
    }
}

/// A slope, as the rule table writes it: a number or a literal.
pub(super) trait IntoNumber<T: Primitive, M: Mode> {
    fn into_number(self) -> Number<T, M>;
}

impl<T: Primitive, M: Mode> IntoNumber<T, M> for Number<T, M> {
    #[inline(always)]
    fn into_number(self) -> Self {
        self
    }
}

impl<T: Primitive, M: Mode> IntoNumber<T, M> for f64 {
    #[inline(always)]
    fn into_number(self) -> Number<T, M> {
        Number::literal(self)
    }
}
