//! A program without `std`. If any dependency linked it, the panic handler would be defined twice.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec::Vec;

use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

#[global_allocator]
static ALLOCATOR: libc_alloc::LibcAlloc = libc_alloc::LibcAlloc;

#[link(name = "c")]
unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    abort()
}

// The prebuilt `alloc` of a hosted target refers to the unwinder, which never runs here.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[link(name = "gcc_s")]
unsafe extern "C" {}

#[derive(Differentiable)]
struct Filter {
    taps: Vec<f64>,
}

#[differentiate(wrt(filter), hessian, simd)]
fn response(filter: &Filter, signal: &[f64]) -> f64 {
    let outputs: Vec<f64> = filter.taps.iter().zip(signal).map(|(tap, sample)| (tap * sample).exp()).collect();
    outputs.iter().sum()
}

#[unsafe(no_mangle)]
extern "C" fn main() -> core::ffi::c_int {
    let (filter, signal) = (Filter { taps: alloc::vec![0.0, 0.0] }, [2.0, 3.0]);
    assert_eq!(grad_response(&filter, &signal).taps, signal);
    assert_eq!(hessian_response(&filter, &signal).as_slice(), [4.0, 0.0, 0.0, 9.0]);
    0
}
