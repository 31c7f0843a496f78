//! Runs the items of a loop through its lanes, a block at a time.

use alloc::vec::Vec;

use super::attach::{Outcome, Partials};
use super::callee::{Sites, pays};
use super::held::Held;
use super::input::{Element, Input};
use super::integers::{Integer, Integers};
use super::machine::{Link, Machine, Mark, Memory};
use super::pack::{LANES, Pack, Vector, each_lane};
use super::real::Real;
use super::runs::{Owner, Runs};
use super::sequence::State;
use super::stop::{Step, Stop};
use super::transpose::Addresses;
use super::value::Value;
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, is_structural, records, reorders};
use crate::scalar::{Algebra, Perturbation, unrolled};
use crate::simd::Isa;

/// A sum with fewer items than this for each active number would spend its time on their partial derivatives.
const NUMBERS_FOR_EACH_ITEM: usize = 256;
/// The lanes give up once they are emptier than this on average.
const FEWEST_ITEMS_FOR_EACH_RUN: usize = LANES / 2;
/// A long sum is excused the runs of one block that diverges. In a short one, those would cost as much as the function.
const ITEMS_FOR_EACH_SPARE_RUN: usize = 4 * LANES;
/// They also do once their overhead outweighs their work. In statements: that of a run, and how much is excused.
const OVERHEAD_OF_A_RUN: usize = 14;
const SPARE_OVERHEAD: usize = 128;
/// A buffer that was full gets at least so many times the room that was wanted.
const LEAST_GROWTH: f64 = 1.25;

/// Whether sums get lanes in mode `M`: with one tangent at most, unless the level is an x86 processor's last resort.
#[inline(always)]
pub(super) const fn uses_lanes<M: Mode>() -> bool {
    let is_simple = <M::Algebra as Algebra>::LEN <= 1 && !<M::Algebra as Algebra>::Higher::ON && !is_structural::<M>();
    let has_vectors = <M::Isa as Isa>::BITS > 128 || !cfg!(target_arch = "x86_64");
    // Without optimisation their frames would not fit the stack.
    is_simple && has_vectors && (records::<M>() || carries_tangents::<M>()) && !cfg!(debug_assertions)
}

/// Whether a sum of so many items tries them.
#[inline(always)]
pub(super) fn is_worth_trying<M: Mode>(items: usize) -> bool {
    let uses_lanes = const { uses_lanes::<M>() };
    uses_lanes && items >= LANES
}

/// The body of a loop: both sweeps for one block of items.
type Terms<'a, M> = &'a dyn Fn(&mut Machine<M>) -> Step<()>;

/// A variable that the loop captures, its role, and whether it is scratch.
type Captured = (Input, usize, bool);

/// The same, with room for its partial derivatives.
#[derive(Clone, Copy)]
struct Capture {
    input: Input,
    owner: Owner,
    is_scratch: bool,
}

/// One part of the items of a block.
#[derive(Clone, Copy)]
struct Part<'a> {
    /// That of the first item.
    first: Input,
    /// Where each item has it, or else its value: an integer or a truth may be in a variable of the loop's.
    lanes: Addresses,
    integers: Integers,
    owner: &'a Owner,
}

/// Takes the items of a loop.
pub struct Feed<'a, M: Mode, const PARTS: usize> {
    block: Block<'a, M>,
    parts: [Part<'a>; PARTS],
    /// The lanes that have an item.
    filled: usize,
    outcome: Step<()>,
}

/// Runs one block after the other.
struct Block<'a, M: Mode> {
    machine: Machine<M>,
    terms: Terms<'a, M>,
    captures: &'a [Capture],
    /// What the machine holds for all runs, once it does.
    shared: Option<Mark>,
    all_items: usize,
    items: usize,
    runs: usize,
    spare_runs: usize,
    /// The sum and its tangent.
    total: [f64; 2],
}

/// Adds the terms for so many `items` to `total`, and finds its partial derivatives, or else does nothing.
///
/// `feed` goes through the items, whose parts are constants or belong to the captures at the positions `owners`.
#[inline(always)]
pub fn sum<M: Mode, S: Sites, const CAPTURES: usize, const PARTS: usize>(
    tape: Tape<M>,
    (total, items, sites): (Input, usize, S),
    (captures, owners): ([Captured; CAPTURES], [Option<usize>; PARTS]),
    terms: impl Fn(&mut Machine<M>, S) -> Step<()>,
    mut feed: impl FnMut(&mut Feed<M, PARTS>),
) -> Outcome<CAPTURES> {
    if const { uses_lanes::<M>() && pays::<S>() } && is_worth_trying::<M>(items) {
        return Outcome(run(tape, (total, items), (captures, owners), &|machine| terms(machine, sites), &mut feed));
    }
    Outcome(None)
}

#[cfg(feature = "std")]
std::thread_local! {
    /// How many sums have got through on this thread. Nothing else tells a test that the scalar loop has not run.
    pub static COMPLETED: core::cell::Cell<usize> = const { core::cell::Cell::new(0) };
}

/// The tangents of the active numbers, where no reverse sweep follows.
#[derive(Default)]
struct Tangents(Vec<f64>);

