//! The guard against zero times infinity, for sums of many products.
//!
//! It changes only a product that would be NaN. So a sum runs without it first, and again only if a NaN comes out.

use crate::flag::{Flag, No};
use crate::scalar::mode::{Mode, Run};
use crate::scalar::{Algebra, Guard, Math, Number, rules};
use crate::tangent::Floating;

/// The mode `M` without the guard on products.
pub(crate) type Unguarded<M> = Run<<M as Mode>::Isa, No, <M as Mode>::Algebra, <M as Mode>::Reverse>;

/// The guard that the mode gives a product.
#[cfg_attr(not(debug_assertions), inline(always))]
fn of_products<M: Mode>() -> Guard {
    Guard::of::<rules::mul, M, 2>()
}

/// `change * factor`, with that guard.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn times<T: Floating, M: Mode>(change: Number<T, M>, factor: Number<T, M>) -> Number<T, M> {
    if const { M::NanSafe::ON } { change.scaled(factor, of_products::<M>()) } else { change.unguarded(factor) }
}

/// `a * b`, without it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn unguarded<T: Floating, M: Mode>(a: Number<T, M>, b: Number<T, M>) -> Number<T, M> {
    a.unguarded(b)
}

/// `change * slope`, for a slope that may be infinite at a finite point. That is guarded in every mode.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn singular<T: Floating, M: Mode>(change: Number<T, M>, slope: Number<T, M>) -> Number<T, M> {
    change.scaled(slope, Guard::Singular)
}

/// `change * slope`, for a slope whose tangents count as zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn by_constant<T: Floating, M: Mode>(change: Number<T, M>, slope: Number<T, M>) -> Number<T, M> {
    change.by_constant(slope)
}

/// The same number in a mode that differs only in its options.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn in_mode<T: Floating, From: Mode, To: Mode<Algebra = From::Algebra>>(
    number: Number<T, From>,
) -> Number<T, To> {
    Number { value: number.value, tangent: number.tangent }
}

/// Whether `results` of [`unguarded`] products must be computed again.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn need_guard<T: Floating, M: Mode>(results: &[Number<T, M>]) -> bool {
    is_guarded::<M>() && has_nan(results, true)
}

/// The same in the forward sweep, whose values have no guard. The optimiser can then drop those that nothing reads.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn tangents_need_guard<T: Floating, M: Mode>(results: &[Number<T, M>]) -> bool {
    is_guarded::<M>() && has_nan(results, false)
}

/// Whether the guard changes no product of these `factors` with others of which that holds.
#[cfg(feature = "products")]
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn cannot_need_guard<T: Floating, M: Mode>(factors: &[Number<T, M>]) -> bool {
    !is_guarded::<M>() || factors.iter().fold(true, |all, factor| all & factor.value.is_finite())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_guarded<M: Mode>() -> bool {
    !matches!(of_products::<M>(), Guard::Smooth)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn has_nan<T: Floating, M: Mode>(results: &[Number<T, M>], with_values: bool) -> bool {
    let mut has_nan = false;
    for number in results {
        has_nan |= with_values && number.value.is_nan();
        has_nan |= M::Algebra::has_nan::<T, M>(number.tangent);
    }
    if has_nan {
        core::hint::cold_path();
    }
    has_nan
}

/// What the factors of a product are. The guard treats them differently: a change that is NaN stays so at a zero slope.
#[derive(Clone, Copy)]
pub(crate) enum Factors {
    /// Two numbers of the forward sweep.
    Operands,
    /// An adjoint, and then its slope.
    ChangeFirst,
    /// A slope, and then an adjoint.
    ChangeSecond,
}

impl Factors {
    /// Their guarded product.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn times<T: Floating, M: Mode>(self, a: Number<T, M>, b: Number<T, M>) -> Number<T, M> {
        match self {
            Self::Operands => a * b,
            Self::ChangeFirst => times(a, b),
            Self::ChangeSecond => times(b, a),
        }
    }
}

/// A way to multiply two numbers.
pub trait Multiplies<T: Floating, M: Mode>: Fn(Number<T, M>, Number<T, M>) -> Number<T, M> + Copy {}

impl<T: Floating, M: Mode, F: Fn(Number<T, M>, Number<T, M>) -> Number<T, M> + Copy> Multiplies<T, M> for F {}
