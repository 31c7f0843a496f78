//! Reading one element of an operand.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::axes::{Absent, Plane, Spans, TupleShell};
use super::elements::{Element, Pair, Planar, Widens, recasted};
use crate::call::{Back, Indivisible, List};
use crate::library::declare::functions;
use crate::library::{ArrayShell, VecShell};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Elements, Link, Ptr, Shadow, field, recast};
use crate::tangent::{Differentiable, ShadowOf};

/// Where the shadow of an element is. It is found without reading shadow memory again.
pub trait Spot<M: Mode>: Copy {
    /// Its tangents.
    fn read(self) -> Pair<M>;
    /// Adds to its adjoints. A real number takes only the real part.
    fn send(self, adjoint: Pair<M>);
}

/// The shadow of an element with the shape `D`.
pub struct At<D: Planar, M: Mode>(Ptr<D::In<M>>);

impl<D: Planar, M: Mode> Clone for At<D, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: Planar, M: Mode> Copy for At<D, M> {}

impl<D: Planar, M: Mode> Spot<M> for At<D, M> {
    #[inline(always)]
    fn read(self) -> Pair<M> {
        D::split(self.0.read())
    }

    #[inline(always)]
    fn send(self, adjoint: Pair<M>) {
        self.0.accumulate(D::join(adjoint));
    }
}

/// The first spot if this is true, and else the second. The elements of a tuple have types of their own.
impl<M: Mode, A: Spot<M>, B: Spot<M>> Spot<M> for (bool, A, B) {
    #[inline(always)]
    fn read(self) -> Pair<M> {
        if self.0 { self.1.read() } else { self.2.read() }
    }

    #[inline(always)]
    fn send(self, adjoint: Pair<M>) {
        if self.0 { self.1.send(adjoint) } else { self.2.send(adjoint) }
    }
}

/// An operand. `Path` is inferred, and only keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` cannot compute with `{Self}`",
    note = "its operands are real or complex numbers, and tuples, arrays, slices and vectors of them; cast an integer first"
)]
pub trait Operand<Path>: Differentiable {
    /// Its number of axes.
    const AXES: usize;
    /// The type that its elements are read as.
    type Item: Element;
    /// Its rows and columns.
    type Plane;
    /// Where an element's shadow is.
    type Spot<M: Mode>: Spot<M>;

    /// Its rows and columns.
    fn plane(operand: &Self) -> Self::Plane;
    /// The element at a row and a column. Each counts only if the operand has that axis, with more than one position.
    fn at(operand: &Self, index: [usize; 2]) -> Self::Item;
    /// Its shadow, given that of the operand.
    fn spot<M: Mode>(operand: &Self, place: Ptr<ShadowOf<Self, M>>, index: [usize; 2]) -> Self::Spot<M>;
}

#[diagnostic::do_not_recommend]
impl<E: Element> Operand<()> for E {
    const AXES: usize = 0;
    type Item = E;
    type Plane = Plane<Absent, Absent>;
    type Spot<M: Mode> = At<E::ShadowShape, M>;

    #[inline(always)]
    fn plane(_: &E) -> Self::Plane {
        Plane(Absent, Absent)
    }

    #[inline(always)]
    fn at(operand: &E, _: [usize; 2]) -> E {
        *operand
    }

    #[inline(always)]
    fn spot<M: Mode>(_: &E, place: Ptr<ShadowOf<E, M>>, _: [usize; 2]) -> At<E::ShadowShape, M> {
        At(place)
    }
}

macro_rules! references {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Path, X: Operand<Path>> Operand<(Path,)> for $ty {
            const AXES: usize = X::AXES;
            type Item = X::Item;
            type Plane = X::Plane;
            type Spot<M: Mode> = X::Spot<M>;

            #[inline(always)]
            #[track_caller]
            fn plane(operand: &Self) -> X::Plane {
                X::plane(operand)
            }

            #[inline(always)]
            fn at(operand: &Self, index: [usize; 2]) -> X::Item {
                X::at(operand, index)
            }

            #[inline(always)]
            fn spot<M: Mode>(operand: &Self, place: Ptr<ShadowOf<Self, M>>, index: [usize; 2]) -> X::Spot<M> {
                X::spot(operand, place.read(), index)
            }
        }
    )*};
}

references!(&X, &mut X);

/// The position in a container of `len` elements that have `axes` of their own.
#[inline(always)]
fn position(len: usize, axes: usize, [row, col]: [usize; 2]) -> usize {
    match (len, axes) {
        (1, _) => 0,
        (_, 0) => col,
        _ => row,
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $ty:ty: $axis:ty = |$all:tt| $shell:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Path, X: Operand<Path, Plane: Spans<$axis>>, $($generics)*> Operand<(Path,)> for $ty {
            const AXES: usize = X::AXES + 1;
            type Item = X::Item;
            type Plane = <X::Plane as Spans<$axis>>::Wider;
            type Spot<M: Mode> = X::Spot<M>;

            #[inline(always)]
            #[track_caller]
            fn plane(operand: &Self) -> Self::Plane {
                let $all = operand;
                Spans::widen($shell, operand.iter().map(X::plane))
            }

            #[inline(always)]
            fn at(operand: &Self, index: [usize; 2]) -> X::Item {
                X::at(&operand[position(operand.len(), X::AXES, index)], index)
            }

            #[inline(always)]
            fn spot<M: Mode>(operand: &Self, place: Ptr<ShadowOf<Self, M>>, index: [usize; 2]) -> X::Spot<M> {
                let position = position(operand.len(), X::AXES, index);
                X::spot(&operand[position], place.elements().at(position), index)
            }
        }
    )*};
}

