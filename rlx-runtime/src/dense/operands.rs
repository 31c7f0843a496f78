//! The arguments of a formula, as nested pairs: their numbers on the way in, and their adjoints on the way out.

use core::marker::PhantomData;

use super::reads::Reads;
use super::{Block, Dense, Leaves, Precision, Size};
use crate::call::{ArgumentPart, ArgumentParts, Input, List, Off, Role};
use crate::flag::{And, Flag, Keep, No, Not, Or};
use crate::memory::{Tape, blank};
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::scalar::{Algebra, Number, Working, cast};
use crate::shadow::{Fixed, Leaf, Link, Opaque, Ptr, Shadow, Slice};
use crate::tangent::{Differentiable, Extent, Floating};

type Item<D, M> = Number<Precision<<D as Dense>::Real>, M>;
type Held<D, M> = <<D as Dense>::Size as Size>::Saved<Item<D, M>>;
pub(super) type Store<D, M> = <<D as Dense>::Size as Size>::Store<Item<D, M>>;

/// The numbers of a table, if a reverse sweep follows that `Needs` them.
pub struct Saved<Needs: Flag, D: Dense, M: Mode>(Keep<And<M::Reverse, Needs>, Held<D, M>>);

impl<Needs: Flag, D: Dense, M: Mode> Clone for Saved<Needs, D, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Self {
        *self
    }
}

impl<Needs: Flag, D: Dense, M: Mode> Copy for Saved<Needs, D, M> {}

impl<Needs: Flag, D: Dense, M: Mode> ArgumentPart for Saved<Needs, D, M> {
    type IsCopy = And<And<M::Reverse, Needs>, Not<<D::Size as Size>::Varies>>;
}

