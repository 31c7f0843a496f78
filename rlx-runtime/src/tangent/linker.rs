//! Building the memory behind a shadow's links.

use super::{Differentiable, ShadowOf};
use crate::memory::Tape;
use crate::scalar::mode::{Forward, Mode};
#[cfg(feature = "dense")]
use crate::shadow::Grid;
use crate::shadow::{Link, Router, Shadow, Slice, varies};
use crate::simd::Exact;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// New zeros whose adjoints will be read.
    Input,
    /// New zeros whose adjoints nobody reads.
    Constant,
    /// A deep copy of what the links point to now.
    Copy,
}

/// How a value holds the memory behind a link.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hold {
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
}

impl<M: Mode> Linker<M> {
    #[inline(always)]
    pub(crate) fn input(tape: Tape<M>) -> Self {
        Self { router: Router::new(tape), purpose: Purpose::Input }
    }

    #[inline(always)]
    pub(crate) fn constant(tape: Tape<M>) -> Self {
        Self { router: Router::new(tape), purpose: Purpose::Constant }
    }

    #[inline(always)]
    pub(crate) fn copying(tape: Tape<M>) -> Self {
        Self { router: Router::new(tape), purpose: Purpose::Copy }
    }

    /// The new target for a link to `values` that points to `current`.
    #[inline]
    pub(super) fn relink<T: Differentiable>(
        &mut self,
        values: &[T],
        current: Slice<ShadowOf<T, M>>,
        hold: Hold,
    ) -> Slice<ShadowOf<T, M>> {
        let (items, is_new) = self.allocate(values.len(), || current, hold, core::any::type_name::<T>());
        if is_new {
            self.link_each(values, items);
        }
        items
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
        if (self.purpose, hold) == (Purpose::Copy, Hold::Shared) {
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
            (Purpose::Constant, Hold::Shared) if !S::LINKS => return (Slice::sink(tape, len), false),
            (Purpose::Constant, Hold::Mutable) => untracked_mutable(name),
            _ => {}
        }
        let fresh = Slice::zeroed(tape, len);
        if self.purpose == Purpose::Copy {
            self.router.copy(current(), fresh);
        }
        (fresh, true)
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
