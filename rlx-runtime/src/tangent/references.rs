//! References and boxes, whose tangent is that of the referent.

use alloc::boxed::Box;

use super::linker::Hold;
use super::{Differentiable, Digest, Entries, Linker, Mismatch, Part};
use crate::mode::Mode;
use crate::shadow::{Boxed, Link, Ptr, ShadowOf, deref};

macro_rules! pointers {
    ($($ty:ty: $shape:ident, $hold:ident, $wrap:expr;)*) => {$(
        impl<T: Differentiable> Differentiable for $ty {
            type Tangent = T::Tangent;
            type Buffer = T::Buffer;
            type Shape = $shape<T::Shape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;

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
    &T: Ptr, Shared, core::convert::identity;
    &mut T: Ptr, Mutable, core::convert::identity;
    Box<T>: Boxed, Owned, Boxed;
}
