//! [`Differentiable`] for a type that is a table, of reals or of anything else that has a tangent.

use alloc::format;
use alloc::string::String;
use core::borrow::{Borrow, BorrowMut};
use core::fmt::Debug;

use super::{Dense, Leaves, Numbers, Placement, Size};
use crate::flag::Flag;
use crate::scalar::mode::{Forward, Mode};
use crate::shadow::{Leaf, Link, Ptr, Slice, varies};
use crate::simd::Exact;
use crate::tangent::form::{Form, Ty};
use crate::tangent::{
    Differentiable, Entries, Extent, Floating, Hold, Mismatch, Part, ShadowOf, Step, Tangent, Visitor, beside,
};

/// Access to a value's entries, in the order of its shadow's.
pub trait Table {
    /// Their type.
    type Entry: Differentiable;

    /// How it holds them.
    const HOLD: Hold = Hold::Owned;

    /// If it is a vector or a point that holds its coordinates in place, how many. Else zero.
    const COORDINATES: usize = 0;
    /// Whether it is normalised by a product, and not by a quotient.
    const TAKES_RECIPROCAL: bool = false;

    /// All of them.
    fn entries(&self) -> impl Iterator<Item = &Self::Entry>;
    /// Lends each to `change`, unless they are shared.
    fn change(&mut self, change: impl FnMut(&mut Self::Entry));

    /// All of them, if they are on the heap or borrowed, and follow each other.
    #[inline]
    fn as_entries(&self) -> Option<&[Self::Entry]> {
        None
    }

    /// Its size, unless its type gives that.
    #[inline]
    fn extent(&self) -> Extent {
        Extent::ONE
    }

    /// Its size, for a message.
    fn describe(&self) -> String {
        let [rows, cols, ..] = self.extent().lens;
        format!("{rows} rows and {cols} columns")
    }
}

impl<A: Table, B: Table<Entry = A::Entry>> Table for (A, B) {
    type Entry = A::Entry;

    #[inline]
    fn entries(&self) -> impl Iterator<Item = &A::Entry> {
        self.0.entries().chain(self.1.entries())
    }

    #[inline]
    fn change(&mut self, mut change: impl FnMut(&mut A::Entry)) {
        self.0.change(&mut change);
        self.1.change(change);
    }
}

/// The storage of a matrix of nalgebra, with entries of type `T`. The attribute asks this of generic storage.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] does not know the matrix storage `{Self}`",
    note = "enable the feature for your version of nalgebra",
    note = "in generic code, bound each size by `DefaultAllocator: Allocator<..>`, and put #[differentiate] on the callers too"
)]
pub trait MatrixStorage<T: Differentiable>: Table<Entry = T> {
    /// Where the shadows of the entries are.
    type Placement: Placement;
    /// The same without a lifetime.
    type Lasting: MatrixStorage<T, Lasting = Self::Lasting, Placement = Self::Placement>;
    /// The owned matrix of their tangents.
    type Tangent: Table<Entry = T::Tangent>
        + Differentiable<Tangent = Self::Tangent, TangentBuffer = Self::Tangent>
        + Clone
        + Debug
        + PartialEq
        + 'static;

    /// That matrix, with so many rows and columns.
    fn tangent(dims: [usize; 2], entries: impl Iterator<Item = T::Tangent>) -> Self::Tangent;
}

/// The tangent of the table `X`.
pub trait TangentOf<X: Table>: Table<Entry = Tangent<X::Entry>> {}

impl<X: Table, Y: Table<Entry = Tangent<X::Entry>>> TangentOf<X> for Y {}

type Holding<X, P, M> = <P as Placement>::Holding<ShadowOf<<X as Table>::Entry, M>>;

pub(crate) const fn form<X: Table>() -> Form {
    match (X::COORDINATES, X::Entry::FORM) {
        (len @ (2 | 3), Form::Number(Ty::F64)) if size_of::<X>() == 8 * len => {
            Form::Vector { id: typeid::of::<X>, len, takes_reciprocal: X::TAKES_RECIPROCAL }
        }
        _ => Form::Refused,
    }
}

