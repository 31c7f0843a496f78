//! Iterators as arguments. Each is a closure that gives the next item, so its callee asks for items as it would have.

use alloc::boxed::Box;

use super::Lazy;
use super::closures::call;
use super::declare::{functions, methods, view};
use crate::call::{Back, Callback, Indivisible, Input, Invoked, List, NoBack, Role, StoredCallback, Swept};
use crate::flag::{Flag, No};
use crate::memory::{Erased, Lease, Tape};
use crate::scalar::mode::Mode;
use crate::shadow::{
    Bind, Buffer, Coerce, Elements, Index, Link, Nil, Payload, Ptr, Shadow, Slice, Tracked, Vacant, cell, unbind,
};
use crate::tangent::{Differentiable, ShadowOf};

type Next<'a, T> = Box<dyn FnMut() -> Option<T> + 'a>;

/// The iterator.
pub struct Supply<'a, T>(Next<'a, T>);

impl<T> Iterator for Supply<'_, T> {
    type Item = T;
    #[inline]
    fn next(&mut self) -> Option<T> {
        (self.0)()
    }
}

crate::__passes_through!([T] Supply<'_, T>, StoredCallback<()>, |_this, shadow, linker| linker.reseal::<Self, _>(*shadow, false));

/// The iterator whose items `next` gives.
#[inline]
pub fn supplied<T>(next: Next<'_, T>) -> Supply<'_, T> {
    Supply(next)
}

/// What stands for `items` as the result of a function.
#[inline]
pub fn deferred<'a, I: Iterator + 'a>(mut items: I) -> Supply<'a, I::Item> {
    Supply(Box::new(move || items.next()))
}

/// The next item.
#[inline]
pub fn pulled<T>(items: &mut Supply<'_, T>) -> Option<T> {
    items.next()
}

functions! {
    impl [T: Differentiable] |_, tape|

    fn supplied(next: Next<'a, T> => input) -> Supply<'a, T>, NoBack {
        view(Supply(next), input.shadow)
    }
    fn pulled(items: &mut Supply<'a, T> => input) -> Option<T>, Invoked<(), ShadowOf<Option<T>, M>, M> {
        items.sweep_next(tape, input.shadow)
    }
}

methods! {
    impl [T: Differentiable] FromStd for Supply<'_, T>, |tape|

    ByMut fn next(items: &mut Supply<'a, T> => input) -> Option<T>, Invoked<(), ShadowOf<Option<T>, M>, M> {
        items.sweep_next(tape, input.shadow)
    }
}

impl<T: Differentiable> Lazy for Supply<'_, T> {
    type Back<M: Mode> = Invoked<(), ShadowOf<Option<T>, M>, M>;

    #[inline]
    fn sweep_next<M: Mode>(
        &mut self,
        tape: Tape<M>,
        place: Ptr<StoredCallback<M>>,
    ) -> Swept<Option<T>, M, Self::Back<M>> {
        call(tape, (place.read(), false), ((), ()), |()| self.next())
    }
}

/// What a callee takes for an iterator: the argument's shadow, whatever that is.
#[derive(Clone, Copy)]
pub struct Iterated<S>(S);

impl<S: Shadow> Shadow for Iterated<S> {
    const ZERO: Self = Self(S::ZERO);
    const NUMBERS: bool = false;
    const LINKS: bool = S::LINKS;
    type Varies = S::Varies;
    type Indirect = No;
    type Link = Ptr<Self>;
    fn add(&mut self, _: &Self) {}
    fn assign(&mut self, other: &Self) {
        *self = *other;
    }
    fn clear(&mut self) {}
    fn link(place: Ptr<Self>) -> Ptr<Self> {
        place
    }
}

impl Vacant for Iterated<Nil> {}

impl<S: Tracked> Coerce<Iterated<S>> for S {
    #[inline]
    fn coerce(self) -> Option<Iterated<S>> {
        Some(Iterated(self))
    }
}

impl<S: Coerce<Iterated<Source>>, Source: Shadow> crate::call::Defers<Iterated<Source>> for S {
    const KEEPS: bool = true;

    #[inline(always)]
    fn defer(self) -> Iterated<Source> {
        crate::shadow::coerce(self)
    }
}

/// The shadow of something whose items have the shadow `Item`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot pass the derivatives in this value to a parameter that takes an iterator",
    note = "pass its `iter()` or `into_iter()`"
)]
pub trait ItemSource<Item, M: Mode>: Tracked {
    /// What gives the `items` with their shadows, its callback, and the cell that takes the adjoints of `self`.
    fn open<'a, T>(
        self,
        tape: Tape<M>,
        items: impl Iterator<Item = T> + 'a,
    ) -> (Next<'a, T>, StoredCallback<M>, Ptr<Self>);
}

