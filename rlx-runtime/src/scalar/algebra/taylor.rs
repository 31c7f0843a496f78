//! Derivatives of any order along one direction, as a truncated Taylor series.

use super::series::{Point, Series, Terms};
use super::{Algebra, Perturbation};
use crate::flag::{Flag, No, Yes};
use crate::scalar::mode::{Mode, With};
use crate::scalar::{Guard, Number, Primitive, Rule, cast};

/// The terms of orders 1 to `K`. They are `f64` for every precision, since a factorial soon leaves the range of others.
#[derive(Clone, Copy)]
pub struct Taylor<const K: usize>;

fn series<T: Primitive, M: Mode<Algebra = Taylor<K>>, const K: usize>(number: Number<T, M>) -> Series<K> {
    Series { value: cast(number.value), terms: number.tangent }
}

impl<const K: usize> Algebra for Taylor<K> {
    const LEN: usize = K;
    const ORDER: usize = K;
    type Carries = Yes;
    type Higher = Yes;
    type Of<T: Primitive> = Terms<K>;

    #[inline]
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        value: T,
        tracked: [bool; N],
    ) -> Terms<K> {
        let guard = Guard::of::<R, M, N>();
        let slope = |i| {
            let plain = operands.map(|operand| Number::<T, With<M, (), No>>::constant(operand.value));
            cast(rule.slope(i, plain, Number::constant(value)).value)
        };
        // The slopes of these do not change nearby.
        if !R::Curved::ON || matches!(R::GUARD, Guard::Selects) {
            let terms = (0..N).filter(|&i| tracked[i]).map(|i| operands[i].tangent.scaled(slope(i), guard));
            return terms.fold(Terms::NONE, Terms::sum);
        }
        let varies: [bool; N] = core::array::from_fn(|i| tracked[i] && !operands[i].tangent.is_none());
        if !varies.contains(&true) {
            return Terms::NONE;
        }
        let point = Point { operands: operands.map(series), varies, value: cast(value), slope: &slope, guard };
        rule.series(&point).unwrap_or_else(|| integrated(rule, operands, value, varies))
    }

    #[inline]
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> Terms<K> {
        series(change).times(&series(slope), guard).terms
    }

    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> Terms<K> {
        let slope = series(slope);
        Terms::from_fn(|order, _| x.tangent.integral(&slope, order))
    }

    #[inline]
    fn cast<From: Primitive, To: Primitive>(from: Terms<K>) -> Terms<K> {
        from
    }
}

/// The series of a rule without a recurrence, from those of its slopes. If they use the result, each pass gains an order.
fn integrated<R: Rule<N>, T: Primitive, M: Mode<Algebra = Taylor<K>>, const N: usize, const K: usize>(
    rule: R,
    operands: [Number<T, M>; N],
    value: T,
    varies: [bool; N],
) -> Terms<K> {
    let mut result = Number::constant(value);
    for _ in 0..K {
        let terms =
            (0..N).filter(|&i| varies[i]).map(|i| Taylor::integral(operands[i], rule.slope(i, operands, result)));
        let better = terms.fold(Terms::NONE, Terms::sum);
        if core::mem::replace(&mut result.tangent, better) == better {
            break;
        }
    }
    result.tangent
}

fn factorial(of: usize) -> f64 {
    (2..=of).map(|factor| factor as f64).product()
}

impl<T: Primitive, const K: usize> Perturbation<T> for Terms<K> {
    const ZERO: Self = Terms::NONE;

    #[inline]
    fn plus(self, other: Self) -> Self {
        self.sum(other)
    }

    #[inline]
    fn negated(self) -> Self {
        Terms(self.0.negated())
    }

    #[inline]
    fn get(&self, position: usize) -> T {
        T::nearest_to_f64(self.0[position] * factorial(position + 1))
    }

    #[inline]
    fn set(&mut self, position: usize, derivative: T) {
        self.0[position] = cast::<T, f64>(derivative) / factorial(position + 1);
    }
}
