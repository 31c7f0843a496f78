//! Formulas whose operands or results have several tables in them, such as the factors of a decomposition.
//!
//! Each operand is one block of all its numbers, and so is the result. This copies more than an [`Application`] does,
//! which matters little beside the operations that need it.
//!
//! [`Application`]: super::Application

use alloc::vec::Vec;

use super::reads::Reads;
use super::{Block, Formula, Precision, Size, Varying};
use crate::call::{Back, Indivisible, Input, List, Role, Swept};
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::scalar::{Algebra, Number, Working, cast};
use crate::shadow::{Elements, Leaf, Link, Ptr, Shadow, Slice, Tracked, recast};
use crate::tangent::{Differentiable, Extent, Floating, ShadowOf, fresh_shadow};

/// A value whose reals are all of type `T`.
pub trait Pieces<T: Floating>: Differentiable {
    /// Calls `job` for the leaves of the shadow at `place`, in the order in which its numbers are visited.
    fn each_run<M: Mode>(&self, place: Ptr<ShadowOf<Self, M>>, job: &mut impl FnMut(Slice<Leaf<T, M>>));
}

macro_rules! pieces {
    ($([$($generics:tt)*] $ty:ty = |$this:tt, $place:tt, $job:tt| $body:expr;)*) => {$(
        impl<T: Floating, $($generics)*> Pieces<T> for $ty {
            #[inline]
            fn each_run<M: Mode>(&self, $place: Ptr<ShadowOf<Self, M>>, $job: &mut impl FnMut(Slice<Leaf<T, M>>)) {
                let $this = self;
                $body
            }
        }
    )*};
}

fn each_element<X: Pieces<T>, T: Floating, M: Mode>(
    values: &[X],
    shadows: Slice<ShadowOf<X, M>>,
    job: &mut impl FnMut(Slice<Leaf<T, M>>),
) {
    values.iter().enumerate().for_each(|(at, value)| value.each_run(shadows.at(at), job));
}

macro_rules! tuples {
    ($($($part:ident $at:tt)*;)*) => {
        pieces! {$(
            [$($part: Pieces<T>),*] ($($part,)*) = |parts, place, job| {
                $(parts.$at.each_run::<M>(place.project(core::mem::offset_of!(ShadowOf<Self, M>, $at), |it| &it.$at), job);)*
            };
        )*}
    };
}

tuples!(A 0 B 1; A 0 B 1 C 2;);

pieces! {
    [] T = |_, place, job| job(place.as_slice());
    [] usize = |_, _, _| {};
    [] bool = |_, _, _| {};
    [] () = |_, _, _| {};
    [X: Pieces<T>] Option<X> = |it, place, job| it.iter().for_each(|it| it.each_run::<M>(place.payload(), job));
    [X: Pieces<T>, E] Result<X, E> = |it, place, job| it.iter().for_each(|it| it.each_run::<M>(place.payload(), job));
    [X: Pieces<T>, const N: usize] [X; N] = |all, place, job| each_element::<X, T, M>(all, place.items(), job);
    [X: Pieces<T>] [X] = |all, place, job| each_element::<X, T, M>(all, place.elements(), job);
}

/// Where an operand or the result is among all numbers.
#[derive(Clone, Copy, Default)]
struct Span {
    start: usize,
    dims: (usize, usize),
    varies: bool,
}

impl Span {
    fn len(self) -> usize {
        self.dims.0 * self.dims.1
    }

    fn block<T: Floating, M: Mode>(self, numbers: &[Number<T, M>]) -> Block<'_, T, M> {
        let items = numbers.get(self.start..self.start + self.len()).unwrap_or(&[]);
        Block { varies: self.varies, ..Block::new(items, self.dims) }
    }
}

/// A call whose operands are being read. The leaves of each are on the stack, with their positions.
pub(crate) struct Call<T: Floating, M: Mode, const N: usize> {
    tape: Tape<M>,
    numbers: Vec<Number<Precision<T>, M>>,
    spans: [Span; N],
    operands: usize,
    runs: usize,
}

