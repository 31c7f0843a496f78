//! Rules for std's functions and macros, and for the steps that lowered methods end in.
//!
//! Each name is both the type of a rule and the plain function that runs when no argument is active.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem;
pub use core::mem::{drop, replace, swap, take};

pub use super::as_slice::as_slice;
use super::backs::{Gathered, Repeated, Replaced, Spread, Stored, Swapped};
use super::clone::spread;
pub use super::closures::{expected, stored};
use super::declare::{answer, functions};
pub use super::lazy::{batch, drained};
pub use super::listed::{collected, listed};
pub use super::maps::{occupant, occupied, of_std};
pub use super::supply::{deferred, pulled, supplied};
use super::vec::{shorten, store_last};
use super::{Closed, Closes, Indexed, Parts};
use crate::call::NoBack;
use crate::flag::Flag;
use crate::shadow::{Boxed, Buffer, Link, Payload, Route, Router, Shadow, Slice, cell};
use crate::tangent::{Differentiable, Digest, Linker, ShadowOf, constant_shadow, fresh_shadow};

/// `Box::new(value)`.
#[inline(always)]
pub fn boxed<T>(value: T) -> Box<T> {
    Box::new(value)
}

/// `vec![value; len]`.
#[inline(always)]
pub fn repeat_vec<T: Clone>(value: T, len: usize) -> Vec<T> {
    vec![value; len]
}

/// `[value; N]`.
#[inline(always)]
pub fn repeat_array<T: Copy, const N: usize>(value: T) -> [T; N] {
    [value; N]
}

/// `vec![a, b, c]`, from `[a, b, c]`.
#[inline(always)]
pub fn array_to_vec<T, const N: usize>(array: [T; N]) -> Vec<T> {
    Vec::from(array)
}

/// `vec.push(value)`, for `collect`.
#[inline(always)]
pub fn push<T>(vec: &mut Vec<T>, value: T) {
    vec.push(value);
}

/// Announces that `collect` is about to push `_len` elements, whose shadows it stores by position.
#[inline(always)]
pub fn announce<T>(_vec: &mut Vec<T>, _len: usize) {}

/// Reorders `slice` so that element `i` is the one that was at `order[i]`. Panics unless `order` is a permutation.
pub fn permute<T>(slice: &mut [T], order: &[usize]) {
    assert_eq!(slice.len(), order.len(), "the order must have one position for each element");
    let mut placed = vec![false; order.len()];
    for start in 0..order.len() {
        if mem::replace(&mut placed[start], true) {
            continue;
        }
        let mut at = start;
        while order[at] != start {
            assert!(!mem::replace(&mut placed[order[at]], true), "the order must be a permutation");
            slice.swap(at, order[at]);
            at = order[at];
        }
    }
}

/// Removes each element whose entry in `kept` is false.
pub fn keep<T>(vec: &mut Vec<T>, kept: &[bool]) {
    assert_eq!(vec.len(), kept.len(), "there must be one decision for each element");
    let mut kept = kept.iter();
    vec.retain(|_| kept.next() == Some(&true));
}

/// The container that `shell` stands for, with the elements in `slots`.
#[inline(always)]
pub fn filled<T, K: Closes<T>>(slots: K::Slots<T>, shell: K) -> K::Whole {
    shell.close(slots)
}

/// Stands for a closure or function pointer, which has no rule.
pub use crate::call::Missing as opaque;

