//! References and boxes, whose tangent is that of the referent.

use alloc::boxed::Box;

use super::{Differentiable, Digest, Entries, Extent, Hold, Linker, Mismatch, Part, Visitor, check_unshared};
use crate::mode::Mode;
use crate::shadow::{Boxed, Link, Ptr, ShadowOf, deref};

fn change_none<T: Differentiable>(_: &T, _: Option<&T::Buffer>, _: &mut impl Visitor) {
    const { check_unshared::<T>() }
}

macro_rules! pointers {
    ($($ty:ty: $shape:ident, $hold:ident, $change:path, $wrap:expr;)*) => {$(
        impl<T: Differentiable> Differentiable for $ty {
            type Tangent = T::Tangent;
            type Buffer = T::Buffer;
            type Shape = $shape<T::Shape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;

            #[inline(always)]
            fn extent_of(value: &Self) -> Extent {
                Extent { is_borrowed: Hold::$hold == Hold::Shared, ..T::extent_of(value) }
            }

            #[inline]
            fn digest(&self, digest: &mut Digest) {
                T::digest(self, digest);
            }

            fn zero_tangent(&self) -> T::Tangent {
                T::zero_tangent(self)
            }

            #[inline]
            fn check_shape(&self, tangent: &T::Buffer) -> Result<(), Mismatch> {
                T::check_shape(self, tangent)
            }

            #[inline]
            fn visit(&self, other: Option<&T::Buffer>, visitor: &mut impl Visitor) {
                T::visit(self, other, visitor);
            }

            #[inline]
            fn visit_mut(&mut self, other: Option<&T::Buffer>, visitor: &mut impl Visitor) {
                $change(self, other, visitor);
            }

            #[inline]
            fn link<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                let referent = core::slice::from_ref::<T>(self);
                let current = deref(Ptr::to(shadow)).as_slice();
                *shadow = $wrap(linker.relink(referent, current, Hold::$hold).at(0));
            }

            fn list<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                entries.add::<T>(self, deref(Ptr::to(shadow)));
            }

            #[inline]
            fn import<M: Mode>(tangent: &T::Buffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
                deref(Ptr::to(&mut { *shadow })).update(|shadow| T::import::<M>(tangent, shadow, part));
            }

            #[inline]
            fn export<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut T::Buffer, part: Part) {
                deref(Ptr::to(&mut { *shadow })).update(|shadow| T::export::<M>(shadow, tangent, part));
            }
        }
    )*};
}

pointers! {
    &T: Ptr, Shared, change_none::<T>, core::convert::identity;
    &mut T: Ptr, Mutable, T::visit_mut, core::convert::identity;
    Box<T>: Boxed, Owned, T::visit_mut, Boxed;
}
