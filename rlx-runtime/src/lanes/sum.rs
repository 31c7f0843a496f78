//! Runs the items of a loop through its lanes, a block at a time.

use core::ptr::null_mut;

use super::attach::Outcome;
use super::input::{Element, Input};
use super::integers::{Integers, LARGEST};
use super::machine::{Machine, Memory};
use super::pack::{LANES, Pack, Vector, each_lane};
use super::sequence::{Sequence, State};
use super::value::{Step, Stop, Value};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::simd::Isa;

/// A sum with fewer items than this for each active number would spend its time on their partial derivatives.
const NUMBERS_FOR_EACH_ITEM: usize = 256;
/// The lanes give up once they are emptier than this on average.
const FEWEST_ITEMS_FOR_EACH_RUN: usize = LANES / 2;
/// The most that one item may have.
const MOST_NUMBERS: usize = 1 << 16;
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
    /// For each captured variable that is scratch, its length.
    scratch: &'a [Option<usize>],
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
    let (mut ends, mut numbers) = ([0; CAPTURES], 0usize);
    for (end, (input, role, _)) in ends.iter_mut().zip(captures) {
        numbers = numbers.saturating_add(if role == 1 { input.len.unwrap_or(1) } else { 0 });
        *end = numbers as u32;
    }
    let are_known = captures.iter().all(|(input, role, _)| input.element.is_some() && *role < 2);
    let pays = numbers <= items.saturating_mul(NUMBERS_FOR_EACH_ITEM).min(LARGEST);
    let is_total = total.element == Some(Element::Real) && total.len.is_none();
    // A run that is traced is compared with one in another mode.
    if !pays || !is_total || !are_known || tape.is_tracing() {
        return Outcome::NONE;
    }
    let partials = tape.reserve::<f64>(numbers);
    // SAFETY: the arena has just handed out room for these numbers.
    (0..numbers).for_each(|at| unsafe { partials.add(at).write(-0.0) });
    let memory = tape.exchange_spare(Memory::default());
    let mut machine = Machine { vector: Vector::of(tape), memory, clock: 0, seed: Pack::NOTHING, has_turned: false };
    machine.memory.inputs.clear();
    for ((input, role, _), end) in captures.into_iter().zip(ends) {
        let own = if role == 1 { partials.wrapping_add(end as usize - input.len.unwrap_or(1)) } else { null_mut() };
        machine.memory.inputs.push((machine.vector.apart(|| machine.shared(input, own)), own));
    }
    machine.memory.inputs.resize(CAPTURES + PARTS, (Value::Other, null_mut()));
    let scratch = &captures.map(|(input, _, is_scratch)| input.len.filter(|_| is_scratch && input.element == Some(Element::Real)));
    let (shapes, total) = ([total; PARTS], total.number(0).unwrap_or_default());
    let mut lanes = Feed { machine, terms, scratch, shapes, filled: 0, items: 0, runs: 0, total, has_failed: false };
    feed(&mut lanes);
    let is_done = !lanes.has_failed && lanes.flush().is_ok();
    tape.exchange_spare(lanes.machine.memory);
    // SAFETY: they were filled above.
    let found = unsafe { core::slice::from_raw_parts(partials, numbers) };
    // A product that needed its guard has left a NaN.
    let is_done = is_done && !found.iter().fold(false, |any, partial| any | partial.is_nan());
    if is_done { Outcome::new(lanes.total, partials, ends) } else { Outcome::NONE }
}

