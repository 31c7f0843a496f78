//! The handle through which generated code reaches its memory.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::any::Any;
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::arena::SEPARATE_BLOCKS;
use super::session::Memory;
use super::store::{Clear, Kept, Owned, Shadows, Store};
use super::{Erased, StoreId};
use crate::scalar::mode::{Mode, has_free_lanes, records};
use crate::simd::Isa;

/// Blocks of this size and above start on a cache line, for the sake of vector loads.
const LONG_BLOCK: usize = 256;

/// A handle to a [`Session`](super::Session)'s memory. It has no lifetime, so that it cannot disturb the user's borrows.
#[derive(Clone, Copy)]
pub struct Tape<M> {
    pub(super) memory: NonNull<Memory>,
    pub(super) mode: PhantomData<M>,
}

impl<M: Mode> Tape<M> {
    #[inline(always)]
    pub(super) fn with<R>(self, job: impl FnOnce(&mut Memory) -> R) -> R {
        // SAFETY: generated code drops its session last, a tape is not `Send`, and no `job` re-enters.
        job(unsafe { &mut *self.memory.as_ptr() })
    }

    #[inline(always)]
    pub(super) fn with_store<R>(self, job: impl FnOnce(&mut Store) -> R) -> R {
        self.with(|memory| job(&mut memory.stores.current))
    }

    /// Runs `job` with the mode's instruction set switched on.
    #[inline(always)]
    pub fn run<R>(self, job: impl FnOnce() -> R) -> R {
        // SAFETY: `Session::open` checked that the CPU supports it.
        unsafe { M::Isa::run(job) }
    }

    /// [`Tape::run`] for a job that takes long to compile. See [`Isa::run_apart`].
    #[inline(always)]
    pub fn run_apart<R>(self, job: impl FnOnce() -> R) -> R {
        // SAFETY: `Session::open` checked that the CPU supports it.
        unsafe { M::Isa::run_apart(job) }
    }

    /// [`Tape::run`] for a job that takes this tape, six values and six inputs.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    #[rustfmt::skip]
    pub fn run_on<A, B, C, D, E, F, G, H, I, J, K, L, R>(
        self, a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L,
        job: impl FnOnce(Self, A, B, C, D, E, F, G, H, I, J, K, L) -> R,
    ) -> R {
        // SAFETY: `Session::open` checked that the CPU supports it.
        unsafe { M::Isa::run_on(self, a, b, c, d, e, f, g, h, i, j, k, l, job) }
    }

    /// [`Tape::run`] where the caller has switched the instruction set on.
    #[inline(always)]
    pub fn inline<R>(self, job: impl FnOnce() -> R) -> R {
        job()
    }

    /// The same for [`Tape::run_on`].
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    #[rustfmt::skip]
    pub fn inline_on<A, B, C, D, E, F, G, H, I, J, K, L, R>(
        self, a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L,
        job: impl FnOnce(Self, A, B, C, D, E, F, G, H, I, J, K, L) -> R,
    ) -> R {
        job(self, a, b, c, d, e, f, g, h, i, j, k, l)
    }

    /// Runs a forward sweep that no reverse sweep will mirror.
    #[inline(always)]
    pub(crate) fn unrecorded<R>(self, sweep: impl FnOnce() -> R) -> R {
        let height = self.height();
        let result = sweep();
        self.set_height(height);
        result
    }

    /// Runs `job`, and then releases all the memory that it has taken.
    #[inline(always)]
    pub(crate) fn transient<R>(self, job: impl FnOnce() -> R) -> R {
        let store = self.acquire(false);
        self.switch(store);
        let result = job();
        self.switch(store);
        self.release(store);
        result
    }

    /// [`Tape::transient`] for a job that only reserves room, and may be known to take none.
    #[cfg(feature = "dense")]
    #[inline(always)]
    pub(crate) fn scratch_if<R>(self, takes_memory: bool, job: impl FnOnce() -> R) -> R {
        let mark = self.with_store(|store| takes_memory.then(|| store.arena.mark()));
        let result = job();
        self.with_store(|store| mark.map(|mark| store.arena.rewind(mark)));
        result
    }

