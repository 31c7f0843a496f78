//! Slices, arrays and vectors of numbers.
//!
//! The reverse sweep reads them again. So a cell that it will read is *pinned*, and a store to that keeps the old value.
//!
//! # Safety argument
//! A sequence is made only here, within the cells or the user's slice, and each position is tested against its length.
//! Cells last until the next block, and generated code keeps no sequence for that long.

use super::input::{Element, Input};
use super::integers::{Integer, Integers, LARGEST};
use super::machine::{Machine, make_room, push};
use super::pack::{LANES, Mask, Pack};
use super::value::{Step, Stop, Value};
use crate::simd::Isa;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) value: Pack,
    adjoint: Pack,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// A cell of a scratch buffer, which still has what another term left.
    Stale,
    Written,
    Pinned,
}

/// What the store at this `time` found in a pinned cell.
pub(super) struct Overwritten {
    value: Pack,
    time: usize,
}

/// Where the numbers are.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
enum Home {
    Cells,
    /// Those of an item, which have no adjoints.
    Item,
    IntegerItem,
    /// In a slice of the user's that all lanes share.
    Active,
    Constant,
    /// The same with `usize` or `u32`.
    Integers,
    NarrowIntegers,
}

/// Numbers in a row. All lanes have the same length, unless it is ragged.
#[derive(Clone, Copy)]
pub struct Sequence {
    home: Home,
    /// Whether lanes have other lengths, of which `len` is the least.
    is_ragged: bool,
    len: u32,
    /// Its first cell or, if it is active, its first partial derivative.
    start: u32,
    /// Of cells: how many it may grow to. Otherwise: one more than the position of the offsets that each lane adds, or zero.
    extra: u32,
    first: *const u8,
}

impl Sequence {
    /// One without numbers.
    pub const EMPTY: Sequence =
        Sequence { home: Home::Cells, is_ragged: false, len: 0, start: 0, extra: 0, first: core::ptr::null() };

