//! Shells: containers that have yet to get their elements, which a loop puts into slots.

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::call::{Back, Indivisible, List};
use crate::flag::{Flag, Keep};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Container, Index, Link, Payload, Ptr, Shadow, Tracked, recast};
use crate::steps::{Length, OfArray};

/// A container without its elements.
pub trait Shell {
    /// An array or a vector.
    type Slots<T>: AsRef<[Option<T>]>;
    /// How the container's shadow holds those of its elements.
    type Layout: 'static;
    /// The type of the number of elements, which is a constant for an array.
    type Length: Length;
    /// What tells the slot of a call.
    type Order: SlotOrder;
    /// How many slots it has.
    fn count(&self) -> usize;
    /// All of them, empty.
    fn slots<T>(&self) -> Self::Slots<T>;
    /// The `count` of its elements as a bound for their loop.
    #[inline(always)]
    fn length(&self, count: usize) -> Self::Length {
        Length::of(count)
    }
    /// Where the result of the closure's `call` goes.
    #[inline(always)]
    fn order(&self, _call: usize) -> Self::Order {
        Default::default()
    }
}

/// The slot that a call of the closure fills: a position, or nothing if that is the call's own number.
pub trait SlotOrder: Copy + Default {
    /// The position for `call`.
    fn slot(self, call: usize) -> usize;
}

impl SlotOrder for () {
    #[inline(always)]
    fn slot(self, call: usize) -> usize {
        call
    }
}

impl SlotOrder for usize {
    #[inline(always)]
    fn slot(self, _: usize) -> usize {
        self
    }
}

/// [`SlotOrder::slot`], where rustc may not know the type yet.
#[inline(always)]
pub fn slot_of(order: impl SlotOrder, call: usize) -> usize {
    order.slot(call)
}

/// A shell that can hold elements of type `T`.
pub trait Closes<T>: Shell {
    /// The container.
    type Whole;
    /// Puts it together.
    fn close(self, slots: Self::Slots<T>) -> Self::Whole;
}

/// What is in a slot.
#[inline(always)]
pub(crate) fn filling<T>(slot: Option<T>) -> T {
    slot.expect("the loop fills every slot")
}

/// Implements [`Shell`] with `array N` of slots or `vector |shell| count`, and [`Closes`].
macro_rules! shell {
    ([$($generics:tt)*] $shell:ty, $layout:ty, array $len:expr) => {
        $crate::library::shell!([$($generics)*] $shell, $layout, array $len, usize);
    };
    ([$($generics:tt)*] $shell:ty, $layout:ty, array $len:expr, $length:ty) => {
        impl<$($generics)*> $crate::library::Shell for $shell {
            type Slots<Element> = [Option<Element>; $len];
            type Layout = $layout;
            type Length = $length;
            type Order = ();

            #[inline(always)]
            fn count(&self) -> usize {
                $len
            }

            #[inline(always)]
            fn slots<Element>(&self) -> [Option<Element>; $len] {
                ::core::array::from_fn(|_| None)
            }
        }
    };
    ([$($generics:tt)*] $shell:ty, $layout:ty, vector |$this:ident| $len:expr) => {
        impl<$($generics)*> $crate::library::Shell for $shell {
            type Slots<Element> = alloc::vec::Vec<Option<Element>>;
            type Layout = $layout;
            type Length = usize;
            type Order = ();

            #[inline(always)]
            fn count(&self) -> usize {
                let $this = self;
                $len
            }

            #[inline(always)]
            fn slots<Element>(&self) -> Self::Slots<Element> {
                (0..self.count()).map(|_| None).collect()
            }
        }
    };
    ([$($generics:tt)*] $shell:ty, of $element:ty => $whole:ty $(where [$($bounds:tt)*])? = |$this:tt, $slots:pat_param| $closed:expr) => {
        impl<$($generics)*> $crate::library::Closes<$element> for $shell where $($($bounds)*)? {
            type Whole = $whole;

            #[inline(always)]
            fn close(self, $slots: Self::Slots<$element>) -> $whole {
                let $this = self;
                $closed
            }
        }
    };
}

pub(crate) use shell;

/// An array without its elements.
#[derive(Clone, Copy)]
pub struct ArrayShell<const N: usize>;

