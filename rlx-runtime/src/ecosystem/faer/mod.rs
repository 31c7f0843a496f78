//! faer's dense and sparse matrices, and the decompositions that solve with them.

mod dense;
mod factors;
mod solves;
mod sparse;

use faer_0_24::traits::RealField;

use crate::tangent::Floating;

/// A scalar of both crates.
pub trait Field: Floating + RealField {}

impl<T: Floating + RealField> Field for T {}

/// The kind of a dense matrix, column or row.
pub struct Linear;

/// faer takes most operands by value, also if they are references.
macro_rules! references {
    ([$($lifetime:lifetime)?] $ty:ty) => {
        impl<$($lifetime,)? T: Field> $crate::dense::Pieces<T> for $ty {
            fn each_run<M: $crate::scalar::mode::Mode>(
                &self,
                place: $crate::dense::pieces::Cell<Self, M>,
                job: &mut impl FnMut($crate::shadow::Slice<$crate::shadow::Leaf<T, M>>),
            ) {
                $crate::dense::table::each_run::<Self, T, M>(self, place, job);
            }
        }
    };
}

use references;
