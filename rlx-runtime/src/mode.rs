//! What one run of generated code computes. Each function is generated once and instantiated for every mode.

use core::marker::PhantomData;

use crate::flag::{Flag, No, Yes};
use crate::scalar::Real;
use crate::simd::Isa;

/// A choice of what flows forward, whether a reverse sweep follows, and the instruction set.
pub trait Mode: Copy + 'static {
    /// What a real number carries beside its value in the forward sweep.
    type Perturbation<T: Real>: Perturbation<T>;
    /// Whether the forward sweep records for a reverse sweep.
    type Reverse: Flag;
    /// The instruction set, which also says whether values may be approximated and reordered.
    type Isa: Isa;
    /// The mode without a perturbation, in which slopes are evaluated.
    type Unperturbed: Mode<Unperturbed = Self::Unperturbed>;
}

/// The infinitesimal part of a number.
pub trait Perturbation<T: Real>: Copy + 'static {
    /// No change.
    const ZERO: Self;
    /// Whether it holds anything at all.
    const CARRIED: bool;
    /// The same `tangent` in every direction.
    fn splat(tangent: T) -> Self;
    /// The tangent in the first direction.
    fn first(self) -> T;
    /// Combines two perturbations, direction by direction.
    fn zip(self, other: Self, combine: impl Fn(T, T) -> T) -> Self;
}

impl<T: Real> Perturbation<T> for () {
    const ZERO: Self = ();
    const CARRIED: bool = false;

    #[inline]
    fn splat(_: T) {}

    #[inline]
    fn first(self) -> T {
        T::NEUTRAL
    }

    #[inline]
    fn zip(self, (): (), _: impl Fn(T, T) -> T) {}
}

impl<T: Real> Perturbation<T> for [T; 1] {
    const ZERO: Self = [T::NEUTRAL];
    const CARRIED: bool = true;

    #[inline]
    fn splat(tangent: T) -> Self {
        [tangent]
    }

    #[inline]
    fn first(self) -> T {
        self[0]
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(T, T) -> T) -> Self {
        [combine(self[0], other[0])]
    }
}

/// One tangent flows forward, and a reverse sweep follows if `R`. With both, adjoints carry tangents too.
#[derive(Clone, Copy)]
pub struct Perturbed<I, R>(PhantomData<(I, R)>);

/// Forward mode.
pub type Forward<I> = Perturbed<I, No>;

/// Forward over reverse: Hessian-vector products.
pub type ForwardOverReverse<I> = Perturbed<I, Yes>;

/// Reverse mode.
#[derive(Clone, Copy)]
pub struct Reverse<I>(PhantomData<I>);

impl<I: Isa, R: Flag> Mode for Perturbed<I, R> {
    type Perturbation<T: Real> = [T; 1];
    type Reverse = R;
    type Isa = I;
    type Unperturbed = Reverse<I>;
}

impl<I: Isa> Mode for Reverse<I> {
    type Perturbation<T: Real> = ();
    type Reverse = Yes;
    type Isa = I;
    type Unperturbed = Self;
}

/// Whether the forward sweep records in mode `M`.
#[inline]
pub const fn records<M: Mode>() -> bool {
    <M::Reverse as Flag>::ON
}

/// Whether mode `M` may reorder the sums of the value.
#[inline]
pub const fn reorders<M: Mode>() -> bool {
    <M::Isa as Isa>::VECTOR
}

/// Whether tangents flow forward in mode `M`.
#[inline]
pub const fn carries_tangents<M: Mode>() -> bool {
    <M::Perturbation<f64> as Perturbation<f64>>::CARRIED
}
