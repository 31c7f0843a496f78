//! Slices, arrays and vectors of numbers.
//!
//! # Safety argument
//! A sequence is made only here, within the machine's memory or the user's slice, all of which last until the next run.
//! Generated code keeps none for that long.

use core::ptr::null_mut;

use super::integers::{Integer, Integers};
use super::machine::Machine;
use super::pack::{LANES, Mask, Pack};
use super::real::{Arithmetic, Real};
use super::rows::LONGEST_COPY;
use super::stop::{Step, Stop};
use crate::scalar::mode::Mode;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Cell<M: Mode> {
    pub(super) value: Real<M>,
    pub(super) adjoint: Real<M>,
}

impl<M: Mode> Cell<M> {
    #[inline(always)]
    pub(super) fn add_adjoint(&mut self, unit: Arithmetic<M>, adjoint: Real<M>) {
        self.adjoint = unit.add(unit.load(&self.adjoint), adjoint);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// A cell of a scratch buffer, which still has what another term left.
    Stale,
    Written,
    /// The reverse sweep will read it, so a store has to keep its value.
    Pinned,
    /// It stands for a number of the user's, and takes no store.
    Fixed,
}

/// Where the numbers are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// Reals of the user's that all lanes share.
    Shared,
    Cells,
    /// Cells in rows of one length, which are its elements.
    Matrix,
    /// Packs of reals, without derivatives.
    Constants,
    /// Reals of the user's, of which each lane has another part.
    Scattered,
    /// Packs of whole numbers.
    IntegerPacks,
    /// The user's `usize` or `u32`.
    Integers,
    NarrowIntegers,
    /// Among the elements of a table, which are no numbers. In place of an address it counts those before it.
    Table,
}

/// Numbers in a row. All lanes have the same length, unless it is ragged.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub(super) first: *mut u8,
    /// The states of cells, or the partial derivatives for the user's reals. It is null for constants.
    pub(super) second: *mut u8,
    pub(super) len: u32,
    /// The length if that is its home, and else zero. One comparison then tests both the home and the bounds.
    pub(super) shared: u32,
    pub(super) cells: u32,
    pub(super) constants: u32,
    /// Of cells: how many it may grow to. Of a matrix: its columns. Else one more than the position of its table or the lanes'
    /// offsets, or zero.
    extra: u32,
    pub(super) home: Home,
    /// Whether lanes have other lengths, of which `len` is the least.
    is_ragged: bool,
    /// The bytes of an element at `first` as a power of two, and those at `second`.
    steps: [u8; 2],
}

impl Sequence {
    /// One without numbers.
    pub const EMPTY: Sequence =
        Sequence::new::<crate::scalar::mode::Reverse<crate::simd::Portable>>(Home::Cells, null_mut(), null_mut(), 0);

    #[inline(always)]
    pub(super) const fn new<M: Mode>(home: Home, first: *mut u8, second: *mut u8, len: u32) -> Sequence {
        let (size, step, [shared, cells, constants]) = match home {
            Home::Shared | Home::Scattered => (8, if second.is_null() { 0 } else { 8 }, [len, 0, 0]),
            Home::Cells => (size_of::<Cell<M>>(), 1, [0, len, 0]),
            Home::Constants => (size_of::<Pack>(), 0, [0, 0, len]),
            Home::IntegerPacks => (size_of::<Pack>(), 0, [0; 3]),
            Home::Integers => (size_of::<usize>(), 0, [0; 3]),
            Home::NarrowIntegers => (4, 0, [0; 3]),
            Home::Table | Home::Matrix => (1, 0, [0; 3]),
        };
        let steps = [size.ilog2() as u8, step];
        Sequence { first, second, len, shared, cells, constants, extra: cells, home, is_ragged: false, steps }
    }

    /// Itself if all lanes share it, in a form that shows this to the optimiser.
    #[inline(always)]
    pub fn if_shared(self) -> Option<Sequence> {
        let known = Sequence { shared: self.len, cells: 0, constants: 0, home: Home::Shared, ..self };
        if matches!(self.home, Home::Shared) { Some(known) } else { None }
    }

