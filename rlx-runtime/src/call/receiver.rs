//! Passing a receiver the way its method takes it, which only the types can tell.
//!
//! Generated code spells out all three ways: `&place`, `&mut place` and `place`. The two that do not apply come after
//! a call that returns [`Never`], so the borrow checker does not see them.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::marker::PhantomData;

use super::Never;
use crate::flag::{And, Flag, Keep, No, Not, Or, Yes};
use crate::memory::{Witness, blank};
use crate::shadow::{Housing, Link, Opaque, Points, Ptr, Shadow, cell, deref, recast, same_place};

/// `&self`, or no receiver.
pub struct ByRef;
/// `&mut self`.
pub struct ByMut;
/// `self`.
pub struct ByValue;

/// The receiver is the value itself.
pub struct Here;
/// The value is behind a `Pointer`, which is at `Depth`.
pub struct Behind<Depth, Pointer = ()>(PhantomData<(Depth, Pointer)>);

/// The value is the target of the `Deref` of an `Outer`, which is at `Depth`.
pub struct Via<Outer: ?Sized, Depth>(PhantomData<(*const Outer, Depth)>);

/// The value is the slice of a vector or an array, which is at `Depth`.
pub struct Sliced<Outer: ?Sized, Depth>(PhantomData<(*const Outer, Depth)>);

/// The last pointer on the way to a value, or `()`.
pub trait Innermost {
    /// That pointer.
    type Pointer;
}

impl Innermost for Here {
    type Pointer = ();
}

impl<Depth, Pointer> Innermost for Behind<Depth, Pointer> {
    type Pointer = Pointer;
}

impl<Outer: ?Sized, Depth> Innermost for Via<Outer, Depth> {
    type Pointer = ();
}

impl<Outer: ?Sized, Depth> Innermost for Sliced<Outer, Depth> {
    type Pointer = ();
}

/// How to get from a receiver to the `self` of a method of `T`.
pub struct Access<T: ?Sized, Depth, Takes>(PhantomData<(*const T, Depth, Takes)>);

impl<T: ?Sized, Depth, Takes> Clone for Access<T, Depth, Takes> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, Depth, Takes> Copy for Access<T, Depth, Takes> {}

/// Passes on `&place`, which coerces to a `&T`, or to a reference to the `Pointer` that holds it.
///
/// Rust would rather turn a pointer into a trait object than look behind it.
pub struct Lend<T: ?Sized, Pointer = ()>(PhantomData<(Pointer, T)>);
/// Passes on `&mut place`, likewise.
pub struct LendMut<T: ?Sized, Pointer = ()>(PhantomData<(Pointer, T)>);
/// [`LendMut`], with the address that a shared borrow leads to.
pub struct LendMutAt<T: ?Sized, Pointer = ()>(*const T, PhantomData<Pointer>);
/// Passes on `place`.
pub struct Give<T: ?Sized, Pointer = ()>(PhantomData<(Pointer, T)>);
/// Copies out of `&place`.
pub struct Duplicate<T: ?Sized, Pointer = ()>(PhantomData<(Pointer, T)>);

macro_rules! lends {
    ($($pointer:ty => $given:ty, $life:lifetime, |$receiver:ident| $target:expr;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, T: ?Sized> Lend<T, $pointer> {
            /// The method's `self`.
            #[inline]
            pub fn take<'b>(self, $receiver: &'b $given) -> &$life T {
                $target
            }
        }

        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, T: ?Sized> LendMut<T, $pointer> {
            /// Notes where the method's `self` should be.
            #[inline]
            pub fn at(self, $receiver: &$given) -> LendMutAt<T, $pointer> {
                LendMutAt($target, PhantomData)
            }
        }
    )*};
}

lends! {
    () => T, 'b, |receiver| receiver;
    &'a T => &'a T, 'a, |receiver| *receiver;
    &'a mut T => &'a mut T, 'b, |receiver| &**receiver;
    Box<T> => Box<T>, 'b, |receiver| &**receiver;
    Rc<T> => Rc<T>, 'b, |receiver| &**receiver;
}
#[cfg(target_has_atomic = "ptr")]
lends!(alloc::sync::Arc<T> => alloc::sync::Arc<T>, 'b, |receiver| &**receiver;);

impl<T: ?Sized> LendMutAt<T> {
    /// The method's `self`.
    #[inline]
    pub fn take(self, receiver: &mut T) -> &mut T {
        same_place(self.0, receiver)
    }
}

impl<T: ?Sized> LendMutAt<T, &mut T> {
    /// The method's `self`.
    #[inline]
    pub fn take<'b>(self, receiver: &'b mut &mut T) -> &'b mut T {
        same_place(self.0, *receiver)
    }
}

