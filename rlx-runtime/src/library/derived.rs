//! What `#[derive(Differentiable)]` calls.
//!
//! The tangent of a pointer is that of its referent, so a recursive type's tangent needs a box of its own.

use alloc::boxed::Box;
use core::borrow::{Borrow, BorrowMut};

use crate::flag::No;
use crate::scalar::mode::Mode;
use crate::shadow::Shadow;
use crate::tangent::{Differentiable, Mismatch, Part, ShadowOf, Visitor, beside};

/// Compiles only if `S` can hold no number.
pub fn holds_no_number<S: Shadow<Varies = No>>() {}

/// A value that may be `Clone`. Its own method applies if so, and else [`NoClone`]'s.
pub struct Cloning<'a, T>(pub &'a T);

impl<T: Clone> Cloning<'_, T> {
    /// A clone.
    pub fn attempt(self) -> Option<T> {
        Some(self.0.clone())
    }
}

/// See [`Cloning`].
pub trait NoClone<T>: Sized {
    /// There is none.
    fn attempt(self) -> Option<T> {
        None
    }
}

impl<T> NoClone<T> for Cloning<'_, T> {}

/// [`Differentiable`]'s methods for a recursive field of type `T`.
pub trait Recursive<T: Differentiable> {
    /// The field's type in the tangent.
    type Tangent;
    /// See [`Differentiable::zero_tangent`].
    fn zero_tangent(value: &T) -> Self::Tangent;
    /// See [`Differentiable::check_tangent_shape`].
    fn check_tangent_shape(value: &T, tangent: &Self::Tangent) -> Result<(), Mismatch>;
    /// See [`Differentiable::visit_numbers`].
    fn visit_numbers(value: &T, other: Option<&Self::Tangent>, visitor: &mut impl Visitor);
    /// See [`Differentiable::visit_numbers_mut`].
    fn visit_numbers_mut(value: &mut T, other: Option<&Self::Tangent>, visitor: &mut impl Visitor);
    /// See [`Differentiable::import_tangent`].
    fn import_tangent<M: Mode>(tangent: &Self::Tangent, shadow: &mut ShadowOf<T, M>, part: Part);
    /// See [`Differentiable::export_tangent`].
    fn export_tangent<M: Mode>(shadow: &ShadowOf<T, M>, tangent: &mut Self::Tangent, part: Part);
}

/// Boxes the whole tangent.
pub struct InBox;

/// The tangent of a field such as `Box<Self>`.
pub type BoxedTangent<T> = Box<<T as Differentiable>::Tangent>;

impl<T: Differentiable> Recursive<T> for InBox {
    type Tangent = BoxedTangent<T>;

    fn zero_tangent(value: &T) -> Self::Tangent {
        Box::new(value.zero_tangent())
    }

    fn check_tangent_shape(value: &T, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        value.check_tangent_shape((**tangent).borrow())
    }

    fn visit_numbers(value: &T, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
        value.visit_numbers(beside::<T>(other.map(|other| &**other)), visitor);
    }

    fn visit_numbers_mut(value: &mut T, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
        value.visit_numbers_mut(beside::<T>(other.map(|other| &**other)), visitor);
    }

    fn import_tangent<M: Mode>(tangent: &Self::Tangent, shadow: &mut ShadowOf<T, M>, part: Part) {
        T::import_tangent::<M>((**tangent).borrow(), shadow, part);
    }

    fn export_tangent<M: Mode>(shadow: &ShadowOf<T, M>, tangent: &mut Self::Tangent, part: Part) {
        T::export_tangent::<M>(shadow, (**tangent).borrow_mut(), part);
    }
}

/// Boxes the payload of an `Option`.
pub struct InOption;

/// The tangent of a field such as `Option<Box<Self>>`.
pub type OptionalTangent<T> = <InOption as Recursive<T>>::Tangent;

impl<T: Differentiable> Recursive<Option<T>> for InOption {
    type Tangent = Option<BoxedTangent<T>>;

    fn zero_tangent(value: &Option<T>) -> Self::Tangent {
        value.as_ref().map(InBox::zero_tangent)
    }

    fn check_tangent_shape(value: &Option<T>, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        match (value, tangent) {
            (Some(value), Some(tangent)) => InBox::check_tangent_shape(value, tangent),
            (Some(_), None) => Err(Mismatch::variants("Some", "None")),
            (None, Some(_)) => Err(Mismatch::variants("None", "Some")),
            (None, None) => Ok(()),
        }
    }

    fn visit_numbers(value: &Option<T>, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
        value.iter().for_each(|value| InBox::visit_numbers(value, other.and_then(Option::as_ref), visitor));
    }

    fn visit_numbers_mut(value: &mut Option<T>, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
        value.iter_mut().for_each(|value| InBox::visit_numbers_mut(value, other.and_then(Option::as_ref), visitor));
    }

    fn import_tangent<M: Mode>(tangent: &Self::Tangent, shadow: &mut ShadowOf<Option<T>, M>, part: Part) {
        if let Some(tangent) = tangent {
            <InBox as Recursive<T>>::import_tangent::<M>(tangent, &mut shadow.0, part);
        }
    }

    fn export_tangent<M: Mode>(shadow: &ShadowOf<Option<T>, M>, tangent: &mut Self::Tangent, part: Part) {
        if let Some(tangent) = tangent {
            <InBox as Recursive<T>>::export_tangent::<M>(&shadow.0, tangent, part);
        }
    }
}
