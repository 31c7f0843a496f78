//! Finds the active reals of a variable by their addresses.
//!
//! # Safety argument
//! A list of runs lies in the arena, like the frame that refers to it, and has exposed its provenance.

use alloc::vec::Vec;
use core::ptr::{null_mut, slice_from_raw_parts, with_exposed_provenance};

use super::machine::Machine;
use super::pack::LANES;
use super::rows::Places;
use super::stop::{Step, Stop};
use super::transpose::Addresses;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Leaf, Ptr};
use crate::tangent::{self, Differentiable, Entries, ShadowOf, Visitor};

/// Reals that follow each other, as do their leaves.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) values: usize,
    pub(super) leaves: usize,
    pub(super) len: usize,
    /// The reals of the runs before it.
    pub(super) position: usize,
}

/// Those of one variable, in the order of their addresses.
#[derive(Clone, Copy)]
pub(super) struct Runs(*const [Run]);

/// The values of a *role* that are no addresses of [`Runs`].
pub(super) const CONSTANT: usize = 0;
pub(super) const UNKNOWN: usize = 1;

impl Runs {
    pub(super) const NONE: Runs = Runs(&[]);

    /// Those that a role stands for.
    pub(super) fn of(role: usize) -> Option<Runs> {
        match role {
            CONSTANT => Some(Runs::NONE),
            UNKNOWN => None,
            // SAFETY: see the module's argument.
            address => Some(unsafe { *with_exposed_provenance::<Runs>(address) }),
        }
    }

    #[inline(always)]
    pub(super) fn all(&self) -> &[Run] {
        // SAFETY: see the module's argument. A blank one is null.
        unsafe { self.0.as_ref() }.unwrap_or_default()
    }

    pub(super) fn len(self) -> usize {
        self.all().last().map_or(0, |last| last.position + last.len)
    }

    /// The one that holds so many reals at `first`, if they are active.
    #[inline(always)]
    fn holding(&self, first: *const u8, len: usize) -> Step<Option<&Run>> {
        let (all, start, end) = (self.all(), first.addr(), first.addr() + 8 * len);
        let is_before = |run: &Run| run.values + 8 * run.len <= start;
        let next = match all {
            [] => None,
            [only] => Some(only).filter(|only| !is_before(only)),
            _ => all.get(all.partition_point(is_before)),
        };
        match next {
            Some(run) if run.values <= start && end <= run.values + 8 * run.len => Ok(Some(run)),
            Some(run) if run.values < end && len > 0 => Stop::Failed.raise(),
            _ => Ok(None),
        }
    }

    /// The role of a variable with these `runs`. It is unknown if they overlap.
    pub(super) fn role<M: Mode>(tape: Tape<M>, runs: &mut [Run]) -> usize {
        runs.sort_unstable_by_key(|run| run.values);
        if runs.windows(2).any(|pair| pair[0].values + 8 * pair[0].len > pair[1].values) {
            return UNKNOWN;
        }
        let (kept, handle, mut position) = (tape.reserve::<Run>(runs.len()), tape.reserve::<Runs>(1), 0);
        for (at, run) in runs.iter().enumerate() {
            // SAFETY: the arena has just handed out room for them.
            unsafe { kept.add(at).write(Run { position, ..*run }) };
            position += run.len;
        }
        // SAFETY: likewise.
        unsafe { handle.write(Runs(slice_from_raw_parts(kept, runs.len()))) };
        handle.expose_provenance()
    }
}

/// The captured variable that something is a part of.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub(super) runs: Runs,
    /// The partial derivative for the first of its reals.
    pub(super) partials: *mut f64,
}

impl Owner {
    pub(super) const CONSTANT: Owner = Owner { runs: Runs::NONE, partials: null_mut() };

    #[inline(always)]
    fn partial(&self, run: &Run, real: *const u8) -> *mut f64 {
        self.partials.wrapping_add(run.position).wrapping_byte_add(real.addr() - run.values)
    }

    /// The partial derivatives for so many reals at `first`, if they are active.
    #[inline(always)]
    pub(super) fn partials(&self, first: *const u8, len: usize) -> Step<Option<*mut f64>> {
        Ok(self.runs.holding(first, len)?.map(|run| self.partial(run, first)))
    }
}

