//! Parameters that are bounded by `AsRef<[T]>`.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::declare::{functions, view};
use crate::call::NoBack;
use crate::scalar::mode::Mode;
use crate::shadow::{Elements, Link, Ptr, Slice};
use crate::tangent::{Differentiable, ShadowOf};

/// A container of std, whose `as_ref` gives all its elements.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes a slice, an array or a `Vec` for an `AsRef<[{T}]>`, and `{Self}` is not one",
    note = "pass a slice of it"
)]
pub trait AsSlice<T: Differentiable>: AsRef<[T]> + Differentiable + Sized {
    /// The shadows of the elements.
    fn elements<M: Mode>(place: Ptr<ShadowOf<Self, M>>) -> Slice<ShadowOf<T, M>>;
}

macro_rules! containers {
    ($([$($generics:tt)*] $ty:ty = |$place:ident| $link:expr;)*) => {$(
        impl<T: Differentiable, $($generics)*> AsSlice<T> for $ty {
            #[inline(always)]
            fn elements<M: Mode>($place: Ptr<ShadowOf<Self, M>>) -> Slice<ShadowOf<T, M>> {
                $link.elements()
            }
        }
    )*};
}

containers! {
    [] Vec<T> = |place| place;
    [] Box<[T]> = |place| place;
    [const N: usize] [T; N] = |place| place;
    [] &[T] = |place| place.read();
    [] &Vec<T> = |place| place.read();
    [const N: usize] &[T; N] = |place| place.read();
}

/// `container.as_ref()`.
#[inline(always)]
pub fn as_slice<C: AsRef<[T]>, T>(container: &C) -> &[T] {
    container.as_ref()
}

functions! {
    impl [C: AsSlice<T>, T: Differentiable] |_, _|

    fn as_slice(container: &'a C => input) -> &'a [T], NoBack {
        view(container.as_ref(), C::elements::<M>(input.shadow))
    }
}
