//! The chain rule, for one operation on real numbers.

use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents};
use crate::scalar::{Algebra, Guard, Number, Perturbation, Rule};
use crate::shadow::{Leaf, Shadow};
use crate::tangent::Real;

/// The value of `rule`, with the mode's choice of math.
#[inline(always)]
pub fn evaluate<R: Rule<N>, T: Real, M: Mode, const N: usize>(_: Tape<M>, rule: R, operands: [T; N]) -> T {
    rule.value::<T, M::Isa>(operands)
}

/// The shadow of `value`, which `rule` computed from `operands`.
#[inline(always)]
pub fn tangent<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    _: Tape<M>,
    rule: R,
    operands: [T; N],
    value: T,
    tracked: [bool; N],
    shadows: [Leaf<T, M>; N],
) -> Leaf<T, M> {
    let mut result = Leaf::ZERO;
    if const { carries_tangents::<M>() } {
        let mut numbers = [Number::<T, M>::NEUTRAL; N];
        for i in 0..N {
            numbers[i] = Number { value: operands[i], tangent: shadows[i].tangent };
        }
        result.tangent = M::Algebra::push_forward(rule, numbers, value, tracked);
    }
    result
}

/// A value together with its tangent.
#[inline]
pub fn number<T: Real, M: Mode>(_: Tape<M>, value: T, shadow: Leaf<T, M>) -> Number<T, M> {
    Number { value, tangent: shadow.tangent }
}

/// One partial derivative of `rule`.
#[inline(always)]
pub fn slope<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    rule: R,
    operand: usize,
    operands: [Number<T, M>; N],
    value: Number<T, M>,
) -> Number<T, M> {
    rule.slope(operand, operands, value)
}

/// The adjoint of an operand of `rule`, from the result's adjoint and the operand's slope.
#[inline(always)]
pub fn pull<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    _: R,
    adjoint: Leaf<T, M>,
    slope: Number<T, M>,
) -> Leaf<T, M> {
    Leaf::new(Perturbation::ZERO, adjoint.adjoint().scaled(slope, Guard::of::<R, M, N>()))
}

/// [`pull`] with the product of several rules' slopes.
#[inline(always)]
pub fn pull_through<T: Real, M: Mode>(adjoint: Leaf<T, M>, slope: Number<T, M>) -> Leaf<T, M> {
    Leaf::new(Perturbation::ZERO, adjoint.adjoint().scaled(slope, Guard::Singular))
}

/// An adjoint of one, of the type of `_like`.
#[inline(always)]
pub fn unit_adjoint<T: Real, M: Mode>(_: Tape<M>, _like: Leaf<T, M>) -> Leaf<T, M> {
    Leaf::new(Perturbation::ZERO, Number::literal(1.0))
}

/// The adjoint in `shadow`.
#[inline(always)]
pub fn adjoint_of<T: Real, M: Mode>(shadow: Leaf<T, M>) -> Number<T, M> {
    shadow.adjoint()
}

/// The shadow with its tangent and adjoint negated.
#[inline]
pub fn negated<T: Real, M: Mode>(shadow: Leaf<T, M>) -> Leaf<T, M> {
    Leaf::new(shadow.tangent.negated(), -shadow.adjoint())
}

/// The shadow of a sum, in the forward sweep.
#[inline]
pub fn summed<T: Real, M: Mode>(a: Leaf<T, M>, b: Leaf<T, M>) -> Leaf<T, M> {
    Leaf::new(a.tangent.plus(b.tangent), Number::NEUTRAL)
}

/// The shadow of a constant.
#[inline]
pub fn constant_leaf<T: Real, M: Mode>(_: Tape<M>, _value: &T) -> Leaf<T, M> {
    Leaf::ZERO
}

/// `total += term`, which [`Real`] alone does not give.
#[inline]
pub fn add_value<T: Real>(total: &mut T, term: T) {
    *total = *total + term;
}

/// The number that `rule` makes of `operands`.
#[inline(always)]
pub fn apply<R: Rule<N>, T: Real, M: Mode, const N: usize>(rule: R, operands: [Number<T, M>; N]) -> Number<T, M> {
    Number::apply(rule, operands)
}
