//! The arguments of a formula, as nested pairs: their numbers on the way in, and their adjoints on the way out.

use core::marker::PhantomData;

use super::{Block, Dense, Leaves, Reads, Size};
use crate::call::{Input, List, Role};
use crate::flag::{And, Flag, Keep, No};
use crate::memory::{Tape, blank};
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::scalar::{Algebra, Number, Working, cast};
use crate::shadow::{Fixed, Leaf, Link, Opaque, Ptr, Shadow};
use crate::tangent::{Differentiable, Extent, Real};

/// What formulas on tables of `T` compute in.
pub(super) type Precision<T> = <T as Real>::WorkingReal;
pub(super) type Store<D, M> = <<D as Dense>::Size as Size>::Store<Number<Precision<<D as Dense>::Real>, M>>;

/// An argument that takes part in a formula.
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

    /// Calls `job` for each leaf, which is either in shadow memory or in `inline`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn each(self, inline: &mut D::In<M>, job: impl FnMut(usize, Ptr<Leaf<D::Real, M>>)) {
        if Used::ON {
            self.leaves(Ptr::to(inline)).each(self.size.len(), job);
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn restore(self, tape: Tape<M>, is_saved: bool) -> Store<D, M> {
        if is_saved { self.size.restore(tape) } else { D::Size::unread(Number::NEUTRAL) }
    }
}

/// Gives `numbers` the values of `value`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn load<X: Differentiable, T: Real, M: Mode>(
    value: &X,
    extent: &Extent,
    numbers: &mut [Number<Precision<T>, M>],
) {
    if !extent.first.is_null() {
        // SAFETY: an extent with an address describes as many reals of the table's own type.
        let values = unsafe { core::slice::from_raw_parts(extent.first.cast::<T>(), numbers.len()) };
        return numbers.iter_mut().zip(values).for_each(|(number, value)| number.value = cast(*value));
    }
    let mut position = 0;
    value.visit_numbers(None, &mut |own, _| {
        numbers[position].value = cast(own);
        position += 1;
        own
    });
}

/// What the reverse sweep knows about the arguments.
pub trait Origins<T: Real, M: Mode>: Copy {
    /// A bit for each operand that is active.
    const ACTIVE: u32;
    /// Whether any size is known only at run time.
    const VARIES: bool;
    /// A store for each operand.
    type Stores;
    /// The adjoint of each argument.
    type Adjoints: List;