impl<T: ?Sized> LendMutAt<T, Box<T>> {
    /// The method's `self`.
    #[inline]
    pub fn take(self, receiver: &mut Box<T>) -> &mut T {
        same_place(self.0, &mut **receiver)
    }
}

impl<T> Give<T> {
    /// See [`Lend::take`].
    #[inline]
    pub fn take(self, receiver: T) -> T {
        receiver
    }
}

impl<T> Duplicate<T> {
    /// See [`Lend::take`].
    #[inline]
    pub fn take(self, receiver: &T) -> T
    where
        T: Copy,
    {
        *receiver
    }
}

macro_rules! ways {
    ($([$($depth:tt)*] $at:ty, $takes:ty: $way:ident gives $gate:ident $(<$pointer:ty>)?, not $second:ident or $third:ident;)*) => {$(
        impl<T: ?Sized, $($depth)*> Access<T, $at, $takes> {
            /// Whether the receiver is passed as `&place`, and whether as `&mut place`.
            #[inline]
            pub fn way(self) -> (bool, bool) {
                ways!(@$way)
            }

            /// The way that applies.
            #[inline]
            pub fn $way(self) -> $gate<T $(, $pointer)?> {
                $gate(PhantomData)
            }

            /// A way that does not apply.
            pub fn $second(self) -> Never {
                unreachable!()
            }

            /// A way that does not apply.
            pub fn $third(self) -> Never {
                unreachable!()
            }
        }
    )*};
    (@shared) => { (true, false) };
    (@mutable) => { (false, true) };
    (@owned) => { (false, false) };
}

ways! {
    [Depth: Innermost] Depth, ByRef: shared gives Lend<Depth::Pointer>, not mutable or owned;
    [Depth: Innermost] Depth, ByMut: mutable gives LendMut<Depth::Pointer>, not shared or owned;
    [] Here, ByValue: owned gives Give, not shared or mutable;
    [Depth, Pointer] Behind<Depth, Pointer>, ByValue: shared gives Duplicate, not mutable or owned;
    [Outer, Depth] Via<Outer, Depth>, ByValue: shared gives Duplicate, not mutable or owned;
}

impl<L, Outer, Depth: Follow<L>> Follow<L> for Sliced<Outer, Depth> {
    type Deep = Depth::Deep;
    type Part = No;
    type Out = Depth::Out;

    #[inline]
    fn follow(link: L) -> Depth::Out {
        Depth::follow(link)
    }
}

/// Follows a link through `Self` pointers.
pub trait Follow<L> {
    /// Whether the value is reached through a pointer, and so lies outside the variable.
    type Deep: Flag;
    /// Whether it is a part of the variable, which then needs an address.
    type Part: Flag;
    /// The link to the value.
    type Out: Link;
    /// Follows them.
    fn follow(link: L) -> Self::Out;
}

impl<L: Link> Follow<L> for Here {
    type Deep = No;
    type Part = No;
    type Out = L;

    #[inline]
    fn follow(link: L) -> L {
        link
    }
}

impl<L: Link<Target: Points>, Depth: Follow<<L::Target as Points>::To>, Pointer> Follow<L> for Behind<Depth, Pointer> {
    type Deep = Yes;
    type Part = No;
    type Out = Depth::Out;

    #[inline]
    fn follow(link: L) -> Depth::Out {
        Depth::follow(deref(link))
    }
}

impl<L, Outer, Depth> Follow<L> for Via<Outer, Depth>
where
    Depth: Follow<L>,
    Behind<Depth>: Follow<L>,
{
    type Deep = Yes;
    type Part = Not<Depth::Deep>;
    type Out = <Behind<Depth> as Follow<L>>::Out;

    #[inline]
    fn follow(link: L) -> Self::Out {
        Behind::<Depth>::follow(link)
    }
}

