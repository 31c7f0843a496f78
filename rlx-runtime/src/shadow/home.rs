//! Shadows with an address on the machine's stack, and links that the reverse sweep finds again instead of saving them.
//!
//! # Safety argument
//! Each sweep declares the room of a local at the start of a block, and links to it are used only inside that block. No
//! such link is saved or handed to a call: a variable for which that could happen gets a cell. That is in the arena,
//! unless both sweeps of its block run within the life of one room, or no reverse sweep follows. A [`Lodging`] lasts as
//! long as its variable, which rustc lets no reference outlive. A link whose reference is dead may be left over, but
//! only a survey meets that, and it does not look into a shadow without links. A [`Reused`] cell is in the store that
//! its loop runs in, which lasts through that loop's reverse.

use core::mem::MaybeUninit;

use super::{Among, Elements, Exactly, FieldLink, Fields, Link, Opaque, Ptr, Shadow, Standard, field};
use crate::flag::{And, Flag, Keep, No, Not, Or, Yes};
use crate::memory::{Tape, Witness};
use crate::scalar::mode::{Mode, records};

/// Where a cell comes from.
pub trait Housing<S>: Copy {
    /// A place that lasts through the reverse sweep of the current block.
    fn place(self) -> Ptr<S>;
}

impl<S: Shadow, M: Mode> Housing<S> for Tape<M> {
    #[inline]
    fn place(self) -> Ptr<S> {
        Ptr::zeroed(self)
    }
}

/// A room with zeros, in an iteration that is reversed as soon as it has run.
impl<S: Shadow> Housing<S> for *mut S {
    #[inline]
    fn place(self) -> Ptr<S> {
        Ptr::local(self)
    }
}

/// Room for a cell where no reverse sweep follows. Its size is fixed, so that a large array does not fill the stack.
pub struct Lodging {
    _room: MaybeUninit<[f64; 16]>,
}

impl Lodging {
    /// One that holds nothing yet.
    pub const VACANT: Self = Self { _room: MaybeUninit::uninit() };
}

/// The housing that is the `lodging` if the shadow may live there.
#[inline(always)]
pub fn lodged<M: Mode, H>(tape: Tape<M>, lodging: *mut Lodging, otherwise: H) -> (Tape<M>, *mut Lodging, H) {
    (tape, lodging, otherwise)
}

impl<S: Shadow, M: Mode, H: Housing<S>> Housing<S> for (Tape<M>, *mut Lodging, H) {
    #[inline(always)]
    fn place(self) -> Ptr<S> {
        if const {
            records::<M>()
                || S::LINKS
                || size_of::<S>() > size_of::<Lodging>()
                || align_of::<S>() > align_of::<Lodging>()
        } {
            return self.2.place();
        }
        // SAFETY: generated code passes the address of a lodging that only this cell uses, and the shadow fits.
        unsafe { self.1.cast::<S>().write(S::ZERO) };
        Ptr::local(self.1.cast())
    }
}

/// The cell that the receivers of one method call have in all iterations of a loop, once the first has needed it.
pub struct Reused(Option<Ptr<Opaque>>);

impl Reused {
    /// Before the loop.
    pub const VACANT: Self = Self(None);
}

/// The housing that is that cell, unless the call's `_result` could keep a link to it. Each reverse leaves it cleared.
#[inline(always)]
pub fn reusing<M: Mode, R>(
    tape: Tape<M>,
    cell: *mut Reused,
    _result: Witness<R>,
) -> (Tape<M>, Witness<R>, *mut Reused) {
    (tape, _result, cell)
}

impl<S: Shadow, M: Mode, R: Shadow> Housing<S> for (Tape<M>, Witness<R>, *mut Reused) {
    #[inline(always)]
    fn place(self) -> Ptr<S> {
        if const { !records::<M>() || S::LINKS || R::LINKS || size_of::<S>() == 0 } {
            return self.0.place();
        }
        // SAFETY: generated code passes the address of a variable that only this call uses.
        unsafe { &mut *self.2 }.0.get_or_insert_with(|| Ptr::<S>::zeroed(self.0).cast()).cast()
    }
}

