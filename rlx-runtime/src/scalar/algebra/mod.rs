//! What a number can carry forward beside its value, and how that goes through a rule.

mod conventional;
mod direction;
mod directions;
mod nested;
mod registers;
pub(crate) mod series;
mod structure;
mod taylor;

pub use conventional::Conventional;
pub(crate) use conventional::Offset;
pub use direction::Direction;
pub use directions::Directions;
pub(crate) use directions::slopes;
pub(crate) use nested::Layers;
pub use nested::Nested;
pub(crate) use structure::{Dependence, Graph, scramble};
pub use structure::{Structural, Structure};
pub use taylor::Taylor;

use super::{Guard, Number, Primitive, Rule, unrolled};
use crate::flag::{Flag, No};
use crate::scalar::Math;
use crate::scalar::mode::{Mode, order};

/// A kind of infinitesimal.
pub trait Algebra: Copy + 'static {
    /// How many coefficients it has.
    const LEN: usize;
    /// How many of the first belong to directions that have nothing to do with each other.
    const LANES: usize = 1;
    /// The highest order of derivative among them.
    const ORDER: usize;
    /// Whether it follows only which inputs a number depends on. Nothing may then be skipped for being zero.
    const IS_STRUCTURAL: bool = false;
    /// Whether its order is at least one.
    type Carries: Flag;
    /// Whether it may be more than one.
    type Higher: Flag;
    /// That of a `T`. All-zero bytes are a valid value.
    type Of<T: Primitive>: Perturbation<T>;

    /// The chain rule: what `value` carries, from what the operands that are `tracked` do.
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        value: T,
        tracked: [bool; N],
    ) -> Self::Of<T>;

    /// What `change * slope` carries. Each product in it is guarded apart, so the guard keeps higher orders intact.
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> Self::Of<T>;

    /// What `y` carries, where `dy = slope · dx`. The highest order of the slope is not read.
    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> Self::Of<T>;

    /// The same in another precision.
    fn cast<From: Primitive, To: Primitive>(from: Self::Of<From>) -> Self::Of<To>;

    /// [`Perturbation::plus`] with the instructions of the mode.
    #[inline(always)]
    fn sum<T: Primitive, M: Mode>(a: Self::Of<T>, b: Self::Of<T>) -> Self::Of<T> {
        a.plus(b)
    }

    /// [`Perturbation::negated`] with those.
    #[inline(always)]
    fn opposite<T: Primitive, M: Mode>(a: Self::Of<T>) -> Self::Of<T> {
        a.negated()
    }

    /// Each coefficient times `factor`.
    #[inline(always)]
    fn multiple<T: Primitive, M: Mode>(mut a: Self::Of<T>, factor: T) -> Self::Of<T> {
        unrolled!(Self::LEN, |position| {
            a.set(position, a.get(position) * factor);
        });
        a
    }

    /// `total` plus such a multiple, with one rounding.
    #[inline(always)]
    fn fused<T: Primitive, M: Mode>(mut total: Self::Of<T>, a: Self::Of<T>, factor: T) -> Self::Of<T> {
        unrolled!(Self::LEN, |position| {
            total.set(position, a.get(position).mul_add(factor, total.get(position)));
        });
        total
    }

    /// Whether any coefficient is NaN.
    #[inline(always)]
    fn has_nan<T: Primitive, M: Mode>(a: Self::Of<T>) -> bool {
        let mut has_nan = false;
        unrolled!(Self::LEN, |position| {
            has_nan |= a.get(position).is_nan();
        });
        has_nan
    }

    /// Whether the coefficient at `position` may choose the side of a tie.
    #[inline(always)]
    fn decides<M: Mode<Algebra = Self>>(_position: usize) -> bool {
        true
    }

    /// The slope at a tie whose side a coefficient has chosen.
    #[inline(always)]
    fn at_tie<T: Primitive, M: Mode<Algebra = Self>>(_conventional: T, sided: T) -> Number<T, M> {
        Number::constant(sided)
    }
}

/// Whether the slopes of `R` can depend on what the operands carry in mode `M`. Those of a length do only at zero.
const fn has_sides<R: Rule<N>, M: Mode, const N: usize>() -> bool {
    order::<M>() >= 2 && (matches!(R::GUARD, Guard::Selects) || R::IS_LENGTH)
}

/// Which operands the result follows. A finite result is flat in an infinite one, whose own coefficients may be ∞ − ∞.
#[inline(always)]
fn followed<T: Primitive, M: Mode, const N: usize>(
    operands: [Number<T, M>; N],
    value: T,
    tracked: [bool; N],
) -> [bool; N] {
    core::array::from_fn(|i| tracked[i] && !(operands[i].value.is_infinite() && value.is_finite()))
}

/// [`Algebra::push_forward`] for slopes that stay constant along the piece that the operands move into.
#[inline(always)]
fn along_piece<R: Rule<N>, T: Primitive, M: Mode, const N: usize>(
    rule: R,
    operands: [Number<T, M>; N],
    value: T,
    tracked: [bool; N],
) -> <M::Algebra as Algebra>::Of<T> {
    let mut total = <M::Algebra as Algebra>::Of::<T>::ZERO;
    for i in 0..N {
        if tracked[i] {
            let change = Number { value: T::zero(), ..operands[i] };
            let slope = rule.slope(i, operands, Number::constant(value));
            total = M::Algebra::sum::<T, M>(total, M::Algebra::product(change, slope, Guard::of::<R, M, N>()));
        }
    }
    total
}

/// The infinitesimal part of a number.
pub trait Perturbation<T: Primitive>: Copy + 'static {
    /// No change.
    const ZERO: Self;
    /// The sum of both.
    fn plus(self, other: Self) -> Self;
    /// The opposite change.
    fn negated(self) -> Self;
    /// One coefficient, as a derivative.
    fn get(&self, position: usize) -> T;
    /// Sets one coefficient to a derivative.
    fn set(&mut self, position: usize, derivative: T);
    /// Replaces each real number that it holds, in a fixed order. A linear map acts on each of them apart.
    fn each_number(&mut self, change: &mut impl FnMut(f64) -> f64);
}

impl Algebra for () {
    const LEN: usize = 0;
    const ORDER: usize = 0;
    type Carries = No;
    type Higher = No;
    type Of<T: Primitive> = ();

    #[inline]
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode, const N: usize>(_: R, _: [Number<T, M>; N], _: T, _: [bool; N]) {
    }

    #[inline]
    fn product<T: Primitive, M: Mode>(_: Number<T, M>, _: Number<T, M>, _: Guard) {}

    #[inline]
    fn integral<T: Primitive, M: Mode>(_: Number<T, M>, _: Number<T, M>) {}

    #[inline]
    fn cast<From: Primitive, To: Primitive>((): ()) {}
}

impl<T: Primitive> Perturbation<T> for () {
    const ZERO: Self = ();

    #[inline]
    fn plus(self, (): ()) {}

    #[inline]
    fn negated(self) {}

    #[inline]
    fn get(&self, _: usize) -> T {
        T::NEUTRAL
    }

    #[inline]
    fn set(&mut self, _: usize, _: T) {}

    fn each_number(&mut self, _: &mut impl FnMut(f64) -> f64) {}
}