impl<Needs: Flag, D: Dense, M: Mode> Saved<Needs, D, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(store: &Store<D, M>) -> Self {
        Self(And::<M::Reverse, Needs>::keep(D::Size::save(store)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn restore(self, size: D::Size) -> Store<D, M> {
        match And::<M::Reverse, Needs>::kept(self.0) {
            Some(saved) => size.restore(saved),
            None => D::Size::unread(Number::NEUTRAL),
        }
    }
}

/// An argument that takes part in a formula. Operands are in the order of the arguments, and any that a rule makes up
/// come last.
pub struct Operand<'a, X>(pub &'a X);

/// The size of a table and, if `Used` and its adjoints do not pass by value, where they are.
pub struct Origin<D: Dense, Used: Flag, M: Mode> {
    pub(super) size: D::Size,
    link: Keep<And<Used, D::Indirect>, D::Link<M>>,
    used: PhantomData<Used>,
}

impl<D: Dense, Used: Flag, M: Mode> Clone for Origin<D, Used, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: Dense, Used: Flag, M: Mode> Copy for Origin<D, Used, M> {}

impl<D: Dense, Used: Flag, M: Mode> Origin<D, Used, M> {
    /// `shadow` is valid if it is used.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(extent: &Extent, mut shadow: D::In<M>) -> Self {
        let is_read = Used::ON && extent.is_present;
        let link = if is_read { D::leaves(Ptr::to(&mut shadow)) } else { blank() };
        Self { size: D::size(extent), link: And::<Used, D::Indirect>::keep(link), used: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn passive(self) -> Origin<D, No, M> {
        Origin { size: self.size, link: (), used: PhantomData }
    }

    /// Calls `job` for each of `items` and its leaf, which is either in shadow memory or in `inline`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn each<X>(
        self,
        inline: &mut D::In<M>,
        items: &mut [X],
        mut job: impl FnMut(&mut X, Ptr<Leaf<D::Real, M>>),
    ) {
        if Used::ON {
            self.leaves(Ptr::to(inline)).each_run(
                self.size.len(),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |start, run| {
                    for (at, item) in items[start..][..run.len()].iter_mut().enumerate() {
                        job(item, run.at(at));
                    }
                },
            );
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn leaves(self, inline: Ptr<D::In<M>>) -> D::Link<M> {
        And::<Used, D::Indirect>::kept(self.link).unwrap_or_else(|| D::leaves(inline))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn zeros(self, tape: Tape<M>, in_arena: bool) -> Store<D, M> {
        self.size.store(tape, in_arena, Number::NEUTRAL)
    }
}

/// Gives `numbers` the values of `value`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn load<X: Differentiable, T: Floating, M: Mode>(
    value: &X,
    extent: &Extent,
    numbers: &mut [Number<Precision<T>, M>],
) {
    let lines = match (extent.first.is_null(), extent.lines) {
        (false, _) => Some((extent.first, 0, numbers.len())),
        (true, lines) => lines.map(|(first, step)| (first, step, extent.lens[0])),
    };
    if let Some((first, step, len)) = lines {
        let (mut line, mut rest) = (first.cast::<T>(), numbers);
        while !rest.is_empty() {
            let numbers;
            (numbers, rest) = rest.split_at_mut(len);
            // SAFETY: an extent with an address describes as many reals of the table's own type, in such lines.
            let values = unsafe { core::slice::from_raw_parts(line, len) };
            set_values(numbers, values);
            line = line.wrapping_offset(step);
        }
        return;
    }
    let mut position = 0;
    value.visit_numbers(None, &mut |own, _| {
        numbers[position].value = cast(own);
        position += 1;
        own
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn set_values<T: Floating, M: Mode>(numbers: &mut [Number<Precision<T>, M>], values: &[T]) {
    numbers.iter_mut().zip(values).for_each(|(number, value)| number.value = cast(*value));
}

/// Some leaves of an operand, which take its adjoints.
#[derive(Clone, Copy)]
pub struct Recipients<T: Floating, M: Mode> {
    leaves: Slice<Leaf<T, M>>,
    /// Otherwise they are returned by value, and need no mark for having been reached.
    are_in_memory: bool,
}

impl<T: Floating, M: Mode> Recipients<T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn len(self) -> usize {
        self.leaves.len()
    }

    /// Adds to the adjoint at `position`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn send(self, position: usize, adjoint: Number<f64, M>) {
        let leaf = self.leaves.at(position);
        if self.are_in_memory { leaf.send(adjoint) } else { leaf.add_unmarked(Leaf::of_adjoint(adjoint)) }
    }

    /// Whether the leaves are nothing but adjoints in the precision of formulas.
    pub(super) const ARE_NUMBERS: bool = !carries_tangents::<M>() && size_of::<Precision<T>>() == size_of::<f64>();

    /// Lends `job` the adjoints themselves, if they [are numbers](Self::ARE_NUMBERS).
    #[inline]
    pub(super) fn lend(self, job: impl FnOnce(&mut [Number<Precision<T>, M>])) {
        assert!(Self::ARE_NUMBERS && records::<M>());
        // SAFETY: such a leaf is just its adjoint, an `f64`, and these follow each other. A reversal reads only values and
        // seeds, which are copies or fresh leaves, so nothing else refers to an operand's leaves meanwhile.
        job(unsafe { core::slice::from_raw_parts_mut(self.leaves.first().checked().cast(), self.len()) });
    }
}

/// What the reverse sweep knows about the arguments.
pub trait Origins<T: Floating, M: Mode>: Copy {
    /// Whether any operand is active.
    type Any: Flag;
    /// Whether any size is known only at run time.
    const VARIES: bool;
    /// A store for each operand.
    type Stores;
    /// Those that `R` reads. `Earlier` tells whether an operand before this list is active.
    type Saved<R: Reads, Earlier: Flag>: ArgumentParts;
    /// The adjoint of each argument.
    type Adjoints: List;

    /// What the reverse sweep needs of the `stores`.
    fn save<R: Reads, Earlier: Flag>(stores: &Self::Stores) -> Self::Saved<R, Earlier>;
    /// The stores again.
    fn restore<R: Reads, Earlier: Flag>(self, saved: Self::Saved<R, Earlier>) -> Self::Stores;
    /// Room for the adjoints, in the arena.
    fn zeros(self, tape: Tape<M>) -> Self::Stores;
    /// Writes the stores to `blocks`.
    fn show<'a>(self, stores: &'a Self::Stores, blocks: &mut [Block<'a, Precision<T>, M>]);
    /// Lends out the stores of the active operands.
    fn lend<'a>(stores: &'a mut Self::Stores, slices: &mut [&'a mut [Number<Precision<T>, M>]]);
    /// Lets `send` add to the adjoints of the active operands, the first of which has the number `operand`. It gets
    /// that number, a position in the operand, and leaves from there on.
    fn scatter(self, operand: usize, send: impl Fn(usize, usize, Recipients<T, M>) + Copy) -> Self::Adjoints;

    /// The stores as blocks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blocks<const N: usize>(self, stores: &Self::Stores) -> [Block<'_, Precision<T>, M>; N] {
        let mut blocks = [Block::new(&[], (0, 0)); N];
        self.show(stores, &mut blocks);
        blocks
    }
}

impl<T: Floating, M: Mode> Origins<T, M> for () {
    type Any = No;
    const VARIES: bool = false;
    type Stores = ();
    type Saved<R: Reads, Earlier: Flag> = ();
    type Adjoints = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save<R: Reads, Earlier: Flag>((): &()) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<R: Reads, Earlier: Flag>(self, (): ()) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(self, _: Tape<M>) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn show<'a>(self, (): &'a (), _: &mut [Block<'a, Precision<T>, M>]) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>((): &'a mut (), _: &mut [&'a mut [Number<Precision<T>, M>]]) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, _: usize, _: impl Fn(usize, usize, Recipients<T, M>) + Copy) {}
}

/// An argument that is held constant is no operand.
impl<T: Floating, M: Mode, Rest: Origins<T, M>> Origins<T, M> for (Fixed, Rest) {
    type Any = Rest::Any;
    const VARIES: bool = Rest::VARIES;
    type Stores = Rest::Stores;
    type Saved<R: Reads, Earlier: Flag> = ((), Rest::Saved<R, Earlier>);
    type Adjoints = (Opaque, Rest::Adjoints);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save<R: Reads, Earlier: Flag>(stores: &Rest::Stores) -> Self::Saved<R, Earlier> {
        ((), Rest::save(stores))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<R: Reads, Earlier: Flag>(self, saved: Self::Saved<R, Earlier>) -> Rest::Stores {
        self.1.restore(saved.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(self, tape: Tape<M>) -> Rest::Stores {
        self.1.zeros(tape)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn show<'a>(self, stores: &'a Rest::Stores, blocks: &mut [Block<'a, Precision<T>, M>]) {
        self.1.show(stores, blocks);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(stores: &'a mut Rest::Stores, slices: &mut [&'a mut [Number<Precision<T>, M>]]) {
        Rest::lend(stores, slices);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, operand: usize, send: impl Fn(usize, usize, Recipients<T, M>) + Copy) -> Self::Adjoints {
        (Opaque, self.1.scatter(operand, send))
    }
}

/// Whether `R` reads the operand between some `Earlier` ones and some `Later` ones.
type IsRead<R, Earlier, Later> = <R as Reads>::Operand<Or<Earlier, Later>>;

impl<D: Dense, Active: Flag, M: Mode, Rest: Origins<D::Real, M>> Origins<D::Real, M> for (Origin<D, Active, M>, Rest) {
    type Any = Or<Active, Rest::Any>;
    const VARIES: bool = <D::Size as Size>::Varies::ON || Rest::VARIES;
    type Stores = (Store<D, M>, Rest::Stores);
    type Saved<R: Reads, Earlier: Flag> =
        (Saved<IsRead<R, Earlier, Rest::Any>, D, M>, Rest::Saved<R, Or<Earlier, Active>>);
    type Adjoints = (D::In<M>, Rest::Adjoints);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save<R: Reads, Earlier: Flag>(stores: &Self::Stores) -> Self::Saved<R, Earlier> {
        (Saved::of(&stores.0), Rest::save(&stores.1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore<R: Reads, Earlier: Flag>(self, saved: Self::Saved<R, Earlier>) -> Self::Stores {
        (saved.0.restore(self.0.size), self.1.restore(saved.1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(self, tape: Tape<M>) -> Self::Stores {
        (if Active::ON { self.0.zeros(tape, true) } else { D::Size::unread(Number::NEUTRAL) }, self.1.zeros(tape))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn show<'a>(self, stores: &'a Self::Stores, blocks: &mut [Block<'a, Precision<D::Real>, M>]) {
        blocks[0] = Block { varies: Active::ON, ..Block::new(stores.0.as_ref(), self.0.size.dims()) };
        self.1.show(&stores.1, &mut blocks[1..]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(stores: &'a mut Self::Stores, slices: &mut [&'a mut [Number<Precision<D::Real>, M>]]) {
        if Active::ON {
            slices[0] = stores.0.as_mut();
        }
        Rest::lend(&mut stores.1, &mut slices[1..]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, operand: usize, send: impl Fn(usize, usize, Recipients<D::Real, M>) + Copy) -> Self::Adjoints {
        let mut inline = Shadow::ZERO;
        if Active::ON {
            self.0.leaves(Ptr::to(&mut inline)).each_run(
                self.0.size.len(),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |start, leaves| send(operand, start, Recipients { leaves, are_in_memory: D::Indirect::ON }),
            );
        }
        (inline, self.1.scatter(operand + 1, send))
    }
}

/// The arguments of a call, which has these `Inputs`.
pub trait Arguments<T: Floating, M: Mode, Inputs> {
    /// What is left of them for the reverse sweep.
    type Origins: Origins<T, M>;
    /// Copies out the numbers that either sweep needs.
    fn gather<R: Reads, Earlier: Flag>(self, tape: Tape<M>, inputs: Inputs) -> Gathered<Self::Origins, T, M>;
}

type Gathered<O, T, M> = (O, <O as Origins<T, M>>::Stores);

impl<T: Floating, M: Mode> Arguments<T, M, ()> for () {
    type Origins = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<R: Reads, Earlier: Flag>(self, _: Tape<M>, (): ()) -> ((), ()) {
        ((), ())
    }
}

impl<T: Floating, M: Mode, F, Others, Rest: Arguments<T, M, Others>> Arguments<T, M, (Input<F, Fixed>, Others)>
    for (Fixed, Rest)
{
    type Origins = (Fixed, Rest::Origins);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<R: Reads, Earlier: Flag>(
        self,
        tape: Tape<M>,
        inputs: (Input<F, Fixed>, Others),
    ) -> Gathered<Self::Origins, T, M> {
        let (origins, stores) = self.1.gather::<R, Earlier>(tape, inputs.1);
        ((Fixed, origins), stores)
    }
}

impl<X, D, S, M, F, Others, Rest> Arguments<D::Real, M, (Input<F, S>, Others)> for (Operand<'_, X>, Rest)
where
    X: Differentiable<ShadowShape = D>,
    D: Dense<In<M> = S>,
    S: Shadow,
    M: Mode,
    F: Role,
    Rest: Arguments<D::Real, M, Others>,
{
    type Origins = (Origin<D, F::Active, M>, Rest::Origins);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<R: Reads, Earlier: Flag>(
        self,
        tape: Tape<M>,
        (mut input, others): (Input<F, S>, Others),
    ) -> Gathered<Self::Origins, D::Real, M> {
        let (value, extent) = (self.0.0, X::table_extent_of(self.0.0));
        let is_saved = records::<M>() && IsRead::<R, Earlier, <Rest::Origins as Origins<D::Real, M>>::Any>::ON;
        let origin = Origin::<D, F::Active, M>::new(&extent, input.shadow);
        let is_lasting = F::Stable::ON && extent.is_borrowed && !extent.first.is_null() && !carries_tangents::<M>();
        let is_lasting = is_lasting && size_of::<D::Real>() == size_of::<Precision<D::Real>>();
        // SAFETY: without tangents a number of this size is just its value, and what a stable argument borrows stays unchanged.
        let own = is_lasting.then(|| unsafe { origin.size.borrowed(extent.first.cast()) }).flatten();
        let store = own.unwrap_or_else(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                if !is_saved && !carries_tangents::<M>() {
                    return D::Size::unread(Number::NEUTRAL);
                }
                let mut store = origin.zeros(tape, is_saved);
                let numbers = store.as_mut();
                if !R::IS_LINEAR {
                    load::<_, D::Real, M>(value, &extent, numbers);
                }
                if const { carries_tangents::<M>() } {
                    origin.each(&mut input.shadow, numbers, |number, leaf| {
                        number.tangent = M::Algebra::cast::<Working<D::Real>, _>(leaf.read().tangent)
                    });
                }
                store
            },
        );
        let (origins, stores) = self.1.gather::<R, Or<Earlier, F::Active>>(tape, others);
        ((origin, origins), (store, stores))
    }
}

/// The role of an operand that a rule makes up, and that has no shadow.
pub(crate) fn constant<S: Shadow>() -> Input<Off, S> {
    Input::new(S::ZERO)
}
