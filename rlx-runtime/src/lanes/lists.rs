//! The arguments of a call, and the parts of a struct, a tuple or an array that a term writes out.

use core::marker::PhantomData;

use super::held::{Adjoint, AdjointOf, Held};
use super::integers::Integer;
use super::machine::Machine;
use super::pack::Mask;
use super::real::Real;
use super::sequence::Sequence;
use super::small::{Part, Shape, members, require, width};
use super::stop::{Step, Stop};
use super::value::Value;
use crate::scalar::mode::Mode;

/// Is set in the key of a literal index, which no field of a tuple struct has.
pub(super) const INDEXED: u64 = 1 << 32;

/// The keys of parts: their positions, or those of their names.
pub trait Keys: Copy {
    /// The first.
    const FIRST: u64;
    /// The others.
    type Rest: Keys;
}

/// A key in front of others.
#[derive(Clone, Copy)]
pub struct Key<const KEY: u64, Rest = ()>(PhantomData<Rest>);

impl Keys for () {
    const FIRST: u64 = u64::MAX;
    type Rest = ();
}

impl<const KEY: u64, Rest: Keys> Keys for Key<KEY, Rest> {
    const FIRST: u64 = KEY;
    type Rest = Rest;
}

/// Values as nested pairs. After the last, `()` follows for ever.
#[allow(missing_docs)]
pub trait Parts<M: Mode>: Copy {
    const COUNT: usize;

    type First: Held<M>;
    type Rest: Parts<M>;
    type Adjoints: Adjoint<M>;

    fn blanks() -> Self;
    fn split(self) -> (Self::First, Self::Rest);
    fn unite(first: AdjointOf<Self::First, M>, rest: <Self::Rest as Parts<M>>::Adjoints) -> Self::Adjoints;

    /// Writes each to its place among the `words` of an `S`.
    #[inline(always)]
    fn write<K: Keys, S: Shape>(self, machine: &mut Machine<M>, words: &mut [Real<M>], mask: Mask) -> Step<()> {
        if const { Self::COUNT > 0 } {
            require!(width(Part::<S, K>::FORM) > 0);
            let (first, rest) = self.split();
            first.to_words::<Part<S, K>>(machine, &mut words[Part::<S, K>::START..], mask)?;
            return rest.write::<K::Rest, S>(machine, words, mask);
        }
        Ok(())
    }

    #[inline(always)]
    fn unwrite<K: Keys, S: Shape>(machine: &mut Machine<M>, adjoints: &[Real<M>], mask: Mask) -> Step<Self::Adjoints> {
        if const { Self::COUNT > 0 } {
            require!(width(Part::<S, K>::FORM) > 0);
            let rest = Self::Rest::unwrite::<K::Rest, S>(machine, adjoints, mask)?;
            let first = Self::First::from_words::<Part<S, K>>(machine, &adjoints[Part::<S, K>::START..], mask)?;
            return Ok(Self::unite(first, rest));
        }
        Ok(Adjoint::zero())
    }

    /// Sets the last of the `cells`.
    #[inline(always)]
    fn fill(self, machine: &mut Machine<M>, cells: Sequence) -> Step<()> {
        if const { Self::COUNT > 0 } {
            let (first, rest) = self.split();
            machine.initialise(cells, cells.len as usize - Self::COUNT, first.to_real()?)?;
            return rest.fill(machine, cells);
        }
        Ok(())
    }

    #[inline(always)]
    fn unfill(machine: &mut Machine<M>, cells: Sequence) -> Step<Self::Adjoints> {
        if const { Self::COUNT > 0 } {
            let first = Self::First::of_real(machine.adjoint(cells, cells.len as usize - Self::COUNT)?);
            return Ok(Self::unite(first, Self::Rest::unfill(machine, cells)?));
        }
        Ok(Adjoint::zero())
    }
}

impl<M: Mode> Parts<M> for () {
    const COUNT: usize = 0;
    type First = ();
    type Rest = ();
    type Adjoints = ();

    #[inline(always)]
    fn blanks() {}

    #[inline(always)]
    fn split(self) -> ((), ()) {
        ((), ())
    }

    #[inline(always)]
    fn unite((): (), (): ()) {}
}

impl<M: Mode, First: Held<M>, Rest: Parts<M>> Parts<M> for (First, Rest) {
    const COUNT: usize = 1 + Rest::COUNT;

    type First = First;
    type Rest = Rest;
    type Adjoints = (First::Adjoint, Rest::Adjoints);

    #[inline(always)]
    fn blanks() -> Self {
        (First::blank(), Rest::blanks())
    }

    #[inline(always)]
    fn split(self) -> Self {
        self
    }

    #[inline(always)]
    fn unite(first: First::Adjoint, rest: Rest::Adjoints) -> Self::Adjoints {
        (first, rest)
    }
}

impl<M: Mode> Adjoint<M> for () {
    #[inline(always)]
    fn zero() {}

    #[inline(always)]
    fn combined(self, (): (), _: impl Copy + Fn(Real<M>, Real<M>) -> Real<M>) {}
}

impl<M: Mode, First: Adjoint<M>, Rest: Adjoint<M>> Adjoint<M> for (First, Rest) {
    #[inline(always)]
    fn zero() -> Self {
        (First::zero(), Rest::zero())
    }

    #[inline(always)]
    fn combined(self, other: Self, combine: impl Copy + Fn(Real<M>, Real<M>) -> Real<M>) -> Self {
        (self.0.combined(other.0, combine), self.1.combined(other.1, combine))
    }
}

/// A value whose parts `P` have the keys `K`. It becomes what its use asks for.
#[derive(Clone, Copy)]
pub struct Joined<K, P>(P, PhantomData<K>);

impl<K, P> Joined<K, P> {
    #[inline(always)]
    pub(super) const fn new(parts: P) -> Self {
        Self(parts, PhantomData)
    }
}

impl<M: Mode, K: Keys, P: Parts<M>> Held<M> for Joined<K, P> {
    type Adjoint = P::Adjoints;
    type Part<Any: Keys> = ();

    #[inline(always)]
    fn blank() -> Self {
        Self::new(P::blanks())
    }

    #[inline(always)]
    fn to_value(self, machine: &mut Machine<M>, _: Mask) -> Step<Value<M>> {
        require!(P::COUNT == 0 || K::FIRST == INDEXED);
        let cells = machine.allocate(Integer(P::COUNT))?;
        self.0.fill(machine, cells)?;
        machine.save(cells)?;
        Ok(Value::sequence(cells))
    }

    #[inline(always)]
    fn from_value(machine: &mut Machine<M>, _: Real<M>, _: Mask) -> Step<P::Adjoints> {
        let cells = machine.restore::<Sequence>()?.resized(Integer(P::COUNT))?;
        P::unfill(machine, cells)
    }

    #[inline(always)]
    fn to_words<S: Shape>(self, machine: &mut Machine<M>, words: &mut [Real<M>], mask: Mask) -> Step<()> {
        require!(P::COUNT == members(S::FORM) && P::COUNT > 0);
        self.0.write::<K, S>(machine, words, mask)
    }

    #[inline(always)]
    fn from_words<S: Shape>(machine: &mut Machine<M>, adjoints: &[Real<M>], mask: Mask) -> Step<P::Adjoints> {
        P::unwrite::<K, S>(machine, adjoints, mask)
    }
}
