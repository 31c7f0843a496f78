//! Gives back the shadow memory that a loop no longer reaches, where no reverse sweep follows.
//!
//! From time to time it surveys the shadows that the loop uses, and releases the *young* chunks of the arena that none of
//! them leads to. Those are the chunks that have been opened since the last survey that set a baseline.
//!
//! # Safety argument
//! Since the baseline, only the loop has run. It can have stored a link only in one of its roots, or in a block that they
//! then led to. Young blocks that they no longer lead to are either dead or belong to an old block. So nothing is released
//! unless the roots still lead to all the old blocks with links that they led to at the baseline.

use super::{Region, Survey};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, records};

/// How many more chunks may be opened before the next survey, at least.
const SLACK: usize = 4;

/// A survey of this many blocks is worth one chunk.
const BLOCKS_PER_CHUNK: usize = 64;

/// The state for one run of a loop.
#[derive(Clone, Copy)]
pub struct Reclaimer {
    /// The number of open chunks at which the next survey is due.
    due: usize,
    /// How many were open at the baseline, and a digest of the old blocks with links.
    baseline: Option<(usize, usize)>,
}

impl Reclaimer {
    /// Before the loop.
    #[inline(always)]
    pub fn new<M: Mode>(tape: Tape<M>) -> Self {
        Self { due: if records::<M>() { 0 } else { tape.chunks() + 2 }, baseline: None }
    }

    /// Before each iteration: what [`Reclaimer::visit`] compares with.
    #[inline(always)]
    pub fn mark<M: Mode>(tape: Tape<M>) -> usize {
        if records::<M>() { 0 } else { tape.chunks() }
    }

    /// After each iteration. The optimiser drops this from one that it sees allocate nothing.
    #[inline(always)]
    pub fn visit<M: Mode>(&mut self, tape: Tape<M>, mark: usize, roots: &(impl Fn(&mut Survey) + Copy)) {
        if const { !records::<M>() } && tape.chunks() != mark && tape.chunks() >= self.due {
            // Only the copy needs an address, so no other iteration writes the roots to memory.
            *self = self.survey(tape, &{ *roots });
        }
    }

    #[cold]
    fn survey<M: Mode>(self, tape: Tape<M>, roots: &dyn Fn(&mut Survey)) -> Self {
        let Some((baseline, count)) = Survey::run(tape, usize::MAX, |survey| {
            roots(survey);
            survey.allowance?;
            survey.regions.sort_unstable_by_key(Region::address);
            Some((self.release(tape, &survey.regions), survey.regions.len()))
        }) else {
            return Self { due: usize::MAX, baseline: None };
        };
        let (open, survivors) = (tape.chunks(), tape.chunks() - baseline.0);
        Self { due: open + SLACK.max(survivors).max(count / BLOCKS_PER_CHUNK), baseline: Some(baseline) }
    }

    /// Returns the baseline from here on.
    fn release<M: Mode>(self, tape: Tape<M>, reached: &[Region]) -> (usize, usize) {
        let within = |chunk: core::ops::Range<usize>| {
            let [start, end] = [chunk.start, chunk.end].map(|bound| reached.partition_point(|it| it.address() < bound));
            &reached[start..end]
        };
        // The old blocks are all but the young ones. Some are in other stores.
        let digest = |old: usize| {
            let sum = |blocks: &[Region]| blocks.iter().map(Region::digest_of_links).fold(0, usize::wrapping_add);
            (old..tape.chunks()).fold(sum(reached), |rest, young| rest.wrapping_sub(sum(within(tape.chunk(young)))))
        };
        match self.baseline.filter(|&(old, before)| digest(old) == before) {
            Some(baseline) => {
                tape.release_chunks(baseline.0, |chunk| within(chunk).is_empty());
                baseline
            }
            None => (tape.chunks(), digest(tape.chunks())),
        }
    }
}
