//! The results that have a gradient.

use crate::memory::Tape;
use crate::scalar::Math;
use crate::scalar::mode::Mode;
use crate::tangent::{Differentiable, Floating};

/// A real number, or an `Option` or `Result` of one: what a function must return for `grad_f` to be callable.
#[diagnostic::on_unimplemented(
    message = "a gradient needs a real scalar result, and this function returns `{Self}`",
    label = "not a scalar",
    note = "call the function's `vjp_` form with a seed, or its `jvp_` form with a tangent"
)]
// `Differentiable` is no supertrait: a bound on the result would then hide the impl for a parameter of like type.
pub trait Scalar: Sized {
    /// The real number.
    type Real;
    /// `G`, in the same wrapping as the number.
    type Wrapped<G>;

    /// One, or `None` if there is no number.
    #[doc(hidden)]
    fn seed(&self) -> Option<Self::Tangent>
    where
        Self: Differentiable;

    /// Replaces the number.
    #[doc(hidden)]
    fn wrap<G>(self, make: impl FnOnce(Self::Real) -> G) -> Self::Wrapped<G>;
}

#[diagnostic::do_not_recommend]
impl<T: Floating> Scalar for T {
    type Real = T;
    type Wrapped<G> = G;

    #[inline(always)]
    fn seed(&self) -> Option<T> {
        Some(T::one())
    }

    #[inline(always)]
    fn wrap<G>(self, make: impl FnOnce(T) -> G) -> G {
        make(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Floating> Scalar for Option<T> {
    type Real = T;
    type Wrapped<G> = Option<G>;

    #[inline(always)]
    fn seed(&self) -> Option<<Self as Differentiable>::Tangent> {
        self.map(|_| Some(T::one()))
    }

    #[inline(always)]
    fn wrap<G>(self, make: impl FnOnce(T) -> G) -> Option<G> {
        self.map(make)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Floating, E> Scalar for Result<T, E> {
    type Real = T;
    type Wrapped<G> = Result<G, E>;

    #[inline(always)]
    fn seed(&self) -> Option<<Self as Differentiable>::Tangent> {
        self.is_ok().then(|| Ok(T::one()))
    }

    #[inline(always)]
    fn wrap<G>(self, make: impl FnOnce(T) -> G) -> Result<G, E> {
        self.map(make)
    }
}

/// The seed of a gradient. A result that all ranks share counts once.
#[inline(always)]
#[cfg_attr(not(feature = "mpi"), allow(unused_variables))]
pub fn unit_seed<R: Scalar + Differentiable, M: Mode>(tape: Tape<M>, result: &R) -> Option<R::Tangent> {
    #[cfg(feature = "mpi")]
    if let Some(peers) = tape.peers()
        && !peers.counts_result(result.seed().and_then(|_| crate::Parameters::to_flat(result).pop()))
    {
        return result.seed().map(|_| result.zero_tangent());
    }

    result.seed()
}
