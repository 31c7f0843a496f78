//! Slices, arrays and vectors of numbers.
//!
//! # Safety argument
//! A sequence is made only here, within the cells, the items or the user's slice, all of which last until the next run.
//! Generated code keeps none for that long.

use core::ptr::null_mut;

use super::input::Element;
use super::integers::{Integer, Integers};
use super::machine::Machine;
use super::pack::{LANES, Mask, Pack};
use super::value::{Step, Stop};
use crate::simd::Isa;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Cell {
    pub(super) value: Pack,
    pub(super) adjoint: Pack,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// A cell of a scratch buffer, which still has what another term left.
    Stale,
    Written,
    /// The reverse sweep will read it, so a store has to keep its value.
    Pinned,
}

/// Where the numbers are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// Reals of the user's that all lanes share.
    Shared,
    Cells,
    /// Packs of reals, without adjoints.
    Item,
    /// Reals of the user's, of which each lane has another part.
    Scattered,
    IntegerItem,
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
    pub(super) item: u32,
    /// Of cells: how many it may grow to. Else one more than the position of its table or the lanes' offsets, or zero.
    extra: u32,
    pub(super) home: Home,
    /// Whether lanes have other lengths, of which `len` is the least.
    is_ragged: bool,
    /// The bytes of an element at `first` as a power of two, and those at `second`.
    steps: [u8; 2],
}

impl Sequence {
    /// One without numbers.
    pub const EMPTY: Sequence = Sequence::new(Home::Cells, null_mut(), null_mut(), 0);

    #[inline(always)]
    pub(super) const fn new(home: Home, first: *mut u8, second: *mut u8, len: u32) -> Sequence {
        let (size, step, [shared, cells, item]) = match home {
            Home::Shared | Home::Scattered => (8, if second.is_null() { 0 } else { 8 }, [len, 0, 0]),
            Home::Cells => (size_of::<Cell>(), 1, [0, len, 0]),
            Home::Item => (size_of::<Pack>(), 0, [0, 0, len]),
            Home::IntegerItem => (size_of::<Pack>(), 0, [0; 3]),
            Home::Integers => (size_of::<usize>(), 0, [0; 3]),
            Home::NarrowIntegers => (4, 0, [0; 3]),
            Home::Table => (1, 0, [0; 3]),
        };
        let steps = [size.ilog2() as u8, step];
        Sequence { first, second, len, shared, cells, item, extra: cells, home, is_ragged: false, steps }
    }

    /// Itself if all lanes share it, in a form that shows this to the optimiser.
    #[inline(always)]
    pub fn if_shared(self) -> Option<Sequence> {
        let known = Sequence { shared: self.len, cells: 0, item: 0, home: Home::Shared, ..self };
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

    #[inline(always)]
    fn can_scatter(self) -> bool {
        !matches!(self.home, Home::Cells | Home::Item | Home::IntegerItem | Home::Table)
    }

    #[inline(always)]
    pub(super) fn has_integers(self) -> bool {
        matches!(self.home, Home::IntegerItem | Home::Integers | Home::NarrowIntegers)
    }

    /// The elements from `start` to `end`, or to its own end.
    #[inline(always)]
    pub fn part(self, start: Integer, end: Option<Integer>) -> Step<Sequence> {
        let last = end.map_or(self.len as usize, |end| end.0);
        if start.0 > last || last > self.len as usize {
            return Stop::Diverged.raise();
        }
        let len = (last - start.0) as u32;
        Ok(Sequence {
            first: self.first.wrapping_add(start.0 << self.steps[0]),
            second: self.second.wrapping_add(start.0 * usize::from(self.steps[1])),
            len,
            shared: self.shared.min(len),
            cells: self.cells.min(len),
            item: self.item.min(len),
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

    /// The numbers of a part of the items.
    pub(super) fn of_items(numbers: &[Pack], element: Element) -> Sequence {
        let home = if matches!(element, Element::Real) { Home::Item } else { Home::IntegerItem };
        Sequence::new(home, numbers.as_ptr().cast_mut().cast(), null_mut(), numbers.len() as u32)
    }
}

impl<I: Isa> Machine<I> {
    /// So many new cells, which `value` fills.
    #[inline(always)]
    pub(super) fn cells(&mut self, len: usize, state: State, value: impl Fn(usize) -> Pack) -> Step<Sequence> {
        let (cells, states) = (self.memory.cells.extend(len), self.memory.states.extend(len));
        let (cells, states) = (cells?, states?);
        for at in 0..len {
            // SAFETY: there is room.
            unsafe {
                (&raw mut (*cells.add(at)).value).write(value(at));
                (&raw mut (*cells.add(at)).adjoint).write(self.vector.all(-0.0));
                states.add(at).write(state);
            }
        }
        Ok(Sequence::new(Home::Cells, cells.cast(), states.cast(), len as u32))
    }

    /// So many zeros.
    #[inline(always)]
    pub fn allocate(&mut self, len: Integer) -> Step<Sequence> {
        let zero = self.vector.all(0.0);
        self.cells(
            len.0,
            State::Written,
            #[inline(always)]
            |_| zero,
        )
    }

    /// An array of these reals.
    #[inline(always)]
    pub fn array<const N: usize>(&mut self, elements: [Pack; N]) -> Step<Sequence> {
        self.cells(
            N,
            State::Written,
            #[inline(always)]
            |at| elements[at],
        )
    }

    /// What each lane adds to its positions in `of`.
    #[inline(always)]
    pub(super) fn offsets(&self, of: Sequence) -> &Integers {
        let own =
            if of.can_scatter() { self.memory.offsets.all().get((of.extra as usize).wrapping_sub(1)) } else { None };
        own.unwrap_or(&Integers([0; LANES]))
    }

    /// [`Sequence::part`] with bounds for each lane of `mask`.
    #[inline(always)]
    pub fn parts(&mut self, of: Sequence, start: Integers, end: Option<Integers>, mask: Mask) -> Step<Sequence> {
        self.vector.apart(
            #[inline(always)]
            move || self.divide(of, start, end, mask),
        )
    }

    #[inline(always)]
    fn divide(&mut self, of: Sequence, start: Integers, end: Option<Integers>, mask: Mask) -> Step<Sequence> {
        if !of.can_scatter() {
            return of.part(start.common(mask)?, end.map(|end| end.common(mask)).transpose()?);
        }
        let last = end.unwrap_or(Integer(of.len as usize).spread());
        let (start, last) = (start.like_first(mask), last.like_first(mask).below(of.len as usize + 1, Mask::ALL)?);
        let lens = last.sub(start, Mask::ALL).or(Err(Stop::Diverged))?.0;
        let (least, most) = lens.into_iter().fold((u32::MAX, 0), |(least, most), len| (least.min(len), most.max(len)));
        let offsets = self.offsets(of).add(start, Mask::ALL)?;
        self.memory.offsets.push(offsets)?;
        Ok(Sequence {
            home: if of.home == Home::Shared { Home::Scattered } else { of.home },
            len: least,
            extra: self.memory.offsets.len() as u32,
            shared: 0,
            is_ragged: most != least || of.is_ragged && end.is_none(),
            ..of
        })
    }
}
