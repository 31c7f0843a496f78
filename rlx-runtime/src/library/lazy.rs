//! Iterators that compute each item when it is asked for: a [`Supply`](super::Supply), or one with an annotated `next`.
//!
//! A loop cannot always tell these from containers. It then takes *batches*: all of a container at once, or each item
//! of a lazy iterator in an array of its own.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::arithmetic::Operand;
use super::backs::{Loaded, Passed};
use super::declare::{by_name, methods, twin};
use super::listed::{Collected, Folded, collected, fold};
use crate::call::{Back, Indivisible, Input, List, NoBack, Role, Site, Swept};
use crate::flag::Flag;
use crate::memory::{Tape, Witness};
use crate::scalar::mode::Mode;
use crate::scalar::{Math, rules};
use crate::shadow::{Link, Opaque, Payload, Ptr, Route, Shadow, Slice, Tracked, cell, recast};
use crate::tangent::{Differentiable, Floating, ShadowOf};

/// Such an iterator.
pub trait Lazy: Iterator<Item: Differentiable> + Differentiable + Sized {
    /// The reverse half of `next`.
    type Back<M: Mode>: Back<M>;

    /// Its forward sweep.
    fn sweep_next<M: Mode>(
        &mut self,
        tape: Tape<M>,
        place: Ptr<ShadowOf<Self, M>>,
    ) -> Swept<Option<Self::Item>, M, Self::Back<M>>;
}

/// How to take the items of a `V`. Its own `way` comes before that of [`AtOnce`].
pub struct Taking<V>(PhantomData<V>);

/// Starts that question.
#[inline(always)]
pub fn taking<V>(_: &V) -> Taking<V> {
    Taking(PhantomData)
}

/// The way of a container.
#[derive(Clone, Copy)]
pub struct All;

/// The way of a [`Lazy`] iterator.
#[derive(Clone, Copy)]
pub struct Singly;

impl<V: Lazy> Taking<V> {
    /// It is lazy.
    #[inline(always)]
    pub fn way(self) -> Singly {
        Singly
    }
}

/// The fallback of `Taking::way`.
pub trait AtOnce: Sized {
    /// It is not.
    #[inline(always)]
    fn way(self) -> All {
        All
    }
}

impl<V> AtOnce for Taking<V> {}

/// A way to take the items of a `V`.
pub trait Way<V> {
    /// Some of them.
    type Batch;
    /// All of them.
    type Drained;

    /// The next batch of what is `left`.
    fn batch(left: &mut Option<V>) -> Option<Self::Batch>;

    /// Runs through `items`.
    fn drained(items: V) -> Self::Drained;
}

impl<V> Way<V> for All {
    type Batch = V;
    type Drained = V;

    #[inline(always)]
    fn batch(left: &mut Option<V>) -> Option<V> {
        left.take()
    }

    #[inline(always)]
    fn drained(items: V) -> V {
        items
    }
}

impl<V: Iterator> Way<V> for Singly {
    type Batch = [V::Item; 1];
    type Drained = Collected<V::Item>;

    #[inline]
    fn batch(left: &mut Option<V>) -> Option<Self::Batch> {
        Some([left.as_mut()?.next()?])
    }

    #[inline]
    fn drained(items: V) -> Self::Drained {
        collected(items.collect())
    }
}

/// The next batch of what is `left`.
#[inline(always)]
pub fn batch<V, W: Way<V>>(left: &mut Option<V>, _: W) -> Option<W::Batch> {
    W::batch(left)
}

/// Runs through `items`.
#[inline(always)]
pub fn drained<V, W: Way<V>>(items: V, _: W) -> W::Drained {
    W::drained(items)
}

/// The sweep of the `Rule` of a way, on an `Argument` with the shadow `S`. That may be of a type without a tangent.
pub trait Sweeps<Rule, Argument, S, M: Mode> {
    /// The result.
    type Value;
    /// Its shadow.
    type Shadow: Shadow;
    /// The reverse half.
    type Back: Back<M>;

    /// The forward sweep.
    fn sweep(tape: Tape<M>, argument: Argument, shadow: S) -> (Self::Value, (Self::Shadow, Self::Back));
}

macro_rules! rules {
    ($($name:ident),*) => {$(
        twin!($name);
        by_name!($name);

        impl $name {
            /// The forward sweep.
            #[inline(always)]
            #[allow(clippy::type_complexity)]
            pub fn sweep<A, W: Sweeps<Self, A, S, M>, S, M: Mode>(
                self,
                _: Site<()>,
                tape: Tape<M>,
                (argument, _): (A, W),
                (input, _): (Input<impl Role, S>, (Input<impl Role, Opaque>, ())),
            ) -> (W::Value, (W::Shadow, W::Back)) {
                W::sweep(tape, argument, input.shadow)
            }
        }
    )*};
}

rules!(batch, drained);

impl<V, M: Mode> Sweeps<batch, &mut Option<V>, Opaque, M> for All {
    type Value = Option<V>;
    type Shadow = Opaque;
    type Back = NoBack;

    fn sweep(_: Tape<M>, left: &mut Option<V>, _: Opaque) -> (Option<V>, (Opaque, NoBack)) {
        (left.take(), (Opaque, NoBack))
    }
}

impl<V, S: Tracked, M: Mode> Sweeps<batch, &mut Option<V>, Ptr<Payload<S>>, M> for All {
    type Value = Option<V>;
    type Shadow = Payload<S>;
    type Back = Loaded<S, true>;

