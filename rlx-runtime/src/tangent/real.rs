//! The scalars that can be differentiated.

use core::marker::PhantomData;

use super::Differentiable;
use crate::scalar::Primitive;

/// `f32` or `f64`, or with the feature `half`, its `f16` or `bf16`.
///
/// The derivatives of a generic function ask this of its scalar type. It includes num-traits' `Float` and `Debug`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a real scalar that #[differentiate] knows",
    note = "`f32` and `f64` are; a generic scalar needs the bound `rlx_ad::Real`",
    note = "a gradient needs a scalar result: for any other, call the `vjp_` or `jvp_` form, or add the option `jacobian`"
)]
pub trait Real: Floating + num_traits::Float {}

/// A [`Real`] without num-traits' methods, which would clash with their namesakes in a user's own trait of scalars.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a real scalar that #[differentiate] knows",
    note = "`f32` and `f64` are; a generic scalar needs the bound `rlx_ad::Real`",
    note = "a gradient needs a scalar result: for any other, call the `vjp_` or `jvp_` form, or add the option `jacobian`"
)]
pub trait Floating:
    Differentiable<Tangent = Self, TangentBuffer = Self, ShadowShape = PhantomData<Self>>
    + Primitive
    + Sync
    + core::panic::RefUnwindSafe
{
    /// Its working precision once more, for code that needs that to be `Floating`.
    #[doc(hidden)]
    type WorkingReal: Floating;
}
