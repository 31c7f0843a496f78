//! Derivatives of any order along one direction, as a truncated Taylor series.

use super::series::{Point, Series, Terms};
use super::{Algebra, Perturbation};
use crate::flag::{Flag, No, Yes};
use crate::scalar::mode::{Mode, With, order};
use crate::scalar::{Guard, Number, Primitive, Rule, cast};

/// The terms of orders 1 to `K`. They are `f64` for every precision, since a factorial soon leaves the range of others.
///
/// The series is in units of a step, which keeps the last term near the size of the last derivative.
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
        let (guard, tracked) = (Guard::of::<R, M, N>(), super::followed(operands, value, tracked));
        let slope = |i| {
            if matches!(R::GUARD, Guard::Selects) {
                return cast(rule.slope(i, operands, Number::constant(value)).value);
            }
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
        let (value_only, takes_sides) = (cast(value), order::<M>() >= 2);
        let point =
            Point { operands: operands.map(series), varies, value: value_only, slope: &slope, guard, takes_sides };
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

/// About the `order`-th root of its factorial. At low orders it is a power of two, so that it rounds nothing.
const fn step(order: usize) -> f64 {
    assert!(
        order <= 1000,
        "`nth_grad_` takes orders up to 1000: the terms of a longer series leave the range of `f64`"
    );
    match order {
        0..6 => 1.0,
        6..=64 => (1 << (order / 3).ilog2()) as f64,
        _ => order as f64 / core::f64::consts::E,
    }
}

/// The derivative of an `order` for a term of one.
fn weight<const K: usize>(order: usize) -> f64 {
    (1..=order).map(|factor| factor as f64 / const { step(K) }).product()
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
        T::nearest_to_f64(self.0[position] * weight::<K>(position + 1))
    }

    #[inline]
    fn set(&mut self, position: usize, derivative: T) {
        self.0[position] = cast::<T, f64>(derivative) / weight::<K>(position + 1);
    }

    fn each_number(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.0.iter_mut().for_each(|term| *term = change(*term));
    }
}
