//! Reading inputs a second time.

/// The address of a value, through which the reverse sweep reads it again instead of saving it.
///
/// The storage pass takes one only of memory that is borrowed, shared, for the whole derivative call.
#[derive(Clone, Copy)]
pub struct Address<T>(*const T);

/// A reference to a real number, or to nested arrays and slices of them.
pub trait Addressable {
    /// The referent, or a slice's element.
    type Item;
    /// Where the referent starts.
    fn address(&self) -> Address<Self::Item>;
}

impl<T> Addressable for &T {
    type Item = T;

    #[inline]
    fn address(&self) -> Address<T> {
        Address(*self)
    }
}

impl<T> Addressable for &[T] {
    type Item = T;

    #[inline]
    fn address(&self) -> Address<T> {
        Address(self.as_ptr())
    }
}

impl<T: Copy> Address<T> {
    /// The address `count` elements further on.
    #[inline]
    pub fn offset(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }

    /// The value, which the forward sweep has read from the same address.
    #[inline]
    pub fn load(self) -> T {
        // SAFETY: the memory is borrowed and unchanged until the derivative call ends.
        unsafe { *self.0 }
    }
}

impl<T, const N: usize> Address<[T; N]> {
    /// The address of the array's first element.
    #[inline]
    pub fn first(self) -> Address<T> {
        Address(self.0.cast())
    }
}
