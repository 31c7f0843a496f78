//! The memory of one block of terms.
//!
//! # Safety argument
//! A reverse sweep restores what its forward sweep saved, in the opposite order, and so with the same types. A [`Link`] leads
//! to a cell of this run, or to a partial derivative of this sum.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::buffer::Buffer;
use super::integers::{Integer, Integers};
use super::objects::Table;
use super::pack::{Mask, Pack, Vector};
use super::real::{Arithmetic, Real, real};
use super::rows::Copied;
use super::sequence::{Cell, State};
use super::stop::{Step, Stop};
use super::transpose::Addresses;
use super::value::Value;
use crate::scalar::mode::{Mode, carries_tangents, records, reorders};

/// What a session keeps between sums.
pub(super) struct Memory<M: Mode> {
    /// The numbers of arrays and vectors, and what is known of each.
    pub(super) cells: Buffer<Cell<M>>,
    pub(super) states: Buffer<State>,
    /// The numbers of rows without derivatives.
    pub(super) constants: Buffer<Pack>,
    /// The cells that stand for numbers of the user's.
    pub(super) copies: Buffer<Copied<M>>,
    /// Where the parts of slices start that differ between lanes.
    pub(super) offsets: Buffer<Integers>,
    /// Where the objects and tables are that do.
    pub(super) addresses: Buffer<Addresses>,
    pub(super) tables: Buffer<Table>,
    /// When pinned cells were overwritten. Their values are saved.
    pub(super) times: Buffer<usize>,
    reals: Buffer<Real<M>>,
    words: Buffer<MaybeUninit<u64>>,
    pub(super) terms: Buffer<Pack>,
    /// The captured variables and then the parts of the item.
    pub(super) inputs: Vec<(Value<M>, Link)>,
}

impl<M: Mode> Default for Memory<M> {
    fn default() -> Self {
        let (cells, states, constants, copies, offsets, addresses, tables, times, reals, words, terms, inputs) =
            Default::default();
        Self { cells, states, constants, copies, offsets, addresses, tables, times, reals, words, terms, inputs }
    }
}

impl<M: Mode> Memory<M> {
    /// Forgets all, and makes room where a run had none. See [`Buffer::grow`].
    pub(super) fn grow(&mut self, growth: f64) -> Step<()> {
        macro_rules! all {
            ($($buffer:ident)*) => { [$(self.$buffer.grow(growth)),*].into_iter().collect() };
        }
        all!(cells states constants copies offsets addresses tables times reals words terms)
    }

    /// Forgets all that came after `mark`.
    #[inline(always)]
    pub(super) fn forget(&mut self, mark: Mark) {
        self.cells.truncate(mark.cells);
        self.states.truncate(mark.cells);
        self.constants.truncate(mark.constants);
        self.copies.truncate(mark.copies);
        self.offsets.truncate(mark.offsets);
        self.addresses.truncate(mark.addresses);
        self.tables.truncate(mark.tables);
    }

    /// Forgets what a run has saved and added up.
    #[inline(always)]
    pub(super) fn clear_stacks(&mut self) {
        self.times.truncate(0);
        self.reals.truncate(0);
        self.words.truncate(0);
        self.terms.truncate(0);
    }
}

/// How much a machine holds.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    cells: usize,
    constants: usize,
    pub(super) copies: usize,
    offsets: usize,
    addresses: usize,
    tables: usize,
}

/// Where the adjoint of a number goes: nowhere, to a partial derivative, or with its lowest bit set to a cell.
#[derive(Clone, Copy)]
pub(super) struct Link(pub(super) *mut f64);

impl Link {
    pub(super) const NONE: Link = Link(core::ptr::null_mut());

    #[inline(always)]
    pub(super) fn to<M: Mode>(cell: *mut Cell<M>) -> Link {
        Link(cell.cast::<f64>().wrapping_byte_add(1))
    }

    #[inline(always)]
    pub(super) fn cell<M: Mode>(self) -> Option<*mut Cell<M>> {
        if self.0.addr() & 1 == 1 { Some(self.0.wrapping_byte_sub(1).cast()) } else { None }
    }
}

/// What the lanes' sweeps run on.
pub struct Machine<M: Mode> {
    /// Its vector unit.
    pub unit: Arithmetic<M>,
    pub(super) memory: Memory<M>,
    /// The partial derivatives are followed by their tangents, and then by those of the numbers. Each plane has so many.
    pub(super) plane: usize,
    /// Counts the stores.
    pub(super) clock: usize,
    /// The statements of all runs, and how many it takes to make up for moving numbers into lanes and back.
    pub(super) work: usize,
    pub(super) overhead: usize,
    /// One for the lanes that have an item of their own, and zero for copies.
    pub(super) seed: Pack,
    /// Of the terms of this run, as far as their order is free.
    pub(super) sum: Real<M>,
    pub(super) has_turned: bool,
}

impl<M: Mode> Machine<M> {
    pub(super) fn new(vector: Vector<M::Isa>, memory: Memory<M>, plane: usize) -> Self {
        let (unit, seed, sum) = (Arithmetic(vector), Vector::<M::Isa>::nothing(), Real::nothing());
        Self { unit, memory, plane, clock: 0, work: 0, overhead: 0, seed, sum, has_turned: false }
    }

