//! One run of a task, from the copies of its shadows to its reverse.

use core::cell::Cell;
use core::ops::Range;

use super::Captures;
use crate::call::stateless;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Nil, Ptr, Route, Shadow};
use crate::tangent::{Differentiable, Linker, ShadowOf};

/// What a task captures, and its sweeps. It gives an `R` with the shadow `S`.
pub struct Task<V, R, S, M> {
    captures: V,
    /// Takes the positions of its first item and of the one after its last.
    forward: fn(Tape<M>, V, usize, usize) -> (R, S),
    reverse: Reverse<M>,
}

/// Takes the place of the result's adjoint, without its type.
type Reverse<M> = fn(Tape<M>, Ptr<Nil>);

impl<V: Captures<M>, R, S: Shadow, M: Mode> Task<V, R, S, M> {
    /// The sweeps capture nothing, so they can outlast the function.
    #[inline(always)]
    pub fn new<Forward, Backward>(_: Tape<M>, captures: V, _: Forward, _: Backward) -> Self
    where
        Forward: Fn(Tape<M>, V, usize, usize) -> (R, S) + Copy,
        Backward: Fn(Tape<M>, S) + Copy,
    {
        Self {
            captures,
            forward: |tape, captures, first, end| {
                tape.run(
                    #[inline(always)]
                    || stateless::<Forward>()(tape, captures, first, end),
                )
            },
            reverse: |tape, result| {
                tape.run(
                    #[inline(always)]
                    || stateless::<Backward>()(tape, result.cast::<S>().drain()),
                )
            },
        }
    }
}

/// A task on some of the items.
pub(super) struct Run<'a, V, R: Differentiable, M: Mode> {
    task: &'a Task<V, R, ShadowOf<R, M>, M>,
    items: Range<usize>,
    /// Its part of the task's, and the same with a worker's shadows.
    captures: V,
    moved: Cell<V>,
    result: Cell<Option<(R, ShadowOf<R, M>)>>,
    /// Where the caller has the result's shadow.
    place: Ptr<ShadowOf<R, M>>,
}

impl<'a, V: Captures<M>, R: Differentiable, M: Mode> Run<'a, V, R, M> {
    pub(super) fn new(
        task: &'a Task<V, R, ShadowOf<R, M>, M>,
        items: Range<usize>,
        place: Ptr<ShadowOf<R, M>>,
    ) -> Self {
        let captures = task.captures.part(items.clone());
        Self { task, captures, moved: Cell::new(captures), items, result: Cell::new(None), place }
    }

    pub(super) fn into_value(self) -> R {
        self.result.into_inner().expect("the task has run").0
    }
}

/// The steps of a [`Run`], apart from its types.
pub(super) trait Runs<M: Mode> {
    /// Gives it shadows in the memory of the `worker`, where the way back is recorded, if it can have any there.
    fn move_to(&self, worker: Tape<M>, caller: Tape<M>) -> Option<Route>;
    /// The forward sweep, on the shadows that it has been given if it `has_moved`.
    fn forward(&self, tape: Tape<M>, has_moved: bool);
    /// Puts the result's shadow in its place. If it has moved, the `linker` brings back all that it has written.
    fn deliver(&self, linker: Option<&mut Linker<M>>) -> Reversal<M>;
}

impl<V: Captures<M>, R: Differentiable, M: Mode> Runs<M> for Run<'_, V, R, M> {
    fn move_to(&self, worker: Tape<M>, caller: Tape<M>) -> Option<Route> {
        let mut linker = Linker::transfer(caller, worker);
        self.moved.set(self.captures.with_copied_shadows(&mut linker)?);
        Some(linker.router.finish())
    }

    fn forward(&self, tape: Tape<M>, has_moved: bool) {
        let captures = if has_moved { self.moved.get() } else { self.captures };
        self.result.set(Some((self.task.forward)(tape, captures, self.items.start, self.items.end)));
    }

    fn deliver(&self, linker: Option<&mut Linker<M>>) -> Reversal<M> {
        let (value, mut shadow) = self.result.take().expect("the task has run");
        if let Some(linker) = linker {
            self.moved.get().give_back(self.captures, linker);
            value.link_shadow(&mut shadow, linker);
            // It leads to a private copy, and not to the shadow that this was made of.
            assert!(
                !linker.has_met_reference(),
                "#[differentiate] cannot follow a reference to numbers out of a closure that rayon runs: \
                 let it give their values, or their positions"
            );
        }
        self.place.write(shadow);
        self.result.set(Some((value, shadow)));
        Reversal { sweep: self.task.reverse, result: self.place.cast() }
    }
}

/// The reverse sweep of a run.
#[derive(Clone, Copy)]
pub(super) struct Reversal<M> {
    sweep: Reverse<M>,
    result: Ptr<Nil>,
}

impl<M> Reversal<M> {
    pub(super) fn run(self, tape: Tape<M>) {
        (self.sweep)(tape, self.result);
    }
}
