//! Runs the items of a loop through its lanes, a block at a time.

use core::ptr::null_mut;

use super::attach::{Outcome, Partials, Runs};
use super::input::{Element, Input};
use super::integers::Integers;
use super::machine::{Machine, Memory};
use super::objects::Owner;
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
/// A gather or a scatter takes several times as long as in scalar code. The lanes give up at more than these allow.
const GATHERS_FOR_EACH_RUN: usize = 8;
const TRIPS_FOR_EACH_GATHER: usize = 8;
const SPARE_GATHERS: usize = 64;

/// Whether sums get lanes in mode `M`: for a gradient, unless the level is an x86 processor's last resort.
#[inline(always)]
pub(super) const fn uses_lanes<M: Mode>() -> bool {
    records::<M>() && !carries_tangents::<M>() && (<M::Isa as Isa>::BITS > 128 || !cfg!(target_arch = "x86_64"))
}

/// Whether a sum of so many items tries them.
#[inline(always)]
pub(super) fn is_worth_trying<M: Mode>(items: usize) -> bool {
    let uses_lanes = const { uses_lanes::<M>() };
    uses_lanes && items >= LANES
}

/// The body of a loop: both sweeps for one block of items.
type Terms<'a, I> = &'a dyn Fn(&mut Machine<I>) -> Step<()>;

/// A variable that the loop captures.
#[derive(Clone, Copy)]
struct Capture {
    input: Input,
    owner: Owner,
    is_scratch: bool,
}

/// Takes the items of a loop.
pub struct Feed<'a, I, const PARTS: usize> {
    machine: Machine<I>,
    terms: Terms<'a, I>,
    captures: &'a [Capture],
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
/// Each of the `captures` comes with its `role`, and whether it is scratch. `feed` goes through the items.
#[inline(always)]
pub fn sum<M: Mode, Sites: Copy, const CAPTURES: usize, const PARTS: usize>(
    tape: Tape<M>,
    (total, items, sites): (Input, usize, Sites),
    captures: [(Input, usize, bool); CAPTURES],
    terms: impl Fn(&mut Machine<M::Isa>, Sites) -> Step<()>,
    mut feed: impl FnMut(&mut Feed<M::Isa, PARTS>),
) -> Outcome<CAPTURES> {
    if const { !uses_lanes::<M>() } || !is_worth_trying::<M>(items) {
        return Outcome(None);
    }
    Outcome(run(tape, (total, items), captures, &|machine| terms(machine, sites), &mut feed))
}

#[inline(never)]
fn run<M: Mode, const CAPTURES: usize, const PARTS: usize>(
    tape: Tape<M>,
    (total, items): (Input, usize),
    captures: [(Input, usize, bool); CAPTURES],
    terms: Terms<M::Isa>,
    feed: &mut dyn FnMut(&mut Feed<M::Isa, PARTS>),
) -> Option<(f64, [Partials; CAPTURES])> {
    let numbers = captures.iter().map(|(_, role, _)| Runs::of(*role).map(Runs::len)).sum::<Option<usize>>()?;
    let is_total = matches!(total, Input { element: Element::Real, len: None, .. });
    // A run that is traced is compared with one in another mode.
    if numbers > items.saturating_mul(NUMBERS_FOR_EACH_ITEM) || !is_total || tape.is_tracing() {
        return None;
    }
    let (partials, mut taken) = (tape.reserve::<f64>(numbers), 0);
    // SAFETY: the arena has just handed out room for these numbers.
    (0..numbers).for_each(|at| unsafe { partials.add(at).write(-0.0) });
    let captures = &captures.map(|(input, role, is_scratch)| {
        let owner = Owner { runs: Runs::of(role).unwrap_or(Runs::NONE), partials: partials.wrapping_add(taken) };
        taken += owner.runs.len();
        Capture { input, owner, is_scratch }
    });
    let (shapes, total, memory) = ([total; PARTS], total.number(0)?, tape.exchange_spare(Memory::default()));
    let mut machine = Machine {
        vector: Vector::of(tape),
        memory,
        clock: 0,
        gathers: 0,
        trips: 0,
        seed: Pack::NOTHING,
        has_turned: false,
    };
    machine.memory.inputs.resize(CAPTURES + PARTS, (Value::Other, null_mut()));
    let mut lanes = Feed { machine, terms, captures, shapes, filled: 0, items: 0, runs: 0, total, has_failed: false };
    feed(&mut lanes);
    let is_done = !lanes.has_failed && lanes.flush().is_ok();
    tape.exchange_spare(lanes.machine.memory);
    // SAFETY: they were filled above.
    let found = unsafe { core::slice::from_raw_parts(partials, numbers) };
    // A product that needed its guard has left a NaN.
    let is_done = is_done && !found.iter().fold(false, |any, partial| any | partial.is_nan());
    is_done.then(|| {
        (lanes.total, captures.map(|Capture { owner, .. }| Partials { runs: owner.runs, first: owner.partials }))
    })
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
        if self.filled.is_multiple_of(LANES) || (0..PARTS).any(|at| parts[at].len != self.shapes[at].len) {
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
        let allowed = SPARE_GATHERS + self.runs * GATHERS_FOR_EACH_RUN + self.machine.trips / TRIPS_FOR_EACH_GATHER;
        if self.machine.gathers > allowed || self.runs > SPARE_RUNS + self.items / FEWEST_ITEMS_FOR_EACH_RUN {
            return Err(Stop::Failed);
        }
        loop {
            self.machine.memory.reset()?;
            let (machine, captures, shapes) = (&mut self.machine, self.captures, &self.shapes);
            let prepared = machine.vector.apart(
                #[inline(always)]
                || prepare(machine, captures, shapes, count),
            );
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

/// Sets the inputs for a run in which so many lanes `count`.
#[inline(always)]
fn prepare<I: Isa>(machine: &mut Machine<I>, captures: &[Capture], parts: &[Input], count: usize) -> Step<()> {
    (machine.seed, machine.has_turned) = (Pack(each_lane!(|lane| if lane < count { 1.0 } else { 0.0 })), false);
    for (position, &Capture { input, owner, is_scratch }) in captures.iter().enumerate() {
        machine.memory.inputs[position] = match (input.element, input.len) {
            (Element::Real, Some(len)) if is_scratch => {
                (Value::Sequence(machine.cells(len, State::Stale, |_| Pack::NOTHING)?), null_mut())
            }
            _ => machine.shared(input, owner)?,
        };
    }
    let Memory { inputs, items, .. } = &mut machine.memory;
    let mut packs = &items[..];
    for (part, (value, partial)) in parts.iter().zip(&mut inputs[captures.len()..]) {
        let own = packs.split_off(..part.len.unwrap_or(1)).ok_or(Stop::Failed)?;
        *partial = null_mut();
        *value = match (part.element, part.len) {
            (Element::Object { .. } | Element::Hidden, _) => return Err(Stop::Failed),
            (element, Some(_)) => Value::Sequence(Sequence::of_items(own, element)),
            (Element::Real, _) => Value::Real(machine.vector.load(&own[0])),
            (Element::Truth, _) => Value::Truth(!machine.vector.eq(own[0], Pack::NOTHING)),
            (Element::Integer(_), _) => Value::Integers(Integers::of_whole(own[0])),
        };
    }
    Ok(())
}
