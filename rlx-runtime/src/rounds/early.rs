//! The state of a loop from the round on that is the first to be reversed early.

use crate::memory::{StoreId, Tape};
use crate::scalar::mode::Mode;
use crate::shadow::{Job, Region, Survey};

/// Shows a survey some of the shadows that a loop uses.
pub(super) type Roots<'a> = &'a dyn Fn(&mut Survey);

/// A round whose frames are in a store of their own.
#[derive(Clone, Copy)]
pub(super) struct Apart {
    pub(super) store: StoreId,
    pub(super) height: usize,
    /// Whether its terms are among the partial derivatives already.
    pub(super) is_counted: bool,
}

/// It lives in the arena of the store that was current before the loop, and so do its regions.
#[derive(Clone, Copy)]
pub(super) struct Early {
    /// Those that the loop only reads, and then its scratch.
    regions: *const [Region],
    read: usize,
    totals: usize,
    /// The round that is under way, or the last that was reversed early.
    pub(super) latest: Option<Apart>,
    /// The round before that, if the scratch may carry something from it.
    pub(super) earlier: Option<Apart>,
    /// Whether rounds are still reversed early.
    pub(super) is_running: bool,
    /// How many rounds have been recorded as usual since they no longer are.
    pub(super) tail: usize,
}

/// Runs `then` on the regions that `roots` lead to and on how many of them the first has, unless they exceed `bytes`.
fn survey<M: Mode, R>(
    tape: Tape<M>,
    roots: [Roots; 2],
    bytes: usize,
    then: impl FnOnce(&[Region], usize) -> R,
) -> Option<R> {
    Survey::run(tape, bytes, |survey| {
        roots[0](survey);
        let first = survey.regions.len();
        roots[1](survey);
        survey.allowance.map(|_| then(&survey.regions, first))
    })
}

impl Early {
    /// Sets the adjoints that the loop can reach aside, unless they take more than `bytes`.
    pub(super) fn start<M: Mode>(tape: Tape<M>, roots: [Roots; 2], totals: usize, bytes: usize) -> Option<*mut Self> {
        survey(tape, roots, bytes, |found, read| {
            let (first, early) = (tape.reserve::<Region>(found.len()), tape.reserve::<Self>(1));
            for (position, mut region) in found.iter().copied().enumerate() {
                region.set_aside(tape, totals);
                // SAFETY: room for as many has just been reserved.
                unsafe { first.add(position).write(region) };
            }
            let regions = core::ptr::slice_from_raw_parts(first, found.len());
            let state = Self { regions, read, totals, latest: None, earlier: None, is_running: true, tail: 0 };
            // SAFETY: room for one has just been reserved.
            unsafe { early.write(state) };
            early
        })
    }

    pub(super) fn regions(&self) -> &[Region] {
        // SAFETY: `start` wrote them to the arena that holds `self`.
        unsafe { &*self.regions }
    }

    fn scratch(&self) -> &[Region] {
        &self.regions()[self.read..]
    }

    /// How much memory each round moves to give every total its turn.
    pub(super) fn exchanged_bytes(&self) -> usize {
        match self.totals - 1 {
            0 => 0,
            others => 2 * others * self.regions().iter().map(Region::bytes).sum::<usize>(),
        }
    }

    /// Gives the next round its store.
    pub(super) fn open_round<M: Mode>(&mut self, tape: Tape<M>) {
        let store = tape.acquire(self.totals > 1 || !self.scratch().is_empty());
        tape.switch(store);
        self.latest = Some(Apart { store, height: 0, is_counted: false });
    }

    /// Before a round's reverse. Returns whether the scratch is still where it was.
    pub(super) fn watch_scratch<M: Mode>(&mut self, tape: Tape<M>, roots: Roots) -> bool {
        self.latest = self.latest.map(|round| Apart { height: tape.height(), is_counted: true, ..round });
        let watch = |found: &[Region], _| {
            found.iter().for_each(|region| _ = region.run(Job::Touch));
            found.len() == self.scratch().len() && found.iter().zip(self.scratch()).all(|(new, old)| new.coincides(old))
        };
        survey(tape, [roots, &|_| {}], usize::MAX, watch) == Some(true)
    }

    /// After a round's reverse for the total `done`: puts the partial derivatives of the next in place, and returns its
    /// position. Between rounds those of the first are in place.
    pub(super) fn next_total<M: Mode>(&mut self, tape: Tape<M>, done: usize) -> usize {
        let next = (done + 1) % self.totals;
        if done != 0 {
            self.regions().iter().rev().for_each(|region| _ = region.run(Job::Exchange(done)));
        }
        if let Some(round) = self.latest.filter(|_| next != 0) {
            self.regions().iter().for_each(|region| _ = region.run(Job::Exchange(next)));
            tape.switch(round.store);
            tape.clear_adjoints(round.store);
            tape.switch(round.store);
            tape.set_height(round.height);
        }
        next
    }

    /// After a round's reverse: releases what no later round can need, or else stops.
    pub(super) fn close_round<M: Mode>(&mut self, tape: Tape<M>, is_in_place: bool) {
        let Some(round) = self.latest else { return };
        tape.switch(round.store);
        tape.clear_adjoints(round.store);
        if !(is_in_place && self.scratch().iter().all(|region| region.run(Job::Check))) {
            return self.stop(tape);
        }
        self.latest = None;
        let unneeded = if self.scratch().is_empty() { Some(round) } else { self.earlier.replace(round) };
        unneeded.inspect(|round| tape.release(round.store));
    }

    /// Ends the early rounds where the loop ends, which may be in the middle of one.
    pub(super) fn leave<M: Mode>(&mut self, tape: Tape<M>) {
        if let Some(round) = &mut self.latest {
            round.height = tape.height();
            tape.switch(round.store);
        }
        self.stop(tape);
    }

    /// Sets the partial derivatives aside, and puts back the adjoints that were there.
    fn stop<M: Mode>(&mut self, tape: Tape<M>) {
        self.is_running = false;
        // Where regions overlap, the first has taken the old adjoints, so it must be the last to give them back.
        self.regions().iter().rev().for_each(|region| _ = region.run(Job::Exchange(0)));
        [self.earlier, self.latest].into_iter().flatten().for_each(|round| tape.adopt(round.store));
    }
}
