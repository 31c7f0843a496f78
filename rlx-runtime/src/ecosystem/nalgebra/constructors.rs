//! Making matrices and vectors.

use alloc::vec::Vec;

use super::nalgebra::allocator::Allocator;
use super::nalgebra::*;
use super::storage::Heap;
use crate::call::{Invoke, Invoked, NoBack, site};
use crate::dense::declare::{formulas, written};
use crate::dense::formulas::*;
use crate::dense::generate::{Later, Repetition, adopted, repeated};
use crate::dense::pieces::{Call, Gave};
use crate::dense::{Generated, Generator, Holds, Pieces, ShapeOf, constant};
use crate::library::declare::view;
use crate::shadow::Nil;
use crate::tangent::{Differentiable, Floating, ShadowOf};
use num_traits::{One, Zero};

macro_rules! by_entries {
    ($($ty:ident $len:literal ($($entry:ident)*);)*) => {$(
        formulas! {
            impl [T: Floating,] for $ty<T>, of T, where [];

            New new($($entry: T),*) -> $ty<T> => $len ByRows;
        }
    )*};
}

by_entries! {
    Vector1 1 (a); Vector2 2 (a b); Vector3 3 (a b c); Vector4 4 (a b c d); Vector5 5 (a b c d e); Vector6 6 (a b c d e f);
    RowVector2 2 (a b); RowVector3 3 (a b c); RowVector4 4 (a b c d); RowVector5 5 (a b c d e); RowVector6 6 (a b c d e f);
    Matrix2 4 (a b c d); Matrix2x3 6 (a b c d e f); Matrix3x2 6 (a b c d e f);
    Matrix2x4 8 (a b c d e f g h); Matrix4x2 8 (a b c d e f g h); Matrix3 9 (a b c d e f g h i);
    Matrix3x4 12 (a b c d e f g h i j k l); Matrix4x3 12 (a b c d e f g h i j k l); Matrix2x6 12 (a b c d e f g h i j k l);
    Matrix4 16 (a b c d e f g h i j k l m n o p);
}

/// The reverse half of a call of a closure that gets a row and a column.
type Entry<T, M> = Invoked<(Nil, (Nil, ())), ShadowOf<T, M>, M>;

/// The constructors that take the sizes which the type leaves open, under the names that they then have.
macro_rules! by_sizes {
    ($(
        [$($generics:tt)*] $ty:ty $(where [$($bounds:tt)*])?: ($($size:ident: $of:ty),*)
            $from_fn:ident $from_iterator:ident $from_row_iterator:ident;
    )*) => {$(
        written! {
            impl [T: Differentiable + Scalar, $($generics)*] for $ty, where [$($($bounds)*)?], |tape|

            New fn $from_fn($($size: $of,)* entry: impl FnMut(usize, usize) -> T as callback)
                -> $ty, Generated<Entry<T, M>, ShapeOf<$ty>, M>
            where [$ty: Holds<T>] {
                let mut generator = Generator::new();
                let matrix = <$ty>::$from_fn($($size,)* |row, col| {
                    let inputs = (callback, (constant(), (constant(), ())));
                    generator.take(Invoke::<2>.sweep(site(), tape, (&mut entry, row, col), inputs))
                });
                generator.gives(tape, matrix)
            }
        }

        formulas! {
            impl [T: Floating, $($generics)*] for $ty, of T, where [$($($bounds)*)?];

            New $from_iterator($($size = $of,)* numbers: Vec<T>) -> $ty => 1 Joined;
            New $from_row_iterator($($size = $of,)* numbers: Vec<T>) -> $ty => 1 ByRows;
        }
    )*};
}

by_sizes! {
    [const R: usize, const C: usize] SMatrix<T, R, C>: () from_fn from_iterator from_row_iterator;
    [const C: usize] Heap<T, Dyn, Const<C>>: (rows: usize) from_fn from_iterator from_row_iterator;
    [const R: usize] Heap<T, Const<R>, Dyn>: (cols: usize) from_fn from_iterator from_row_iterator;
    [] DMatrix<T>: (rows: usize, cols: usize) from_fn from_iterator from_row_iterator;
    [R: Dim, C: Dim, S] Matrix<T, R, C, S> where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>]: (rows: R, cols: C)
        from_fn_generic from_iterator_generic from_row_iterator_generic;
}

