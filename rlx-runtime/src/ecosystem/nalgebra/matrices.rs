//! Making matrices and vectors, and their methods.

use alloc::vec::Vec;

use super::nalgebra::allocator::{Allocator, SameShapeAllocator};
use super::nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::types::{Field, Heap};
use crate::call::Unrelated;
use crate::call::{Callback, Input, Invoke, Invoked, Role, Site, Swept, site};
use crate::dense::declare::{formulas, queries};
use crate::dense::formulas::angles::Angle;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::vector::{Cross, CrossMatrix, PerpDot};
use crate::dense::formulas::*;
use crate::dense::{Generated, Generator, constant};
use crate::library::{Indexed, Lends, MAP, filling, shell};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::rules;
use crate::shadow::{Fixed, Leaf, Nil};

formulas! {
    impl [T: Field, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByRef norm(m: &'a Matrix<T, R, C, S>) -> T => 1 Length;
    ByRef magnitude(m: &'a Matrix<T, R, C, S>) -> T => 1 Length;
    ByRef norm_squared(m: &'a Matrix<T, R, C, S>) -> T => 1 SquaredLength;
    ByRef magnitude_squared(m: &'a Matrix<T, R, C, S>) -> T => 1 SquaredLength;
    ByRef sum(m: &'a Matrix<T, R, C, S>) -> T => 1 Total<false>;
    ByRef mean(m: &'a Matrix<T, R, C, S>) -> T => 1 Total<true>;
    ByRef product(m: &'a Matrix<T, R, C, S>) -> T => 1 Folded<rules::mul>;
    ByRef max(m: &'a Matrix<T, R, C, S>) -> T => 1 Extreme<rules::max>;
    ByRef min(m: &'a Matrix<T, R, C, S>) -> T => 1 Extreme<rules::min>;
    ByRef row_sum(m: &'a Matrix<T, R, C, S>) -> RowOVector<T, C> where [DefaultAllocator: Allocator<U1, C>] => 1 Total<false>;
    ByRef row_mean(m: &'a Matrix<T, R, C, S>) -> RowOVector<T, C> where [DefaultAllocator: Allocator<U1, C>] => 1 Total<true>;
    ByRef column_sum(m: &'a Matrix<T, R, C, S>) -> OVector<T, R> where [DefaultAllocator: Allocator<R>]
        => 1 Total<false>: Total::along(m.nrows());
    ByRef column_mean(m: &'a Matrix<T, R, C, S>) -> OVector<T, R> where [DefaultAllocator: Allocator<R>]
        => 1 Total<true>: Total::along(m.nrows());
    ByRef transpose(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, C, R> where [DefaultAllocator: Allocator<C, R>] => 1 ByRows;

    ByRef dot[R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> T
        where [ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>] => 2 Dot;
    ByRef metric_distance[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> T
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => 2 Length;
    ByRef tr_mul[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> OMatrix<T, C, C2>
        where [DefaultAllocator: Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2>] => 2 Product<true>;
}

formulas! {
    impl [T: Field, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [DefaultAllocator: Allocator<R, C>,];

    ByRef clone_owned(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Joined;
    ByValue into_owned(m: Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Joined;
    ByRef lower_triangle(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Lower;
    ByRef upper_triangle(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Upper;
    ByRef abs(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Elementwise<rules::abs>;
    ByRef scale(m: &'a Matrix<T, R, C, S>, factor: T) -> OMatrix<T, R, C> => 2 Elementwise<rules::mul>;
    ByRef unscale(m: &'a Matrix<T, R, C, S>, divisor: T) -> OMatrix<T, R, C> => 2 Elementwise<rules::div>;
    ByRef add_scalar(m: &'a Matrix<T, R, C, S>, term: T) -> OMatrix<T, R, C> => 2 Elementwise<rules::add>;
    ByRef normalize(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Normalised;
    ByRef try_normalize(m: &'a Matrix<T, R, C, S>, least = T) -> Option<OMatrix<T, R, C>> => 1 Normalised;
}

macro_rules! of_the_same_size {
    ($($name:ident => $formula:ty;)*) => {
        formulas! {
            impl [T: Field, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

            $(ByRef $name[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>)
                -> MatrixSum<T, R, C, R2, C2>
            where [
                DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
                ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
            ] => 2 $formula;)*
        }
    };
}

of_the_same_size! {
    component_mul => Elementwise<rules::mul>;
    component_div => Elementwise<rules::div>;
    cross => Smooth<Cross>;
}

formulas! {
    impl [T: Field, R: Dim, C: Dim, S: StorageMut<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByMut fill(m: &'a mut Matrix<T, R, C, S>, number: T) => 2 Filled;
    ByMut scale_mut(m: &'a mut Matrix<T, R, C, S>, factor: T) => 2 Elementwise<rules::mul>;
    ByMut add_scalar_mut(m: &'a mut Matrix<T, R, C, S>, term: T) => 2 Elementwise<rules::add>;
    ByMut copy_from_slice(m: &'a mut Matrix<T, R, C, S>, numbers: &'a [T]) => 2 Overwritten;
    ByMut copy_from[R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>](m: &'a mut Matrix<T, R, C, S>, other: &'a Matrix<T, R2, C2, S2>)
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => 2 Overwritten;
}

formulas! {
    impl [T: Field, D: Dim, S: Storage<T, D, D>,] for SquareMatrix<T, D, S>, of T, where [];

    ByRef trace(m: &'a SquareMatrix<T, D, S>) -> T => 1 Trace;
    ByRef diagonal(m: &'a SquareMatrix<T, D, S>) -> OVector<T, D> where [DefaultAllocator: Allocator<D>] => 1 Diagonal;
    ByValue try_inverse(m: SquareMatrix<T, D, S>) -> Option<OMatrix<T, D, D>> where [DefaultAllocator: Allocator<D, D>] => 1 Inverse;
    ByRef determinant(m: &'a SquareMatrix<T, D, S>) -> T
        where [D: DimMin<D, Output = D>, DefaultAllocator: Allocator<D, D> + Allocator<D>] => 1 Determinant;
}

formulas! {
    impl [T: Field, D: Dim, S: Storage<T, D>,] for Vector<T, D, S>, of T, where [];

    ByRef lerp[S2: Storage<T, D>](a: &'a Vector<T, D, S>, b: &'a Vector<T, D, S2>, share: T) -> OVector<T, D>
        where [DefaultAllocator: Allocator<D>] => 3 Elementwise<rules::lerp>;
    ByRef push(v: &'a Vector<T, D, S>, last: T) -> OVector<T, DimSum<D, U1>>
        where [D: DimAdd<U1>, DefaultAllocator: Allocator<DimSum<D, U1>>] => 2 Joined;
    ByRef to_homogeneous(v: &'a Vector<T, D, S>) -> OVector<T, DimSum<D, U1>>
        where [D: DimAdd<U1>, DefaultAllocator: Allocator<DimSum<D, U1>>] => 1 Joined;
}

formulas! {
    impl [T: Field, const D: usize,] for SVector<T, D>, of T, where [];

    ByRef angle(a: &'a SVector<T, D>, b: &'a SVector<T, D>) -> T => 2 Smooth<Angle<D>>;
}

formulas! {
    impl [T: Field,] for Vector2<T>, of T, where [];

    ByRef perp(a: &'a Vector2<T>, b: &'a Vector2<T>) -> T => 2 Smooth<PerpDot>;
}

formulas! {
    impl [T: Field,] for Vector3<T>, of T, where [];

    ByRef cross_matrix(v: &'a Vector3<T>) -> Matrix3<T> => 1 Smooth<CrossMatrix>;
    ByRef xy(v: &'a Vector3<T>) -> Vector2<T> => 1 Joined;
}

formulas! {
    impl [T: Field,] for Vector4<T>, of T, where [];

    ByRef xyz(v: &'a Vector4<T>) -> Vector3<T> => 1 Joined;
}

queries! {
    impl [T: Field, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, where [];

    ByRef nrows() -> usize;
    ByRef ncols() -> usize;
    ByRef len() -> usize;
    ByRef shape() -> (usize, usize);
    ByRef is_empty() -> bool;
    ByRef is_square() -> bool;
}

macro_rules! by_entries {
    ($($ty:ident $len:literal ($($entry:ident)*);)*) => {$(
        formulas! {
            impl [T: Field,] for $ty<T>, of T, where [];

            New new($($entry: T),*) -> $ty<T> => $len ByRows;
        }
    )*};
}

by_entries! {
    Vector1 1 (a); Vector2 2 (a b); Vector3 3 (a b c); Vector4 4 (a b c d); Vector5 5 (a b c d e); Vector6 6 (a b c d e f);
    RowVector2 2 (a b); RowVector3 3 (a b c); RowVector4 4 (a b c d);
    Matrix2 4 (a b c d); Matrix2x3 6 (a b c d e f); Matrix3x2 6 (a b c d e f);
    Matrix2x4 8 (a b c d e f g h); Matrix4x2 8 (a b c d e f g h); Matrix3 9 (a b c d e f g h i);
    Matrix3x4 12 (a b c d e f g h i j k l); Matrix4x3 12 (a b c d e f g h i j k l);
    Matrix4 16 (a b c d e f g h i j k l m n o p);
}

/// The constructors that take the sizes which the type leaves open.
macro_rules! by_sizes {
    (@of $size:ident) => { usize };
    (@let $callback:ident) => { ($callback, ()) };
    (@let $callback:ident $size:ident $($rest:ident)*) => { (_, by_sizes!(@let $callback $($rest)*)) };
    (@type) => { (Input<impl Role, Callback<M>>, ()) };
    (@type $size:ident $($rest:ident)*) => { (Input<impl Role, Fixed>, by_sizes!(@type $($rest)*)) };
    ($([$($generics:tt)*] $ty:ty: $($size:ident)*;)*) => {$(
        formulas! {
            impl [T: Field, $($generics)*] for $ty, of T, where [];

            New from_element($($size = usize,)* number: T) -> $ty => 1 Repeated;
            New repeat($($size = usize,)* number: T) -> $ty => 1 Repeated;
        }

        const _: () = {
            crate::library::declare::twin!(Rule);

            impl Rule {
                #[inline(always)]
                #[allow(clippy::type_complexity)]
                pub fn sweep<T: Field, $($generics)* M: Mode>(
                    self,
                    _: Site<()>,
                    tape: Tape<M>,
                    ($($size,)* mut entry,): ($(by_sizes!(@of $size),)* impl FnMut(usize, usize) -> T,),
                    by_sizes!(@let callback $($size)*): by_sizes!(@type $($size)*),
                ) -> Swept<$ty, M, Generated<Entry<T, M>, <$ty as crate::tangent::Differentiable>::ShadowShape, M>> {
                    let mut generator = Generator::new();
                    let matrix = <$ty>::from_fn($($size,)* |row, col| {
                        let inputs = (callback, (constant(), (constant(), ())));
                        generator.take(Invoke::<2>.sweep(site(), tape, (&mut entry, row, col), inputs))
                    });
                    generator.gives(tape, matrix)
                }
            }

            formulas!(@register [T: Field, $($generics)*] $ty, [] New from_fn);
        };
    )*};
}

/// The reverse half of a call of a closure that gets a row and a column.
type Entry<T, M> = Invoked<(Nil, (Nil, ())), Leaf<T, M>, M>;

by_sizes! {
    [const R: usize, const C: usize,] SMatrix<T, R, C>:;
    [const C: usize,] Heap<T, Dyn, Const<C>>: rows;
    [const R: usize,] Heap<T, Const<R>, Dyn>: cols;
    [] DMatrix<T>: rows cols;
}

/// The constructors that take the numbers, from whose count one size may follow.
macro_rules! by_numbers {
    ($([$($generics:tt)*] $ty:ty: $($size:ident)*;)*) => {$(
        formulas! {
            impl [T: Field, $($generics)*] for $ty, of T, where [];

            New from_column_slice($($size = usize,)* numbers: &'a [T]) -> $ty => 1 Joined;
            New from_row_slice($($size = usize,)* numbers: &'a [T]) -> $ty => 1 ByRows;
            New from_vec($($size = usize,)* numbers: Vec<T>) -> $ty => 1 Joined;
        }
    )*};
}

by_numbers! {
    [const R: usize, const C: usize,] SMatrix<T, R, C>:;
    [const C: usize,] Heap<T, Dyn, Const<C>>:;
    [const R: usize,] Heap<T, Const<R>, Dyn>:;
    [] DMatrix<T>: rows cols;
}

formulas! {
    impl [T: Field, const R: usize, const C: usize,] for SMatrix<T, R, C>, of T, where [];

    New from_columns(columns: &'a [SVector<T, R>]) -> SMatrix<T, R, C> => 1 Joined;
    New from_rows(rows: &'a [RowSVector<T, C>]) -> SMatrix<T, R, C> => 1 ByRows;
}

formulas! {
    impl [T: Field, const D: usize,] for SMatrix<T, D, D>, of T, where [];

    New from_diagonal[S: RawStorage<T, Const<D>>](diagonal: &'a Vector<T, Const<D>, S>) -> SMatrix<T, D, D> => 1 OnDiagonal;
}

formulas! {
    impl [T: Field,] for DMatrix<T>, of T, where [];

    New from_diagonal[S: RawStorage<T, Dyn>](diagonal: &'a Vector<T, Dyn, S>) -> DMatrix<T> => 1 OnDiagonal;
}

/// A matrix without its numbers.
pub struct MatrixShell<R, C>(R, C);

impl<T: Field, R: Dim, C: Dim, S: RawStorage<T, R, C>> Lends<MAP> for Matrix<T, R, C, S> {
    type Items<'a>
        = ::core::iter::Copied<iter::MatrixIter<'a, T, R, C, S>>
    where
        Self: 'a;
    type Shell = MatrixShell<R, C>;
    type Rivalled<'a>
        = Self
    where
        Self: 'a;
    type RivalledBorrow<'a>
        = Unrelated
    where
        Self: 'a;

    #[inline]
    fn open(&self) -> (Self::Items<'_>, MatrixShell<R, C>) {
        let (rows, cols) = self.shape_generic();
        (self.iter().copied(), MatrixShell(rows, cols))
    }
}

shell!([R: Dim, C: Dim] MatrixShell<R, C>, Indexed, vector |shell| shell.0.value() * shell.1.value());
shell!([T: Field, R: Dim, C: Dim] MatrixShell<R, C>, of T => OMatrix<T, R, C> where [DefaultAllocator: Allocator<R, C>] =
    |shell, slots| OMatrix::from_iterator_generic(shell.0, shell.1, slots.into_iter().map(filling)));
