//! The handle through which generated code reaches its memory, and the reuse of that memory between calls.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::arena::Arena;
use super::stack::Stack;
use crate::call::Erased;
use crate::mode::{Mode, records};
use crate::simd::Isa;

/// A thread keeps at most this many bytes for its next call.
const KEPT_BYTES: usize = 256 << 20;

/// Blocks of this size and above start on a cache line, for the sake of vector loads.
const LONG_BLOCK: usize = 256;

struct Memory {
    stack: Stack,
    arena: Arena,
    /// A zeroed block that all constant slices share, and its length in bytes.
    sink: (*mut u8, usize),
    /// The call of a closure that is about to start.
    call: Option<Erased>,
}

#[cfg(feature = "std")]
std::thread_local! {
    static SPARE: core::cell::Cell<Option<Box<Memory>>> = const { core::cell::Cell::new(None) };
}

/// Exchanges this thread's spare memory. Without `std` there is none.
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
        let fresh = || {
            Box::new(Memory { stack: Stack::new(), arena: Arena::new(), sink: (core::ptr::null_mut(), 0), call: None })
        };
        let memory = swap_spare(None).unwrap_or_else(fresh);
        Self(Tape { memory: NonNull::from(Box::leak(memory)), mode: PhantomData })
    }

    /// The handle to this session's memory.
    #[inline(always)]
    pub fn tape(&self) -> Tape<M> {
        self.0
    }
}

impl<M> Drop for Session<M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `open` leaked this box, and nothing else frees it.
        let mut memory = unsafe { Box::from_raw(self.0.memory.as_ptr()) };
        memory.stack.truncate(0);
        memory.call = None;
        memory.arena.reset();
        memory.sink.1 = 0;
        if memory.stack.capacity() + memory.arena.capacity() <= KEPT_BYTES {
            swap_spare(Some(memory));
        }
    }
}

/// A handle to a [`Session`]'s memory. It has no lifetime, so that it cannot disturb the user's borrows.
#[derive(Clone, Copy)]
pub struct Tape<M> {
    memory: NonNull<Memory>,
    mode: PhantomData<M>,
}

impl<M: Mode> Tape<M> {
    #[inline(always)]
    fn with<R>(self, job: impl FnOnce(&mut Memory) -> R) -> R {
        // SAFETY: generated code drops its session last, a tape is not `Send`, and no `job` re-enters.
        job(unsafe { &mut *self.memory.as_ptr() })
    }

    /// Runs `job` with the mode's instruction set switched on.
    #[inline(always)]
    pub fn run<R>(self, job: impl FnOnce() -> R) -> R {
        // SAFETY: `Session::open` checked that the CPU supports it.
        unsafe { M::Isa::run(job) }
    }

    /// Runs a forward sweep that no reverse sweep will mirror.
    #[inline(always)]
    pub(crate) fn unrecorded<R>(self, sweep: impl FnOnce() -> R) -> R {
        let height = self.with(|memory| memory.stack.height());
        let result = sweep();
        self.with(|memory| memory.stack.truncate(height));
        result
    }

    /// Leaves `call` for a closure to find, and returns what was left before.
    #[inline(always)]
    pub(crate) fn exchange_call(self, call: Option<Erased>) -> Option<Erased> {
        self.with(|memory| core::mem::replace(&mut memory.call, call))
    }

    /// Pushes `value`, if a reverse sweep follows.
    #[inline(always)]
    pub fn push<T: Copy>(self, value: T) {
        if records::<M>() && size_of::<T>() != 0 {
            self.with(|memory| memory.stack.push(value));
        }
    }

    /// Pops the value of the matching [`Tape::push`].
    #[inline(always)]
    pub(crate) fn pop<T: Copy>(self) -> T {
        // SAFETY: the reverse sweep mirrors the forward sweep, and a `Witness` gives both the same type.
        self.with(|memory| unsafe { memory.stack.pop() })
    }

    /// Uninitialised room for `len` values, valid until the session ends.
    #[inline(always)]
    pub(crate) fn reserve<T>(self, len: usize) -> *mut T {
        let layout = Layout::array::<T>(len).expect("#[differentiate] needs more memory than can be addressed");
        if layout.size() == 0 {
            return core::ptr::dangling_mut();
        }
        let layout = if layout.size() >= LONG_BLOCK { layout.align_to(64).unwrap_or(layout) } else { layout };
        self.with(|memory| memory.arena.allocate(layout)).cast()
    }

    /// Like [`Tape::reserve`], with all bytes zero.
    #[inline(always)]
    pub(crate) fn zeros<T>(self, len: usize) -> *mut T {
        let block = self.reserve::<T>(len);
        // SAFETY: the block has room for `len` values.
        unsafe { block.write_bytes(0, len) };
        block
    }

    /// Room for `len` values whose tangents are zero and whose adjoints nobody reads.
    pub(crate) fn sink<T>(self, len: usize) -> *mut T {
        let (bytes, (block, size)) = (size_of::<T>() * len, self.with(|memory| memory.sink));
        if bytes == 0 || align_of::<T>() > align_of::<u64>() {
            return self.zeros(len);
        }
        if bytes <= size {
            return block.cast();
        }
        let words = bytes.max(2 * size).div_ceil(size_of::<u64>());
        let block = self.zeros::<u64>(words).cast();
        self.with(|memory| memory.sink = (block, words * size_of::<u64>()));
        block.cast()
    }
}
