//! Real numbers, and types without a tangent.

use alloc::string::String;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::ops::{Range, RangeInclusive};

use num_traits::Zero;

use super::{Differentiable, Digest, Entries, Floating, Form, IsNumber, Mismatch, Part, Visitor, Whole};
use crate::scalar::mode::Mode;
use crate::scalar::{Number, Perturbation, Working, cast};
use crate::shadow::Leaf;

macro_rules! reals {
    ($($ty:ty),*) => {$(
        impl Differentiable for $ty {
            type Tangent = $ty;
            type TangentBuffer = $ty;
            type ShadowShape = PhantomData<$ty>;
            const FORM: Form = Form::of_primitive(stringify!($ty));

            #[inline(always)]
            fn add_to_digest(&self, digest: &mut Digest) {
                digest.add(self.to_bits().into());
            }

            #[inline]
            fn is_identical_to(&self, other: &Self) -> bool {
                self.to_bits() == other.to_bits()
            }

            fn try_to_clone(&self) -> Option<Self> {
                Some(*self)
            }
            #[inline]
            fn zero_tangent(&self) -> $ty {
                <$ty>::zero()
            }

            #[inline(always)]
            fn check_tangent_shape(&self, _: &$ty) -> Result<(), Mismatch> {
                Ok(())
            }

            #[inline]
            fn visit_numbers(&self, other: Option<&$ty>, visitor: &mut impl Visitor) {
                if size_of::<$ty>() == size_of::<f64>() {
                    visitor.double_at(core::ptr::from_ref(self).addr());
                }
                visitor.number(cast(*self), other.map_or(0.0, |other| cast(*other)));
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&$ty>, visitor: &mut impl Visitor) {
                *self = cast(visitor.number(cast(*self), other.map_or(0.0, |other| cast(*other))));
            }

            #[inline]
            fn list_shadow<M: Mode>(&self, shadow: &mut Leaf<$ty, M>, entries: &mut Entries<M>) {
                entries.push(shadow);
            }

            #[inline(always)]
            fn import_tangent<M: Mode>(tangent: &$ty, shadow: &mut Leaf<$ty, M>, part: Part) {
                match part {
                    Part::Tangent(position) => shadow.tangent.set(position, cast(*tangent)),
                    Part::Unit => shadow.tangent.set(0, 1.0),
                    _ => shadow.set_adjoint(shadow.adjoint() + Number::constant(cast(*tangent))),
                }
            }

            #[inline(always)]
            fn export_tangent<M: Mode>(shadow: &Leaf<$ty, M>, tangent: &mut $ty, part: Part) {
                // Adding zero turns the -0.0 that sums start from into 0.0.
                *tangent = <$ty>::zero() + match part {
                    Part::Tangent(position) => cast::<Working<$ty>, $ty>(shadow.tangent.get(position)),
                    Part::Unit => cast::<Working<$ty>, $ty>(shadow.tangent.get(0)),
                    Part::Adjoint => cast(shadow.adjoint().value),
                    Part::AdjointTangent => cast::<f64, $ty>(shadow.adjoint().tangent.get(0)),
                };
            }
        }

        impl Floating for $ty {
            type WorkingReal = Working<$ty>;
        }

        impl super::Real for $ty {}

        impl IsNumber for $ty {}
    )*};
}

reals!(f32, f64);
#[cfg(feature = "half")]
reals!(half::f16, half::bf16);

/// Gives types the tangent [`NoTangent`].
macro_rules! without_tangent {
    ($([$($generics:tt)*] $ty:ty $(as $word:ty)?),*) => {$(const _: () = {
        use $crate::scalar::mode::Mode;
        use $crate::shadow::Nil;
        use $crate::tangent::{Differentiable, Entries, Mismatch, NoTangent, Part, Visitor};

        impl<$($generics)*> Differentiable for $ty {
            type Tangent = NoTangent;
            type TangentBuffer = NoTangent;
            type ShadowShape = Nil;
            const FORM: $crate::tangent::Form = $crate::tangent::Form::of_primitive(stringify!($ty));

            $(#[inline(always)]
            fn add_to_digest(&self, digest: &mut $crate::tangent::Digest) {
                digest.add_discrete(*self as $word);
            }
            fn try_to_clone(&self) -> Option<Self> {
                Some(*self)
            })?

            #[inline]
            fn is_identical_to(&self, other: &Self) -> bool {
                self == other
            }

            #[inline]
            fn zero_tangent(&self) -> NoTangent {
                NoTangent
            }

            #[inline(always)]
            fn check_tangent_shape(&self, _: &NoTangent) -> Result<(), Mismatch> {
                Ok(())
            }

            #[inline]
            fn visit_numbers(&self, _: Option<&NoTangent>, _: &mut impl Visitor) {}

            #[inline]
            fn visit_numbers_mut(&mut self, _: Option<&NoTangent>, _: &mut impl Visitor) {}

            #[inline]
            fn list_shadow<M: Mode>(&self, _: &mut Nil, _: &mut Entries<M>) {}

            #[inline(always)]
            fn import_tangent<M: Mode>(_: &NoTangent, _: &mut Nil, _: Part) {}

            #[inline(always)]
            fn export_tangent<M: Mode>(_: &Nil, _: &mut NoTangent, _: Part) {}
        }
    };)*};
}

#[cfg(feature = "dense")]
pub(crate) use without_tangent;

macro_rules! integers {
    ($($ty:ty),*) => { without_tangent!($([] $ty as u64),*); };
}

crate::for_all_integers!(integers);
without_tangent!([] bool as u64, [] char as u64, [] str, [] &str, [] String, [] Ordering, [] super::NoTangent, [T: ?Sized] PhantomData<T>);
without_tangent!([T: Whole] Range<T>, [T: Whole] RangeInclusive<T>);
