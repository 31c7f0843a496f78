//! Building the memory behind a shadow's links.

use core::slice::from_ref;

use super::{Differentiable, ShadowOf};
use crate::memory::{Constants, Tape};
use crate::scalar::mode::{Forward, Mode, carries_tangents, records};
#[cfg(feature = "dense")]
use crate::shadow::Grid;
use crate::shadow::{Link, Ptr, Router, Shadow, Slice, varies};
use crate::simd::Exact;

/// A borrowed constant slice is lazy unless it is this short. Short ones of equal shapes share their shadows.
const SHORT: usize = 8;

/// The elements of a short slice wait on the stack, so they must be small.
const SHORT_BYTES: usize = 2 << 10;

/// So the cost of one walk over borrowed constants does not grow with their depth either.
const BORROWED: Purpose = Purpose::Borrowed { allowance: 4 * SHORT };

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// New zeros whose adjoints will be read.
    Input,
    /// New zeros whose adjoints nobody reads.
    Constant,
    /// Those of a constant behind a shared reference, which nothing writes to. So many elements may still be walked.
    Borrowed { allowance: usize },
    /// A deep copy of what the value owns.
    Copy,
    /// The same for a value that will outlast what it borrows, so its shared links are followed too.
    Snapshot,
    /// A snapshot that nothing will write to.
    ReadOnlySnapshot,
    /// A copy of everything, for another thread. Those of the constants `from` the first are made anew.
    Transfer { from: Constants },
}

/// How a value holds the memory behind a link.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    Shared,
    Mutable,
    Owned,
}

impl Hold {
    /// [`Differentiable::WRITES_OUTSIDE`] for a pointer to a `T`.
    pub(crate) const fn writes<T: Differentiable>(self) -> bool {
        match self {
            Hold::Mutable => varies::<ShadowOf<T, Forward<Exact>>>(),
            Hold::Shared | Hold::Owned => T::WRITES_OUTSIDE,
        }
    }
}

/// Walks a value and allocates its shadow's memory.
pub struct Linker<M> {
    pub(crate) router: Router<M>,
    purpose: Purpose,
    has_met_reference: bool,
}

impl<M: Mode> Linker<M> {
    #[inline(always)]
    fn new(tape: Tape<M>, purpose: Purpose) -> Self {
        Self { router: Router::new(tape), purpose, has_met_reference: false }
    }

    #[inline(always)]
    pub(crate) fn input(tape: Tape<M>) -> Self {
        Self::new(tape, Purpose::Input)
    }

    #[inline(always)]
    pub(crate) fn constant(tape: Tape<M>) -> Self {
        Self::new(tape, Purpose::Constant)
    }

    #[inline(always)]
    pub(crate) fn copying(tape: Tape<M>) -> Self {
        Self::new(tape, Purpose::Copy)
    }

    /// For a value that is used again after what it borrows has changed or gone, and that `is_read_only` then.
    #[inline(always)]
    pub(crate) fn snapshot(tape: Tape<M>, is_read_only: bool) -> Self {
        let purpose = if is_read_only { Purpose::ReadOnlySnapshot } else { Purpose::Snapshot };
        Self::new(tape, if records::<M>() { purpose } else { Purpose::Copy })
    }

    /// For a value that goes `from` the memory of one thread `to` that of another.
    pub(crate) fn transfer(from: Tape<M>, to: Tape<M>) -> Self {
        Self::new(to, Purpose::Transfer { from: from.constants() })
    }

    /// Whether a transfer has copied what a reference leads to, since this was last asked.
    pub(crate) fn has_met_reference(&mut self) -> bool {
        core::mem::take(&mut self.has_met_reference)
    }

    /// The new target for a link to `values` that points to `current`.
    #[inline]
    pub(crate) fn relink<T: Differentiable>(
        &mut self,
        values: &[T],
        current: Slice<ShadowOf<T, M>>,
        hold: Hold,
    ) -> Slice<ShadowOf<T, M>> {
        let outer = self.purpose;
        self.purpose = match (outer, hold) {
            (Purpose::Constant, Hold::Shared) => BORROWED,
            // It would go on reading the values that it was made of.
            (Purpose::Snapshot | Purpose::ReadOnlySnapshot, _) if current.is_lazy() => BORROWED,
            (Purpose::Snapshot, Hold::Shared) => Purpose::ReadOnlySnapshot,
            (Purpose::Transfer { from }, _) if current.is_among(from) => BORROWED,
            _ => outer,
        };
        let items = match self.purpose {
            Purpose::Borrowed { allowance } if const { has_deep_links::<ShadowOf<T, M>>() } => {
                self.borrowed(values, allowance)
            }
            _ => {
                let (items, is_new) = self.allocate(values.len(), || current, hold, core::any::type_name::<T>());
                if is_new {
                    self.link_each(values, items);
                }
                items
            }
        };
        if !matches!(outer, Purpose::Borrowed { .. }) {
            self.purpose = outer;
        }
        items
    }

