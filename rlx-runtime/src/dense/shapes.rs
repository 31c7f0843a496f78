//! The shapes of shadows that are tables of reals, and the way to their leaves.

use core::marker::PhantomData;
use core::mem::offset_of;

use super::{Constant, Packing, Placed, Placement, Size, Varying};
use crate::flag::{Flag, No, Yes};
use crate::scalar::mode::Mode;
use crate::shadow::{Buffer, Elements, Grid, Leaf, Link, Opaque, Packed, Payload, Ptr, Shadow, Shape, Slice, Tracked};
use crate::tangent::{Differentiable, Extent, Floating};

/// The shape of a table of reals, or of a reference to one.
pub trait Dense: Shape {
    /// The type of its numbers.
    type Real: Floating;
    /// How many there are.
    type Size: Size;
    /// What operators mean for it.
    type Kind;
    /// Whether its leaves lie outside its shadow.
    type Indirect: Flag;
    /// Whether it may be absent.
    type Optional: Flag;
    /// Leads to its leaves without reading shadow memory, whose links may have changed by the reverse sweep.
    type Link<M: Mode>: Leaves<Leaf<Self::Real, M>>;

    /// The leaves of the shadow at `place`.
    fn leaves<M: Mode>(place: Ptr<Self::In<M>>) -> Self::Link<M>;

    /// The size of a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size(extent: &Extent) -> Self::Size {
        Size::of(extent)
    }
}

/// A type whose shape is [`Dense`], with numbers of type `T`.
pub trait Numbers<T>: Differentiable<ShadowShape: Dense<Real = T>> {}

impl<T, X: Differentiable<ShadowShape: Dense<Real = T>>> Numbers<T> for X {}

/// The shape of a type.
pub type ShapeOf<X> = <X as Differentiable>::ShadowShape;

/// The [`Dense::Kind`] of a type.
pub type Kind<X> = <<X as Differentiable>::ShadowShape as Dense>::Kind;

/// The leaves of a table, column after column.
pub trait Leaves<S: Shadow>: Copy + 'static {
    /// Calls `job` for those of the `len` that follow each other, with the position of the first.
    fn each_run(self, len: usize, job: impl FnMut(usize, Slice<S>));
    /// The one at a position that exists.
    fn nth(self, position: usize) -> Ptr<S>;
    /// The first, if the others follow it.
    fn first(self) -> Option<Ptr<S>>;
    /// Those of a matrix.
    fn plane(self, dims: (usize, usize)) -> Grid<S, 2>;
}

