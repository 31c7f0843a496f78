//! [`Differentiable`] for a type that is a table of reals.

use alloc::format;
use alloc::string::String;

use super::{Dense, Leaves, Size};
use crate::scalar::cast;
use crate::scalar::mode::Mode;
use crate::shadow::{Leaf, Link, Ptr};
use crate::tangent::{Differentiable, Extent, Mismatch, Real, ShadowOf, Step, Visitor};

/// Access to a value's numbers, in the order of its shadow's leaves.
pub trait Table {
    /// Their type.
    type Real: Real;

    /// All of them.
    fn numbers(&self) -> impl Iterator<Item = Self::Real>;
    /// Replaces each.
    fn change(&mut self, change: impl FnMut(Self::Real) -> Self::Real);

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

impl<A: Table, B: Table<Real = A::Real>> Table for (A, B) {
    type Real = A::Real;

    #[inline]
    fn numbers(&self) -> impl Iterator<Item = A::Real> {
        self.0.numbers().chain(self.1.numbers())
    }

    #[inline]
    fn change(&mut self, mut change: impl FnMut(A::Real) -> A::Real) {
        self.0.change(&mut change);
        self.1.change(change);
    }
}

#[inline]
pub(crate) fn check_tangent_shape(value: &impl Table, tangent: &impl Table) -> Result<(), Mismatch> {
    match value.extent().lens == tangent.extent().lens {
        true => Ok(()),
        false => Err(Mismatch { path: String::new(), value: value.describe(), tangent: tangent.describe() }),
    }
}

/// Shows `visitor` each number that the returned function gets.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn shown<'a, T: Real>(
    other: Option<&'a impl Table<Real = T>>,
    visitor: &'a mut impl Visitor,
) -> impl FnMut(T) -> T {
    let (mut others, mut position) = (other.map(Table::numbers), 0);
    #[cfg_attr(not(debug_assertions), inline(always))]
    move |own| {
        let (mut own, other) = (cast(own), others.as_mut().and_then(Iterator::next).map_or(0.0, cast));
        visitor.inside(Step::Index(&[position]), |visitor| own = visitor.number(own, other));
        position += 1;
        cast(own)
    }
}

/// Calls `job` for each leaf of the shadow of an `X` with this `extent`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn each_leaf<X: Differentiable<ShadowShape: Dense<Real = T>>, T: Real, M: Mode>(
    extent: Extent,
    shadow: &mut ShadowOf<X, M>,
    mut job: impl FnMut(&mut Leaf<T, M>),
) {
    X::ShadowShape::leaves(Ptr::to(shadow)).each_run(X::ShadowShape::size(&extent).len(), |_, run| {
        (0..run.len()).for_each(|at| run.at(at).update(&mut job));
    });
}

/// Implements [`Differentiable`] for a [`Table`] whose tangent is one too. A shadow that is a grid says how it is `held`.
macro_rules! differentiable {
    (@detached Mutable $($rest:tt)*) => {};
    (@detached $($hold:ident)? [$($generics:tt)*] $ty:ty, [$($bounds:tt)*]) => {
        impl<$($generics)*> $crate::dense::operators::Detached for $ty where $($bounds)* {}
    };
    ($(
        [$($generics:tt)*] $ty:ty $(where [$($bounds:tt)*])? => $tangent:ty, $shape:ty $(, held $hold:ident)?,
        zero |$this:tt| $zero:expr;
    )*) => {$(const _: () = {
        use $crate::dense::table::{self, Table};
        use $crate::scalar::mode::Mode;
        use $crate::tangent::{ShadowOf};
        use $crate::tangent::{Differentiable, Digest, Entries, Extent, Mismatch, Part, Visitor};

        impl<$($generics)*> $crate::dense::operators::Foreign for $ty where $($($bounds)*)? {}

        table::differentiable!(@detached $($hold)? [$($generics)*] $ty, [$($($bounds)*)?]);

        impl<$($generics)*> Differentiable for $ty where $($($bounds)*)? {
            type Tangent = $tangent;
            type TangentBuffer = $tangent;
            type ShadowShape = $shape;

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
                    && Table::numbers(self).zip(Table::numbers(other)).all(|(own, other)| own.is_identical_to(&other))
            }

            fn add_to_digest(&self, digest: &mut Digest) {
                Table::numbers(self).for_each(|number| number.add_to_digest(digest));
            }

            #[inline]
            fn check_tangent_shape(&self, tangent: &$tangent) -> Result<(), Mismatch> {
                if <<<$shape as $crate::dense::Dense>::Size as $crate::dense::Size>::Varies as $crate::flag::Flag>::ON {
                    return table::check_tangent_shape(self, tangent);
                }
                Ok(())
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit_numbers(&self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                let mut show = table::shown(other, visitor);
                // The optimiser may leave `for_each` a call, and the numbers of a small table in memory.
                for own in Table::numbers(self) {
                    show(own);
                }
            }

            #[inline]
            fn visit_numbers_mut(&mut self, other: Option<&$tangent>, visitor: &mut impl Visitor) {
                $($crate::tangent::check_unshared::<{ matches!($crate::tangent::Hold::$hold, $crate::tangent::Hold::Shared) }, f64, _>(visitor);)?
                Table::change(self, table::shown(other, visitor));
            }

            $(#[inline]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut $crate::tangent::Linker<M>) {
                *shadow = linker.regrid(&Table::extent(self).lens, *shadow, $crate::tangent::Hold::$hold);
            })?

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                table::each_leaf::<Self, _, M>(Table::extent(self), shadow, |leaf| entries.push(leaf));
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn import_tangent<M: Mode>(tangent: &$tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
                let mut numbers = Table::numbers(tangent);
                table::each_leaf::<Self, _, M>(Table::extent(tangent), shadow, |leaf| {
                    numbers.next().inspect(|number| <<Self as Table>::Real>::import_tangent::<M>(number, leaf, part));
                });
            }

            #[inline]
            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut $tangent, part: Part) {
                table::export::<Self, _, M>(*shadow, tangent, part);
            }
        }
    };)*};
}

pub(crate) use differentiable;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn export<X: Differentiable<ShadowShape: Dense<Real = T>>, T: Real, M: Mode>(
    mut shadow: ShadowOf<X, M>,
    tangent: &mut impl Table<Real = T>,
    part: crate::tangent::Part,
) {
    let (leaves, mut position) = (X::ShadowShape::leaves(Ptr::to(&mut shadow)), 0);
    let mut next = || {
        position += 1;
        position - 1
    };
    let exported = |leaf: Ptr<Leaf<T, M>>, mut number| {
        T::export_tangent::<M>(&leaf.read(), &mut number, part);
        number
    };
    match leaves.first() {
        Some(first) => tangent.change(|number| exported(first.nth(next()), number)),
        None => tangent.change(|number| exported(leaves.nth(next()), number)),
    }
}
