//! Stores: a stack and an arena that are released together. A session records into one store at a time.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::NonNull;

use super::arena::Arena;
use super::copies::Copies;
use super::stack::Stack;
use super::workers::Worker;

/// Any value, seen only as something to drop.
pub(super) trait Owned {}

impl<T> Owned for T {}

/// A value whose address has been handed out.
pub(super) struct Kept(pub(super) NonNull<dyn Owned>);

impl Drop for Kept {
    fn drop(&mut self) {
        // SAFETY: `Tape::keep` leaked this box, and nothing else frees it.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// Shadows in a store's arena, and the function that sets the adjoints of that many to zero.
pub(super) type Shadows = (*mut u8, usize, Clear);

/// Sets the adjoints of a block to zero, given its start and length.
pub(crate) type Clear = unsafe fn(*mut u8, usize);

#[derive(Default)]
pub(super) struct Store {
    pub(super) stack: Stack,
    pub(super) arena: Arena,
    pub(super) kept: Vec<Kept>,
    pub(super) copies: Copies,
    /// Whether what it records may be reversed twice. Only then are its `shadows` listed.
    pub(super) is_repeatable: bool,
    pub(super) shadows: Vec<Shadows>,
    /// The stores that are released with it.
    children: Vec<StoreId>,
    pub(super) workers: Vec<Worker>,
}

/// Names a store that is not the current one.
#[derive(Clone, Copy)]
pub(crate) struct StoreId(usize);

/// All stores of a session.
#[derive(Default)]
pub(super) struct Stores {
    pub(super) current: Store,
    others: Vec<Store>,
    free: Vec<StoreId>,
}

impl Store {
    /// Forgets everything and keeps the memory. The children are left to the caller.
    fn reset(&mut self) {
        self.kept.clear();
        self.copies.clear();
        self.stack.clear();
        self.arena.reset();
        self.shadows.clear();
        self.workers.iter_mut().for_each(Worker::reset);
    }

    #[inline(always)]
    pub(super) fn used(&self) -> usize {
        self.stack.height() + self.arena.used()
    }

    fn capacity(&self) -> usize {
        self.stack.capacity() + self.arena.capacity() + self.workers.iter().map(|it| it.capacity).sum::<usize>()
    }
}

impl Stores {
    /// An empty store.
    pub(super) fn acquire(&mut self, is_repeatable: bool) -> StoreId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.others.push(Store::default());
            StoreId(self.others.len() - 1)
        });
        self.others[id.0].is_repeatable = is_repeatable || self.current.is_repeatable;
        id
    }

    /// Makes the store `id` the current one. Doing it again switches back.
    pub(super) fn switch(&mut self, id: StoreId) {
        core::mem::swap(&mut self.current, &mut self.others[id.0]);
    }

    pub(super) fn release(&mut self, id: StoreId) {
        self.others[id.0].reset();
        while let Some(child) = self.others[id.0].children.pop() {
            self.release(child);
        }
        self.free.push(id);
    }

    /// Makes the store `id` last as long as the current one.
    pub(super) fn adopt(&mut self, id: StoreId) {
        self.current.arena.set_used(self.current.arena.used() + self.others[id.0].used());
        self.current.children.push(id);
    }

    /// Undoes what a reverse sweep has done to the shadows in a repeatable store.
    pub(super) fn clear_adjoints(&self, id: StoreId) {
        self.clear_adjoints_in(&self.others[id.0]);
    }

    pub(super) fn clear_current_adjoints(&self) {
        self.clear_adjoints_in(&self.current);
    }

    fn clear_adjoints_in(&self, store: &Store) {
        // SAFETY: each entry describes a block of this store's arena, which has not been reset since.
        store.shadows.iter().for_each(|&(first, len, clear)| unsafe { clear(first, len) });
        store.children.iter().for_each(|&child| self.clear_adjoints(child));
        store.workers.iter().for_each(Worker::clear_adjoints);
    }

    /// Empties all stores, whichever a panic has left current, and returns the bytes that they keep.
    #[inline]
    pub(super) fn reset(&mut self) -> usize {
        let mut capacity = 0;
        for store in self.others.iter_mut().chain([&mut self.current]) {
            store.reset();
            store.arena.join_chunks();
            store.children.clear();
            store.is_repeatable = false;
            capacity += store.capacity();
        }
        // In this order the next call gets the same stores for the same jobs, and they are large enough already.
        self.free.clear();
        self.free.extend((0..self.others.len()).rev().map(StoreId));
        capacity
    }
}
