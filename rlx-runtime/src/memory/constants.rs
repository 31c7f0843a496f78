//! Shadows of constants behind shared references. Nothing changes their tangents or links, and nobody reads their
//! adjoints, so equal ones share a block, which lasts as long as the session.
//!
//! # Safety argument
//! A [`Constants`] is made of a tape, so it dies before its session. Each block is listed with the type of its
//! elements, and is only handed out as that type. The arena is reset only when the session ends.

use alloc::rc::Weak;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::any::{Any, TypeId};
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::Tape;
use super::arena::Arena;
use super::session::Memory;

/// `len` values of one type.
#[derive(Clone, Copy)]
struct Block {
    ty: TypeId,
    first: *mut u8,
    len: usize,
    bytes: usize,
}

/// A block, and where its key lies in [`Pool::keys`].
#[derive(Clone, Copy)]
struct Interned {
    block: Block,
    key: [usize; 2],
}

#[derive(Default)]
pub(super) struct Pool {
    arena: Arena,
    /// Blocks of zeros, the longest of each type last. Types share none, as an adjoint of one may lie on another's tangent.
    sinks: Vec<Block>,
    /// A hash table with linear probing, at most half full. Unlike a map it keeps its memory for the next call.
    table: Vec<Option<Interned>>,
    count: usize,
    keys: Vec<usize>,
    /// Recent copies of the user's data, for a later use of the same data to share.
    copies: Vec<Weak<dyn Any>>,
}

impl Pool {
    /// Forgets everything, and returns the bytes that it keeps.
    #[inline]
    pub(super) fn reset(&mut self) -> usize {
        if self.count != 0 || !self.sinks.is_empty() {
            self.arena.reset();
            self.arena.join_chunks();
            self.sinks.clear();
            self.table.fill(None);
            self.keys.clear();
            self.count = 0;
        }
        self.copies.clear();
        self.arena.capacity() + size_of_val(&self.table[..]) + self.keys.capacity() * size_of::<usize>()
    }

    fn allocate<T: 'static>(&mut self, len: usize) -> Block {
        let layout = Layout::array::<T>(len).expect("#[differentiate] needs more memory than can be addressed");
        let first =
            if layout.size() == 0 { core::ptr::dangling_mut::<T>().cast() } else { self.arena.allocate(layout) };
        Block { ty: TypeId::of::<T>(), first, len, bytes: layout.size() }
    }

    /// The slot that holds `key`, or else the free one that it belongs in.
    fn slot(&self, ty: TypeId, [start, end]: [usize; 2]) -> usize {
        let (key, mask) = (&self.keys[start..end], self.table.len() - 1);
        let mix = |hash: u64, word: &usize| (hash.rotate_left(23) ^ *word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (key.iter().fold(0, mix) >> 32) as usize & mask;
        while self.table[slot].is_some_and(|it| it.block.ty != ty || self.keys[it.key[0]..it.key[1]] != *key) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        let larger = alloc::vec![None; (2 * self.table.len()).max(16)];
        for entry in core::mem::replace(&mut self.table, larger).into_iter().flatten() {
            let slot = self.slot(entry.block.ty, entry.key);
            self.table[slot] = Some(entry);
        }
    }
}

/// A handle to a session's [`Pool`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Constants(NonNull<Memory>);

impl<M> Tape<M> {
    #[inline(always)]
    pub(crate) fn constants(self) -> Constants {
        Constants(self.memory)
    }
}

impl Constants {
    #[inline(always)]
    fn with<R>(self, job: impl FnOnce(&mut Pool) -> R) -> R {
        // SAFETY: see the module's argument. No `job` re-enters.
        job(unsafe { &mut (*self.0.as_ptr()).constants })
    }

    /// The tape that it was made of.
    ///
    /// # Safety
    /// That had the mode `M`.
    pub(crate) unsafe fn tape<M>(self) -> Tape<M> {
        Tape { memory: self.0, mode: PhantomData }
    }

    /// Room for `len` values that started as zero bytes.
    #[inline]
    pub(crate) fn sink<T: 'static>(self, len: usize) -> *mut T {
        self.with(|pool| {
            let longest = pool.sinks.iter().rfind(|sink| sink.ty == TypeId::of::<T>());
            if let Some(sink) = longest.filter(|sink| sink.len >= len) {
                return sink.first.cast();
            }
            let shorter = longest.map_or(0, |sink| sink.len);
            let sink = pool.allocate::<T>(len.max(2 * shorter));
            // SAFETY: the block has room for that many.
            unsafe { sink.first.cast::<T>().write_bytes(0, sink.len) };
            pool.sinks.push(sink);
            sink.first.cast()
        })
    }

    /// Whether `place` is in a [`Constants::sink`].
    pub(crate) fn is_in_sink<T>(self, place: *const T) -> bool {
        self.with(|pool| pool.sinks.iter().any(|sink| place.addr().wrapping_sub(sink.first.addr()) < sink.bytes))
    }

    /// Whether `place` is in any of its blocks.
    pub(crate) fn holds<T>(self, place: *const T) -> bool {
        self.with(|pool| (0..pool.arena.opened).any(|chunk| pool.arena.chunk(chunk).contains(&place.addr())))
    }

    /// A copy of `items`, or of the first that came with the same key. `describe` appends the key's words.
    #[inline]
    pub(crate) fn intern<T: Copy + 'static>(self, items: &[T], describe: impl FnOnce(&mut Vec<usize>)) -> *mut T {
        self.with(|pool| {
            if 2 * pool.count >= pool.table.len() {
                pool.grow();
            }
            let start = pool.keys.len();
            pool.keys.push(items.len());
            describe(&mut pool.keys);
            let key = [start, pool.keys.len()];
            let slot = pool.slot(TypeId::of::<T>(), key);
            if let Some(known) = pool.table[slot] {
                pool.keys.truncate(start);
                return known.block.first.cast();
            }
            let block = pool.allocate::<T>(items.len());
            // SAFETY: the block is new, and has room for as many.
            unsafe { block.first.cast::<T>().copy_from_nonoverlapping(items.as_ptr(), items.len()) };
            (pool.table[slot], pool.count) = (Some(Interned { block, key }), pool.count + 1);
            block.first.cast()
        })
    }

    /// Lends out the list of recent copies, or takes it back.
    pub(crate) fn exchange_copies(self, copies: Vec<Weak<dyn Any>>) -> Vec<Weak<dyn Any>> {
        self.with(|pool| core::mem::replace(&mut pool.copies, copies))
    }
}
