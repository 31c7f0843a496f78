//! The memory of the threads that work for a session. Each store has its own, which is released with it.
//!
//! # Safety argument
//! A worker's tape is used by one thread at a time: by the one that has engaged it, or by a task that this one waits for.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::Tape;
use super::session::Memory;
use crate::scalar::mode::Mode;

/// Owns the memory of one.
pub(super) struct Worker {
    memory: NonNull<Memory>,
    /// What it has kept since it was last reset.
    pub(super) capacity: usize,
}

impl Worker {
    fn new() -> Self {
        Self { memory: NonNull::from(Box::leak(Box::default())), capacity: 0 }
    }

    pub(super) fn reset(&mut self) {
        // SAFETY: see the module's argument. No task is running.
        self.capacity = unsafe { self.memory.as_mut() }.reset();
    }

    pub(super) fn clear_adjoints(&self) {
        // SAFETY: likewise.
        unsafe { self.memory.as_ref() }.stores.clear_current_adjoints();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // SAFETY: `new` leaked this box, and nothing else frees it.
        drop(unsafe { Box::from_raw(self.memory.as_ptr()) });
    }
}

impl<M: Mode> Tape<M> {
    /// How many threads the code on this tape may keep busy, if it is a worker's.
    pub(crate) fn threads(self) -> Option<usize> {
        self.with(|memory| memory.threads)
    }

    /// The tape of the current store's worker at `position`, which goes on from where this one is.
    pub(crate) fn engage(self, position: usize, threads: usize) -> Self {
        self.with(|memory| {
            let store = &mut memory.stores.current;
            store.workers.resize_with(store.workers.len().max(position + 1), Worker::new);
            let worker = Self { memory: store.workers[position].memory, mode: PhantomData };
            worker.with(|own| {
                (own.threads, own.order, own.has_error) = (Some(threads), memory.order, memory.has_error);
                (own.trace, own.stores.current.is_repeatable) = (memory.trace.and(Some(0)), store.is_repeatable);
            });
            worker
        })
    }

    /// Takes over what a `worker` has noticed, and counts the `bytes` that it keeps for the current store. Returns its trace.
    pub(crate) fn dismiss(self, worker: Self, bytes: usize) -> Option<u64> {
        self.with(|memory| {
            let arena = &mut memory.stores.current.arena;
            arena.set_used(arena.used() + bytes);
            worker.with(|own| {
                memory.has_error |= own.has_error;
                memory.largest_shadow = memory.largest_shadow.max(own.largest_shadow);
                own.trace.take()
            })
        })
    }
}
