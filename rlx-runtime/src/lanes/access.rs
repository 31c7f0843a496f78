//! Loads and stores, and their reverses.
//!
//! # Safety argument
//! Each position is tested against the length of its [`Sequence`], whose home says what its pointers lead to. A lane's
//! offset and its length together stay within the user's slice.

use super::input::{Element, Input};
use super::integers::{Integer, Integers};
use super::machine::{Link, Machine};
use super::pack::{LANES, Mask, Pack, Vector};
use super::real::{Arithmetic, Real, real};
use super::sequence::{Cell, Home, Sequence, State};
use super::stop::{Step, Stop};
use crate::scalar::mode::{Mode, carries_tangents, records};

/// What a gather and a scatter of one number count for, in statements.
const GATHER: usize = 4;
const SCATTER: usize = 5;

/// The cell at `position` and its state.
#[inline(always)]
fn cell<'a, M: Mode>(of: Sequence, position: Integer) -> Step<(&'a mut Cell<M>, &'a mut State)> {
    if position.0 >= of.cells as usize {
        return Stop::Failed.raise();
    }
    // SAFETY: see the module's argument. No caller holds two at once.
    Ok(unsafe { (&mut *of.first.cast::<Cell<M>>().add(position.0), &mut *of.second.cast::<State>().add(position.0)) })
}

impl Sequence {
    /// The partial derivative for the user's real at `position`, unless that is a constant.
    #[inline(always)]
    fn partial(self, position: usize) -> Option<*mut f64> {
        if self.second.is_null() { None } else { Some(self.second.cast::<f64>().wrapping_add(position)) }
    }

    /// Where the adjoint of the real at `position` goes, unless the lanes are scattered.
    #[inline(always)]
    pub(super) fn link<M: Mode>(self, position: usize) -> Link {
        match self.home {
            Home::Cells => Link::to(self.first.cast::<Cell<M>>().wrapping_add(position)),
            _ => self.partial(position).map_or(Link::NONE, Link),
        }
    }
}

/// A real of the user's for each lane, at these offsets from the first. All are in bounds.
#[derive(Clone, Copy)]
struct Scattered<'a> {
    first: *const f64,
    partials: Option<*mut f64>,
    offsets: &'a Integers,
    plane: usize,
    to_tangent: usize,
}

impl Scattered<'_> {
    #[inline(always)]
    fn gather<M: Mode>(self, Arithmetic(vector): Arithmetic<M>) -> Real<M> {
        // SAFETY: see the module's argument.
        unsafe {
            real!(
                vector.gather(|lane| self.first.add(self.offsets.0[lane] as usize)),
                match self.partials {
                    Some(partials) =>
                        vector.gather(|lane| partials.add(self.to_tangent + self.offsets.0[lane] as usize)),
                    None => Vector::<M::Isa>::nothing(),
                }
            )
        }
    }

    #[inline(always)]
    fn scatter<M: Mode>(self, adjoint: &Real<M>) {
        let Some(partials) = self.partials else { return };
        for lane in 0..LANES {
            // SAFETY: see the module's argument.
            unsafe {
                let partial = partials.add(self.offsets.0[lane] as usize);
                *partial += adjoint.value.0[lane];
                if const { carries_tangents::<M>() } {
                    *partial.add(self.plane) += adjoint.tangent().0[lane];
                }
            }
        }
    }
}

impl<M: Mode> Machine<M> {
    /// The real at `position`. If the reverse sweep `PINS` it, that can call this again.
    #[inline(always)]
    pub fn load<const PINS: bool>(&mut self, of: Sequence, position: Integer) -> Step<Real<M>> {
        let unit = self.unit;
        if let Some(found) = self.load_at_hand::<PINS>(of, position) {
            return Ok(found);
        }
        core::hint::cold_path();
        of.check(position)?;
        // It may also be a cell that is stale.
        let row = self.row(of, position, GATHER).ok_or(Stop::Failed)?;
        let found = unit.0.apart(
            #[inline(always)]
            move || row.gather(unit),
        );
        Ok(unit.load(&found))
    }