    /// Owns `value`, at a fixed address, until the current memory is released.
    ///
    /// # Safety
    /// Whatever dropping `value` touches must last until the session ends.
    pub(crate) unsafe fn keep<T>(self, value: T) -> *mut T {
        let place = NonNull::from(Box::leak(Box::new(value)));
        // SAFETY: only the lifetime changes, for which the caller answers.
        let owned = unsafe { core::mem::transmute::<NonNull<dyn Owned + '_>, NonNull<dyn Owned>>(place) };
        self.with_store(|store| store.kept.push(Kept(owned)));
        place.as_ptr()
    }

    /// Leaves `call` for a closure to find, and returns what was left before.
    #[inline(always)]
    pub(crate) fn exchange_call(self, call: Option<Erased>) -> Option<Erased> {
        self.with(|memory| core::mem::replace(&mut memory.call, call))
    }

    /// Sets the order to which the code that runs next has to be right, and returns what it was.
    #[inline(always)]
    pub(crate) fn exchange_order(self, order: Option<usize>) -> Option<usize> {
        self.with(|memory| core::mem::replace(&mut memory.order, order))
    }

    /// Starts or ends a trace, and returns what it was.
    #[inline(always)]
    pub(crate) fn exchange_trace(self, trace: Option<u64>) -> Option<u64> {
        self.with(|memory| core::mem::replace(&mut memory.trace, trace))
    }

    #[inline(always)]
    pub(crate) fn is_tracing(self) -> bool {
        records::<M>() && self.with(|memory| memory.trace.is_some())
    }

    /// Remembers that a number with a derivative has gone into the payload of an `Err`.
    #[inline(always)]
    pub(crate) fn note_error(self) {
        self.with(|memory| memory.has_error = true);
    }

    #[inline(always)]
    pub(crate) fn has_error(self) -> bool {
        self.with(|memory| memory.has_error)
    }

    /// The same memory, for code that runs in another mode on the same instruction set.
    #[inline(always)]
    pub(crate) fn in_mode<Other: Mode<Isa = M::Isa>>(self) -> Tape<Other> {
        Tape { memory: self.memory, mode: PhantomData }
    }

    /// The same memory, for code that runs on the instruction set that every CPU has.
    #[inline(always)]
    pub(crate) fn portable<Other: Mode<Isa = crate::simd::Exact>>(self) -> Tape<Other> {
        Tape { memory: self.memory, mode: PhantomData }
    }

    /// Lends out the session's spare buffer of this type, or takes it back.
    pub(crate) fn exchange_spare<T: Any + Default>(self, buffer: T) -> T {
        self.with(|memory| {
            if let Some(spare) = memory.spare.iter_mut().find_map(|spare| spare.downcast_mut()) {
                return core::mem::replace(spare, buffer);
            }
            memory.spare.push(Box::new(buffer));
            T::default()
        })
    }

    /// Pushes `value`, if a reverse sweep follows.
    #[inline(always)]
    pub fn push<T: Copy>(self, value: T) {
        if records::<M>() && size_of::<T>() != 0 {
            self.with_store(|store| store.stack.push(value));
        }
    }

    /// Pops the value of the matching [`Tape::push`].
    #[inline(always)]
    pub(crate) fn pop<T: Copy>(self) -> T {
        // SAFETY: the reverse sweep mirrors the forward sweep, and a `Witness` gives both the same type.
        self.with_store(|store| unsafe { store.stack.pop() })
    }

    /// Uninitialised room for `len` values, valid until the current memory is released.
    #[inline(always)]
    pub(crate) fn reserve<T>(self, len: usize) -> *mut T {
        if size_of::<T>() == 0 {
            return core::ptr::dangling_mut();
        }
        let layout = Layout::array::<T>(len).expect("#[differentiate] needs more memory than can be addressed");
        let is_for_vectors = !SEPARATE_BLOCKS && layout.size() >= LONG_BLOCK && size_of::<T>().is_power_of_two();
        let layout = if is_for_vectors { layout.align_to(64).unwrap_or(layout) } else { layout };
        if len == 0 { core::ptr::dangling_mut() } else { self.allocate(layout).cast() }
    }

    /// [`Tape::reserve`] for a `layout` whose size is not zero.
    #[inline(always)]
    pub(crate) fn allocate(self, layout: Layout) -> *mut u8 {
        self.with_store(|store| store.arena.allocate(layout))
    }

    #[inline(always)]
    fn zeros<T>(self, len: usize) -> *mut T {
        let block = self.reserve::<T>(len);
        // With nothing to clear, `memset` would still aim a masked store at the dangling address, which is slow.
        if len != 0 {
            // SAFETY: the block has room for `len` values.
            unsafe { block.write_bytes(0, len) };
        }
        block
    }

    /// Like [`Tape::reserve`], for shadows of zeros. If they hold numbers, `clear` resets the adjoints of a block.
    #[inline(always)]
    pub(crate) fn shadows<S>(self, len: usize, clear: Option<Clear>) -> *mut S {
        #[cold]
        fn list(store: &mut Store, block: Shadows) {
            store.shadows.push(block);
        }
        if const { !has_free_lanes::<M>() } {
            self.with(|memory| memory.largest_shadow = memory.largest_shadow.max(size_of::<S>()));
        }
        let block = self.zeros::<S>(len);
        self.with_store(|store| {
            if let Some(clear) = clear.filter(|_| records::<M>() && store.is_repeatable) {
                list(store, (block.cast(), len, clear));
            }
        });
        block
    }

    /// The size of the largest shadow with several tangents that this session has stored.
    pub(crate) fn largest_shadow(self) -> usize {
        self.with(|memory| memory.largest_shadow)
    }
}

/// The steps of [`Stores`](super::store::Stores), for loops that release their frames early.
impl<M: Mode> Tape<M> {
    /// The bytes that the current store holds.
    #[inline(always)]
    pub(crate) fn used(self) -> usize {
        self.with_store(|store| store.used())
    }

