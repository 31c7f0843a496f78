//! One more infinitesimal, which cannot be confused with those that a number has already.

use core::marker::PhantomData;

use super::{Algebra, Perturbation, along_piece, followed, has_sides};
use crate::flag::{No, Yes};
use crate::scalar::mode::{Mode, With, records};
use crate::scalar::{Factored, Guard, Math, Number, Primitive, Rule, cast};

/// `a + b ε`, where `a` and `b` are numbers of the algebra `A`.
///
/// The coefficients are those of `a`, then the value of `b`, then its coefficients. So with `k` levels, the one at
/// `mask - 1` belongs to the product of the infinitesimals whose bits are set in `mask`.
#[derive(Clone, Copy)]
pub struct Nested<A>(PhantomData<A>);

/// All of `a + b ε` but the value of `a`.
#[derive(Clone, Copy)]
pub struct Layers<T: Primitive, A: Algebra> {
    inner: A::Of<T>,
    outer: T,
    mixed: A::Of<T>,
}

type Part<T, M, A> = Number<T, With<M, A, No>>;

impl<T: Primitive, A: Algebra> Layers<T, A> {
    /// `a` and `b`.
    #[inline(always)]
    pub(crate) fn split<M: Mode<Algebra = A>>(self, value: T) -> [Number<T, M>; 2] {
        [Number { value, tangent: self.inner }, Number { value: self.outer, tangent: self.mixed }]
    }

    /// From what `a` carries, and `b`.
    #[inline(always)]
    pub(crate) fn join<M: Mode<Algebra = A>>(inner: A::Of<T>, b: Number<T, M>) -> Self {
        Self { inner, outer: b.value, mixed: b.tangent }
    }
}

impl<A: Algebra> Algebra for Nested<A> {
    const LEN: usize = 2 * A::LEN + 1;
    const LANES: usize = A::LANES;
    const ORDER: usize = A::ORDER + 1;
    const IS_STRUCTURAL: bool = A::IS_STRUCTURAL;
    type Carries = Yes;
    type Higher = A::Carries;
    type Of<T: Primitive> = Layers<T, A>;

    // Each level calls several rules of the one below, so forced inlining would grow exponentially.
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        value: T,
        tracked: [bool; N],
    ) -> Layers<T, A> {
        let tracked = followed(operands, value, tracked);
        if const { has_sides::<R, M, N>() } && (!R::IS_LENGTH || value == T::zero()) {
            return along_piece(rule, operands, value, tracked);
        }
        let parts: [[Part<T, M, A>; 2]; N] = operands.map(|operand| operand.tangent.split(operand.value));
        let points = parts.map(|[point, _]| point);
        let result = Number { value, tangent: A::push_forward(rule, points, value, tracked) };
        let guard = Guard::of::<R, M, N>();
        let terms = (0..N).filter(|&i| tracked[i]).map(|i| {
            if const { R::Factored::POSITION < N } && i == R::Factored::POSITION {
                let [inner, outer] = rule.factors(points, result);
                return parts[i][1].scaled(inner, guard).scaled(outer, guard);
            }
            parts[i][1].scaled(rule.slope(i, points, result), guard)
        });
        Layers::join(result.tangent, terms.fold(Number::NEUTRAL, |total, term| total + term))
    }

    #[inline]
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> Layers<T, A> {
        let [[a, b], [c, d]]: [[Part<T, M, A>; 2]; 2] = [change, slope].map(|it| it.tangent.split(it.value));
        Layers::join(A::product(a, c, guard), b.scaled(c, guard) + a.scaled(d, guard))
    }

    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> Layers<T, A> {
        let [[point, change], [slope, _]]: [[Part<T, M, A>; 2]; 2] = [x, slope].map(|it| it.tangent.split(it.value));
        Layers::join(A::integral(point, slope), change.scaled(slope, Guard::Singular))
    }

    #[inline]
    fn cast<From: Primitive, To: Primitive>(from: Layers<From, A>) -> Layers<To, A> {
        Layers {
            inner: A::cast::<From, To>(from.inner),
            outer: cast(from.outer),
            mixed: A::cast::<From, To>(from.mixed),
        }
    }

    /// Without a reverse sweep the last infinitesimal stands in for one, so results have to stay linear in it.
    #[inline]
    fn decides<M: Mode<Algebra = Self>>(position: usize) -> bool {
        records::<M>() || position != A::LEN
    }

    #[inline]
    fn at_tie<T: Primitive, M: Mode<Algebra = Self>>(conventional: T, sided: T) -> Number<T, M> {
        let slope: Part<T, M, A> =
            if records::<M>() { Number::constant(sided) } else { A::at_tie(conventional, sided) };
        Number { value: slope.value, tangent: Layers { inner: slope.tangent, ..Layers::ZERO } }
    }
}

impl<T: Primitive, A: Algebra> Perturbation<T> for Layers<T, A> {
    const ZERO: Self = Self { inner: Perturbation::ZERO, outer: T::NEUTRAL, mixed: Perturbation::ZERO };

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            inner: self.inner.plus(other.inner),
            outer: self.outer + other.outer,
            mixed: self.mixed.plus(other.mixed),
        }
    }

    #[inline]
    fn negated(self) -> Self {
        Self { inner: self.inner.negated(), outer: -self.outer, mixed: self.mixed.negated() }
    }

    #[inline]
    fn get(&self, position: usize) -> T {
        match position.checked_sub(A::LEN) {
            None => self.inner.get(position),
            Some(0) => self.outer,
            Some(after) => self.mixed.get(after - 1),
        }
    }

    #[inline]
    fn set(&mut self, position: usize, derivative: T) {
        match position.checked_sub(A::LEN) {
            None => self.inner.set(position, derivative),
            Some(0) => self.outer = derivative,
            Some(after) => self.mixed.set(after - 1, derivative),
        }
    }

    fn each_number(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.inner.each_number(change);
        self.outer = cast(change(cast(self.outer)));
        self.mixed.each_number(change);
    }
}
