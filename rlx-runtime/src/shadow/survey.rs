//! Finding the blocks of shadow memory that some shadows lead to, and working on all adjoints in them.
//!
//! # Safety argument
//! A [`Region`] is made from a link, so the argument of the `link` module holds for it. Its functions were
//! instantiated for the type of its elements. Its `aside` blocks have the same layout, and belong to it alone.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::any::Any;
use core::slice::from_raw_parts_mut;

use super::{Leaf, Link, Shadow, Slice, varies};
use crate::memory::{Constants, Provenance, Tape, blank};
use crate::scalar::mode::{Mode, Reverse, carries_tangents, has_one_tangent, records};
use crate::scalar::{Guard, Number, Perturbation, Primitive};
use crate::simd::{Isa, Portable};

/// Something to do for each number of a shadow, given the same number of another.
pub trait EachLeaf {
    /// Does it for one.
    fn apply<T: Primitive, M: Mode>(&mut self, own: &mut Leaf<T, M>, other: Leaf<T, M>);
}

/// An adjoint, apart from its mode, that multiplies others.
#[derive(Clone, Copy)]
pub(crate) struct Weight<'a> {
    value: f64,
    /// Its tangent, if it has only one. Finding it in the whole would take a call for each leaf.
    tangent: f64,
    whole: &'a dyn Any,
}

impl<'a> Weight<'a> {
    #[inline(always)]
    pub(crate) fn of<M: Mode>(adjoint: &'a Number<f64, M>) -> Self {
        let tangent = if has_one_tangent::<M>() { adjoint.tangent.get(0) } else { 0.0 };
        Self { value: adjoint.value, tangent, whole: if carries_tangents::<M>() { adjoint } else { &() } }
    }

    /// `self * partial`. A zero weight wins over an infinite partial, as a zero adjoint does over a slope.
    #[inline(always)]
    fn times<T: Primitive, M: Mode>(self, partial: Leaf<T, M>) -> Number<f64, M> {
        let mut weight = Number::<f64, M>::constant(self.value);
        if const { has_one_tangent::<M>() } {
            weight.tangent.set(0, self.tangent);
        } else if const { carries_tangents::<M>() } {
            weight = *self.whole.downcast_ref().expect("a session has one mode");
        }
        weight.scaled(partial.adjoint(), Guard::InLanes)
    }
}

/// Adds the weighted adjoints that anything has reached.
impl EachLeaf for Weight<'_> {
    #[inline(always)]
    fn apply<T: Primitive, M: Mode>(&mut self, own: &mut Leaf<T, M>, other: Leaf<T, M>) {
        let term = blank::<Number<f64, M>>() + self.times(other);
        own.set_adjoint(own.adjoint() + if other.is_untouched() { Number::NEUTRAL } else { term });
    }
}

/// Finds out whether nothing has reached any adjoint since it was cleared.
struct Untouched(bool);

impl EachLeaf for Untouched {
    #[inline(always)]
    fn apply<T: Primitive, M: Mode>(&mut self, own: &mut Leaf<T, M>, _: Leaf<T, M>) {
        self.0 &= own.is_untouched();
    }
}

/// What can be done to all adjoints of a region.
#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    /// Makes them zero and untouched.
    Clear,
    /// Exchanges them with those in one of the blocks that are set aside.
    Exchange(usize),
    /// Adds those in one of these blocks, weighted.
    AddAside(usize, Weight<'a>),
    /// Makes the elements in use look as if they had been read.
    Touch,
    /// Tells whether all are untouched.
    Check,
}

/// One block of shadows.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    first: *mut u8,
    provenance: Provenance,
    len: usize,
    capacity: usize,
    /// The size is zero if the elements hold only links.
    layout: Layout,
    has_links: bool,
    aside: *mut u8,
    work: fn(&Region, Job) -> bool,
}

impl Region {
    /// Whether both start at the same place and have the same room.
    pub(crate) fn coincides(&self, other: &Region) -> bool {
        (self.first, self.capacity) == (other.first, other.capacity)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.layout.size()
    }

    pub(super) fn address(&self) -> usize {
        self.first.addr()
    }

    /// A hash of where it lies, or zero if it holds no links.
    pub(super) fn digest_of_links(&self) -> usize {
        let mix = |word: u64| word.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        if self.has_links { mix(mix(mix(self.first.addr() as u64) ^ self.capacity as u64)) as usize } else { 0 }
    }

    /// Moves the adjoints to the first of so many new `blocks`. Here and in the others they are then untouched.
    pub(crate) fn set_aside<M: Mode>(&mut self, tape: Tape<M>, blocks: usize) {
        let bytes = self.bytes();
        if bytes != 0 {
            let all = Layout::from_size_align(bytes.saturating_mul(blocks), self.layout.align());
            self.aside = tape.allocate(all.expect("capacity overflow"));
            self.provenance.check(self.first, bytes);
            for block in 0..blocks {
                // SAFETY: the region and each block have so many bytes.
                unsafe { self.aside.add(block * bytes).copy_from_nonoverlapping(self.first, bytes) };
                self.run(Job::Clear);
            }
        }
    }

    pub(crate) fn run(&self, job: Job) -> bool {
        self.provenance.check(self.first, self.layout.size());
        self.layout.size() == 0 || (self.work)(self, job)
    }
}