    /// How much is on the current stack.
    #[inline(always)]
    pub fn height(self) -> usize {
        self.with_store(|store| store.stack.height())
    }

    /// Goes back to an earlier `height`.
    #[inline(always)]
    pub(crate) fn set_height(self, height: usize) {
        self.with_store(|store| store.stack.set_height(height));
    }

    /// Drops what has been pushed above `height`. If that is nothing, the optimiser leaves no code.
    #[inline(always)]
    pub fn truncate(self, height: usize) {
        self.with_store(|store| store.stack.truncate(height));
    }

    /// Whether what the current store records may be reversed twice.
    #[inline(always)]
    pub(crate) fn is_repeatable(self) -> bool {
        self.with_store(|store| store.is_repeatable)
    }

    /// How many chunks of the current arena are open.
    #[inline(always)]
    pub(crate) fn chunks(self) -> usize {
        self.with_store(|store| store.arena.opened)
    }

    pub(crate) fn chunk(self, position: usize) -> Range<usize> {
        self.with_store(|store| store.arena.chunk(position))
    }

    pub(crate) fn release_chunks(self, first: usize, unused: impl Fn(Range<usize>) -> bool) {
        self.with_store(|store| store.arena.release_chunks(first, unused));
    }

    pub(crate) fn acquire(self, is_repeatable: bool) -> StoreId {
        self.with(|memory| memory.stores.acquire(is_repeatable))
    }

    pub(crate) fn switch(self, store: StoreId) {
        self.with(|memory| memory.stores.switch(store));
    }

    pub(crate) fn release(self, store: StoreId) {
        self.with(|memory| memory.stores.release(store));
    }

    pub(crate) fn adopt(self, store: StoreId) {
        self.with(|memory| memory.stores.adopt(store));
    }

    pub(crate) fn clear_adjoints(self, store: StoreId) {
        self.with(|memory| memory.stores.clear_adjoints(store));
    }
}
