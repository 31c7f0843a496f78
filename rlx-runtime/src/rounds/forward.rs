//! The forward sweep's side: how long each round is, and when rounds start to be reversed early.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::null_mut;

use num_traits::Float;

use super::ALWAYS_EARLY;
use super::early::{Early, Roots};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, records};
use crate::scalar::{Math, cast};
use crate::shadow::{Leaf, Shadow};
use crate::steps::LANES;
use crate::tangent::Floating;

/// A loop that has recorded less than this is not worth the trouble.
const PATIENCE: usize = if ALWAYS_EARLY { 0 } else { 8 << 10 };

/// The same for a loop with several totals, whose early rounds cost time.
const LONG_PATIENCE: usize = 32 * PATIENCE;

/// The frames of a round should stay in the first-level cache.
const ROUND_BYTES: usize = if ALWAYS_EARLY { 48 } else { 16 << 10 };

/// A round that keeps no frames still ends, since the total has to stay moderate.
const LONGEST_ROUND: usize = if ALWAYS_EARLY { 3 } else { 16 << 10 };

/// Setting adjoints aside takes a few passes over them, so the frames must be this many times as large.
const MARGIN: usize = 2;

/// The frames that a counted loop has yet to record count for this many times less than those that it has.
const FORESIGHT: usize = 4;

/// A loop of more iterations than this is worth the trouble, whatever they record. No first round is longer.
const SURELY_LONG: usize = 256;

/// Beyond these sizes a total's adjoint is probably as extreme the other way, as under a logarithm. A seed of one might
/// then take the partial derivatives out of range, so its rounds wait for the true seed.
const MODERATE: Range<f64> = 1e-30..1e30;

/// Whether a sum that has come to `total` may be reversed with a seed of one.
#[inline(always)]
pub fn is_moderate<T: Floating>(total: T) -> bool {
    let size = Float::abs(cast::<T, f64>(total));
    size == 0.0 || !size.is_finite() || MODERATE.contains(&size)
}

/// The rounds of one run of a loop. `FIRST` iterations show what an iteration costs.
pub struct Rounds<M, const FIRST: usize, const TOTALS: usize> {
    start: usize,
    len: usize,
    /// What the store held before the loop, before this round, and after its forward sweep.
    base: usize,
    before: usize,
    after: usize,
    /// What it may hold before the round should end.
    mark: usize,
    /// The rounds that were recorded as usual before any was reversed early.
    head: usize,
    early: *mut Early,
    is_in_place: bool,
    is_hurried: bool,
    mode: PhantomData<M>,
}

impl<M: Mode, const FIRST: usize, const TOTALS: usize> Rounds<M, FIRST, TOTALS> {
    /// Starts the first round.
    #[inline(always)]
    pub fn open(tape: Tape<M>) -> Self {
        let (base, len) = (if records::<M>() { tape.used() } else { 0 }, if ALWAYS_EARLY { 1 } else { FIRST });
        let (mark, early, mode) = (base + if TOTALS == 1 { PATIENCE } else { LONG_PATIENCE }, null_mut(), PhantomData);
        let (before, after, is_in_place, is_hurried) = (base, base, true, false);
        Self { start: 0, len, base, before, after, mark, head: 1, early, is_in_place, is_hurried, mode }
    }

    /// For a loop without scratch: if it is long, keeps the first round short, and reverses the second early already.
    /// The first shows whether the `total` is moderate, so it is empty only if that has terms already.
    #[inline(always)]
    pub fn hurry<T: Floating>(&mut self, limit: usize, total: T) {
        if records::<M>() && limit > SURELY_LONG {
            (self.len, self.is_hurried) = (if total == T::zero() { self.len.min(LANES) } else { 0 }, true);
        }
    }

    /// Whether a loop of `limit` iterations has one round. That is plain to the optimiser if `limit` is.
    #[inline(always)]
    pub fn is_single(&self, limit: usize) -> bool {
        !records::<M>() || limit <= if ALWAYS_EARLY { 1 } else { FIRST.max(LANES) }
    }

    /// The round's first iteration.
    #[inline(always)]
    pub fn start(&self, limit: usize) -> usize {
        if self.is_single(limit) { 0 } else { self.start }
    }

    /// How many iterations the round has.
    #[inline(always)]
    pub fn len(&self, limit: usize) -> usize {
        if self.is_single(limit) { limit } else { self.len }
    }

    /// In a loop that is not counted: whether the round ends before the iteration `next`.
    #[inline(always)]
    pub fn is_full(&mut self, tape: Tape<M>, next: usize) -> bool {
        let is_full = records::<M>() && (tape.used() > self.mark || next - self.start >= LONGEST_ROUND);
        if is_full {
            self.len = next - self.start;
        }
        is_full
    }