    /// [`Linker::relink`] for owned `values` that are not side by side. `current` gives their places, if they have any.
    pub(crate) fn relink_apart<'a, T: Differentiable + 'a>(
        &mut self,
        values: impl ExactSizeIterator<Item = &'a T>,
        current: impl Fn(usize) -> Option<Ptr<ShadowOf<T, M>>>,
    ) -> Slice<ShadowOf<T, M>> {
        let (outer, items) = (self.purpose, Slice::zeroed(self.router.tape, values.len()));
        for (position, value) in values.enumerate().take_while(|_| varies::<ShadowOf<T, M>>()) {
            self.purpose = outer;
            match self.copies().then(|| current(position)).flatten() {
                Some(place) => self.router.copy_one(place, items.at(position)),
                None if outer == Purpose::Input => {}
                None => self.purpose = Purpose::Constant,
            }
            items.at(position).update(|shadow| value.link_shadow(shadow, self));
        }
        self.purpose = outer;
        items
    }

    /// Whether it makes the shadow of an argument of the generated function.
    #[cfg(feature = "mpi")]
    pub(crate) fn is_for_input(&self) -> bool {
        self.purpose == Purpose::Input
    }

    /// Whether it walks a constant behind a shared reference.
    pub(crate) fn is_borrowing(&self) -> bool {
        matches!(self.purpose, Purpose::Borrowed { .. })
    }

    /// The new shadow of a `T` that hides what it leads to, so that this can be shared but not copied.
    pub fn reseal<T: ?Sized, S: Shadow>(&self, current: S, is_shared: bool) -> S {
        if !self.copies() {
            return S::ZERO;
        }
        let mut links = alloc::vec::Vec::new();
        current.describe_links(&mut links);
        assert!(
            self.purpose == Purpose::Copy && is_shared || links.iter().all(|&word| word == 0),
            "#[differentiate] cannot copy the derivatives in a `{}`, as a clone, a checkpoint or another thread needs",
            core::any::type_name::<T>()
        );
        current
    }

    /// The shadow of borrowed constants that hold links.
    fn borrowed<T: Differentiable>(&mut self, values: &[T], allowance: usize) -> Slice<ShadowOf<T, M>> {
        unsafe fn make<T: Differentiable, M: Mode>(
            constants: Constants,
            values: *const (),
            at: usize,
        ) -> Ptr<ShadowOf<T, M>> {
            // SAFETY: a lazy slice passes the address that it was given and a position there, while they are borrowed.
            let value = unsafe { &*values.cast::<T>().add(at) };
            // SAFETY: the slice was made in this mode.
            let tape = unsafe { constants.tape() };
            Linker::<M>::new(tape, BORROWED).interned::<T, 1>(from_ref(value)).at(0)
        }
        self.purpose = Purpose::Borrowed { allowance: allowance.saturating_sub(values.len()) };
        if values.len() <= 1 {
            return self.interned::<T, 1>(values);
        }
        if const { SHORT * size_of::<ShadowOf<T, M>>() <= SHORT_BYTES } && values.len() <= SHORT.min(allowance) {
            return self.interned::<T, SHORT>(values);
        }
        self.purpose = Purpose::Borrowed { allowance };
        // SAFETY: `make` is instantiated for their type.
        unsafe { Slice::lazy(self.router.tape.constants(), values, make::<T, M>) }.unwrap_or_else(|| {
            let items = Slice::zeroed(self.router.tape, values.len());
            self.link_each(values, items);
            items
        })
    }

    /// [`Linker::borrowed`] for at most `N` values.
    fn interned<T: Differentiable, const N: usize>(&mut self, values: &[T]) -> Slice<ShadowOf<T, M>> {
        let mut items = [Shadow::ZERO; N];
        values.iter().zip(&mut items).for_each(|(value, item)| value.link_shadow(item, self));
        Slice::interned(self.router.tape.constants(), &items[..values.len()])
    }

