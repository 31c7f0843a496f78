//! Runs the items of a loop through its lanes, a block at a time.

use super::attach::Outcome;
use super::input::{Element, Input};
use super::integers::{Integer, Integers, LARGEST};
use super::machine::{Buffers, Machine};
use super::pack::{LANES, Mask, Pack, Vector};
use super::sequence::{Sequence, State};
use super::value::{Step, Stop, Value};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::simd::Isa;

/// A sum with fewer items than this for each active number would spend its time on their partial derivatives.
const NUMBERS_FOR_EACH_ITEM: usize = 256;
/// The lanes give up once they are emptier than this on average.
const FEWEST_ITEMS_FOR_EACH_RUN: usize = LANES / 2;
const SPARE_RUNS: usize = LANES + 2;

/// Whether sums get lanes in mode `M`: for a gradient, unless the level is an x86 processor's last resort.
#[inline(always)]
const fn uses_lanes<M: Mode>() -> bool {
    records::<M>() && !carries_tangents::<M>() && (<M::Isa as Isa>::BITS > 128 || !cfg!(target_arch = "x86_64"))
}

/// The body of a loop: both sweeps for one block of items.
type Terms<'a, I> = &'a dyn Fn(&mut Machine<I>) -> Step<()>;

/// Takes the items of a loop.
pub struct Feed<'a, I, const PARTS: usize> {
    machine: Machine<I>,
    terms: Terms<'a, I>,
    /// Each with where its partial derivatives start, and whether it is scratch.
    captures: &'a [(Input, Option<usize>, bool)],
    /// The parts of the first item of the block. Only their shapes are still valid.
    shapes: [Input; PARTS],
    /// The lanes that have an item.
    filled: usize,
    items: usize,
    runs: usize,
    total: f64,
    has_failed: bool,
}

/// Adds the terms for so many `items` to `total`, and finds its partial derivatives, or else does nothing.
///
/// Each of the `captures` comes with its [`role`](super::role), and whether it is scratch. `feed` goes through the items.
#[inline(always)]
pub fn sum<M: Mode, const CAPTURES: usize, const PARTS: usize>(
    tape: Tape<M>,
    (total, items): (Input, usize),
    captures: [(Input, u8, bool); CAPTURES],
    terms: impl Fn(&mut Machine<M::Isa>) -> Step<()>,
    mut feed: impl FnMut(&mut Feed<M::Isa, PARTS>),
) -> Outcome<CAPTURES> {
    if const { uses_lanes::<M>() } {
        if items >= LANES {
            return run(tape, (total, items), captures, &terms, &mut feed);
        }
    }
    Outcome::NONE
}

#[inline(never)]
fn run<M: Mode, const CAPTURES: usize, const PARTS: usize>(
    tape: Tape<M>,
    (total, items): (Input, usize),
    captures: [(Input, u8, bool); CAPTURES],
    terms: Terms<M::Isa>,
    feed: &mut dyn FnMut(&mut Feed<M::Isa, PARTS>),
) -> Outcome<CAPTURES> {
    let are_known = captures.iter().all(|(input, role, _)| input.element.is_some() && *role < 2);
    let (mut starts, mut numbers) = ([0; CAPTURES], 0);
    let captures: [_; CAPTURES] = core::array::from_fn(|at| {
        let (input, role, is_scratch) = captures[at];
        let start = (role == 1).then_some(numbers);
        numbers += start.map_or(0, |_| input.len.unwrap_or(1));
        starts[at] = numbers as u32;
        (input, start, is_scratch)
    });
    let pays = numbers <= items.saturating_mul(NUMBERS_FOR_EACH_ITEM).min(LARGEST);
    let is_total = total.element == Some(Element::Real) && total.len.is_none();
    // A run that is traced is compared with one in another mode.
    if !pays || !is_total || tape.is_tracing() || !are_known {
        return Outcome::NONE;
    }
    let partials = tape.reserve::<f64>(numbers);
    // SAFETY: the arena has just handed out room for these numbers.
    (0..numbers).for_each(|at| unsafe { partials.add(at).write(-0.0) });
    let memory = tape.exchange_spare(Buffers::default());
    let machine = Machine { vector: Vector::of(tape), memory, clock: 0, partials, seed: Pack::NOTHING };
    let (shapes, total) = ([total; PARTS], total.number(0).unwrap_or_default());
    let mut lanes =
        Feed { machine, terms, captures: &captures, shapes, filled: 0, items: 0, runs: 0, total, has_failed: false };
    feed(&mut lanes);
    let total = lanes.finish(numbers);
    tape.exchange_spare(lanes.machine.memory);
    total.map_or(Outcome::NONE, |total| Outcome::new(total, partials, starts))
}

