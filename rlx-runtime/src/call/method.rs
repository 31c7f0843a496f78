//! Finding a method's rule from the receiver's type and the method's name.
//!
//! A [`Probe`] strips references, then dereferences through one type for each level, in the order in which Rust
//! prefers methods. `find` exists on the first level that has a rule, and the last level has no conditions.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Deref;

use super::receiver::{Behind, Here, Sliced, Via};
use super::{Access, ByRef, Found, Plain};
use crate::shadow::HasDeref;

/// `()` implements this for each method of `T` that has a rule, with `KEY` the key of its name.
///
/// `Rule` is a parameter so that a user's crate, to which it is local, may implement this for any `T`.
/// `Takes` is how the method takes `self`.
pub trait Method<const KEY: u64, Level, Rule, Takes, T: ?Sized> {
    /// The rule.
    const RULE: Rule;
}

/// The level of inherent methods.
pub struct Inherent;
/// The level of methods in annotated trait impls.
pub struct FromTrait;
/// The level of an annotated trait's own rules, which serve its defaults and generic code.
pub struct Declared;
/// Where the generated methods of the trait with this id find its rules.
pub struct Within<const TRAIT: u64>;
/// The level of std's traits, which an annotated impl overrides.
pub struct FromStd;

/// A receiver of type `T`, behind `Depth` references. `Rule` and `Takes` are inferred from the rule that is found.
pub struct Probe<const KEY: u64, const STEP: u8, T: ?Sized, Depth, Rule, Takes>(
    PhantomData<(*const T, Depth, Rule, Takes)>,
);

/// Starts the search for the method `KEY` of `receiver`.
#[inline]
pub fn probe<const KEY: u64, T: ?Sized, Rule, Takes>(_receiver: &T) -> Probe<KEY, 0, T, Here, Rule, Takes> {
    Probe(PhantomData)
}

/// Lets `Type::` start the search for an associated function, with the type's arguments left to inference.
pub trait Associated {
    /// The search, and the type.
    #[inline]
    fn __rlx_probe<const KEY: u64, Rule, Takes>() -> (Probe<KEY, 0, Self, Here, Rule, Takes>, Owner<Self>) {
        (Probe(PhantomData), Owner(PhantomData))
    }
}

impl<T: ?Sized> Associated for T {}

/// The rule of `Trait::function`, whose `Self` is left to inference. No result settles anything about its owner.
#[inline]
pub fn declared_by<const KEY: u64, const TRAIT: u64, Rule, Takes, T: ?Sized>() -> (Found<Rule>, Owner<str>)
where
    (): Method<KEY, Within<TRAIT>, Rule, Takes, T>,
{
    (Found(<()>::RULE), Owner(PhantomData))
}

/// The type that an associated function was named through.
pub struct Owner<T: ?Sized>(PhantomData<T>);

/// An [`Owner`] and the type of the call's result.
pub struct Constructed<T: ?Sized, R>(PhantomData<(R, T)>);

impl<T: ?Sized> Owner<T> {
    /// The type of a value.
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }

    /// Pairs the type with the result, from which a constructor without a rule settles the type's arguments.
    #[inline]
    pub fn returned<R>(self, _: &R) -> Constructed<T, R> {
        Constructed(PhantomData)
    }
}

impl<T> Constructed<T, T> {
    /// Applies, and so unifies the two types, if they can be the same.
    #[inline]
    pub fn settle(self) {}
}

/// The fallbacks of [`Probe`]'s `strip`, and of `settle`.
pub trait Unchanged: Sized {
    /// There is no reference left.
    #[inline]
    fn strip(self) -> Self {
        self
    }

    /// It is not a reference.
    #[inline]
    fn strip_reference(self) -> Self {
        self
    }

    /// The types differ.
    #[inline]
    fn settle(self) {}
}

impl<const KEY: u64, T: ?Sized, Depth, Rule, Takes> Unchanged for Probe<KEY, 0, T, Depth, Rule, Takes> {}

impl<T: ?Sized, R> Unchanged for Constructed<T, R> {}

