//! Carries the types that rustc infers out of the copy of a body.

use alloc::boxed::Box;
use core::any::{TypeId, type_name};
use core::marker::PhantomData;
use core::ops::Deref;

use super::position::Position;
use super::{Resolved, Site};
use crate::kernel::packing::numbers_of;
use crate::kernel::refusal::{TYPES, check_form, require};
use crate::tangent::Differentiable;
use crate::tangent::form::Form;

/// Stands for the type of an expression.
pub struct Witness<T: ?Sized>(PhantomData<fn(&T) -> &T>);

/// A [`Witness`] to which nothing more specific applies.
pub struct Other<T: ?Sized>(Witness<T>);

impl<T: ?Sized> Deref for Witness<T> {
    type Target = Other<T>;

    #[inline]
    fn deref(&self) -> &Other<T> {
        Box::leak(Box::new(Other(*self)))
    }
}

impl<T: ?Sized> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Witness<T> {}

/// A witness whose type is yet to be inferred.
#[inline]
pub fn witness<T: ?Sized>() -> Witness<T> {
    Witness(PhantomData)
}

/// The witness of the type of a value.
pub(super) fn witness_of<T>(_: &T) -> Witness<T> {
    witness()
}

/// Makes the borrow checker ignore what follows.
pub fn never() -> ! {
    unreachable!("this copy of a function is only type-checked")
}

/// A value of any type, in code that never runs.
pub fn any<T>() -> T {
    never()
}

/// The same place, in code that never runs.
pub fn see<'a, T: ?Sized>(_: Witness<T>, _: &T) -> &'a mut T {
    never()
}

/// [`see`] for a place that may be unaligned.
pub fn see_raw<'a, T: ?Sized>(_: Witness<T>, _: *const T) -> &'a mut T {
    never()
}

/// [`see`] for a value.
pub fn pass<T>(_: Witness<T>, value: T) -> T {
    value
}

macro_rules! defaults {
    ($($ty:ty),*) => {$(
        impl Witness<$ty> {
            /// Gives a literal its default type now. Later lookups could otherwise match a type that is still open.
            #[inline]
            pub fn settle(&self) {}
        }
    )*};
}

defaults!(f64, i32);

macro_rules! references {
    ($($ty:ty),*) => {$(
        impl<T: ?Sized> Witness<$ty> {
            /// What it refers to.
            #[inline]
            pub fn peel(&self) -> Witness<T> {
                witness()
            }
        }
    )*};
}

references!(&T, &mut T);

macro_rules! variants {
    ($([$($param:ident),*] $ty:ty;)*) => {$(
        impl<$($param),*> Witness<$ty> {
            /// The site of one of its variants.
            #[inline]
            pub fn standard<P: Position>(&self) -> Site {
                Site::BUILTIN
            }
        }
    )*};
}

variants! {
    [T] Option<T>;
    [T, E] Result<T, E>;
    [] core::cmp::Ordering;
}

impl<T> Witness<Option<T>> {
    /// That of its payload.
    #[inline]
    pub fn payload(&self) -> Witness<T> {
        witness()
    }
}

/// Stands for the form of a type.
pub trait HasForm {
    /// The form.
    const FORM: Form;
}

/// The form of `T`.
pub struct Formed<T: ?Sized>(PhantomData<T>);

/// The form of a type that is not `Differentiable`.
pub struct Formless;

impl<T: Differentiable + ?Sized> HasForm for Formed<T> {
    const FORM: Form = T::FORM;
}

impl HasForm for Formless {
    const FORM: Form = Form::Refused;
}

impl<T: Differentiable + ?Sized> Witness<T> {
    /// Its form.
    #[inline]
    pub fn form(&self) -> Formed<T> {
        Formed(PhantomData)
    }

    /// The site of a constant.
    #[inline]
    pub fn constant<P: Position>(&self, value: &T) -> Site {
        const { check_form(&T::FORM, P::LABEL) };
        Site(Resolved::Constant(const { &T::FORM }, numbers_of(value)))
    }
}

impl<T: ?Sized> Other<T> {
    /// It is no literal, or has another type.
    #[inline]
    pub fn settle(&self) {}

    /// It is no reference.
    #[inline]
    pub fn peel(&self) -> Witness<T> {
        self.0
    }

    /// It is no `Option`.
    #[inline]
    pub fn payload(&self) -> Witness<T> {
        self.0
    }

    /// Refuses a variant.
    #[inline]
    pub fn standard<P: Position>(&self) -> Site {
        const { require(false, P::LABEL, &["the only enums in kernels are `Option`, `Result` and `Ordering`"]) };
        Site::BUILTIN
    }

    /// It has no form.
    #[inline]
    pub fn form(&self) -> Formless {
        Formless
    }

    /// Refuses a constant.
    #[inline]
    pub fn constant<P: Position>(&self, _: &T) -> Site {
        const { require(false, P::LABEL, &[TYPES]) };
        Site(Resolved::Builtin)
    }
}

/// Tells function items apart.
#[derive(Clone, Copy)]
pub struct Identity(TypeId, pub(super) &'static str);

/// That of the function item `F`.
#[inline]
pub fn identity<F>(_: Witness<F>) -> Identity {
    Identity(typeid::of::<F>(), type_name::<F>())
}

impl Identity {
    /// Panics unless this function, which is called, is the one that was described.
    pub fn expect(self, described: Identity) {
        let (called, annotated) = (self.1, described.1);
        assert!(self.0 == described.0, "`{called}` hides `{annotated}` from a kernel: put #[differentiate] on it too");
    }
}