#[inline(always)]
fn work<S: Shadow>(region: &Region, job: Job) -> bool {
    // SAFETY: see the module's argument.
    let items = unsafe { from_raw_parts_mut(region.first.cast::<S>(), region.capacity) };
    // SAFETY: likewise. The jobs that call this come after `set_aside`, and name one of its blocks.
    let aside = |block: usize| unsafe {
        from_raw_parts_mut(region.aside.cast::<S>().add(block * region.capacity), region.capacity)
    };
    let mut untouched = Untouched(true);
    match job {
        Job::Clear => items.iter_mut().for_each(S::clear),
        Job::Exchange(block) => items.iter_mut().zip(aside(block)).for_each(|(item, aside)| {
            let own = *item;
            item.clear();
            item.add(aside);
            *aside = own;
        }),
        Job::AddAside(block, mut weight) => {
            items.iter_mut().zip(aside(block)).for_each(|(item, it)| item.each(it, &mut weight))
        }
        Job::Touch => items[..region.len].iter_mut().for_each(|item| item.add(&blank())),
        Job::Check => items.iter_mut().for_each(|item| item.each(&S::ZERO, &mut untouched)),
    }
    untouched.0
}

/// [`work`] for shadows that hold nothing but adjoints. As plain numbers, they fill vectors whatever their structure.
#[inline(always)]
fn work_on_adjoints(region: &Region, job: Job) -> bool {
    let len = region.bytes() / size_of::<f64>();
    // SAFETY: as in `work`. Without tangents a leaf is an `f64`, and without links a shadow is made of leaves.
    let items = unsafe { from_raw_parts_mut(region.first.cast::<f64>(), len) };
    // SAFETY: likewise.
    let aside = |block: usize| unsafe { from_raw_parts_mut(region.aside.cast::<f64>().add(block * len), len) };
    match job {
        Job::Exchange(block) => items.swap_with_slice(aside(block)),
        Job::AddAside(block, Weight { value: 1.0, .. }) => {
            items.iter_mut().zip(aside(block)).for_each(|(item, partial)| *item += *partial);
        }
        _ => {
            let flat = Region { len: region.len * (len / region.capacity), capacity: len, ..*region };
            return work::<Leaf<f64, Reverse<Portable>>>(&flat, job);
        }
    }
    true
}

/// [`work_on_adjoints`] with the instruction set `I`.
fn work_in_vectors<I: Isa>(region: &Region, job: Job) -> bool {
    // SAFETY: only a survey names this function, with the instruction set of a tape, which the CPU supports.
    unsafe {
        I::run(
            #[inline(always)]
            || work_on_adjoints(region, job),
        )
    }
}

/// A walk along links that lists the regions it meets, and gives up if they are too large.
pub struct Survey {
    pub(crate) regions: Vec<Region>,
    /// How many more bytes it may meet, or `None` once it has given up.
    pub(crate) allowance: Option<usize>,
    constants: Constants,
    /// What works on a region without links, unless shadows have tangents.
    flat_work: Option<fn(&Region, Job) -> bool>,
}

impl Survey {
    /// Runs `job` on a survey that has met nothing yet, and may meet so many `bytes`.
    pub(crate) fn run<M: Mode, R>(tape: Tape<M>, bytes: usize, job: impl FnOnce(&mut Self) -> R) -> R {
        let regions = tape.exchange_spare(Vec::new());
        let mut survey = Self {
            regions,
            allowance: Some(bytes),
            constants: tape.constants(),
            flat_work: if const { records::<M>() && !carries_tangents::<M>() } {
                Some(work_in_vectors::<M::Isa>)
            } else {
                None
            },
        };
        survey.regions.clear();
        let result = job(&mut survey);
        tape.exchange_spare(survey.regions);
        result
    }

    /// Lists what `shadow` leads to.
    #[inline]
    pub fn from<S: Shadow>(&mut self, shadow: S) {
        // The shadow of a closure hides its links.
        if varies::<S>() && !S::NUMBERS && !S::LINKS {
            self.allowance = None;
        }
        shadow.survey(self);
    }

    /// Lists a block with room for `capacity` elements, and what its `items` lead to.
    pub(super) fn block<S: Shadow>(&mut self, items: Slice<S>, capacity: usize) {
        let (first, provenance) = items.start();
        if !varies::<S>() || capacity == 0 || first.is_null() || items.is_constant(self.constants) {
            return;
        }
        let bytes = size_of::<S>() * capacity;
        self.allowance = self.allowance.and_then(|allowance| allowance.checked_sub(bytes + size_of::<Region>()));
        let layout = Layout::array::<S>(if S::NUMBERS { capacity } else { 0 });
        let (Some(_), Ok(layout)) = (self.allowance, layout) else { return };
        let (first, len, aside) = (first.cast(), items.len(), core::ptr::null_mut());
        self.regions.push(Region {
            first,
            provenance,
            len,
            capacity,
            layout,
            has_links: S::LINKS,
            aside,
            work: self.flat_work.filter(|_| !S::LINKS).unwrap_or(work::<S>),
        });
        for position in 0..if S::LINKS { len } else { 0 } {
            if self.allowance.is_some() {
                items.at(position).read().survey(self);
            }
        }
    }
}