containers! {
    [const N: usize] [X; N]: ArrayShell<N> = |_| ArrayShell::<N>;
    [] &[X]: VecShell = |all| VecShell(all.len());
    [] &mut [X]: VecShell = |all| VecShell(all.len());
    [] Vec<X>: VecShell = |all| VecShell(all.len());
}

/// The elements of a tuple, as nested pairs. They are all real or all complex.
#[diagnostic::on_unimplemented(message = "`broadcast!` needs the elements of a tuple to be all real or all complex")]
pub trait Uniform {
    /// The widest of them.
    type Widest: Element;
}

impl<E: Element> Uniform for (E, ()) {
    type Widest = E;
}

type Precision<E> = <E as Element>::Precision;

impl<A: Element, B, Rest> Uniform for (A, (B, Rest))
where
    (B, Rest): Uniform<Widest: Element<With<f64> = A::With<f64>>>,
    A::Precision: Widens<Precision<<(B, Rest) as Uniform>::Widest>>,
{
    type Widest = A::With<<A::Precision as Widens<Precision<<(B, Rest) as Uniform>::Widest>>>::Widest>;
}

macro_rules! nested {
    (pairs) => { () };
    (pairs $part:ident $($rest:ident)*) => { ($part, nested!(pairs $($rest)*)) };
    (spots $part:ident) => { At<$part::ShadowShape, M> };
    (spots $part:ident $($rest:ident)+) => { (bool, At<$part::ShadowShape, M>, nested!(spots $($rest)+)) };
    (at $place:ident $col:ident $position:tt) => { At(field::<0, $position, _, _>($place)) };
    (at $place:ident $col:ident $position:tt $($rest:tt)+) => {
        ($col == $position, nested!(at $place $col $position), nested!(at $place $col $($rest)+))
    };
}

macro_rules! tuples {
    () => {};
    ($($position:tt $part:ident)+) => {
        #[diagnostic::do_not_recommend]
        impl<$($part: Element),+> Operand<((),)> for ($($part,)+) where nested!(pairs $($part)+): Uniform {
            const AXES: usize = 1;
            type Item = <nested!(pairs $($part)+) as Uniform>::Widest;
            type Plane = Plane<Absent, TupleShell<{ [$($position),+].len() }>>;
            type Spot<M: Mode> = nested!(spots $($part)+);

            #[inline(always)]
            fn plane(_: &Self) -> Self::Plane {
                Plane(Absent, TupleShell)
            }

            #[inline(always)]
            fn at(operand: &Self, index: [usize; 2]) -> Self::Item {
                let all = [$(recasted(operand.$position)),+];
                all[position(all.len(), 0, index)]
            }

            #[inline(always)]
            fn spot<M: Mode>(_: &Self, place: Ptr<ShadowOf<Self, M>>, [_, _col]: [usize; 2]) -> Self::Spot<M> {
                nested!(at place _col $($position)+)
            }
        }
    };
}

crate::for_each_tuple!(tuples);

/// The rows and columns of an operand.
#[inline(always)]
#[track_caller]
pub fn plane<Path, X: Operand<Path>>(operand: X) -> X::Plane {
    X::plane(&operand)
}

/// One element of it.
#[inline(always)]
pub fn element<Path, X: Operand<Path>>(operand: X, row: usize, col: usize) -> X::Item {
    X::at(&operand, [row, col])
}

/// The reverse half of [`element`], for one with the shape `D`.
pub struct Read<S, D>(S, PhantomData<D>);

impl<S: Copy, D> Clone for Read<S, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Copy, D> Copy for Read<S, D> {}

impl<S: Copy, D: Planar> Indivisible for Read<S, D> {}

impl<S: Spot<M>, D: Planar, M: Mode> Back<M> for Read<S, D> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        self.0.send(D::split(recast(seed)));
        Out::ZEROS
    }
}

functions! {
    impl [Path, X: Operand<Path>] |_, _|

    // The operand is a reference, so the spot lies outside its shadow.
    fn element(operand: X => input, row: usize, col: usize) -> X::Item, Read<X::Spot<M>, <X::Item as Differentiable>::ShadowShape> {
        let (item, spot) = (X::at(&operand, [row, col]), X::spot(&operand, Ptr::to(&mut { input.shadow }), [row, col]));
        let mut shadow = <ShadowOf<X::Item, M>>::ZERO;
        shadow.assign(&<X::Item as Differentiable>::ShadowShape::join(spot.read()));
        (item, (shadow, Read(spot, PhantomData)))
    }
}
