//! An owned matrix is one slice, column after column.

use ::core::any::Any;

use super::nalgebra::*;
use super::storage::Heap;
use crate::dense::Flattens;
use crate::flag::No;
use crate::library::{Positions, Strided, StridedMut, StridedShadow};
use crate::shadow::Elements;

/// Columns of this length.
#[derive(Clone, Copy)]
pub struct Columns<R>(R);

impl<R: Dim> Positions for Columns<R> {
    #[inline(always)]
    fn position(self, index: &[usize]) -> usize {
        index.get(1).map_or(0, |column| column.wrapping_mul(self.0.value())).wrapping_add(index[0])
    }
}

macro_rules! strided {
    (@ $index:ty, [$($generics:tt)*] $ty:ty, $rows:ty, [$($bounds:tt)*]) => {
        impl<T: crate::tangent::Floating, $($generics)*> Strided<$index> for $ty where $($bounds)* {
            type Varies = No;
            type Sizes = [usize; 2];
            type Layout = Columns<$rows>;

            #[inline(always)]
            fn measure(&self) -> Option<([usize; 2], Self::Layout)> {
                Some((self.shape().into(), Columns(self.shape_generic().0)))
            }

            #[inline(always)]
            fn check([rows, columns]: [usize; 2], index: &[usize]) {
                assert!(index[0] < rows && index[1] < columns, "Matrix index out of bounds.");
            }

            #[inline(always)]
            fn numbers(&self) -> &impl ?Sized {
                self.data.as_slice()
            }
        }

        impl<T: crate::tangent::Floating, $($generics)*> StridedMut<$index> for $ty where $($bounds)* {
            #[inline(always)]
            fn numbers_mut(&mut self) -> &mut impl ?Sized {
                self.data.as_mut_slice()
            }
        }

        impl<T, L: Elements<Items: Flattens>, M, $($generics)*> StridedShadow<$index, L, M> for $ty {
            #[inline(always)]
            fn leaves(link: L) -> impl Any {
                link.elements().flattened()
            }
        }
    };
    ($($generics:tt $ty:ty, $rows:ty, $bounds:tt;)*) => {$(
        strided!(@ usize, $generics $ty, $rows, $bounds);
        strided!(@ (usize, usize), $generics $ty, $rows, $bounds);
    )*};
}

strided! {
    [const R: usize, const C: usize] SMatrix<T, R, C>, Const<R>, [];
    [R: Dim, C: Dim] Heap<T, R, C>, R, [VecStorage<T, R, C>: RawStorageMut<T, R, C>];
}