    /// Pushes the operands that are `saved`. The first of this list is at `position` among all.
    fn save(tape: Tape<M>, stores: &Self::Stores, saved: Saved, position: usize);
    /// Pops them.
    fn restore(self, tape: Tape<M>, saved: Saved, position: usize) -> Self::Stores;
    /// Room for the adjoints, in the arena.
    fn zeros(self, tape: Tape<M>) -> Self::Stores;
    /// Shows the stores as blocks.
    fn blocks<'a>(self, stores: &'a Self::Stores, blocks: &mut [Block<'a, Precision<T>, M>]);
    /// Lends out the stores of the active operands.
    fn lend<'a>(stores: &'a mut Self::Stores, slices: &mut [&'a mut [Number<Precision<T>, M>]]);
    /// Sends `adjoints` to where they belong.
    fn scatter(self, adjoints: &Self::Stores) -> Self::Adjoints;
}

/// Which operands the reverse sweep reads.
#[derive(Clone, Copy)]
pub struct Saved(pub(super) Reads, pub(super) u32);

impl Saved {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has<M: Mode>(self, position: usize) -> bool {
        records::<M>() && self.0.operand(position, self.1)
    }
}

impl<T: Real, M: Mode> Origins<T, M> for () {
    const ACTIVE: u32 = 0;
    const VARIES: bool = false;
    type Stores = ();
    type Adjoints = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save(_: Tape<M>, (): &(), _: Saved, _: usize) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore(self, _: Tape<M>, _: Saved, _: usize) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(self, _: Tape<M>) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blocks<'a>(self, (): &'a (), _: &mut [Block<'a, Precision<T>, M>]) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>((): &'a mut (), _: &mut [&'a mut [Number<Precision<T>, M>]]) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, (): &()) {}
}

/// An argument that is held constant is no operand.
impl<T: Real, M: Mode, Rest: Origins<T, M>> Origins<T, M> for (Fixed, Rest) {
    const ACTIVE: u32 = Rest::ACTIVE;
    const VARIES: bool = Rest::VARIES;
    type Stores = Rest::Stores;
    type Adjoints = (Opaque, Rest::Adjoints);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save(tape: Tape<M>, stores: &Rest::Stores, saved: Saved, position: usize) {
        Rest::save(tape, stores, saved, position);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore(self, tape: Tape<M>, saved: Saved, position: usize) -> Rest::Stores {
        self.1.restore(tape, saved, position)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(self, tape: Tape<M>) -> Rest::Stores {
        self.1.zeros(tape)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blocks<'a>(self, stores: &'a Rest::Stores, blocks: &mut [Block<'a, Precision<T>, M>]) {
        self.1.blocks(stores, blocks);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(stores: &'a mut Rest::Stores, slices: &mut [&'a mut [Number<Precision<T>, M>]]) {
        Rest::lend(stores, slices);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, adjoints: &Rest::Stores) -> Self::Adjoints {
        (Opaque, self.1.scatter(adjoints))
    }
}

impl<D: Dense, Active: Flag, M: Mode, Rest: Origins<D::Real, M>> Origins<D::Real, M> for (Origin<D, Active, M>, Rest) {
    const ACTIVE: u32 = Active::ON as u32 | Rest::ACTIVE << 1;
    const VARIES: bool = D::Size::VARIES || Rest::VARIES;
    type Stores = (Store<D, M>, Rest::Stores);
    type Adjoints = (D::In<M>, Rest::Adjoints);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn save(tape: Tape<M>, stores: &Self::Stores, saved: Saved, position: usize) {
        Rest::save(tape, &stores.1, saved, position + 1);
        if saved.has::<M>(position) {
            D::Size::save(tape, &stores.0);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restore(self, tape: Tape<M>, saved: Saved, position: usize) -> Self::Stores {
        (self.0.restore(tape, saved.has::<M>(position)), self.1.restore(tape, saved, position + 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(self, tape: Tape<M>) -> Self::Stores {
        (if Active::ON { self.0.zeros(tape, true) } else { D::Size::unread(Number::NEUTRAL) }, self.1.zeros(tape))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn blocks<'a>(self, stores: &'a Self::Stores, blocks: &mut [Block<'a, Precision<D::Real>, M>]) {
        blocks[0] = Block { varies: Active::ON, ..Block::new(stores.0.as_ref(), self.0.size.dims()) };
        self.1.blocks(&stores.1, &mut blocks[1..]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(stores: &'a mut Self::Stores, slices: &mut [&'a mut [Number<Precision<D::Real>, M>]]) {
        if Active::ON {
            slices[0] = stores.0.as_mut();
        }
        Rest::lend(&mut stores.1, &mut slices[1..]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter(self, adjoints: &Self::Stores) -> Self::Adjoints {
        let (mut inline, own) = (Shadow::ZERO, adjoints.0.as_ref());
        self.0.each(&mut inline, |position, leaf| leaf.send(own[position].cast()));
        (inline, self.1.scatter(&adjoints.1))
    }
}

/// The arguments of a call, which has these `Inputs`.
pub trait Arguments<T: Real, M: Mode, Inputs> {
    /// What is left of them for the reverse sweep.
    type Origins: Origins<T, M>;
    /// Copies out the numbers that either sweep needs.
    fn gather(self, tape: Tape<M>, inputs: Inputs, saved: Saved, position: usize) -> Gathered<Self::Origins, T, M>;
}

type Gathered<O, T, M> = (O, <O as Origins<T, M>>::Stores);

impl<T: Real, M: Mode> Arguments<T, M, ()> for () {
    type Origins = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather(self, _: Tape<M>, (): (), _: Saved, _: usize) -> ((), ()) {
        ((), ())
    }
}

impl<T: Real, M: Mode, F, Others, Rest: Arguments<T, M, Others>> Arguments<T, M, (Input<F, Fixed>, Others)>
    for (Fixed, Rest)
{
    type Origins = (Fixed, Rest::Origins);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather(
        self,
        tape: Tape<M>,
        inputs: (Input<F, Fixed>, Others),
        saved: Saved,
        position: usize,
    ) -> Gathered<Self::Origins, T, M> {
        let (origins, stores) = self.1.gather(tape, inputs.1, saved, position);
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
    fn gather(
        self,
        tape: Tape<M>,
        (mut input, others): (Input<F, S>, Others),
        saved: Saved,
        position: usize,
    ) -> Gathered<Self::Origins, D::Real, M> {
        let (value, extent, is_saved) = (self.0.0, X::table_extent_of(self.0.0), saved.has::<M>(position));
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
                load::<_, D::Real, M>(value, &extent, numbers);
                if const { carries_tangents::<M>() } {
                    origin.each(&mut input.shadow, |position, leaf| {
                        numbers[position].tangent = M::Algebra::cast::<Working<D::Real>, _>(leaf.read().tangent)
                    });
                }
                store
            },
        );
        let (origins, stores) = self.1.gather(tape, others, saved, position + 1);
        ((origin, origins), (store, stores))
    }
}

/// The role of an operand that a rule makes up, and that has no shadow.
pub(crate) fn constant<S: Shadow>() -> Input<(No, No), S> {
    Input::new(S::ZERO)
}
