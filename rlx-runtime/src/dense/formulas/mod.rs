//! The formulas. Those for tables of any size have a reverse that is written out, and the others are in [`smooth`].

pub(crate) mod angles;
mod blas;
pub(crate) mod complex;
mod determinant;
mod elementwise;
mod extremes;
pub(crate) mod frames;
pub(crate) mod graphics;
mod guards;
pub(crate) mod holomorphic;
mod inverse;
mod lengths;
mod magnitudes;
pub(crate) mod matrix;
mod moves;
mod parts;
pub(crate) mod poses;
mod product;
pub(crate) mod rotations;
pub(crate) mod smooth;
mod solves;
pub(crate) mod spectral;
mod totals;
pub(crate) mod vector;

pub(crate) use blas::{Axpy, Gemm, Kronecker, PlusMultiple, SymmetricPart};
pub(crate) use determinant::Determinant;
pub(crate) use elementwise::{Broadcast, Elementwise};
pub(crate) use extremes::{Compared, Extreme};
pub(crate) use guards::times;
pub(crate) use inverse::Inverse;
pub(crate) use lengths::{Dot, Length, Normalised, SquaredLength};
pub(crate) use magnitudes::{DirectionAndLength, OfMagnitudes, PowerSum, Rescaled};
pub(crate) use moves::*;
pub(crate) use product::Product;
pub(crate) use solves::*;
pub(crate) use totals::{Folded, Total, Trace, Variance};

/// Implements [`Formula`](super::Formula) from its two bodies. `T` and `M` are in scope.
macro_rules! formula {
    (
        impl [$($generics:tt)*] $arity:tt for $ty:ty, reads $reads:ty;
        forward |$this:tt, $x:pat_param, $y:pat_param, $rows:pat_param| $forward:block
        reverse |$that:tt, $saved:pat_param, $result:pat_param, $seed:pat_param, $adjoints:pat_param| $reverse:block
        $(also { $($items:tt)* })?
    ) => {
        impl<$($generics)*> $crate::dense::Formula<$arity> for $ty {
            type Reads = $reads;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn forward<T: Floating, M: Mode>(self, $x: [Block<T, M>; $arity], $y: &mut [Number<T, M>], $rows: usize) {
                let $this = self;
                $forward
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn reverse<T: Floating, M: Mode>(
                self,
                $saved: [Block<T, M>; $arity],
                $result: Block<T, M>,
                $seed: &mut [Number<T, M>],
                $adjoints: [&mut [Number<T, M>]; $arity],
            ) {
                let $that = self;
                $reverse
            }

            $($($items)*)?
        }
    };
}

pub(crate) use formula;
