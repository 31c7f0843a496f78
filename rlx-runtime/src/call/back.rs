//! The reverse half of a call.

use core::any::TypeId;
use core::marker::PhantomData;

use super::{ArgumentParts, Divisible, Indivisible};
use crate::flag::{Flag, Keep, No};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Opaque, Shadow, recast};

/// What a forward sweep leaves for its reverse, beside what it pushed. All-zero bytes must be a valid value.
///
/// The shadow types are erased because a signature with elided lifetimes cannot be named in an `impl` header.
pub trait Back<M: Mode>: Divisible {
    /// Runs the reverse sweep from the result's adjoint, and returns the arguments' adjoints.
    /// Those of what the arguments point to are accumulated in place.
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out;

    /// [`Back::reverse`] for the product of a value with itself. The squares in a length have one adjoint, so a test of that
    /// can guard them all.
    #[inline(always)]
    fn reverse_square<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        self.reverse(tape, seed)
    }

    /// The row of the rule table, if the call was that of a number's method.
    #[inline(always)]
    fn rule() -> Option<TypeId> {
        None
    }
}

/// The reverse sweep of a generated function.
pub trait Resume<M: Mode> {
    /// What its caller keeps for it: a list with what depends on each argument alone, and the rest.
    type Carried: Copy;
    /// See [`Back::reverse`].
    fn reverse<Seed: Shadow, Out: List>(carried: Self::Carried, tape: Tape<M>, seed: Seed) -> Out;
}

/// The [`Back`] of the generated function `F`.
#[derive(Clone, Copy)]
pub struct Carrying<F, C>(C, PhantomData<F>);

impl<F, C> Carrying<F, C> {
    /// With what the forward sweep has left.
    #[inline]
    pub fn new(carried: C) -> Self {
        Self(carried, PhantomData)
    }
}

impl<F: Copy, Parts: ArgumentParts, Rest: Copy> Divisible for Carrying<F, (Parts, Rest)> {
    type IsPure = No;
    type Parts = Parts;
    type Rest = Rest;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn divide(self) -> (Parts, Rest) {
        self.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unite(parts: Parts, rest: Rest) -> Self {
        Self::new((parts, rest))
    }
}

impl<M: Mode, F: Resume<M, Carried = (Parts, Rest)> + Copy, Parts: ArgumentParts, Rest: Copy> Back<M>
    for Carrying<F, (Parts, Rest)>
{
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        F::reverse(self.0, tape, seed)
    }
}

/// The reverse of a call that only computes links.
#[derive(Clone, Copy)]
pub struct NoBack;

impl Indivisible for NoBack {}

impl<M: Mode> Back<M> for NoBack {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, _: Seed) -> Out {
        Out::ZEROS
    }
}

/// A list of adjoints, as nested pairs.
pub trait List: Copy {
    /// All zero.
    const ZEROS: Self;
    /// The first adjoint.
    type Head: Shadow;
    /// The others.
    type Tail: List;
    /// Both parts.
    fn split(self) -> (Self::Head, Self::Tail);
    /// The same adjoints in the caller's types, padded with zeros.
    fn from_list<L: List>(list: L) -> Self;
    /// With `adjoint` at `position`.
    fn with(self, position: usize, adjoint: impl Shadow) -> Self;
}

impl List for () {
    const ZEROS: Self = ();
    type Head = Opaque;
    type Tail = ();

    #[inline(always)]
    fn split(self) -> (Opaque, ()) {
        (Opaque, ())
    }

    #[inline(always)]
    fn from_list<L: List>(_: L) {}
    #[inline(always)]
    fn with(self, _: usize, _: impl Shadow) {}
}

impl<Head: Shadow, Tail: List> List for (Head, Tail) {
    const ZEROS: Self = (Head::ZERO, Tail::ZEROS);
    type Head = Head;
    type Tail = Tail;

    #[inline(always)]
    fn split(self) -> Self {
        self
    }

    #[inline(always)]
    fn from_list<L: List>(list: L) -> Self {
        let (head, tail) = list.split();
        (recast(head), Tail::from_list(tail))
    }
    #[inline(always)]
    fn with(self, position: usize, adjoint: impl Shadow) -> Self {
        if position == 0 { (recast(adjoint), self.1) } else { (self.0, self.1.with(position - 1, adjoint)) }
    }
}

/// The [`Back`] of a call, which exists only if the call was differentiated.
#[derive(Clone, Copy)]
pub struct Ran<Any: Flag, B: Copy>(pub(super) Keep<Any, B>);

/// Reverses a call.
#[inline(always)]
pub fn reverse<Any: Flag, B: Back<M>, M: Mode, Out: List>(back: Ran<Any, B>, tape: Tape<M>, seed: impl Shadow) -> Out {
    match Any::kept(back.0) {
        Some(back) => back.reverse(tape, seed),
        None => Out::ZEROS,
    }
}

/// See [`Back::reverse_square`].
#[inline(always)]
pub fn reverse_square<Any: Flag, B: Back<M>, M: Mode, Out: List>(
    back: Ran<Any, B>,
    tape: Tape<M>,
    seed: impl Shadow,
) -> Out {
    match Any::kept(back.0) {
        Some(back) => back.reverse_square(tape, seed),
        None => Out::ZEROS,
    }
}