    /// [`Linker::relink`] for a table whose axes have these lengths.
    #[cfg(feature = "dense")]
    #[inline]
    pub(crate) fn regrid<S: Shadow, const N: usize>(
        &mut self,
        lens: &[usize],
        current: Grid<S, N>,
        hold: Hold,
    ) -> Grid<S, N> {
        if let Purpose::Transfer { from } = self.purpose {
            let (tape, len, mut is_constant) = (self.router.tape, lens.iter().product(), true);
            current.each_run(|_, run| is_constant &= run.is_among(from));
            let leaves =
                if is_constant && len != 0 { Slice::sink(tape.constants(), len) } else { Slice::zeroed(tape, len) };
            if !is_constant {
                self.has_met_reference |= hold != Hold::Owned;
                current.each_run(|start, run| self.router.copy(run, leaves.part(start, start + run.len())));
            }
            return Grid::contiguous(leaves.first(), core::array::from_fn(|axis| lens[axis]));
        }
        if self.copies() && hold == Hold::Shared {
            return current;
        }
        let leaves = || current.as_slice().expect("only owned tables and inputs are copied, and those are contiguous");
        let (leaves, _) = self.allocate(lens.iter().product(), leaves, hold, "array");
        Grid::contiguous(leaves.first(), core::array::from_fn(|axis| lens[axis]))
    }

    /// The target for a link to `len` values of the type `name`, and whether its own links have yet to be made.
    #[inline(always)]
    fn allocate<S: Shadow>(
        &mut self,
        len: usize,
        current: impl Fn() -> Slice<S>,
        hold: Hold,
        name: &str,
    ) -> (Slice<S>, bool) {
        let tape = self.router.tape;
        match (self.purpose, hold) {
            _ if !varies::<S>() => return (current(), false),
            (Purpose::Copy, Hold::Shared) => return (current(), false),
            // Adjoints reach it in time, so only tangents and links have to be kept from later writes.
            (Purpose::ReadOnlySnapshot, _)
                if !S::LINKS && (!carries_tangents::<M>() || current().is_constant(tape.constants())) =>
            {
                return (current(), false);
            }
            (Purpose::Constant, Hold::Shared) | (Purpose::Borrowed { .. }, _) => {
                return (Slice::sink(tape.constants(), len), false);
            }
            (Purpose::Constant, Hold::Mutable) => untracked_mutable(name),
            (Purpose::Transfer { .. }, Hold::Shared | Hold::Mutable) => self.has_met_reference |= len != 0,
            _ => {}
        }
        let fresh = Slice::zeroed(tape, len);
        if self.copies() {
            self.router.copy(current(), fresh);
        }
        (fresh, true)
    }

    #[inline(always)]
    fn copies(&self) -> bool {
        matches!(self.purpose, Purpose::Copy | Purpose::Snapshot | Purpose::ReadOnlySnapshot | Purpose::Transfer { .. })
    }

    /// Links the shadow of each of `values`.
    #[inline]
    pub(crate) fn link_each<T: Differentiable>(&mut self, values: &[T], shadows: Slice<ShadowOf<T, M>>) {
        if <ShadowOf<T, M>>::LINKS {
            for (i, value) in values.iter().enumerate() {
                shadows.at(i).update(|shadow| value.link_shadow(shadow, self));
            }
        }
    }
}

/// Whether it has links that can lead to numbers.
const fn has_deep_links<S: Shadow>() -> bool {
    S::LINKS && varies::<S>()
}

/// A derivative written through such a reference would be missing when its owner is read.
#[cold]
fn untracked_mutable(ty: &str) -> ! {
    panic!(
        "#[differentiate] cannot follow a mutable reference to `{ty}` values that it does not track: \
         they are in a skipped field, or the reference comes from a function without a derivative"
    )
}

/// The shadow of a value that no derivative reaches.
#[inline(always)]
pub fn constant_shadow<T: Differentiable, M: Mode>(tape: Tape<M>, value: &T) -> ShadowOf<T, M> {
    let mut shadow = Shadow::ZERO;
    value.link_shadow(&mut shadow, &mut Linker::constant(tape));
    shadow
}

/// Zeros, with memory of their own behind every link.
#[inline(always)]
pub fn fresh_shadow<T: Differentiable, M: Mode>(tape: Tape<M>, value: &T) -> ShadowOf<T, M> {
    let mut shadow = Shadow::ZERO;
    value.link_shadow(&mut shadow, &mut Linker::input(tape));
    shadow
}
