//! Tables whose entries a closure makes or visits, one after the other.

use alloc::vec::Vec;

use super::pieces::Cells;
use super::{EntriesOf, Holds, Leaves, Placement, Size, Tabled};
use crate::call::{Arguments, Back, Indivisible, Input, Invoked, List, Swept};
use crate::flag::{Flag, Keep, No, Yes};
use crate::memory::{Tape, blank};
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Opaque, Ptr, Route, Router, Shadow, Shape, Slice, cell, recast};
use crate::tangent::{Differentiable, ShadowOf, fresh_shadow};

/// The input for a value that a rule hands to a closure.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn active<S: Shadow>(shadow: S) -> Input<(Yes, No), S> {
    Input::new(shadow)
}

/// Gathers what the calls return. They must come in the order of the table's entries.
pub struct Generator<B, T: Differentiable, M: Mode> {
    shadows: Vec<ShadowOf<T, M>>,
    each: B,
}

type Indirect<Y> = <<Y as Tabled>::Placement as Placement>::Indirect;

/// The reverse half. `B` is that of each call.
pub struct Generated<B, Y: Tabled, M: Mode> {
    each: B,
    size: <Y::Placement as Placement>::Size,
    entries: Keep<Indirect<Y>, EntriesOf<Y, M>>,
}

impl<B: Back<M>, T: Differentiable, M: Mode> Generator<B, T, M> {
    /// Without tangents and links, a shadow has nothing to hand on.
    const KEEPS: bool = crate::scalar::mode::carries_tangents::<M>() || <ShadowOf<T, M>>::LINKS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new() -> Self {
        Self { shadows: Vec::new(), each: blank() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take(&mut self, (entry, (shadow, back)): Swept<T, M, B>) -> T {
        if Self::KEEPS {
            self.shadows.push(shadow);
        }
        self.each = back;
        entry
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn gives<Y: Holds<T>>(self, tape: Tape<M>, table: Y) -> Swept<Y, M, Generated<B, Y::ShadowShape, M>> {
        let mut shadow = fresh_shadow(tape, &table);
        let entries = Y::ShadowShape::entries::<M>(Ptr::to(&mut shadow));
        for (position, entry) in self.shadows.into_iter().enumerate() {
            entries.nth(position).write(entry);
        }
        let (size, entries) = (Size::of(&Y::table_extent_of(&table)), Indirect::<Y::ShadowShape>::keep(entries));
        (table, (shadow, Generated { each: self.each, size, entries }))
    }
}

impl<B: Copy, Y: Tabled, M: Mode> Clone for Generated<B, Y, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Copy, Y: Tabled, M: Mode> Copy for Generated<B, Y, M> {}

impl<B: Back<M>, Y: Tabled, M: Mode> Indivisible for Generated<B, Y, M> {}

impl<B: Back<M>, Y: Tabled, M: Mode> Back<M> for Generated<B, Y, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let mut inline: Y::In<M> = recast(seed);
        let entries = Indirect::<Y>::kept(self.entries).unwrap_or_else(|| Y::entries::<M>(Ptr::to(&mut inline)));
        for position in (0..self.size.len()).rev() {
            let adjoint: <Y::Entry as Shape>::In<M> = entries.nth(position).drain();
            self.each.reverse::<_, ()>(tape, adjoint);
        }
        Out::ZEROS
    }
}

/// Calls of one closure, and their reverse half. The arguments of each may be copies of what is in the places `C`, and its
/// result, with the shadow `R`, may go to another.
#[derive(Clone, Copy)]
pub struct Walk<B, C, R> {
    each: B,
    calls: usize,
    places: core::marker::PhantomData<(C, R)>,
}

/// A [`Walk`] over a closure that takes the tuple `A`, reads the places `C` and returns a `Y`.
pub type Walked<A, C, Y, M> = Walk<Invoked<<A as Arguments<M>>::Shadows, ShadowOf<Y, M>, M>, C, ShadowOf<Y, M>>;

impl<B: Copy, C: Cells, R: Shadow> Walk<B, C, R> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { each: blank(), calls: 0, places: core::marker::PhantomData }
    }

    /// How many there have been.
    #[inline]
    pub(crate) fn calls(&self) -> usize {
        self.calls
    }

    /// Notes a call, whose arguments were read `from` some places, and stores its result's shadow at `to`.
    #[inline]
    pub(crate) fn call<X, M: Mode>(
        &mut self,
        tape: Tape<M>,
        from: C,
        to: Ptr<R>,
        (result, (shadow, back)): (X, (R, B)),
    ) -> X {
        if size_of::<R>() != 0 {
            to.write(shadow);
        }
        C::NUMBERS.then(|| tape.push(from));
        R::NUMBERS.then(|| tape.push(to));
        (self.each, self.calls) = (back, self.calls + 1);
        result
    }

    /// The results, whose shadows are `items`, have become the entries of `table`.
    #[inline]
    pub(crate) fn gives<Y: Differentiable<ShadowShape: Tabled<Entry: Shape<In<M> = R>>>, M: Mode>(
        self,
        tape: Tape<M>,
        table: Y,
        items: Slice<R>,
    ) -> Swept<Y, M, Collected<Self, ShadowOf<Y, M>>>
    where
        R: crate::shadow::Tracked,
    {
        let (home, mut router) = (cell(tape, fresh_shadow(tape, &table)), Router::new(tape));
        Y::ShadowShape::entries::<M>(home)
            .each_run(items.len(), |start, run| router.copy(items.part(start, start + run.len()), run));
        (table, (home.read(), Collected(self, router.finish(), home)))
    }
}

