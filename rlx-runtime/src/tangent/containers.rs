//! Slices, vectors, arrays, `Option` and `Result`.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::borrow::{Borrow, BorrowMut};

use super::{
    Differentiable, Digest, Entries, Extent, Form, Hold, Linker, Mismatch, NoTangent, Part, ShadowOf, Step, Visitor,
    beside, check_unshared,
};
use crate::scalar::mode::Mode;
use crate::shadow::{Buffer, Elements, Link, Payload, Ptr, Shadow, Slice};

#[inline]
fn check_each<T: Differentiable>(values: &[T], tangents: &[T::Tangent]) -> Result<(), Mismatch> {
    if values.len() != tangents.len() {
        return Err(Mismatch::lengths(values.len(), tangents.len()));
    }
    for (i, (value, tangent)) in values.iter().zip(tangents).enumerate() {
        value.check_tangent_shape(tangent.borrow()).map_err(|mismatch| mismatch.inside(&format!("[{i}]")))?;
    }
    Ok(())
}

fn are_identical<T: Differentiable>(values: &[T], others: &[T]) -> bool {
    values.len() == others.len() && values.iter().zip(others).all(|(own, other)| own.is_identical_to(other))
}

#[inline]
fn visit_each<T: Differentiable>(values: &[T], others: Option<&[T::Tangent]>, visitor: &mut impl Visitor) {
    for (i, value) in values.iter().enumerate() {
        visitor
            .inside(Step::Index(&[i]), |visitor| value.visit_numbers(beside::<T>(others.map(|all| &all[i])), visitor));
    }
}

#[inline]
fn change_each<T: Differentiable>(values: &mut [T], others: Option<&[T::Tangent]>, visitor: &mut impl Visitor) {
    for (i, value) in values.iter_mut().enumerate() {
        value.visit_numbers_mut(beside::<T>(others.map(|all| &all[i])), visitor);
    }
}

/// [`change_each`] behind a shared reference.
fn change_none<T: Differentiable>(_: &[T], _: Option<&[T::Tangent]>, visitor: &mut impl Visitor) {
    check_unshared::<true, T, _>(visitor);
}

#[inline(always)]
fn import_each<T: Differentiable, M: Mode>(tangents: &[T::Tangent], shadows: Slice<ShadowOf<T, M>>, part: Part) {
    if shadows.is_lazy() {
        return;
    }
    for (i, tangent) in tangents.iter().enumerate() {
        shadows.at(i).update(|shadow| T::import_tangent::<M>(tangent.borrow(), shadow, part));
    }
}

#[inline(always)]
fn export_each<T: Differentiable, M: Mode>(shadows: Slice<ShadowOf<T, M>>, tangents: &mut [T::Tangent], part: Part) {
    if const { <ShadowOf<T, M>>::LINKS } && shadows.is_lazy() {
        return change_each(tangents, None, &mut |_, _| 0.0);
    }
    for (i, tangent) in tangents.iter_mut().enumerate() {
        shadows.at(i).update(|shadow| T::export_tangent::<M>(shadow, tangent.borrow_mut(), part));
    }
}

macro_rules! sequences {
    ($($ty:ty: $shape:ident, $hold:ident, $change:ident, |$items:ident| $shadow:expr $(, $cloned:ident)?;)*) => {$(
        impl<T: Differentiable> Differentiable for $ty {
            type Tangent = Vec<T::Tangent>;
            type TangentBuffer = [T::Tangent];
            type ShadowShape = $shape<T::ShadowShape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;
            const WRITES_OUTSIDE: bool = Hold::$hold.writes::<T>();

            #[inline(always)]
            fn table_extent_of(value: &Self) -> Extent {
                Extent::of(&[value.len()])
            }

            #[inline]
            fn element_count_of(value: &Self) -> Option<usize> {
                Some(value.len())
            }

            #[inline]
            fn add_to_digest(&self, digest: &mut Digest) {
                digest.add(self.len() as u64);
                self.iter().for_each(|value| value.add_to_digest(digest));
            }

            fn is_identical_to(&self, other: &Self) -> bool {
                are_identical::<T>(self, other)
            }

            $(fn $cloned(&self) -> Option<Self> {
                self.iter().map(T::try_to_clone).collect()
            })?
            fn zero_tangent(&self) -> Self::Tangent {
                self.iter().map(T::zero_tangent).collect()
            }

            #[inline]
            fn check_tangent_shape(&self, tangent: &Self::TangentBuffer) -> Result<(), Mismatch> {
                check_each::<T>(self, tangent)
            }

            #[inline]
            fn visit_numbers(&self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor) {
                visit_each::<T>(self, other, visitor);
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor) {
                $change::<T>(self, other, visitor);
            }

            #[inline]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                let $items = linker.relink::<T>(self, Ptr::to(shadow).elements(), Hold::$hold);
                *shadow = $shadow;
            }

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                entries.add_all::<T>(self, Ptr::to(shadow).elements());
            }

            #[inline(always)]
            fn import_tangent<M: Mode>(tangent: &Self::TangentBuffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
                import_each::<T, M>(tangent, Ptr::to(shadow).elements(), part);
            }

            #[inline(always)]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::TangentBuffer, part: Part) {
                export_each::<T, M>(Ptr::to(&mut { *shadow }).elements(), tangent, part);
            }
        }
    )*};
}

