//! Tuples of up to twelve elements.

use core::borrow::{Borrow, BorrowMut};

use super::{Differentiable, Digest, Entries, Linker, Mismatch, Part, Step, Visitor, beside};
use crate::kernel::Form;
use crate::mode::Mode;
use crate::shadow::ShadowOf;

macro_rules! tuple {
    ($($index:tt $part:ident)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Differentiable),*> Differentiable for ($($part,)*) {
            type Tangent = ($($part::Tangent,)*);
            type Buffer = Self::Tangent;
            type Shape = ($($part::Shape,)*);
            const FORM: Form = crate::kernel::tuple_form!($($index $part)*);
            const HAS_OWN_TYPE: bool = false $(|| $part::HAS_OWN_TYPE)*;

            #[inline]
            fn digest(&self, digest: &mut Digest) {
                $(self.$index.digest(digest);)*
            }

            fn zero_tangent(&self) -> Self::Tangent {
                ($(self.$index.zero_tangent(),)*)
            }

            #[inline]
            fn check_shape(&self, tangent: &Self::Buffer) -> Result<(), Mismatch> {
                $(self.$index.check_shape(tangent.$index.borrow()).map_err(|e| e.inside(concat!(".", $index)))?;)*
                Ok(())
            }

            #[inline]
            fn visit(&self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor) {
                $(visitor.inside(Step::Field(stringify!($index)), |visitor| {
                    self.$index.visit(beside::<$part>(other.map(|other| &other.$index)), visitor);
                });)*
            }

            #[inline]
            fn visit_mut(&mut self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor) {
                $(self.$index.visit_mut(beside::<$part>(other.map(|other| &other.$index)), visitor);)*
            }

            #[inline(always)]
            fn link<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                $(self.$index.link(&mut shadow.$index, linker);)*
            }

            #[inline(always)]
            fn link_field<M: Mode>(&self, name: u64, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                $(if name == $index {
                    self.$index.link(&mut shadow.$index, linker);
                })*
            }

            fn list<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                $(self.$index.list(&mut shadow.$index, entries);)*
            }

            #[inline]
            fn import<M: Mode>(tangent: &Self::Buffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
                $($part::import::<M>(tangent.$index.borrow(), &mut shadow.$index, part);)*
            }

            #[inline]
            fn export<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Buffer, part: Part) {
                $($part::export::<M>(&shadow.$index, tangent.$index.borrow_mut(), part);)*
            }
        }
    };
}

crate::for_each_tuple!(tuple);
