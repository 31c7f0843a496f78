//! Iterators that are values, and whose items are there already. Their shadow is a slice with that of each item.

use alloc::vec::{self, Vec};
use core::marker::PhantomData;

use super::arithmetic::Operand;
use super::backs::Loaded;
use super::declare::{answer, functions, methods, view};
use super::shells::{Indexed, filling, shell};
use super::slopes::Slopes;
use crate::call::{Back, Indivisible, List, NoBack, Off, Site, Swept, Unchanged};
use crate::flag::{Flag, No, Yes};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Rule, rules};
use crate::shadow::{Leaf, Link, Payload, Ptr, Route, Shadow, Slice, Tracked, recast};
use crate::tangent::{Differentiable, Floating, Hold, ShadowOf};

/// Such an iterator.
pub trait Listed:
    ExactSizeIterator<Item: Differentiable>
    + Differentiable<ShadowShape = Slice<<Self::Item as Differentiable>::ShadowShape>>
{
}

/// Makes a type [`Listed`], from its `link_shadow`.
macro_rules! listed_items {
    ([$($generics:tt)*] $ty:ty, $item:ty, $($link:tt)*) => {
        $crate::__passes_through!([$($generics)*] $ty, $crate::shadow::Slice<<$item as $crate::Differentiable>::ShadowShape>, $($link)*);

        impl<$($generics)*> $crate::library::listed::Listed for $ty {}

        impl<$($generics)*> $crate::library::Mappable<{ $crate::library::mapping::MAP }> for $ty {
            type Items = $crate::library::InOrder<Self>;
            type Shell = $crate::library::listed::CollectedShell;
            fn open(self) -> (Self::Items, Self::Shell) {
                let shell = $crate::library::listed::CollectedShell(self.len());
                ($crate::library::InOrder::new(self), shell)
            }
        }
    };
}
pub(super) use listed_items;

/// The items of an iterator that a function returns, or that `map` has made of a `Listed` one.
#[derive(Clone)]
pub struct Collected<T>(vec::IntoIter<T>);

impl<T> Iterator for Collected<T> {
    type Item = T;
    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.next()
    }
    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> DoubleEndedIterator for Collected<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back()
    }
}

impl<T> ExactSizeIterator for Collected<T> {}

listed_items!([T: Differentiable] Collected<T>, T, |this, shadow, linker| linker.relink(this.0.as_slice(), *shadow, Hold::Owned));

/// A [`Collected`] of this length without its items.
pub struct CollectedShell(pub(super) usize);

shell!([] CollectedShell, Indexed, vector |shell| shell.0);
shell!([T] CollectedShell, of T => Collected<T> = |_, slots| collected(slots.into_iter().map(filling).collect()));

/// An iterator over `items`.
#[inline]
pub fn collected<T>(items: Vec<T>) -> Collected<T> {
    Collected(items.into_iter())
}

/// What stands for `items` as the result of a function.
#[inline]
pub fn listed<I: Iterator>(items: I) -> Collected<I::Item> {
    collected(items.collect())
}

functions! {
    impl [T: Differentiable] |_, _|

    fn collected(items: Vec<T> => input) -> Collected<T>, NoBack {
        view(collected(items), input.shadow.items)
    }
}

/// What a `map` has given, whose closure may have effects.
pub struct Mapped<'a, T>(pub &'a T);

/// Holds for no type.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot tell here that this is an iterator, and would call its closure too early",
    note = "call `.into_iter()` before `map`"
)]
pub trait MapsAtOnce {}

impl<T> Mapped<'_, Collected<T>> {
    /// Does not compile.
    pub fn settle(self)
    where
        T: MapsAtOnce,
    {
    }
}

impl<T> Unchanged for Mapped<'_, T> {}

type Step<R, T, M> = (Slopes<R, 2, T, M, (Yes, No), (Yes, No), Off>, Ptr<Leaf<T, M>>);

/// The reverse half of a sum or a product, which has left so many steps on the stack.
#[derive(Clone, Copy)]
pub struct Folded<R, T>(usize, PhantomData<(R, T)>);

impl<R: Copy, T: Copy> Indivisible for Folded<R, T> {}

impl<R: Rule<2>, T: Floating, M: Mode> Back<M> for Folded<R, T> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        (0..self.0).fold(recast(seed), |adjoint, _| {
            let (slopes, place): Step<R, T, M> = tape.pop();
            let [earlier, item, _] = slopes.pull(adjoint);
            place.accumulate(item);
            earlier
        });
        Out::ZEROS
    }
}

pub(super) fn fold<R: Rule<2>, L: Listed<Item: Operand<B, Real = T>>, B: Flag, T: Floating, M: Mode>(
    (tape, rule, start): (Tape<M>, R, T),
    items: L,
    shadows: Slice<ShadowOf<L::Item, M>>,
) -> Swept<T, M, Folded<R, T>> {
    let (count, mut total) = (items.len(), (start, Leaf::ZERO));
    for (position, item) in items.enumerate() {
        let (leaf, referent) = L::Item::leaf::<M>(shadows.at(position).read());
        let (value, (shadow, slopes)) = Slopes::sweep(tape, rule, [total.0, item.value()], [total.1, leaf]);
        tape.push::<Step<R, T, M>>((slopes, B::kept(referent).unwrap_or(shadows.at(position).cast())));
        total = (value, shadow);
    }
    (total.0, (total.1, Folded(count, PhantomData)))
}

methods! {
    impl [L: Listed] FromStd for L, |tape|

    ByValue fn sum[B: Flag, T: Floating](items: L => input) -> T, Folded<rules::add, T> where [L::Item: Operand<B, Real = T>] {
        fold((tape, rules::add, T::NEUTRAL), items, input.shadow)
    }
    ByValue fn product[B: Flag, T: Floating](items: L => input) -> T, Folded<rules::mul, T> where [L::Item: Operand<B, Real = T>] {
        fold((tape, rules::mul, T::one()), items, input.shadow)
    }
    ByRef fn len(items: &L => _) -> usize, NoBack {
        answer(items.len())
    }
    ByMut fn next(items: &mut L => input) -> Option<L::Item>, Loaded<ShadowOf<L::Item, M>, true> {
        take(items.next(), input.shadow, true)
    }

    ByMut fn next_back(items: &mut L => input) -> Option<L::Item>, Loaded<ShadowOf<L::Item, M>, true>
    where [L: DoubleEndedIterator] {
        take(items.next_back(), input.shadow, false)
    }
}

/// Reads the shadow of `item`, which was at one end of an iterator with these `shadows`.
fn take<T, S: Tracked>(
    item: Option<T>,
    shadows: Ptr<Slice<S>>,
    is_first: bool,
) -> (Option<T>, (Payload<S>, Loaded<S, true>)) {
    if item.is_none() {
        return (None, (Shadow::ZERO, Loaded { place: Ptr::ZERO, route: Route::NONE }));
    }
    let (all, skipped) = (shadows.read(), usize::from(is_first));
    let place = all.at(if is_first { 0 } else { all.len() - 1 });
    shadows.write(all.part(skipped, all.len() - 1 + skipped));
    (item, (Payload(place.read()), Loaded { place, route: Route::NONE }))
}

macro_rules! totals {
    ($($name:ident),*) => {$(
        impl $name {
            /// Takes the call's generic argument, which its result confirms.
            #[inline(always)]
            #[allow(clippy::extra_unused_type_parameters)]
            pub fn given1<T>(self, site: Site<()>) -> Site<()> {
                site
            }
        }
    )*};
}

totals!(sum, product);
