//! For a gradient whose value is used, while its tangents take sides at ties.

use core::marker::PhantomData;

use super::{Algebra, Perturbation};
use crate::flag::{Flag, Keep, keep};
use crate::scalar::mode::{Mode, With};
use crate::scalar::{Guard, Math, Number, Primitive, Rule, cast};

/// The algebra `A`, in which the values of slopes and adjoints follow the conventions of first derivatives.
#[derive(Clone, Copy)]
pub struct Conventional<A>(PhantomData<A>);

/// What a number of `A` carries, and how far that number's value is from the conventional one.
#[derive(Clone, Copy)]
pub struct Offset<T: Primitive, A: Algebra> {
    pub(crate) carried: A::Of<T>,
    offset: Keep<A::Carries, T>,
}

type Sided<T, M, A> = Number<T, With<M, A, <M as Mode>::Reverse>>;

impl<T: Primitive, A: Algebra> Offset<T, A> {
    /// For a number that has met no tie.
    #[inline(always)]
    pub(crate) fn none(carried: A::Of<T>) -> Self {
        Self::new(carried, T::NEUTRAL)
    }

    #[inline(always)]
    fn new(carried: A::Of<T>, offset: T) -> Self {
        Self { carried, offset: A::Carries::keep(offset) }
    }

    #[inline(always)]
    fn between(carried: A::Of<T>, conventional: T, sided: T) -> Self {
        Self::new(carried, if sided == conventional { T::NEUTRAL } else { sided - conventional })
    }

    #[inline(always)]
    fn offset(self) -> T {
        A::Carries::kept(self.offset).unwrap_or(T::NEUTRAL)
    }
}

#[inline(always)]
fn sided<T: Primitive, M: Mode<Algebra = Conventional<A>>, A: Algebra>(number: Number<T, M>) -> Sided<T, M, A> {
    Number { value: number.value + number.tangent.offset(), tangent: number.tangent.carried }
}

impl<A: Algebra> Algebra for Conventional<A> {
    const LEN: usize = A::LEN;
    const LANES: usize = A::LANES;
    const ORDER: usize = A::ORDER;
    const IS_STRUCTURAL: bool = A::IS_STRUCTURAL;
    type Carries = A::Carries;
    type Higher = A::Higher;
    type Of<T: Primitive> = Offset<T, A>;

    #[inline(always)]
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        value: T,
        tracked: [bool; N],
    ) -> Offset<T, A> {
        let (mut parts, mut is_offset) = ([Number::NEUTRAL; N], false);
        for i in 0..N {
            parts[i] = sided(operands[i]);
            is_offset |= operands[i].tangent.offset() != T::zero();
        }
        let own = if is_offset { rule.value::<T, M::Isa>(parts.map(|part| part.value)) } else { value };
        let carried = A::push_forward(rule, parts, own, tracked);
        if is_offset { Offset::between(carried, value, own) } else { Offset::none(carried) }
    }

    #[inline(always)]
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> Offset<T, A> {
        let product = sided(change).scaled(sided(slope), guard);
        Offset::between(product.tangent, guard.scale(change.value, slope.value), product.value)
    }

    #[inline(always)]
    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> Offset<T, A> {
        Offset::none(A::integral(sided(x), sided(slope)))
    }

    #[inline(always)]
    fn cast<From: Primitive, To: Primitive>(from: Offset<From, A>) -> Offset<To, A> {
        Offset::new(A::cast::<From, To>(from.carried), cast(from.offset()))
    }

    #[inline(always)]
    fn at_tie<T: Primitive, M: Mode<Algebra = Self>>(conventional: T, sided: T) -> Number<T, M> {
        Number { value: conventional, tangent: Offset::between(Perturbation::ZERO, conventional, sided) }
    }
}

impl<T: Primitive, A: Algebra> Perturbation<T> for Offset<T, A> {
    const ZERO: Self = Self { carried: Perturbation::ZERO, offset: keep::<A::Carries, T>(T::NEUTRAL) };

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self::new(self.carried.plus(other.carried), self.offset() + other.offset())
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::new(self.carried.negated(), -self.offset())
    }

    #[inline(always)]
    fn get(&self, position: usize) -> T {
        self.carried.get(position)
    }

    #[inline(always)]
    fn set(&mut self, position: usize, derivative: T) {
        self.carried.set(position, derivative);
    }

    fn each_number(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.carried.each_number(change);
        *self = Self::new(self.carried, cast(change(cast(self.offset()))));
    }
}