formulas! {
    impl [T: Floating, R: Dim, C: Dim, S,] for Matrix<T, R, C, S>, of T, where [DefaultAllocator: Allocator<R, C, Buffer<T> = S>,];

    New from_element_generic(rows = R, cols = C, number: T) -> Matrix<T, R, C, S> => 1 Repeated;
    New repeat_generic(rows = R, cols = C, number: T) -> Matrix<T, R, C, S> => 1 Repeated;
    New from_diagonal_element_generic(rows = R, cols = C, number: T) -> Matrix<T, R, C, S> where [T: Zero + One]
        => 1 RepeatedOnDiagonal;
    New from_column_slice_generic(rows = R, cols = C, numbers: &'a [T]) -> Matrix<T, R, C, S> => 1 Joined;
    New from_row_slice_generic(rows = R, cols = C, numbers: &'a [T]) -> Matrix<T, R, C, S> => 1 ByRows;
}

/// The constructors that take the numbers, from whose count one size may follow.
macro_rules! by_numbers {
    ($([$($generics:tt)*] $ty:ty: $($size:ident)*, $($each:ident)*;)*) => {$(
        formulas! {
            impl [T: Floating, $($generics)*] for $ty, of T, where [];

            New from_column_slice($($size = usize,)* numbers: &'a [T]) -> $ty => 1 Joined;
            New from_row_slice($($size = usize,)* numbers: &'a [T]) -> $ty => 1 ByRows;
            New from_diagonal_element($($each = usize,)* number: T) -> $ty where [T: Zero + One] => 1 RepeatedOnDiagonal;
        }
    )*};
}

by_numbers! {
    [const R: usize, const C: usize,] SMatrix<T, R, C>: , ;
    [const C: usize,] Heap<T, Dyn, Const<C>>: , rows;
    [const R: usize,] Heap<T, Const<R>, Dyn>: , cols;
    [] DMatrix<T>: rows cols, rows cols;
}

/// A matrix on the heap takes over a vector, whatever its entries are.
macro_rules! on_the_heap {
    (@later $back:ty;) => { $back };
    (@later $back:ty; $size:ident $($rest:ident)*) => { Later<on_the_heap!(@later $back; $($rest)*)> };
    (@delay $back:expr;) => { $back };
    (@delay $back:expr; $size:ident $($rest:ident)*) => { Later(on_the_heap!(@delay $back; $($rest)*)) };
    (@repeats $generics:tt $ty:ty, $name:ident ($($size:ident)*) $dims:expr) => {
        written! {
            impl $generics for $ty, where [], |tape|

            New fn $name($($size: usize,)* entry: T => input) -> $ty, on_the_heap!(@later Repetition<T, M>; $($size)*) {
                let (rows, cols) = $dims;
                let (entries, (shadow, back)) = repeated(tape, (entry, input), rows.value() * cols.value());
                let matrix = Matrix::from_vec_generic(rows, cols, entries);
                let shadow = adopted(&matrix, shadow);
                (matrix, (shadow, on_the_heap!(@delay back; $($size)*)))
            }
        }
    };
    ($([$($generics:tt)*] $ty:ty: $($size:ident)*, $($each:ident)* => $dims:expr;)*) => {$(
        on_the_heap!(@repeats [T: Differentiable + Scalar, $($generics)*] $ty, from_element ($($each)*) $dims);
        on_the_heap!(@repeats [T: Differentiable + Scalar, $($generics)*] $ty, repeat ($($each)*) $dims);

        written! {
            impl [T: Differentiable + Scalar, $($generics)*] for $ty, where [], |tape|

            New fn from_vec($($size: usize,)* entries: Vec<T> => input) -> $ty, NoBack {
                let shadow = input.or_constant(tape, &entries);
                let matrix = <$ty>::from_vec($($size,)* entries);
                let shadow = adopted(&matrix, shadow);
                view(matrix, shadow)
            }
        }
    )*};
}

on_the_heap! {
    [const C: usize] Heap<T, Dyn, Const<C>>: , rows => (Dyn(rows), Const::<C>);
    [const R: usize] Heap<T, Const<R>, Dyn>: , cols => (Const::<R>, Dyn(cols));
    [] DMatrix<T>: rows cols, rows cols => (Dyn(rows), Dyn(cols));
}

formulas! {
    impl [T: Floating, const R: usize, const C: usize,] for SMatrix<T, R, C>, of T, where [];

    New from_element(number: T) -> SMatrix<T, R, C> => 1 Repeated;
    New repeat(number: T) -> SMatrix<T, R, C> => 1 Repeated;
    New from_vec(numbers: Vec<T>) -> SMatrix<T, R, C> => 1 Joined;
    New from_columns(columns: &'a [SVector<T, R>]) -> SMatrix<T, R, C> => 1 Joined;
    New from_rows(rows: &'a [RowSVector<T, C>]) -> SMatrix<T, R, C> => 1 ByRows;
}

macro_rules! from_lines {
    ($($generics:tt $ty:ty: $rows:ty, $cols:ty;)*) => {$(
        written! {
            impl $generics for $ty, where [], |tape|

            New fn from_columns[S: RawStorage<T, $rows>](columns: &'a [Vector<T, $rows, S>] => input)
                -> $ty, Gave<Joined, (), $ty, T, M, 1>
            where [Vector<T, $rows, S>: Pieces<T>] {
                let mut call = Call::new(tape);
                call.elements(columns, input);
                call.gives(Joined, <$ty>::from_columns(columns), ())
            }

            New fn from_rows[S: RawStorage<T, U1, $cols>](rows: &'a [RowVector<T, $cols, S>] => input)
                -> $ty, Gave<ByRows, (), $ty, T, M, 1>
            where [RowVector<T, $cols, S>: Pieces<T>] {
                let mut call = Call::new(tape);
                call.elements(rows, input);
                call.gives(ByRows, <$ty>::from_rows(rows), ())
            }
        }
    )*};
}

from_lines! {
    [T: Floating, C: Dim] Heap<T, Dyn, C>: Dyn, C;
    [T: Floating, const R: usize] Heap<T, Const<R>, Dyn>: Const<R>, Dyn;
}

formulas! {
    impl [T: Floating + Zero, const D: usize,] for SMatrix<T, D, D>, of T, where [];

    New from_diagonal[S: RawStorage<T, Const<D>>](diagonal: &'a Vector<T, Const<D>, S>) -> SMatrix<T, D, D> => 1 OnDiagonal;
}

formulas! {
    impl [T: Floating + Zero,] for DMatrix<T>, of T, where [];

    New from_diagonal[S: RawStorage<T, Dyn>](diagonal: &'a Vector<T, Dyn, S>) -> DMatrix<T> => 1 OnDiagonal;
}
