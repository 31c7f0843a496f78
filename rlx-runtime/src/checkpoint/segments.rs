//! The two sweeps of a checkpointed loop.

use alloc::vec::Vec;
use core::cell::RefCell;

use super::{Copier, Variables};
use crate::call::{Back, Callback, Found, Indivisible, Input, List, Role, Site, Swept};
use crate::memory::{Deferred, Tape};
use crate::scalar::mode::{Mode, records};
use crate::shadow::{Moves, Route, Router, Shadow};
use crate::tangent::{Digest, Linker};

/// A shorter segment would spend most of its time on copies.
const SHORTEST_SEGMENT: usize = 8;

/// A segment's frames may also grow to this fraction of what is held already, so a loop that is entered often keeps less.
const SHARE_OF_THE_REST: usize = 8;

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

    /// Runs steps on `changed` until the loop ends or their number `is_enough`. Returns what they have led to.
    fn run(&self, tape: Tape<M>, (changed, read): (C, R), is_enough: impl Fn(usize) -> bool) -> Ending {
        let ((steps, is_last), mut digest) = Digest::traced(tape, || {
            let mut steps = 0;
            loop {
                steps += 1;
                let is_last = !(self.forward)(tape, changed, read);
                if is_last || is_enough(steps) {
                    return (steps, is_last);
                }
            }
        });
        changed.digest(&mut digest);
        Ending { steps, is_last, digest }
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
    copier: RefCell<Copier>,
}

fn copied_shadows<V: Variables<M>, M: Mode>(tape: Tape<M>, variables: V) -> (V, Route) {
    let mut linker = Linker::snapshot(tape, false);
    (variables.with_copied_shadows(&mut linker), linker.router.finish())
}

impl<C: Variables<M>, R: Variables<M>, M: Mode> Checkpoints<C, R, M> {
    /// Makes the shadows of what the loop reads last until the reverse sweep. Returns copies of the values that do too.
    fn keep_read(&mut self, tape: Tape<M>) -> (Option<R>, Route) {
        if !records::<M>() {
            return (None, Route::NONE);
        }
        // Lazy shadows read their values, so they are made of the copies.
        let (values, mut linker) =
            (self.steps.read.with_copied_values(tape, self.copier.get_mut(), None), Linker::snapshot(tape, true));
        let kept = values.with_copied_shadows(&mut linker);
        self.steps.read = self.steps.read.with_shadows_of(kept);
        (Some(kept), linker.router.finish())
    }

    /// Runs the whole loop on the user's own values, and leaves its last shadows in `steps`. `pushes` gets its pushes.
    fn record(&mut self, tape: Tape<M>, kept: Option<R>, pushes: &mut Router<M>) {
        let (steps, segments, copier) = (&mut self.steps, &mut self.segments, self.copier.get_mut());
        let mut bytes = tape.used() / SHARE_OF_THE_REST;
        loop {
            let start = kept.map(|_| {
                bytes += size_of::<Segment<C, R>>() + steps.changed.size() + steps.read.size();
                (
                    steps.changed.with_copied_values(tape, copier, None),
                    steps.read.with_copied_values(tape, copier, kept),
                )
            });
            let frames = tape.acquire(false);
            tape.switch(frames);
            let (changed, _) = copied_shadows(tape, steps.changed);
            let shadows = tape.used();
            bytes += shadows;
            let is_enough = |steps| steps >= SHORTEST_SEGMENT && tape.used() > shadows + bytes;
            let ending = steps.run(tape, (changed, steps.read), is_enough);
            ending.digest.add_to_trace(tape);
            tape.switch(frames);
            let (next, route) = copied_shadows(tape, changed);
            tape.release(frames);
            segments.extend(start.map(|(start, read)| Segment { start, read, ending, handover: route.detach(tape) }));
            steps.changed = next.flushed(pushes);
            if ending.is_last {
                return segments.shrink_to_fit();
            }
        }
    }

    fn replay(&self, tape: Tape<M>) {
        for Segment { start, read, ending, handover } in self.segments.iter().rev() {
            tape.transient(|| {
                let copier = &mut *self.copier.borrow_mut();
                let (changed, entry) = copied_shadows(tape, start.with_copied_values(tape, copier, None));
                let read = read.with_copied_values(tape, copier, Some(*read));
                assert!(
                    self.steps.run(tape, (changed, read), |steps| steps == ending.steps) == *ending,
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

impl<M: Mode> Indivisible for Replay<M> {}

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
        let (changed, of_changed) = copied_shadows(tape, given.changed);
        let mut checkpoints =
            Checkpoints { steps: Steps { changed, ..given }, segments: Vec::new(), copier: Copier::new(tape).into() };
        let (kept, of_read) = checkpoints.keep_read(tape);
        let mut linker = Linker::copying(tape);
        checkpoints.record(tape, kept, &mut linker.router);
        checkpoints.steps.changed.copy_shadows_to(given.changed, &mut linker);
        if const { !records::<M>() } {
            return ((), crate::memory::blank());
        }
        // SAFETY: dropping them touches only copies that they share, which borrow nothing.
        let checkpoints = unsafe { tape.keep(checkpoints) };
        // SAFETY: the store that holds this closure owns them.
        let segments = Deferred::new(tape, move |tape| unsafe { &*checkpoints }.replay(tape));
        let (entry, exit) = ([of_changed, of_read], linker.router.finish());
        ((), (Shadow::ZERO, Replay { entry, exit, segments }))
    }
}