    /// Runs `job` with the instruction set switched on, in place or as a call, as the optimiser likes.
    #[inline(always)]
    pub fn run<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        self.unit.0.run(self, job)
    }

    /// [`Machine::run`] in place.
    #[inline(always)]
    pub fn inline<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        job(self)
    }

    /// Keeps a number for the reverse sweep.
    #[inline(always)]
    pub fn save_real(&mut self, real: Real<M>) -> Step<()> {
        if const { records::<M>() } { self.memory.reals.push(real) } else { Ok(()) }
    }

    /// Takes it back.
    #[inline(always)]
    pub fn restore_real(&mut self) -> Step<Real<M>> {
        let saved = self.memory.reals.shorten(1)?;
        // SAFETY: see the module's argument.
        Ok(self.unit.load(unsafe { &*saved }))
    }

    /// Keeps anything else.
    #[inline(always)]
    pub fn save<T: Copy>(&mut self, value: T) -> Step<()> {
        if const { records::<M>() } {
            // SAFETY: there is room.
            unsafe { self.memory.words.extend(size_of::<T>().div_ceil(8))?.cast::<T>().write_unaligned(value) };
        }
        Ok(())
    }

    /// Takes it back.
    #[inline(always)]
    pub fn restore<T: Copy>(&mut self) -> Step<T> {
        // SAFETY: see the module's argument.
        Ok(unsafe { self.memory.words.shorten(size_of::<T>().div_ceil(8))?.cast::<T>().read_unaligned() })
    }

    /// Notes that so many statements run.
    #[inline(always)]
    pub fn count(&mut self, statements: usize) {
        self.work = self.work.wrapping_add(statements);
    }

    /// Keeps how often a loop has run, unless it may have ended only because it could count no further.
    #[inline(always)]
    pub fn save_trips(&mut self, trips: usize) -> Step<()> {
        if trips < Integer::LARGEST { self.save(trips) } else { Err(Stop::Failed) }
    }

    /// What it holds now.
    #[inline(always)]
    pub fn mark(&self) -> Mark {
        let Memory { cells, constants, copies, offsets, addresses, tables, .. } = &self.memory;
        let (cells, constants, copies) = (cells.len(), constants.len(), copies.len());
        Mark { cells, constants, copies, offsets: offsets.len(), addresses: addresses.len(), tables: tables.len() }
    }

    /// Gives up all that came after `mark`, once that has been reversed.
    #[inline(always)]
    pub fn release(&mut self, mark: Mark) {
        if const { records::<M>() } && self.memory.copies.len() > mark.copies {
            self.return_copies(mark);
        }
        self.memory.forget(mark);
    }

    /// A captured variable, or a part of the item.
    #[inline(always)]
    pub fn input(&self, position: usize) -> &Value<M> {
        &self.memory.inputs[position].0
    }

    /// Passes on the adjoint of one that is a real.
    #[inline(always)]
    pub fn send_input(&mut self, position: usize, adjoint: Real<M>) {
        self.send_to(self.memory.inputs[position].1, 0, adjoint);
    }

    /// Passes on the adjoint of a real whose link has been saved.
    #[inline(always)]
    pub fn send_saved(&mut self, adjoint: Real<M>) -> Step<()> {
        let link = self.restore()?;
        self.send_to(link, 0, adjoint);
        Ok(())
    }

    /// Passes on the adjoint of the real that comes so many `later` than that of `link`.
    #[inline(always)]
    pub(super) fn send_to(&mut self, link: Link, later: usize, adjoint: Real<M>) {
        // SAFETY: see the module's argument.
        unsafe {
            if let Some(cell) = link.cell::<M>() {
                (*cell.add(later)).add_adjoint(self.unit, adjoint);
            } else if !link.0.is_null() {
                self.add_partial(link.0.add(later), adjoint);
            }
        }
    }

    /// # Safety
    /// `partial` must be one of this sum.
    #[inline(always)]
    pub(super) unsafe fn add_partial(&mut self, partial: *mut f64, adjoint: Real<M>) {
        // SAFETY: the caller's contract.
        unsafe {
            *partial += self.unit.0.total(adjoint.value);
            if const { carries_tangents::<M>() } {
                *partial.add(self.plane) += self.unit.0.total(*adjoint.tangent());
            }
        }
    }

    /// How far the tangent of a number is from its partial derivative.
    #[inline(always)]
    pub(super) fn to_tangent(&self) -> usize {
        if const { records::<M>() } { 2 * self.plane } else { 0 }
    }

    /// The real at `address`, in all lanes.
    ///
    /// # Safety
    /// There must be one. Unless it is a constant, `partial` is its partial derivative.
    #[inline(always)]
    pub(super) unsafe fn broadcast(&self, address: *const f64, partial: Option<*mut f64>) -> Real<M> {
        // SAFETY: the caller's contract.
        unsafe {
            real!(self.unit.0.all(address.read_unaligned()), {
                self.unit.0.all(if let Some(partial) = partial { *partial.add(self.to_tangent()) } else { -0.0 })
            })
        }
    }

    /// Adds a term to the sum, in the lanes of `mask`.
    #[inline(always)]
    pub fn add_term(&mut self, term: Real<M>, mask: Mask) -> Step<()> {
        let term = self.unit.only(mask, term);
        if const { reorders::<M>() || carries_tangents::<M>() } {
            self.sum = self.unit.add(self.unit.load(&self.sum), term);
        }
        if const { reorders::<M>() } { Ok(()) } else { self.memory.terms.push(term.value) }
    }

    /// Starts to reverse, after which the block cannot run again. Returns the adjoint of each term.
    #[inline(always)]
    pub fn turn(&mut self) -> Real<M> {
        self.has_turned = true;
        Real::constant(self.unit.0.load(&self.seed))
    }
}
