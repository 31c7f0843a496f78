//! Dense matrices, columns and rows, and their views.

use faer_0_24::mat::AsMatRef;
use faer_0_24::{Col, ColMut, ColRef, Mat, MatMut, MatRef, Row, RowMut, RowRef};

use super::{Field, Linear};
use crate::call::{Invoke, Invoked, NoBack, site};
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::{
    Determinant, Filled, Joined, Length, Overwritten, Product, Repeated, SquaredLength, Total,
};
use crate::dense::operators::{combine, linear};
use crate::dense::table::{Table, differentiable};
use crate::dense::{Generated, Generator, Linked, ShapeOf, Varying, constant};
use crate::library::declare::view;
use crate::shadow::{Grid, Link, Nil, Shadow};
use crate::tangent::{Extent, Hold, ShadowOf};

/// Columns are padded, so a matrix is seldom one slice.
#[inline]
fn extent<T>(m: MatRef<T>) -> Extent {
    let lines = (m.row_stride() == 1).then(|| (m.as_ptr().cast(), m.col_stride()));
    let first = if m.row_stride() == 1 && m.ncols() == 1 { m.as_ptr().cast() } else { core::ptr::null() };
    Extent { first, lines, ..Extent::of(&[m.nrows(), m.ncols()]) }
}

#[inline]
fn change_each<T>(m: MatMut<T>, change: impl FnMut(&mut T)) {
    m.col_iter_mut().flat_map(ColMut::iter_mut).for_each(change);
}

