//! The integers that ranges count with.

/// An integer that a range can count with.
#[diagnostic::on_unimplemented(message = "#[differentiate] supports ranges of integers, and `{Self}` is not one")]
pub trait Whole: Copy + PartialOrd {
    /// `to - self`, at most `usize::MAX`, for `self <= to`.
    fn distance(self, to: Self) -> usize;
    /// `self + count`.
    fn advanced(self, count: usize) -> Self;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Whole for $ty {
            #[inline(always)]
            fn distance(self, to: $ty) -> usize {
                usize::try_from(to.abs_diff(self)).unwrap_or(usize::MAX)
            }

            #[inline(always)]
            fn advanced(self, count: usize) -> $ty {
                self.wrapping_add(count as $ty)
            }
        }
    )*};
}

crate::for_all_integers!(integers);
