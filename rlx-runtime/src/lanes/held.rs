//! The types in which lanes hold values, and the conversions between them.
//!
//! The macro cannot tell a number from a struct, so each conversion exists for all types, and stops the lanes where it makes
//! no sense. One that moves numbers between memory and registers saves what its reverse needs.

use core::marker::PhantomData;

use super::integers::{Integer, Integers};
use super::lists::{Joined, Key, Keys, Parts};
use super::machine::Machine;
use super::objects::Fields;
use super::pack::Mask;
use super::real::{Arithmetic, Real};
use super::sequence::Sequence;
use super::small::{Declared, Flat, Shape};
use super::stop::{Step, Stop};
use super::value::Value;
use crate::scalar::mode::Mode;

/// The adjoint of what lanes hold in registers.
pub trait Adjoint<M: Mode>: Copy {
    /// One that changes no sum.
    fn zero() -> Self;

    /// Combines each of its reals with that of `other`.
    fn combined(self, other: Self, combine: impl Copy + Fn(Real<M>, Real<M>) -> Real<M>) -> Self;
}

/// The adjoint of an `H`.
pub type AdjointOf<H, M> = <H as Held<M>>::Adjoint;

/// A value in lanes. Each method that starts with `to_` has its reverse in the next.
#[allow(missing_docs, clippy::wrong_self_convention)]
pub trait Held<M: Mode>: Copy {
    type Adjoint: Adjoint<M>;
    /// Its part with the first of the keys `K`.
    type Part<K: Keys>: Held<M>;
    /// What a variable holds before it is assigned.
    fn blank() -> Self;

    #[inline(always)]
    fn to_real(self) -> Step<Real<M>> {
        Err(Stop::Failed)
    }

    #[inline(always)]
    fn of_real(_adjoint: Real<M>) -> Self::Adjoint {
        Adjoint::zero()
    }

    fn to_value(self, machine: &mut Machine<M>, mask: Mask) -> Step<Value<M>>;

    #[inline(always)]
    fn from_value(_: &mut Machine<M>, adjoint: Real<M>, _: Mask) -> Step<Self::Adjoint> {
        Ok(Self::of_real(adjoint))
    }

    /// Writes its reals to `words`, if it has the shape `S`.
    #[inline(always)]
    fn to_words<S: Shape>(self, machine: &mut Machine<M>, words: &mut [Real<M>], mask: Mask) -> Step<()> {
        self.to_value(machine, mask)?.to_words::<S>(machine, words, mask)
    }

    #[inline(always)]
    fn from_words<S: Shape>(machine: &mut Machine<M>, adjoints: &[Real<M>], mask: Mask) -> Step<Self::Adjoint> {
        let adjoint = Value::from_words::<S>(machine, adjoints, mask)?;
        Self::from_value(machine, adjoint, mask)
    }

    /// Converts `from`.
    #[inline(always)]
    fn take<H: Held<M>>(_: &mut Machine<M>, _from: H, _: Mask) -> Step<Self> {
        Err(Stop::Failed)
    }

    /// The reverse of [`Held::take`].
    #[inline(always)]
    fn give<H: Held<M>>(machine: &mut Machine<M>, _: Self::Adjoint, mask: Mask) -> Step<H::Adjoint> {
        H::from_value(machine, Real::nothing(), mask)
    }

    /// Itself in the lanes of the first mask, and `old` in the others of the second.
    #[inline(always)]
    fn or(self, _: Arithmetic<M>, [mask, all]: [Mask; 2], _old: Self) -> Step<Self> {
        mask.covers(all).map(|()| self)
    }

    /// Confirms that it can be of a type that the user has named, whose literals lanes may have misread.
    #[inline(always)]
    fn confirm_foreign(&self) -> Step<()> {
        Ok(())
    }

    /// One of its parts, which `F` finds in the user's memory. Only one that is `LINKED` has a reverse there.
    #[inline(always)]
    fn get<K: Keys, F: Fields, const LINKED: bool>(self, _: &mut Machine<M>, _: Mask) -> Step<Self::Part<K>> {
        Err(Stop::Failed)
    }

    #[inline(always)]
    fn unget<K: Keys, const LINKED: bool>(
        _: &mut Machine<M>,
        _whole: &mut Self::Adjoint,
        _part: AdjointOf<Self::Part<K>, M>,
        _: Mask,
    ) -> Step<()> {
        Err(Stop::Failed)
    }

    /// The same with another `part`.
    #[inline(always)]
    fn set<K: Keys>(self, _part: Self::Part<K>) -> Step<Self> {
        Err(Stop::Failed)
    }

    /// Takes the adjoint of that part.
    #[inline(always)]
    fn unset<K: Keys>(_: &mut Self::Adjoint) -> AdjointOf<Self::Part<K>, M> {
        Adjoint::zero()
    }
}

/// Stands for the type of a register, which both sweeps have to agree on.
pub struct Type<H, M: Mode>(Arithmetic<M>, PhantomData<H>);

impl<H, M: Mode> Clone for Type<H, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H, M: Mode> Copy for Type<H, M> {}

type Kinds<M> = (
    Type<Value<M>, M>,
    Type<Real<M>, M>,
    Type<Integer, M>,
    Type<Integers, M>,
    Type<Mask, M>,
    Type<Sequence, M>,
    Type<(), M>,
);

impl<M: Mode> Arithmetic<M> {
    /// The type `H`.
    #[inline(always)]
    pub fn holding<H>(self) -> Type<H, M> {
        Type(self, PhantomData)
    }

