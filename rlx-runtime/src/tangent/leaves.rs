//! Real numbers, and types without a tangent.

use alloc::string::String;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::ops::{Range, RangeInclusive};

use super::{Differentiable, Digest, Mismatch, NoTangent, Part};
use crate::mode::{Mode, Perturbation};
use crate::scalar::Number;
use crate::shadow::{Leaf, Nil};

macro_rules! reals {
    ($($ty:ty),*) => {$(
        impl Differentiable for $ty {
            type Tangent = $ty;
            type Buffer = $ty;
            type Shape = PhantomData<$ty>;

            #[inline(always)]
            fn digest(&self, digest: &mut Digest) {
                digest.add(self.to_bits().into());
            }

            #[inline]
            fn zero_tangent(&self) -> $ty {
                0.0
            }

            #[inline(always)]
            fn check_shape(&self, _: &$ty) -> Result<(), Mismatch> {
                Ok(())
            }

            #[inline(always)]
            fn import<M: Mode>(tangent: &$ty, shadow: &mut Leaf<$ty, M>, part: Part) {
                let perturbed = |value| Number { value, tangent: Perturbation::splat(*tangent) };
                match part {
                    Part::Tangent => shadow.tangent = Perturbation::splat(*tangent),
                    Part::Adjoint => shadow.set_adjoint(shadow.adjoint() + Number::constant(*tangent)),
                    Part::AdjointTangent => shadow.set_adjoint(shadow.adjoint() + perturbed(0.0)),
                }
            }

            #[inline(always)]
            fn export<M: Mode>(shadow: &Leaf<$ty, M>, tangent: &mut $ty, part: Part) {
                // Adding zero turns the -0.0 that sums start from into 0.0.
                *tangent = 0.0 + match part {
                    Part::Tangent => shadow.tangent.first(),
                    Part::Adjoint => shadow.adjoint().value,
                    Part::AdjointTangent => shadow.adjoint().tangent.first(),
                };
            }
        }
    )*};
}

reals!(f32, f64);

macro_rules! without_tangent {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Differentiable for $ty {
            type Tangent = NoTangent;
            type Buffer = NoTangent;
            type Shape = Nil;

            #[inline]
            fn zero_tangent(&self) -> NoTangent {
                NoTangent
            }

            #[inline(always)]
            fn check_shape(&self, _: &NoTangent) -> Result<(), Mismatch> {
                Ok(())
            }

            #[inline(always)]
            fn import<M: Mode>(_: &NoTangent, _: &mut Nil, _: Part) {}

            #[inline(always)]
            fn export<M: Mode>(_: &Nil, _: &mut NoTangent, _: Part) {}
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => { without_tangent!($([] $ty),*); };
}

crate::for_all_integers!(integers);
without_tangent!([] bool, [] char, [] str, [] &str, [] String, [] Ordering, [] NoTangent, [T: ?Sized] PhantomData<T>);
without_tangent!([T: crate::library::Whole] Range<T>, [T: crate::library::Whole] RangeInclusive<T>);
