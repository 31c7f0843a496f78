//! Methods of slices and arrays that ask about them or point into them.

use core::slice::SliceIndex;

use super::declare::{answer, methods, register, twin, view};
use crate::call::{Input, NoBack, Role, Site, Swept};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Index, Payload, Ptr, Shadow, Slice, Tracked};
use crate::tangent::{Differentiable, ShadowOf};

/// An optional view, whose `links` are computed only if it exists.
#[inline(always)]
fn found<R, S: Tracked>(result: Option<R>, links: impl FnOnce() -> S) -> (Option<R>, (Payload<S>, NoBack)) {
    let links = if result.is_some() { links() } else { S::ZERO };
    view(result, Payload(links))
}

#[inline(always)]
fn halves<S: Shadow>(items: Slice<S>, middle: usize) -> (Slice<S>, Slice<S>) {
    (items.part(0, middle), items.part(middle, items.len()))
}

#[inline(always)]
fn first_and_rest<S: Shadow>(items: Slice<S>) -> (Ptr<S>, Slice<S>) {
    (items.at(0), items.part(1, items.len()))
}

#[inline(always)]
fn last_and_rest<S: Shadow>(items: Slice<S>) -> (Ptr<S>, Slice<S>) {
    let end = items.len().wrapping_sub(1);
    (items.at(end), items.part(0, end))
}

methods! {
    impl [T: Differentiable] Inherent for [T], |_|

    ByRef fn len(slice: &[T] => _) -> usize, NoBack {
        answer(slice.len())
    }

    ByRef fn is_empty(slice: &[T] => _) -> bool, NoBack {
        answer(slice.is_empty())
    }

    ByRef fn contains(slice: &[T] => _, item: &T => _) -> bool, NoBack where [T: PartialEq] {
        answer(slice.contains(item))
    }

    ByRef fn starts_with(slice: &[T] => _, start: &[T] => _) -> bool, NoBack where [T: PartialEq] {
        answer(slice.starts_with(start))
    }

    ByRef fn ends_with(slice: &[T] => _, end: &[T] => _) -> bool, NoBack where [T: PartialEq] {
        answer(slice.ends_with(end))
    }

    ByRef fn is_sorted(slice: &[T] => _) -> bool, NoBack where [T: PartialOrd] {
        answer(slice.is_sorted())
    }
}

macro_rules! views {
    (
        $takes:ident [$($mut:tt)?]
        $first:ident $last:ident $get:ident $split_at:ident $split_first:ident $split_last:ident $flattened:ident
    ) => {
        methods! {
            impl [T: Differentiable] Inherent for [T], |_|

            $takes fn $first(slice: &'a $($mut)? [T] => input) -> Option<&'a $($mut)? T>, NoBack {
                found(slice.$first(), || input.shadow.at(0))
            }

            $takes fn $last(slice: &'a $($mut)? [T] => input) -> Option<&'a $($mut)? T>, NoBack {
                found(slice.$last(), || last_and_rest(input.shadow).0)
            }

            $takes fn $get[I: SliceIndex<[T]> + Clone](slice: &'a $($mut)? [T] => input, index: I)
                -> Option<&'a $($mut)? I::Output>, NoBack
            where [
                &'a $($mut)? I::Output: Differentiable,
                Slice<ShadowOf<T, M>>: Index<I, Out = ShadowOf<&'a $($mut)? I::Output, M>>,
            ] {
                found(slice.$get(index.clone()), || input.shadow.index(&index))
            }

            $takes fn $split_at(slice: &'a $($mut)? [T] => input, middle: usize)
                -> (&'a $($mut)? [T], &'a $($mut)? [T]), NoBack
            {
                view(slice.$split_at(middle), halves(input.shadow, middle))
            }

            $takes fn $split_first(slice: &'a $($mut)? [T] => input)
                -> Option<(&'a $($mut)? T, &'a $($mut)? [T])>, NoBack
            {
                found(slice.$split_first(), || first_and_rest(input.shadow))
            }

            $takes fn $split_last(slice: &'a $($mut)? [T] => input)
                -> Option<(&'a $($mut)? T, &'a $($mut)? [T])>, NoBack
            {
                found(slice.$split_last(), || last_and_rest(input.shadow))
            }
        }

        methods! {
            impl [T: Differentiable, const N: usize] Inherent for [[T; N]], |_|

            $takes fn $flattened(slice: &'a $($mut)? [[T; N]] => input) -> &'a $($mut)? [T], NoBack {
                view(slice.$flattened(), input.shadow.flattened())
            }
        }
    };
}

views!(ByRef [] first last get split_at split_first split_last as_flattened);
views!(ByMut [mut] first_mut last_mut get_mut split_at_mut split_first_mut split_last_mut as_flattened_mut);

methods! {
    impl [T: Differentiable, const N: usize] Inherent for [T; N], |_|

    ByRef fn each_ref(array: &'a [T; N] => input) -> [&'a T; N], NoBack {
        view(array.each_ref(), core::array::from_fn(|i| input.shadow.items().at(i)))
    }

    ByRef fn as_slice(array: &'a [T; N] => input) -> &'a [T], NoBack {
        view(array.as_slice(), input.shadow.items())
    }

    ByMut fn as_mut_slice(array: &'a mut [T; N] => input) -> &'a mut [T], NoBack {
        view(array.as_mut_slice(), input.shadow.items())
    }
}

/// Methods with the length of a chunk as a generic argument, which a call may or may not spell out.
macro_rules! chunks {
    ($($takes:ident [$($mut:tt)?] $name:ident -> $result:ty = |$slice:ident, $items:ident| $body:expr;)*) => {$(
        twin!($name);

        impl $name {
            /// Takes the call's generic argument.
            #[inline(always)]
            pub fn given1<const N: usize>(self, site: Site<()>) -> Site<[(); N]> {
                site.given()
            }

            /// The forward sweep.
            #[inline(always)]
            #[allow(clippy::type_complexity)]
            pub fn sweep<'a, T: Differentiable, const N: usize, M: Mode>(
                self,
                _: Site<[(); N]>,
                _: Tape<M>,
                ($slice,): (&'a $($mut)? [T],),
                (Input { shadow: $items, .. }, ()): (Input<impl Role, Slice<ShadowOf<T, M>>>, ()),
            ) -> Swept<$result, M, NoBack> {
                $body
            }
        }

        register!([T: Differentiable] [T], Inherent, $takes, $name = $name);
    )*};
}

chunks! {
    ByRef [] first_chunk -> Option<&'a [T; N]> =
        |slice, items| found(slice.first_chunk(), || items.part(0, N).as_array());
    ByRef [] last_chunk -> Option<&'a [T; N]> =
        |slice, items| found(slice.last_chunk(), || items.part(items.len().wrapping_sub(N), items.len()).as_array());
    ByRef [] as_chunks -> (&'a [[T; N]], &'a [T]) = |slice, items| view(slice.as_chunks(), items.chunked());
    ByMut [mut] as_chunks_mut -> (&'a mut [[T; N]], &'a mut [T]) =
        |slice, items| view(slice.as_chunks_mut(), items.chunked());
}
