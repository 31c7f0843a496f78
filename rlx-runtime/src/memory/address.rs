//! Reading inputs a second time.

/// The address of a value, through which the reverse sweep reads it again instead of saving it.
///
/// The storage pass takes one only of memory that is borrowed, shared, for the whole derivative call.
#[derive(Clone, Copy)]
pub struct Address<T>(*const T, Borrowed);

/// The bytes that the reference covered, which only a debug build keeps.
#[derive(Clone, Copy)]
struct Borrowed(#[cfg(debug_assertions)] [usize; 2]);

impl Borrowed {
    #[inline]
    fn by<T: ?Sized>(_referent: &T) -> Self {
        Self(
            #[cfg(debug_assertions)]
            [core::ptr::from_ref(_referent).addr(), size_of_val(_referent)],
        )
    }

    #[inline]
    fn check<T>(self, _address: *const T) {
        #[cfg(debug_assertions)]
        {
            let [start, size] = self.0;
            let end = _address.addr().checked_sub(start).map(|offset| offset + size_of::<T>());
            assert!(end.is_some_and(|end| end <= size), "#[differentiate] read an input again outside its bounds");
        }
    }
}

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
        Address(*self, Borrowed::by(*self))
    }
}

impl<T> Addressable for &[T] {
    type Item = T;

    #[inline]
    fn address(&self) -> Address<T> {
        Address(self.as_ptr(), Borrowed::by(*self))
    }
}

impl<T: Copy> Address<T> {
    /// Where the elements of `vector` start.
    #[inline]
    pub fn of_vector(vector: &[T]) -> Self {
        vector.address()
    }

    /// The address `count` elements further on.
    #[inline]
    pub fn offset(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count), self.1)
    }

    /// The same address, for values of another type.
    #[inline]
    pub(crate) fn cast<Other>(self) -> Address<Other> {
        Address(self.0.cast(), self.1)
    }

    /// The value, which the forward sweep has read from the same address.
    #[inline]
    pub fn load(self) -> T {
        self.1.check(self.0);
        // SAFETY: the memory is borrowed and unchanged until the derivative call ends.
        unsafe { *self.0 }
    }
}

impl<T, const N: usize> Address<[T; N]> {
    /// The address of the array's first element.
    #[inline]
    pub fn first(self) -> Address<T> {
        Address(self.0.cast(), self.1)
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::Addressable;

    #[test]
    #[should_panic(expected = "#[differentiate] read an input again outside its bounds")]
    fn a_load_stays_inside_the_slice() {
        let address = Addressable::address(&&[1.0, 2.0, 3.0][..2]);
        assert_eq!(address.offset(1).load(), 2.0);
        address.offset(2).load();
    }
}
