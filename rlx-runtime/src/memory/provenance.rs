//! The check of every access to the arena in a debug build. Without debug assertions all of it is free.
//!
//! A header lies in front of each block, and a release wipes it. Each pointer into the block travels with the header's
//! stamp, which holds the block's address and a serial number. So a pointer is caught when it leaves its own block, and
//! after a release even if the memory is in use again.

/// What a debug build keeps in front of a block.
#[cfg(debug_assertions)]
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Header {
    stamp: u64,
    size: usize,
}

/// The block that a pointer may reach. All-zero bytes allow nothing.
#[derive(Clone, Copy)]
pub(crate) struct Provenance(#[cfg(debug_assertions)] u64);

/// The high bits of a stamp, which are never all zero. The others are the low bits of the block's address.
#[cfg(debug_assertions)]
const SERIAL_BITS: u32 = 20;

#[cfg(debug_assertions)]
impl Provenance {
    /// That of a null pointer.
    pub(crate) const NOWHERE: Self = Self(0);
    /// That of a pointer outside the arena, such as one to a local that is used at once.
    pub(crate) const LOCAL: Self = Self(1);
    /// The room that a block needs in front of it.
    pub(super) const HEADER: usize = size_of::<Header>();

    /// Writes the header of the block number `count`.
    ///
    /// # Safety
    /// [`Provenance::HEADER`] bytes in front of `block` belong to it.
    pub(super) unsafe fn label(block: *mut u8, size: usize, count: usize) {
        let serial = count as u64 % ((1 << SERIAL_BITS) - 1) + 1;
        let stamp = ((block.addr() as u64) << SERIAL_BITS | serial).rotate_right(SERIAL_BITS);
        // SAFETY: the caller provides the room, and a header needs no alignment.
        unsafe { *block.wrapping_sub(Self::HEADER).cast() = Header { stamp, size } };
    }

    /// That of `block`, of `size` bytes. A block without any has no header.
    ///
    /// # Safety
    /// The arena has handed out `block` in this session.
    pub(crate) unsafe fn of(block: *const u8, size: usize) -> Self {
        if size == 0 {
            return Self::NOWHERE;
        }
        // SAFETY: the arena keeps its chunks until the session ends.
        Self(unsafe { *block.wrapping_sub(Self::HEADER).cast::<Header>() }.stamp)
    }

    /// Panics unless `size` bytes at `address`, which was derived from this block's, may be accessed.
    pub(crate) fn check(self, address: *const u8, size: usize) {
        if size == 0 || self.0 == Self::LOCAL.0 {
            return;
        }
        assert!(self.0 != Self::NOWHERE.0, "#[differentiate] followed a link that leads to no memory");
        assert!(self.0 != u64::MAX, "#[differentiate] used memory that it had released");
        let offset = ((address.addr() as u64).wrapping_sub(self.0) << SERIAL_BITS) as i64 >> SERIAL_BITS;
        let header = address.wrapping_offset(-offset as isize).wrapping_sub(Self::HEADER);
        // SAFETY: that is where the block's header was written, and the arena keeps its chunks until the session ends.
        let Header { stamp, size: room } = unsafe { *header.cast() };
        assert!(stamp == self.0, "#[differentiate] used memory that it had released");
        assert!(
            offset >= 0 && offset as usize + size <= room,
            "#[differentiate] accessed {size} bytes at offset {offset} of a block of {room}"
        );
    }
}

#[cfg(not(debug_assertions))]
impl Provenance {
    pub(crate) const NOWHERE: Self = Self();
    pub(crate) const LOCAL: Self = Self();
    pub(super) const HEADER: usize = 0;

    #[inline(always)]
    pub(super) unsafe fn label(_block: *mut u8, _size: usize, _count: usize) {}

    #[inline(always)]
    pub(crate) unsafe fn of(_block: *const u8, _size: usize) -> Self {
        Self()
    }

    #[inline(always)]
    pub(crate) fn check(self, _address: *const u8, _size: usize) {}
}

/// In a debug build, panics if the arena has released `block`, for which no provenance was kept.
///
/// # Safety
/// The arena has handed out `block` in this session.
#[inline(always)]
pub(crate) unsafe fn check_block<T>(block: *const T) {
    // SAFETY: the caller's promise is the one that is needed.
    unsafe { Provenance::of(block.cast(), size_of::<T>()) }.check(block.cast(), size_of::<T>());
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use core::alloc::Layout;

    use super::super::arena::Arena;
    use super::Provenance;

    fn block(arena: &mut Arena) -> (*mut u8, Provenance) {
        let block = arena.allocate(Layout::new::<[u64; 2]>());
        // SAFETY: the arena has just handed it out.
        (block, unsafe { Provenance::of(block, 16) })
    }

    #[test]
    #[should_panic(expected = "#[differentiate] accessed 8 bytes at offset 32 of a block of 16")]
    fn a_pointer_cannot_stray_into_the_next_block() {
        let mut arena = Arena::default();
        let ((first, provenance), (second, _)) = (block(&mut arena), block(&mut arena));
        provenance.check(first.wrapping_add(8), 8);
        provenance.check(second, 8);
    }

    #[test]
    #[should_panic(expected = "#[differentiate] accessed 8 bytes at offset -8")]
    fn a_pointer_cannot_go_before_its_block() {
        let mut arena = Arena::default();
        let (first, provenance) = block(&mut arena);
        provenance.check(first.wrapping_sub(8), 8);
    }

    #[test]
    #[should_panic(expected = "#[differentiate] used memory that it had released")]
    fn a_released_block_is_refused() {
        let mut arena = Arena::default();
        let (first, provenance) = block(&mut arena);
        arena.reset();
        provenance.check(first, 8);
    }

    #[test]
    #[should_panic(expected = "#[differentiate] used memory that it had released")]
    fn a_released_block_is_refused_when_its_memory_is_in_use_again() {
        let mut arena = Arena::default();
        let (old, provenance) = block(&mut arena);
        arena.reset();
        assert_eq!(block(&mut arena).0, old);
        provenance.check(old, 8);
    }

    #[test]
    #[should_panic(expected = "#[differentiate] followed a link that leads to no memory")]
    fn a_null_link_is_refused() {
        Provenance::NOWHERE.check(core::ptr::null(), 8);
    }
}
