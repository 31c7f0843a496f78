//! The copies of rows that a store holds, listed by a key of their contents.

use alloc::vec::Vec;

use super::Tape;
use crate::scalar::mode::Mode;

/// The list grows with the store: it has an entry for so many bytes.
const BYTES_FOR_EACH_ENTRY: usize = 256;
const FEWEST_ENTRIES: usize = 8;
const MOST_ENTRIES: usize = 1 << 12;

/// For each hash of a key, the address and the size of the latest copy.
#[derive(Default)]
pub(super) struct Copies(Vec<(*const u8, usize)>);

impl Copies {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    fn entry(&mut self, key: u64) -> Option<&mut (*const u8, usize)> {
        let (hash, len) = ((key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40, self.0.len());
        self.0.get_mut(hash as usize & len.wrapping_sub(1))
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.clear();
        self.0.resize(len.next_power_of_two(), (core::ptr::null(), 0));
    }
}

impl<M: Mode> Tape<M> {
    /// A copy in the current store that has as many bytes as `len` values, and may have this `key`.
    #[inline(always)]
    pub(crate) fn copy_like<T>(self, key: u64, len: usize) -> Option<*const T> {
        let (first, size) = self.with_store(|store| store.copies.entry(key).copied())?;
        Some(first.cast::<T>()).filter(|first| size == len * size_of::<T>() && size != 0 && first.is_aligned())
    }

    /// Lists `len` values in the current store's arena, which nothing changes any more.
    #[inline(always)]
    pub(crate) fn list_copy<T>(self, key: u64, first: *const T, len: usize) {
        self.with_store(|store| {
            let wanted = (store.used() / BYTES_FOR_EACH_ENTRY).clamp(FEWEST_ENTRIES, MOST_ENTRIES);
            if store.copies.0.len() < wanted {
                store.copies.grow(wanted);
            }
            if let Some(entry) = store.copies.entry(key) {
                *entry = (first.cast(), len * size_of::<T>());
            }
        });
    }
}
