//! Copies of rows of the user's that differ between lanes. They are transposed once, and their adjoints go back at the end.
//!
//! # Safety argument
//! Callers vouch for the addresses. A copy is returned before its cells are given up.

use super::machine::{Machine, Mark};
use super::pack::Pack;
use super::sequence::{Cell, Home, Sequence, State};
use super::stop::{Step, Stop};
use super::transpose::Addresses;
use crate::scalar::mode::{Mode, carries_tangents, records};

/// A longer part of a slice is read where it is.
pub(super) const LONGEST_COPY: usize = 1 << 12;

/// Stands for an address for each lane: the position of some that the machine holds, and the bytes to add to each.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub(super) list: usize,
    pub(super) later: usize,
}

impl Places {
    /// Those that are as far from these as `to` is from `from`.
    #[inline(always)]
    pub(super) fn moved<T, U>(self, from: *const T, to: *const U) -> Places {
        Places { later: self.later.wrapping_add(to.expose_provenance().wrapping_sub(from.addr())), ..self }
    }
}

/// Cells whose adjoints belong to partial derivatives.
#[derive(Clone, Copy)]
pub(super) struct Copied<M: Mode> {
    cells: *mut Cell<M>,
    len: usize,
    partials: Places,
}

impl<M: Mode> Machine<M> {
    /// Keeps `addresses` until the run ends.
    #[inline(always)]
    pub(super) fn keep(&mut self, addresses: Addresses) -> Step<Places> {
        self.memory.addresses.push(addresses)?;
        Ok(Places { list: self.memory.addresses.len() - 1, later: 0 })
    }

    /// The list that `places` start from, and the bytes to add for what is so many `numbers` further.
    #[inline(always)]
    pub(super) fn rows(&self, places: Places, numbers: usize) -> (&Addresses, usize) {
        (&self.memory.addresses.all()[places.list], places.later.wrapping_add(8 * numbers))
    }

    /// # Safety
    /// Each of the `rows` must have `len` reals, and each of the `partials` their partial derivatives.
    #[inline(always)]
    pub(super) unsafe fn copy_rows(&mut self, rows: Places, partials: Option<Places>, len: usize) -> Step<Sequence> {
        let count = i32::try_from(len).or(Err(Stop::Failed))? as u32;
        let Some(partials) = partials else {
            self.overhead += 1 + len / 4;
            let packs = self.memory.constants.extend(len)?;
            // SAFETY: the caller's contract, and there is room.
            unsafe { self.transpose(self.rows(rows, 0), len, packs, 1) };
            return Ok(Sequence::new::<M>(Home::Constants, packs.cast(), core::ptr::null_mut(), count));
        };
        self.overhead += 7 + len;
        let (copy, step) = (self.reserve(len, State::Fixed)?, size_of::<Cell<M>>() / size_of::<Pack>());
        // SAFETY: likewise. A cell starts with its value, and then has that one's tangent.
        unsafe {
            self.transpose(self.rows(rows, 0), len, copy.first.cast(), step);
            if const { carries_tangents::<M>() } {
                self.transpose(self.rows(partials, self.to_tangent()), len, copy.first.cast::<Pack>().add(1), step);
            }
        }
        if const { records::<M>() } {
            self.memory.copies.push(Copied { cells: copy.first.cast(), len, partials })?;
        }
        Ok(copy)
    }

    /// Writes the columns of `rows` to packs, from the `first` on and so many apart.
    ///
    /// # Safety
    /// See [`Vector::gather_rows`](super::pack::Vector::gather_rows).
    #[inline(always)]
    pub(super) unsafe fn transpose(&self, rows: (&Addresses, usize), len: usize, first: *mut Pack, step: usize) {
        let vector = self.unit.0;
        vector.apart(
            #[inline(always)]
            // SAFETY: the contract is the same.
            move || unsafe { vector.gather_rows(rows, len, |at| first.add(at * step)) },
        );
    }

    /// Adds the adjoints of the copies after `mark` to their partial derivatives.
    #[inline(always)]
    pub(super) fn return_copies(&self, mark: Mark) {
        let vector = self.unit.0;
        vector.apart(
            #[inline(always)]
            move || {
                for &Copied { cells, len, partials } in &self.memory.copies.all()[mark.copies..] {
                    // SAFETY: see the module's argument.
                    unsafe {
                        vector.scatter_rows(self.rows(partials, 0), len, |at| &(*cells.add(at)).adjoint.value);
                        if const { carries_tangents::<M>() } {
                            vector.scatter_rows(self.rows(partials, self.plane), len, |at| {
                                (*cells.add(at)).adjoint.tangent()
                            });
                        }
                    }
                }
            },
        );
    }
}
