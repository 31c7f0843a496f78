//! Loads and stores, and their reverses.
//!
//! # Safety argument
//! Each position is tested against the length of its [`Sequence`], whose home says what its pointers lead to. A lane's
//! offset and its length together stay within the user's slice.

use super::input::{Element, Input};
use super::integers::{Integer, Integers};
use super::machine::Machine;
use super::pack::{LANES, Mask, Pack};
use super::sequence::{Cell, Home, Sequence, State};
use super::value::{Step, Stop};
use crate::simd::Isa;

/// The cell at `position` and its state.
#[inline(always)]
fn cell<'a>(of: Sequence, position: Integer) -> Step<(&'a mut Cell, &'a mut State)> {
    if position.0 >= of.cells as usize {
        return Stop::Failed.raise();
    }
    // SAFETY: see the module's argument. No caller holds two at once.
    Ok(unsafe { (&mut *of.first.cast::<Cell>().add(position.0), &mut *of.second.cast::<State>().add(position.0)) })
}

impl<I: Isa> Machine<I> {
    /// The real at `position`. If the reverse sweep `PINS` it, that can call this again.
    #[inline(always)]
    pub fn load<const PINS: bool>(&mut self, of: Sequence, position: Integer) -> Step<Pack> {
        if position.0 < of.shared as usize {
            // SAFETY: see the module's argument.
            Ok(self.vector.all(unsafe { of.first.cast::<f64>().add(position.0).read_unaligned() }))
        } else if position.0 < of.cells as usize {
            let (cell, state) = cell(of, position)?;
            if *state == State::Stale {
                return Stop::Failed.raise();
            } else if PINS {
                *state = State::Pinned;
            }
            Ok(self.vector.load(&cell.value))
        } else if position.0 < of.item as usize {
            // SAFETY: see the module's argument.
            Ok(self.vector.load(unsafe { &*of.first.cast::<Pack>().add(position.0) }))
        } else if of.home == Home::Scattered && position.0 < of.len as usize {
            core::hint::cold_path();
            self.gathers += 1;
            // SAFETY: see the module's argument.
            Ok(self
                .vector
                .load(&unsafe { self.vector.gather(of.first.cast::<f64>().add(position.0), self.offsets(of)) }))
        } else {
            Stop::Diverged.raise()
        }
    }

    /// The reverse of [`Machine::load`].
    #[inline(always)]
    pub fn send(&mut self, to: Sequence, position: Integer, adjoint: Pack) -> Step<()> {
        let partial = to.second.cast::<f64>().wrapping_add(position.0);
        if position.0 < to.cells as usize {
            let own = &mut cell(to, position)?.0.adjoint;
            *own = self.vector.add(*own, adjoint);
        } else if to.second.is_null() {
        } else if position.0 < to.shared as usize {
            // SAFETY: see the module's argument.
            unsafe { *partial += self.vector.total(adjoint) };
        } else {
            core::hint::cold_path();
            to.check(position)?;
            self.gathers += 1;
            // SAFETY: see the module's argument.
            unsafe { scatter(partial, self.offsets(to), &self.vector.load(&adjoint)) };
        }
        Ok(())
    }

