//! A growable stack of plain values of any type.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

const SMALLEST_GROWTH: usize = 1024;

#[derive(Default)]
pub(super) struct Stack {
    bytes: Vec<MaybeUninit<u8>>,
}

impl Stack {
    #[inline(always)]
    pub(super) fn push<T: Copy>(&mut self, value: T) {
        let top = self.bytes.len();
        if top + size_of::<T>() > self.bytes.capacity() {
            self.grow(size_of::<T>());
        }
        // SAFETY: `size_of::<T>()` bytes above `top` were just reserved, and `MaybeUninit<u8>` holds any byte.
        unsafe {
            self.bytes.as_mut_ptr().add(top).cast::<T>().write_unaligned(value);
            self.bytes.set_len(top + size_of::<T>());
        }
    }

    /// Growing by a sixteenth bounds the waste. The copies are made in a thread's first call only.
    #[cold]
    fn grow(&mut self, needed: usize) {
        self.bytes.reserve_exact(needed.max(SMALLEST_GROWTH).max(self.bytes.capacity() / 16));
    }

    /// # Safety
    /// The last value that was pushed and not popped is a `T`.
    #[inline(always)]
    pub(super) unsafe fn pop<T: Copy>(&mut self) -> T {
        debug_assert!(self.bytes.len() >= size_of::<T>(), "#[differentiate] popped more than it pushed");
        let top = self.bytes.len() - size_of::<T>();
        // SAFETY: the caller guarantees that the bytes above `top` are a `T`.
        unsafe {
            self.bytes.set_len(top);
            self.bytes.as_ptr().add(top).cast::<T>().read_unaligned()
        }
    }

    #[inline(always)]
    pub(super) fn height(&self) -> usize {
        self.bytes.len()
    }

    /// Goes back to an earlier `height`. What has been popped since is there again, unless a push has overwritten it.
    #[inline(always)]
    pub(super) fn set_height(&mut self, height: usize) {
        assert!(height <= self.bytes.capacity());
        // SAFETY: the length is within the capacity, and `MaybeUninit<u8>` needs no initialisation.
        unsafe { self.bytes.set_len(height) }
    }

    pub(super) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }
}
