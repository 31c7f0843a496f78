//! The shadow of a decomposition. It holds the entries of the matrix that was decomposed, with their places.
//!
//! It also leads to a copy of the factors, so that all solves with them share one for their reverse.

use core::marker::PhantomData;

use crate::dense::factors::notes;
use crate::flag::Yes;
use crate::memory::Tape;
use crate::scalar::mode::{Mode, records};
use crate::shadow::{Leaf, Shadow, Shape, Slice, Tracked};
use crate::tangent::Floating;

/// Data in a shadow.
#[derive(Clone, Copy)]
pub struct Note<X>(pub(super) X);

notes! {
    [] Note<[usize; 2]> = Note([0; 2]), |Note(place)| place;
    [F: 'static] Note<Lasting<F>> = Note(Lasting(core::ptr::null())), |Note(factors)| [factors.0.addr()];
}

/// Factors that stay where they are for as long as a formula may use them.
pub struct Lasting<F>(*const F);

impl<F> Clone for Lasting<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Lasting<F> {}

impl<F: Clone + 'static> Lasting<F> {
    /// A copy that the current store owns. Without a reverse sweep there is none.
    pub(super) fn copy<M: Mode>(tape: Tape<M>, factors: &F) -> Self {
        // SAFETY: it borrows nothing.
        Self(if records::<M>() { unsafe { tape.keep(factors.clone()) } } else { core::ptr::null_mut() })
    }

    /// Those for a solve with `factors`, whose shadow has this copy if they vary. `is_stable` is from their role.
    pub(super) fn or_of<M: Mode>(self, tape: Tape<M>, factors: &F, is_stable: bool) -> Self {
        match self.0.is_null() {
            false => self,
            true if is_stable || !records::<M>() => Self(factors),
            true => Self::copy(tape, factors),
        }
    }

    /// Only for what [`Lasting::or_of`] gives, during that call and its reverse.
    pub(super) fn get(&self) -> &F {
        // SAFETY: a copy lasts as long as the leaves beside it, a stable argument outlasts the reverse sweep, and any other
        // argument is used only during its call.
        unsafe { &*self.0 }
    }
}

/// The shadow of the factors `F`. It is empty if they are constant.
pub struct Decomposed<F, S> {
    pub(super) entries: Slice<S>,
    pub(super) places: Slice<Note<[usize; 2]>>,
    pub(super) copy: Note<Lasting<F>>,
}

impl<F, S: Copy> Clone for Decomposed<F, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, S: Copy> Copy for Decomposed<F, S> {}

crate::__shadow_of_parts!([F: 'static, S: Tracked] Decomposed<F, S>, [], Yes,
    Decomposed { entries: Shadow::ZERO, places: Shadow::ZERO, copy: Shadow::ZERO },
    entries: Slice<S>, places: Slice<Note<[usize; 2]>>, copy: Note<Lasting<F>>);

impl<F, S: Tracked> Decomposed<F, S> {
    /// The factors do not show how many entries the matrix had, so no other shadow can be made for them.
    pub(super) fn check_is_constant(&self) {
        assert!(
            self.entries.len() == 0,
            "#[differentiate] cannot hand a decomposition of faer to a checkpoint, a thread or the caller: pass the matrix"
        );
    }
}

/// Its shape.
pub struct Decomposition<F, T>(PhantomData<(F, T)>);

impl<F: 'static, T: Floating> Shape for Decomposition<F, T> {
    type In<M: Mode> = Decomposed<F, Leaf<T, M>>;
}