functions! {
    impl [T: Differentiable] |site, tape|

    fn swap(a: &mut T => first, b: &mut T => second) -> (), Swapped<ShadowOf<T, M>> {
        site.expect(&mem::swap::<T>);
        let (first, second) = (first.or_constant(tape, &a), second.or_constant(tape, &b));
        mem::swap(a, b);
        first.swap(second);
        ((), ((), Swapped(first, second)))
    }

    fn replace(target: &mut T => input, value: T => values) -> T, Replaced<ShadowOf<T, M>, false> {
        site.expect(&mem::replace::<T>);
        let (place, new) = (input.or_constant(tape, &target), values.or_constant(tape, &value));
        let (old, shadow) = (mem::replace(target, value), place.read());
        place.write(new);
        (old, (shadow, Replaced(place)))
    }

    fn take(target: &mut T => input) -> T, Replaced<ShadowOf<T, M>, false> where [T: Default] {
        site.expect(&mem::take::<T>);
        let (old, shadow) = (mem::take(target), input.shadow.read());
        input.shadow.write(constant_shadow::<T, M>(tape, target));
        (old, (shadow, Replaced(input.shadow)))
    }

    fn announce(vec: &mut Vec<T> => input, len: usize) -> (), NoBack {
        input.shadow.write(Buffer { items: Slice::zeroed(tape, len), capacity: len });
        answer(())
    }

    fn push(vec: &mut Vec<T> => input, value: T => values) -> (), Stored<ShadowOf<T, M>, 1> {
        let shadows = (input.or_constant(tape, &vec), values.or_constant(tape, &value));
        vec.push(value);
        ((), ((), store_last(tape, shadows, vec)))
    }

    fn drop(value: T => _) -> (), NoBack {
        site.expect(&mem::drop::<T>);
        mem::drop(value);
        answer(())
    }

    fn boxed(value: T => input) -> Box<T>, Stored<ShadowOf<T, M>, 0> {
        let place = cell(tape, input.shadow);
        (boxed(value), (Boxed(place), Stored { route: Route::NONE, place }))
    }

    fn repeat_vec(value: T => input, len: usize) -> Vec<T>, Spread<ShadowOf<T, M>, 0> where [T: Clone] {
        let (digest, copies, items) = (Digest::of(&value), repeat_vec(value, len), Slice::zeroed(tape, len));
        let back = spread(Linker::copying(tape), (digest, &copies), input.shadow, items);
        (copies, (Buffer { items, capacity: len }, back))
    }

    // A `Copy` type owns no memory, so the copies can share its links.
    fn repeat_array[const N: usize](value: T => input) -> [T; N], Repeated<ShadowOf<T, M>, N> where [T: Copy] {
        ([value; N], ([input.shadow; N], Repeated(PhantomData)))
    }

    fn array_to_vec[const N: usize](array: [T; N] => input) -> Vec<T>, Stored<[ShadowOf<T, M>; N], 0> {
        let place = cell(tape, input.shadow);
        (array_to_vec(array), (Buffer { items: place.items(), capacity: N }, Stored { route: Route::NONE, place }))
    }

    fn filled[K: Closes<T>](slots: K::Slots<T> => input, shell: K)
        -> K::Whole, Closed<ShadowOf<T, M>, ShadowOf<K::Slots<T>, M>, ShadowOf<K::Whole, M>, K::Layout>
    where [
        K::Slots<T>: Differentiable,
        K::Whole: Differentiable,
        ShadowOf<K::Slots<T>, M>: Parts<Payload<ShadowOf<T, M>>, Indexed>,
        ShadowOf<K::Whole, M>: Parts<ShadowOf<T, M>, K::Layout>,
    ] {
        let (count, whole) = (slots.as_ref().len(), filled::<T, K>(slots, shell));
        let room = if <ShadowOf<K::Whole, M> as Shadow>::Indirect::ON { fresh_shadow(tape, &whole) } else { Shadow::ZERO };
        (whole, Closed::sweep(input.shadow, room, count))
    }

    fn permute(slice: &mut [T] => input, order: &[usize]) -> (), Gathered<ShadowOf<T, M>> {
        permute(slice, order);
        let mut router = Router::new(tape);
        let before = router.snapshot(input.shadow);
        ((), ((), Gathered::new(tape, router.finish(), (before, input.shadow), order.iter().copied())))
    }

    fn keep(vec: &mut Vec<T> => input, kept: &[bool]) -> (), Gathered<ShadowOf<T, M>> {
        keep(vec, kept);
        let items = input.shadow.read().items;
        shorten(input.shadow, vec.len());
        ((), ((), Gathered::new(tape, Route::NONE, (items, items), (0..kept.len()).filter(|&i| kept[i]))))
    }
}