/// Whether a derivative can reach the entries of an `X`. If not, links to their shadows are never followed.
const fn has_numbers<X: Table>() -> bool {
    varies::<ShadowOf<X::Entry, Forward<Exact>>>()
}

#[inline]
pub(crate) fn check_tangent_shape<X: Table, P: Placement>(
    value: &X,
    tangent: &impl TangentOf<X>,
) -> Result<(), Mismatch> {
    if <P::Size as Size>::Varies::ON && value.extent().lens != tangent.extent().lens {
        return Err(Mismatch { path: String::new(), value: value.describe(), tangent: tangent.describe() });
    }
    // A real has no shape of its own.
    if const { <ShadowOf<X::Entry, Forward<Exact>> as crate::shadow::Shadow>::LEAVES.is_some() } {
        return Ok(());
    }
    value.entries().zip(tangent.entries()).enumerate().try_for_each(|(position, (entry, tangent))| {
        entry.check_tangent_shape(tangent.borrow()).map_err(|mismatch| mismatch.inside(&format!("[{position}]")))
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn visit<X: Table>(table: &X, other: Option<&impl TangentOf<X>>, visitor: &mut impl Visitor) {
    if X::HOLD != Hold::Owned {
        visitor.reference();
    }
    let mut others = other.map(Table::entries);
    // The optimiser may leave `for_each` a call, and the numbers of a small table in memory.
    for (position, entry) in table.entries().enumerate() {
        let other = beside::<X::Entry>(others.as_mut().and_then(Iterator::next));
        visitor.inside(
            Step::Index(&[position]),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |visitor| entry.visit_numbers(other, visitor),
        );
    }
}

#[inline]
pub(crate) fn visit_mut<X: Table, V: Visitor>(table: &mut X, other: Option<&impl TangentOf<X>>, visitor: &mut V) {
    const {
        assert!(
            !matches!(X::HOLD, Hold::Shared) || V::SKIPS_SHARED || !has_numbers::<X>(),
            "the numbers behind a shared view cannot be changed: own them, or mark the field `#[differentiable(skip)]`"
        );
    }
    let mut others = other.map(Table::entries);
    table
        .change(|entry| entry.visit_numbers_mut(beside::<X::Entry>(others.as_mut().and_then(Iterator::next)), visitor));
}

pub(crate) fn list<X: Table, P: Placement, M: Mode>(
    table: &X,
    shadow: &mut Holding<X, P, M>,
    entries: &mut Entries<M>,
) {
    if const { has_numbers::<X>() } {
        let leaves = P::leaves(Ptr::to(shadow));
        table.entries().enumerate().for_each(|(position, entry)| entries.add(entry, leaves.nth(position)));
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn import<X: Table, P: Placement, M: Mode>(
    tangent: &impl TangentOf<X>,
    shadow: &mut Holding<X, P, M>,
    part: Part,
) {
    if const { !has_numbers::<X>() } {
        return;
    }
    let mut tangents = tangent.entries();
    P::leaves(Ptr::to(shadow)).each_run(P::Size::of(&tangent.extent()).len(), |_, run| {
        for (at, tangent) in (0..run.len()).zip(&mut tangents) {
            run.at(at).update(|shadow| X::Entry::import_tangent::<M>(tangent.borrow(), shadow, part));
        }
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn export<X: Table, P: Placement, M: Mode>(
    mut shadow: Holding<X, P, M>,
    tangent: &mut impl TangentOf<X>,
    part: Part,
) {
    if const { !has_numbers::<X>() } {
        return;
    }
    let (leaves, mut position) = (P::leaves(Ptr::to(&mut shadow)), 0);
    // The closures own their state, which would otherwise stay in memory and keep the loop from being vectorised.
    let mut next = move || {
        position += 1;
        position - 1
    };
    let export = move |place: Ptr<ShadowOf<X::Entry, M>>, tangent: &mut Tangent<X::Entry>| {
        X::Entry::export_tangent::<M>(&place.read(), tangent.borrow_mut(), part);
    };
    match leaves.first() {
        Some(first) => tangent.change(move |entry| export(first.nth(next()), entry)),
        None => tangent.change(move |entry| export(leaves.nth(next()), entry)),
    }
}

#[inline]
pub(crate) fn each_run<X: Numbers<T>, T: Floating, M: Mode>(
    table: &X,
    place: Ptr<ShadowOf<X, M>>,
    job: &mut impl FnMut(Slice<Leaf<T, M>>),
) {
    let len = X::ShadowShape::size(&X::table_extent_of(table)).len();
    X::ShadowShape::leaves(place).each_run(len, |_, run| job(run));
}

/// Implements [`Differentiable`] for a [`Table`] whose tangent is one too, from its entry, kind and [`Placement`].
/// It may be a view `through` some storage.
macro_rules! differentiable {
    ($(
        [$($($generics:tt)+)?] $ty:ty $(where [$($bounds:tt)*])? => $tangent:ty, of $entry:ty, $kind:ty, $placement:ty
        $(, through $storage:ty)?, zero |$this:tt| $zero:expr;
    )*) => {$(const _: () = {
        use $crate::dense::operators::{Detached, Foreign};
        use $crate::dense::table::{self, Table};
        use $crate::dense::{Numbers, Pieces, Placed, Placement};
        use $crate::scalar::mode::Mode;
        use $crate::shadow::{Leaf, Ptr, Slice};
        use $crate::tangent::{Differentiable, Digest, Entries, Extent, Linker, Mismatch, Part, Floating, ShadowOf, Visitor};

        impl<$($($generics)+)?> Foreign for $ty where $($($bounds)*)? {}

        #[diagnostic::do_not_recommend]
        impl<$($($generics)+,)? const TRAIT: u64> $crate::call::Implements<TRAIT, true, ()> for $ty where $($($bounds)*)? {
            const IS_FOREIGN: bool = true;
        }

        impl<$($($generics)+)?> Detached for $ty where $($storage: Detached,)? $($($bounds)*)? {}

        impl<$($($generics)+,)? Number: Floating> Pieces<Number> for $ty where Self: Numbers<Number>, $($($bounds)*)? {
            #[inline]
            fn each_run<M: Mode>(&self, place: Ptr<ShadowOf<Self, M>>, job: &mut impl FnMut(Slice<Leaf<Number, M>>)) {
                table::each_run::<Self, Number, M>(self, place, job);
            }
        }

        impl<$($($generics)+)?> Differentiable for $ty where $($($bounds)*)? {
            type Tangent = $tangent;
            type TangentBuffer = $tangent;
            type ShadowShape = Placed<$kind, <$entry as Differentiable>::ShadowShape, $placement>;

            const HAS_OWN_TYPE: bool = <$entry>::HAS_OWN_TYPE;
            const FORM: $crate::tangent::Form = table::form::<Self>();
            const WRITES_OUTSIDE: bool = <$entry>::WRITES_OUTSIDE;

            #[inline]
            fn zero_tangent(&self) -> $tangent {
                let $this = self;
                $zero
            }

            #[inline]
            fn table_extent_of(value: &Self) -> Extent {
                Table::extent(value)
            }

            fn is_identical_to(&self, other: &Self) -> bool {
                Table::extent(self).lens == Table::extent(other).lens
                    && Table::entries(self).zip(Table::entries(other)).all(|(own, other)| own.is_identical_to(other))
            }

            fn add_to_digest(&self, digest: &mut Digest) {
                Table::entries(self).for_each(|entry| entry.add_to_digest(digest));
            }

            #[inline]
            fn check_tangent_shape(&self, tangent: &$tangent) -> Result<(), Mismatch> {
                table::check_tangent_shape::<Self, $placement>(self, tangent)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit_numbers(&self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                table::visit(self, other, visitor);
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                table::visit_mut(self, other, visitor);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                <$placement>::link(self, shadow, linker);
            }

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                table::list::<Self, $placement, M>(self, shadow, entries);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn import_tangent<M: Mode>(tangent: &$tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
                table::import::<Self, $placement, M>(tangent, shadow, part);
            }

            #[inline]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut $tangent, part: Part) {
                table::export::<Self, $placement, M>(*shadow, tangent, part);
            }
        }
    };)*};
}

pub(crate) use differentiable;