impl<B: Copy, C: Copy, R: Copy> Indivisible for Walk<B, C, R> {}

impl<B: Back<M>, C: Cells, R: Shadow, M: Mode> Back<M> for Walk<B, C, R> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, _: Seed) -> Out {
        for _ in 0..self.calls {
            let seed = if R::NUMBERS { tape.pop::<Ptr<R>>().drain() } else { R::ZERO };
            let from = C::NUMBERS.then(|| tape.pop::<C>());
            let (_, adjoints): (Opaque, C::Adjoints) = self.each.reverse(tape, seed);
            from.inspect(|from| from.accumulate(adjoints));
        }
        Out::ZEROS
    }
}

/// The reverse half `B` of a rule whose result, with the shadow `S`, has then been moved together in a cell.
#[derive(Clone, Copy)]
pub struct Collected<B, S>(pub(crate) B, pub(crate) Route, pub(crate) Ptr<S>);

impl<B: Copy, S: Shadow> Indivisible for Collected<B, S> {}

impl<B: Back<M>, S: Shadow, M: Mode> Back<M> for Collected<B, S> {
    #[inline]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        self.2.accumulate(recast(seed));
        self.1.undo(tape);
        self.0.reverse(tape, ())
    }
}

/// The reverse half of [`repeated`].
pub type Repetition<T, M> = crate::library::Spread<ShadowOf<T, M>, 0>;

/// `len` clones of `entry`, with their shadows.
#[inline]
pub(crate) fn repeated<T: Differentiable + Clone, M: Mode>(
    tape: Tape<M>,
    (entry, input): (T, Input<impl crate::call::Role, ShadowOf<T, M>>),
    len: usize,
) -> Swept<Vec<T>, M, Repetition<T, M>> {
    let inputs = (active(input.or_constant(tape, &entry)), (super::constant(), ()));
    crate::library::functions::repeat_vec::Rule.sweep(crate::call::site(), tape, (entry, len), inputs)
}

/// The shadow of `table`, which has taken over the memory of a vector with this `shadow`.
#[inline]
pub(crate) fn adopted<S: Shadow, const N: usize>(
    table: &impl Differentiable,
    shadow: crate::shadow::Buffer<S>,
) -> crate::shadow::Grid<S, N> {
    crate::shadow::Grid::over(shadow.items, &Differentiable::table_extent_of(table).lens)
}

/// The reverse half `B` of a rule whose parameters come after one more, which has no adjoint of its own.
#[derive(Clone, Copy)]
pub struct Later<B>(pub(crate) B);

impl<B: Copy> Indivisible for Later<B> {}

impl<B: Back<M>, M: Mode> Back<M> for Later<B> {
    #[inline]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        Out::from_list((Opaque, self.0.reverse::<_, Out::Tail>(tape, seed)))
    }
}

/// The reverse half `B` of a rule whose second parameter is updated in a cell, and then returned.
#[derive(Clone, Copy)]
pub struct Accumulated<B, S>(pub(crate) B, pub(crate) Ptr<S>);

impl<B: Copy, S: Shadow> Indivisible for Accumulated<B, S> {}

impl<B: Back<M>, S: Shadow, M: Mode> Back<M> for Accumulated<B, S> {
    #[inline]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        self.1.accumulate(recast(seed));
        self.0.reverse::<_, ()>(tape, ());
        Out::from_list((Opaque, (self.1.drain(), ())))
    }
}
