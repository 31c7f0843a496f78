//! `map` and `array::from_fn`. Their closure is inlined into a loop that fills one slot for each element.

use core::array;
use core::marker::PhantomData;

use super::{Owned, Sequence};
use crate::call::{Back, List};
use crate::memory::Tape;
use crate::mode::Mode;
use crate::shadow::{Payload, Shadow, ShadowOf, recast};
use crate::tangent::Differentiable;

/// An array, an `Option` or a `Result`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports `map` on iterators, arrays, `Option` and `Result`, and cannot tell that `{Self}` is one",
    note = "if it is an iterator, call `.into_iter()` before `map`"
)]
pub trait Mappable {
    /// Its elements.
    type Items: Sequence;
    /// Everything else about it.
    type Shell;
    /// Takes it apart.
    fn open(self) -> (Self::Items, Self::Shell);
}

/// An array without its elements.
pub struct ArrayShell<const N: usize>;

/// An `Option` without its payload.
pub struct OptionShell;

/// A `Result` without its `Ok` payload.
pub struct ResultShell<E>(Option<E>);

/// At most one item.
pub struct Lone<T>(Option<T>);

impl<const N: usize> ArrayShell<N> {
    /// The array's length.
    #[inline(always)]
    pub fn count(&self) -> usize {
        N
    }
}

impl<T> Sequence for Lone<T> {
    type Item = T;

    #[inline(always)]
    fn count(&self) -> usize {
        usize::from(self.0.is_some())
    }

    #[inline(always)]
    fn item(&mut self, _: usize) -> T {
        self.0.take().expect("each item is taken once")
    }
}

impl<T, const N: usize> Mappable for [T; N] {
    type Items = Owned<[Option<T>; N]>;
    type Shell = ArrayShell<N>;

    #[inline(always)]
    fn open(self) -> (Self::Items, ArrayShell<N>) {
        (Owned(self.map(Some)), ArrayShell)
    }
}

impl<T> Mappable for Option<T> {
    type Items = Lone<T>;
    type Shell = OptionShell;

    #[inline(always)]
    fn open(self) -> (Lone<T>, OptionShell) {
        (Lone(self), OptionShell)
    }
}

impl<T, E> Mappable for Result<T, E> {
    type Items = Lone<T>;
    type Shell = ResultShell<E>;

    #[inline(always)]
    fn open(self) -> (Lone<T>, ResultShell<E>) {
        match self {
            Ok(value) => (Lone(Some(value)), ResultShell(None)),
            Err(error) => (Lone(None), ResultShell(Some(error))),
        }
    }
}

/// A container with `N` slots that have yet to get their elements.
pub trait Shell<const N: usize> {
    /// The container of `T`.
    type Of<T>;
    /// Puts it together.
    fn close<T>(self, slots: [Option<T>; N]) -> Self::Of<T>;
}

impl<const N: usize> Shell<N> for ArrayShell<N> {
    type Of<T> = [T; N];

    #[inline(always)]
    fn close<T>(self, slots: [Option<T>; N]) -> [T; N] {
        slots.map(|slot| slot.expect("the loop fills every slot"))
    }
}

impl Shell<1> for OptionShell {
    type Of<T> = Option<T>;

    #[inline(always)]
    fn close<T>(self, [slot]: [Option<T>; 1]) -> Option<T> {
        slot
    }
}

impl<E> Shell<1> for ResultShell<E> {
    type Of<T> = Result<T, E>;

    #[inline(always)]
    fn close<T>(self, [slot]: [Option<T>; 1]) -> Result<T, E> {
        slot.ok_or_else(|| self.0.expect("a result without a value has an error"))
    }
}

/// Empty slots for `_shell`.
#[inline(always)]
pub fn slots<T, const N: usize>(_shell: &impl Shell<N>) -> [Option<T>; N] {
    array::from_fn(|_| None)
}

/// Compiles only if the function that the user named makes an array.
#[inline(always)]
pub fn made_by<T, const N: usize>(_array: &[T; N], _original: impl FnOnce() -> [T; N]) {}

/// Moves the shadows of the slots to the container, and their adjoints back.
#[derive(Clone, Copy)]
pub struct Closed<S, const N: usize>(PhantomData<S>);

impl<S: crate::shadow::Tracked, const N: usize> Closed<S, N> {
    /// The shadow of the container, which is that of an array or else that of a payload.
    #[inline(always)]
    pub(super) fn sweep<C: Differentiable, M: Mode>(slots: [Payload<S>; N]) -> (ShadowOf<C, M>, Self) {
        let (elements, payload) = (slots.map(|slot| slot.0), slots.first().copied());
        let shadow = same(elements).or_else(|| same(payload?)).expect("a container's shadow is one of the two");
        (shadow, Self(PhantomData))
    }
}

#[inline(always)]
fn same<From: Shadow, To: Shadow>(shadow: From) -> Option<To> {
    (&shadow as &dyn core::any::Any).downcast_ref().copied()
}

impl<S: crate::shadow::Tracked, const N: usize, M: Mode> Back<M> for Closed<S, N> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let slots: [Payload<S>; N] = match same::<Seed, [S; N]>(seed) {
            Some(elements) => elements.map(Payload),
            None => [recast(seed); N],
        };
        Out::from_list((slots, ()))
    }
}