#[inline(never)]
fn run<M: Mode, const CAPTURES: usize, const PARTS: usize>(
    tape: Tape<M>,
    (total, items): (Input, usize),
    (captures, owners): ([Captured; CAPTURES], [Option<usize>; PARTS]),
    terms: Terms<M>,
    feed: &mut dyn FnMut(&mut Feed<M, PARTS>),
) -> Option<([f64; 2], [Partials; CAPTURES])> {
    let plane = captures.iter().map(|(_, role, _)| Runs::of(*role).map(Runs::len)).sum::<Option<usize>>()?;
    // A run that is traced is compared with one in another mode.
    let start = total.real().filter(|_| plane <= items.saturating_mul(NUMBERS_FOR_EACH_ITEM) && !tape.is_tracing())?;
    let mut machine = Machine::new(Vector::of(tape), tape.exchange_spare(Memory::default()), plane);
    let (tangents, mut spare) = (machine.to_tangent(), tape.exchange_spare(Tangents::default()));
    let (results, len) = if carries_tangents::<M>() { (tangents, tangents + plane) } else { (plane, plane) };
    spare.0.resize(if records::<M>() { 0 } else { len }, 0.0);
    let (planes, mut taken) = (if records::<M>() { tape.reserve::<f64>(len) } else { spare.0.as_mut_ptr() }, 0);
    let captures = &captures.map(|(input, role, is_scratch)| {
        let owner = Owner { runs: Runs::of(role).unwrap_or(Runs::NONE), partials: planes.wrapping_add(taken) };
        taken += owner.runs.len();
        for run in owner.runs.all().iter().filter(|_| carries_tangents::<M>()) {
            // SAFETY: the role is of this mode, and the last plane has room for each of its leaves.
            unsafe {
                for (position, leaf) in (tangents + run.position..).zip(run.leaves::<M>()) {
                    owner.partials.add(position).write(leaf.tangent.get(0));
                }
            }
        }
        Capture { input, owner, is_scratch }
    });
    machine.memory.inputs.resize(CAPTURES + PARTS, (Value::blank(), Link::NONE));
    let owner = |position: Option<usize>| position.map_or(&Owner::CONSTANT, |position| &captures[position].owner);
    let parts = owners.map(|position| Part {
        first: total,
        lanes: Addresses([0; LANES]),
        integers: Integers([0; LANES]),
        owner: owner(position),
    });
    let spare_runs = 2 + LANES.min(items / ITEMS_FOR_EACH_SPARE_RUN);
    let block = Block {
        machine,
        terms,
        captures,
        shared: None,
        all_items: items,
        items: 0,
        runs: 0,
        spare_runs,
        total: [0.0; 2],
    };
    let mut lanes = Feed { block, parts, filled: 0, outcome: Err(Stop::Full) };
    // If a buffer is full after a block has begun to reverse, all start again.
    while lanes.outcome == Err(Stop::Full) && lanes.block.start(start).is_ok() {
        // SAFETY: there is room for them.
        (0..results).for_each(|at| unsafe { planes.add(at).write(-0.0) });
        lanes.outcome = Ok(());
        feed(&mut lanes);
        lanes.outcome = lanes.outcome.and_then(|()| lanes.flush());
    }
    let Feed { block: Block { machine, total, .. }, outcome, .. } = lanes;
    // SAFETY: they were filled above.
    let result = |at| unsafe { *planes.add(at) };
    // A product that needed its guard has left a NaN.
    let is_done = outcome.is_ok() && !(0..results).fold(total[1].is_nan(), |any, at| any | result(at).is_nan());
    tape.exchange_spare(machine.memory);
    tape.exchange_spare(spare);
    #[cfg(feature = "std")]
    COMPLETED.set(COMPLETED.get() + usize::from(is_done));
    is_done.then(|| {
        (total, captures.map(|Capture { owner, .. }| Partials { runs: owner.runs, first: owner.partials, plane }))
    })
}

impl<M: Mode, const PARTS: usize> Feed<'_, M, PARTS> {
    /// Takes the parts of the next item, and tells whether to go on. All but integers and truths stay where they are.
    #[inline(always)]
    pub fn item(&mut self, parts: [Input; PARTS]) -> bool {
        let mut lane = self.filled;
        if lane.is_multiple_of(LANES)
            || (0..PARTS).any(|at| parts[at].len.is_some() && parts[at].len != self.parts[at].first.len)
        {
            (self.outcome, lane) = (self.flush(), 0);
            if self.outcome.is_err() {
                return false;
            }
            unrolled!(PARTS, |at| {
                self.parts[at].first = parts[at];
            });
        }
        unrolled!(PARTS, |at| {
            match parts[at].len.is_none().then(|| parts[at].integer(0)) {
                Some(Some(integer)) => self.parts[at].integers.0[lane % LANES] = integer.min(u32::MAX.into()) as u32,
                _ => self.parts[at].lanes.0[lane % LANES] = parts[at].first.expose_provenance(),
            }
        });
        self.filled = lane + 1;
        true
    }

    #[inline(always)]
    fn flush(&mut self) -> Step<()> {
        self.block.flush(&mut self.parts, core::mem::take(&mut self.filled))
    }
}

