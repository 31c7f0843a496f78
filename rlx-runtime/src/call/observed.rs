//! Code that only seems to look at what carries derivatives, and the checks that it does no more.

use core::marker::PhantomData;

use super::{Access, ByMut, ByRef, ByValue, Found, Input, Never, NoBack, Plain, Ran, Site};
use crate::flag::No;
use crate::memory::Tape;
use crate::scalar::mode::Reverse;
use crate::shadow::{Coerce, Opaque, Shadow, Tracked};
use crate::simd::Exact;
use crate::tangent::{Differentiable, ShadowOf};

/// A type that holds no real number.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes this for its namesake in std, which gives no real number, but it gives `{Self}`",
    label = "a derivative could be lost here",
    note = "rename it, or call a method by its path"
)]
pub trait Inert: Differentiable {}

#[diagnostic::do_not_recommend]
impl<T: Differentiable> Inert for T where ShadowOf<T, Reverse<Exact>>: Shadow<Varies = No> {}

/// Compiles only if `value` holds no real number.
#[inline(always)]
pub fn inert<T: Inert>(value: T) -> T {
    value
}

/// Panics unless `value` is tracing's `Span`, from which no number can be read. rlx-ad cannot name that type.
pub fn span<T>(value: T) -> T {
    let name = core::any::type_name::<T>();
    assert!(
        name == "tracing::span::Span",
        "#[differentiate] takes a macro for one of tracing's, but it gives a `{name}`"
    );
    value
}

/// A type that is spelled like one of std's that hold no real number.
pub struct Spelled<T: ?Sized>(pub PhantomData<T>);

impl<T: Differentiable> Spelled<T> {
    /// Compiles only if that is true of it. A type without a tangent cannot get a derivative anyway.
    #[inline(always)]
    pub fn settle(self)
    where
        T: Inert,
    {
    }
}

impl<T: ?Sized> super::Unchanged for Spelled<T> {}

/// A part of `self` that an `IndexMut` or a `DerefMut` changes.
pub struct Changed<'a, T: ?Sized>(pub &'a T);

/// A type that holds no real number.
#[diagnostic::on_unimplemented(
    message = "an `IndexMut` or a `DerefMut` runs without derivatives, so it cannot change `{Self}`",
    label = "this may hold a number with a derivative",
    note = "change it in an annotated method instead"
)]
pub trait Changeable {}

#[diagnostic::do_not_recommend]
impl<T: Inert> Changeable for T {}

impl<T: Differentiable> Changed<'_, T> {
    /// Compiles only if it holds no real number.
    pub fn settle(self)
    where
        T: Changeable,
    {
    }
}

impl<T: ?Sized> super::Unchanged for Changed<'_, T> {}

/// A type that cannot be changed through a shared reference, as far as an auto trait shows.
#[diagnostic::on_unimplemented(
    message = "this method has no derivative, and `{Self}` may keep the number that it gets in a cell",
    label = "a derivative could be lost here",
    note = "put #[differentiate] on the method, or pass it `rlx_ad::constant(..)`"
)]
pub trait KeepsNothing {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + core::panic::RefUnwindSafe> KeepsNothing for T {}

/// A method call whose result needs no derivative, and which cannot change its receiver. It stays as it was written.
#[derive(Clone, Copy)]
pub struct Looks;

/// What becomes of the rule `R` of a method that takes `self` in this way, where the result is only looked at.
pub trait Observes<R> {
    /// The rule, or [`Looks`].
    type Callee;
    /// Chooses.
    fn callee(found: Found<R>) -> Self::Callee;
}

macro_rules! observes {
    ($($takes:ty: $callee:ty = $choose:expr;)*) => {$(
        impl<R> Observes<R> for $takes {
            type Callee = $callee;

            #[inline(always)]
            fn callee(found: Found<R>) -> $callee {
                $choose(found)
            }
        }
    )*};
}

observes! {
    ByRef: Looks = |_| Looks;
    ByMut: Found<R> = core::convert::identity;
    ByValue: Found<R> = core::convert::identity;
}

impl<R> Found<R> {
    /// The callee, where its result is only looked at.
    #[inline(always)]
    pub fn observed<T: ?Sized, Depth, Takes: Observes<R>>(self, _: Access<T, Depth, Takes>) -> Takes::Callee {
        Takes::callee(self)
    }

