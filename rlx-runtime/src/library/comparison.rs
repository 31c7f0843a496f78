//! The left operand of a comparison, which Rust copies before the right one runs if it is a primitive.

use core::ops::Deref;

/// An operand that is taken early if it is `Copy`. Any other stays borrowed in the user's code, so nothing changes it.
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