    #[inline(always)]
    fn early(&mut self) -> Option<&mut Early> {
        // SAFETY: it is null, or in a store that outlasts the loop. Only `self` has its address so far.
        if records::<M>() { unsafe { self.early.as_mut() } } else { None }
    }

    #[inline(always)]
    fn running(&mut self) -> Option<&mut Early> {
        self.early().filter(|early| early.is_running)
    }

    /// Whether the round that starts now is reversed early.
    #[inline(always)]
    pub fn is_early(&mut self) -> bool {
        self.running().is_some()
    }

    /// After a round's forward sweep: whether its reverse must follow now.
    #[inline(never)]
    pub fn reverses(&mut self, tape: Tape<M>, scratch: Roots) -> bool {
        self.after = tape.used();
        let watched = self.running().map(|early| early.watch_scratch(tape, scratch));
        self.is_in_place = watched == Some(true);
        watched.is_some()
    }

    /// After a round's reverse for one `total`: moves on to the next, if there is one.
    #[inline(always)]
    pub fn next_total(&mut self, tape: Tape<M>, total: &mut usize) -> bool {
        if TOTALS > 1
            && let Some(early) = self.running()
        {
            *total = early.next_total(tape, *total);
        }
        *total != 0
    }

    /// Starts the next round, if the loop has one.
    #[inline(never)]
    pub fn advance(&mut self, tape: Tape<M>, limit: usize, is_moderate: bool, read: Roots, scratch: Roots) -> bool {
        let (is_in_place, each) = (self.is_in_place, (self.after - self.before).div_ceil(self.len.max(1)).max(1));
        if let Some(early) = self.running() {
            early.close_round(tape, is_in_place);
        }
        if !is_moderate {
            self.leave(tape);
        }
        self.start += self.len;
        let left = limit - self.start;
        if left == 0 {
            return false;
        }
        if self.early.is_null() && (ALWAYS_EARLY || self.is_hurried || tape.used() > self.mark) {
            let (recorded, to_come) = (tape.used() - self.base, each.saturating_mul(left));
            let worth = match core::mem::take(&mut self.is_hurried) {
                _ if ALWAYS_EARLY => usize::MAX,
                true => left.saturating_mul(size_of::<Leaf<f64, M>>()),
                false => recorded.min(to_come) / (MARGIN * TOTALS),
            };
            // An exit may come first, so only a part of what is to come counts.
            let expected =
                if limit == usize::MAX { 0 } else { (to_come / FORESIGHT).min(recorded.saturating_mul(4 * FORESIGHT)) };
            let worth = worth.max(expected / (MARGIN * TOTALS));
            if is_moderate {
                self.early = Early::start(tape, [read, scratch], TOTALS, worth).unwrap_or(null_mut());
            }
            self.mark = self.mark.max(self.base + 2 * recorded);
        }
        let wanted = match self.early() {
            None => {
                self.head += 1;
                (self.mark.saturating_sub(tape.used()) / each + 1).next_multiple_of(if each < 512 { LANES } else { 1 })
            }
            Some(early) if early.is_running => {
                early.open_round(tape);
                self.mark = ROUND_BYTES.max(if ALWAYS_EARLY { 0 } else { MARGIN * early.exchanged_bytes() });
                self.mark / each
            }
            Some(early) => {
                early.tail += 1;
                (self.mark, self.len, self.before) = (usize::MAX, left, tape.used());
                return true;
            }
        };
        // Later iterations may cost much more than earlier ones. Whole blocks of lanes vectorise best.
        let len = if self.len == 0 { FIRST.min(LANES) } else { wanted.clamp(1, self.len.saturating_mul(4)) };
        self.len = left.min(if len < LANES { len } else { len - len % LANES });
        self.before = tape.used();
        true
    }

    /// Ends the loop.
    #[inline(always)]
    pub fn leave(&mut self, tape: Tape<M>) {
        if let Some(early) = self.running() {
            early.leave(tape);
        }
    }

    /// After [`Rounds::leave`]: saves what the early rounds have added to the adjoint of a variable.
    #[inline(always)]
    pub fn keep(&mut self, tape: Tape<M>, partials: [impl Shadow; TOTALS]) {
        if self.early().is_some() {
            tape.push(partials);
        }
    }

    /// Last of all: saves what [`Rewind`](super::Rewind) needs.
    #[inline(always)]
    pub fn close(&self, tape: Tape<M>) {
        tape.push((self.head, self.early));
    }
}
