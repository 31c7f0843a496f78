//! A growable stack of plain values of any type.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

const SMALLEST_GROWTH: usize = 1024;

/// The byte that a debug build pushes after a value of this size.
#[cfg(debug_assertions)]
fn seal(size: usize) -> u8 {
    (size % 251) as u8
}

#[derive(Default)]
pub(super) struct Stack {
    bytes: Vec<MaybeUninit<u8>>,
    /// How far it has been filled since it was last cleared.
    #[cfg(debug_assertions)]
    peak: usize,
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
        #[cfg(debug_assertions)]
        self.push_seal(size_of::<T>());
    }

    #[cfg(debug_assertions)]
    fn push_seal(&mut self, size: usize) {
        if self.bytes.len() == self.bytes.capacity() {
            self.grow(1);
        }
        self.bytes.push(MaybeUninit::new(seal(size)));
        self.peak = self.peak.max(self.bytes.len());
    }

    #[cfg(debug_assertions)]
    fn pop_seal(&mut self, size: usize) {
        assert!(self.bytes.len() > size, "#[differentiate] popped more than it pushed");
        // SAFETY: every push ends with a seal, and the height is always that after some push.
        let found = self.bytes.pop().map(|byte| unsafe { byte.assume_init() });
        assert!(found == Some(seal(size)), "#[differentiate] popped another frame than it pushed");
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
        #[cfg(debug_assertions)]
        if size_of::<T>() != 0 {
            self.pop_seal(size_of::<T>());
        }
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
        #[cfg(debug_assertions)]
        assert!(height <= self.peak, "#[differentiate] went back to frames that it had released");
        // SAFETY: the length is within the capacity, and `MaybeUninit<u8>` needs no initialisation.
        unsafe { self.bytes.set_len(height) }
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, height: usize) {
        self.bytes.truncate(height);
    }

    /// Releases all values.
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        #[cfg(debug_assertions)]
        {
            self.peak = 0;
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::Stack;

    #[test]
    #[should_panic(expected = "#[differentiate] popped another frame than it pushed")]
    fn a_pop_must_match_its_push() {
        let mut stack = Stack::default();
        stack.push([1_u64; 2]);
        // SAFETY: the check panics before anything is read, and any bytes would do.
        unsafe { stack.pop::<u64>() };
    }

    #[test]
    #[should_panic(expected = "#[differentiate] went back to frames that it had released")]
    fn released_frames_do_not_come_back() {
        let mut stack = Stack::default();
        stack.push(1_u64);
        let height = stack.height();
        stack.clear();
        stack.set_height(height);
    }
}