    /// Whether the callee has no rule.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        false
    }

    /// Never called. The method's own sweep is refused if it stores a number.
    pub fn keeps_nothing<A>(self, _: A) {}

    /// Never called. The rule follows all changes, so the borrow checker can ignore what comes next.
    pub fn must_not_change(self) -> Never {
        unreachable!()
    }
}

impl Plain {
    /// See [`Found::is_plain`].
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        true
    }

    /// Compiles only if the receiver has no cell.
    pub fn keeps_nothing<T: ?Sized + KeepsNothing, Depth, Takes>(self, _: Access<T, Depth, Takes>) {}

    /// See [`Found::observed`].
    #[inline(always)]
    pub fn observed<A>(self, _: A) -> Looks {
        Looks
    }
}

impl Looks {
    /// See [`Found::is_plain`]. What it reads gets no further.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        false
    }

    /// Comes before the same call on a receiver that cannot be changed.
    pub fn must_not_change(self) {}

    /// See [`Found::passes`].
    #[inline]
    pub fn passes<I>(self, _: &I) -> bool {
        true
    }

    /// See [`Found::callee`].
    #[inline(always)]
    pub fn callee(self) {}

    /// Never called. See [`Plain::rule`].
    pub fn rule(self) -> Unused {
        unreachable!()
    }

    /// See [`Found::outcome`].
    #[inline]
    pub fn outcome<I, T, M>(self, _: Tape<M>, _: &I, _: bool, _: &T, (): ()) -> (Opaque, Ran<No, NoBack>) {
        (Opaque, Ran(()))
    }
}

/// The rule of [`Looks`].
#[derive(Clone, Copy)]
pub enum Unused {}

impl Unused {
    /// Accepts any arguments, and any derivatives.
    pub fn sweep<M, A, R>(self, _: Site<()>, _: Tape<M>, _: A, _: impl IgnoredInputs) -> (R, ()) {
        match self {}
    }
}

/// What every shadow coerces to.
#[derive(Clone, Copy)]
pub struct Ignored;

crate::shadow::holds_nothing!(Ignored);

#[diagnostic::do_not_recommend]
impl<S: Tracked> Coerce<Ignored> for S {
    #[inline]
    fn coerce(self) -> Option<Ignored> {
        None
    }
}

impl<S: Shadow> super::callback::Defers<Ignored> for S {
    const KEEPS: bool = true;

    #[inline]
    fn defer(self) -> Ignored {
        Ignored
    }
}

/// A list of inputs that are not used.
pub trait IgnoredInputs {}

impl IgnoredInputs for () {}

impl<F, Rest: IgnoredInputs> IgnoredInputs for (Input<F, Ignored>, Rest) {}

/// A temporary that is about to be the receiver of a call that must not change anything.
pub struct Frozen<T>(pub T);

impl<'a, T: ?Sized> Frozen<&'a mut T> {
    /// A shared reference in place of a mutable one.
    pub fn shared(self) -> &'a T {
        self.0
    }
}

/// The fallback of [`Frozen::shared`].
pub trait FrozenValue<T> {
    /// The value.
    fn shared(self) -> T;
}

impl<T> FrozenValue<T> for Frozen<T> {
    fn shared(self) -> T {
        self.0
    }
}

/// std's macros, each as `__Macro` in a module of its own. Importing all of one clashes with any other macro of that name.
#[allow(missing_docs)]
pub mod macros {
    macro_rules! modules {
        ($($(#[$condition:meta])* $owner:ident::$name:ident),*) => {$(
            pub mod $name {
                $(#[$condition])*
                pub use ::$owner::$name as __Macro;
            }
        )*};
    }

    modules!(
        alloc::vec,
        core::matches,
        core::write,
        core::writeln,
        #[cfg(feature = "std")]
        std::dbg
    );
}