/// Makes the shadow of `self` from the link to the value.
pub trait Takes {
    /// Whether `self` is a copy of the value.
    type Copies: Flag;
    /// Whether it is a shared reference.
    type Shares: Flag;
    /// The shadow of `self`.
    type Passed<L: Link>: Shadow;
    /// Reads or passes on the link.
    fn pass<L: Link>(link: L) -> Self::Passed<L>;
}

macro_rules! takes {
    ($($takes:ty: $copies:ty, $shares:ty, $passed:ty, $pass:expr;)*) => {$(
        impl Takes for $takes {
            type Copies = $copies;
            type Shares = $shares;
            type Passed<L: Link> = $passed;

            #[inline]
            fn pass<L: Link>(link: L) -> $passed {
                $pass(link)
            }
        }
    )*};
}

takes! {
    ByRef: No, Yes, L, core::convert::identity;
    ByMut: No, No, L, core::convert::identity;
    ByValue: Yes, No, L::Target, L::read;
}

/// Where the adjoint of `self` belongs. The link is kept unless the call's reverse puts the adjoint there itself.
#[derive(Clone, Copy)]
pub struct Receipt<Copies: Flag, InMemory: Flag, L: Link, Whole>(Keep<Same<Copies, InMemory>, L>, Whole);

type Same<A, B> = Or<And<A, B>, And<Not<A>, Not<B>>>;

/// The address of a variable that has one only because `self` is a part of it.
#[derive(Clone, Copy)]
pub struct Housed<Part: Flag, L: Link>(Keep<Part, L>);

impl<Copies: Flag, InMemory: Flag, L: Link, Part: Flag, W: Link> Receipt<Copies, InMemory, L, Housed<Part, W>> {
    /// Takes the adjoint of `self`, and returns what the receiver's own variable gets.
    #[inline]
    pub fn settle<S: Shadow>(self, adjoint: L::Target) -> S {
        let link: L = Same::<Copies, InMemory>::kept(self.0).unwrap_or_else(blank);
        if Copies::ON && InMemory::ON {
            link.accumulate(adjoint);
        }
        match (Copies::ON, InMemory::ON) {
            (_, true) => Part::kept::<W>(self.1.0).map_or(S::ZERO, |whole| recast(whole.drain())),
            (true, false) => recast(adjoint),
            (false, false) => recast(link.drain()),
        }
    }
}

type Received<How, InMemory, L, Whole> =
    (<How as Takes>::Passed<L>, Receipt<<How as Takes>::Copies, InMemory, L, Whole>);
type OfValue<How, Depth, L> =
    Received<How, <Depth as Follow<L>>::Deep, <Depth as Follow<L>>::Out, Housed<<Depth as Follow<L>>::Part, L>>;

impl<T: ?Sized, Depth, How> Access<T, Depth, How> {
    pub(super) const NEW: Self = Self(PhantomData);
}

impl<T: ?Sized, Depth, How: Takes> Access<T, Depth, How> {
    /// Tells `_witness` whether the method only looks at its receiver.
    #[inline]
    pub fn show(self, _witness: Witness<How::Shares>) {}

    /// The access for a place that cannot be moved out of.
    #[inline]
    pub fn pinned(self) -> Access<T, Behind<Depth, Depth::Pointer>, How>
    where
        Depth: Innermost,
    {
        Access::NEW
    }

    /// The shadow of `self` for a receiver in shadow memory.
    #[inline]
    pub fn of_place<L>(self, place: L) -> Received<How, Yes, Depth::Out, Housed<No, Opaque>>
    where
        Depth: Follow<L>,
    {
        let link = Depth::follow(place);
        (How::pass(link), Receipt(Same::<How::Copies, Yes>::keep(link), Housed(())))
    }

    /// The shadow of `self` for a variable that never changes. It gets an address only if the method needs one.
    #[inline]
    pub fn of_value<S: Shadow>(self, housing: impl Housing<S>, mut shadow: S) -> OfValue<How, Depth, S::Link>
    where
        Depth: Follow<S::Link>,
    {
        let transient = (How::Copies::ON || Depth::Deep::ON) && !Depth::Part::ON;
        let whole = if transient { S::link(Ptr::to(&mut shadow)) } else { cell(housing, shadow) };
        let link = Depth::follow(whole);
        (How::pass(link), Receipt(Same::<How::Copies, Depth::Deep>::keep(link), Housed(Depth::Part::keep(whole))))
    }
}
