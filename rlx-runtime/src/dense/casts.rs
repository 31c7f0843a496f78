//! Conversions of a table to another precision.

use super::{Dense, Leaves, Numbers, Origin, Size};
use crate::call::{Back, Indivisible, List, Swept};
use crate::flag::Yes;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Ptr, Shadow, cast_leaf, recast};
use crate::tangent::{ShadowOf, fresh_shadow};

/// The reverse half of a conversion from the shape `X` to the shape `Y`, which has its numbers in the same order.
pub struct Cast<X: Dense, Y: Dense, M: Mode>(Origin<X, Yes, M>, Origin<Y, Yes, M>);

/// Applies `convert` to `value`, which has this `shadow`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn cast<X: Numbers<A>, Y: Numbers<B>, A: crate::tangent::Floating, B: crate::tangent::Floating, M: Mode>(
    tape: Tape<M>,
    (value, mut shadow): (X, ShadowOf<X, M>),
    convert: impl FnOnce(X) -> Y,
) -> Swept<Y, M, Cast<X::ShadowShape, Y::ShadowShape, M>> {
    let from = Origin::<X::ShadowShape, Yes, M>::new(&X::table_extent_of(&value), shadow);
    let result = convert(value);
    let mut converted = fresh_shadow(tape, &result);
    let to = Origin::<Y::ShadowShape, Yes, M>::new(&Y::table_extent_of(&result), converted);
    let (sources, targets) = (from.leaves(Ptr::to(&mut shadow)), to.leaves(Ptr::to(&mut converted)));
    for position in 0..to.size.len() {
        targets.nth(position).write(cast_leaf(sources.nth(position).read()));
    }
    (result, (converted, Cast(from, to)))
}

impl<X: Dense, Y: Dense, M: Mode> Clone for Cast<X, Y, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<X: Dense, Y: Dense, M: Mode> Copy for Cast<X, Y, M> {}

impl<X: Dense, Y: Dense, M: Mode> Indivisible for Cast<X, Y, M> {}

impl<X: Dense, Y: Dense, M: Mode> Back<M> for Cast<X, Y, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let (mut adjoint, mut seed) = (<X::In<M>>::ZERO, recast::<_, Y::In<M>>(seed));
        let (sources, targets) = (self.0.leaves(Ptr::to(&mut adjoint)), self.1.leaves(Ptr::to(&mut seed)));
        for position in 0..self.1.size.len() {
            sources.nth(position).accumulate(cast_leaf(targets.nth(position).drain()));
        }
        Out::from_list((adjoint, ()))
    }
}

/// A number that `as` turns into the real `To`.
pub trait Converted<To: crate::tangent::Floating>: crate::Differentiable + Sized {
    /// The reverse half.
    type Back;

    /// The result, for a number with this `shadow`.
    fn converted<M: Mode>(self, shadow: ShadowOf<Self, M>) -> Swept<To, M, Self::Back>;
}

impl<From: crate::tangent::Floating, To: crate::tangent::Floating> Converted<To> for From {
    type Back = Recast<From, To>;

    #[inline]
    fn converted<M: Mode>(self, shadow: ShadowOf<From, M>) -> Swept<To, M, Self::Back> {
        (crate::scalar::cast(self), (cast_leaf::<From, To, M>(shadow), Recast(core::marker::PhantomData)))
    }
}

/// The reverse half of a conversion between reals.
#[derive(Clone, Copy)]
pub struct Recast<From, To>(core::marker::PhantomData<(From, To)>);

impl<From: crate::tangent::Floating, To: crate::tangent::Floating> Indivisible for Recast<From, To> {}

impl<From: crate::tangent::Floating, To: crate::tangent::Floating, M: Mode> Back<M> for Recast<From, To> {
    #[inline]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        Out::from_list((cast_leaf::<To, From, M>(recast(seed)), ()))
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl<To: crate::tangent::Floating> Converted<To> for $ty {
            type Back = crate::call::NoBack;

            #[inline]
            fn converted<M: Mode>(self, _: ShadowOf<Self, M>) -> Swept<To, M, Self::Back> {
                let nearest = num_traits::NumCast::from(self).expect("every integer has a nearest real");
                crate::library::declare::answer(To::from_num_traits(nearest))
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
