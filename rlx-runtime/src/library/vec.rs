//! Methods of `Vec`.
//!
//! A vector that shrinks keeps its shadow's memory. Reusing a slot is a write like any other, whose reverse drains it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::backs::{Loaded, Spread, Stored};
use super::clone::{clone_each, spread};
use super::declare::{answer, methods, view};
use crate::call::{Input, NoBack, Role};
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Buffer, Link, Payload, Ptr, Route, Router, Shadow, Slice, Tracked, cell, varies};
use crate::tangent::{Differentiable, Digest, Linker, ShadowOf, constant_shadow};

/// A shadow approaches its vector's capacity by this factor, so little is copied, and little is reserved in vain.
const GROWTH: usize = 8;

/// The least room for which it is worth saving a step of that growth.
const SMALLEST_BYTES: usize = 128;

/// Gives the shadow at `place` the length of `vec`, and returns its elements. New ones are left to be written.
#[inline(always)]
fn set_len<T, S: Tracked, M: Mode>(router: &mut Router<M>, place: Ptr<Buffer<S>>, vec: &Vec<T>) -> Slice<S> {
    if varies::<S>() && vec.len() > place.read().capacity {
        // A copy keeps the router in registers.
        let mut moves = Router::new(router.tape);
        place.write(grown(&mut moves, place.read(), vec.len(), vec.capacity()));
        router.follow(moves);
    }
    shorten(place, vec.len());
    place.read().items
}

#[cold]
fn grown<S: Tracked, M: Mode>(router: &mut Router<M>, buffer: Buffer<S>, needed: usize, reserved: usize) -> Buffer<S> {
    let (least, mut capacity) = (needed.max(SMALLEST_BYTES / size_of::<S>().max(1)), reserved);
    while capacity / GROWTH >= least {
        capacity /= GROWTH;
    }
    let capacity = capacity.max(2 * buffer.capacity);
    let items = Slice::zeroed(router.tape, capacity);
    router.copy(buffer.items, items.part(0, buffer.items.len()));
    Buffer { items, capacity }
}

/// Stores the `shadow` of the element that `vec` has just got.
#[inline(always)]
pub(super) fn store_last<T, S: Tracked, M: Mode>(
    tape: Tape<M>,
    (buffer, shadow): (Ptr<Buffer<S>>, S),
    vec: &Vec<T>,
) -> Stored<S, 1> {
    let mut router = Router::new(tape);
    let place = set_len(&mut router, buffer, vec).at(vec.len() - 1);
    place.write(shadow);
    Stored { route: router.finish(), place }
}

/// Stores the shadows of the elements that have just been moved to the end of `vec`, after `kept` others.
#[inline(always)]
pub(crate) fn extend_shadow<T, S: Tracked, M: Mode>(
    router: &mut Router<M>,
    buffer: Ptr<Buffer<S>>,
    vec: &Vec<T>,
    kept: usize,
    added: Slice<S>,
) {
    let end = set_len(router, buffer, vec).part(kept, vec.len());
    router.copy(added, end);
}

#[inline(always)]
fn is_active<F: Role, S>(_: Input<F, S>) -> bool {
    F::Active::ON
}

/// [`set_len`] for a length that is no greater than before.
#[inline(always)]
pub(super) fn shorten<S: Tracked>(place: Ptr<Buffer<S>>, len: usize) {
    place.update(|buffer| buffer.items = buffer.items.part(0, len));
}

/// Reads the element at `index` of a vector that now has `len` elements, and lets `close` fill the gap.
#[inline(always)]
fn take_out<S: Tracked, M: Mode>(
    tape: Tape<M>,
    vec: Ptr<Buffer<S>>,
    (index, len): (usize, usize),
    close: impl FnOnce(&mut Router<M>, Slice<S>),
) -> (S, Loaded<S, false>) {
    let (items, mut router) = (vec.read().items, Router::new(tape));
    let place = items.at(index);
    let shadow = place.read();
    close(&mut router, items);
    shorten(vec, len);
    (shadow, Loaded { place, route: router.finish() })
}

