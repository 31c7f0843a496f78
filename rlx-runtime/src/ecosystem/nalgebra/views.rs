//! Methods that point into a matrix, or write through such a view.

use super::nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use crate::call::{Input, NoBack, Role, Site, Swept};
use crate::dense::declare::{formulas, written};
use crate::dense::formulas::{Joined, Repeated};
use crate::dense::iterators::{iterators, listed};
use crate::dense::pieces::{Call, Gave, NO_CELL, cells};
use crate::dense::{Application, Holds, Leaves, Numbers, Operand, Origin, Pulled, Tabled};
use crate::library::declare::{inputs, twin, view};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Fixed, Grid, Ptr, Shape};
use crate::tangent::{Differentiable, Floating, ShadowOf};

type Plane<T, M> = Grid<ShadowOf<T, M>, 2>;

/// The shadows of the entries of a matrix of the size `dims`, whose own is at `place`.
#[inline]
fn plane<X: Holds<T>, T: Differentiable, M: Mode>(place: Ptr<ShadowOf<X, M>>, dims: (usize, usize)) -> Plane<T, M> {
    X::ShadowShape::entries::<M>(place).plane(dims)
}

#[inline]
fn part<S: crate::shadow::Shadow>(whole: Grid<S, 2>, start: (usize, usize), dims: (usize, usize)) -> Grid<S, 2> {
    whole.sliced(0, start.0, 1, dims.0).sliced(1, start.1, 1, dims.1)
}

macro_rules! views {
    ($(
        $shared:ident $mutable:ident $given:ident $sizes:tt $generics:tt $parameters:tt -> $rows:ty, $cols:ty =
            |$dims:tt| $start:expr;
    )*) => {$(
        views!(@ ByRef [] RawStorage MatrixView $shared $given $sizes $generics $parameters $rows, $cols, $dims $start);
        views!(@ ByMut [mut] RawStorageMut MatrixViewMut $mutable $given $sizes $generics $parameters $rows, $cols, $dims $start);
    )*};
    (
        @ $takes:ident [$($mut:tt)?] $storage:ident $view:ident $name:ident $given:ident [$($size:ident),*] [$($generics:tt)*]
        ($($arg:ident: $ty:ty),*) $rows:ty, $cols:ty, $dims:tt $start:expr
    ) => {const _: () = {
        twin!(Rule);

        #[allow(unused_parens)]
        impl Rule {
            /// Takes the call's generic arguments.
            #[inline]
            #[allow(dead_code)]
            pub fn $given<$(const $size: usize),*>(self, site: Site<()>) -> Site<($(Const<$size>),*)> {
                site.given()
            }

            #[inline(always)]
            #[track_caller]
            #[allow(clippy::type_complexity)]
            pub fn sweep<'a, T: Differentiable, R: Dim, C: Dim, S: $storage<T, R, C>, $($generics)* M: Mode, Y $(, const $size: usize)*>(
                self,
                _: Site<($(Const<$size>),*)>,
                _: Tape<M>,
                (matrix, $($arg),*): (&'a $($mut)? Matrix<T, R, C, S>, $($ty),*),
                (input, _): (Input<impl Role, Ptr<ShadowOf<Matrix<T, R, C, S>, M>>>, inputs!(type $([$ty])*)),
            ) -> Swept<$view<'a, T, $rows, $cols, S::RStride, S::CStride>, M, NoBack>
            where
                Matrix<T, R, C, S>: Holds<T>,
                $view<'a, T, $rows, $cols, S::RStride, S::CStride>: Differentiable<ShadowShape = Y>,
                Y: Shape<In<M> = Plane<T, M>>,
            {
                let (whole, $dims) = (plane::<Matrix<T, R, C, S>, T, M>(input.shadow, matrix.shape()), matrix.shape_generic());
                let start = $start;
                let result: $view<'a, T, $rows, $cols, _, _> = matrix.$name($($arg),*);
                let leaves = part(whole, start, result.shape());
                view(result, leaves)
            }
        }

        formulas!(@register [T: Differentiable, R: Dim, C: Dim, S: $storage<T, R, C>] Matrix<T, R, C, S>, [] $takes $name);
    };};
}

