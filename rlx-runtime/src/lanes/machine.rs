//! The memory of one block of terms.
//!
//! # Safety argument
//! A reverse sweep restores what its forward sweep saved, in the opposite order, and so with the same types.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::buffer::Buffer;
use super::integers::{Integer, Integers};
use super::objects::Table;
use super::pack::{Mask, Pack, Vector};
use super::sequence::{Cell, State};
use super::value::{Step, Stop, Value};
use crate::simd::Isa;

/// What a session keeps between sums.
#[derive(Default)]
pub(super) struct Memory {
    /// The numbers of arrays and vectors, and what is known of each.
    pub(super) cells: Buffer<Cell>,
    pub(super) states: Buffer<State>,
    /// The values of pinned cells that were overwritten, and when.
    pub(super) overwritten: Buffer<Pack>,
    pub(super) times: Buffer<usize>,
    /// Where the parts of slices start that differ between lanes.
    pub(super) offsets: Buffer<Integers>,
    pub(super) tables: Buffer<Table>,
    packs: Buffer<Pack>,
    words: Buffer<MaybeUninit<u64>>,
    pub(super) terms: Buffer<Pack>,
    /// The captured variables and then the parts of the item. A number that has a derivative comes with its partial one.
    pub(super) inputs: Vec<(Value, *mut f64)>,
    /// The numbers of the block's items.
    pub(super) items: Vec<Pack>,
}

impl Memory {
    /// Forgets a run, and makes room where that had none.
    pub(super) fn reset(&mut self) -> Step<()> {
        let Memory { cells, states, overwritten, times, offsets, tables, packs, words, terms, .. } = self;
        let stacks = [overwritten.reset(), times.reset(), packs.reset(), words.reset(), terms.reset()];
        [cells.reset(), states.reset(), offsets.reset(), tables.reset()].into_iter().chain(stacks).collect()
    }
}

/// What the lanes' sweeps run on.
pub struct Machine<I> {
    /// Its vector unit.
    pub vector: Vector<I>,
    pub(super) memory: Memory,
    /// Counts the stores.
    pub(super) clock: usize,
    /// The gathers and scatters of all runs, and their other work in iterations of a loop.
    pub(super) gathers: usize,
    pub(super) trips: usize,
    /// One for the lanes that have an item of their own, and zero for copies.
    pub(super) seed: Pack,
    pub(super) has_turned: bool,
}

impl<I: Isa> Machine<I> {
    /// Runs `job` with the instruction set switched on, in place or as a call, as the optimiser likes.
    #[inline(always)]
    pub fn run<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        self.vector.run(self, job)
    }

    /// [`Machine::run`] in place.
    #[inline(always)]
    pub fn inline<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        job(self)
    }

    /// Keeps a number for the reverse sweep.
    #[inline(always)]
    pub fn save_real(&mut self, pack: Pack) -> Step<()> {
        self.memory.packs.push(pack)
    }

    /// Takes it back.
    #[inline(always)]
    pub fn restore_real(&mut self) -> Step<Pack> {
        self.memory.packs.pop()
    }

    /// Keeps anything else.
    #[inline(always)]
    pub fn save<T: Copy>(&mut self, value: T) -> Step<()> {
        // SAFETY: there is room.
        self.memory
            .words
            .extend(size_of::<T>().div_ceil(8))
            .map(|room| unsafe { room.cast::<T>().write_unaligned(value) })
    }

    /// Takes it back.
    #[inline(always)]
    pub fn restore<T: Copy>(&mut self) -> Step<T> {
        // SAFETY: see the module's argument.
        self.memory.words.shorten(size_of::<T>().div_ceil(8)).map(|saved| unsafe { saved.cast::<T>().read_unaligned() })
    }

    /// Notes the work of so many iterations of a loop.
    #[inline(always)]
    pub fn count(&mut self, trips: usize) {
        self.trips = self.trips.wrapping_add(trips);
    }

    /// Keeps how often a loop has run, unless it may have ended only because it could count no further.
    #[inline(always)]
    pub fn save_trips(&mut self, trips: usize) -> Step<()> {
        if trips < Integer::LARGEST { self.save(trips) } else { Err(Stop::Failed) }
    }

    /// A captured variable, or a part of the item.
    #[inline(always)]
    pub fn input(&self, position: usize) -> &Value {
        &self.memory.inputs[position].0
    }

    /// Adds to the partial derivative for a captured number.
    #[inline(always)]
    pub fn send_input(&mut self, position: usize, adjoint: Pack) {
        // SAFETY: it is null, or one of those that `sum` has made.
        if let Some(partial) = unsafe { self.memory.inputs[position].1.as_mut() } {
            *partial += self.vector.total(adjoint);
        }
    }

    /// Adds a term to the sum, in the lanes of `mask`.
    #[inline(always)]
    pub fn add_term(&mut self, term: Pack, mask: Mask) -> Step<()> {
        self.memory.terms.push(self.vector.only(mask, term))
    }

    /// Starts the reverse sweep, after which the block cannot run again. Returns the adjoint of each term.
    #[inline(always)]
    pub fn turn(&mut self) -> Pack {
        self.has_turned = true;
        self.seed
    }
}