    /// Its length.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(self) -> Step<Integer> {
        if self.is_ragged { Err(Stop::Diverged) } else { Ok(Integer(self.len as usize)) }
    }

    /// Confirms that it has an element at `position`. If not, each lane alone will tell whether that is a panic.
    #[inline(always)]
    pub fn check(self, position: Integer) -> Step<()> {
        if position.0 < self.len as usize { Ok(()) } else { Stop::Diverged.raise() }
    }

    /// The position of its last element.
    #[inline(always)]
    pub(super) fn last(self) -> Option<usize> {
        (self.len as usize).checked_sub(1)
    }

    #[inline(always)]
    fn can_scatter(self) -> bool {
        !matches!(self.home, Home::Cells | Home::Matrix | Home::Constants | Home::IntegerPacks | Home::Table)
    }

    #[inline(always)]
    pub(super) fn has_integers(self) -> bool {
        matches!(self.home, Home::IntegerPacks | Home::Integers | Home::NarrowIntegers)
    }

    /// The elements from `start` to `end`, or to its own end.
    #[inline(always)]
    pub fn part(self, start: Integer, end: Option<Integer>) -> Step<Sequence> {
        let last = end.map_or(self.len as usize, |end| end.0);
        if start.0 > last || last > self.len as usize {
            return Stop::Diverged.raise();
        } else if self.home == Home::Matrix {
            return Stop::Failed.raise();
        }
        let len = (last - start.0) as u32;
        Ok(Sequence {
            first: self.first.wrapping_add(start.0 << self.steps[0]),
            second: self.second.wrapping_add(start.0 * usize::from(self.steps[1])),
            len,
            shared: self.shared.min(len),
            cells: self.cells.min(len),
            constants: self.constants.min(len),
            extra: if self.home == Home::Cells { 0 } else { self.extra },
            is_ragged: self.is_ragged && end.is_none(),
            ..self
        })
    }

    /// Whether a vector has to move before it grows.
    #[inline(always)]
    pub fn is_full(self) -> bool {
        self.home != Home::Cells || self.len >= self.extra
    }

    /// The same cells, of which `len` are in use.
    #[inline(always)]
    pub fn resized(self, len: Integer) -> Step<Sequence> {
        let fits = self.home == Home::Cells && len.0 <= self.len.max(self.extra) as usize;
        if fits { Ok(Sequence { len: len.0 as u32, cells: len.0 as u32, ..self }) } else { Stop::Failed.raise() }
    }

    /// These cells as a matrix with so many `columns`.
    #[inline(always)]
    pub(super) fn in_rows(self, columns: usize) -> Sequence {
        Sequence { home: Home::Matrix, len: self.len / columns as u32, cells: 0, extra: columns as u32, ..self }
    }

    /// All cells of a matrix, and the number of its columns.
    #[inline(always)]
    pub(super) fn matrix(self) -> Option<(Sequence, usize)> {
        let len = self.len.wrapping_mul(self.extra);
        let all = Sequence { home: Home::Cells, len, cells: len, extra: 0, ..self };
        (self.home == Home::Matrix).then_some((all, self.extra as usize))
    }

    /// The same, in the last of so many tables.
    #[inline(always)]
    pub(super) fn in_table(self, tables: usize) -> Sequence {
        Sequence { extra: tables as u32, ..self }
    }

    /// The position of its table.
    #[inline(always)]
    pub(super) fn table(self) -> Option<usize> {
        (self.home == Home::Table).then(|| self.extra as usize - 1)
    }
}

impl<M: Mode> Machine<M> {
    /// So many new cells, whose values the caller has to write.
    #[inline(always)]
    pub(super) fn reserve(&mut self, len: usize, state: State) -> Step<Sequence> {
        let (cells, states) = (self.memory.cells.extend(len), self.memory.states.extend(len));
        let (cells, states) = (cells?, states?);
        for at in 0..len {
            // SAFETY: there is room.
            unsafe {
                (&raw mut (*cells.add(at)).adjoint).write(self.unit.all(-0.0));
                states.add(at).write(state);
            }
        }
        Ok(Sequence::new::<M>(Home::Cells, cells.cast(), states.cast(), len as u32))
    }

