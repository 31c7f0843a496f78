//! Conversions of real numbers and their containers: `as`, `From`, `Into`, `TryInto`, and those of num-traits.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::array::TryFromSliceError;
use core::marker::PhantomData;

use num_traits::{AsPrimitive, NumCast};

use super::backs::{Loaded, Passed, Stored};
use super::functions::{array_to_vec, boxed};
use super::slice_moves::to_vec;
use crate::call::{Back, CONVERT, Indivisible, Input, List, NoBack, Operands, Operator, Role, Swept, input, site};
use crate::flag::{No, Yes};
use crate::key::key;
use crate::memory::Tape;
use crate::scalar::cast;
use crate::scalar::mode::Mode;
use crate::shadow::{
    Buffer, DerivedShape, Leaf, Link, Nil, Payload, Ptr, Ring, Route, Router, Shadow, cast_leaf, cell, recast, varies,
};
use crate::tangent::{Differentiable, Floating, ShadowOf, Whole};

/// The rule, and the reverse half, of a conversion between reals. `OPTIONAL` ones return an `Option`.
#[derive(Clone, Copy)]
pub struct Precision<From, To, const OPTIONAL: bool>(PhantomData<(From, To)>);

impl<From: Floating, To: Floating, const OPTIONAL: bool> Indivisible for Precision<From, To, OPTIONAL> {}

impl<From: Floating, To: Floating, M: Mode, const OPTIONAL: bool> Back<M> for Precision<From, To, OPTIONAL> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let adjoint: Leaf<To, M> = if OPTIONAL { recast::<_, Payload<_>>(seed).0 } else { recast(seed) };
        Out::from_list((cast_leaf::<To, From, M>(adjoint), ()))
    }
}

macro_rules! between_reals {
    ($($optional:literal, $out:ty, $value:expr, $shadow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<From: Floating, To: Floating> Operator<CONVERT, Precision<From, To, $optional>, (), $out> for From {
            type Back<M: Mode, F0: Role, F1: Role> = Precision<From, To, $optional>;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                _: Tape<M>,
                (x, ()): (From, ()),
                (dx, _): Operands<From, (), M, F0, F1>,
            ) -> Swept<$out, M, Precision<From, To, $optional>> {
                ($value(cast::<From, To>(x)), ($shadow(cast_leaf::<From, To, M>(dx.shadow)), Precision(PhantomData)))
            }
        }
    )*};
}

between_reals! {
    false, To, core::convert::identity, core::convert::identity;
    true, Option<To>, Some, Payload;
}

/// The rule of num-traits' conversions from a real to an integer.
pub struct Truncation;

#[diagnostic::do_not_recommend]
impl<From: Floating, To: Whole + NumCast + Differentiable<ShadowShape = Nil>>
    Operator<CONVERT, Truncation, (), Option<To>> for From
{
    type Back<M: Mode, F0: Role, F1: Role> = NoBack;

    #[inline(always)]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        _: Tape<M>,
        (x, ()): (From, ()),
        _: Operands<From, (), M, F0, F1>,
    ) -> Swept<Option<To>, M, NoBack> {
        (<To as NumCast>::from(x.into_num_traits()), (Payload(Nil), NoBack))
    }
}

/// A cast to an integer type that the macro knows only by an alias.
#[diagnostic::do_not_recommend]
impl<From: Floating, To: Whole + Differentiable<ShadowShape = Nil> + 'static> Operator<CONVERT, Truncation, (), To>
    for From
where
    f64: AsPrimitive<To>,
{
    type Back<M: Mode, F0: Role, F1: Role> = NoBack;

    #[inline(always)]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        _: Tape<M>,
        (x, ()): (From, ()),
        _: Operands<From, (), M, F0, F1>,
    ) -> Swept<To, M, NoBack> {
        (cast::<From, f64>(x).as_(), (Nil, NoBack))
    }
}

/// Tells the conversions between containers apart from all others.
pub struct Containers;

macro_rules! between_containers {
    ($($key:literal [$($generics:tt)*] $from:ty => $to:ty, $back:ty =
        |$tape:pat_param, $value:ident, $shadow:ident| $body:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Operator<{ key($key) }, Containers, (), $to> for $from {
            type Back<M: Mode, F0: Role, F1: Role> = $back;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                $tape: Tape<M>,
                ($value, ()): (Self, ()),
                (Input { shadow: $shadow, .. }, _): Operands<Self, (), M, F0, F1>,
            ) -> Swept<$to, M, $back> {
                $body
            }
        }
    )*};
}

