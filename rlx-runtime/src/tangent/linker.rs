//! Building the memory behind a shadow's links.

use super::Differentiable;
use crate::memory::Tape;
use crate::mode::Mode;
use crate::shadow::{Link, Router, Shadow, ShadowOf, Slice, varies};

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
pub(super) enum Hold {
    Shared,
    Mutable,
    Owned,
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
        let tape = self.router.tape;
        if !varies::<ShadowOf<T, M>>() {
            return current;
        }
        match (self.purpose, hold) {
            (Purpose::Copy, Hold::Shared) => return current,
            (Purpose::Constant, Hold::Shared) if !<ShadowOf<T, M>>::LINKS => return Slice::sink(tape, values.len()),
            (Purpose::Constant, Hold::Mutable) => untracked_mutable(core::any::type_name::<T>()),
            _ => {}
        }
        let fresh = Slice::zeroed(tape, values.len());
        if self.purpose == Purpose::Copy {
            self.router.copy(current, fresh);
        }
        self.link_each(values, fresh);
        fresh
    }

    /// Links the shadow of each of `values`.
    #[inline]
    pub(crate) fn link_each<T: Differentiable>(&mut self, values: &[T], shadows: Slice<ShadowOf<T, M>>) {
        if <ShadowOf<T, M>>::LINKS {
            for (i, value) in values.iter().enumerate() {
                shadows.at(i).update(|shadow| value.link(shadow, self));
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
    value.link(&mut shadow, &mut Linker::constant(tape));
    shadow
}
