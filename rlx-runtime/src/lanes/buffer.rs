//! A stack whose elements never move while a block runs, so that its loops have no calls.
//!
//! # Safety argument
//! Only the first `len` elements are read, and each was written when it came.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::stop::{Step, Stop};

/// With more bytes than this in any buffer, one term is too large to take sixteen at once.
const MOST_BYTES: usize = 16 << 20;

pub(super) struct Buffer<T> {
    room: Vec<MaybeUninit<T>>,
    len: usize,
    /// The length that did not fit.
    wanted: usize,
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { room: Vec::new(), len: 0, wanted: 0 }
    }
}

impl<T: Copy> Buffer<T> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Takes room for so many more, which the caller has to write.
    #[inline(always)]
    pub(super) fn extend(&mut self, count: usize) -> Step<*mut T> {
        let (start, end) = (self.len, self.len + count);
        if end > self.room.len() {
            core::hint::cold_path();
            self.wanted = end;
            return Err(Stop::Full);
        }
        self.len = end;
        Ok(self.at(start))
    }

    #[inline(always)]
    pub(super) fn at(&mut self, position: usize) -> *mut T {
        self.room.as_mut_ptr().wrapping_add(position).cast()
    }

    /// Gives up the last so many, which stay where they are.
    #[inline(always)]
    pub(super) fn shorten(&mut self, count: usize) -> Step<*mut T> {
        self.len = self.len.checked_sub(count).ok_or(Stop::Failed)?;
        Ok(self.at(self.len))
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: T) -> Step<()> {
        // SAFETY: there is room.
        self.extend(1).map(|last| unsafe { last.write(value) })
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Step<T> {
        // SAFETY: see the module's argument.
        self.shorten(1).map(|last| unsafe { last.read() })
    }

    #[inline(always)]
    pub(super) fn all(&self) -> &[T] {
        // SAFETY: see the module's argument.
        unsafe { core::slice::from_raw_parts(self.room.as_ptr().cast(), self.len) }
    }

    /// Keeps only the first so many.
    #[inline(always)]
    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Empties it. If it was full, it gets `growth` times the room that was wanted, unless that is too much.
    pub(super) fn grow(&mut self, growth: f64) -> Step<()> {
        self.len = 0;
        let wanted = core::mem::take(&mut self.wanted);
        if wanted > MOST_BYTES / size_of::<T>() {
            return Err(Stop::Failed);
        } else if wanted > self.room.len() {
            let len = (wanted as f64 * growth) as usize + 4;
            self.room = Vec::new();
            self.room = alloc::vec![MaybeUninit::uninit(); len];
        }
        Ok(())
    }
}