    /// The elements at `position`, which is in bounds, if the lanes are scattered. It counts their `cost`.
    #[inline(always)]
    fn row(&mut self, of: Sequence, Integer(position): Integer, cost: usize) -> Option<Scattered<'_>> {
        self.overhead += cost;
        (of.home == Home::Scattered).then(|| self.scattered(of, position, self.offsets(of)))
    }

    #[inline(always)]
    fn scattered<'a>(&self, of: Sequence, start: usize, offsets: &'a Integers) -> Scattered<'a> {
        let first = of.first.cast::<f64>().wrapping_add(start);
        Scattered { first, partials: of.partial(start), offsets, plane: self.plane, to_tangent: self.to_tangent() }
    }

    /// [`Machine::load`], unless that takes a gather.
    #[inline(always)]
    pub(super) fn load_at_hand<const PINS: bool>(&mut self, of: Sequence, Integer(at): Integer) -> Option<Real<M>> {
        // SAFETY: see the module's argument.
        unsafe {
            if at < of.shared as usize {
                Some(self.broadcast(of.first.cast::<f64>().add(at), of.partial(at)))
            } else if at < of.cells as usize {
                let state = &mut *of.second.cast::<State>().add(at);
                if *state == State::Stale {
                    return None;
                } else if const { PINS && records::<M>() } && *state == State::Written {
                    *state = State::Pinned;
                }
                Some(self.unit.load(&(*of.first.cast::<Cell<M>>().add(at)).value))
            } else if at < of.constants as usize {
                Some(Real::constant(self.unit.0.load(&*of.first.cast::<Pack>().add(at))))
            } else {
                None
            }
        }
    }

    /// The reverse of [`Machine::load`].
    #[inline(always)]
    pub fn send(&mut self, to: Sequence, position: Integer, adjoint: Real<M>) -> Step<()> {
        if position.0 < to.cells as usize {
            cell(to, position)?.0.add_adjoint(self.unit, adjoint);
        } else if let Some(partial) = to.partial(position.0) {
            if position.0 >= to.shared as usize {
                core::hint::cold_path();
                to.check(position)?;
                let (unit, row) = (self.unit, self.row(to, position, SCATTER).ok_or(Stop::Failed)?);
                let adjoint = unit.load(&adjoint);
                unit.0.apart(
                    #[inline(always)]
                    move || row.scatter(&adjoint),
                );
                return Ok(());
            }
            // SAFETY: see the module's argument.
            unsafe { self.add_partial(partial, adjoint) };
        }
        Ok(())
    }

    /// [`Machine::load`] with a position for each lane of `mask`.
    #[inline(always)]
    pub fn gather(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Real<M>> {
        let mut found = Real::nothing();
        self.unit.0.apart(
            #[inline(always)]
            || self.gather_here(of, positions, mask, &mut found),
        )?;
        Ok(self.unit.load(&found))
    }

    #[inline(always)]
    fn gather_here(&mut self, of: Sequence, positions: Integers, mask: Mask, found: &mut Real<M>) -> Step<()> {
        let positions = self.unit.up_to(positions, of.last(), mask)?;
        if of.home != Home::Scattered
            && let Some(position) = self.unit.agreed(positions, Mask::ALL)
        {
            *found = self.load_at_hand::<false>(of, position).ok_or(Stop::Failed)?;
        } else if of.home == Home::Shared
            && let Some(Integer(first)) = self.unit.consecutive(positions)
        {
            self.overhead += 1;
            // SAFETY: see the module's argument.
            let row = |numbers: *mut f64| unsafe { Pack(numbers.add(first).cast::<[f64; LANES]>().read_unaligned()) };
            *found =
                real!(row(of.first.cast()), of.partial(self.to_tangent()).map_or(Vector::<M::Isa>::nothing(), row));
        } else if matches!(of.home, Home::Shared | Home::Scattered) {
            self.overhead += GATHER;
            *found = self.scattered(of, 0, &self.in_slice(of, positions)?).gather(self.unit);
        } else {
            for (lane, position) in positions.0.into_iter().enumerate() {
                let own = self.load_at_hand::<false>(of, Integer(position as usize)).ok_or(Stop::Failed)?;
                *found = self.unit.choose(Mask(1 << lane), own, *found);
            }
        }
        Ok(())
    }

    /// The reverse of [`Machine::gather`].
    #[inline(always)]
    pub fn scatter(&mut self, to: Sequence, positions: Integers, adjoint: Real<M>, mask: Mask) -> Step<()> {
        if to.second.is_null() {
            return Ok(());
        }
        self.unit.0.apart(
            #[inline(always)]
            move || self.scatter_here(to, positions, adjoint, mask),
        )
    }

    #[inline(always)]
    fn scatter_here(&mut self, to: Sequence, positions: Integers, adjoint: Real<M>, mask: Mask) -> Step<()> {
        let positions = self.unit.up_to(positions, to.last(), mask)?;
        if to.home != Home::Scattered
            && let Some(position) = self.unit.agreed(positions, Mask::ALL)
        {
            self.send_to(to.link::<M>(position.0), 0, adjoint);
        } else if to.home == Home::Cells {
            for (lane, position) in positions.0.into_iter().enumerate() {
                cell(to, Integer(position as usize))?
                    .0
                    .add_adjoint(self.unit, self.unit.only(Mask(1 << lane), adjoint));
            }
        } else if to.home == Home::Shared
            && let Some(Integer(first)) = self.unit.consecutive(positions)
        {
            self.overhead += 1;
            // SAFETY: see the module's argument.
            let add = |plane: usize, terms: Pack| unsafe {
                let partials = to.second.cast::<f64>().add(plane + first).cast::<[f64; LANES]>();
                (*partials).iter_mut().zip(terms.0).for_each(|(partial, term)| *partial += term);
            };
            add(0, adjoint.value);
            if const { carries_tangents::<M>() } {
                add(self.plane, *adjoint.tangent());
            }
        } else {
            self.overhead += SCATTER;
            self.scattered(to, 0, &self.in_slice(to, positions)?).scatter(&adjoint);
        }
        Ok(())
    }

    /// Confirms that `of` has elements at the `positions` in the lanes of `mask`.
    #[inline(always)]
    pub fn check(&self, of: Sequence, positions: Integers, mask: Mask) -> Step<()> {
        self.unit.up_to(positions, of.last(), mask).map(drop)
    }

    /// The integers at `position`.
    #[inline(always)]
    pub fn load_integers(&mut self, of: Sequence, position: Integer, mask: Mask) -> Step<Integers> {
        if of.home != Home::IntegerPacks {
            return self.gather_integers(of, self.unit.spread(position), mask);
        }
        of.check(position)?;
        // SAFETY: see the module's argument.
        Ok(self.unit.truncated(self.unit.0.load(unsafe { &*of.first.cast::<Pack>().add(position.0) })))
    }

    /// The integers at `positions`.
    #[inline(always)]
    pub fn gather_integers(&mut self, of: Sequence, positions: Integers, mask: Mask) -> Step<Integers> {
        self.unit.0.apart(
            #[inline(always)]
            move || {
                let positions = self.in_slice(of, self.unit.up_to(positions, of.last(), mask)?)?.0;
                let input = |bytes: usize| Input { first: of.first, element: Element::Integer(bytes as u8), len: None };
                self.unit.collect(|lane| match (of.home, positions[lane] as usize) {
                    // SAFETY: see the module's argument.
                    (Home::IntegerPacks, at) => Some(unsafe { (*of.first.cast::<Pack>().add(at)).0[lane] } as u64),
                    (Home::Integers, at) => input(size_of::<usize>()).integer(at),
                    (Home::NarrowIntegers, at) => input(4).integer(at),
                    _ => None,
                })
            },
        )
    }

    /// Sets the element at `position` in the lanes of `mask`, or `ADDS` to it.
    #[inline(always)]
    pub fn store<const ADDS: bool>(&mut self, to: Sequence, position: Integer, value: Real<M>, mask: Mask) -> Step<()> {
        let (unit, (cell, state)) = (self.unit, cell(to, position)?);
        let old = unit.load(&cell.value);
        self.clock += 1;
        if *state != State::Written {
            if *state == State::Pinned {
                self.memory.times.push(self.clock).and(self.save_real(old))?;
            } else if ADDS || mask != Mask::ALL || *state == State::Fixed {
                return Stop::Diverged.raise();
            }
            *state = State::Written;
        }
        cell.value = unit.choose(mask, if ADDS { unit.add(old, value) } else { value }, old);
        Ok(())
    }

    /// The reverse of [`Machine::store`]. It returns the adjoint of the value.
    #[inline(always)]
    pub fn unstore<const ADDS: bool>(&mut self, to: Sequence, position: Integer, mask: Mask) -> Step<Real<M>> {
        let (unit, (cell, _)) = (self.unit, cell(to, position)?);
        if self.memory.times.all().last() == Some(&self.clock) {
            self.memory.times.pop()?;
            cell.value = self.restore_real()?;
        }
        self.clock -= 1;
        let adjoint = unit.load(&cell.adjoint);
        if !ADDS {
            cell.adjoint = unit.choose(mask, unit.all(-0.0), adjoint);
        }
        Ok(unit.only(mask, adjoint))
    }

    /// Sets an element of a new array.
    #[inline(always)]
    pub(super) fn initialise(&mut self, of: Sequence, position: usize, value: Real<M>) -> Step<()> {
        cell(of, Integer(position))?.0.value = value;
        Ok(())
    }

    /// Its reverse.
    #[inline(always)]
    pub(super) fn adjoint(&self, of: Sequence, position: usize) -> Step<Real<M>> {
        Ok(self.unit.load(&cell(of, Integer(position))?.0.adjoint))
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
        self.unit.0.apart(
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
        self.unit.0.apart(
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
