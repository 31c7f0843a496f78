//! An allocator that counts for each thread, so that other tests do not disturb a measurement.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
    /// A thread may free what another has allocated.
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: all requests go to the system's allocator, and counting them does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().wrapping_add(layout.size()));
        LIVE.set(LIVE.get().wrapping_add_unsigned(layout.size()));
        PEAK.set(PEAK.get().max(LIVE.get()));
        // SAFETY: the caller's contract is that of `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn bytes_allocated<R>(job: impl FnOnce() -> R) -> usize {
    let before = ALLOCATED.get();
    job();
    ALLOCATED.get() - before
}

/// The most that `job` holds at once, without the memory that the thread has kept from earlier calls.
pub fn peak_bytes<R>(job: impl FnOnce() -> R) -> usize {
    rlx_ad::release_memory();
    let before = LIVE.get();
    PEAK.set(before);
    job();
    PEAK.get().abs_diff(before)
}

/// The result of `job`, which must never hold more than `limit` bytes.
#[track_caller]
pub fn within<R>(limit: usize, job: impl FnOnce() -> R) -> R {
    let mut result = None;
    let peak = peak_bytes(|| result = Some(job()));
    assert!(peak <= limit, "{peak} bytes, of {limit}");
    result.unwrap()
}
