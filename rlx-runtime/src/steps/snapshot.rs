//! One copy of a slice for all iterations of a loop whose inner loop reads it, where each would save its elements.

use super::{Factor, number};
use crate::memory::{Address, Addressable, Tape};
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::shadow::{Leaf, Link, Shadow, Slice, lost_track};
use crate::tangent::Floating;

/// The first elements of a slice, with their tangents. It serves one run of a loop that does not change them.
#[derive(Clone, Copy)]
pub struct Snapshot {
    original: *const u8,
    copy: *const u8,
    len: usize,
}

impl Snapshot {
    /// Nothing has been copied yet.
    pub const EMPTY: Self = Self { original: core::ptr::null(), copy: core::ptr::null(), len: 0 };

    /// Where a copy of the first `count` of `values` is. Their `leaves` are valid if they are `active`.
    #[inline(always)]
    pub fn cover<T: Floating, M: Mode>(
        &mut self,
        tape: Tape<M>,
        values: &[T],
        leaves: Slice<Leaf<T, M>>,
        active: bool,
        count: usize,
    ) -> Address<Factor<T, M>> {
        // A loop that goes further panics before it is reversed.
        let values = &values[..if records::<M>() { count.min(values.len()) } else { 0 }];
        if self.original != values.as_ptr().cast() || self.len < values.len() {
            *self = Self::of(tape, values, active.then_some(leaves));
        }
        // SAFETY: it has just been taken, or was for this slice in this run of the loop, which releases no memory.
        Addressable::address(&unsafe { core::slice::from_raw_parts(self.copy.cast::<Factor<T, M>>(), self.len) })
    }

    #[inline]
    fn of<T: Floating, M: Mode>(tape: Tape<M>, values: &[T], leaves: Option<Slice<Leaf<T, M>>>) -> Self {
        let leaves = leaves.filter(|_| carries_tangents::<M>());
        if leaves.is_some_and(|leaves| leaves.len() < values.len()) {
            lost_track();
        }
        let copy = tape.reserve::<Factor<T, M>>(values.len());
        for (at, value) in values.iter().enumerate() {
            let leaf = leaves.map_or(Leaf::ZERO, |leaves| leaves.at(at).read());
            // SAFETY: there is room for as many as there are values.
            unsafe { copy.add(at).write(number(tape, *value, leaf)) };
        }
        Self { original: values.as_ptr().cast(), copy: copy.cast(), len: values.len() }
    }
}
