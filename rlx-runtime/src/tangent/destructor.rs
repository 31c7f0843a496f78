//! A `Drop` of the user's runs without derivatives, so it must have no way to write a number to somewhere else.

use core::marker::PhantomData;

use super::Differentiable;

/// The destructor of a type. Its own methods apply if the type implements `Drop`, else [`NoDestructor`]'s do.
pub struct Destructor<T>(pub PhantomData<T>);

/// The destructor of `_value`.
#[inline(always)]
pub fn destructor<T>(_value: &T) -> Destructor<T> {
    Destructor(PhantomData)
}

#[allow(drop_bounds)]
impl<T: Drop> Destructor<T> {
    /// Whether there is one.
    #[inline(always)]
    pub fn exists(self) -> bool {
        true
    }

    /// Panics if it could lose a derivative.
    #[inline(always)]
    pub fn check(self)
    where
        T: Differentiable,
    {
        assert!(
            !T::WRITES_OUTSIDE,
            "#[differentiate] cannot follow what the `Drop` of `{}` may write through its fields: do that in an annotated method",
            core::any::type_name::<T>()
        );
    }
}

/// [`Destructor`]'s methods for a type without one.
pub trait NoDestructor: Sized {
    /// See [`Destructor::exists`].
    #[inline(always)]
    fn exists(self) -> bool {
        false
    }

    /// See [`Destructor::check`].
    #[inline(always)]
    fn check(self) {}
}

impl<T> NoDestructor for Destructor<T> {}
