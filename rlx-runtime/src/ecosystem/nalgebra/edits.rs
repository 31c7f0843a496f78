//! The methods that overwrite, insert, remove or rearrange entries.

use alloc::vec::Vec;

use super::nalgebra::allocator::{Allocator, Reallocator};
use super::nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use crate::dense::Pieces;
use crate::dense::declare::{formulas, written};
use crate::dense::formulas::*;
use crate::dense::pieces::{Call, Gave};
use crate::tangent::Floating;

formulas! {
    impl [T: Floating, R: Dim, C: Dim, S: RawStorageMut<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByMut fill(m: &'a mut Matrix<T, R, C, S>, number: T) => 2 Filled;
    ByMut fill_with_identity(m: &'a mut Matrix<T, R, C, S>) where [T: num_traits::Zero + num_traits::One] => 1 Constants;
    ByMut fill_diagonal(m: &'a mut Matrix<T, R, C, S>, number: T) => 2 NewDiagonal: NewDiagonal(true);
    ByMut fill_lower_triangle(m: &'a mut Matrix<T, R, C, S>, number: T, shift = usize)
        => 2 FilledTriangle: FilledTriangle(shift.cast_signed(), true);
    ByMut fill_upper_triangle(m: &'a mut Matrix<T, R, C, S>, number: T, shift = usize)
        => 2 FilledTriangle: FilledTriangle(-shift.cast_signed(), false);
    ByMut set_diagonal[D: Dim, S2: RawStorage<T, D>](m: &'a mut Matrix<T, R, C, S>, diagonal: &'a Vector<T, D, S2>)
        where [R: DimMin<C>, ShapeConstraint: DimEq<DimMinimum<R, C>, D>] => 2 NewDiagonal;
    ByMut copy_from_slice(m: &'a mut Matrix<T, R, C, S>, numbers: &'a [T]) => 2 Overwritten;
    ByMut copy_from[R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>](m: &'a mut Matrix<T, R, C, S>, other: &'a Matrix<T, R2, C2, S2>)
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => 2 Overwritten;
    ByMut tr_copy_from[R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>](m: &'a mut Matrix<T, R, C, S>, other: &'a Matrix<T, R2, C2, S2>)
        where [ShapeConstraint: DimEq<R, C2> + SameNumberOfColumns<C, R2>] => 2 OverwrittenByRows;
    ByMut swap_rows(m: &'a mut Matrix<T, R, C, S>, first = usize, second = usize) => 1 Exchanged: Exchanged([first, second], true);
    ByMut swap_columns(m: &'a mut Matrix<T, R, C, S>, first = usize, second = usize) => 1 Exchanged: Exchanged([first, second], false);
}

formulas! {
    impl [T: Floating, D: Dim, S: RawStorageMut<T, D, D>,] for SquareMatrix<T, D, S>, of T, where [];

    ByMut transpose_mut(m: &'a mut SquareMatrix<T, D, S>) => 1 ByRows;
    ByMut fill_upper_triangle_with_lower_triangle(m: &'a mut SquareMatrix<T, D, S>) => 1 Mirrored;
    ByMut fill_lower_triangle_with_upper_triangle(m: &'a mut SquareMatrix<T, D, S>) => 1 MirroredUp;
}

macro_rules! resizing {
    ($($name:ident($($arg:ident $how:tt $ty:ty),*) -> $rows:ty, $cols:ty, [$($bounds:tt)*] => $arity:literal $formula:ty: $value:expr;)*) => {
        formulas! {
            impl [T: Floating, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

            $(ByValue $name(m: Matrix<T, R, C, S> $(, $arg $how $ty)*) -> OMatrix<T, $rows, $cols>
                where [DefaultAllocator: Reallocator<T, R, C, $rows, $cols>, $($bounds)*] => $arity $formula: $value;)*
        }
    };
}

resizing! {
    remove_row(at = usize) -> DimDiff<R, U1>, C, [R: DimSub<U1>] => 1 Spliced: Spliced(at);
    remove_column(at = usize) -> R, DimDiff<C, U1>, [C: DimSub<U1>] => 1 Spliced: Spliced(at);
    remove_rows(at = usize, count = usize) -> Dyn, C, [R: DimSub<Dyn, Output = Dyn>] => 1 Spliced: Spliced(at);
    remove_columns(at = usize, count = usize) -> R, Dyn, [C: DimSub<Dyn, Output = Dyn>] => 1 Spliced: Spliced(at);
    insert_row(at = usize, number: T) -> DimSum<R, U1>, C, [R: DimAdd<U1>] => 2 Spliced: Spliced(at);
    insert_column(at = usize, number: T) -> R, DimSum<C, U1>, [C: DimAdd<U1>] => 2 Spliced: Spliced(at);
    insert_rows(at = usize, count = usize, number: T) -> Dyn, C, [R: DimAdd<Dyn, Output = Dyn>] => 2 Spliced: Spliced(at);
    insert_columns(at = usize, count = usize, number: T) -> R, Dyn, [C: DimAdd<Dyn, Output = Dyn>] => 2 Spliced: Spliced(at);
    resize_vertically(rows = usize, number: T) -> Dyn, C, [] => 2 Resized: Resized;
    resize_horizontally(cols = usize, number: T) -> R, Dyn, [] => 2 Resized: Resized;
}

formulas! {
    impl [T: Floating, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByValue resize(m: Matrix<T, R, C, S>, rows = usize, cols = usize, number: T) -> super::storage::Heap<T, Dyn, Dyn>
        where [DefaultAllocator: Reallocator<T, R, C, Dyn, Dyn> + Allocator<Dyn, Dyn, Buffer<T> = VecStorage<T, Dyn, Dyn>>] => 2 Resized;
    ByValue reshape_generic[R2: Dim, C2: Dim](m: Matrix<T, R, C, S>, rows = R2, cols = C2) -> Matrix<T, R2, C2, S::Output>
        where [S: ReshapableStorage<T, R, C, R2, C2, Output: crate::dense::operators::Detached>] => 1 Joined;
}

macro_rules! selections {
    ($($name:ident -> $rows:ty, $cols:ty = |$chosen:ident, $row:ident, $col:ident| $source:expr;)*) => {
        written! {
            impl [T: Floating, R: Dim, C: Dim, S: Storage<T, R, C>] for Matrix<T, R, C, S>, where [], |tape|

            $(ByRef fn $name['b, I: IntoIterator<Item = &'b usize>](m: &'a Matrix<T, R, C, S> => input, lines: I)
                -> OMatrix<T, $rows, $cols>, Gave<Selected, (), OMatrix<T, $rows, $cols>, T, M, 1>
            where [DefaultAllocator: Allocator<$rows, $cols>, Matrix<T, R, C, S>: Pieces<T>, OMatrix<T, $rows, $cols>: Pieces<T>] {
                let ($chosen, mut call) = (Vec::from_iter(lines.into_iter().copied()), Call::new(tape));
                let result = m.$name(&$chosen);
                let sources = (0..result.len()).map(|at| {
                    let ($row, $col) = (at % result.nrows(), at / result.nrows());
                    let (row, col) = $source;
                    row + col * m.nrows()
                });
                call.borrowed(m, input);
                call.gives(Selected::new(tape, sources), result, ())
            })*
        }
    };
}

selections! {
    select_rows -> Dyn, C = |chosen, row, col| (chosen[row], col);
    select_columns -> R, Dyn = |chosen, row, col| (row, chosen[col]);
}