/// Moves `shadow` to a cell.
#[inline]
pub fn cell<S: Shadow>(housing: impl Housing<S>, shadow: S) -> S::Link {
    let place = housing.place();
    place.write(shadow);
    S::link(place)
}

/// No link to a part of the variable is handed on.
pub const STAYS: Witness<Yes> = Witness::NEW;

/// One is.
pub const ESCAPES: Witness<No> = Witness::NEW;

/// What a [`Locator`](super::Locator) gives.
pub trait Answer {
    /// Whether it holds no link.
    type IsStandard: Flag;
}

impl Answer for Standard {
    type IsStandard = Yes;
}

impl<L> Answer for Among<L> {
    type IsStandard = No;
}

impl<L> Answer for Exactly<L> {
    type IsStandard = No;
}

/// [`STAYS`], unless an answer about a container in the variable keeps a link.
#[inline]
pub fn if_standard<Stays: Flag, A: Answer>(_: Witness<Stays>, _: Witness<A>) -> Witness<And<Stays, A::IsStandard>> {
    Witness::NEW
}

/// The cell of a variable that cannot be a local. The parts of a shadow that is a link are elsewhere anyway.
#[derive(Clone, Copy)]
pub struct Home<Stays: Flag, S: Shadow>(Keep<InArena<Stays, S>, Ptr<S>>);

type InArena<Stays, S> = Not<Or<Stays, <S as Shadow>::Indirect>>;

impl<Stays: Flag, S: Shadow> Home<Stays, S> {
    /// That of a variable whose shadow has the type of `_shadow`.
    #[inline]
    pub fn new(housing: impl Housing<S>, _: Witness<Stays>, _shadow: S) -> Self {
        Self(InArena::<Stays, S>::keep(if InArena::<Stays, S>::ON { housing.place() } else { Ptr::ZERO }))
    }

    #[inline]
    fn place(self, room: *mut S) -> Ptr<S> {
        InArena::<Stays, S>::kept(self.0).unwrap_or(Ptr::local(room))
    }

    /// Moves `shadow` in, and returns the link to it.
    #[inline]
    pub fn settle(self, room: *mut S, shadow: S) -> S::Link {
        self.place(room).write(shadow);
        self.link(room)
    }

    /// The link, given this sweep's `room`.
    #[inline]
    pub fn link(self, room: *mut S) -> S::Link {
        S::link(self.place(room))
    }
}

/// Where a step from an `L` has led, if it has followed a link.
#[derive(Clone, Copy)]
pub struct Crossed<L: Link, Out: Copy>(Keep<Follows<L>, Out>);

type Follows<L> = <<L as Link>::Target as Shadow>::Indirect;

/// The receipt of a step.
#[inline]
pub fn crossed<L: Link, Out: Copy>(_from: L, to: Out) -> Crossed<L, Out> {
    Crossed(Follows::<L>::keep(to))
}

/// [`field`] in the reverse sweep.
#[inline]
pub fn field_again<const VARIANT: u64, const NAME: u64, L: Link + Fields<VARIANT, NAME, Out>, Out: FieldLink>(
    place: L,
    crossed: Crossed<L, Out::Link>,
) -> Out::Link {
    match Follows::<L>::kept(crossed.0) {
        Some(link) => link,
        None => field::<VARIANT, NAME, L, Out>(place),
    }
}

/// [`Elements::elements`] in the reverse sweep.
#[inline]
pub fn elements_again<L: Elements>(place: L, crossed: Crossed<L, L::Items>) -> L::Items {
    match Follows::<L>::kept(crossed.0) {
        Some(items) => items,
        None => place.elements(),
    }
}
