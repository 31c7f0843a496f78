//! The memory of one block of terms.
//!
//! # Safety argument
//! A reverse sweep restores what its forward sweep saved, in the opposite order, and so with the same types.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::integers::{Integer, Integers};
use super::pack::{Mask, Pack, Vector};
use super::sequence::{Cell, Overwritten, State};
use super::value::{Step, Stop, Value};
use crate::simd::Isa;

/// With more bytes than this in any buffer, one term is too large to take sixteen at once.
pub(super) const MOST_BYTES: usize = 16 << 20;

/// What a session keeps between sums.
#[derive(Default)]
pub(super) struct Buffers {
    /// The numbers of arrays and vectors, and what is known of each.
    pub(super) cells: Vec<Cell>,
    pub(super) states: Vec<State>,
    pub(super) overwritten: Vec<Overwritten>,
    /// Where the parts of slices start that differ between lanes.
    pub(super) offsets: Vec<Integers>,
    packs: Vec<Pack>,
    words: Vec<MaybeUninit<u64>>,
    /// The captured variables and then the items. For one that has a derivative, also where its partial derivatives start.
    pub(super) inputs: Vec<(Value, Option<usize>)>,
    pub(super) terms: Vec<Pack>,
}

/// What the lanes' sweeps run on.
pub struct Machine<I> {
    /// Its vector unit.
    pub vector: Vector<I>,
    pub(super) memory: Buffers,
    /// Counts the stores.
    pub(super) clock: usize,
    /// The derivative of the sum for each captured number that has one.
    pub(super) partials: *mut f64,
    /// One for the lanes that have an item of their own, and zero for copies.
    pub(super) seed: Pack,
}

/// Appends to a buffer, unless that is full for good.
#[inline(always)]
pub(super) fn push<T>(buffer: &mut Vec<T>, value: T) -> Step<()> {
    make_room(buffer, 1)?;
    let len = buffer.len();
    buffer.spare_capacity_mut()[0].write(value);
    // SAFETY: the element has just been written.
    unsafe { buffer.set_len(len + 1) };
    Ok(())
}

#[inline(always)]
pub(super) fn make_room<T>(buffer: &mut Vec<T>, more: usize) -> Step<()> {
    /// By value, so that the optimiser can keep the machine's fields in registers.
    #[cold]
    fn grown<T>(mut buffer: Vec<T>, more: usize) -> Vec<T> {
        if buffer.len().saturating_add(more) <= MOST_BYTES / size_of::<T>() {
            buffer.reserve_exact(more.max(buffer.len() / 4).max(16));
        }
        buffer
    }
    if buffer.capacity() - buffer.len() < more {
        *buffer = grown(core::mem::take(buffer), more);
        if buffer.capacity() - buffer.len() < more {
            return Err(Stop::Failed);
        }
    }
    Ok(())
}

impl<I: Isa> Machine<I> {
    /// Runs `job` with the instruction set switched on, in place or as a call, as the optimiser likes.
    #[inline(always)]
    pub fn run<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        self.vector.run(self, job)
    }

    /// Forgets all but the first cells, which hold the items.
    pub(super) fn rewind(&mut self, cells: usize) {
        let Buffers { overwritten, offsets, packs, words, terms, .. } = &mut self.memory;
        (overwritten.clear(), offsets.clear(), packs.clear(), words.clear(), terms.clear());
        self.memory.cells.truncate(cells);
        self.memory.states.truncate(cells);
    }

    /// Keeps a number for the reverse sweep.
    #[inline(always)]
    pub fn save_real(&mut self, pack: Pack) -> Step<()> {
        push(&mut self.memory.packs, pack)
    }

    /// Takes it back.
    #[inline(always)]
    pub fn restore_real(&mut self) -> Step<Pack> {
        self.memory.packs.pop().ok_or(Stop::Failed)
    }

    /// Keeps anything else.
    #[inline(always)]
    pub fn save<T: Copy>(&mut self, value: T) -> Step<()> {
        let (stack, words) = (&mut self.memory.words, size_of::<T>().div_ceil(8));
        make_room(stack, words)?;
        // SAFETY: there is room, and the words need not be initialised.
        unsafe {
            stack.as_mut_ptr().add(stack.len()).cast::<T>().write_unaligned(value);
            stack.set_len(stack.len() + words);
        }
        Ok(())
    }

    /// Takes it back.
    #[inline(always)]
    pub fn restore<T: Copy>(&mut self) -> Step<T> {
        let stack = &mut self.memory.words;
        let len = stack.len().checked_sub(size_of::<T>().div_ceil(8)).ok_or(Stop::Failed)?;
        // SAFETY: see the module's argument.
        unsafe {
            stack.set_len(len);
            Ok(stack.as_ptr().add(len).cast::<T>().read_unaligned())
        }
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
        if let Some(partial) = self.memory.inputs[position].1 {
            self.add_partial(partial, self.vector.total(adjoint));
        }
    }

    #[inline(always)]
    pub(super) fn add_partial(&mut self, position: usize, term: f64) {
        // SAFETY: positions come from `sum`, which has made room for all numbers of the inputs that it gave one.
        unsafe { *self.partials.add(position) += term };
    }

    /// Adds a term to the sum, in the lanes of `mask`.
    #[inline(always)]
    pub fn add_term(&mut self, term: Pack, mask: Mask) -> Step<()> {
        push(&mut self.memory.terms, self.vector.only(mask, term))
    }

    /// The adjoint of each term.
    #[inline(always)]
    pub fn seed(&self) -> Pack {
        self.seed
    }
}
