//! The rules that run tasks side by side. Each gives a vector with the result of every run.

use alloc::vec;
use alloc::vec::Vec;

use super::tasks::{Run, Runs};
use super::{Captures, Task, threads};
use crate::call::{Back, Callback, Found, Indivisible, Input, List, Role, Site, Swept};
use crate::memory::{Deferred, Tape};
use crate::scalar::mode::{Mode, is_structural, records};
use crate::shadow::{Buffer, Fixed, Route, Shadow, Slice};
use crate::tangent::{Differentiable, Digest, Linker, ShadowOf};

/// The reverse half of both rules.
#[derive(Clone, Copy)]
pub struct Gathered<M>(Deferred<M>);

impl<M: Mode> Indivisible for Gathered<M> {}

impl<M: Mode> Back<M> for Gathered<M> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, _: Seed) -> Out {
        self.0.run(tape);
        Out::ZEROS
    }
}

fn threads_of<M: Mode>(tape: Tape<M>) -> usize {
    // All numbers of a structural run share one graph.
    if is_structural::<M>() { 1 } else { tape.threads().unwrap_or_else(threads::available) }
}

fn run_all<M: Mode>(tape: Tape<M>, runs: &[&dyn Runs<M>], threads: usize) -> Gathered<M> {
    if threads.min(runs.len()) == 1 {
        return Gathered(in_turn(tape, runs));
    }
    // Without a reverse sweep, the workers are those of a store that is released at once.
    let transient = (!records::<M>()).then(|| tape.acquire(false));
    transient.inspect(|&store| tape.switch(store));
    let workers: Vec<_> = (0..runs.len()).map(|at| tape.engage(at, threads.div_ceil(runs.len()))).collect();
    transient.inspect(|&store| tape.switch(store));

    let before: Vec<usize> = workers.iter().map(|worker| worker.used()).collect();
    let entries: Option<Vec<Route>> =
        runs.iter().zip(&workers).map(|(run, &worker)| run.move_to(worker, tape)).collect();
    let reverse = entries.map(|entries| side_by_side(tape, runs, &workers, entries));
    for (worker, before) in workers.into_iter().zip(before) {
        let kept = if records::<M>() { worker.used().saturating_sub(before) } else { 0 };
        Digest::of_trace(tape.dismiss(worker, kept)).add_to_trace(tape);
    }
    transient.inspect(|&store| tape.release(store));
    Gathered(reverse.unwrap_or_else(|| in_turn(tape, runs)))
}

fn in_turn<M: Mode>(tape: Tape<M>, runs: &[&dyn Runs<M>]) -> Deferred<M> {
    let mut reversals = Vec::new();
    for run in runs {
        run.forward(tape, false);
        reversals.extend(Some(run.deliver(None)).filter(|_| records::<M>()));
    }
    Deferred::owning(tape, move |tape| reversals.iter().rev().for_each(|reversal| reversal.run(tape)))
}

/// Each run has moved to its worker, along one of the `entries`.
fn side_by_side<M: Mode>(
    tape: Tape<M>,
    runs: &[&dyn Runs<M>],
    workers: &[Tape<M>],
    entries: Vec<Route>,
) -> Deferred<M> {
    // SAFETY: each run has a tape and shadows of its own. See `Capture` for the values.
    unsafe { threads::run_each(runs.len(), &|at| runs[at].forward(workers[at], true)) };

    let mut exit = Route::NONE;
    let finish = |(run, &worker): (&&dyn Runs<M>, &Tape<M>)| {
        let mut linker = Linker::transfer(worker, tape);
        let reversal = run.deliver(Some(&mut linker));
        exit = exit.and(linker.router.finish());
        (worker, worker.height(), reversal)
    };
    let finished: Vec<_> = runs.iter().zip(workers).map(finish).collect();

    Deferred::owning(tape, move |tape| {
        exit.undo(tape);
        let reverse = |at: usize| {
            let (worker, height, reversal) = finished[at];
            worker.set_height(height);
            reversal.run(worker);
        };
        // SAFETY: likewise, and each takes the adjoint of its own result. Inputs that it reads again are shared by then.
        unsafe { threads::run_each(finished.len(), &reverse) };
        finished.iter().zip(&entries).rev().for_each(|((worker, ..), entry)| entry.undo(*worker));
    })
}

type Given<V, R, M> = Task<V, R, ShadowOf<R, M>, M>;

fn results<S: Shadow, M: Mode>(tape: Tape<M>, count: usize) -> Buffer<S> {
    Buffer { items: Slice::zeroed(tape, count), capacity: count }
}

/// Runs a parallel iterator as it was written.
#[inline(always)]
pub fn parallel<R>(whole: impl FnOnce() -> R, _: (usize, usize)) -> Vec<R> {
    vec![whole()]
}

/// The rule of [`parallel()`].
#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
pub struct parallel {}

impl parallel {
    /// The rule.
    pub fn __rlx_rule() -> Found<Self> {
        Found(Self {})
    }

    /// The forward sweep, for `count` items of which each run gets at least the `fewest`.
    #[allow(clippy::type_complexity)]
    pub fn sweep<V: Captures<M>, R: Differentiable, M: Mode>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (task, (count, fewest)): (Given<V, R, M>, (usize, usize)),
        _: (Input<impl Role, Callback<M>>, (Input<impl Role, Fixed>, ())),
    ) -> Swept<Vec<R>, M, Gathered<M>> {
        let threads = threads_of(tape);
        let shares = (count / fewest.max(1)).clamp(1, threads);
        let (shadow, start) = (results(tape, shares), |at: usize| at * (count / shares) + at.min(count % shares));
        let runs: Vec<_> =
            (0..shares).map(|at| Run::new(&task, start(at)..start(at + 1), shadow.items.at(at))).collect();
        let back = run_all(tape, &runs.iter().map(|run| run as &dyn Runs<M>).collect::<Vec<_>>(), threads);
        (runs.into_iter().map(Run::into_value).collect(), (shadow, back))
    }
}

/// Runs `join` as it was written.
#[inline(always)]
pub fn joined<A, B>((a, b): (A, B)) -> (Vec<A>, Vec<B>) {
    (vec![a], vec![b])
}

/// The rule of [`joined()`].
#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
pub struct joined {}

impl joined {
    /// The rule.
    pub fn __rlx_rule() -> Found<Self> {
        Found(Self {})
    }

    /// The forward sweep.
    #[allow(clippy::type_complexity)]
    pub fn sweep<V: Captures<M>, W: Captures<M>, A: Differentiable, B: Differentiable, M: Mode>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (a, b): (Given<V, A, M>, Given<W, B, M>),
        _: (Input<impl Role, Callback<M>>, (Input<impl Role, Callback<M>>, ())),
    ) -> Swept<(Vec<A>, Vec<B>), M, Gathered<M>> {
        let shadows = (results(tape, 1), results(tape, 1));
        let (a, b) = (Run::new(&a, 0..1, shadows.0.items.at(0)), Run::new(&b, 0..1, shadows.1.items.at(0)));
        let back = run_all(tape, &[&a, &b], threads_of(tape));
        (joined((a.into_value(), b.into_value())), (shadows, back))
    }
}
