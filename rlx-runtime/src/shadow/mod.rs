//! Shadows: the companion of a value that holds its tangent and its adjoint.
//!
//! A shadow has the structure of its value, with a [`Leaf`] for each real number and a link for each reference or
//! heap block. Tangents and links flow forward, and adjoints flow back. Shadows are `Copy` and have no lifetimes, so
//! the user's moves and borrows never conflict with them.

mod coerce;
mod custom;
#[cfg(feature = "dense")]
#[cfg_attr(not(feature = "ndarray-0_17"), allow(dead_code))]
mod grid;
mod handles;
mod home;
mod inline;
mod lazy;
mod link;
#[cfg(feature = "dense")]
mod packed;
mod place;
mod reclaimer;
mod ring;
mod router;
mod survey;
mod untracked;

pub use coerce::{Coerce, Vacant, coerce};
pub use custom::*;
pub use handles::{Directory, Object};
pub(crate) use handles::{handle, unsized_target};
pub use home::*;
pub(crate) use inline::cast_leaf;
pub use inline::{Leaf, Payload};
pub(crate) use link::varies;
pub use link::{Boxed, Buffer, Link, Ptr, Slice};
pub use place::*;
pub use reclaimer::Reclaimer;
pub use ring::Ring;
pub(crate) use router::Moves;
pub use router::{Route, Router};
pub use survey::{EachLeaf, Survey};
pub(crate) use survey::{Job, Region, Weight};
pub(crate) use untracked::holds_nothing;
pub use untracked::{Fixed, Nil, NoRule, Opaque, Underived, Updated, refuse};
#[cfg(feature = "dense")]
pub(crate) use {grid::Grid, packed::Packed};

use alloc::vec::Vec;

use crate::flag::Flag;
use crate::memory::Witness;
use crate::scalar::mode::Mode;

/// What every shadow can do. All-zero bytes are a valid shadow of zeros.
pub trait Shadow: Copy + 'static {
    /// Zero numbers and null links.
    const ZERO: Self;
    /// Whether it holds numbers itself, as opposed to only behind links.
    const NUMBERS: bool;
    /// Whether it holds links.
    const LINKS: bool;
    /// Whether it holds or reaches an `Option` or a `Result`, outside any derived type.
    const MAY_FAIL: bool = false;
    /// How many leaves it has, if it holds nothing else.
    const LEAVES: Option<usize> = None;
    /// Whether it can hold or reach a number at all.
    type Varies: Flag;
    /// Whether it is a link itself, so that its fields live elsewhere.
    type Indirect: Flag;
    /// The shadow of a reference to it.
    type Link: Link<Target = Self>;

    /// Adds the adjoints of `other`.
    fn add(&mut self, other: &Self);
    /// Copies the tangents and links of `other`, and keeps the adjoints.
    fn assign(&mut self, other: &Self);
    /// Sets the adjoints to zero.
    fn clear(&mut self);
    /// The link to `place`.
    fn link(place: Ptr<Self>) -> Self::Link;

    /// Applies `job` to each number that it holds itself.
    #[inline(always)]
    fn each(&mut self, _other: &Self, _job: &mut impl EachLeaf) {}

    /// Shows `survey` where its links lead.
    #[inline(always)]
    fn survey(&self, _survey: &mut Survey) {}

    /// The leaves that it leads to, if they are all in one row.
    #[inline(always)]
    fn leaves(&self) -> Option<Slice<Nil>> {
        None
    }

    /// Appends words that tell its links from any others. A shadow with links must have this.
    #[inline(always)]
    fn describe_links(&self, _key: &mut Vec<usize>) {}
}

/// The shadow of a differentiable type, as opposed to a marker for an untracked value.
pub trait Tracked: Shadow<Link = Ptr<Self>> {}

/// The structure of a shadow, apart from the mode.
pub trait Shape: 'static {
    /// The shadow in mode `M`.
    type In<M: Mode>: Tracked;
}

/// The most axes that an array can have.
pub(crate) const AXES: usize = 6;

impl<S: Shadow> Witness<S> {
    /// An adjoint of zero.
    #[inline]
    pub fn zero(self) -> S {
        S::ZERO
    }
}

/// A shadow of zeros, of an inferred type.
#[inline]
pub fn zero<S: Shadow>() -> S {
    S::ZERO
}

/// A shadow of zeros, of the type of another.
#[inline]
pub fn zero_like<S: Shadow>(_: &S) -> S {
    S::ZERO
}

/// `to += adjoint`.
#[inline]
pub fn add<S: Shadow>(to: &mut S, adjoint: S) {
    to.add(&adjoint);
}

/// The sum of two adjoints.
#[inline]
pub fn added<S: Shadow>(mut first: S, second: S) -> S {
    first.add(&second);
    first
}

/// Returns `adjoint` and leaves zero.
#[inline]
pub fn take<S: Shadow>(adjoint: &mut S) -> S {
    core::mem::replace(adjoint, S::ZERO)
}

/// Gives both arguments the same type.
#[inline]
pub fn same_type<T>(_: &T, _: &T) {}

/// Carries an adjoint across a coercion or an erased signature.
///
/// Coercions only change links, which have no adjoint. So two shadows that both hold numbers have the same type.
#[inline]
pub fn recast<From: Shadow, To: Shadow>(adjoint: From) -> To {
    if !(From::NUMBERS && To::NUMBERS) {
        return To::ZERO;
    }
    let same: Option<&To> = (&adjoint as &dyn core::any::Any).downcast_ref();
    *same.expect("#[differentiate] met a derivative of an unexpected type")
}