/// The cell that holds the shadow of an argument while its adjoints are added up. It is null if there are none.
pub type Cell<X, M> = Ptr<ShadowOf<X, M>>;

/// The [`Cell`] of an argument that is held constant or borrowed.
pub(crate) const NO_CELL: Ptr<()> = Ptr::ZERO;

impl<T: Floating, M: Mode, const N: usize> Call<T, M, N> {
    pub(crate) fn new(tape: Tape<M>) -> Self {
        Self { tape, numbers: Vec::new(), spans: [Span::default(); N], operands: 0, runs: 0 }
    }

    /// Appends the numbers of `value`.
    fn append<X: Differentiable + ?Sized>(&mut self, value: &X, varies: bool) -> Span {
        let start = self.numbers.len();
        let dims = Varying::of(&X::table_extent_of(value)).dims();
        self.numbers.reserve(dims.0 * dims.1);
        value.visit_numbers(None, &mut |own, _| {
            self.numbers.push(Number::constant(cast(own)));
            own
        });
        let len = self.numbers.len() - start;
        Span { start, dims: if dims.0 * dims.1 == len { dims } else { (len, 1) }, varies }
    }

    /// The next operand is `value`, which has no shadow.
    pub(crate) fn constant<X: Differentiable + ?Sized>(&mut self, value: &X) {
        self.spans[self.operands] = self.append(value, false);
        self.operands += 1;
    }

    /// The next operands are two such values, which it hands back.
    pub(crate) fn constants<X: Differentiable, Y: Differentiable>(&mut self, both: (X, Y)) -> (X, Y) {
        self.constant(&both.0);
        self.constant(&both.1);
        both
    }

    /// The next operand has the numbers of `value`, and the leaves that `runs` goes through.
    pub(crate) fn with_leaves<X: Differentiable + ?Sized>(
        &mut self,
        value: &X,
        runs: impl FnOnce(&mut dyn FnMut(Slice<Leaf<T, M>>)),
    ) {
        let span = self.append(value, true);
        let mut position = span.start;
        runs(&mut |run| {
            for (at, number) in self.numbers[position..][..run.len()].iter_mut().enumerate() {
                number.tangent = M::Algebra::cast::<Working<T>, _>(run.at(at).read().tangent);
            }
            self.tape.push((position, run));
            (position, self.runs) = (position + run.len(), self.runs + 1);
        });
        self.spans[self.operands] = span;
        self.operands += 1;
    }

    /// The next operand is `value`, whose shadow is at `place` unless that is `None`.
    pub(crate) fn at<X: Pieces<T> + ?Sized>(&mut self, value: &X, place: Option<Cell<X, M>>) {
        match place {
            Some(place) => self.with_leaves(value, |mut job| value.each_run::<M>(place, &mut job)),
            None => self.constant(value),
        }
    }

    /// The next operand is what an argument borrows.
    pub(crate) fn borrowed<X: Pieces<T>, F: Role>(&mut self, value: &X, input: Input<F, Cell<X, M>>) {
        self.at(value, F::Active::ON.then_some(input.shadow));
    }

    /// The next operand is a slice.
    pub(crate) fn elements<X: Pieces<T>, F: Role>(&mut self, values: &[X], mut input: Input<F, Slice<ShadowOf<X, M>>>) {
        self.at(values, F::Active::ON.then(|| Ptr::to(&mut input.shadow)));
    }

    /// The next operand is an argument that is passed by value.
    pub(crate) fn owned<X: Pieces<T>, F: Role>(
        &mut self,
        value: &X,
        mut input: Input<F, ShadowOf<X, M>>,
    ) -> Cell<X, M> {
        let cell = if F::Active::ON { self.cell(input.shadow) } else { Ptr::ZERO };
        self.at(value, F::Active::ON.then(|| if cell.is_null() { Ptr::to(&mut input.shadow) } else { cell }));
        cell
    }

