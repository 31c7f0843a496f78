//! Cloning: a shallow copy of the shadow, and then new memory for whatever the clone owns.

use alloc::borrow::ToOwned;

use super::backs::{Loaded, Spread};
use super::declare::methods;
use super::faithful::confirm;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Buffer, Link, Ptr, Route, Slice};
use crate::tangent::{Differentiable, Digest, Linker, ShadowOf};

/// The shadow of `copy`, which was cloned from the value at `place`.
#[inline(always)]
pub(super) fn clone_of<T: Differentiable + Clone, M: Mode, const WRAPPED: bool>(
    tape: Tape<M>,
    (original, copy): (Digest, &T),
    place: Ptr<ShadowOf<T, M>>,
) -> (ShadowOf<T, M>, Loaded<ShadowOf<T, M>, WRAPPED>) {
    confirm(original, copy);
    let (mut shadow, mut linker) = (place.read(), Linker::copying(tape));
    copy.link_shadow(&mut shadow, &mut linker);
    (shadow, Loaded { place, route: linker.router.finish() })
}

/// Writes to `to` the shadows of `copies`, which were cloned from the values at `from`.
#[inline]
pub(super) fn clone_each<T: Differentiable + Clone, M: Mode>(
    linker: &mut Linker<M>,
    (originals, copies): (&[T], &[T]),
    from: Slice<ShadowOf<T, M>>,
    to: Slice<ShadowOf<T, M>>,
) {
    confirm(Digest::of(originals), copies);
    linker.router.copy(from, to);
    linker.link_each(copies, to);
}

/// Writes to `to` the shadows of `copies`, which were all cloned from an argument with the shadow `original`.
#[inline(always)]
pub(super) fn spread<T: Differentiable + Clone, M: Mode, const AT: usize>(
    mut linker: Linker<M>,
    (digest, copies): (Digest, &[T]),
    original: ShadowOf<T, M>,
    to: Slice<ShadowOf<T, M>>,
) -> Spread<ShadowOf<T, M>, AT> {
    copies.iter().for_each(|copy| confirm(digest, copy));
    let cell = crate::shadow::cell(linker.router.tape, original);
    linker.router.repeat(cell, to);
    linker.link_each(copies, to);
    Spread { cell, route: linker.router.finish() }
}

/// The shadow of a new vector of `copies`, which were cloned from the `runs`, one after the other.
#[inline]
pub(super) fn collect<T: Differentiable, M: Mode>(
    tape: Tape<M>,
    copies: &[T],
    runs: impl IntoIterator<Item = Slice<ShadowOf<T, M>>>,
) -> (Buffer<ShadowOf<T, M>>, Route) {
    let (items, mut linker, mut start) = (Slice::zeroed(tape, copies.len()), Linker::copying(tape), 0);
    // Repeating an empty slice makes any number of runs.
    for run in runs.into_iter().take_while(|_| !copies.is_empty()) {
        linker.router.copy(run, items.part(start, start + run.len()));
        start += run.len();
    }
    linker.link_each(copies, items);
    (Buffer { items, capacity: copies.len() }, linker.router.finish())
}

methods! {
    impl [T: Differentiable + Clone] FromStd for T, |tape|

    ByRef fn clone(value: &T => input) -> T, Loaded<ShadowOf<T, M>, false> {
        let copy = value.clone();
        let swept = clone_of(tape, (Digest::of(value), &copy), input.shadow);
        (copy, swept)
    }

    ByRef fn to_owned(value: &T => input) -> T, Loaded<ShadowOf<T, M>, false> {
        let copy = value.to_owned();
        let swept = clone_of(tape, (Digest::of(value), &copy), input.shadow);
        (copy, swept)
    }
}
