//! Bulk moves between places in shadow memory, recorded so that adjoints can take the way back.

use alloc::vec::Vec;

use super::{Link, Nil, Ptr, Shadow, Slice};
use crate::memory::Tape;
use crate::scalar::mode::Mode;

/// One recorded move. `undo` knows the element type.
#[derive(Clone, Copy)]
struct Move {
    undo: fn(Slice<Nil>, Slice<Nil>),
    from: Slice<Nil>,
    to: Slice<Nil>,
}

/// Copies shadows for an operation that only moves numbers around: cloning, sorting, growing a vector.
pub struct Router<M> {
    pub(crate) tape: Tape<M>,
    moves: usize,
}

impl<M: Mode> Router<M> {
    #[inline(always)]
    pub(crate) fn new(tape: Tape<M>) -> Self {
        Self { tape, moves: 0 }
    }

    /// Overwrites `to` with `from`, which has the same length and does not overlap it.
    #[inline]
    pub(crate) fn copy<S: Shadow>(&mut self, from: Slice<S>, to: Slice<S>) {
        if !super::varies::<S>() {
            return;
        }
        assert!(from.len() == to.len(), "#[differentiate] met a copy whose length differs from the original's");
        for i in 0..to.len() {
            to.at(i).write(from.at(i).read());
        }
        self.record::<S>(from, to, |from, to| {
            let (from, to) = (Slice::<S>::typed(from), Slice::<S>::typed(to));
            (0..to.len()).for_each(|i| from.adjoint_at(i).accumulate(to.at(i).drain()));
        });
    }

    /// Overwrites one place with another.
    #[inline]
    pub(crate) fn copy_one<S: Shadow>(&mut self, from: Ptr<S>, to: Ptr<S>) {
        self.copy(from.as_slice(), to.as_slice());
    }

    /// Overwrites every element of `to` with `from`.
    #[inline]
    pub(crate) fn repeat<S: Shadow>(&mut self, from: Ptr<S>, to: Slice<S>) {
        if !super::varies::<S>() {
            return;
        }
        let shadow = from.read();
        (0..to.len()).for_each(|i| to.at(i).write(shadow));
        self.record::<S>(from.as_slice(), to, |from, to| {
            let (from, to) = (Slice::<S>::typed(from), Slice::<S>::typed(to));
            let mut total = S::ZERO;
            (0..to.len()).for_each(|i| total.add(&to.at(i).drain()));
            from.at(0).accumulate(total);
        });
    }

    /// A copy of `items` in new memory.
    #[inline]
    pub(crate) fn snapshot<S: Shadow>(&mut self, items: Slice<S>) -> Slice<S> {
        let copy = Slice::zeroed(self.tape, items.len());
        self.copy(items, copy);
        copy
    }

    /// Exchanges two slices, which have the same length and do not overlap.
    #[inline]
    pub(crate) fn swap<S: Shadow>(&mut self, a: Slice<S>, b: Slice<S>) {
        if !super::varies::<S>() {
            return;
        }
        assert!(a.len() == b.len(), "#[differentiate] met a swap of slices of different lengths");
        (0..a.len()).for_each(|i| a.at(i).swap(b.at(i)));
        self.record::<S>(a, b, |a, b| {
            let (a, b) = (Slice::<S>::typed(a), Slice::<S>::typed(b));
            (0..a.len()).for_each(|i| a.at(i).swap_adjoints(b.at(i)));
        });
    }

    /// Reverses the order of `items`.
    #[inline]
    pub(crate) fn reverse<S: Shadow>(&mut self, items: Slice<S>) {
        fn mirror<S: Shadow>(items: Slice<S>, swap: impl Fn(Ptr<S>, Ptr<S>)) {
            (0..items.len() / 2).for_each(|i| swap(items.at(i), items.at(items.len() - 1 - i)));
        }
        if super::varies::<S>() && items.len() > 1 {
            mirror(items, Ptr::swap);
            self.record::<S>(items, items, |items, _| mirror(Slice::<S>::typed(items), Ptr::swap_adjoints));
        }
    }

    /// Moves the element at `first` to the front. Three reversals need no memory that grows with the length.
    #[inline]
    pub(crate) fn rotate<S: Shadow>(&mut self, items: Slice<S>, first: usize) {
        if first != 0 && first != items.len() {
            self.reverse(items.part(0, first));
            self.reverse(items.part(first, items.len()));
            self.reverse(items);
        }
    }

    #[inline(always)]
    fn record<S: Shadow>(&mut self, from: Slice<S>, to: Slice<S>, undo: fn(Slice<Nil>, Slice<Nil>)) {
        if S::NUMBERS && to.len() != 0 {
            self.tape.push(Move { undo, from: from.erased(), to: to.erased() });
            self.moves += 1;
        }
    }

    /// Takes over the moves that a `later` one has recorded.
    #[inline(always)]
    pub(crate) fn follow(&mut self, later: Self) {
        self.moves += later.moves;
    }

    /// Ends the recording.
    #[inline(always)]
    pub(crate) fn finish(self) -> Route {
        Route(self.moves)
    }
}

/// The number of moves that a [`Router`] has left on the stack.
#[derive(Clone, Copy)]
pub struct Route(usize);

impl Route {
    /// No moves.
    pub(crate) const NONE: Self = Self(0);

    /// These moves and those that came `later`.
    pub(crate) fn and(self, later: Self) -> Self {
        Self(self.0 + later.0)
    }

    /// Sends the adjoints back along every move.
    #[inline]
    pub(crate) fn undo<M: Mode>(self, tape: Tape<M>) {
        for _ in 0..self.0 {
            let Move { undo, from, to } = tape.pop();
            undo(from, to);
        }
    }

    /// Takes the moves off the stack.
    pub(crate) fn detach<M: Mode>(self, tape: Tape<M>) -> Moves {
        Moves((0..self.0).map(|_| tape.pop()).collect())
    }

    /// Like [`Route::undo`], but takes the adjoints from where `earlier` copies of an equal value went.
    pub(crate) fn undo_from<M: Mode>(self, tape: Tape<M>, earlier: &Moves) {
        assert!(self.0 == earlier.0.len(), "#[differentiate] met copies of different shapes");
        for Move { to, .. } in &earlier.0 {
            let Move { undo, from, .. } = tape.pop();
            assert!(from.len() == to.len(), "#[differentiate] met copies of different lengths");
            undo(from, *to);
        }
    }
}

/// The moves of a [`Route`], last first.
pub(crate) struct Moves(Vec<Move>);