    /// The types of the kinds that the macro tells apart.
    #[inline(always)]
    pub fn kinds(self) -> Kinds<M> {
        (self.holding(), self.holding(), self.holding(), self.holding(), self.holding(), self.holding(), self.holding())
    }

    /// The type for the user's `T`, whose width is `N`.
    #[inline(always)]
    pub fn declared<T: ?Sized, const N: usize>(self) -> Type<<Flat<T, N> as Declared>::Held<M>, M>
    where
        Flat<T, N>: Declared,
    {
        self.holding()
    }
}

#[allow(clippy::should_implement_trait)]
impl<M: Mode, H: Held<M>> Type<H, M> {
    /// What a variable holds before it is assigned.
    #[inline(always)]
    pub fn blank(self) -> H {
        H::blank()
    }

    /// Takes back one that has been saved.
    #[inline(always)]
    pub fn restore(self, machine: &mut Machine<M>) -> Step<H> {
        machine.restore()
    }

    /// An adjoint that changes no sum.
    #[inline(always)]
    pub fn zero(self) -> H::Adjoint {
        Adjoint::zero()
    }

    /// The sum of two adjoints.
    #[inline(always)]
    pub fn add(self, a: H::Adjoint, b: H::Adjoint) -> H::Adjoint {
        a.combined(
            b,
            #[inline(always)]
            |a, b| self.0.add(a, b),
        )
    }

    /// `adjoint` in the lanes of `mask`, and nothing in the others.
    #[inline(always)]
    pub fn only(self, mask: Mask, adjoint: H::Adjoint) -> H::Adjoint {
        adjoint.combined(
            adjoint,
            #[inline(always)]
            |own, _| self.0.only(mask, own),
        )
    }

    /// Converts `from`.
    #[inline(always)]
    pub fn take<From: Held<M>>(self, machine: &mut Machine<M>, from: From, mask: Mask) -> Step<H> {
        H::take(machine, from, mask)
    }

    /// The same for a type that lanes do not know by its name.
    #[inline(always)]
    pub fn admit<From: Held<M>>(self, machine: &mut Machine<M>, from: From, mask: Mask) -> Step<H> {
        let own = H::take(machine, from, mask)?;
        own.confirm_foreign()?;
        Ok(own)
    }

    /// The reverse of both.
    #[inline(always)]
    pub fn give<From: Held<M>>(
        self,
        machine: &mut Machine<M>,
        _: Type<From, M>,
        adjoint: H::Adjoint,
        mask: Mask,
    ) -> Step<From::Adjoint> {
        H::give::<From>(machine, adjoint, mask)
    }

    /// See [`Held::or`].
    #[inline(always)]
    pub fn choose(self, masks: [Mask; 2], new: H, old: H) -> Step<H> {
        new.or(self.0, masks, old)
    }

    /// The type of its part `KEY`.
    #[inline(always)]
    pub fn part<const KEY: u64>(self) -> Type<H::Part<Key<KEY>>, M> {
        self.0.holding()
    }

    /// See [`Held::get`].
    #[inline(always)]
    pub fn get<const KEY: u64, const LINKED: bool, F: Fields>(
        self,
        machine: &mut Machine<M>,
        whole: H,
        _: F,
        mask: Mask,
    ) -> Step<H::Part<Key<KEY>>> {
        whole.get::<Key<KEY>, F, LINKED>(machine, mask)
    }

    /// Its reverse.
    #[inline(always)]
    pub fn unget<const KEY: u64, const LINKED: bool>(
        self,
        machine: &mut Machine<M>,
        whole: &mut H::Adjoint,
        part: AdjointOf<H::Part<Key<KEY>>, M>,
        mask: Mask,
    ) -> Step<()> {
        H::unget::<Key<KEY>, LINKED>(machine, whole, part, mask)
    }

    /// `whole` with another `part`.
    #[inline(always)]
    pub fn set<const KEY: u64>(self, whole: H, part: H::Part<Key<KEY>>) -> Step<H> {
        whole.set::<Key<KEY>>(part)
    }

    /// Takes the adjoint of that part.
    #[inline(always)]
    pub fn unset<const KEY: u64>(self, whole: &mut H::Adjoint) -> AdjointOf<H::Part<Key<KEY>>, M> {
        H::unset::<Key<KEY>>(whole)
    }

    /// The type of a list of it and the `rest`.
    #[inline(always)]
    pub fn before<Rest>(self, _rest: Type<Rest, M>) -> Type<(H, Rest), M> {
        self.0.holding()
    }
}

impl<M: Mode, P: Parts<M>> Type<P, M> {
    /// The type of the first of a list, and that of the rest.
    #[inline(always)]
    pub fn split(self) -> (Type<P::First, M>, Type<P::Rest, M>) {
        (self.0.holding(), self.0.holding())
    }

    /// The adjoint of a list, from those of both.
    #[inline(always)]
    pub fn unite(self, first: AdjointOf<P::First, M>, rest: <P::Rest as Parts<M>>::Adjoints) -> P::Adjoints {
        P::unite(first, rest)
    }

    /// The adjoint of a list that nothing has used.
    #[inline(always)]
    pub fn zeros(self) -> P::Adjoints {
        Adjoint::zero()
    }

    /// The type of a struct, a tuple or an array whose parts have the keys `K`.
    #[inline(always)]
    pub fn joined<K: Keys>(self) -> Type<Joined<K, P>, M> {
        self.0.holding()
    }
}

impl<M: Mode, K: Keys, P: Parts<M>> Type<Joined<K, P>, M> {
    /// One with these `parts`.
    #[inline(always)]
    pub fn of(self, parts: P) -> Joined<K, P> {
        Joined::new(parts)
    }
}
