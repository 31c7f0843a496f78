//! A bump allocator whose blocks stay put until it is reset.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::null_mut;

use super::Provenance;

/// A build with this variable set makes each block an allocation of its own, which a sanitizer can watch.
pub(super) const SEPARATE_BLOCKS: bool = option_env!("RLX_AD_SEPARATE_BLOCKS").is_some();

/// What a debug build fills released memory with. It is no valid header, and it reads as NaN.
const WIPED: u8 = 0xff;

const WORD: usize = size_of::<usize>();

const SMALLEST_CHUNK: usize = 2 << 10;

/// In smaller chunks, too much is lost where a block does not fit at the end of one.
const USUAL_CHUNK: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Arena {
    chunks: Vec<Vec<MaybeUninit<usize>>>,
    /// How many chunks have been opened since the last reset.
    pub(super) opened: usize,
    /// Whether some have been released since, and so have served more than once.
    has_recycled: bool,
    top: *mut u8,
    end: *mut u8,
    /// Lies [`Arena::used`] bytes below `top`.
    origin: usize,
    /// How many blocks a debug build has ever handed out.
    count: usize,
}

impl Arena {
    /// Uninitialised memory for `layout`, whose size is not zero.
    #[inline(always)]
    pub(super) fn allocate(&mut self, layout: Layout) -> *mut u8 {
        // All blocks take whole words, so most need no padding.
        let (size, is_aligned) = (layout.size().next_multiple_of(WORD), layout.align() <= WORD);
        let padding = |top: *mut u8| match is_aligned {
            true => Provenance::HEADER,
            false => Provenance::HEADER + ((top.addr() + Provenance::HEADER).wrapping_neg() & (layout.align() - 1)),
        };
        if SEPARATE_BLOCKS {
            self.open_exact_chunk(Provenance::HEADER + size);
        }
        if padding(self.top) + size > self.end.addr() - self.top.addr() {
            self.open_chunk(Provenance::HEADER + size + layout.align());
        }
        let block = self.top.wrapping_add(padding(self.top));
        if !is_aligned || Provenance::HEADER != 0 {
            self.origin = self.origin.wrapping_add(padding(self.top));
        }
        self.top = block.wrapping_add(size);
        if cfg!(debug_assertions) {
            self.count = self.count.wrapping_add(1);
        }
        // SAFETY: the padding includes the header.
        unsafe { Provenance::label(block, layout.size(), self.count) };
        block
    }

    /// The bytes handed out since the last reset. Padding does not count, so this is the same in every call.
    #[inline(always)]
    pub(super) fn used(&self) -> usize {
        self.top.addr().wrapping_sub(self.origin)
    }

    pub(super) fn set_used(&mut self, used: usize) {
        self.origin = self.top.addr().wrapping_sub(used);
    }

    /// A block that needs no more than the allocator's usual alignment fills this chunk to its last byte.
    fn open_exact_chunk(&mut self, size: usize) {
        self.chunks.push(Vec::with_capacity(size / WORD));
        self.open_chunk(size);
    }

    #[cold]
    fn open_chunk(&mut self, needed: usize) {
        match self.chunks[self.opened..].iter().position(|chunk| chunk.capacity() * WORD >= needed) {
            Some(offset) => self.chunks.swap(self.opened, self.opened + offset),
            None => {
                // Growing by a small fraction bounds the waste, and the number of chunks stays logarithmic.
                let held = self.capacity();
                let size = needed.max((held / 16).clamp(SMALLEST_CHUNK, USUAL_CHUNK)).max(held / 64);
                let size = if SEPARATE_BLOCKS { needed } else { size };
                self.chunks.insert(self.opened, Vec::with_capacity(size.div_ceil(WORD)));
            }
        }
        let (used, chunk) = (self.used(), &mut self.chunks[self.opened]);
        self.opened += 1;
        self.top = chunk.as_mut_ptr().cast();
        // Lists of a shadow's numbers hold plain addresses.
        self.top.expose_provenance();
        self.end = self.top.wrapping_add(chunk.capacity() * WORD);
        self.set_used(used);
    }

    #[cfg(feature = "dense")]
    #[inline(always)]
    pub(super) fn mark(&self) -> (usize, *mut u8, *mut u8, usize) {
        (self.opened, self.top, self.end, self.origin)
    }

    /// Forgets the blocks that came after the `mark`.
    #[cfg(feature = "dense")]
    #[inline(always)]
    pub(super) fn rewind(&mut self, mark: (usize, *mut u8, *mut u8, usize)) {
        (self.opened, self.top, self.end, self.origin) = mark;
        if SEPARATE_BLOCKS {
            self.chunks.truncate(self.opened);
        }
    }

    /// The addresses of an open chunk.
    pub(super) fn chunk(&self, position: usize) -> Range<usize> {
        let start = self.chunks[position].as_ptr().addr();
        start..start + self.chunks[position].capacity() * WORD
    }

    /// Closes the full chunks from the `first` on that are `unused`.
    pub(super) fn release_chunks(&mut self, first: usize, unused: impl Fn(Range<usize>) -> bool) {
        for position in (first..self.opened - 1).rev() {
            if unused(self.chunk(position)) {
                let mut chunk = self.chunks.remove(position);
                self.opened -= 1;
                self.set_used(self.used().saturating_sub(chunk.capacity() * WORD));
                if cfg!(debug_assertions) {
                    // SAFETY: the chunk has room for that many words.
                    unsafe { chunk.as_mut_ptr().write_bytes(WIPED, chunk.capacity()) };
                }
                self.chunks.extend((!SEPARATE_BLOCKS).then_some(chunk));
                self.has_recycled = true;
            }
        }
    }

    /// Forgets every block and keeps the chunks.
    pub(super) fn reset(&mut self) {
        if SEPARATE_BLOCKS {
            self.chunks.clear();
        } else if cfg!(debug_assertions) {
            self.wipe();
        }
        (self.opened, self.top, self.end, self.origin) = (0, null_mut(), null_mut(), 0);
    }

    fn wipe(&mut self) {
        let unused = self.end.addr() - self.top.addr();
        for (age, chunk) in self.chunks[..self.opened].iter_mut().rev().enumerate() {
            let len = chunk.capacity() - if age == 0 { unused / WORD } else { 0 };
            // SAFETY: the chunk has room for that many words.
            unsafe { chunk.as_mut_ptr().write_bytes(WIPED, len) };
        }
    }

    /// After a reset: trades the chunks for a single one, which the CPU's prefetcher can follow. That could not be recycled.
    #[inline]
    pub(super) fn join_chunks(&mut self) {
        if self.chunks.len() > 1 && !core::mem::take(&mut self.has_recycled) {
            let size = self.capacity();
            self.chunks.clear();
            self.chunks.push(Vec::with_capacity(size / WORD));
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.chunks.iter().map(Vec::capacity).sum::<usize>() * WORD
    }
}
