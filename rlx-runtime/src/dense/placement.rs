//! Where the shadows of a table's entries are: in its own shadow, or behind a link.

use core::marker::PhantomData;

use super::table::Table;
use super::{Constant, Leaves, Size};
use crate::flag::{Flag, No, Yes};
use crate::key::key;
use crate::scalar::mode::Mode;
use crate::shadow::{AXES, Container, Fields, Grid, Index, Link, Packed, Ptr, Shadow, Shape, Tracked, varies};
use crate::tangent::{Differentiable, Linker, ShadowOf, Unmeasured};

/// A way to hold the shadows of entries. Code that is generic over a matrix's size or storage knows only these bounds.
pub trait Placement: 'static {
    /// How many entries there are.
    type Size: Size;
    /// Whether they are behind a link.
    type Indirect: Flag;
    /// The table's shadow.
    type Holding<S: Tracked>: Tracked
        + Container<Items: Unmeasured + Index<usize, Out = Ptr<S>> + Index<(usize, usize), Out = Ptr<S>>>
        + Fields<0, { key("x") }, Ptr<S>>
        + Fields<0, { key("y") }, Ptr<S>>
        + Fields<0, { key("z") }, Ptr<S>>
        + Fields<0, { key("w") }, Ptr<S>>;
    /// Leads to the entries.
    type Link<S: Tracked>: Leaves<S>;

    /// The entries of the shadow at `place`.
    fn leaves<S: Tracked>(place: Ptr<Self::Holding<S>>) -> Self::Link<S>;

    /// [`Differentiable::link_shadow`].
    fn link<X: Table, M: Mode>(table: &X, shadow: &mut Self::Holding<ShadowOf<X::Entry, M>>, linker: &mut Linker<M>);
}

/// `C` columns of `R` entries, in place.
pub struct InPlace<const R: usize, const C: usize>;

impl<const R: usize, const C: usize> Placement for InPlace<R, C> {
    type Size = Constant<R, C>;
    type Indirect = No;
    type Holding<S: Tracked> = Packed<S, R, C>;
    type Link<S: Tracked> = Ptr<S>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaves<S: Tracked>(place: Ptr<Packed<S, R, C>>) -> Ptr<S> {
        place.cast()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn link<X: Table, M: Mode>(table: &X, shadow: &mut Packed<ShadowOf<X::Entry, M>, R, C>, linker: &mut Linker<M>) {
        if const { <ShadowOf<X::Entry, M>>::LINKS } {
            for (entry, shadow) in table.entries().zip(shadow.0.as_flattened_mut()) {
                entry.link_shadow(shadow, linker);
            }
        }
    }
}

/// Up to `N` axes of the size `Z`, on the heap or in a view.
pub struct Linked<Z, const N: usize>(PhantomData<Z>);

macro_rules! linked {
    ($($axes:expr),*) => {$(
        impl<Z: Size> Placement for Linked<Z, { $axes }> {
            type Size = Z;
            type Indirect = Yes;
            type Holding<S: Tracked> = Grid<S, { $axes }>;
            type Link<S: Tracked> = Grid<S, { $axes }>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn leaves<S: Tracked>(place: Ptr<Self::Holding<S>>) -> Self::Link<S> {
                place.read()
            }

            #[inline]
            fn link<X: Table, M: Mode>(table: &X, shadow: &mut Self::Holding<ShadowOf<X::Entry, M>>, linker: &mut Linker<M>) {
                *shadow = regridded(table, *shadow, linker);
            }
        }
    )*};
}

linked!(2, AXES);

#[inline]
fn regridded<X: Table, M: Mode, const N: usize>(
    table: &X,
    current: Grid<ShadowOf<X::Entry, M>, N>,
    linker: &mut Linker<M>,
) -> Grid<ShadowOf<X::Entry, M>, N> {
    if const { !varies::<ShadowOf<X::Entry, M>>() } {
        return Shadow::ZERO;
    }
    let lens = table.extent().lens;
    if const { !<ShadowOf<X::Entry, M>>::LINKS } {
        return linker.regrid(&lens, current, X::HOLD);
    }
    let Some((entries, current)) = table.as_entries().zip(current.as_slice()) else {
        panic!("#[differentiate] needs an array whose elements own memory to be contiguous, and in the standard layout")
    };
    Grid::over(linker.relink(entries, current, X::HOLD), &lens)
}

/// The shape of a table of the kind `K`, whose entries have the shape `E` and the placement `P`.
pub struct Placed<K, E, P>(PhantomData<(K, E, P)>);

impl<K: 'static, E: Shape, P: Placement> Shape for Placed<K, E, P> {
    type In<M: Mode> = P::Holding<E::In<M>>;
}

/// The shape of a table of reals of a constant size.
pub type Packing<K, T, const R: usize, const C: usize> = Placed<K, PhantomData<T>, InPlace<R, C>>;

/// A [`Placed`] shape, whatever its entries are.
pub trait Tabled: Shape {
    /// The shape of an entry.
    type Entry: Shape;
    /// Where they are.
    type Placement: Placement;

    /// The entries of the shadow at `place`.
    fn entries<M: Mode>(place: Ptr<Self::In<M>>) -> EntriesOf<Self, M>;
}

/// Leads to the shadows of the entries of the shape `Y`.
pub type EntriesOf<Y, M> = <<Y as Tabled>::Placement as Placement>::Link<<<Y as Tabled>::Entry as Shape>::In<M>>;

impl<K: 'static, E: Shape, P: Placement> Tabled for Placed<K, E, P> {
    type Entry = E;
    type Placement = P;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entries<M: Mode>(place: Ptr<Self::In<M>>) -> P::Link<E::In<M>> {
        P::leaves(place)
    }
}

/// A type whose shape is [`Tabled`], with entries of type `T`.
pub trait Holds<T: Differentiable>: Differentiable<ShadowShape: Tabled<Entry = T::ShadowShape>> {}

impl<T: Differentiable, X: Differentiable<ShadowShape: Tabled<Entry = T::ShadowShape>>> Holds<T> for X {}

#[diagnostic::do_not_recommend]
impl<K, E, P> crate::library::known::OfLibrary for Placed<K, E, P> {}