sequences! {
    [T]: Slice, Shared, change_each, |items| items;
    &[T]: Slice, Shared, change_none, |items| items;
    &mut [T]: Slice, Mutable, change_each, |items| items;
    Vec<T>: Buffer, Owned, change_each, |items| Buffer { items, capacity: items.len() }, try_to_clone;
    Box<[T]>: Buffer, Owned, change_each, |items| Buffer { items, capacity: items.len() }, try_to_clone;
}

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Tangent = [T::Tangent; N];
    type TangentBuffer = Self::Tangent;
    type ShadowShape = [T::ShadowShape; N];
    const FORM: Form = Form::Array { id: typeid::of::<Self>, element: &T::FORM, len: N, stride: size_of::<T>() };
    const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;
    const WRITES_OUTSIDE: bool = T::WRITES_OUTSIDE;

    #[inline]
    fn add_to_digest(&self, digest: &mut Digest) {
        self.iter().for_each(|value| value.add_to_digest(digest));
    }

    fn is_identical_to(&self, other: &Self) -> bool {
        are_identical(self, other)
    }

    fn try_to_clone(&self) -> Option<Self> {
        self.iter().map(T::try_to_clone).collect::<Option<Vec<T>>>()?.try_into().ok()
    }
    fn zero_tangent(&self) -> Self::Tangent {
        self.each_ref().map(T::zero_tangent)
    }

    #[inline]
    fn check_tangent_shape(&self, tangent: &Self::TangentBuffer) -> Result<(), Mismatch> {
        check_each(self, tangent)
    }

    #[inline]
    fn visit_numbers(&self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor) {
        visit_each(self, other.map(|other| &other[..]), visitor);
    }

    #[inline]
    fn visit_numbers_mut(&mut self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor) {
        change_each(self, other.map(|other| &other[..]), visitor);
    }

    #[inline(always)]
    fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
        linker.link_each(self, Ptr::to(shadow).items());
    }

    #[inline(always)]
    fn link_field_shadow<M: Mode>(&self, name: u64, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
        if <ShadowOf<T, M>>::LINKS {
            self[name as usize].link_shadow(&mut shadow[name as usize], linker);
        }
    }

    fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
        entries.add_all::<T>(self, Ptr::to(shadow).items());
    }

    #[inline]
    fn import_tangent<M: Mode>(tangent: &Self::TangentBuffer, shadow: &mut ShadowOf<Self, M>, part: Part) {
        import_each::<T, M>(tangent, Ptr::to(shadow).items(), part);
    }

    #[inline]
    fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::TangentBuffer, part: Part) {
        shadow
            .iter()
            .zip(tangent)
            .for_each(|(shadow, tangent)| T::export_tangent::<M>(shadow, tangent.borrow_mut(), part));
    }
}

macro_rules! fallible {
    ($([$($generics:tt)*] $ty:ty => $tangent:ty, $full:ident, $empty:ident = $zero:expr, is_bare = $is_bare:literal;)*) => {$(
        impl<$($generics)*> Differentiable for $ty {
            type Tangent = $tangent;
            type TangentBuffer = $tangent;
            type ShadowShape = Payload<T::ShadowShape>;
            const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;
            const WRITES_OUTSIDE: bool = T::WRITES_OUTSIDE;

            #[inline(always)]
            fn table_extent_of(value: &Self) -> Extent {
                value.iter().next().map_or(Extent { is_present: false, ..Extent::ONE }, T::table_extent_of)
            }

            #[inline]
            fn add_to_digest(&self, digest: &mut Digest) {
                digest.add(self.iter().len() as u64);
                self.iter().for_each(|value| value.add_to_digest(digest));
            }

            fn is_identical_to(&self, other: &Self) -> bool {
                match (self, other) {
                    ($full(own), $full(other)) => own.is_identical_to(other),
                    ($full(_), _) | (_, $full(_)) => false,
                    _ => $is_bare,
                }
            }

            fn zero_tangent(&self) -> $tangent {
                if let $full(value) = self { $full(value.zero_tangent()) } else { $zero }
            }

            #[inline]
            fn check_tangent_shape(&self, tangent: &$tangent) -> Result<(), Mismatch> {
                match (self, tangent) {
                    ($full(value), $full(tangent)) => value.check_tangent_shape(tangent.borrow()),
                    ($full(_), _) => Err(Mismatch::variants(stringify!($full), stringify!($empty))),
                    (_, $full(_)) => Err(Mismatch::variants(stringify!($empty), stringify!($full))),
                    _ => Ok(()),
                }
            }

            #[inline]
            fn visit_numbers(&self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                self.iter().for_each(|value| value.visit_numbers(beside::<T>(other.and_then(|it| it.iter().next())), visitor));
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                let other = beside::<T>(other.and_then(|other| other.iter().next()));
                self.iter_mut().for_each(|value| value.visit_numbers_mut(other, visitor));
            }

            #[inline(always)]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                if let $full(value) = self {
                    value.link_shadow(&mut shadow.0, linker);
                }
            }

            #[inline(always)]
            fn link_field_shadow<M: Mode>(&self, _: u64, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                self.link_shadow(shadow, linker);
            }

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                self.iter().for_each(|value| value.list_shadow(&mut shadow.0, entries));
            }

            #[inline]
            fn import_tangent<M: Mode>(tangent: &$tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
                if let $full(tangent) = tangent {
                    T::import_tangent::<M>(tangent.borrow(), &mut shadow.0, part);
                }
            }

            #[inline]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut $tangent, part: Part) {
                if let $full(tangent) = tangent {
                    T::export_tangent::<M>(&shadow.0, tangent.borrow_mut(), part);
                }
            }
        }
    )*};
}

fallible! {
    [T: Differentiable] Option<T> => Option<T::Tangent>, Some, None = None, is_bare = true;
    [T: Differentiable, E] Result<T, E> => Result<T::Tangent, NoTangent>, Ok, Err = Err(NoTangent), is_bare = false;
}