views! {
    row row_mut given0 [] [] (row: usize) -> U1, C = |_| (row, 0);
    column column_mut given0 [] [] (col: usize) -> R, U1 = |_| (0, col);
    row_part row_part_mut given0 [] [] (row: usize, len: usize) -> U1, Dyn = |_| (row, 0);
    column_part column_part_mut given0 [] [] (col: usize, len: usize) -> Dyn, U1 = |_| (0, col);
    rows rows_mut given0 [] [] (first: usize, count: usize) -> Dyn, C = |_| (first, 0);
    columns columns_mut given0 [] [] (first: usize, count: usize) -> R, Dyn = |_| (0, first);
    view view_mut given0 [] [] (start: (usize, usize), dims: (usize, usize)) -> Dyn, Dyn = |_| start;
    fixed_rows fixed_rows_mut given1 [ROWS] [] (first: usize) -> Const<ROWS>, C = |_| (first, 0);
    fixed_columns fixed_columns_mut given1 [COLS] [] (first: usize) -> R, Const<COLS> = |_| (0, first);
    fixed_view fixed_view_mut given2 [ROWS, COLS] [] (row: usize, col: usize) -> Const<ROWS>, Const<COLS> = |_| (row, col);
    rows_generic rows_generic_mut given0 [] [R2: Dim,] (first: usize, count: R2) -> R2, C = |_| (first, 0);
    columns_generic columns_generic_mut given0 [] [C2: Dim,] (first: usize, count: C2) -> R, C2 = |_| (0, first);
    generic_view generic_view_mut given0 [] [R2: Dim, C2: Dim,] (start: (usize, usize), dims: (R2, C2)) -> R2, C2 = |_| start;
    rows_range rows_range_mut given0 [] [I: DimRange<R>,] (rows: I) -> I::Size, C = |dims| (rows.begin(dims.0), 0);
    columns_range columns_range_mut given0 [] [J: DimRange<C>,] (cols: J) -> R, J::Size = |dims| (0, cols.begin(dims.1));
    view_range view_range_mut given0 [] [I: DimRange<R>, J: DimRange<C>,] (rows: I, cols: J) -> I::Size, J::Size =
        |dims| (rows.begin(dims.0), cols.begin(dims.1));
}

