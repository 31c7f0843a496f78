//! Memory grows with the threads, and not with the terms or the steps.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rlx_ad::differentiate;

use crate::AT;
use crate::check::assert_near;

/// What the threads of one pool hold, and the most that they have.
#[derive(Default)]
struct Account {
    held: AtomicIsize,
    peak: AtomicIsize,
}

thread_local! {
    static ACCOUNT: Cell<Option<&'static Account>> = const { Cell::new(None) };
}

fn record(change: isize) {
    if let Some(account) = ACCOUNT.get() {
        account.peak.fetch_max(account.held.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

struct Counting;

// SAFETY: all requests go to the system's allocator, and counting them does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size().cast_signed());
        // SAFETY: the caller's contract is that of `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(-layout.size().cast_signed());
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The result of `job` on three threads, which must never hold more than `limit` bytes.
#[track_caller]
fn within<R: Send>(limit: isize, job: impl FnOnce() -> R + Send) -> R {
    static ACCOUNTS: std::sync::Mutex<Vec<&Account>> = std::sync::Mutex::new(Vec::new());

    let account: &Account = Box::leak(Box::default());
    // A leak checker finds it there.
    ACCOUNTS.lock().unwrap().push(account);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).start_handler(move |_| ACCOUNT.set(Some(account)));
    let result = pool.build().unwrap().install(job);
    assert!(account.peak.load(Relaxed) <= limit, "{:?} bytes, of {limit}", account.peak);
    result
}

#[test]
fn the_terms_of_a_sum_take_little_memory() {
    const TERMS: usize = 210_000;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (0..TERMS).into_par_iter().map(|i| x[i % 7].sin()).sum()
    }

    let want: Vec<f64> = AT.iter().map(|v| (TERMS / 7) as f64 * v.cos()).collect();
    assert_near(&within(300 << 10, || grad_f(AT)), &want);
}

#[test]
fn the_steps_of_forward_mode_take_little_memory() {
    #[differentiate]
    fn f(rate: f64) -> f64 {
        let mut state = vec![0.0; 200];
        for _ in 0..2000 {
            state.par_iter_mut().for_each(|value| *value += rate);
        }
        state[199]
    }

    assert_eq!(within(300 << 10, || jvp_f(0.5, 1.0)), (1000.0, 2000.0));
}
