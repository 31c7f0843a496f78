//! `Rc` and `Arc`, which are shared references that own their target.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::fmt::Debug;

use super::{Differentiable, Digest, Entries, Linker, Mismatch, NoTangent, Part, ShadowOf, Visitor};
use crate::scalar::mode::Mode;
use crate::shadow::Shape;

/// What a counted pointer can lead to, with the borrowed form of its tangent. The defaults are for one without numbers.
pub trait SharedTarget<Buffer: ?Sized> {
    /// A copy that nothing shares.
    fn unshared(&self) -> Option<Box<Self>> {
        None
    }

    /// [`Differentiable::visit_numbers_mut`].
    fn change(&mut self, _other: Option<&Buffer>, _visitor: &mut impl Visitor) {}
}

impl<T: Differentiable> SharedTarget<T::TangentBuffer> for T {
    fn unshared(&self) -> Option<Box<T>> {
        self.try_to_clone().map(Box::new)
    }
    fn change(&mut self, other: Option<&T::TangentBuffer>, visitor: &mut impl Visitor) {
        self.visit_numbers_mut(other, visitor);
    }
}

impl<T: Differentiable> SharedTarget<[T::Tangent]> for [T] {
    fn unshared(&self) -> Option<Box<[T]>> {
        self.iter().map(T::try_to_clone).collect::<Option<Vec<T>>>().map(Vec::into_boxed_slice)
    }
    fn change(&mut self, other: Option<&[T::Tangent]>, visitor: &mut impl Visitor) {
        self.visit_numbers_mut(other, visitor);
    }
}

impl SharedTarget<NoTangent> for str {}

macro_rules! counted {
    ($($module:ident)::*, $pointer:ident) => {
        impl<T, G, B, S> Differentiable for $($module::)*$pointer<T>
        where
            T: SharedTarget<B> + ?Sized,
            for<'a> &'a T: Differentiable<Tangent = G, TangentBuffer = B, ShadowShape = S>,
            G: Clone + Debug + PartialEq + BorrowMut<B> + Differentiable<Tangent = G, TangentBuffer = B> + 'static,
            B: ?Sized,
            S: Shape,
        {
            type Tangent = G;
            type TangentBuffer = B;
            type ShadowShape = S;
            #[inline]
            fn element_count_of(value: &Self) -> Option<usize> {
                <&T>::element_count_of(&&**value)
            }
            fn add_to_digest(&self, digest: &mut Digest) {
                <&T>::add_to_digest(&&**self, digest);
            }
            fn is_identical_to(&self, other: &Self) -> bool {
                <&T>::is_identical_to(&&**self, &&**other)
            }
            fn try_to_clone(&self) -> Option<Self> {
                Some(self.clone())
            }
            fn zero_tangent(&self) -> G {
                <&T>::zero_tangent(&&**self)
            }
            fn check_tangent_shape(&self, tangent: &B) -> Result<(), Mismatch> {
                <&T>::check_tangent_shape(&&**self, tangent)
            }
            fn visit_numbers(&self, other: Option<&B>, visitor: &mut impl Visitor) {
                <&T>::visit_numbers(&&**self, other, visitor);
            }
            fn visit_numbers_mut(&mut self, other: Option<&B>, visitor: &mut impl Visitor) {
                if skips_shared(visitor) || super::Parameters::dimension(self) == 0 {
                    return;
                }
                if Self::get_mut(self).is_none() {
                    *self = T::unshared(self).unwrap_or_else(|| shared(core::any::type_name::<T>())).into();
                }
                Self::get_mut(self).into_iter().for_each(|own| own.change(other, visitor));
            }
            #[inline]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                <&T>::link_shadow(&&**self, shadow, linker);
            }
            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                <&T>::list_shadow(&&**self, shadow, entries);
            }
            #[inline]
            fn import_tangent<M: Mode>(tangent: &B, shadow: &mut ShadowOf<Self, M>, part: Part) {
                <&T>::import_tangent::<M>(tangent, shadow, part);
            }
            #[inline]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut B, part: Part) {
                <&T>::export_tangent::<M>(shadow, tangent, part);
            }
        }
    };
}
counted!(alloc::rc, Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(alloc::sync, Arc);

fn skips_shared<V: Visitor>(_: &V) -> bool {
    V::SKIPS_SHARED
}

#[cold]
fn shared(ty: &str) -> ! {
    panic!("the numbers of a shared `{ty}` can be changed only in a copy: derive `Clone` for it, or do not share it")
}