between_containers! {
    "from" [T: Differentiable + Clone] &'a [T] => Vec<T>, Route =
        |tape, slice, items| to_vec::Rule.sweep(site(), tape, (slice,), (input::<Yes, No, _, _>(items), ()));
    "from" [T: Differentiable, const N: usize] [T; N] => Vec<T>, Stored<[ShadowOf<T, M>; N], 0> =
        |tape, array, items| array_to_vec::Rule.sweep(site(), tape, (array,), (input::<Yes, No, _, _>(items), ()));
    "from" [T: Differentiable + Clone] &'a [T] => Box<[T]>, Route = |tape, slice, items| {
        let (vec, swept) = to_vec::Rule.sweep(site(), tape, (slice,), (input::<Yes, No, _, _>(items), ()));
        (vec.into(), swept)
    };
    "from" [T: Differentiable] T => Box<T>, Stored<ShadowOf<T, M>, 0> =
        |tape, value, shadow| boxed::Rule.sweep(site(), tape, (value,), (input::<Yes, No, _, _>(shadow), ()));

    "from" [T: Differentiable] Vec<T> => Box<[T]>, NoBack = |_, vec, buffer| (vec.into(), (buffer, NoBack));
    "from" [T: Differentiable] Box<[T]> => Vec<T>, NoBack = |_, boxed, buffer| (boxed.into(), (buffer, NoBack));
    "from" [T: Differentiable] Vec<T> => VecDeque<T>, NoBack = |_, vec, buffer| (vec.into(), (Ring::of(buffer.items), NoBack));
    "from" [T: Differentiable, const N: usize] [T; N] => VecDeque<T>, Stored<[ShadowOf<T, M>; N], 0> = |tape, array, items| {
        let place = cell(tape, items);
        (array.into(), (Ring::of(place.items()), Stored { route: Route::NONE, place }))
    };
    "from" [T: Differentiable] VecDeque<T> => Vec<T>, Route = |tape, queue, ring| {
        let (mut router, capacity) = (Router::new(tape), queue.len());
        let items = if varies::<ShadowOf<T, M>>() { ring.straightened(&mut router, capacity) } else { Shadow::ZERO };
        (queue.into(), (Buffer { items, capacity }, router.finish()))
    };
    "try_from" [T: Differentiable + Copy, const N: usize] &'a [T] => Result<[T; N], TryFromSliceError>,
        Loaded<[ShadowOf<T, M>; N], true> =
        |_, slice, items| {
            let place = if slice.len() == N { items.as_array() } else { Ptr::ZERO };
            let shadow = if slice.len() == N { place.read() } else { Shadow::ZERO };
            (slice.try_into(), (Payload(shadow), Loaded { place, route: Route::NONE }))
        };
    "try_from" [T: Differentiable, const N: usize] &'a [T] => Result<&'a [T; N], TryFromSliceError>, NoBack =
        |_, slice, items| (slice.try_into(),
            (Payload(if slice.len() == N { items.as_array() } else { Ptr::ZERO }), NoBack));
}

macro_rules! reflexive {
    ($([$($generics:tt)*] $ty:ty;)*) => {
        between_containers!($("from" [$($generics)*] $ty => $ty, Passed = |_, value, shadow| (value, (shadow, Passed));)*);
    };
}

reflexive! {
    [T: Differentiable<ShadowShape: DerivedShape>] T;
    [T: Differentiable] Option<T>;
    [T: Differentiable] Vec<T>;
    [T: Differentiable, const N: usize] [T; N];
    [A: Differentiable, B: Differentiable] (A, B);
    [A: Differentiable, B: Differentiable, C: Differentiable] (A, B, C);
}

/// The reverse half of a conversion between an array and a tuple, whose shadows are `From` and `To`.
#[derive(Clone, Copy)]
pub struct Regrouped<From, To>(PhantomData<(From, To)>);

impl<From: Shadow, To: Shadow> Indivisible for Regrouped<From, To> {}

impl<From: Shadow, To: Shadow + Into<From>, M: Mode> Back<M> for Regrouped<From, To> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        Out::from_list((recast::<Seed, To>(seed).into(), ()))
    }
}

macro_rules! tuples {
    ($($len:literal $tuple:ty;)*) => {$(
        tuples!([T; $len] => $tuple);
        tuples!($tuple => [T; $len]);
    )*};
    ($from:ty => $to:ty) => {
        between_containers! {
            "from" [T: Differentiable] $from => $to, Regrouped<ShadowOf<$from, M>, ShadowOf<$to, M>> =
                |_, value, shadow| (value.into(), (shadow.into(), Regrouped(PhantomData)));
        }
    };
}

tuples!(2 (T, T); 3 (T, T, T); 4 (T, T, T, T););
