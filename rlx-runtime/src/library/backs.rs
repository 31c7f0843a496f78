//! The reverse halves of operations that only move numbers around.
//!
//! `AT` is the position of a by-value argument. `WRAPPED` says that the result is an `Option` or `Result` of the value.

use core::marker::PhantomData;

use crate::call::{Back, Indivisible, List};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Payload, Ptr, Route, Shadow, Slice, Tracked, recast};

/// The adjoints of arguments of which only the one at `position` has any.
#[inline(always)]
fn only<Out: List>(position: usize, adjoint: impl Shadow) -> Out {
    match position {
        0 => Out::from_list((adjoint, ())),
        1 => Out::from_list(((), (adjoint, ()))),
        _ => Out::from_list(((), ((), (adjoint, ())))),
    }
}

#[inline(always)]
fn unwrapped<S: Tracked>(wrapped: bool, seed: impl Shadow) -> S {
    if wrapped { recast::<_, Payload<S>>(seed).0 } else { recast(seed) }
}

macro_rules! backs {
    ($([$($generics:tt)*] $ty:ty = |$this:tt, $tape:tt, $seed:tt| $body:block)*) => {$(
        impl<$($generics)*> Indivisible for $ty {}

        impl<M: Mode, $($generics)*> Back<M> for $ty {
            #[inline(always)]
            fn reverse<Seed: Shadow, Out: List>(self, $tape: Tape<M>, $seed: Seed) -> Out {
                let $this = self;
                $body
            }
        }
    )*};
}

/// After the moves of `route`, an argument was written to `place`.
#[derive(Clone, Copy)]
pub struct Stored<S, const AT: usize> {
    pub(super) route: Route,
    pub(super) place: Ptr<S>,
}

/// An argument was put in `cell`, from where `route` distributed it.
#[derive(Clone, Copy)]
pub struct Spread<S, const AT: usize> {
    pub(super) cell: Ptr<S>,
    pub(super) route: Route,
}

/// The result was read from `place`, which is null if there was none. The moves of `route` came after.
#[derive(Clone, Copy)]
pub struct Loaded<S, const WRAPPED: bool> {
    pub(super) place: Ptr<S>,
    pub(super) route: Route,
}

/// The result was read from the place, and the second argument, if any, written to it.
#[derive(Clone, Copy)]
pub struct Replaced<S, const WRAPPED: bool>(pub(super) Ptr<S>);

/// The result is the first argument.
#[derive(Clone, Copy)]
pub struct Passed;

/// The argument at `AT` was written to the place, which is null if it was not used. The result was read from there before.
#[derive(Clone, Copy)]
pub struct Inserted<S, const AT: usize> {
    pub(super) place: Ptr<S>,
    pub(super) replaces: bool,
}

/// Two places were exchanged.
#[derive(Clone, Copy)]
pub struct Swapped<S>(pub(super) Ptr<S>, pub(super) Ptr<S>);

/// The result is the first argument's payload.
#[derive(Clone, Copy)]
pub struct Unwrapped<S, const WRAPPED: bool>(pub(super) PhantomData<S>);

/// The result is the first argument's payload if it was `full`, and else the second argument.
#[derive(Clone, Copy)]
pub struct Chosen<S, const WRAPPED: bool> {
    pub(super) full: bool,
    pub(super) shadow: PhantomData<S>,
}

/// The result holds the second argument, if this is true.
#[derive(Clone, Copy)]
pub struct Offered<S>(pub(super) bool, pub(super) PhantomData<S>);

/// The result pairs the payloads of both arguments.
#[derive(Clone, Copy)]
pub struct Zipped<A, B>(pub(super) PhantomData<(A, B)>);

/// The result is `N` copies of the argument.
#[derive(Clone, Copy)]
pub struct Repeated<S, const N: usize>(pub(super) PhantomData<S>);

/// After the moves of `route`, each element of `to` was read from `from`, at a position that is on the stack.
#[derive(Clone, Copy)]
pub struct Gathered<S> {
    route: Route,
    from: Slice<S>,
    to: Slice<S>,
}

impl<S: Tracked> Gathered<S> {
    /// Fills the start of `to`. That may be `from` itself if the `positions` ascend.
    #[inline]
    pub(super) fn new<M: Mode>(
        tape: Tape<M>,
        route: Route,
        (from, to): (Slice<S>, Slice<S>),
        positions: impl Iterator<Item = usize>,
    ) -> Self {
        let mut len = 0;
        for position in positions {
            to.at(len).write(from.at(position).read());
            if S::NUMBERS {
                tape.push(position);
            }
            len += 1;
        }
        Self { route, from, to: to.part(0, len) }
    }
}

backs! {
    [] Passed = |_, _, seed| {
        only(0, seed)
    }

    [] Route = |route, tape, _| {
        route.undo(tape);
        Out::ZEROS
    }

    [S: Tracked, const AT: usize] Stored<S, AT> = |this, tape, _| {
        let adjoint = this.place.drain();
        this.route.undo(tape);
        only(AT, adjoint)
    }

    [S: Tracked, const AT: usize] Spread<S, AT> = |this, tape, _| {
        this.route.undo(tape);
        only(AT, this.cell.drain())
    }

    [S: Tracked, const WRAPPED: bool] Loaded<S, WRAPPED> = |this, tape, seed| {
        this.route.undo(tape);
        if !(WRAPPED && this.place.is_null()) {
            this.place.accumulate(unwrapped(WRAPPED, seed));
        }
        Out::ZEROS
    }

    [S: Tracked, const WRAPPED: bool] Replaced<S, WRAPPED> = |this, _, seed| {
        let adjoint = this.0.drain();
        this.0.accumulate(unwrapped(WRAPPED, seed));
        only(1, adjoint)
    }

    [S: Tracked, const AT: usize] Inserted<S, AT> = |this, _, seed| {
        if this.place.is_null() {
            return Out::ZEROS;
        }
        let adjoint = this.place.drain();
        if this.replaces {
            this.place.accumulate(unwrapped(true, seed));
        }
        only(AT, adjoint)
    }
    [S: Tracked] Swapped<S> = |this, _, _| {
        this.0.swap_adjoints(this.1);
        Out::ZEROS
    }

    [S: Tracked, const WRAPPED: bool] Unwrapped<S, WRAPPED> = |_, _, seed| {
        only(0, Payload(unwrapped::<S>(WRAPPED, seed)))
    }

    [S: Tracked, const WRAPPED: bool] Chosen<S, WRAPPED> = |this, _, seed| {
        if this.full { only(0, Payload(unwrapped::<S>(WRAPPED, seed))) } else { only(1, seed) }
    }

    [S: Tracked] Offered<S> = |this, _, seed| {
        if this.0 { only(1, unwrapped::<S>(true, seed)) } else { Out::ZEROS }
    }

    [A: Tracked, B: Tracked] Zipped<A, B> = |_, _, seed| {
        let (a, b) = unwrapped::<(A, B)>(true, seed);
        Out::from_list((Payload(a), (Payload(b), ())))
    }

    [S: Tracked, const N: usize] Repeated<S, N> = |_, _, seed| {
        let mut total = S::ZERO;
        recast::<_, [S; N]>(seed).iter().for_each(|adjoint| total.add(adjoint));
        only(0, total)
    }

    [S: Tracked] Gathered<S> = |this, tape, _| {
        if S::NUMBERS {
            for i in (0..this.to.len()).rev() {
                this.from.adjoint_at(tape.pop()).accumulate(this.to.at(i).drain());
            }
        }
        this.route.undo(tape);
        Out::ZEROS
    }
}
