//! The memory of one call of a generated function, and its reuse by the next.

use alloc::boxed::Box;
use core::any::Any;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::store::Stores;
use super::{Erased, Tape};
use crate::scalar::mode::Mode;
use crate::simd::Isa;

/// A thread keeps at most this many bytes for its next call.
const KEPT_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Memory {
    pub(super) stores: Stores,
    pub(super) constants: super::constants::Pool,
    /// The call of a closure that is about to start.
    pub(super) call: Option<Erased>,
    /// A buffer of a higher layer, kept for its capacity.
    pub(super) spare: alloc::vec::Vec<Box<dyn Any>>,
    pub(super) largest_shadow: usize,
    /// Inside a user's slopes: the order to which they are needed.
    pub(super) order: Option<usize>,
    /// Whether a number with a derivative has gone into the payload of an `Err`.
    pub(super) has_error: bool,
    /// In code that will run again: a hash of the constants that it has met.
    pub(super) trace: Option<u64>,
    /// For a worker: its share of the threads.
    pub(super) threads: Option<usize>,
    /// Lives as long as the session, for the sake of leases.
    pub(super) life: Option<super::lease::Life>,
    #[cfg(feature = "mpi")]
    pub(super) peers: Option<alloc::rc::Rc<dyn super::Peers>>,
}

impl Memory {
    /// Forgets everything, and returns the bytes that it keeps.
    #[inline]
    pub(super) fn reset(&mut self) -> usize {
        (self.call, self.largest_shadow, self.order) = (None, 0, None);
        (self.has_error, self.trace, self.life) = (false, None, None);
        #[cfg(feature = "mpi")]
        drop(self.peers.take());
        self.stores.reset() + self.constants.reset()
    }
}

#[cfg(feature = "std")]
std::thread_local! {
    static SPARE: core::cell::Cell<Option<Box<Memory>>> = const { core::cell::Cell::new(None) };
}

/// Exchanges this thread's spare memory. Without `std` there is none.
#[inline]
fn swap_spare(memory: Option<Box<Memory>>) -> Option<Box<Memory>> {
    #[cfg(feature = "std")]
    return SPARE.try_with(|spare| spare.replace(memory)).ok().flatten();
    #[cfg(not(feature = "std"))]
    memory.and(None)
}

/// Frees the working memory that this thread keeps between derivative calls, which is at most 256 MiB.
pub fn release_memory() {
    swap_spare(None);
}

/// Owns the memory of one call of a generated function. Every [`Tape`] and link made from it dies with it.
pub struct Session<M>(Tape<M>);

impl<M: Mode> Session<M> {
    /// Takes this thread's spare memory, or new memory.
    #[inline]
    pub fn open() -> Self {
        assert!(M::Isa::is_supported(), "this CPU lacks {}", M::Isa::NAME);
        Self(Tape { memory: take_memory(), mode: PhantomData })
    }

    /// The handle to this session's memory.
    #[inline(always)]
    pub fn tape(&self) -> Tape<M> {
        self.0
    }
}

fn take_memory() -> NonNull<Memory> {
    NonNull::from(Box::leak(swap_spare(None).unwrap_or_default()))
}

fn give_back(mut memory: Box<Memory>) {
    if memory.reset() <= KEPT_BYTES {
        swap_spare(Some(memory));
    }
}

impl<M> Drop for Session<M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `open` leaked this box, and nothing else frees it.
        give_back(unsafe { Box::from_raw(self.0.memory.as_ptr()) });
    }
}
