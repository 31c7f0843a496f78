//! What a reverse half keeps of each argument, so that a caller can save that once for several calls.
//!
//! The caller takes a part [`Apart`], saves the [`Lean`] rest, and puts both together again for the reverse.

use super::Ran;
use crate::flag::{And, Flag, Keep, No, Not};
use crate::memory::{Carried, Witness, blank};

/// What a reverse half keeps of one argument. It depends on nothing but that argument's value and shadow.
pub trait ArgumentPart: Copy {
    /// Whether it is the argument's numbers in order, and so the same whichever call has made it.
    type IsCopy: Flag;
}

impl ArgumentPart for () {
    type IsCopy = No;
}

impl<Room: Copy> ArgumentPart for Carried<Room> {
    type IsCopy = No;
}

/// An [`ArgumentPart`] for each argument, as nested pairs. Those after its end are empty.
pub trait ArgumentParts: Copy {
    /// The first.
    type Head: ArgumentPart;
    /// The others.
    type Tail: ArgumentParts;

    /// Both.
    fn split(self) -> (Self::Head, Self::Tail);

    /// The opposite of [`ArgumentParts::split`].
    fn join(head: Self::Head, tail: Self::Tail) -> Self;
}

impl ArgumentParts for () {
    type Head = ();
    type Tail = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split(self) -> ((), ()) {
        ((), ())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join((): (), (): ()) {}
}

impl<Head: ArgumentPart, Tail: ArgumentParts> ArgumentParts for (Head, Tail) {
    type Head = Head;
    type Tail = Tail;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split(self) -> Self {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join(head: Head, tail: Tail) -> Self {
        (head, tail)
    }
}

/// A reverse half that can be taken apart.
pub trait Divisible: Copy {
    /// Whether the call does nothing but compute its result from its arguments.
    type IsPure: Flag;
    /// What it keeps of each argument.
    type Parts: ArgumentParts;
    /// All else.
    type Rest: Copy;

    /// Both.
    fn divide(self) -> (Self::Parts, Self::Rest);

    /// The opposite of [`Divisible::divide`].
    fn unite(parts: Self::Parts, rest: Self::Rest) -> Self;
}

/// A reverse half that has no parts.
pub(crate) trait Indivisible: Copy {}

impl<B: Indivisible> Divisible for B {
    type IsPure = No;
    type Parts = ();
    type Rest = B;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn divide(self) -> ((), B) {
        ((), self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unite((): (), rest: B) -> B {
        rest
    }
}

/// A part or a list of them, if it is `Taken` out of its reverse half.
#[derive(Clone, Copy)]
pub struct Apart<Taken: Flag, P: Copy>(Keep<Taken, P>);

impl<Taken: Flag, P: Copy> Apart<Taken, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(self) -> P {
        Taken::kept(self.0).unwrap_or_else(blank)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn only_if<Also: Flag>(self) -> Apart<And<Taken, Also>, P> {
        Apart(And::<Taken, Also>::keep(self.get()))
    }
}

/// All parts of a call.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn parts<Any: Flag, B: Divisible>(back: Ran<Any, B>) -> Apart<Any, B::Parts> {
    Apart(Any::keep(Apart::<Any, B>(back.0).get().divide().0))
}

/// Those after the first.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn later_parts<F: Flag, L: ArgumentParts>(parts: Apart<F, L>) -> Apart<F, L::Tail> {
    Apart(F::keep(parts.get().split().1))
}

/// The first.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn first_part<F: Flag, L: ArgumentParts>(parts: Apart<F, L>) -> Apart<F, L::Head> {
    Apart(F::keep(parts.get().split().0))
}

/// `part`, if it holds no links.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn if_copy<F: Flag, P: ArgumentPart>(part: Apart<F, P>) -> Apart<And<F, P::IsCopy>, P> {
    part.only_if()
}

/// `part`, if the call that left `_back` is pure.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn if_pure<F: Flag, P: ArgumentPart, Any: Flag, B: Divisible>(
    part: Apart<F, P>,
    _back: Ran<Any, B>,
) -> Apart<And<F, B::IsPure>, P> {
    part.only_if()
}