macro_rules! closures {
    ($($shadow:ty = |$this:pat_param| $callback:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Item, M: Mode> ItemSource<Item, M> for $shadow {
            fn open<'a, T>(self, _: Tape<M>, mut items: impl Iterator<Item = T> + 'a) -> (Next<'a, T>, StoredCallback<M>, Ptr<Self>) {
                let $this = self;
                (Box::new(move || items.next()), $callback, Ptr::ZERO)
            }
        }
    )*};
}

closures! {
    Nil = |_| Shadow::ZERO;
    StoredCallback<M> = |callback| callback;
    Ptr<StoredCallback<M>> = |link| link.read();
}

/// `items`, whose shadows are bound to the `elements` in turn.
fn positional<'a, T, E: Tracked, Item: Tracked, M: Mode>(
    tape: Tape<M>,
    mut items: impl Iterator<Item = T> + 'a,
    elements: Slice<E>,
) -> (Next<'a, T>, StoredCallback<M>)
where
    Ptr<E>: Bind<Item, Out = Item>,
{
    let (lease, mut taken) = (Lease::of(tape), 0);
    let next = move || {
        let (call, item) = (lease.is_valid().then(|| tape.exchange_call(None)).flatten(), items.next());
        if let Some(call) = call {
            let place = item.as_ref().map(|_| elements.checked_index(&taken));
            tape.push(place.unwrap_or(Ptr::ZERO));
            call.answer(Payload(place.map_or(Item::ZERO, Bind::bind)));
        }
        taken += 1;
        item
    };
    let reverse = |tape: Tape<M>, call: Erased| {
        let (place, Payload(adjoint)): (Ptr<E>, Payload<Item>) = (tape.pop(), call.argument());
        if !place.is_null() {
            unbind(place, adjoint);
        }
        call.answer(());
    };
    (Box::new(next), StoredCallback(Callback::with_reverse(reverse)))
}

macro_rules! containers {
    ($([$($generics:tt)*] $shadow:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<E: Tracked, Item: Tracked, M: Mode, $($generics)*> ItemSource<Item, M> for $shadow
        where
            Ptr<E>: Bind<Item, Out = Item>,
        {
            fn open<'a, T>(self, tape: Tape<M>, items: impl Iterator<Item = T> + 'a) -> (Next<'a, T>, StoredCallback<M>, Ptr<Self>) {
                let home = cell(tape, self);
                let (next, callback) = positional::<T, E, Item, M>(tape, items, home.elements());
                (next, callback, home)
            }
        }
    )*};
}
containers!([] Buffer<E>, [] Slice<E>, [] Ptr<Buffer<E>>, [const N: usize] [E; N], [const N: usize] Ptr<[E; N]>);

type Entered<'a, T, F, S, M> = (Supply<'a, T>, Input<F, StoredCallback<M>>, Ptr<S>);

/// The argument `items` as its callee's sweep takes it, and the cell for [`Opened`].
pub fn opened<
    'a,
    I: IntoIterator<Item: Differentiable, IntoIter: 'a>,
    F: Role,
    S: ItemSource<ShadowOf<I::Item, M>, M>,
    M: Mode,
>(
    tape: Tape<M>,
    items: I,
    input: Input<F, Iterated<S>>,
) -> Entered<'a, I::Item, F, S, M> {
    let mut items = items.into_iter();
    if !F::Active::ON {
        return (Supply(Box::new(move || items.next())), Input::new(Shadow::ZERO), Ptr::ZERO);
    }
    let (next, callback, home) = input.shadow.0.open(tape, items);
    (Supply(next), Input::new(callback), home)
}

/// The reverse half of a call whose argument at `AT` has left the numbers that it holds in place in a cell.
#[derive(Clone, Copy)]
pub struct Opened<B, S, const AT: usize>(pub B, pub Ptr<S>);

impl<B: Copy, S: Copy, const AT: usize> Indivisible for Opened<B, S, AT> {}

impl<B: Back<M>, S: Shadow, M: Mode, const AT: usize> Back<M> for Opened<B, S, AT> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let adjoints: Out = self.0.reverse(tape, seed);
        if S::NUMBERS && !self.1.is_null() { adjoints.with(AT, self.1.drain()) } else { adjoints }
    }
}