impl<M: Mode> Machine<M> {
    /// [`Owner::partials`] for each of the `rows`.
    #[inline(always)]
    pub(super) fn partials(&mut self, owner: &Owner, rows: Places, len: usize) -> Step<Option<Places>> {
        if owner.runs.all().is_empty() {
            return Ok(None);
        }
        let all = self.rows(rows, 0).0;
        let (first, mut own) = (owner.runs.holding(all.at(0), len)?, Addresses([0; LANES]));
        if let Some(run) = first
            && all.0.iter().fold(true, |holds, row| holds & (row.wrapping_sub(run.values) <= 8 * (run.len - len)))
        {
            return Ok(Some(rows.moved(all.at(0), owner.partial(run, all.at(0)))));
        }
        for lane in 0..LANES {
            match (owner.partials(all.at(lane), len)?, first) {
                (Some(partials), Some(_)) => own.0[lane] = partials.expose_provenance(),
                (None, None) => {}
                _ => return Err(Stop::Diverged),
            }
        }
        if first.is_some() { self.keep(own).map(Some) } else { Ok(None) }
    }
}

/// Lists the reals of a value, as runs that have yet to find their leaves.
struct Listing<'a> {
    runs: &'a mut Vec<Run>,
    /// The start and the end of the latest.
    open: [usize; 2],
    /// Where the next number is, if that is an `f64` in the value itself.
    next: Option<usize>,
    depth: usize,
    is_plain: bool,
}

fn close(runs: &mut Vec<Run>, [values, end]: [usize; 2]) {
    runs.extend((end > values).then_some(Run { values, leaves: 0, len: (end - values) / 8, position: 0 }));
}

impl Visitor for Listing<'_> {
    #[inline(always)]
    fn double_at(&mut self, address: usize) {
        self.next = Some(address);
    }

    /// A skipped field could refer to the same numbers.
    fn reference(&mut self) {
        self.is_plain &= self.depth == 0;
    }

    #[inline(always)]
    fn number(&mut self, own: f64, _: f64) -> f64 {
        match self.next.take() {
            Some(address) if address == self.open[1] => self.open[1] += 8,
            Some(address) => close(self.runs, core::mem::replace(&mut self.open, [address, address + 8])),
            None => self.is_plain = false,
        }
        own
    }

    #[inline(always)]
    fn inside(&mut self, _: tangent::Step, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }
}

/// What [`walk`] keeps between calls.
struct Lists<M: Mode>(Entries<M>, Vec<Run>);

impl<M: Mode> Default for Lists<M> {
    fn default() -> Self {
        Self(Entries::PACKED, Vec::new())
    }
}

/// The role of `variable`, whose shadow is at `link`.
pub(super) fn walk<V: Differentiable, M: Mode>(tape: Tape<M>, variable: &V, link: Ptr<ShadowOf<V, M>>) -> usize {
    let Lists(mut entries, mut runs) = tape.exchange_spare(Lists::<M>::default());
    entries.add(variable, link);
    let mut listing = Listing { runs: &mut runs, open: [0; 2], next: None, depth: 0, is_plain: true };
    variable.visit_numbers(None, &mut listing);
    close(listing.runs, listing.open);
    let role = if listing.is_plain && pair(&mut runs, &entries) { Runs::role(tape, &mut runs) } else { UNKNOWN };
    entries.clear();
    runs.clear();
    tape.exchange_spare(Lists(entries, runs));
    role
}

/// Gives the `runs` their leaves, and divides them where those do not follow each other. Tells whether the counts agree.
fn pair<M: Mode>(runs: &mut Vec<Run>, entries: &Entries<M>) -> bool {
    if runs.iter().map(|run| run.len).sum::<usize>() != entries.len() {
        return false;
    }
    let (listed, mut at) = (runs.len(), 0);
    for (mut leaves, mut left) in entries.rows() {
        while left > 0 {
            let Run { values, len, .. } = &mut runs[at];
            let own = Run { values: *values, leaves, len: left.min(*len), position: 0 };
            (*values, *len) = (*values + 8 * own.len, *len - own.len);
            (leaves, left) = (leaves + own.len * size_of::<Leaf<f64, M>>(), left - own.len);
            at += usize::from(*len == 0);
            runs.push(own);
        }
    }
    runs.drain(..listed);
    true
}
