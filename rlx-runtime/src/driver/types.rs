//! Type-level helpers for generated signatures.

use core::marker::PhantomData;

use crate::scalar::mode::Mode;
use crate::shadow::{Opaque, Shadow};
use crate::tangent::{Differentiable, ShadowOf};

/// The result type of a function pointer.
pub trait Returns {
    /// That type.
    type Output: ?Sized;
}

impl<T: ?Sized> Returns for fn(&'static ()) -> T {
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

/// The fallback of [`Has::TANGENT`].
pub trait HasNoTangent {
    /// It is not.
    const TANGENT: bool = false;
}

impl<T: ?Sized> HasNoTangent for Has<T> {}

/// Chooses the shadow of a workspace parameter, which may be of any type.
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

/// See [`Checked`].
pub trait Passed {
    /// `T`.
    type Type<T: ?Sized>: ?Sized;
}

impl Passed for Checked<true> {
    type Type<T: ?Sized> = T;
}
