//! Tuples of up to twelve elements.

use core::borrow::{Borrow, BorrowMut};

use super::{Differentiable, Digest, Entries, Form, Linker, Mismatch, Part, ShadowOf, Step, Visitor, beside};
use crate::scalar::mode::Mode;

macro_rules! tuple {
    ($($index:tt $part:ident)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Differentiable),*> Differentiable for ($($part,)*) {
            type Tangent = ($($part::Tangent,)*);
            type TangentBuffer = Self::Tangent;
            type ShadowShape = ($($part::ShadowShape,)*);
            const FORM: Form = crate::tangent::form::tuple_form!($($index $part)*);
            const HAS_OWN_TYPE: bool = false $(|| $part::HAS_OWN_TYPE)*;
            const WRITES_OUTSIDE: bool = false $(|| $part::WRITES_OUTSIDE)*;

            #[inline]
            fn add_to_digest(&self, digest: &mut Digest) {
                $(self.$index.add_to_digest(digest);)*
            }

            fn is_identical_to(&self, other: &Self) -> bool {
                true $(&& self.$index.is_identical_to(&other.$index))*
            }

            fn try_to_clone(&self) -> Option<Self> {
                Some(($(self.$index.try_to_clone()?,)*))
            }
            fn zero_tangent(&self) -> Self::Tangent {
                ($(self.$index.zero_tangent(),)*)
            }

            #[inline]
            fn check_tangent_shape(&self, tangent: &Self::TangentBuffer) -> Result<(), Mismatch> {
                $(self.$index.check_tangent_shape(tangent.$index.borrow()).map_err(|e| e.inside(concat!(".", $index)))?;)*
                Ok(())
            }

            #[inline]
            fn visit_numbers(&self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor) {
                $(visitor.inside(Step::Field(stringify!($index)), |visitor| {
                    self.$index.visit_numbers(beside::<$part>(other.map(|other| &other.$index)), visitor);
                });)*
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor) {
                $(self.$index.visit_numbers_mut(beside::<$part>(other.map(|other| &other.$index)), visitor);)*
            }

            #[inline(always)]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                $(self.$index.link_shadow(&mut shadow.$index, linker);)*
            }

            #[inline(always)]
            fn link_field_shadow<M: Mode>(&self, name: u64, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                $(if name == $index {
                    self.$index.link_shadow(&mut shadow.$index, linker);
                })*
            }

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                $(self.$index.list_shadow(&mut shadow.$index, entries);)*
            }

            #[inline]
            fn import_tangent<M: Mode>(tangent: &Self::TangentBuffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
                $($part::import_tangent::<M>(tangent.$index.borrow(), &mut shadow.$index, part);)*
            }

            #[inline]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::TangentBuffer, part: Part) {
                $($part::export_tangent::<M>(&shadow.$index, tangent.$index.borrow_mut(), part);)*
            }
        }
    };
}

crate::for_each_tuple!(tuple);
