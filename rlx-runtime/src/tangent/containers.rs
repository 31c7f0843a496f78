//! Slices, vectors, arrays, `Option` and `Result`.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::borrow::{Borrow, BorrowMut};

use super::{
    Differentiable, Digest, Entries, Extent, Hold, Linker, Mismatch, NoTangent, Part, Step, Visitor, beside,
    check_unshared,
};
use crate::kernel::Form;
use crate::mode::Mode;
use crate::shadow::{Buffer, Elements, Link, Payload, Ptr, Shadow, ShadowOf, Slice};

#[inline]
fn check_each<T: Differentiable>(values: &[T], tangents: &[T::Tangent]) -> Result<(), Mismatch> {
    if values.len() != tangents.len() {
        return Err(Mismatch::lengths(values.len(), tangents.len()));
    }
    for (i, (value, tangent)) in values.iter().zip(tangents).enumerate() {
        value.check_shape(tangent.borrow()).map_err(|mismatch| mismatch.inside(&format!("[{i}]")))?;
    }
    Ok(())
}

#[inline]
fn visit_each<T: Differentiable>(values: &[T], others: Option<&[T::Tangent]>, visitor: &mut impl Visitor) {
    for (i, value) in values.iter().enumerate() {
        visitor.inside(Step::Index(&[i]), |visitor| value.visit(beside::<T>(others.map(|all| &all[i])), visitor));
    }
}

#[inline]
fn change_each<T: Differentiable>(values: &mut [T], others: Option<&[T::Tangent]>, visitor: &mut impl Visitor) {
    for (i, value) in values.iter_mut().enumerate() {
        value.visit_mut(beside::<T>(others.map(|all| &all[i])), visitor);
    }
}

/// [`change_each`] behind a shared reference.
fn change_none<T: Differentiable>(_: &[T], _: Option<&[T::Tangent]>, _: &mut impl Visitor) {
    const { check_unshared::<T>() }
}

fn list_each<T: Differentiable, M: Mode>(values: &[T], shadows: Slice<ShadowOf<T, M>>, entries: &mut Entries<M>) {
    values.iter().enumerate().for_each(|(i, value)| entries.add(value, shadows.at(i)));
}

#[inline(always)]
fn import_each<T: Differentiable, M: Mode>(tangents: &[T::Tangent], shadows: Slice<ShadowOf<T, M>>, part: Part) {
    for (i, tangent) in tangents.iter().enumerate() {
        shadows.at(i).update(|shadow| T::import::<M>(tangent.borrow(), shadow, part));
    }
}

#[inline(always)]
fn export_each<T: Differentiable, M: Mode>(shadows: Slice<ShadowOf<T, M>>, tangents: &mut [T::Tangent], part: Part) {
    for (i, tangent) in tangents.iter_mut().enumerate() {
        shadows.at(i).update(|shadow| T::export::<M>(shadow, tangent.borrow_mut(), part));
    }
}

macro_rules! sequences {
    ($($ty:ty: $shape:ident, $hold:ident, $change:ident, |$items:ident| $shadow:expr;)*) => {$(
        impl<T: Differentiable> Differentiable for $ty {
            type Tangent = Vec<T::Tangent>;
            type Buffer = [T::Tangent];
            type Shape = $shape<T::Shape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;

            #[inline(always)]
            fn extent_of(value: &Self) -> Extent {
                Extent::of(&[value.len()])
            }

            #[inline]
            fn digest(&self, digest: &mut Digest) {
                digest.add(self.len() as u64);
                self.iter().for_each(|value| value.digest(digest));
            }

            fn zero_tangent(&self) -> Self::Tangent {
                self.iter().map(T::zero_tangent).collect()
            }

            #[inline]
            fn check_shape(&self, tangent: &Self::Buffer) -> Result<(), Mismatch> {
                check_each::<T>(self, tangent)
            }

            #[inline]
            fn visit(&self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor) {
                visit_each::<T>(self, other, visitor);
            }

            #[inline]
            fn visit_mut(&mut self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor) {
                $change::<T>(self, other, visitor);
            }

            #[inline]
            fn link<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                let $items = linker.relink::<T>(self, Ptr::to(shadow).elements(), Hold::$hold);
                *shadow = $shadow;
            }

            fn list<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                list_each::<T, M>(self, Ptr::to(shadow).elements(), entries);
            }

            #[inline(always)]
            fn import<M: Mode>(tangent: &Self::Buffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
                import_each::<T, M>(tangent, Ptr::to(shadow).elements(), part);
            }

            #[inline(always)]
            fn export<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Buffer, part: Part) {
                export_each::<T, M>(Ptr::to(&mut { *shadow }).elements(), tangent, part);
            }
        }
    )*};
}