    /// Its length.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(self) -> Step<Integer> {
        if self.is_ragged { Err(Stop::Diverged) } else { Ok(Integer(self.len as usize)) }
    }

    #[inline(always)]
    fn beyond(self) -> Stop {
        if self.is_ragged { Stop::Diverged } else { Stop::Failed }
    }

    /// Confirms that it has an element at `position`.
    #[inline(always)]
    pub fn check(self, position: Integer) -> Step<()> {
        if position.0 < self.len as usize { Ok(()) } else { Err(self.beyond()) }
    }

    #[inline(always)]
    fn is_in_cells(self) -> bool {
        matches!(self.home, Home::Cells | Home::Item | Home::IntegerItem)
    }

    #[inline(always)]
    fn input(self) -> Input {
        let element = match self.home {
            Home::Integers => Element::Integer(size_of::<usize>() as u8),
            Home::NarrowIntegers => Element::Integer(4),
            _ => Element::Real,
        };
        Input { first: self.first, element: Some(element), len: None }
    }

    /// The elements from `start` to `end`, or to its own end.
    #[inline(always)]
    pub fn part(self, start: Integer, end: Option<Integer>) -> Step<Sequence> {
        let last = end.map_or(self.len as usize, |end| end.0);
        if start.0 > last || last > self.len as usize {
            return Err(self.beyond());
        }
        let size = if self.home == Home::NarrowIntegers { 4 } else if self.home == Home::Integers { size_of::<usize>() } else { 8 };
        Ok(Sequence {
            is_ragged: self.is_ragged && end.is_none(),
            len: (last - start.0) as u32,
            start: self.start.wrapping_add(start.0 as u32),
            extra: if self.is_in_cells() { 0 } else { self.extra },
            first: self.first.wrapping_add(size * start.0),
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
        if fits { Ok(Sequence { len: len.0 as u32, ..self }) } else { Err(Stop::Failed) }
    }

    /// The user's numbers. If they are active, their `partials` start there.
    #[inline(always)]
    pub(super) fn shared(input: Input, len: usize, partials: Option<usize>) -> Option<Sequence> {
        let home = match input.element? {
            Element::Real if partials.is_some() => Home::Active,
            Element::Real => Home::Constant,
            Element::Integer(4) if size_of::<usize>() != 4 => Home::NarrowIntegers,
            _ => Home::Integers,
        };
        let start = u32::try_from(partials.unwrap_or(0)).ok()?;
        (len <= LARGEST).then_some(Sequence { home, len: len as u32, start, first: input.first, ..Sequence::EMPTY })
    }

    /// Cells that hold items.
    pub(super) fn of_item(start: usize, len: usize, element: Element) -> Sequence {
        let home = if element == Element::Real { Home::Item } else { Home::IntegerItem };
        Sequence { home, len: len as u32, start: start as u32, ..Sequence::EMPTY }
    }
}

impl<I: Isa> Machine<I> {
    /// A constant of the user's.
    #[inline(always)]
    pub fn constant<T>(&self, constant: &T) -> Value {
        self.shared(Input::of(constant), None)
    }

    /// A captured variable, whose partial derivatives start at `partials`.
    #[inline(always)]
    pub(super) fn shared(&self, input: Input, partials: Option<usize>) -> Value {
        let value = match (input.element, input.len) {
            (_, Some(len)) => Sequence::shared(input, len, partials).map(Value::Sequence),
            (Some(Element::Real), _) => input.number(0).map(|real| Value::Real(self.vector.all(real))),
            (Some(Element::Truth), _) => input.number(0).map(|truth| Value::Truth(Mask::of(truth != 0.0))),
            _ => input.number(0).map(|whole| Value::Integer(Integer(whole as usize))),
        };
        value.unwrap_or(Value::Other)
    }

    /// New cells, with zeros.
    #[inline(always)]
    pub fn allocate(&mut self, len: Integer) -> Step<Sequence> {
        let (cells, states) = (&mut self.memory.cells, &mut self.memory.states);
        make_room(cells, len.0).and(make_room(states, len.0))?;
        let start = cells.len();
        // SAFETY: there is room, and each element is written first.
        unsafe {
            for at in start..start + len.0 {
                cells.as_mut_ptr().add(at).write(Cell { value: Pack::NOTHING, adjoint: Pack::NOTHING });
                states.as_mut_ptr().add(at).write(State::Written);
            }
            cells.set_len(start + len.0);
            states.set_len(start + len.0);
        }
        Ok(Sequence { len: len.0 as u32, start: start as u32, extra: len.0 as u32, ..Sequence::EMPTY })
    }

    #[inline(always)]
    fn cell(&mut self, of: Sequence, position: usize) -> (&mut Cell, &mut State) {
        let at = of.start as usize + position;
        debug_assert!(of.is_in_cells() && position < of.len as usize && at < self.memory.cells.len());
        // SAFETY: see the module's argument.
        unsafe { (self.memory.cells.get_unchecked_mut(at), self.memory.states.get_unchecked_mut(at)) }
    }

    /// Where each lane finds its element at `positions` among the user's numbers.
    #[inline(always)]
    fn addresses(&self, of: Sequence, positions: Integers) -> [usize; LANES] {
        let offsets = if of.extra == 0 { Integer(0).spread() } else { self.memory.offsets[of.extra as usize - 1] };
        core::array::from_fn(|lane| offsets.0[lane] as usize + positions.0[lane] as usize)
    }

    /// [`Sequence::part`] with bounds for each lane of `mask`.
    #[inline(always)]
    pub fn parts(&mut self, of: Sequence, start: Integers, end: Option<Integers>, mask: Mask) -> Step<Sequence> {
        if of.is_in_cells() {
            return of.part(start.common(mask)?, end.map(|end| end.common(mask)).transpose()?);
        }
        let (last, first) = (end.unwrap_or(Integer(of.len as usize).spread()), mask.0.trailing_zeros() as usize % LANES);
        let like_first = |all: Integers| if mask == Mask::ALL { all } else { all.or(mask, Integers([all.0[first]; LANES])) };
        let (start, last) = (like_first(start), like_first(last).below(of.len as usize + 1, Mask::ALL).map_err(|_| of.beyond())?);
        let lens = last.sub(start, Mask::ALL).map_err(|_| of.beyond())?.0;
        let len = lens.into_iter().fold(u32::MAX, u32::min);
        let offsets = Integers(self.addresses(of, start).map(|offset| offset as u32));
        push(&mut self.memory.offsets, offsets)?;
        let is_ragged = of.is_ragged && end.is_none() || lens != [len; LANES];
        Ok(Sequence { is_ragged, len, extra: self.memory.offsets.len() as u32, ..of })
    }

    /// The real at `position`. If the reverse sweep `PINS` it, that can call this again.
    #[inline(always)]
    pub fn load<const PINS: bool>(&mut self, of: Sequence, position: Integer) -> Step<Pack> {
        of.check(position)?;
        match of.home {
            Home::Cells | Home::Item => {
                let (cell, state) = self.cell(of, position.0);
                match *state {
                    State::Stale => return Err(Stop::Failed),
                    State::Written if PINS => *state = State::Pinned,
                    _ => {}
                }
                Ok(cell.value)
            }
            Home::Active | Home::Constant if of.extra == 0 => {
                of.input().number(position.0).map(|real| self.vector.all(real)).ok_or(Stop::Failed)
            }
            _ => self.gather_apart(of, position.spread()),
        }
    }

    #[inline(always)]
    fn gather_apart(&mut self, of: Sequence, positions: Integers) -> Step<Pack> {
        #[inline(never)]
        fn gather(first: *const u8, addresses: [usize; LANES]) -> Pack {
            let input = Input { first, element: Some(Element::Real), len: None };
            Pack(addresses.map(|at| input.number(at).unwrap_or_default()))
        }
        if matches!(of.home, Home::Active | Home::Constant) { Ok(gather(of.first, self.addresses(of, positions))) } else { Err(Stop::Failed) }
    }

    /// [`Machine::load`] with a position for each lane of `mask`.
    #[inline(always)]
    pub fn gather(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Pack> {
        let positions = positions.below(of.len as usize, mask).map_err(|_| of.beyond())?;
        if !of.is_in_cells() {
            return self.gather_apart(of, positions);
        }
        let mut found = Pack::NOTHING;
        for lane in (0..LANES).filter(|&lane| mask.has(lane)) {
            found.0[lane] = self.load::<false>(of, Integer(positions.0[lane] as usize))?.0[lane];
        }
        Ok(found)
    }

    /// The integers at `positions`.
    #[inline(always)]
    pub fn gather_integers(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Integers> {
        let (positions, mut found) = (positions.below(of.len as usize, mask).map_err(|_| of.beyond())?, Pack::NOTHING);
        for lane in 0..LANES {
            found.0[lane] = match of.home {
                Home::IntegerItem => self.cell(of, positions.0[lane] as usize).0.value.0[lane],
                Home::Integers | Home::NarrowIntegers => {
                    of.input().number(self.addresses(of, positions)[lane]).ok_or(Stop::Failed)?
                }
                _ => return Err(Stop::Failed),
            };
        }
        Ok(Integers::of_whole(found))
    }

    /// The reverse of [`Machine::load`].
    #[inline(always)]
    pub fn send(&mut self, to: Sequence, position: Integer, adjoint: Pack) -> Step<()> {
        to.check(position)?;
        let vector = self.vector;
        match to.home {
            Home::Cells => {
                let cell = self.cell(to, position.0).0;
                cell.adjoint = vector.add(cell.adjoint, adjoint);
            }
            Home::Active if to.extra == 0 => self.add_partial(to.start as usize + position.0, vector.total(adjoint)),
            Home::Active => self.scatter_apart(to, position.spread(), adjoint),
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn scatter_apart(&mut self, to: Sequence, positions: Integers, adjoint: Pack) {
        #[inline(never)]
        fn scatter(partials: *mut f64, addresses: [usize; LANES], adjoint: Pack) {
            for lane in 0..LANES {
                // SAFETY: an active sequence has a partial derivative for each of the user's numbers.
                unsafe { *partials.add(addresses[lane]) += adjoint.0[lane] };
            }
        }
        scatter(self.partials.wrapping_add(to.start as usize), self.addresses(to, positions), adjoint);
    }

    /// The reverse of [`Machine::gather`].
    #[inline(always)]
    pub fn scatter(&mut self, to: Sequence, positions: Integers, adjoint: Pack, mask: Mask) -> Step<()> {
        let positions = positions.below(to.len as usize, mask)?;
        match to.home {
            Home::Active => self.scatter_apart(to, positions, adjoint),
            Home::Cells => {
                (0..LANES).for_each(|lane| self.cell(to, positions.0[lane] as usize).0.adjoint.0[lane] += adjoint.0[lane])
            }
            _ => {}
        }
        Ok(())
    }

    /// Sets the element at `position` in the lanes of `mask`, or `ADDS` to it.
    #[inline(always)]
    pub fn store<const ADDS: bool>(&mut self, to: Sequence, position: Integer, value: Pack, mask: Mask) -> Step<()> {
        to.check(position)?;
        if to.home != Home::Cells {
            return Err(Stop::Failed);
        }
        self.clock += 1;
        let (vector, time) = (self.vector, self.clock);
        let (&mut Cell { value: old, .. }, &mut state) = self.cell(to, position.0);
        match state {
            State::Stale if ADDS => return Err(Stop::Failed),
            State::Stale if mask != Mask::ALL => return Err(Stop::Diverged),
            State::Pinned => push(&mut self.memory.overwritten, Overwritten { value: old, time })?,
            _ => {}
        }
        let (cell, state) = self.cell(to, position.0);
        (cell.value, *state) = (vector.choose(mask, if ADDS { vector.add(old, value) } else { value }, old), State::Written);
        Ok(())
    }

    /// The reverse of [`Machine::store`]. It returns the adjoint of the value.
    #[inline(always)]
    pub fn unstore<const ADDS: bool>(&mut self, to: Sequence, position: Integer, mask: Mask) -> Step<Pack> {
        to.check(position)?;
        let (vector, time) = (self.vector, self.clock);
        self.clock -= 1;
        if let Some(Overwritten { value, .. }) = self.memory.overwritten.pop_if(|last| last.time == time) {
            self.cell(to, position.0).0.value = value;
        }
        let cell = self.cell(to, position.0).0;
        let adjoint = cell.adjoint;
        if !ADDS {
            cell.adjoint = vector.only(!mask, adjoint);
        }
        Ok(vector.only(mask, adjoint))
    }

    /// Cells with the numbers of `from`, and with room for `capacity`. Integers never change, and so need no copy.
    #[inline(always)]
    pub fn duplicate(&mut self, from: Sequence, capacity: Integer) -> Step<Sequence> {
        if matches!(from.home, Home::IntegerItem | Home::Integers | Home::NarrowIntegers) {
            return Ok(from);
        }
        let to = self.allocate(capacity)?.resized(from.len()?)?;
        self.copy(to, from, Mask::ALL).map(|()| to)
    }

    /// The reverse of [`Machine::duplicate`].
    #[inline(always)]
    pub fn unduplicate(&mut self, to: Sequence, from: Sequence, mask: Mask) -> Step<()> {
        if to.home == Home::Cells { self.uncopy(to, from, mask) } else { Ok(()) }
    }

    /// Copies all numbers, in the lanes of `mask`.
    #[inline(always)]
    pub fn copy(&mut self, to: Sequence, from: Sequence, mask: Mask) -> Step<()> {
        if to.len()?.0 != from.len()?.0 {
            return Err(Stop::Failed);
        }
        self.vector.apart(
            #[inline(always)]
            || {
                for position in (0..to.len as usize).map(Integer) {
                    let value = self.load::<false>(from, position)?;
                    self.store::<false>(to, position, value, mask)?;
                }
                Ok(())
            },
        )
    }

    /// The reverse of [`Machine::copy`].
    #[inline(always)]
    pub fn uncopy(&mut self, to: Sequence, from: Sequence, mask: Mask) -> Step<()> {
        self.vector.apart(
            #[inline(always)]
            || {
                for position in (0..to.len as usize).rev().map(Integer) {
                    let adjoint = self.unstore::<false>(to, position, mask)?;
                    self.send(from, position, adjoint)?;
                }
                Ok(())
            },
        )
    }
}