impl<M: Mode> Block<'_, M> {
    /// Prepares for the first item of a sum that has this `total` so far.
    fn start(&mut self, total: f64) -> Step<()> {
        // Over pairs, the room for a block grows with the items before it, which tells how much the last will take.
        let growth = (self.all_items as f64 / self.items.saturating_sub(LANES) as f64).clamp(LEAST_GROWTH, 2.0);
        (self.shared, self.items, self.runs, self.total) = (None, 0, 0, [total, -0.0]);
        (self.machine.work, self.machine.overhead) = (0, 0);
        self.machine.memory.grow(growth)
    }

    /// Runs so many items. If they diverge, each gets all lanes in turn.
    #[inline(never)]
    fn flush(&mut self, parts: &mut [Part], filled: usize) -> Step<()> {
        if filled == 0 {
            return Ok(());
        }
        self.items += filled;
        for Part { lanes, integers, .. } in parts.iter_mut().filter(|_| filled < LANES) {
            (filled..LANES).for_each(|lane| (lanes.0[lane], integers.0[lane]) = (lanes.0[0], integers.0[0]));
        }
        match self.run(parts, filled) {
            Err(Stop::Diverged) if self.affords(filled) => (0..filled).try_for_each(|lane| {
                let alone = parts.iter().map(|part| Part {
                    lanes: Addresses([part.lanes.0[lane]; LANES]),
                    integers: Integers([part.integers.0[lane]; LANES]),
                    ..*part
                });
                self.run(&alone.collect::<Vec<_>>(), 1)
            }),
            other => other,
        }
    }

    /// Whether the lanes stay full enough with so many more `runs`.
    fn affords(&self, runs: usize) -> bool {
        self.runs + runs <= self.spare_runs + self.items / FEWEST_ITEMS_FOR_EACH_RUN
    }

    /// Runs both sweeps on the items, of which so many lanes `count`.
    fn run(&mut self, parts: &[Part], count: usize) -> Step<()> {
        let Machine { work, overhead, unit, .. } = self.machine;
        let is_slower = overhead + self.runs * OVERHEAD_OF_A_RUN > work.saturating_add(SPARE_OVERHEAD);
        if is_slower || !self.affords(1) {
            return Err(Stop::Failed);
        }
        self.runs += 1;
        loop {
            let outcome = unit.0.apart(
                #[inline(always)]
                || self.run_here(parts, count),
            );
            match outcome {
                Err(Stop::Diverged) if self.machine.has_turned => return Err(Stop::Failed),
                Err(Stop::Full) if !self.machine.has_turned => {
                    // Whether lanes go on must not depend on the room that earlier calls have left.
                    (self.shared, self.machine.work, self.machine.overhead) = (None, work, overhead);
                    self.machine.memory.grow(LEAST_GROWTH)?;
                }
                other => return other,
            }
        }
    }

    #[inline(always)]
    fn run_here(&mut self, parts: &[Part], count: usize) -> Step<()> {
        let machine = &mut self.machine;
        machine.seed = Pack(each_lane!(|lane| if lane < count { 1.0 } else { 0.0 }));
        (machine.sum, machine.has_turned) = (Real::nothing(), false);
        let shared = match self.shared {
            Some(shared) => shared,
            None => {
                for (position, capture) in self.captures.iter().enumerate().filter(|(_, it)| !it.is_scratch) {
                    machine.memory.inputs[position] = machine.shared(capture.input, &capture.owner)?;
                }
                *self.shared.insert(machine.mark())
            }
        };
        machine.memory.forget(shared);
        machine.memory.clear_stacks();
        for (position, capture) in self.captures.iter().enumerate().filter(|(_, it)| it.is_scratch) {
            let Input { element: Element::Real, len: Some(len), .. } = capture.input else { return Err(Stop::Failed) };
            machine.memory.inputs[position].0 = Value::sequence(machine.zeros(len, State::Stale)?);
        }
        for (position, Part { first, lanes, integers, owner }) in (self.captures.len()..).zip(parts) {
            machine.memory.inputs[position] = match (first.element, first.len) {
                (Element::Integer(_) | Element::Truth, None) => {
                    let (unit, integers) = (machine.unit, machine.unit.load_integers(integers));
                    if unit.integers_lt(integers, unit.spread(Integer(0))).any() {
                        return Err(Stop::Failed);
                    }
                    (machine.discrete(first.element, integers), Link::NONE)
                }
                _ => machine.separate(Input { first: lanes.at(0), ..*first }, lanes, owner)?,
            };
        }
        (self.terms)(machine)?;
        machine.release(shared);
        let ([mut total, mut tangent], terms) = (self.total, machine.memory.terms.all());
        for lane in 0..count.min(LANES) {
            total = match reorders::<M>() {
                true => total + machine.sum.value.0[lane],
                false => terms.iter().fold(total, |total, terms| total + terms.0[lane]),
            };
            tangent += if carries_tangents::<M>() { machine.sum.tangent().0[lane] } else { 0.0 };
        }
        self.total = [total, tangent];
        Ok(())
    }
}