    /// [`Machine::load`] with a position for each lane of `mask`.
    #[inline(always)]
    pub fn gather(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Pack> {
        let (positions, mut found) = (positions.below(of.len as usize, mask)?, Pack::NOTHING);
        if matches!(of.home, Home::Shared | Home::Scattered) {
            self.gathers += 1;
            // SAFETY: see the module's argument.
            return Ok(unsafe { self.vector.gather(of.first.cast(), &self.offsets(of).add(positions, Mask::ALL)?) });
        }
        for lane in (0..LANES).filter(|&lane| mask.has(lane)) {
            found.0[lane] = self.load::<false>(of, Integer(positions.0[lane] as usize))?.0[lane];
        }
        Ok(found)
    }

    /// The reverse of [`Machine::gather`].
    #[inline(always)]
    pub fn scatter(&mut self, to: Sequence, positions: Integers, adjoint: Pack, mask: Mask) -> Step<()> {
        let positions = positions.below(to.len as usize, mask)?;
        if to.home == Home::Cells {
            for lane in 0..LANES {
                cell(to, Integer(positions.0[lane] as usize))?.0.adjoint.0[lane] += adjoint.0[lane];
            }
        } else if !to.second.is_null() {
            self.gathers += 1;
            // SAFETY: see the module's argument.
            unsafe { scatter(to.second.cast(), &self.offsets(to).add(positions, Mask::ALL)?, &adjoint) };
        }
        Ok(())
    }

    /// The integers at `positions`.
    #[inline(always)]
    pub fn gather_integers(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Integers> {
        let (positions, mut found) =
            (self.offsets(of).add(positions.below(of.len as usize, mask)?, Mask::ALL)?, Pack::NOTHING);
        let input = |bytes: usize| Input { first: of.first, element: Element::Integer(bytes as u8), len: None };
        for (lane, position) in positions.0.into_iter().enumerate() {
            let number = match of.home {
                // SAFETY: see the module's argument.
                Home::IntegerItem => Some(unsafe { (*of.first.cast::<Pack>().add(position as usize)).0[lane] }),
                Home::Integers => input(size_of::<usize>()).number(position as usize),
                Home::NarrowIntegers => input(4).number(position as usize),
                _ => None,
            };
            found.0[lane] = number.ok_or(Stop::Failed)?;
        }
        Ok(Integers::of_whole(found))
    }

    /// Sets the element at `position` in the lanes of `mask`, or `ADDS` to it.
    #[inline(always)]
    pub fn store<const ADDS: bool>(&mut self, to: Sequence, position: Integer, value: Pack, mask: Mask) -> Step<()> {
        let (vector, (cell, state)) = (self.vector, cell(to, position)?);
        let old = vector.load(&cell.value);
        self.clock += 1;
        if *state != State::Written {
            if *state == State::Pinned {
                self.memory.times.push(self.clock).and(self.memory.overwritten.push(old))?;
            } else if ADDS || mask != Mask::ALL {
                return Stop::Diverged.raise();
            }
            *state = State::Written;
        }
        cell.value = vector.choose(mask, if ADDS { vector.add(old, value) } else { value }, old);
        Ok(())
    }

    /// The reverse of [`Machine::store`]. It returns the adjoint of the value.
    #[inline(always)]
    pub fn unstore<const ADDS: bool>(&mut self, to: Sequence, position: Integer, mask: Mask) -> Step<Pack> {
        let (vector, (cell, _)) = (self.vector, cell(to, position)?);
        if self.memory.times.all().last() == Some(&self.clock) {
            cell.value = self.memory.times.pop().and(self.memory.overwritten.pop())?;
        }
        self.clock -= 1;
        let adjoint = vector.load(&cell.adjoint);
        if !ADDS {
            cell.adjoint = vector.choose(mask, vector.all(-0.0), adjoint);
        }
        Ok(vector.only(mask, adjoint))
    }

    /// The adjoint of an element of a new array.
    #[inline(always)]
    pub fn adjoint(&self, of: Sequence, position: usize) -> Step<Pack> {
        cell(of, Integer(position)).map(
            #[inline(always)]
            |(cell, _)| self.vector.load(&cell.adjoint),
        )
    }

    /// Cells with the numbers of `from`, and with room for `capacity`. Integers never change, and so need no copy.
    #[inline(always)]
    pub fn duplicate(&mut self, from: Sequence, capacity: Integer) -> Step<Sequence> {
        if from.has_integers() {
            return Ok(from);
        }
        let to = self.allocate(capacity)?.resized(from.len()?)?;
        self.copy(to, from, Mask::ALL).map(|()| to)
    }

    /// The reverse of [`Machine::duplicate`].
    #[inline(always)]
    pub fn unduplicate(&mut self, to: Sequence, from: Sequence, mask: Mask) -> Step<()> {
        if to.has_integers() { Ok(()) } else { self.uncopy(to, from, mask) }
    }

    /// Copies all numbers, in the lanes of `mask`.
    #[inline(always)]
    pub fn copy(&mut self, to: Sequence, from: Sequence, mask: Mask) -> Step<()> {
        if to.len()?.0 != from.len()?.0 {
            return Stop::Failed.raise();
        }
        self.vector.apart(
            #[inline(always)]
            move || {
                for position in 0..to.len as usize {
                    let value = self.load::<false>(from, Integer(position))?;
                    self.store::<false>(to, Integer(position), value, mask)?;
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
            move || {
                for position in (0..to.len as usize).rev() {
                    let adjoint = self.unstore::<false>(to, Integer(position), mask)?;
                    self.send(from, Integer(position), adjoint)?;
                }
                Ok(())
            },
        )
    }
}

/// # Safety
/// There must be a partial derivative at each of the `offsets` from `first`.
#[inline(never)]
unsafe fn scatter(first: *mut f64, offsets: &Integers, adjoint: &Pack) {
    for lane in 0..LANES {
        // SAFETY: the caller's contract.
        unsafe { *first.add(offsets.0[lane] as usize) += adjoint.0[lane] };
    }
}
