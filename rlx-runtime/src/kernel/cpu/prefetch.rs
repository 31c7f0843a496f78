//! Fetches the memory of the next block while this one is computed. A block reads and writes in bursts, which the
//! processor's own prefetcher would not overlap with the arithmetic between them.

use alloc::vec::Vec;

const LINE: usize = 64;
/// More of a block than this would push the block itself out of the second-level cache.
const MOST_LINES: usize = 4096;

pub(super) struct Prefetcher {
    /// Each line of the first block, and the bytes of an item in its array.
    lines: Vec<(*const u8, usize)>,
    per_step: usize,
    done: usize,
    /// The first item of the block that is being fetched.
    first: usize,
}

impl Prefetcher {
    /// Each of `arrays` is its start and the bytes of an item. A block has `items`, and takes at least `steps`.
    pub(super) fn new(arrays: impl Iterator<Item = (*const u8, usize)>, items: usize, steps: usize) -> Self {
        let lines = arrays
            .flat_map(|(start, size)| (0..size * items).step_by(LINE).map(move |at| (start.wrapping_add(at), size)));
        let lines: Vec<_> = lines.take(MOST_LINES).collect();
        Self { per_step: lines.len().div_ceil(steps.max(1)), done: lines.len(), lines, first: 0 }
    }

    pub(super) fn aim(&mut self, first: usize) {
        (self.first, self.done) = (first, 0);
    }

    #[inline(always)]
    pub(super) fn step(&mut self) {
        let end = self.lines.len().min(self.done + self.per_step);
        for &(line, size) in &self.lines[core::mem::replace(&mut self.done, end)..end] {
            prefetch(line.wrapping_add(self.first * size));
        }
    }
}

#[inline(always)]
fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
}