    /// A place for `shadow` that lasts through the reverse sweep, if that needs one.
    pub(crate) fn cell<S: Tracked>(&self, shadow: S) -> Ptr<S> {
        if const { records::<M>() && S::NUMBERS } { crate::shadow::cell(self.tape, shadow) } else { Ptr::ZERO }
    }

    /// The operation has returned `result`. Its arguments have these `cells`.
    #[allow(clippy::type_complexity)]
    pub(crate) fn gives<F: Formula<N>, Y: Pieces<T>, C: Cells>(
        self,
        formula: F,
        result: Y,
        cells: C,
    ) -> Swept<Y, M, Gave<F, C, Y, T, M, N>> {
        let shadow = fresh_shadow(self.tape, &result);
        let swept = self.fills(formula, &result, shadow, cells, |place, mut job| result.each_run::<M>(place, &mut job));
        (result, swept)
    }

    /// The operation has written the numbers of `written`, whose leaves `runs` goes through. Those that it returns by
    /// value are in `shadow`, whose place `runs` gets.
    pub(crate) fn fills<F: Formula<N>, Y: Differentiable + ?Sized, S: Tracked, C: Cells>(
        mut self,
        formula: F,
        written: &Y,
        mut shadow: S,
        cells: C,
        runs: impl FnOnce(Ptr<S>, &mut dyn FnMut(Slice<Leaf<T, M>>)),
    ) -> (S, Pieced<F, C, S, T, M, N>) {
        let (result, cell, tape) = (self.append(written, true), self.cell(shadow), self.tape);
        let (x, y) = self.numbers.split_at_mut(result.start);
        if const { carries_tangents::<M>() } && !y.is_empty() {
            let mut changed = y.to_vec();
            formula.forward(self.spans.map(|span| span.block(x)), &mut changed, result.dims.0);
            y.iter_mut().zip(changed).for_each(|(y, changed)| y.tangent = changed.tangent);
        }
        let (mut position, mut count) = (0, 0);
        runs(if cell.is_null() { Ptr::to(&mut shadow) } else { cell }, &mut |run| {
            for (at, y) in y[position..][..run.len()].iter().enumerate() {
                run.at(at).update(|leaf| leaf.tangent = y.cast::<Working<T>>().tangent);
            }
            tape.push((position, run));
            (position, count) = (position + run.len(), count + 1);
        });
        let saved = if records::<M>() && !F::Reads::IS_LINEAR { &self.numbers[..] } else { &[] };
        let back = Pieced {
            formula,
            numbers: Stored::of(tape, saved),
            spans: self.spans,
            result,
            runs: (self.runs, count),
            cells,
            cell,
        };
        (if cell.is_null() { shadow } else { cell.read() }, back)
    }
}

/// A copy of a slice, in the arena.
#[derive(Clone, Copy)]
pub struct Stored<X: Copy>(Varying, <Varying as Size>::Saved<X>);

impl<X: Copy> Stored<X> {
    pub(crate) fn of<M: Mode>(tape: Tape<M>, items: &[X]) -> Self {
        let size = Varying::of(&Extent::of(&[items.len()]));
        let Some(&first) = items.first() else { return Self(size, crate::memory::blank()) };
        let mut store = size.store(tape, true, first);
        store.as_mut().copy_from_slice(items);
        Self(size, Varying::save(&store))
    }

    /// The items.
    pub(crate) fn read(self) -> impl AsRef<[X]> {
        self.0.restore(self.1)
    }
}

/// A place for each argument, as nested pairs. It is null for one that has no adjoint.
pub trait Cells: Copy {
    /// Whether any can have one.
    const NUMBERS: bool;
    /// The adjoints of all.
    type Adjoints: List;