/// The first of leaves that follow each other.
impl<S: Shadow> Leaves<S> for Ptr<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_run(self, len: usize, mut job: impl FnMut(usize, Slice<S>)) {
        job(0, self.run(len));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth(self, position: usize) -> Ptr<S> {
        self.offset(position as isize)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first(self) -> Option<Ptr<S>> {
        Some(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plane(self, dims: (usize, usize)) -> Grid<S, 2> {
        Grid::contiguous(self, dims.into())
    }
}

impl<S: Shadow, const N: usize> Leaves<S> for Grid<S, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_run(self, _: usize, job: impl FnMut(usize, Slice<S>)) {
        Grid::each_run(self, job);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth(self, position: usize) -> Ptr<S> {
        Grid::nth(self, position)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first(self) -> Option<Ptr<S>> {
        self.as_slice().map(Slice::first)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plane(self, _: (usize, usize)) -> Grid<S, 2> {
        self.with_axes([Some(0), Some(1)])
    }
}

/// The link to the elements of an owned table.
pub trait Flattens {
    /// Its leaves as a slice, if it has any.
    fn flattened(self) -> impl Shadow;
}

impl<S: Tracked, const R: usize, const C: usize> Flattens for Ptr<Packed<S, R, C>> {
    #[inline(always)]
    fn flattened(self) -> impl Shadow {
        self.cast::<S>().run(R * C)
    }
}

impl<S: Shadow, const N: usize> Flattens for Grid<S, N> {
    #[inline(always)]
    fn flattened(self) -> impl Shadow {
        self.as_slice().expect("the leaves of an owned table follow each other")
    }
}

impl Flattens for Opaque {
    #[inline(always)]
    fn flattened(self) -> impl Shadow {
        self
    }
}

/// The kind of a real number.
pub struct Single;

/// The kind of std's arrays, tuples, slices and vectors.
pub struct Listed;

macro_rules! shapes {
    (@optional) => { No };
    (@optional $flag:ty) => { $flag };
    ($([$($generics:tt)*] $shape:ty: $real:ty, $size:ty, $kind:ty, $indirect:ty, $link:ty = |$place:ident| $leaves:expr
        $(, size |$extent:ident| $sized:expr)? $(=> optional $optional:ty)?;)*) => {$(
        impl<$($generics)*> Dense for $shape {
            type Real = $real;
            type Size = $size;
            type Kind = $kind;
            type Indirect = $indirect;
            type Optional = shapes!(@optional $($optional)?);
            type Link<M: Mode> = $link;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn leaves<M: Mode>($place: Ptr<Self::In<M>>) -> $link {
                $leaves
            }

            $(#[cfg_attr(not(debug_assertions), inline(always))]
            fn size($extent: &Extent) -> $size {
                $sized
            })?
        }
    )*};
}

type First<T, M> = Ptr<Leaf<T, M>>;
type One<T> = PhantomData<T>;

shapes! {
    [T: Floating] One<T>: T, Constant<1, 1>, Single, No, First<T, M> = |place| place;
    [D: Dense] Ptr<D>: D::Real, D::Size, D::Kind, Yes, D::Link<M> = |place| D::leaves(place.read()), size |it| D::size(it);
    [D: Dense] Payload<D>: D::Real, D::Size, (), D::Indirect, D::Link<M> =
        |place| D::leaves(place.payload()), size |it| D::size(it) => optional Yes;

    [K: 'static, T: Floating, P: Placement] Placed<K, One<T>, P>: T, P::Size, K, P::Indirect, P::Link<Leaf<T, M>> =
        |place| P::leaves(place);

    [T: Floating, const N: usize] [One<T>; N]: T, Constant<N, 1>, Listed, No, First<T, M> = |place| place.cast();
    [T: Floating, const R: usize, const C: usize] [[One<T>; R]; C]: T, Constant<R, C>, Listed, No, First<T, M> =
        |place| place.cast();
    [T: Floating] Slice<One<T>>: T, Varying, Listed, Yes, First<T, M> = |place| place.elements().first();
    [T: Floating, const N: usize] Slice<[One<T>; N]>: T, Varying, Listed, Yes, First<T, M> =
        |place| place.elements().first().cast(), size |it| Size::of(&Extent::of(&[N, it.lens[0]]));
    [T: Floating] Buffer<One<T>>: T, Varying, Listed, Yes, First<T, M> = |place| place.elements().first();
    [K: 'static, T: Floating, const R: usize, const C: usize] Slice<Packing<K, T, R, C>>: T, Varying, Listed, Yes, First<T, M> =
        |place| place.elements().first().cast(), size |it| Size::of(&Extent::of(&[R * C, it.lens[0]]));
}

macro_rules! tuples {
    ($($len:literal: $($real:ident $position:tt)*;)*) => {$(
        shapes! {
            [T: Floating] ($(One<$real>),*): T, Constant<$len, 1>, Listed, No, First<T, M> = |place| {
                type Shadows<T, M> = ($(Leaf<$real, M>),*);
                // Rust does not promise this layout, but has no reason for another.
                const { $(assert!(offset_of!(Shadows<T, M>, $position) == $position * size_of::<Leaf<T, M>>());)* }
                place.cast()
            };
        }
    )*};
}

tuples! {
    2: T 0 T 1;
    3: T 0 T 1 T 2;
    4: T 0 T 1 T 2 T 3;
}
