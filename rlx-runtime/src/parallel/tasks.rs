//! One run of a task, from the copies of its shadows to its reverse.

use core::cell::Cell;
use core::ops::Range;

use super::Captures;
use crate::call::stateless;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Nil, Ptr, Route};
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

impl<V: Captures<M>, R, S: crate::shadow::Shadow, M: Mode> Task<V, R, S, M> {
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
    /// With the shadows that its forward sweep uses.
    captures: Cell<V>,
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
        Self { task, captures: Cell::new(task.captures.part(items.clone())), items, result: Cell::new(None), place }
    }

    pub(super) fn into_value(self) -> R {
        self.result.into_inner().expect("the task has run").0
    }
}

/// The steps of a [`Run`], apart from its types.
pub(super) trait Runs<M: Mode> {
    /// Gives it shadows in the memory of the `worker`, where the way back is recorded.
    fn move_to(&self, worker: Tape<M>, caller: Tape<M>) -> Route;
    /// The forward sweep.
    fn forward(&self, tape: Tape<M>);
    /// Puts the result's shadow in its place. If it has moved, the `linker` brings back all that it has written.
    fn deliver(&self, linker: Option<&mut Linker<M>>) -> Reversal<M>;
}

impl<V: Captures<M>, R: Differentiable, M: Mode> Runs<M> for Run<'_, V, R, M> {
    fn move_to(&self, worker: Tape<M>, caller: Tape<M>) -> Route {
        let mut linker = Linker::to_worker(worker, caller);
        self.captures.set(self.captures.get().with_copied_shadows(&mut linker));
        linker.router.finish()
    }

    fn forward(&self, tape: Tape<M>) {
        self.result.set(Some((self.task.forward)(tape, self.captures.get(), self.items.start, self.items.end)));
    }

    fn deliver(&self, linker: Option<&mut Linker<M>>) -> Reversal<M> {
        let (value, mut shadow) = self.result.take().expect("the task has run");
        if let Some(linker) = linker {
            self.captures.get().give_back(self.task.captures.part(self.items.clone()), linker);
            value.link_shadow(&mut shadow, linker);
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