    /// Takes those that are in them.
    fn drained(self) -> Self::Adjoints;
    /// Adds to them.
    fn accumulate(self, adjoints: Self::Adjoints);
}

impl Cells for () {
    const NUMBERS: bool = false;
    type Adjoints = ();

    fn drained(self) {}

    fn accumulate(self, (): ()) {}
}

impl<S: Shadow, Rest: Cells> Cells for (Ptr<S>, Rest) {
    const NUMBERS: bool = S::NUMBERS || Rest::NUMBERS;
    type Adjoints = (S, Rest::Adjoints);

    #[inline]
    fn drained(self) -> Self::Adjoints {
        (if self.0.is_null() { S::ZERO } else { self.0.drain() }, self.1.drained())
    }

    #[inline]
    fn accumulate(self, (own, rest): Self::Adjoints) {
        if !self.0.is_null() {
            Link::accumulate(self.0, own);
        }
        self.1.accumulate(rest);
    }
}

/// The [`Cells`] of arguments of these types, where `()` stands for one that has none.
macro_rules! cells {
    () => { () };
    ($first:ty $(, $rest:ty)*) => { ($crate::dense::pieces::Cell<$first, M>, $crate::dense::pieces::cells!($($rest),*)) };
}

pub(crate) use cells;

/// The reverse half of a [`Call`] that has returned a `Y`.
pub type Gave<F, C, Y, T, M, const N: usize> = Pieced<F, C, ShadowOf<Y, M>, T, M, N>;

/// The reverse half of a [`Call`], whose arguments have the cells `C` and whose result has the shadow `S`.
#[derive(Clone, Copy)]
pub struct Pieced<F, C, S, T: Floating, M: Mode, const N: usize> {
    formula: F,
    numbers: Stored<Number<Precision<T>, M>>,
    spans: [Span; N],
    result: Span,
    /// How many runs of leaves the operands have on the stack, and how many the result has.
    runs: (usize, usize),
    cells: C,
    cell: Ptr<S>,
}

impl<F: Copy, C: Copy, S: Copy, T: Floating, M: Mode, const N: usize> Indivisible for Pieced<F, C, S, T, M, N> {}

impl<F: Formula<N>, C: Cells, S: Shadow, T: Floating, M: Mode, const N: usize> Back<M> for Pieced<F, C, S, T, M, N> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        if const { !records::<M>() } {
            return Out::ZEROS;
        }
        if !self.cell.is_null() {
            self.cell.accumulate(recast(seed));
        }
        tape.run_apart(
            #[inline(always)]
            || self.pull(tape),
        );
        Out::from_list(self.cells.drained())
    }
}

impl<F: Formula<N>, C, S, T: Floating, M: Mode, const N: usize> Pieced<F, C, S, T, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, tape: Tape<M>) {
        let mut adjoints = alloc::vec![Number::NEUTRAL; self.result.start + self.result.len()];
        let (of_operands, seed) = adjoints.split_at_mut(self.result.start);
        for _ in 0..self.runs.1 {
            let (start, run): (usize, Slice<Leaf<T, M>>) = tape.pop();
            (0..run.len()).for_each(|at| seed[start + at] = run.at(at).drain().adjoint().cast());
        }
        if !seed.is_empty() {
            let saved = (!F::Reads::IS_LINEAR).then(|| self.numbers.read());
            let (saved, mut rest) = (saved.as_ref().map_or(&[][..], AsRef::as_ref), &mut *of_operands);
            let each = self.spans.map(|span| {
                let own = rest.split_off_mut(..span.len()).filter(|_| span.varies);
                own.unwrap_or_default()
            });
            self.formula.reverse(self.spans.map(|span| span.block(saved)), self.result.block(saved), seed, each);
        }
        for _ in 0..self.runs.0 {
            let (start, run): (usize, Slice<Leaf<T, M>>) = tape.pop();
            (0..run.len()).for_each(|at| run.at(at).send(of_operands[start + at].cast()));
        }
    }
}
