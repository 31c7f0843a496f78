//! An owned array in the standard layout is one slice. A view's shadow need not be, even if its numbers are.

use core::any::Any;
use core::num::Wrapping;

use ndarray_0_17::Dim;

use super::Array;
use crate::dense::Flattens;
use crate::flag::Yes;
use crate::library::{Strided, StridedMut, StridedShadow, Strides};
use crate::shadow::Elements;

const MEASURED: &str = "its layout has been found to be the standard one";

macro_rules! strided {
    ($($axes:literal: $($index:ty),*;)*) => {$($(
        impl<T> Strided<$index> for Array<T, Dim<[usize; $axes]>> {
            type Varies = Yes;
            type Sizes = [usize; $axes];
            type Layout = Strides<$axes, { $axes - 1 }>;

            #[inline(always)]
            fn measure(&self) -> Option<(Self::Sizes, Self::Layout)> {
                let lens: Self::Sizes = self.shape().try_into().ok().filter(|_| self.is_standard_layout())?;
                let formula = |index: [Wrapping<usize>; $axes]| {
                    (0..$axes).fold(Wrapping(0), |before, axis| before * Wrapping(lens[axis]) + index[axis])
                };
                Some((lens, Strides::of(formula)?))
            }

            #[inline(always)]
            fn check(lens: Self::Sizes, index: &[usize]) {
                assert!((0..$axes).all(|axis| index[axis] < lens[axis]), "ndarray: index out of bounds");
            }

            #[inline(always)]
            fn numbers(&self) -> &impl ?Sized {
                self.as_slice().expect(MEASURED)
            }
        }

        impl<T> StridedMut<$index> for Array<T, Dim<[usize; $axes]>> {
            #[inline(always)]
            fn numbers_mut(&mut self) -> &mut impl ?Sized {
                self.as_slice_mut().expect(MEASURED)
            }
        }

        impl<T, L: Elements<Items: Flattens>, M> StridedShadow<$index, L, M> for Array<T, Dim<[usize; $axes]>> {
            #[inline(always)]
            fn leaves(link: L) -> impl Any {
                link.elements().flattened()
            }
        }
    )*)*};
}

strided! {
    1: usize;
    2: (usize, usize), [usize; 2];
    3: (usize, usize, usize), [usize; 3];
    4: (usize, usize, usize, usize), [usize; 4];
}