sequences! {
    [T]: Slice, Shared, change_each, |items| items;
    &[T]: Slice, Shared, change_none, |items| items;
    &mut [T]: Slice, Mutable, change_each, |items| items;
    Vec<T>: Buffer, Owned, change_each, |items| Buffer { items, capacity: items.len() };
    Box<[T]>: Buffer, Owned, change_each, |items| Buffer { items, capacity: items.len() };
}

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Tangent = [T::Tangent; N];
    type Buffer = Self::Tangent;
    type Shape = [T::Shape; N];
    const FORM: Form = Form::Array { element: &T::FORM, len: N, stride: size_of::<T>() };
    const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;

    #[inline]
    fn digest(&self, digest: &mut Digest) {
        self.iter().for_each(|value| value.digest(digest));
    }

    fn zero_tangent(&self) -> Self::Tangent {
        self.each_ref().map(T::zero_tangent)
    }

    #[inline]
    fn check_shape(&self, tangent: &Self::Buffer) -> Result<(), Mismatch> {
        check_each(self, tangent)
    }

    #[inline]
    fn visit(&self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor) {
        visit_each(self, other.map(|other| &other[..]), visitor);
    }

    #[inline]
    fn visit_mut(&mut self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor) {
        change_each(self, other.map(|other| &other[..]), visitor);
    }

    #[inline(always)]
    fn link<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
        linker.link_each(self, Ptr::to(shadow).items());
    }

    #[inline(always)]
    fn link_field<M: Mode>(&self, name: u64, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
        if <ShadowOf<T, M>>::LINKS {
            self[name as usize].link(&mut shadow[name as usize], linker);
        }
    }

    fn list<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
        list_each::<T, M>(self, Ptr::to(shadow).items(), entries);
    }

    #[inline]
    fn import<M: Mode>(tangent: &Self::Buffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
        import_each::<T, M>(tangent, Ptr::to(shadow).items(), part);
    }

    #[inline]
    fn export<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Buffer, part: Part) {
        shadow.iter().zip(tangent).for_each(|(shadow, tangent)| T::export::<M>(shadow, tangent.borrow_mut(), part));
    }
}

macro_rules! fallible {
    ($([$($generics:tt)*] $ty:ty => $tangent:ty, $full:ident, $empty:ident = $zero:expr;)*) => {$(
        impl<$($generics)*> Differentiable for $ty {
            type Tangent = $tangent;
            type Buffer = $tangent;
            type Shape = Payload<T::Shape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;

            #[inline(always)]
            fn extent_of(value: &Self) -> Extent {
                value.iter().next().map_or(Extent { is_present: false, ..Extent::ONE }, T::extent_of)
            }

            #[inline]
            fn digest(&self, digest: &mut Digest) {
                digest.add(self.iter().len() as u64);
                self.iter().for_each(|value| value.digest(digest));
            }

            fn zero_tangent(&self) -> $tangent {
                if let $full(value) = self { $full(value.zero_tangent()) } else { $zero }
            }

            #[inline]
            fn check_shape(&self, tangent: &$tangent) -> Result<(), Mismatch> {
                match (self, tangent) {
                    ($full(value), $full(tangent)) => value.check_shape(tangent.borrow()),
                    ($full(_), _) => Err(Mismatch::variants(stringify!($full), stringify!($empty))),
                    (_, $full(_)) => Err(Mismatch::variants(stringify!($empty), stringify!($full))),
                    _ => Ok(()),
                }
            }

            #[inline]
            fn visit(&self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                self.iter().for_each(|value| value.visit(beside::<T>(other.and_then(|it| it.iter().next())), visitor));
            }

            #[inline]
            fn visit_mut(&mut self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                let other = beside::<T>(other.and_then(|other| other.iter().next()));
                self.iter_mut().for_each(|value| value.visit_mut(other, visitor));
            }

            #[inline(always)]
            fn link<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                if let $full(value) = self {
                    value.link(&mut shadow.0, linker);
                }
            }

            #[inline(always)]
            fn link_field<M: Mode>(&self, _: u64, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                self.link(shadow, linker);
            }

            fn list<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                self.iter().for_each(|value| value.list(&mut shadow.0, entries));
            }

            #[inline]
            fn import<M: Mode>(tangent: &$tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
                if let $full(tangent) = tangent {
                    T::import::<M>(tangent.borrow(), &mut shadow.0, part);
                }
            }

            #[inline]
            fn export<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut $tangent, part: Part) {
                if let $full(tangent) = tangent {
                    T::export::<M>(&shadow.0, tangent.borrow_mut(), part);
                }
            }
        }
    )*};
}

fallible! {
    [T: Differentiable] Option<T> => Option<T::Tangent>, Some, None = None;
    [T: Differentiable, E] Result<T, E> => Result<T::Tangent, NoTangent>, Ok, Err = Err(NoTangent);
}