macro_rules! tables {
    ($([$($lifetime:lifetime)?] $ty:ty, held $hold:ident = |$this:ident, $change:tt| $shared:expr, $changed:expr, $owned:ty = $zero:expr;)*) => {$(
        impl<$($lifetime,)? T: Field> Table for $ty {
            type Entry = T;

            const HOLD: Hold = Hold::$hold;

            #[inline]
            fn entries(&self) -> impl Iterator<Item = &T> {
                let $this = self;
                $shared.col_iter().flat_map(ColRef::iter)
            }

            #[inline]
            #[allow(unused_variables)]
            fn change(&mut self, $change: impl FnMut(&mut T)) {
                let $this = self;
                $changed
            }

            #[inline]
            fn extent(&self) -> Extent {
                let $this = self;
                extent($shared)
            }
        }

        differentiable!([$($lifetime,)? T: Field] $ty => $owned, of T, Linear, Linked<Varying, 2>, zero |$this| $zero;);
        super::references!([$($lifetime)?] &$ty);
        super::references!([$($lifetime)?] &mut $ty);

        formulas! {
            impl [$($lifetime,)? T: Field,] for $ty, of T, where [];

            ByRef norm_l2(m: &'a $ty) -> T => 1 Length;
            ByRef squared_norm_l2(m: &'a $ty) -> T => 1 SquaredLength;
            ByRef sum(m: &'a $ty) -> T => 1 Total<false>;
            ByRef to_owned(m: &'a $ty) -> $owned => 1 Joined;
        }

        queries! {
            impl [$($lifetime,)? T: Field,] for $ty, where [];

            ByRef nrows() -> usize;
            ByRef ncols() -> usize;
            ByRef shape() -> (usize, usize);
            ByRef is_all_finite() -> bool;
            ByRef has_nan() -> bool;
        }
    )*};
}

tables! {
    [] Mat<T>, held Owned = |it, change| it.as_ref(), change_each(it.as_mut(), change), Mat<T> = Mat::zeros(it.nrows(), it.ncols());
    ['b] MatRef<'b, T>, held Shared = |it, _| it.as_ref(), {}, Mat<T> = Mat::zeros(it.nrows(), it.ncols());
    ['b] MatMut<'b, T>, held Mutable = |it, change| it.as_ref(), change_each(it.as_mut(), change), Mat<T> = Mat::zeros(it.nrows(), it.ncols());
    [] Col<T>, held Owned = |it, change| it.as_mat(), it.iter_mut().for_each(change), Col<T> = Col::zeros(it.nrows());
    ['b] ColRef<'b, T>, held Shared = |it, _| it.as_mat(), {}, Col<T> = Col::zeros(it.nrows());
    ['b] ColMut<'b, T>, held Mutable = |it, change| it.as_ref().as_mat(), it.as_mut().iter_mut().for_each(change), Col<T> = Col::zeros(it.nrows());
    [] Row<T>, held Owned = |it, change| it.as_mat(), it.iter_mut().for_each(change), Row<T> = Row::zeros(it.ncols());
    ['b] RowRef<'b, T>, held Shared = |it, _| it.as_mat(), {}, Row<T> = Row::zeros(it.ncols());
    ['b] RowMut<'b, T>, held Mutable = |it, change| it.as_ref().as_mat(), it.as_mut().iter_mut().for_each(change), Row<T> = Row::zeros(it.ncols());
}

linear!(Linear);
combine!([] Linear, Linear: mul => Product;);

#[inline]
fn turned<S: Shadow>(whole: Grid<S, 2>) -> Grid<S, 2> {
    whole.with_axes([Some(1), Some(0)])
}

/// Each method is that of an owner, which lends, and that of a view, which is taken by value.
macro_rules! views {
    ($(
        $takes:ident [$($mut:tt)?] $owner:ident $view:ident: $name:ident($($arg:ident),*) -> $result:ident = |$whole:ident| $part:expr;
    )*) => {$(
        written! {
            impl [T: Field] for $owner<T>, where [], |_|

            $takes fn $name(m: &'a $($mut)? $owner<T> => input $(, $arg: usize)*) -> $result<'a, T>, NoBack {
                let (result, $whole) = (m.$name($($arg),*), input.shadow.read());
                view(result, $part)
            }
        }

        written! {
            impl ['b, T: Field] for $view<'b, T>, where [], |_|

            ByValue fn $name(m: $view<'b, T> => input $(, $arg: usize)*) -> $result<'b, T>, NoBack {
                let (result, $whole) = (m.$name($($arg),*), input.shadow);
                view(result, $part)
            }
        }
    )*};
}

views! {
    ByRef [] Mat MatRef: transpose() -> MatRef = |whole| turned(whole);
    ByRef [] Col ColRef: transpose() -> RowRef = |whole| turned(whole);
    ByRef [] Row RowRef: transpose() -> ColRef = |whole| turned(whole);
    ByRef [] Col ColRef: as_mat() -> MatRef = |whole| whole;
    ByRef [] Mat MatRef: col(at) -> ColRef = |whole| whole.sliced(1, at, 1, 1);
    ByRef [] Mat MatRef: row(at) -> RowRef = |whole| whole.sliced(0, at, 1, 1);
    ByRef [] Mat MatRef: subrows(first, count) -> MatRef = |whole| whole.sliced(0, first, 1, count);
    ByRef [] Col ColRef: subrows(first, count) -> ColRef = |whole| whole.sliced(0, first, 1, count);
    ByRef [] Mat MatRef: subcols(first, count) -> MatRef = |whole| whole.sliced(1, first, 1, count);
    ByRef [] Mat MatRef: submatrix(row, col, rows, cols) -> MatRef = |whole| whole.sliced(0, row, 1, rows).sliced(1, col, 1, cols);
    ByMut [mut] Mat MatMut: col_mut(at) -> ColMut = |whole| whole.sliced(1, at, 1, 1);
    ByMut [mut] Mat MatMut: row_mut(at) -> RowMut = |whole| whole.sliced(0, at, 1, 1);
    ByMut [mut] Mat MatMut: submatrix_mut(row, col, rows, cols) -> MatMut = |whole| whole.sliced(0, row, 1, rows).sliced(1, col, 1, cols);
}

macro_rules! owners {
    ($($owner:ident $shared:ident $mutable:ident ($($size:ident),*) ($($at:ident),*) $arity:literal $inputs:expr, $shadows:ty;)*) => {$(
        written! {
            impl [T: Field] for $owner<T>, where [], |tape|

            ByRef fn as_ref(m: &'a $owner<T> => input) -> $shared<'a, T>, NoBack {
                view(m.as_ref(), input.shadow.read())
            }

            ByMut fn as_mut(m: &'a mut $owner<T> => input) -> $mutable<'a, T>, NoBack {
                view(m.as_mut(), input.shadow.read())
            }

            New fn from_fn($($size: usize,)* entry: impl FnMut($(owners!(@index $at)),*) -> T as callback)
                -> $owner<T>, Generated<Invoked<$shadows, ShadowOf<T, M>, M>, ShapeOf<$owner<T>>, M>
            {
                let mut generator = Generator::new();
                let matrix = $owner::from_fn($($size,)* |$($at),*| {
                    generator.take(Invoke::<$arity>.sweep(site(), tape, (&mut entry, $($at),*), (callback, $inputs)))
                });
                generator.gives(tape, matrix)
            }
        }

        formulas! {
            impl [T: Field,] for $owner<T>, of T, where [];

            New full($($size = usize,)* number: T) -> $owner<T> => 1 Repeated;
        }
    )*};
    (@index $at:ident) => { usize };
}

owners! {
    Mat MatRef MatMut (rows, cols) (row, col) 2 (constant(), (constant(), ())), (Nil, (Nil, ()));
    Col ColRef ColMut (rows) (row) 1 (constant(), ()), (Nil, ());
}

written! {
    impl ['b, T: Field] for ColRef<'b, T>, where [], |tape|

    New fn from_slice(numbers: &'b [T] => input) -> ColRef<'b, T>, NoBack {
        view(ColRef::from_slice(numbers), Grid::over(input.or_constant(tape, &numbers), &[numbers.len(), 1]))
    }
}

written! {
    impl ['b, T: Field] for MatRef<'b, T>, where [], |tape|

    New fn from_column_major_slice(numbers: &'b [T] => input, rows: usize, cols: usize) -> MatRef<'b, T>, NoBack {
        let result = MatRef::from_column_major_slice(numbers, rows, cols);
        view(result, Grid::over(input.or_constant(tape, &numbers), &[rows, cols]))
    }

    New fn from_row_major_slice(numbers: &'b [T] => input, rows: usize, cols: usize) -> MatRef<'b, T>, NoBack {
        let result = MatRef::from_row_major_slice(numbers, rows, cols);
        view(result, turned(Grid::over(input.or_constant(tape, &numbers), &[cols, rows])))
    }
}

macro_rules! changes {
    ($($ty:ty, from $trait:path;)*) => {$(
        formulas! {
            impl ['b, T: Field,] for $ty, of T, where [];

            ByMut fill(m: &'a mut $ty, number: T) => 2 Filled;
            ByMut copy_from[X: $trait](m: &'a mut $ty, other: X) => 2 Overwritten;
        }
    )*};
}

changes! {
    MatMut<'b, T>, from AsMatRef<T = T, Rows = usize, Cols = usize>;
    ColMut<'b, T>, from faer_0_24::col::AsColRef<T = T, Rows = usize>;
}

macro_rules! determinants {
    ($($generics:tt $ty:ty),*) => {$(
        formulas! {
            impl $generics for $ty, of T, where [];

            ByRef determinant(m: &'a $ty) -> T => 1 Determinant;
        }
    )*};
}

determinants!([T: Field,] Mat<T>, ['b, T: Field,] MatRef<'b, T>);