impl<T: ?Sized, I, Rule> Unchanged for crate::shadow::Locator<0, T, I, Rule> {}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, const KEY: u64, T: ?Sized, Depth, Rule, Takes> Probe<KEY, 0, $pointer, Depth, Rule, Takes> {
            /// Looks behind the pointer.
            #[inline]
            pub fn strip(self) -> Probe<KEY, 0, T, Behind<Depth, $pointer>, Rule, Takes> {
                Probe(PhantomData)
            }
        }
    )*};
}

pointers!(&'a T, &'a mut T, Box<T>, alloc::rc::Rc<T>);
#[cfg(target_has_atomic = "ptr")]
pointers!(alloc::sync::Arc<T>);

macro_rules! references {
    ($($pointer:ty),*) => {$(
        impl<'a, const KEY: u64, T: ?Sized, Depth, Rule, Takes> Probe<KEY, 0, $pointer, Depth, Rule, Takes> {
            /// Looks behind a reference, and not into a box.
            #[inline]
            pub fn strip_reference(self) -> Probe<KEY, 0, T, Behind<Depth, $pointer>, Rule, Takes> {
                self.strip()
            }
        }
    )*};
}

references!(&'a T, &'a mut T);

/// A type that has the methods of a slice.
pub trait SliceLike {
    /// That slice.
    type Slice: ?Sized;
}

impl<T> SliceLike for Vec<T> {
    type Slice = [T];
}

impl<T, const N: usize> SliceLike for [T; N] {
    type Slice = [T];
}

macro_rules! levels {
    ($($step:literal -> $next:literal: $level:ident of $target:ty, $depth:ty, [$($bounds:tt)*];)*) => {$(
        impl<const KEY: u64, T: ?Sized, Depth, Rule, Takes> Probe<KEY, $step, T, Depth, Rule, Takes>
        where
            (): Method<KEY, $level, Rule, Takes, $target>,
            $($bounds)*
        {
            /// The rule, and how to pass it the receiver.
            #[inline]
            pub fn find(&self) -> (Found<Rule>, Access<$target, $depth, Takes>) {
                (Found(<() as Method<KEY, $level, Rule, Takes, $target>>::RULE), Access::NEW)
            }
        }

        impl<const KEY: u64, T: ?Sized, Depth, Rule, Takes> Deref for Probe<KEY, $step, T, Depth, Rule, Takes> {
            type Target = Probe<KEY, $next, T, Depth, Rule, Takes>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                Box::leak(Box::new(Probe(PhantomData)))
            }
        }
    )*};
}

levels! {
    0 -> 1: Inherent of T, Depth, [];
    1 -> 2: FromTrait of T, Depth, [];
    2 -> 3: Declared of T, Depth, [];
    3 -> 4: FromStd of T, Depth, [];
    4 -> 5: Inherent of T::Slice, Sliced<T, Depth>, [T: SliceLike];
    5 -> 6: FromTrait of T::Slice, Sliced<T, Depth>, [T: SliceLike];
    6 -> 7: Inherent of T::Target, Via<T, Depth>, [T: HasDeref + Deref];
    7 -> 8: FromTrait of T::Target, Via<T, Depth>, [T: HasDeref + Deref];
    8 -> 9: Inherent of <T::Target as SliceLike>::Slice, Via<T, Depth>, [T: HasDeref + Deref<Target: SliceLike>];

    10 -> 11: Inherent of T, Depth, [];
    11 -> 9: InLanes of T, Depth, [];
}

/// The level of the trait methods that run in lanes.
pub struct InLanes;

impl<const KEY: u64, T: ?Sized, Depth, Rule, Takes> Probe<KEY, 0, T, Depth, Rule, Takes> {
    /// Leaves out the generic impls of traits, whose parameters rustc could infer only from a call of the rule.
    #[inline]
    pub fn for_lanes(self) -> Probe<KEY, 10, T, Depth, Rule, Takes> {
        Probe(PhantomData)
    }
}

impl<const KEY: u64, T: ?Sized, Depth> Probe<KEY, 9, T, Depth, (), ()> {
    /// There is no rule.
    #[inline]
    pub fn find(&self) -> (Plain, Access<T, Depth, ByRef>) {
        (Plain, Access::NEW)
    }
}