macro_rules! lines {
    ($(
        $takes:ident [$($mut:tt)?] $hold:ident $storage:ident $(+ $bound:ident)?, $name:ident -> $iterator:ident of $view:ident<$rows:ty, $cols:ty>,
            along $axis:literal;
    )*) => {$(
        iterators! {
            $hold ['a, T: Scalar, R: Dim, C: Dim, S: $storage<T, R, C> $(+ $bound)?] iter::$iterator<'a, T, R, C, S>
                => $view<'a, T, $rows, $cols, S::RStride, S::CStride>;
        }

        written! {
            impl [T: Differentiable + Scalar, R: Dim, C: Dim, S: $storage<T, R, C>] for Matrix<T, R, C, S>, where [], |tape|

            $takes fn $name[Y: Shape<In<M> = Plane<T, M>>](matrix: &'a $($mut)? Matrix<T, R, C, S> => input)
                -> iter::$iterator<'a, T, R, C, S>, NoBack
            where [Matrix<T, R, C, S>: Holds<T>, iter::$iterator<'a, T, R, C, S>: Differentiable<ShadowShape = crate::shadow::Slice<Y>>] {
                let (whole, lines) = (plane::<Matrix<T, R, C, S>, T, M>(input.shadow, matrix.shape()), matrix.$name());
                let count = lines.len();
                listed::<_, Y, M>(tape, (lines, count), |at| whole.sliced($axis, at, 1, 1))
            }
        }
    )*};
}

lines! {
    ByRef [] shared RawStorage + Clone, row_iter -> RowIter of MatrixView<U1, C>, along 0;
    ByRef [] shared RawStorage + Clone, column_iter -> ColumnIter of MatrixView<R, U1>, along 1;
    ByMut [mut] mutable RawStorageMut, row_iter_mut -> RowIterMut of MatrixViewMut<U1, C>, along 0;
    ByMut [mut] mutable RawStorageMut, column_iter_mut -> ColumnIterMut of MatrixViewMut<R, U1>, along 1;
}

macro_rules! slices {
    ($($takes:ident [$($mut:tt)?] $storage:ident $name:ident;)*) => {$(
        written! {
            impl [T: Differentiable, R: Dim, C: Dim, S: $storage<T, R, C> + IsContiguous] for Matrix<T, R, C, S>, where [], |_|

            $takes fn $name(matrix: &'a $($mut)? Matrix<T, R, C, S> => input) -> &'a $($mut)? [T], NoBack
            where [Matrix<T, R, C, S>: Holds<T>] {
                let leaves = plane::<Matrix<T, R, C, S>, T, M>(input.shadow, matrix.shape()).as_slice();
                view(matrix.$name(), leaves.expect("the shadow of a contiguous matrix is contiguous"))
            }
        }
    )*};
}

slices! {
    ByRef [] RawStorage as_slice;
    ByMut [mut] RawStorageMut as_mut_slice;
}

/// These touch one line, so that filling a matrix line by line costs no more than its size.
macro_rules! setters {
    ($($name:ident($index:ident, $line:ty) where [$($bounds:tt)*], S2: $storage:path, at $start:expr;)*) => {$(
        const _: () = {
            twin!(Rule);

            impl Rule {
                #[inline(always)]
                #[track_caller]
                #[allow(clippy::type_complexity)]
                pub fn sweep<'a, T: Floating, R: Dim, C: Dim, S: StorageMut<T, R, C>, D: Dim, S2: $storage, M: Mode, F: Role>(
                    self,
                    _: Site<()>,
                    tape: Tape<M>,
                    (matrix, $index, line): (&'a mut Matrix<T, R, C, S>, usize, &'a $line),
                    (target, inputs): (
                        Input<impl Role, Ptr<ShadowOf<Matrix<T, R, C, S>, M>>>,
                        (Input<impl Role, Fixed>, (Input<F, ShadowOf<&'a $line, M>>, ())),
                    ),
                ) -> Swept<(), M, Pulled<
                    Joined,
                    (Fixed, (Fixed, (Origin<<&'a $line as Differentiable>::ShadowShape, F::Active, M>, ()))),
                    crate::dense::Placed<super::types::Linear, ::core::marker::PhantomData<T>, crate::dense::Linked<crate::dense::Varying, 2>>,
                    M,
                    1,
                >>
                where
                    Matrix<T, R, C, S>: Holds<T>,
                    &'a $line: Numbers<T>,
                    $($bounds)*
                {
                    let (args, all) = ((Fixed, (Fixed, (Operand(&line), ()))), (inputs.0, inputs));
                    let application = Application::<_, _, T, M, 1>::new(tape, Joined, args, all);
                    let whole = plane::<Matrix<T, R, C, S>, T, M>(target.or_constant(tape, &matrix), matrix.shape());
                    matrix.$name($index, line);
                    application.fills(&matrix.view($start, line.shape()), part(whole, $start, line.shape()))
                }
            }

            formulas!(@register [T: Floating, R: Dim, C: Dim, S: StorageMut<T, R, C>] Matrix<T, R, C, S>, [] ByMut $name);
        };
    )*};
}

setters! {
    set_column(col, Vector<T, D, S2>) where [ShapeConstraint: SameNumberOfRows<R, D>], S2: RawStorage<T, D, U1>, at (0, col);
    set_row(row, RowVector<T, D, S2>) where [ShapeConstraint: SameNumberOfColumns<C, D>], S2: RawStorage<T, U1, D>, at (row, 0);
}

macro_rules! fillers {
    ($($name:ident($index:ident): $line:ident along $axis:literal;)*) => {
        written! {
            impl [T: Floating, R: Dim, C: Dim, S: RawStorageMut<T, R, C>] for Matrix<T, R, C, S>, where [], |tape|

            $(ByMut fn $name(matrix: &'a mut Matrix<T, R, C, S> => target, $index: usize, number: T => input)
                -> (), Gave<Repeated, cells!((), (), T), (), T, M, 1>
            where [Matrix<T, R, C, S>: Holds<T>] {
                let (whole, mut call) = (plane::<Matrix<T, R, C, S>, T, M>(target.or_constant(tape, &matrix), matrix.shape()), Call::new(tape));
                let cells = (NO_CELL, (NO_CELL, (call.owned(&number, input), ())));
                matrix.$name($index, number);
                let written = alloc::vec![number; matrix.$line($index).len()];
                ((), call.fills(Repeated, &written, (), cells, |_, job| whole.sliced($axis, $index, 1, 1).each_run(|_, run| job(run))))
            })*
        }
    };
}

fillers! {
    fill_row(row): row along 0;
    fill_column(col): column along 1;
}

/// Methods that lend out the same numbers under another type.
macro_rules! insides {
    ($([$($generics:tt)*] $ty:ty: $name:ident -> $inner:ty;)*) => {$(
        written! {
            impl [T: super::types::Field, $($generics)*] for $ty, where [], |_|

            ByRef fn $name(it: &'a $ty => input) -> &'a $inner, NoBack {
                view(it.$name(), input.shadow)
            }
        }
    )*};
}

insides! {
    [const D: usize] Unit<SVector<T, D>>: as_ref -> SVector<T, D>;
    [] UnitComplex<T>: complex -> Complex<T>;
    [] UnitQuaternion<T>: as_ref -> Quaternion<T>;
    [] UnitQuaternion<T>: quaternion -> Quaternion<T>;
    [] Quaternion<T>: as_vector -> Vector4<T>;
    [const D: usize] Rotation<T, D>: matrix -> SMatrix<T, D, D>;
}
