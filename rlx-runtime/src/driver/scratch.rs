//! Stand-ins for the outputs whose values a caller does not want.

use core::borrow::BorrowMut;

use crate::tangent::Differentiable;

/// A type of which a value can be made in the shape of a `Like`, which is a form of its tangent.
#[diagnostic::on_unimplemented(
    message = "this function has to make up its output, and cannot make a `{Self}`, which is not its own tangent",
    note = "pass the output yourself, to the `jvp_` or `write_vjp_` form"
)]
// `Differentiable` is no supertrait: a bound would then hide the impl that tells what the tangent is.
pub trait Scratch<Like: ?Sized> {
    /// What holds the value.
    type Owned: BorrowMut<Self>;

    /// Zeros.
    fn zeros_like(tangent: &Like) -> Self::Owned;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, Like: Differentiable<Tangent: BorrowMut<T>> + ?Sized> Scratch<Like> for T {
    type Owned = Like::Tangent;

    #[inline]
    fn zeros_like(tangent: &Like) -> Like::Tangent {
        tangent.zero_tangent()
    }
}