methods! {
    impl [T: Differentiable] Inherent for Vec<T>, |tape|

    ByRef fn len(vec: &Vec<T> => _) -> usize, NoBack {
        answer(vec.len())
    }

    ByRef fn is_empty(vec: &Vec<T> => _) -> bool, NoBack {
        answer(vec.is_empty())
    }

    ByRef fn capacity(vec: &Vec<T> => _) -> usize, NoBack {
        answer(vec.capacity())
    }

    ByMut fn reserve(vec: &mut Vec<T> => _, additional: usize) -> (), NoBack {
        vec.reserve(additional);
        answer(())
    }

    ByMut fn shrink_to_fit(vec: &mut Vec<T> => _) -> (), NoBack {
        vec.shrink_to_fit();
        answer(())
    }

    ByRef fn as_slice(vec: &'a Vec<T> => input) -> &'a [T], NoBack {
        view(vec.as_slice(), input.shadow.read().items)
    }

    ByMut fn as_mut_slice(vec: &'a mut Vec<T> => input) -> &'a mut [T], NoBack {
        view(vec.as_mut_slice(), input.shadow.read().items)
    }

    ByValue fn into_boxed_slice(vec: Vec<T> => input) -> Box<[T]>, NoBack {
        view(vec.into_boxed_slice(), input.shadow)
    }

    ByMut fn push(vec: &mut Vec<T> => input, value: T => values) -> (), Stored<ShadowOf<T, M>, 1> {
        let shadows = (input.or_constant(tape, &vec), values.or_constant(tape, &value));
        vec.push(value);
        ((), ((), store_last(tape, shadows, vec)))
    }

    ByMut fn insert(vec: &mut Vec<T> => input, index: usize, value: T => values) -> (), Stored<ShadowOf<T, M>, 2> {
        let (buffer, shadow) = (input.or_constant(tape, &vec), values.or_constant(tape, &value));
        vec.insert(index, value);
        let mut router = Router::new(tape);
        let tail = set_len(&mut router, buffer, vec).part(index, vec.len());
        router.rotate(tail, tail.len() - 1);
        tail.at(0).write(shadow);
        ((), ((), Stored { route: router.finish(), place: tail.at(0) }))
    }

    ByMut fn pop(vec: &mut Vec<T> => input) -> Option<T>, Loaded<ShadowOf<T, M>, true> {
        let Some(last) = vec.pop() else {
            return (None, (Shadow::ZERO, Loaded { place: Ptr::ZERO, route: Route::NONE }));
        };
        let (shadow, Loaded { place, route }) = take_out(tape, input.shadow, (vec.len(), vec.len()), |_, _| {});
        (Some(last), (Payload(shadow), Loaded { place, route }))
    }

    ByMut fn remove(vec: &mut Vec<T> => input, index: usize) -> T, Loaded<ShadowOf<T, M>, false> {
        let (removed, len) = (vec.remove(index), vec.len());
        let swept = take_out(tape, input.shadow, (index, len), |router, items| {
            router.rotate(items.part(index, len + 1), 1);
        });
        (removed, swept)
    }

    ByMut fn swap_remove(vec: &mut Vec<T> => input, index: usize) -> T, Loaded<ShadowOf<T, M>, false> {
        let (removed, len) = (vec.swap_remove(index), vec.len());
        let swept = take_out(tape, input.shadow, (index, len), |router, items| {
            if index != len {
                router.copy_one(items.at(len), items.at(index));
            }
        });
        (removed, swept)
    }

    ByMut fn truncate(vec: &mut Vec<T> => input, len: usize) -> (), NoBack {
        vec.truncate(len);
        shorten(input.shadow, vec.len());
        answer(())
    }

    ByMut fn clear(vec: &mut Vec<T> => input) -> (), NoBack {
        vec.clear();
        shorten(input.shadow, 0);
        answer(())
    }

    ByMut fn resize(vec: &mut Vec<T> => input, len: usize, value: T => values) -> (), Spread<ShadowOf<T, M>, 2>
    where [T: Clone] {
        let (buffer, shadow) = (input.or_constant(tape, &vec), values.or_constant(tape, &value));
        let (kept, digest) = (vec.len().min(len), Digest::of(&value));
        vec.resize(len, value);
        let mut linker = Linker::copying(tape);
        let added = set_len(&mut linker.router, buffer, vec).part(kept, len);
        ((), ((), spread(linker, (digest, &vec[kept..]), shadow, added)))
    }

    ByMut fn extend_from_slice(vec: &mut Vec<T> => input, source: &[T] => sources) -> (), Route where [T: Clone] {
        let (buffer, from, kept) = (input.or_constant(tape, &vec), sources.or_constant(tape, &source), vec.len());
        vec.extend_from_slice(source);
        let mut linker = Linker::copying(tape);
        let added = set_len(&mut linker.router, buffer, vec).part(kept, vec.len());
        clone_each(&mut linker, (source, &vec[kept..]), from, added);
        ((), ((), linker.router.finish()))
    }

    ByMut fn append(vec: &mut Vec<T> => input, other: &mut Vec<T> => others) -> (), Route {
        // No derivative is written through `other`, so it may be a constant.
        let source = if is_active(others) { others.shadow } else { cell(tape, constant_shadow(tape, &*other)) };
        let (buffer, kept) = (input.or_constant(tape, &vec), vec.len());
        vec.append(other);
        let mut router = Router::new(tape);
        extend_shadow(&mut router, buffer, vec, kept, source.read().items);
        shorten(source, 0);
        ((), ((), router.finish()))
    }

    ByMut fn split_off(vec: &mut Vec<T> => input, at: usize) -> Vec<T>, Route {
        let (tail, mut router) = (vec.split_off(at), Router::new(tape));
        let items = router.snapshot(input.shadow.read().items.part(at, at + tail.len()));
        shorten(input.shadow, at);
        (tail, (Buffer { items, capacity: items.len() }, router.finish()))
    }
}
