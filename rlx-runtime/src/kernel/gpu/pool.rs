//! The memory of dropped buffers, which later results take.
//!
//! Calls run in order, so one may overwrite what a queued call has yet to read.

use alloc::vec::Vec;

/// Above either of these, a size that is not in the pool empties it.
const MOST_BYTES: u64 = 256 << 20;
const MOST_BUFFERS: usize = 256;

#[derive(Default)]
pub(super) struct Pool(Vec<wgpu::Buffer>);

impl Pool {
    pub(super) fn put(&mut self, buffer: wgpu::Buffer) {
        self.0.push(buffer);
    }

    pub(super) fn take(&mut self, size: u64) -> Option<wgpu::Buffer> {
        self.0.iter().rposition(|buffer| buffer.size() == size).map(|at| self.0.remove(at))
    }

    /// Drops all buffers if they are too many, and tells whether it has.
    pub(super) fn trim(&mut self) -> bool {
        let is_full = self.0.len() > MOST_BUFFERS || self.0.iter().map(wgpu::Buffer::size).sum::<u64>() > MOST_BYTES;
        self.0.retain(|_| !is_full);
        is_full
    }
}
