//! The two sweeps of a checkpointed loop.

use alloc::vec::Vec;

use super::Variables;
use crate::call::{Back, Callback, Found, Input, List, Role, Site, Swept};
use crate::memory::{Deferred, Tape};
use crate::scalar::mode::{Mode, records};
use crate::shadow::{Moves, Route, Shadow};
use crate::tangent::{Digest, Linker};

/// A shorter segment would spend most of its time on copies.
const FIRST_SEGMENT: usize = 8;

/// A loop's variables, and the sweeps of one step.
pub struct Steps<C, R, M> {
    changed: C,
    read: R,
    /// Returns whether another step follows.
    forward: fn(Tape<M>, C, R) -> bool,
    reverse: fn(Tape<M>),
}

impl<C: Variables<M>, R: Variables<M>, M: Mode> Steps<C, R, M> {
    /// The sweeps capture nothing, so they can outlast the function.
    #[inline(always)]
    pub fn new<Forward, Reverse>(_: Tape<M>, changed: C, read: R, _: Forward, _: Reverse) -> Self
    where
        Forward: Fn(Tape<M>, C, R) -> bool + Copy,
        Reverse: Fn(Tape<M>) + Copy,
    {
        use crate::call::stateless;
        Self {
            changed,
            read,
            forward: |tape, changed, read| {
                tape.run(
                    #[inline(always)]
                    || stateless::<Forward>()(tape, changed, read),
                )
            },
            reverse: |tape| {
                tape.run(
                    #[inline(always)]
                    || stateless::<Reverse>()(tape),
                )
            },
        }
    }

    /// Runs at most `limit` steps on `changed`. Returns how many, and what they have led to.
    fn run(&self, tape: Tape<M>, (changed, read): (C, R), limit: usize) -> Ending {
        let (last, mut digest) = Digest::traced(tape, || (1..=limit).find(|_| !(self.forward)(tape, changed, read)));
        changed.digest(&mut digest);
        Ending { steps: last.unwrap_or(limit), is_last: last.is_some(), digest }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Ending {
    steps: usize,
    is_last: bool,
    digest: Digest,
}

struct Segment<C, R> {
    start: C,
    /// What the loop only reads, with what has hidden state as it was at the start.
    read: R,
    ending: Ending,
    /// The copy of its last shadows to the start of the next segment.
    handover: Moves,
}

/// All that the reverse sweep needs.
struct Checkpoints<C, R, M> {
    steps: Steps<C, R, M>,
    segments: Vec<Segment<C, R>>,
}

fn copied_shadows<V: Variables<M>, M: Mode>(tape: Tape<M>, variables: V) -> (V, Route) {
    let mut linker = Linker::copying(tape);
    (variables.with_copied_shadows(&mut linker), linker.router.finish())
}

impl<C: Variables<M>, R: Variables<M>, M: Mode> Checkpoints<C, R, M> {
    /// Runs the whole loop on the user's own values, and leaves its last shadows in `steps`.
    fn record(tape: Tape<M>, steps: &mut Steps<C, R, M>) -> Vec<Segment<C, R>> {
        let mut segments = Vec::new();
        let mut copies = None;
        for limit in FIRST_SEGMENT.. {
            let start = records::<M>().then(|| {
                let read = *copies.insert(steps.read.with_copied_values(tape, copies));
                (steps.changed.with_copied_values(tape, None), read)
            });
            let frames = tape.acquire(false);
            tape.switch(frames);
            let (changed, _) = copied_shadows(tape, steps.changed);
            let ending = steps.run(tape, (changed, steps.read), limit);
            ending.digest.add_to_trace(tape);
            tape.switch(frames);
            let (next, route) = copied_shadows(tape, changed);
            tape.release(frames);
            steps.changed = next;
            segments.extend(start.map(|(start, read)| Segment { start, read, ending, handover: route.detach(tape) }));
            if ending.is_last {
                break;
            }
        }
        segments
    }

    fn replay(&self, tape: Tape<M>) {
        for Segment { start, read, ending, handover } in self.segments.iter().rev() {
            tape.transient(|| {
                let (changed, entry) = copied_shadows(tape, start.with_copied_values(tape, None));
                let read = read.with_copied_values(tape, Some(*read));
                assert!(
                    self.steps.run(tape, (changed, read), ending.steps) == *ending,
                    "#[differentiate] needs a checkpointed loop to do the same when it runs again on copies of its variables"
                );
                copied_shadows(tape, changed).1.undo_from(tape, handover);
                (0..ending.steps).for_each(|_| (self.steps.reverse)(tape));
                entry.undo(tape);
            });
        }
    }
}

/// The reverse half of [`checkpoint`]. The types of the variables are erased, as they would be part of a frame's.
#[derive(Clone, Copy)]
pub struct Replay<M> {
    entry: [Route; 2],
    exit: Route,
    segments: Deferred<M>,
}

impl<M: Mode> Back<M> for Replay<M> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, _: Seed) -> Out {
        self.exit.undo(tape);
        self.segments.run(tape);
        self.entry.into_iter().rev().for_each(|route| route.undo(tape));
        Out::ZEROS
    }
}

/// Runs the loop as it was written.
#[inline(always)]
pub fn checkpoint(whole: impl FnOnce()) {
    whole();
}

/// The rule of [`checkpoint()`].
#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
pub struct checkpoint {}

impl checkpoint {
    /// The rule.
    pub fn __rlx_rule() -> Found<Self> {
        Found(Self {})
    }

    /// The forward sweep.
    pub fn sweep<C: Variables<M>, R: Variables<M>, M: Mode>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (given,): (Steps<C, R, M>,),
        _: (Input<impl Role, Callback<M>>, ()),
    ) -> Swept<(), M, Replay<M>> {
        let (changed, read) = (copied_shadows(tape, given.changed), copied_shadows(tape, given.read));
        let mut steps = Steps { changed: changed.0, read: read.0, ..given };
        let segments = Checkpoints::record(tape, &mut steps);
        let mut linker = Linker::copying(tape);
        steps.changed.copy_shadows_to(given.changed, &mut linker);
        // SAFETY: dropping them touches nothing that they point to.
        let checkpoints = unsafe { tape.keep(Checkpoints { steps, segments }) };
        // SAFETY: the store that holds this closure owns them.
        let segments = Deferred::new(tape, move |tape| unsafe { &*checkpoints }.replay(tape));
        let (entry, exit) = ([changed.1, read.1], linker.router.finish());
        ((), (Shadow::ZERO, Replay { entry, exit, segments }))
    }
}