    #[inline(always)]
    fn sweep(_: Tape<M>, left: &mut Option<V>, link: Ptr<Payload<S>>) -> (Option<V>, (Payload<S>, Self::Back)) {
        let (shadow, place) = if left.is_some() { (link.read(), link.cast()) } else { (Shadow::ZERO, Ptr::ZERO) };
        (left.take(), (shadow, Loaded { place, route: Route::NONE }))
    }
}

/// The reverse half `B` of `next`, whose item has the shadow `S` and has been put into an array.
#[derive(Clone, Copy)]
pub struct Wrapped<B, S>(B, PhantomData<S>);

impl<B: Copy, S: Copy> Indivisible for Wrapped<B, S> {}

impl<B: Back<M>, S: Tracked, M: Mode> Back<M> for Wrapped<B, S> {
    #[inline]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let Payload([adjoint]): Payload<[S; 1]> = recast(seed);
        self.0.reverse::<_, ()>(tape, Payload(adjoint));
        Out::ZEROS
    }
}

impl<V: Lazy, S: Tracked, M: Mode> Sweeps<batch, &mut Option<V>, Ptr<Payload<S>>, M> for Singly
where
    V::ShadowShape: crate::shadow::Shape<In<M> = S>,
{
    type Value = Option<[V::Item; 1]>;
    type Shadow = Payload<[ShadowOf<V::Item, M>; 1]>;
    type Back = Wrapped<V::Back<M>, ShadowOf<V::Item, M>>;

    #[inline]
    fn sweep(tape: Tape<M>, left: &mut Option<V>, link: Ptr<Payload<S>>) -> (Self::Value, (Self::Shadow, Self::Back)) {
        let items = left.as_mut().expect("a lazy iterator stays in its place");
        let (item, (Payload(shadow), back)) = items.sweep_next(tape, link.cast());
        (item.map(|item| [item]), (Payload([shadow]), Wrapped(back, PhantomData)))
    }
}

impl<V, S: Shadow, M: Mode> Sweeps<drained, V, S, M> for All {
    type Value = V;
    type Shadow = S;
    type Back = Passed;

    #[inline(always)]
    fn sweep(_: Tape<M>, items: V, shadow: S) -> (V, (S, Passed)) {
        (items, (shadow, Passed))
    }
}

/// The reverse half of running through an iterator whose shadow is in `home`. Each step has left a `B` on the stack.
#[derive(Clone, Copy)]
pub struct Drained<B, S, Item> {
    home: Ptr<S>,
    items: Slice<Item>,
    count: usize,
    steps: PhantomData<B>,
}

impl<B: Copy, S: Copy, Item: Copy> Indivisible for Drained<B, S, Item> {}

impl<B: Back<M>, S: Tracked, Item: Tracked, M: Mode> Back<M> for Drained<B, S, Item> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, _: Seed) -> Out {
        for position in (0..=self.count).rev() {
            let adjoint = if position < self.count { self.items.at(position).drain() } else { Item::ZERO };
            Witness::<B>::NEW.pop(tape).reverse::<_, ()>(tape, Payload(adjoint));
        }
        Out::from_list((self.home.drain(), ()))
    }
}

type Draining<V, M> = Drained<<V as Lazy>::Back<M>, ShadowOf<V, M>, ShadowOf<<V as Iterator>::Item, M>>;

fn drain<V: Lazy, M: Mode>(
    tape: Tape<M>,
    mut items: V,
    shadow: ShadowOf<V, M>,
) -> Swept<Collected<V::Item>, M, Draining<V, M>> {
    let home = cell(tape, shadow);
    let next = || {
        let (item, (Payload(shadow), back)) = items.sweep_next(tape, home);
        tape.push(back);
        Some((item?, shadow))
    };
    let (values, shadows): (Vec<_>, Vec<_>) = core::iter::from_fn(next).unzip();
    let (count, items) = (values.len(), super::maps::listed(tape, shadows.into_iter()));
    (collected(values), (items, Drained { home, items, count, steps: PhantomData }))
}

impl<V: Lazy, S: Tracked, M: Mode> Sweeps<drained, V, S, M> for Singly
where
    V::ShadowShape: crate::shadow::Shape<In<M> = S>,
{
    type Value = Collected<V::Item>;
    type Shadow = Slice<ShadowOf<V::Item, M>>;
    type Back = Draining<V, M>;

    fn sweep(tape: Tape<M>, items: V, shadow: S) -> (Self::Value, (Self::Shadow, Self::Back)) {
        drain(tape, items, shadow)
    }
}

/// The reverse half of two steps, of which the first has left its result in memory.
#[derive(Clone, Copy)]
pub struct Chained<First, Second>(First, Second);

impl<First: Copy, Second: Copy> Indivisible for Chained<First, Second> {}

impl<First: Back<M>, Second: Back<M>, M: Mode> Back<M> for Chained<First, Second> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        self.1.reverse::<_, ()>(tape, seed);
        self.0.reverse(tape, Opaque)
    }
}

macro_rules! totals {
    ($($name:ident $rule:ident $start:expr;)*) => {
        methods! {
            impl [L: Lazy] FromStd for L, |tape|

            $(ByValue fn $name[B: Flag, T: Floating](items: L => input) -> T, Chained<Draining<L, M>, Folded<rules::$rule, T>>
            where [L::Item: Operand<B, Real = T>] {
                let (items, (shadows, first)) = drain(tape, items, input.shadow);
                let (total, (shadow, second)) = fold((tape, rules::$rule, $start), items, shadows);
                (total, (shadow, Chained(first, second)))
            })*
        }
    };
}

totals! {
    sum add T::NEUTRAL;
    product mul T::one();
}
