//! Types that can hold derivatives on their way through differentiated code, and that have no tangent to report them in.

use crate::scalar::mode::Mode;

/// Compiles only if it is never instantiated.
#[inline(never)]
pub fn no_input<M: Mode>() {
    const {
        assert!(
            size_of::<M>() != 0,
            "a trait object, a closure or an iterator cannot be an input or a result of a derivative: \
             leave it out of `#[differentiate(wrt(..))]`, or mark its field `#[differentiable(skip)]`"
        );
    }
}

/// Stops what needs all the numbers of a value of the type `ty`.
#[cold]
pub fn unlisted(ty: &str) {
    panic!("#[differentiate] cannot copy or list the numbers in a `{ty}`");
}

/// Implements `Differentiable` for such a type, from its shape and its `link_shadow`. A trait's attribute uses it too.
#[doc(hidden)]
#[macro_export]
macro_rules! __passes_through {
    ([$($generics:tt)*] $ty:ty, $shape:ty, |$this:ident, $shadow:ident, $linker:ident| $link:expr) => {
        impl<$($generics)*> $crate::Differentiable for $ty {
            type Tangent = $crate::NoTangent;
            type TangentBuffer = $crate::NoTangent;
            type ShadowShape = $shape;
            #[inline]
            fn zero_tangent(&self) -> $crate::NoTangent {
                $crate::NoTangent
            }
            #[inline]
            fn check_tangent_shape(&self, _: &$crate::NoTangent) -> ::core::result::Result<(), $crate::__private::Mismatch> {
                ::core::result::Result::Ok(())
            }
            fn visit_numbers(&self, _: ::core::option::Option<&$crate::NoTangent>, _: &mut impl $crate::__private::Visitor) {}
            fn visit_numbers_mut(&mut self, _: ::core::option::Option<&$crate::NoTangent>, _: &mut impl $crate::__private::Visitor) {}
            fn link_shadow<M: $crate::__private::Mode>(
                &self,
                $shadow: &mut $crate::__private::ShadowOf<Self, M>,
                $linker: &mut $crate::__private::Linker<M>,
            ) {
                let $this = self;
                *$shadow = $link;
            }
            fn list_shadow<M: $crate::__private::Mode>(&self, _: &mut $crate::__private::ShadowOf<Self, M>, _: &mut $crate::__private::Entries<M>) {
                $crate::__private::unlisted(::core::any::type_name::<Self>());
            }
            fn import_tangent<M: $crate::__private::Mode>(_: &$crate::NoTangent, _: &mut $crate::__private::ShadowOf<Self, M>, _: $crate::__private::Part) {
                $crate::__private::no_input::<M>();
            }
            fn export_tangent<M: $crate::__private::Mode>(_: &$crate::__private::ShadowOf<Self, M>, _: &mut $crate::NoTangent, _: $crate::__private::Part) {
                $crate::__private::no_input::<M>();
            }
        }
    };
    // Every pointer to an unsized type.
    (pointers [$($generics:tt)*] $ty:ty, $shape:ty) => {
        $crate::__passes_through!([$($generics)*] $crate::__private::Box<$ty>, $shape, |_this, shadow, linker| linker.reseal::<Self, _>(*shadow, false));
        $crate::__passes_through!([$($generics)*] &mut $ty, $shape, |_this, shadow, linker| linker.reseal::<Self, _>(*shadow, false));
        $crate::__passes_through!([$($generics)*] &$ty, $shape, |_this, shadow, linker| linker.reseal::<Self, _>(*shadow, true));
        impl<$($generics)*> $crate::__private::SharedTarget<$crate::NoTangent> for $ty {}
    };
}
