//! Type-level helpers for generated signatures.

use core::marker::PhantomData;

use crate::scalar::mode::Mode;
use crate::shadow::{Opaque, Shadow};
use crate::tangent::{Differentiable, NoTangent, ShadowOf};

/// The result type of a function pointer.
pub trait Returns {
    /// That type.
    type Output: ?Sized;
}

impl<'a, T: ?Sized> Returns for fn(&'a ()) -> T {
    type Output = T;
}

/// `Static<fn(&'static ()) -> T>` is `T` with its elided lifetimes, even the invisible ones, made `'static`.
pub type Static<F> = <F as Returns>::Output;

/// `Has::<T>::TANGENT` tells whether the concrete type `T` is [`Differentiable`], given [`HasNoTangent`] in scope.
pub struct Has<T: ?Sized>(PhantomData<T>);

impl<T: Differentiable + ?Sized> Has<T> {
    /// It is.
    pub const TANGENT: bool = true;
}

impl<T: Differentiable<ShadowShape: crate::shadow::DerivedShape> + ?Sized> Has<T> {
    /// It has the derive.
    pub const IS_DERIVED: bool = true;
}

/// The fallback of [`Has::IS_DERIVED`].
pub trait NotDerived {
    /// It does not.
    const IS_DERIVED: bool = false;
}

impl<T: ?Sized> NotDerived for Has<T> {}

/// The fallback of [`Has::TANGENT`].
pub trait HasNoTangent {
    /// It is not.
    const TANGENT: bool = false;
}

impl<T: ?Sized> HasNoTangent for Has<T> {}

/// Chooses the shadow of a parameter or a result that may be of any type.
pub trait Workspace<const TANGENT: bool> {
    /// The shadow.
    type Shadow<M: Mode>: Shadow;
}

impl<T: Differentiable> Workspace<true> for T {
    type Shadow<M: Mode> = ShadowOf<T, M>;
}

impl<T> Workspace<false> for T {
    type Shadow<M: Mode> = Opaque;
}

/// Holds for no type. Generated functions require it of a closure that would be given a derivative.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot see into this closure or function, which would be called on a value that depends on an input",
    label = "its derivative would be lost",
    note = "make this call in a function that has #[differentiate], and take the derivative of that"
)]
pub trait Transparent {}

/// Compiles only if `T` has a tangent.
pub const fn has_tangent<T: Differentiable + ?Sized>() -> bool {
    true
}

/// `<Checked<{ has_tangent::<T>() }> as Passed>::Type<T>` is `T` if that has a tangent.
///
/// Otherwise it is an error, which stands for every type. So rustc reports `T` once, and not again wherever generated
/// code mentions it, or wherever a bound requires the erroneous type to have a tangent.
pub struct Checked<const PASSED: bool>;

/// `A` if `FIRST`, and else `B`.
pub type Pick<const FIRST: bool, A, B> = <Checked<FIRST> as Picks>::Type<A, B>;

/// See [`Pick`].
pub trait Picks {
    /// One of the two.
    type Type<A: ?Sized, B: ?Sized>: ?Sized;
    /// `field`, or nothing in place of one without a tangent.
    fn kept<T: ?Sized>(field: &T) -> &Self::Type<T, NoTangent>;
    /// See [`Picks::kept`].
    fn kept_mut<T: ?Sized>(field: &mut T) -> &mut Self::Type<T, NoTangent>;
}

impl Picks for Checked<true> {
    type Type<A: ?Sized, B: ?Sized> = A;
    #[inline(always)]
    fn kept<T: ?Sized>(field: &T) -> &T {
        field
    }
    #[inline(always)]
    fn kept_mut<T: ?Sized>(field: &mut T) -> &mut T {
        field
    }
}

impl Picks for Checked<false> {
    type Type<A: ?Sized, B: ?Sized> = B;
    #[inline(always)]
    fn kept<T: ?Sized>(_: &T) -> &NoTangent {
        &NoTangent
    }
    #[inline(always)]
    fn kept_mut<T: ?Sized>(_: &mut T) -> &mut NoTangent {
        alloc::boxed::Box::leak(alloc::boxed::Box::new(NoTangent))
    }
}

/// See [`Checked`].
pub trait Passed {
    /// `T`.
    type Type<T: ?Sized>: ?Sized;
}

impl Passed for Checked<true> {
    type Type<T: ?Sized> = T;
}
