//! A growable stack of plain values of any type.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

pub(super) struct Stack {
    bytes: Vec<MaybeUninit<u8>>,
}

impl Stack {
    pub(super) const fn new() -> Self {
        Self { bytes: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn push<T: Copy>(&mut self, value: T) {
        let top = self.bytes.len();
        self.bytes.reserve(size_of::<T>());
        // SAFETY: `size_of::<T>()` bytes above `top` were just reserved, and `MaybeUninit<u8>` holds any byte.
        unsafe {
            self.bytes.as_mut_ptr().add(top).cast::<T>().write_unaligned(value);
            self.bytes.set_len(top + size_of::<T>());
        }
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

    pub(super) fn height(&self) -> usize {
        self.bytes.len()
    }

    /// Drops everything above `height`.
    pub(super) fn truncate(&mut self, height: usize) {
        self.bytes.truncate(height);
    }

    pub(super) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }
}
