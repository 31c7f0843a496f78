//! Methods of `VecDeque`.

use alloc::collections::VecDeque;

use super::backs::{Loaded, Stored};
use super::declare::{answer, methods, view};
use crate::call::NoBack;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Payload, Ptr, Ring, Route, Router, Shadow, Tracked, cell, varies};
use crate::tangent::{Differentiable, ShadowOf};

/// Stores the `shadow` of an element that a queue has just got at `position`, which is one of its ends.
#[inline(always)]
fn store<S: Tracked, M: Mode>(tape: Tape<M>, (ring, shadow): (Ptr<Ring<S>>, S), position: usize) -> Stored<S, 1> {
    let mut router = Router::new(tape);
    let extended = ring.read().extended(&mut router, position == 0);
    ring.write(extended);
    extended.at(position).write(shadow);
    Stored { route: router.finish(), place: extended.at(position) }
}

/// Reads the shadow of `item`, which has just left one of the ends of a queue that now has `len` elements.
#[inline(always)]
fn take<T, S: Tracked>(
    item: Option<T>,
    ring: Ptr<Ring<S>>,
    is_first: bool,
    len: usize,
) -> (Option<T>, (Payload<S>, Loaded<S, true>)) {
    if item.is_none() {
        return (None, (Shadow::ZERO, Loaded { place: Ptr::ZERO, route: Route::NONE }));
    }
    let place = ring.read().at(if is_first { 0 } else { len });
    ring.update(|ring| *ring = ring.shortened(usize::from(is_first), len));
    (item, (Payload(place.read()), Loaded { place, route: Route::NONE }))
}

/// Moves `count` shadows from one end of a queue to the other.
fn rotate<S: Tracked, M: Mode>(tape: Tape<M>, ring: Ptr<Ring<S>>, count: usize, to_front: bool) -> ((), ((), Route)) {
    let mut router = Router::new(tape);
    for _ in (0..count).filter(|_| varies::<S>()) {
        let (len, longer) = (ring.read().len(), ring.read().extended(&mut router, to_front));
        let (from, to) = if to_front { (len, 0) } else { (0, len) };
        router.copy_one(longer.at(from), longer.at(to));
        ring.write(longer.shortened(usize::from(!to_front), len));
    }
    ((), ((), router.finish()))
}

#[inline(always)]
fn found<R, S: Tracked>(
    item: Option<R>,
    ring: Ptr<Ring<S>>,
    position: usize,
) -> (Option<R>, (Payload<Ptr<S>>, NoBack)) {
    let link = if item.is_some() { ring.read().at(position) } else { Ptr::ZERO };
    view(item, Payload(link))
}

macro_rules! views {
    ($takes:ident [$($mut:tt)?] $front:ident $back:ident $get:ident) => {
        methods! {
            impl [T: Differentiable] Inherent for VecDeque<T>, |_|

            $takes fn $front(queue: &'a $($mut)? VecDeque<T> => input) -> Option<&'a $($mut)? T>, NoBack {
                found(queue.$front(), input.shadow, 0)
            }
            $takes fn $back(queue: &'a $($mut)? VecDeque<T> => input) -> Option<&'a $($mut)? T>, NoBack {
                let last = queue.len().wrapping_sub(1);
                found(queue.$back(), input.shadow, last)
            }
            $takes fn $get(queue: &'a $($mut)? VecDeque<T> => input, index: usize) -> Option<&'a $($mut)? T>, NoBack {
                found(queue.$get(index), input.shadow, index)
            }
        }
    };
}
views!(ByRef [] front back get);
views!(ByMut [mut] front_mut back_mut get_mut);

methods! {
    impl [T: Differentiable] Inherent for VecDeque<T>, |tape|

    ByRef fn len(queue: &VecDeque<T> => _) -> usize, NoBack {
        answer(queue.len())
    }
    ByRef fn is_empty(queue: &VecDeque<T> => _) -> bool, NoBack {
        answer(queue.is_empty())
    }
    ByMut fn push_back(queue: &mut VecDeque<T> => input, value: T => values) -> (), Stored<ShadowOf<T, M>, 1> {
        let shadows = (input.or_constant(tape, &queue), values.or_constant(tape, &value));
        queue.push_back(value);
        ((), ((), store(tape, shadows, queue.len() - 1)))
    }
    ByMut fn push_front(queue: &mut VecDeque<T> => input, value: T => values) -> (), Stored<ShadowOf<T, M>, 1> {
        let shadows = (input.or_constant(tape, &queue), values.or_constant(tape, &value));
        queue.push_front(value);
        ((), ((), store(tape, shadows, 0)))
    }
    ByMut fn pop_back(queue: &mut VecDeque<T> => input) -> Option<T>, Loaded<ShadowOf<T, M>, true> {
        take(queue.pop_back(), input.shadow, false, queue.len())
    }
    ByMut fn pop_front(queue: &mut VecDeque<T> => input) -> Option<T>, Loaded<ShadowOf<T, M>, true> {
        take(queue.pop_front(), input.shadow, true, queue.len())
    }
    ByMut fn truncate(queue: &mut VecDeque<T> => input, len: usize) -> (), NoBack {
        queue.truncate(len);
        input.shadow.update(|ring| *ring = ring.shortened(0, queue.len()));
        answer(())
    }
    ByMut fn rotate_left(queue: &mut VecDeque<T> => input, count: usize) -> (), Route {
        queue.rotate_left(count);
        rotate(tape, input.shadow, count, false)
    }

    ByMut fn rotate_right(queue: &mut VecDeque<T> => input, count: usize) -> (), Route {
        queue.rotate_right(count);
        rotate(tape, input.shadow, count, true)
    }

    ByMut fn swap(queue: &mut VecDeque<T> => input, first: usize, second: usize) -> (), Route {
        queue.swap(first, second);
        let (ring, mut router) = (input.shadow.read(), Router::new(tape));
        let (first, second, spare) = (ring.at(first), ring.at(second), cell(tape, <ShadowOf<T, M>>::ZERO));
        if varies::<ShadowOf<T, M>>() && first.as_slice().address() != second.as_slice().address() {
            [(first, spare), (second, first), (spare, second)].into_iter().for_each(|(from, to)| router.copy_one(from, to));
        }
        ((), ((), router.finish()))
    }

    ByMut fn make_contiguous(queue: &'a mut VecDeque<T> => input) -> &'a mut [T], Route {
        let (mut router, mut items) = (Router::new(tape), Shadow::ZERO);
        if varies::<ShadowOf<T, M>>() {
            items = input.shadow.read().straightened(&mut router, queue.len());
            input.shadow.write(Ring::of(items));
        }
        (queue.make_contiguous(), (items, router.finish()))
    }

    ByMut fn clear(queue: &mut VecDeque<T> => input) -> (), NoBack {
        queue.clear();
        input.shadow.update(|ring| *ring = ring.shortened(0, 0));
        answer(())
    }
}
