//! Methods of slices that reorder, overwrite or copy their elements.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::iter::repeat_n;
use core::ops::RangeBounds;

use super::backs::{Spread, Swapped};
use super::clone::{clone_each, collect, spread};
use super::declare::{methods, register};
use super::faithful::confirm;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Elements, Ptr, Route, Router, Slice, bounded};
use crate::tangent::{Differentiable, Digest, Linker, ShadowOf};

/// The end of a rule without a result, whose effect on the shadows is `moves`.
#[inline(always)]
fn routed<M: Mode>(tape: Tape<M>, moves: impl FnOnce(&mut Router<M>)) -> ((), ((), Route)) {
    let mut router = Router::new(tape);
    moves(&mut router);
    ((), ((), router.finish()))
}

methods! {
    impl [T: Differentiable] Inherent for [T], |tape|

    ByMut fn swap(slice: &mut [T] => input, a: usize, b: usize) -> (), Swapped<ShadowOf<T, M>> {
        slice.swap(a, b);
        let (a, b) = (input.shadow.at(a), input.shadow.at(b));
        a.swap(b);
        ((), ((), Swapped(a, b)))
    }

    ByMut fn reverse(slice: &mut [T] => input) -> (), Route {
        slice.reverse();
        routed(tape, |router| router.reverse(input.shadow))
    }

    ByMut fn rotate_left(slice: &mut [T] => input, count: usize) -> (), Route {
        slice.rotate_left(count);
        routed(tape, |router| router.rotate(input.shadow, count))
    }

    ByMut fn rotate_right(slice: &mut [T] => input, count: usize) -> (), Route {
        slice.rotate_right(count);
        routed(tape, |router| router.rotate(input.shadow, slice.len() - count))
    }

    ByMut fn swap_with_slice(slice: &mut [T] => input, other: &mut [T] => others) -> (), Route {
        let (a, b) = (input.or_constant(tape, &slice), others.or_constant(tape, &other));
        slice.swap_with_slice(other);
        routed(tape, |router| router.swap(a, b))
    }

    ByMut fn fill(slice: &mut [T] => input, value: T => values) -> (), Spread<ShadowOf<T, M>, 1> where [T: Clone] {
        let (items, shadow) = (input.or_constant(tape, &slice), values.or_constant(tape, &value));
        let digest = Digest::of(&value);
        slice.fill(value);
        ((), ((), spread(Linker::copying(tape), (digest, slice), shadow, items)))
    }

    ByMut fn copy_from_slice(slice: &mut [T] => input, source: &[T] => sources) -> (), Route where [T: Copy] {
        let (to, from) = (input.or_constant(tape, &slice), sources.or_constant(tape, &source));
        slice.copy_from_slice(source);
        routed(tape, |router| router.copy(from, to))
    }

    ByMut fn clone_from_slice(slice: &mut [T] => input, source: &[T] => sources) -> (), Route where [T: Clone] {
        let (to, from) = (input.or_constant(tape, &slice), sources.or_constant(tape, &source));
        slice.clone_from_slice(source);
        let mut linker = Linker::copying(tape);
        clone_each(&mut linker, (source, slice), from, to);
        ((), ((), linker.router.finish()))
    }

    ByMut fn copy_within[R: RangeBounds<usize>](slice: &mut [T] => input, source: R, to: usize) -> (), Route
    where [T: Copy] {
        // The ends are asked for once, so that the values and the shadows cannot be given different ones.
        let ends = (source.start_bound().cloned(), source.end_bound().cloned());
        slice.copy_within(ends, to);
        let source = bounded(&ends, slice.len());
        routed(tape, |router| {
            let from = input.shadow.part(source.start, source.end);
            let from = if source.start.abs_diff(to) < source.len() { router.snapshot(from) } else { from };
            router.copy(from, input.shadow.part(to, to + source.len()));
        })
    }

    ByRef fn to_vec(slice: &[T] => input) -> Vec<T>, Route where [T: Clone] {
        let copies = slice.to_vec();
        confirm(Digest::of(slice), &copies[..]);
        let swept = collect(tape, &copies, [input.shadow]);
        (copies, swept)
    }

    ByRef fn repeat(slice: &[T] => input, count: usize) -> Vec<T>, Route where [T: Copy] {
        let copies = slice.repeat(count);
        let swept = collect(tape, &copies, repeat_n(input.shadow, count));
        (copies, swept)
    }
}

register!([T: Differentiable + Clone] [T], FromStd, ByRef, to_owned = to_vec);

/// An element of a slice that `concat` applies to.
pub trait Run: Differentiable + Borrow<[Self::Item]> {
    type Item: Differentiable + Clone;
    fn items<M: Mode>(place: Ptr<ShadowOf<Self, M>>) -> Slice<ShadowOf<Self::Item, M>>;
}

macro_rules! runs {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T: Differentiable + Clone, $($generics)*> Run for $ty {
            type Item = T;

            #[inline(always)]
            fn items<M: Mode>(place: Ptr<ShadowOf<Self, M>>) -> Slice<ShadowOf<T, M>> {
                place.elements()
            }
        }
    )*};
}

runs!([] Vec<T>, [] &[T], [] &mut [T], [const N: usize] [T; N]);

methods! {
    impl [V: Run] Inherent for [V], |tape|

    ByRef fn concat(runs: &[V] => input) -> Vec<V::Item>, Route {
        let copies: Vec<V::Item> = runs.concat::<V::Item>();
        runs.iter().flat_map(V::borrow).zip(&copies).for_each(|(original, copy)| confirm(Digest::of(original), copy));
        let swept = collect(tape, &copies, (0..runs.len()).map(|i| V::items::<M>(input.shadow.at(i))));
        (copies, swept)
    }
}