impl<I: Isa, const PARTS: usize> Feed<'_, I, PARTS> {
    /// Takes the parts of the next item, and tells whether to go on.
    #[inline(never)]
    pub fn item(&mut self, parts: [Input; PARTS]) -> bool {
        self.has_failed = self.take(parts).is_err();
        !self.has_failed
    }

    fn take(&mut self, parts: [Input; PARTS]) -> Step<()> {
        if self.filled == LANES || parts.iter().zip(&self.shapes).any(|(part, shape)| part.len != shape.len) {
            self.flush()?;
        }
        if self.filled == 0 {
            self.shapes = parts;
            self.machine.rewind(0);
            self.machine.allocate(Integer(self.item_cells()))?;
            self.machine.memory.states.fill(State::Pinned);
        }
        let (mut cells, lane) = (&mut self.machine.memory.cells[..], self.filled % LANES);
        for part in parts {
            let own = cells.split_off_mut(..part.len.unwrap_or(1)).ok_or(Stop::Failed)?;
            for (position, cell) in own.iter_mut().enumerate() {
                cell.value.0[lane] = part.number(position).ok_or(Stop::Failed)?;
            }
        }
        self.filled += 1;
        Ok(())
    }

    fn item_cells(&self) -> usize {
        self.shapes.iter().map(|part| part.len.unwrap_or(1)).fold(0, usize::saturating_add)
    }

    /// Runs the items that it has. If they diverge, each gets all lanes in turn.
    fn flush(&mut self) -> Step<()> {
        let (filled, cells) = (core::mem::take(&mut self.filled), self.item_cells());
        if filled == 0 {
            return Ok(());
        }
        self.items += filled;
        if filled < LANES {
            for cell in &mut self.machine.memory.cells[..cells] {
                let first = cell.value.0[0];
                cell.value.0[filled..].fill(first);
            }
        }
        match self.run(0, filled) {
            Err(Stop::Diverged) => (0..filled).try_for_each(|lane| {
                self.machine.rewind(cells);
                self.machine.allocate(Integer(cells))?;
                let (all, own) = self.machine.memory.cells.split_at_mut(cells);
                own.iter_mut().zip(all).for_each(|(own, all)| own.value.0.fill(all.value.0[lane]));
                self.machine.memory.states.fill(State::Pinned);
                self.run(cells, 1)
            }),
            other => other,
        }
    }

    /// Runs both sweeps on the items in the cells from `start`, of which so many lanes `count`.
    fn run(&mut self, mut start: usize, count: usize) -> Step<()> {
        self.runs += 1;
        if self.runs > SPARE_RUNS + self.items / FEWEST_ITEMS_FOR_EACH_RUN {
            return Err(Stop::Failed);
        }
        let machine = &mut self.machine;
        machine.memory.inputs.clear();
        for &(input, partials, is_scratch) in self.captures {
            let value = match input.len.filter(|_| is_scratch && input.element == Some(Element::Real)) {
                Some(len) => {
                    let (before, buffer) = (machine.memory.states.len(), machine.allocate(Integer(len))?);
                    machine.memory.states[before..].fill(State::Stale);
                    Value::Sequence(buffer)
                }
                None => machine.vector.apart(|| machine.shared(input, partials)),
            };
            machine.memory.inputs.push((value, partials));
        }
        for part in &self.shapes {
            let number = || machine.memory.cells[start].value;
            let value = match (part.element.ok_or(Stop::Failed)?, part.len) {
                (element, Some(len)) => Value::Sequence(Sequence::of_item(start, len, element)),
                (Element::Real, _) => Value::Real(number()),
                (Element::Truth, _) => Value::Truth(Mask::from_fn(|lane| number().0[lane] != 0.0)),
                (Element::Integer(_), _) => Value::Integers(Integers::of_whole(number())),
            };
            machine.memory.inputs.push((value, None));
            start += part.len.unwrap_or(1);
        }
        machine.seed = Pack(core::array::from_fn(|lane| if lane < count { 1.0 } else { 0.0 }));
        (self.terms)(machine)?;
        for lane in 0..count {
            self.total = machine.memory.terms.iter().fold(self.total, |total, terms| total + terms.0[lane]);
        }
        Ok(())
    }

    /// The total, unless a product that needed its guard has left a NaN among so many partial derivatives.
    fn finish(&mut self, numbers: usize) -> Option<f64> {
        (!self.has_failed && self.flush().is_ok()).then_some(())?;
        // SAFETY: `sum` has made and filled them.
        let partials = unsafe { core::slice::from_raw_parts(self.machine.partials, numbers) };
        (!partials.iter().fold(false, |any, partial| any | partial.is_nan())).then_some(self.total)
    }
}
