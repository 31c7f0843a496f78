//! Lets rustc confirm that a method call reaches the method whose rule was found. Nothing here ever runs.
//!
//! Rust tries a receiver as it is, then `&` and `&mut` of it, and then the same after each dereference. The first step
//! that has a method of the name wins. So generated code calls a *stand-in* of that name at the steps before the rule's:
//! a rival trait makes that call ambiguous, and any other rival gives it another type.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::receiver::{Behind, Here, Sliced, Via};
use super::{Access, ByMut, ByRef, ByValue, Found, Inherent, Method, Plain};
use crate::key::key;
use crate::tangent::Floating;

/// A type without methods, for a step that does not exist.
pub struct Unrelated;

/// The types that were dereferenced on the way to a depth, last first.
pub trait Dereferenced {
    /// The last one.
    type Last: ?Sized;
    /// The depth of that.
    type Before: Dereferenced;
}

macro_rules! dereferenced {
    ($([$($generics:tt)*] $depth:ty: $last:ty, $before:ty;)*) => {$(
        impl<$($generics)*> Dereferenced for $depth {
            type Last = $last;
            type Before = $before;
        }
    )*};
}

dereferenced! {
    [] Here: Unrelated, Here;
    [Depth: Dereferenced, Pointer] Behind<Depth, Pointer>: Pointer, Depth;
    [Outer: ?Sized, Depth: Dereferenced] Sliced<Outer, Depth>: Outer, Depth;
    [Outer: ?Sized, Depth: Dereferenced] Via<Outer, Depth>: Outer, Depth;
}

/// The steps that come before a method of `T` at this depth, which takes `self` as `Takes`.
pub trait Precedes<T: ?Sized, Takes> {
    /// All steps of these types do.
    type Dereferenced: Dereferenced;
    /// So does `T` itself, unless this is [`Unrelated`].
    type Own: ?Sized;
    /// Likewise `&T`.
    type Borrowed: ?Sized;
}

macro_rules! precedes {
    ($([$($generics:tt)*] $depth:ty, $takes:ty: $passed:ty, $own:ty, $borrowed:ty;)*) => {$(
        impl<$($generics)* T: ?Sized> Precedes<T, $takes> for $depth {
            type Dereferenced = $passed;
            type Own = $own;
            type Borrowed = $borrowed;
        }
    )*};
}

precedes! {
    [Depth: Dereferenced,] Depth, ByValue: Depth, Unrelated, Unrelated;
    [] Here, ByRef: Here, T, Unrelated;
    [] Here, ByMut: Here, T, T;
    // The pointer is `self` already.
    [Depth: Dereferenced,] Behind<Depth, &T>, ByRef: Depth, Unrelated, Unrelated;
    [Depth: Dereferenced,] Behind<Depth, &mut T>, ByMut: Depth, Unrelated, Unrelated;
    [Depth: Dereferenced,] Behind<Depth, &T>, ByMut: Self, T, T;
    [Depth: Dereferenced,] Behind<Depth, &mut T>, ByRef: Self, T, Unrelated;
    [Depth: Dereferenced,] Behind<Depth, Box<T>>, ByRef: Self, T, Unrelated;
    [Depth: Dereferenced,] Behind<Depth, Box<T>>, ByMut: Self, T, T;
    [Depth: Dereferenced,] Behind<Depth, alloc::rc::Rc<T>>, ByRef: Self, T, Unrelated;
    [Outer: ?Sized, Depth: Dereferenced,] Sliced<Outer, Depth>, ByRef: Self, Unrelated, Unrelated;
    [Outer: ?Sized, Depth: Dereferenced,] Sliced<Outer, Depth>, ByMut: Self, Unrelated, T;
    [Outer: ?Sized, Depth: Dereferenced,] Via<Outer, Depth>, ByRef: Self, T, Unrelated;
    [Outer: ?Sized, Depth: Dereferenced,] Via<Outer, Depth>, ByMut: Self, T, T;
}

#[cfg(target_has_atomic = "ptr")]
precedes! {
    [Depth: Dereferenced,] Behind<Depth, alloc::sync::Arc<T>>, ByRef: Self, T, Unrelated;
}

/// The receivers on which a stand-in is called, for a method of `T`.
pub struct Rivals<T: ?Sized, Outer, Own: ?Sized, Borrowed: ?Sized>(
    PhantomData<(*const T, Outer, *const Own, Borrowed)>,
);

impl<R> Found<R> {
    /// The steps before the rule's method.
    pub fn rivals<T: ?Sized, Depth: Precedes<T, Takes>, Takes>(
        self,
        _: Access<T, Depth, Takes>,
    ) -> Rivals<T, Depth::Dereferenced, Depth::Own, Depth::Borrowed> {
        Rivals(PhantomData)
    }
}

