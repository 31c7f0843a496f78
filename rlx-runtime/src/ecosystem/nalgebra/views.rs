//! Methods that point into a matrix, or write through such a view.

use super::nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::types::Field;
use crate::call::{Input, NoBack, Role, Site, Swept};
use crate::dense::declare::{formulas, written};
use crate::dense::formulas::Joined;
use crate::dense::{Application, Dense, Leaves, Numbers, Operand, Origin, Pulled};
use crate::library::declare::{inputs, twin, view};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Fixed, Grid, Leaf, Ptr, Shape};
use crate::tangent::{Differentiable, ShadowOf};

type Plane<T, M> = Grid<Leaf<T, M>, 2>;

/// The leaves of a matrix of the size `dims`, whose shadow is at `place`.
#[inline]
fn plane<X: Numbers<T>, T: Field, M: Mode>(place: Ptr<ShadowOf<X, M>>, dims: (usize, usize)) -> Plane<T, M> {
    X::ShadowShape::leaves(place).plane(dims)
}

#[inline]
fn part<T: Field, M: Mode>(whole: Plane<T, M>, start: (usize, usize), dims: (usize, usize)) -> Plane<T, M> {
    whole.sliced(0, start.0, 1, dims.0).sliced(1, start.1, 1, dims.1)
}

macro_rules! views {
    ($($shared:ident $mutable:ident $given:ident $sizes:tt $parameters:tt -> $rows:ty, $cols:ty = $start:expr;)*) => {$(
        views!(@ ByRef [] Storage MatrixView $shared $given $sizes $parameters $rows, $cols, $start);
        views!(@ ByMut [mut] StorageMut MatrixViewMut $mutable $given $sizes $parameters $rows, $cols, $start);
    )*};
    (
        @ $takes:ident [$($mut:tt)?] $storage:ident $view:ident $name:ident $given:ident [$($size:ident),*]
        ($($arg:ident: $ty:ty),*) $rows:ty, $cols:ty, $start:expr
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
            pub fn sweep<'a, T: Field, R: Dim, C: Dim, S: $storage<T, R, C>, M: Mode, Y $(, const $size: usize)*>(
                self,
                _: Site<($(Const<$size>),*)>,
                _: Tape<M>,
                (matrix, $($arg),*): (&'a $($mut)? Matrix<T, R, C, S>, $($ty),*),
                (input, _): (Input<impl Role, Ptr<ShadowOf<Matrix<T, R, C, S>, M>>>, inputs!(type $([$ty])*)),
            ) -> Swept<$view<'a, T, $rows, $cols, S::RStride, S::CStride>, M, NoBack>
            where
                Matrix<T, R, C, S>: Numbers<T>,
                $view<'a, T, $rows, $cols, S::RStride, S::CStride>: Differentiable<ShadowShape = Y>,
                Y: Shape<In<M> = Plane<T, M>>,
            {
                let whole = plane::<Matrix<T, R, C, S>, T, M>(input.shadow, matrix.shape());
                let result = matrix.$name::<$($size),*>($($arg),*);
                let leaves = part(whole, $start, result.shape());
                view(result, leaves)
            }
        }

        formulas!(@register [T: Field, R: Dim, C: Dim, S: $storage<T, R, C>] Matrix<T, R, C, S>, [] $takes $name);
    };};
}

views! {
    row row_mut given0 [] (row: usize) -> U1, C = (row, 0);
    column column_mut given0 [] (col: usize) -> R, U1 = (0, col);
    rows rows_mut given0 [] (first: usize, count: usize) -> Dyn, C = (first, 0);
    columns columns_mut given0 [] (first: usize, count: usize) -> R, Dyn = (0, first);
    view view_mut given0 [] (start: (usize, usize), dims: (usize, usize)) -> Dyn, Dyn = start;
    fixed_rows fixed_rows_mut given1 [ROWS] (first: usize) -> Const<ROWS>, C = (first, 0);
    fixed_columns fixed_columns_mut given1 [COLS] (first: usize) -> R, Const<COLS> = (0, first);
    fixed_view fixed_view_mut given2 [ROWS, COLS] (row: usize, col: usize) -> Const<ROWS>, Const<COLS> = (row, col);
}

macro_rules! slices {
    ($($takes:ident [$($mut:tt)?] $storage:ident $name:ident;)*) => {$(
        written! {
            impl [T: Field, R: Dim, C: Dim, S: $storage<T, R, C> + IsContiguous] for Matrix<T, R, C, S>, where [], |_|

            $takes fn $name(matrix: &'a $($mut)? Matrix<T, R, C, S> => input) -> &'a $($mut)? [T], NoBack
            where [Matrix<T, R, C, S>: Numbers<T>] {
                let leaves = plane::<Matrix<T, R, C, S>, T, M>(input.shadow, matrix.shape()).as_slice();
                view(matrix.$name(), leaves.expect("the shadow of a contiguous matrix is contiguous"))
            }
        }
    )*};
}

slices! {
    ByRef [] Storage as_slice;
    ByMut [mut] StorageMut as_mut_slice;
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
                pub fn sweep<'a, T: Field, R: Dim, C: Dim, S: StorageMut<T, R, C>, D: Dim, S2: $storage, M: Mode, F: Role>(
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
                    <DMatrixView<'static, T> as Differentiable>::ShadowShape,
                    M,
                    1,
                >>
                where
                    Matrix<T, R, C, S>: Numbers<T>,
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

            formulas!(@register [T: Field, R: Dim, C: Dim, S: StorageMut<T, R, C>] Matrix<T, R, C, S>, [] ByMut $name);
        };
    )*};
}

setters! {
    set_column(col, Vector<T, D, S2>) where [ShapeConstraint: SameNumberOfRows<R, D>], S2: RawStorage<T, D, U1>, at (0, col);
    set_row(row, RowVector<T, D, S2>) where [ShapeConstraint: SameNumberOfColumns<C, D>], S2: RawStorage<T, U1, D>, at (row, 0);
}

/// Methods that lend out the same numbers under another type.
macro_rules! insides {
    ($([$($generics:tt)*] $ty:ty: $name:ident -> $inner:ty;)*) => {$(
        written! {
            impl [T: Field, $($generics)*] for $ty, where [], |_|

            ByRef fn $name(it: &'a $ty => input) -> &'a $inner, NoBack {
                view(it.$name(), input.shadow)
            }
        }
    )*};
}

insides! {
    [const D: usize] Unit<SVector<T, D>>: as_ref -> SVector<T, D>;
    [] UnitQuaternion<T>: as_ref -> Quaternion<T>;
    [] UnitQuaternion<T>: quaternion -> Quaternion<T>;
    [] Quaternion<T>: as_vector -> Vector4<T>;
    [const D: usize] Rotation<T, D>: matrix -> SMatrix<T, D, D>;
}
