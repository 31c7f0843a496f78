//! Lets rustc confirm that the trait whose rule a method call found is in scope there. Nothing here ever runs.
//!
//! If it is, Rust has called its method, since any rival at the same step would be ambiguous. An annotated trait has a
//! hidden method that shows this. For any other, the rule gives a receiver of the opaque type `impl Trait`, which has
//! the method only where the trait is in scope, and else the call reaches a stand-in.

use super::{Constructed, StandIn, Unrelated};

/// What a hidden method of the annotated trait with this id returns, where the trait is in scope.
pub struct InScope<const TRAIT: u64, Args = ()>(core::marker::PhantomData<Args>);

/// Shows that the trait with this id is in scope, if it is `ANNOTATED`.
#[diagnostic::on_unimplemented(
    message = "this method has no derivative, although a trait that is not in scope has one of the same name",
    label = "its derivative would be wrong",
    note = "put #[differentiate] on the `impl` block of the method that is called, and rename one of the two"
)]
pub trait Shows<const TRAIT: u64, const ANNOTATED: bool> {}

#[diagnostic::do_not_recommend]
impl<const TRAIT: u64, Args> Shows<TRAIT, true> for InScope<TRAIT, Args> {}

#[diagnostic::do_not_recommend]
impl Shows<0, true> for Unrelated {}

impl<const TRAIT: u64, const OTHER: u64, Args> Shows<TRAIT, false> for InScope<OTHER, Args> {}

/// The fallbacks for a rule that needs no trait.
pub trait AlwaysInScope {
    /// Accepts anything.
    fn __rlx_needs<Scope>(&self, _: Scope) -> Constructed<Scope, Scope> {
        unreachable!()
    }

    /// What tells the rivals of the rule that was `found`.
    fn __rlx_rivalled<Found>(&self, found: Found) -> Found {
        found
    }

    /// A receiver that reaches the stand-in, and no demands on the arguments.
    fn __rlx_opaque<T: ?Sized>(&self, _: &T) -> (Unrelated, Unrelated) {
        (Unrelated, Unrelated)
    }
}

impl<T> AlwaysInScope for T {}

/// The receivers that Rust tries after a reference to the opaque type. No such one comes after that type itself, where
/// rustc's own error names the trait.
pub trait AfterOpaque {}

impl AfterOpaque for Unrelated {}
impl<T: ?Sized> AfterOpaque for &&T {}
impl<T: ?Sized> AfterOpaque for &&mut T {}

/// A parameter whose type the method's signature settles, and the `Rest` after it.
pub struct Settled<Rest>(pub Rest);

/// A parameter that settles the method's generics, so that it needs the type of the real argument.
pub struct Settling<Rest>(pub Rest);

/// A parameter that settles the method's generics with an argument of the type `T`, whatever the real one is.
pub struct Substituted<T, Rest>(pub T, pub Rest);

/// Ends such a list.
pub struct NoMore;

impl<Rest> Settled<Rest> {
    /// The argument that stands for `_real`, and the parameters after it.
    pub fn __rlx_argument<T: ?Sized, Any>(self, _real: &T) -> (Any, Rest) {
        unreachable!()
    }
}

impl<Rest> Settling<Rest> {
    /// See [`Settled::__rlx_argument`].
    pub fn __rlx_argument<T>(self, _real: &T) -> (T, Rest) {
        unreachable!()
    }
}

impl<T, Rest> Substituted<T, Rest> {
    /// See [`Settled::__rlx_argument`].
    pub fn __rlx_argument<Real: ?Sized>(self, _real: &Real) -> (T, Rest) {
        (self.0, self.1)
    }
}

impl Unrelated {
    /// See [`Settled::__rlx_argument`].
    pub fn __rlx_argument<T: ?Sized>(self, _real: &T) -> ((), Self) {
        ((), self)
    }
}

/// The end of the list of parameters, and the result of the call on the opaque receiver.
pub struct Reached<End, R>(pub End, pub R);

impl<End> Reached<End, StandIn> {
    /// Compiles only if the rule needs no trait.
    pub fn settle(self)
    where
        End: Shows<0, true>,
    {
    }
}

impl<End, R> super::Unchanged for Reached<End, R> {}
