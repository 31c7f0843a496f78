//! The check that a `Clone` written by hand copies what a derived one would. The rules for cloning assume that it does.

use super::Differentiable;

/// A hash of the numbers that a value owns, and of their arrangement.
#[derive(Clone, Copy, PartialEq)]
pub struct Digest(u64);

impl Digest {
    pub(crate) const EMPTY: Self = Self(0);

    /// That of `value`, if it may have a `Clone` of the user's.
    #[inline(always)]
    pub(crate) fn of<T: Differentiable + ?Sized>(value: &T) -> Self {
        let mut digest = Self::EMPTY;
        if T::HAS_OWN_TYPE {
            value.add_to_digest(&mut digest);
        }
        digest
    }

    /// Adds a number's bits, a length or a variant.
    #[inline(always)]
    pub fn add(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// Panics unless `copy` has this digest.
    #[inline(always)]
    pub(crate) fn confirm<T: Differentiable + ?Sized>(self, copy: &T) {
        let name = core::any::type_name::<T>();
        assert!(self == Self::of(copy), "#[differentiate] needs `Clone` to copy the numbers in `{name}` as they are");
    }
}
