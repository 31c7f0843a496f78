//! The crate that Enzyme reads. `compare.py` puts the two modules beside it, the workload without its attributes.

mod rng;
mod workload;

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;

use rng::Rng;

unsafe extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn calloc(count: usize, size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

/// Enzyme knows these three functions, but not those of Rust's own allocator.
struct Malloc;

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

// SAFETY: no workload needs more alignment than `malloc` gives.
unsafe impl GlobalAlloc for Malloc {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { malloc(layout.size()) }
    }

    #[inline(always)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { calloc(layout.size(), 1) }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { free(block) }
    }
}

/// The workload's objective, with the type of its data erased.
///
/// # Safety
///
/// `theta` must point to `len` numbers, and `data` to the second result of the workload's `input`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objective(theta: *const f64, len: usize, data: *const c_void) -> f64 {
    unsafe { workload::objective(std::slice::from_raw_parts(theta, len), &*data.cast()) }
}