impl Plain {
    /// None, since the call stays as it was written.
    pub fn rivals<A>(self, _: A) -> Rivals<Unrelated, Here, Unrelated, Unrelated> {
        Rivals(PhantomData)
    }
}

type Last<Depth> = <Depth as Dereferenced>::Last;
type LastThree<Depth> = (Last<Depth>, Last<Before<Depth>>, Last<Before<Before<Depth>>>);
type Before<Depth> = <Depth as Dereferenced>::Before;

impl<T: ?Sized, Outer: Dereferenced, Own: ?Sized, Borrowed: ?Sized> Rivals<T, Outer, Own, Borrowed> {
    /// The last three types that were dereferenced, for a stand-in that takes `&mut self`.
    pub fn outer(&self) -> LastThree<Outer>
    where
        Outer: Dereferenced<Last: Sized, Before: Dereferenced<Last: Sized, Before: Dereferenced<Last: Sized>>>,
    {
        unreachable!()
    }

    /// For a stand-in that takes `self`.
    pub fn __rlx_borrowed(&self) -> &Borrowed {
        unreachable!()
    }

    /// The `self` of the rule's method.
    pub fn target(&self) -> &T {
        unreachable!()
    }

    /// Compiles only if the stand-in was called, or a method of num-traits or simba that defers to a number's own.
    pub fn or_forwarded(&self, _result: impl StandInOr<T>) {}
}

impl<T: ?Sized, Outer, Own, Borrowed: ?Sized> Rivals<T, Outer, Own, Borrowed> {
    /// For a stand-in that takes `self`.
    pub fn __rlx_own(&self) -> Own {
        unreachable!()
    }
}

/// A type whose rule for the method `KEY` is that of a method behind its `Deref`. So all its own steps come first.
pub trait Forwards<const KEY: u64> {
    /// That type, without any reference to it.
    type Owner;
}

impl<const KEY: u64, X: Forwards<KEY>> Forwards<KEY> for &X {
    type Owner = X::Owner;
}

impl<const KEY: u64, X: Forwards<KEY>> Forwards<KEY> for &mut X {
    type Owner = X::Owner;
}

/// Finds out whether `T` [`Forwards`] a method.
pub struct Forwarding<const KEY: u64, T: ?Sized>(PhantomData<T>);

/// Starts that search.
pub fn forwarding<const KEY: u64, T: ?Sized>(_receiver: &T) -> Forwarding<KEY, T> {
    Forwarding(PhantomData)
}

impl<const KEY: u64, T: Forwards<KEY>> Forwarding<KEY, T> {
    /// For a stand-in that takes `&mut self`.
    pub fn __rlx_own(&self) -> T::Owner {
        unreachable!()
    }
}

/// The fallbacks of [`Forwarding::__rlx_own`], and of [`Rivals::__rlx_own`] for a slice.
pub trait Unrivalled: Sized {
    /// No method takes a slice by value.
    fn __rlx_own(&self) -> Unrelated {
        Unrelated
    }
}

impl<T> Unrivalled for T {}

/// The result of a stand-in.
pub struct StandIn;

/// Only [`StandIn`].
#[diagnostic::on_unimplemented(
    message = "Rust calls another method of this name than the one that has a derivative",
    label = "its derivative would be wrong",
    note = "rename one of the two methods, or call the one that you mean by its path and put #[differentiate] on it"
)]
pub trait IsStandIn {}

#[diagnostic::do_not_recommend]
impl IsStandIn for StandIn {}

/// [`StandIn`], or the number `T`.
#[diagnostic::on_unimplemented(
    message = "Rust calls another method of this name than the one that has a derivative",
    label = "its derivative would be wrong",
    note = "rename one of the two methods, or call the one that you mean by its path and put #[differentiate] on it"
)]
pub trait StandInOr<T: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> StandInOr<T> for StandIn {}

#[diagnostic::do_not_recommend]
impl<T: Floating> StandInOr<T> for T {}

#[cfg(feature = "complex")]
#[diagnostic::do_not_recommend]
impl<T> StandInOr<Self> for num_complex::Complex<T> {}

/// Compiles only if the stand-in was called.
pub fn stood_in(_result: impl IsStandIn) {}

/// An argument for a stand-in.
pub fn anything<T>() -> T {
    unreachable!()
}

/// Has no impl, but other crates must allow for one. So a method under this bound clashes, and is never called.
pub trait Unimplemented {}

/// Where std has the methods that lowering writes out as loops, so that their rivals can be found too.
macro_rules! lowered {
    ($($name:literal: $owner:ty, $takes:ty;)*) => {$(
        impl<T> Method<{ key($name) }, Inherent, (), $takes, $owner> for () {
            const RULE: () = ();
        }
    )*};
}

lowered! {
    "&[T]": [T], ByRef;
    "&mut [T]": [T], ByMut;
    "&mut Vec<T>": Vec<T>, ByMut;
}
