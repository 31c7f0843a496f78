//! Conversions to another scalar. Without `std`, the primitive floats may be no `RealField`.

use super::nalgebra::*;
use super::storage::Heap;
use super::types::Field;
use crate::dense::declare::casts;

/// A real converts to any `RealField` from these two.
macro_rules! precisions {
    ($($from:ident)*) => {$(
        casts! {
            cast: [const R: usize, const C: usize] SMatrix<$from, R, C>, of $from [T: Field] => SMatrix<T, R, C>, of T;
            cast: [C: Dim] Heap<$from, Dyn, C>, of $from [T: Field] => Heap<T, Dyn, C>, of T;
            cast: [const R: usize] Heap<$from, Const<R>, Dyn>, of $from [T: Field] => Heap<T, Const<R>, Dyn>, of T;
            cast: [const D: usize] Point<$from, D>, of $from [T: Field] => Point<T, D>, of T;
            cast: [const D: usize] Translation<$from, D>, of $from [T: Field] => Translation<T, D>, of T;
            cast: [const D: usize] Rotation<$from, D>, of $from [T: Field] => Rotation<T, D>, of T;
            cast: [] Quaternion<$from>, of $from [T: Field] => Quaternion<T>, of T;
            cast: [] UnitQuaternion<$from>, of $from [T: Field] => UnitQuaternion<T>, of T;
            cast: [] UnitComplex<$from>, of $from [T: Field] => UnitComplex<T>, of T;
            cast: [] Isometry2<$from>, of $from [T: Field] => Isometry2<T>, of T;
            cast: [] Isometry3<$from>, of $from [T: Field] => Isometry3<T>, of T;
        }
    )*};
}

precisions!(f32 f64);