/// A vector of this length without its elements.
#[derive(Clone, Copy)]
pub struct VecShell(pub(crate) usize);

/// An `Option` without its payload.
pub struct OptionShell;

/// A `Result` without its `Ok` payload.
pub struct ResultShell<E>(pub(super) Option<E>);

shell!([const N: usize] ArrayShell<N>, Indexed, array N, OfArray<N>);
shell!([T, const N: usize] ArrayShell<N>, of T => [T; N] = |_, slots| slots.map(filling));
shell!([] VecShell, Indexed, vector |shell| shell.0);
shell!([T] VecShell, of T => Vec<T> = |_, slots| slots.into_iter().map(filling).collect());
shell!([] OptionShell, Indexed, array 1);
shell!([T] OptionShell, of T => Option<T> = |_, [slot]| slot);
shell!([E] ResultShell<E>, Indexed, array 1);
shell!([T, E] ResultShell<E>, of T => Result<T, E> = |shell, [slot]| {
    slot.ok_or_else(|| shell.0.expect("a result without a value has an error"))
});

/// A shadow that holds those of elements, which are `S`, in the given `Layout`.
pub trait Parts<S, Layout>: Tracked {
    /// One of them.
    fn part(place: Ptr<Self>, position: usize) -> Ptr<S>;
}

/// The layout of all that can be indexed.
pub struct Indexed;

impl<S: Shadow, C: Tracked + Container<Items: Index<usize, Out = Ptr<S>>>> Parts<S, Indexed> for C {
    #[inline(always)]
    fn part(place: Ptr<C>, position: usize) -> Ptr<S> {
        C::items(place).index(&position)
    }
}

/// Moves the shadows `S` of the `Slots` to the `Whole`, and their adjoints back.
pub struct Closed<S, Slots: Shadow, Whole: Shadow, Layout> {
    slots: Keep<Slots::Indirect, Slots>,
    whole: Keep<Whole::Indirect, Whole>,
    /// That of an array is a constant.
    count: Keep<Slots::Indirect, usize>,
    parts: PhantomData<(S, Layout)>,
}

impl<S, Slots: Shadow, Whole: Shadow, Layout> Clone for Closed<S, Slots, Whole, Layout> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, Slots: Shadow, Whole: Shadow, Layout> Copy for Closed<S, Slots, Whole, Layout> {}

impl<S: Tracked, Slots: Parts<Payload<S>, Indexed>, Whole: Parts<S, Layout>, Layout> Closed<S, Slots, Whole, Layout> {
    /// `whole` has room for `count` elements.
    #[inline(always)]
    pub(super) fn sweep(mut slots: Slots, mut whole: Whole, count: usize) -> (Whole, Self) {
        for position in 0..count {
            let slot = Slots::part(Ptr::to(&mut slots), position).payload();
            Whole::part(Ptr::to(&mut whole), position).write(slot.read());
        }
        let (slots, count) = (Slots::Indirect::keep(slots), Slots::Indirect::keep(count));
        (whole, Self { slots, whole: Whole::Indirect::keep(whole), count, parts: PhantomData })
    }
}

impl<S, Slots: Shadow, Whole: Shadow, Layout> Indivisible for Closed<S, Slots, Whole, Layout> {}

impl<S: Tracked, Slots: Parts<Payload<S>, Indexed>, Whole: Parts<S, Layout>, Layout, M: Mode> Back<M>
    for Closed<S, Slots, Whole, Layout>
{
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let mut slots = Slots::Indirect::kept(self.slots).unwrap_or(Slots::ZERO);
        let mut whole = Whole::Indirect::kept(self.whole).unwrap_or_else(|| recast(seed));
        let in_place = size_of::<Slots>().checked_div(size_of::<S>()).unwrap_or(0);
        let count = Slots::Indirect::kept(self.count).unwrap_or(in_place);
        for position in 0..if S::NUMBERS { count } else { 0 } {
            let adjoint = Whole::part(Ptr::to(&mut whole), position).drain();
            Slots::part(Ptr::to(&mut slots), position).payload().accumulate(adjoint);
        }
        Out::from_list((slots, ()))
    }
}
