//! The axes of operands and results. Each is a shell, which knows the container that it stands for.

use core::mem::offset_of;

use crate::library::{ArrayShell, Parts, VecShell, filling, shell};
use crate::shadow::{Ptr, Tracked};

/// An axis that a value lacks. It holds its one element without a container.
#[derive(Clone, Copy)]
pub struct Absent;

/// A tuple without its elements.
#[derive(Clone, Copy)]
pub struct TupleShell<const N: usize>;

shell!([] Absent, Absent, array 1);
shell!([T] Absent, of T => T = |_, [slot]| filling(slot));
shell!([const N: usize] TupleShell<N>, TupleShell<0>, array N);

impl<S: Tracked> Parts<S, Absent> for S {
    #[inline(always)]
    fn part(place: Ptr<S>, _: usize) -> Ptr<S> {
        place
    }
}

macro_rules! same {
    ($_:ident $ty:ty) => {
        $ty
    };
}

macro_rules! tuples {
    () => {};
    ($($position:tt $part:ident)+) => {
        shell!([T] TupleShell<{ [$($position),+].len() }>, of T => ($(same!($part T),)+) = |_, slots| slots.map(filling).into());

        impl<S: Tracked> Parts<S, TupleShell<0>> for ($(same!($part S),)+) {
            #[inline(always)]
            fn part(place: Ptr<Self>, position: usize) -> Ptr<S> {
                place.project([$(offset_of!(Self, $position)),+][position], |tuple| &tuple.0)
            }
        }
    };
}

crate::for_each_tuple!(tuples);

/// An axis that two operands can share.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` cannot combine operands of different lengths",
    label = "`{Self}` meets `{Other}`",
    note = "tuples and arrays must have the same length; an operand with fewer axes is aligned with the last ones"
)]
pub trait Meets<Other> {
    /// The axis of the result.
    type Both;
    /// Panics if the lengths differ, unless that of a slice is one.
    fn meet(self, other: Other) -> Self::Both;
}

#[inline(always)]
#[track_caller]
fn common(a: usize, b: usize) -> usize {
    assert!(a == b || a == 1 || b == 1, "`broadcast!` cannot combine an operand of length {a} with one of length {b}");
    if a == 1 { b } else { a }
}

macro_rules! meetings {
    ($([$($generics:tt)*] $left:ty, $right:ty => $both:ty = |$a:pat_param, $b:pat_param| $met:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Meets<$right> for $left {
            type Both = $both;

            #[inline(always)]
            #[track_caller]
            fn meet(self, $b: $right) -> $both {
                let $a = self;
                $met
            }
        }
    )*};
}

meetings! {
    [Other] Absent, Other => Other = |_, other| other;
    [const N: usize] TupleShell<N>, Absent => Self = |own, _| own;
    [const N: usize] TupleShell<N>, TupleShell<N> => Self = |own, _| own;
    [const N: usize] TupleShell<N>, ArrayShell<N> => ArrayShell<N> = |_, other| other;
    [const N: usize] TupleShell<N>, VecShell => VecShell = |_, other| VecShell(common(N, other.0));
    [const N: usize] ArrayShell<N>, Absent => Self = |own, _| own;
    [const N: usize] ArrayShell<N>, TupleShell<N> => Self = |own, _| own;
    [const N: usize] ArrayShell<N>, ArrayShell<N> => Self = |own, _| own;
    [const N: usize] ArrayShell<N>, VecShell => VecShell = |_, other| VecShell(common(N, other.0));
    [] VecShell, Absent => Self = |own, _| own;
    [const N: usize] VecShell, TupleShell<N> => Self = |own, _| VecShell(common(own.0, N));
    [const N: usize] VecShell, ArrayShell<N> => Self = |own, _| VecShell(common(own.0, N));
    [] VecShell, VecShell => Self = |own, other| VecShell(common(own.0, other.0));
}

/// The rows and the columns of an operand, or of several.
#[derive(Clone, Copy)]
pub struct Plane<Rows, Columns>(pub Rows, pub Columns);

impl<Rows, Columns> Plane<Rows, Columns> {
    /// Those that both span.
    #[inline(always)]
    #[track_caller]
    pub fn with<R, C>(self, other: Plane<R, C>) -> Plane<Rows::Both, Columns::Both>
    where
        Rows: Meets<R>,
        Columns: Meets<C>,
    {
        Plane(self.0.meet(other.0), self.1.meet(other.1))
    }
}

/// The axes of a container's elements, which gain the container's own.
#[diagnostic::on_unimplemented(message = "`broadcast!` takes operands with at most two axes")]
pub trait Spans<Axis>: Sized {
    /// Those of the container.
    type Wider;
    /// Panics unless the `elements` have the same length.
    fn widen(axis: Axis, elements: impl Iterator<Item = Self>) -> Self::Wider;
}

macro_rules! spans {
    ($([$($generics:tt)*] $inner:ty => $wider:ty = |$axis:ident, $elements:tt| $widened:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Axis, $($generics)*> Spans<Axis> for Plane<Absent, $inner> {
            type Wider = $wider;

            #[inline(always)]
            #[track_caller]
            fn widen($axis: Axis, $elements: impl Iterator<Item = Self>) -> $wider {
                $widened
            }
        }
    )*};
}

spans! {
    [] Absent => Plane<Absent, Axis> = |axis, _| Plane(Absent, axis);
    [const N: usize] TupleShell<N> => Plane<Axis, TupleShell<N>> = |axis, _| Plane(axis, TupleShell);
    [const N: usize] ArrayShell<N> => Plane<Axis, ArrayShell<N>> = |axis, _| Plane(axis, ArrayShell);
    [] VecShell => Plane<Axis, VecShell> = |axis, rows| {
        let mut len = None;
        for Plane(_, VecShell(own)) in rows {
            let first = *len.get_or_insert(own);
            assert!(first == own, "`broadcast!` needs rows of one length, and got {first} and {own}");
        }
        Plane(axis, VecShell(len.unwrap_or(1)))
    };
}