impl<I: Isa, const PARTS: usize> Feed<'_, I, PARTS> {
    /// Takes the parts of the next item, and tells whether to go on.
    #[inline(always)]
    pub fn item(&mut self, parts: [Input; PARTS]) -> bool {
        self.has_failed = self.take(parts).is_err();
        !self.has_failed
    }

    #[inline(always)]
    fn take(&mut self, parts: [Input; PARTS]) -> Step<()> {
        if self.filled % LANES == 0 || (0..PARTS).any(|at| parts[at].len != self.shapes[at].len) {
            self.start(parts)?;
        }
        let (mut packs, lane) = (&mut self.machine.memory.items[..], self.filled % LANES);
        for part in &parts {
            let own = packs.split_off_mut(..part.len.unwrap_or(1)).ok_or(Stop::Failed)?;
            for (position, pack) in own.iter_mut().enumerate() {
                pack.0[lane] = part.number(position).ok_or(Stop::Failed)?;
            }
        }
        self.filled += 1;
        Ok(())
    }

    /// Starts a block of items like this one.
    #[inline(never)]
    fn start(&mut self, parts: [Input; PARTS]) -> Step<()> {
        self.flush()?;
        self.shapes = parts;
        let numbers = parts.iter().map(|part| part.len.unwrap_or(1)).fold(0, usize::saturating_add);
        (numbers <= MOST_NUMBERS).then(|| self.machine.memory.items.resize(numbers, Pack::NOTHING)).ok_or(Stop::Failed)
    }

    /// Runs the items that it has. If they diverge, each gets all lanes in turn.
    fn flush(&mut self) -> Step<()> {
        let filled = core::mem::take(&mut self.filled);
        if filled == 0 {
            return Ok(());
        }
        self.items += filled;
        for pack in self.machine.memory.items.iter_mut().filter(|_| filled < LANES) {
            let first = pack.0[0];
            pack.0[filled..].fill(first);
        }
        match self.run(filled) {
            Err(Stop::Diverged) => {
                let all = self.machine.memory.items.clone();
                (0..filled).try_for_each(|lane| {
                    self.machine.memory.items.iter_mut().zip(&all).for_each(|(own, all)| own.0.fill(all.0[lane]));
                    self.run(1)
                })
            }
            other => other,
        }
    }

    /// Runs both sweeps on the items, of which so many lanes `count`.
    fn run(&mut self, count: usize) -> Step<()> {
        self.runs += 1;
        if self.runs > SPARE_RUNS + self.items / FEWEST_ITEMS_FOR_EACH_RUN {
            return Err(Stop::Failed);
        }
        loop {
            self.machine.memory.reset()?;
            let (machine, scratch, shapes) = (&mut self.machine, self.scratch, &self.shapes);
            let prepared = machine.vector.apart(#[inline(always)] || prepare(machine, scratch, shapes, count));
            match prepared.and_then(|()| (self.terms)(machine)) {
                Ok(()) => break,
                Err(_) if machine.has_turned => return Err(Stop::Failed),
                Err(Stop::Full) => {}
                other => return other,
            }
        }
        let terms = self.machine.memory.terms.all();
        for lane in 0..count.min(LANES) {
            self.total = terms.iter().fold(self.total, |total, terms| total + terms.0[lane]);
        }
        Ok(())
    }
}

/// Sets the inputs that differ between runs.
#[inline(always)]
fn prepare<I: Isa>(machine: &mut Machine<I>, scratch: &[Option<usize>], parts: &[Input], count: usize) -> Step<()> {
    (machine.seed, machine.has_turned) = (Pack(each_lane!(|lane| if lane < count { 1.0 } else { 0.0 })), false);
    for (position, len) in scratch.iter().enumerate() {
        if let Some(len) = *len {
            machine.memory.inputs[position].0 = Value::Sequence(machine.cells(len, State::Stale, |_| Pack::NOTHING)?);
        }
    }
    let Memory { inputs, items, .. } = &mut machine.memory;
    let mut packs = &items[..];
    for (part, (value, _)) in parts.iter().zip(&mut inputs[scratch.len()..]) {
        let own = packs.split_off(..part.len.unwrap_or(1)).ok_or(Stop::Failed)?;
        *value = match (part.element.ok_or(Stop::Failed)?, part.len) {
            (element, Some(_)) => Value::Sequence(Sequence::of_items(own, element)),
            (Element::Real, _) => Value::Real(machine.vector.load(&own[0])),
            (Element::Truth, _) => Value::Truth(!machine.vector.eq(own[0], Pack::NOTHING)),
            (Element::Integer(_), _) => Value::Integers(Integers::of_whole(own[0])),
        };
    }
    Ok(())
}