/// `part`, if the flag is on.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn if_on<F: Flag, P: ArgumentPart, Also: Flag>(part: Apart<F, P>, _: Witness<Also>) -> Apart<And<F, Also>, P> {
    part.only_if()
}

/// The part of another call on the same value.
#[derive(Clone, Copy)]
pub struct Alike<Taken: Flag, P: Copy>(Apart<Taken, P>);

/// Offers `part` to another call.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn alike<F: Flag, P: ArgumentPart>(part: Apart<F, P>) -> Alike<F, P> {
    Alike(part)
}

/// What the caller has for one argument.
pub trait Substitute: Copy {
    /// Whether it can stand for a `P`.
    type Replaces<P: ArgumentPart>: Flag;

    /// That `P`, if so.
    fn part<P: ArgumentPart>(self) -> P;
}

impl Substitute for () {
    type Replaces<P: ArgumentPart> = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<P: ArgumentPart>(self) -> P {
        unreachable!("nothing stands for this part")
    }
}

impl<Taken: Flag, Own: ArgumentPart> Substitute for Apart<Taken, Own> {
    type Replaces<P: ArgumentPart> = Taken;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<P: ArgumentPart>(self) -> P {
        assert!(size_of::<P>() == size_of::<Own>(), "#[differentiate] met an operand of an unexpected size");
        // SAFETY: it was taken from a part of this type, or both are copies of the same numbers.
        unsafe { core::mem::transmute_copy(&self.get()) }
    }
}

impl<Taken: Flag, Other: ArgumentPart> Substitute for Alike<Taken, Other> {
    type Replaces<P: ArgumentPart> = And<And<Taken, Other::IsCopy>, P::IsCopy>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<P: ArgumentPart>(self) -> P {
        self.0.part()
    }
}

/// A [`Substitute`] for each of the first arguments, as nested pairs.
pub trait Substitutes: Copy {
    /// The parts that they do not replace.
    type Left<L: ArgumentParts>: Copy;

    /// Those among `parts`.
    fn remove<L: ArgumentParts>(parts: L) -> Self::Left<L>;

    /// All parts again.
    fn restore<L: ArgumentParts>(self, left: Self::Left<L>) -> L;
}

impl Substitutes for () {
    type Left<L: ArgumentParts> = L;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn remove<L: ArgumentParts>(parts: L) -> L {
        parts
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<L: ArgumentParts>(self, left: L) -> L {
        left
    }
}

type Stays<S, L> = Not<<S as Substitute>::Replaces<<L as ArgumentParts>::Head>>;

impl<S: Substitute, Others: Substitutes> Substitutes for (S, Others) {
    type Left<L: ArgumentParts> = (Keep<Stays<S, L>, L::Head>, Others::Left<L::Tail>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn remove<L: ArgumentParts>(parts: L) -> Self::Left<L> {
        let (head, tail) = parts.split();
        (Stays::<S, L>::keep(head), Others::remove(tail))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<L: ArgumentParts>(self, (head, tail): Self::Left<L>) -> L {
        let head = if Stays::<S, L>::ON { Apart::<Stays<S, L>, _>(head).get() } else { self.0.part() };
        L::join(head, self.1.restore(tail))
    }
}

type Remainder<B, S> = (<S as Substitutes>::Left<<B as Divisible>::Parts>, <B as Divisible>::Rest);

/// A reverse half without the parts that `S` replaces.
#[derive(Clone, Copy)]
pub struct Lean<Any: Flag, B: Divisible, S: Substitutes>(Keep<Any, Remainder<B, S>>);

/// What is left to save of `back`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn lean<Any: Flag, B: Divisible, S: Substitutes>(back: Ran<Any, B>, _: S) -> Lean<Any, B, S> {
    let (parts, rest) = Apart::<Any, B>(back.0).get().divide();
    Lean(Any::keep((S::remove(parts), rest)))
}

/// The opposite of [`lean`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reunited<Any: Flag, B: Divisible, S: Substitutes>(lean: Lean<Any, B, S>, substitutes: S) -> Ran<Any, B> {
    match Any::kept(lean.0) {
        Some((left, rest)) => Ran(Any::keep(B::unite(substitutes.restore(left), rest))),
        None => blank(),
    }
}
