//! References and boxes, whose tangent is that of the referent.

use alloc::boxed::Box;

use super::{Differentiable, Digest, Entries, Extent, Hold, Linker, Mismatch, Part, ShadowOf, Visitor, check_unshared};
use crate::scalar::mode::Mode;
use crate::shadow::{Boxed, Link, Ptr, deref};

fn change_none<T: Differentiable>(_: &T, _: Option<&T::TangentBuffer>, visitor: &mut impl Visitor) {
    check_unshared::<true, T, _>(visitor);
}

macro_rules! pointers {
    ($($ty:ty: $shape:ident, $hold:ident, $change:path, $wrap:expr;)*) => {$(
        impl<T: Differentiable> Differentiable for $ty {
            type Tangent = T::Tangent;
            type TangentBuffer = T::TangentBuffer;
            type ShadowShape = $shape<T::ShadowShape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;
            const WRITES_OUTSIDE: bool = Hold::$hold.writes::<T>();
            const FORM_BEHIND: super::Form = T::FORM_BEHIND;

            #[inline(always)]
            fn table_extent_of(value: &Self) -> Extent {
                Extent { is_borrowed: Hold::$hold == Hold::Shared, ..T::table_extent_of(value) }
            }

            #[inline]
            fn element_count_of(value: &Self) -> Option<usize> {
                T::element_count_of(value)
            }

            #[inline]
            fn add_to_digest(&self, digest: &mut Digest) {
                T::add_to_digest(self, digest);
            }

            fn is_identical_to(&self, other: &Self) -> bool {
                T::is_identical_to(self, other)
            }

            fn zero_tangent(&self) -> T::Tangent {
                T::zero_tangent(self)
            }

            #[inline]
            fn check_tangent_shape(&self, tangent: &T::TangentBuffer) -> Result<(), Mismatch> {
                T::check_tangent_shape(self, tangent)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit_numbers(&self, other: Option<&T::TangentBuffer>, visitor: &mut impl Visitor) {
                visitor.reference();
                T::visit_numbers(self, other, visitor);
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&T::TangentBuffer>, visitor: &mut impl Visitor) {
                $change(self, other, visitor);
            }

            #[inline]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                let referent = core::slice::from_ref::<T>(self);
                let current = deref(Ptr::to(shadow)).as_slice();
                *shadow = $wrap(linker.relink(referent, current, Hold::$hold).at(0));
            }

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                entries.add::<T>(self, deref(Ptr::to(shadow)));
            }

            #[inline]
            fn import_tangent<M: Mode>(tangent: &T::TangentBuffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
                deref(Ptr::to(&mut { *shadow })).update(|shadow| T::import_tangent::<M>(tangent, shadow, part));
            }

            #[inline]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut T::TangentBuffer, part: Part) {
                deref(Ptr::to(&mut { *shadow })).update(|shadow| T::export_tangent::<M>(shadow, tangent, part));
            }
        }
    )*};
}

pointers! {
    &T: Ptr, Shared, change_none::<T>, core::convert::identity;
    &mut T: Ptr, Mutable, T::visit_numbers_mut, core::convert::identity;
    Box<T>: Boxed, Owned, T::visit_numbers_mut, Boxed;
}
