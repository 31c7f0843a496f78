//! The operators whose order of evaluation depends on whether their operands are primitives.

use core::ops::Deref;

use crate::flag::{Flag, No, Yes};
use crate::scalar::cast;
use crate::tangent::Floating;

/// The left operand of a comparison, which is taken early if it is `Copy`. Any other stays borrowed in the user's code, so nothing changes it.
pub struct Compared<'a, T: ?Sized>(pub &'a T);

/// The copy of an operand.
pub struct Copied<T>(T);

/// Stands for an operand that is not `Copy`.
pub struct InPlace;

impl<T: Copy> Compared<'_, T> {
    /// A copy of the operand.
    #[inline(always)]
    pub fn early(&self) -> Copied<T> {
        Copied(*self.0)
    }
}

impl<T: ?Sized> Deref for Compared<'_, T> {
    type Target = InPlace;

    #[inline(always)]
    fn deref(&self) -> &InPlace {
        &InPlace
    }
}

impl<T> Copied<T> {
    /// The operand as it was.
    #[inline(always)]
    pub fn or(&self, _now: &T) -> &T {
        &self.0
    }
}

impl InPlace {
    /// No copy.
    #[inline(always)]
    pub fn early(&self) -> InPlace {
        InPlace
    }

    /// The operand as it is.
    #[inline(always)]
    pub fn or<'a, T: ?Sized>(&self, now: &'a T) -> &'a T {
        now
    }
}

/// The operands of a compound assignment. Rust evaluates the right one first only if both are primitives.
pub struct Update<'a, L: ?Sized, R>(pub &'a L, pub &'a R);

/// A type whose operators are built in.
pub trait BuiltIn {}

macro_rules! built_in {
    ($($ty:ty),*) => { $(impl BuiltIn for $ty {})* };
}

crate::for_all_integers!(built_in);
built_in!(f32, f64, bool);

impl<L: BuiltIn, R: BuiltIn> Update<'_, L, R> {
    /// No.
    pub fn is_overloaded(&self) -> No {
        No
    }
}

impl<L: ?Sized, R> Deref for Update<'_, L, R> {
    type Target = InPlace;

    fn deref(&self) -> &InPlace {
        &InPlace
    }
}

impl InPlace {
    /// The fallback of [`Update::is_overloaded`].
    pub fn is_overloaded(&self) -> Yes {
        Yes
    }
}

/// `value` as a generic scalar, whose bounds leave it no other type than that of `value`.
#[inline(always)]
pub fn same_scalar<T: Floating>(_scalar: &T, value: impl Floating) -> T {
    cast(value)
}

/// The value of a flag whose type is inferred later.
#[inline(always)]
pub fn is_on<F: Flag>(_: F) -> bool {
    F::ON
}

/// `Some(value)`, for a value that is only looked at.
#[inline(always)]
pub fn some<T>(value: T) -> Option<T> {
    Some(value)
}