    /// So many zeros.
    #[inline(always)]
    pub(super) fn zeros(&mut self, len: usize, state: State) -> Step<Sequence> {
        let cells = self.reserve(len, state)?;
        for at in 0..len {
            // SAFETY: there is room.
            unsafe { (&raw mut (*cells.first.cast::<Cell<M>>().add(at)).value).write(self.unit.all(0.0)) };
        }
        Ok(cells)
    }

    /// So many zeros, which may be changed.
    #[inline(always)]
    pub fn allocate(&mut self, len: Integer) -> Step<Sequence> {
        self.zeros(len.0, State::Written)
    }

    /// What each lane adds to its positions in `of`.
    #[inline(always)]
    pub(super) fn offsets(&self, of: Sequence) -> &Integers {
        let own =
            if of.can_scatter() { self.memory.offsets.all().get((of.extra as usize).wrapping_sub(1)) } else { None };
        own.unwrap_or(&Integers([0; LANES]))
    }

    /// The positions in the user's slice of the elements of `of` at `positions`.
    #[inline(always)]
    pub(super) fn in_slice(&self, of: Sequence, positions: Integers) -> Step<Integers> {
        self.unit.integers_add(self.unit.load_integers(self.offsets(of)), positions, Mask::ALL)
    }

    /// [`Sequence::part`] with bounds for each lane of `mask`.
    #[inline(always)]
    pub fn parts(&mut self, of: Sequence, start: Integers, end: Option<Integers>, mask: Mask) -> Step<Sequence> {
        let unit = self.unit;
        if let (Some(end), Home::Shared) = (end, of.home)
            && unit.agreed(start, mask).is_none()
            && let Ok(lens) = unit.integers_sub(end, start, mask)
            && let Some(Integer(len @ ..=LONGEST_COPY)) = unit.agreed(lens, mask)
        {
            let start = unit.up_to(start, (of.len as usize).checked_sub(len), mask)?;
            // SAFETY: each lane's part is within `of`.
            return unsafe { self.copy_parts(of, start, len) };
        }
        unit.0.apart(
            #[inline(always)]
            move || self.divide(of, start, end, mask),
        )
    }

    /// # Safety
    /// The user's slice of reals that `of` is in must have `len` at each of the positions `start`.
    #[inline(always)]
    pub(super) unsafe fn copy_parts(&mut self, of: Sequence, start: Integers, len: usize) -> Step<Sequence> {
        let rows = self.keep(self.unit.addresses(of.first, start, 8))?;
        // SAFETY: the caller's contract.
        unsafe { self.copy_rows(rows, (!of.second.is_null()).then(|| rows.moved(of.first, of.second)), len) }
    }

    /// [`Machine::parts`] without a copy.
    #[inline(always)]
    fn divide(&mut self, of: Sequence, start: Integers, end: Option<Integers>, mask: Mask) -> Step<Sequence> {
        let (unit, whole) = (self.unit, Some(of.len as usize));
        let last = end.unwrap_or(unit.spread(Integer(of.len as usize)));
        if let (Some(start), Some(last)) = (unit.agreed(start, mask), unit.agreed(last, mask)) {
            return of.part(start, end.map(|_| last));
        } else if !of.can_scatter() || (mask & unit.integers_lt(last, start)).any() {
            return Err(Stop::Diverged);
        }
        let lens = unit.integers_sub(unit.up_to(last, whole, mask)?, start, mask)?;
        let len = (0..LANES).filter(|lane| mask.has(*lane)).fold(of.len, |least, lane| least.min(lens.0[lane]));
        self.memory.offsets.push(self.in_slice(of, unit.up_to(start, whole, mask)?)?)?;
        Ok(Sequence {
            home: if of.home == Home::Shared { Home::Scattered } else { of.home },
            len,
            extra: self.memory.offsets.len() as u32,
            shared: 0,
            is_ragged: unit.agreed(lens, mask).is_none() || of.is_ragged && end.is_none(),
            ..of
        })
    }
}
