//! Linear systems. The tangent of a decomposition is that of the matrix which was decomposed.

use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::storage::wrappers;
use super::types::Field;
use crate::call::{Input, Off, Role, Site, Swept};
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::{self as formula, *};
use crate::dense::pieces::{Call, Gave};
use crate::dense::table::{MatrixStorage, Table, differentiable};
use crate::dense::{Application, Numbers, Operand, Origin, Pieces, Pulled, ShapeOf, constant};
use crate::library::declare::twin;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::Shadow;
use crate::tangent::{Differentiable, ShadowOf};

type Square<T, D> = OMatrix<T, D, D>;

pub(super) fn unchangeable() -> ! {
    panic!("the numbers of a decomposition cannot be changed: change the matrix, and decompose it again")
}

macro_rules! factored {
    ($([$($generics:tt)*] $ty:ty where [$($bounds:tt)*]: $rows:ident x $cols:ident, $factors:ident;)*) => {$(
        wrappers! {
            [T: Field, $($generics)*] $ty where [$($bounds)*, Owned<T, $rows, $cols>: MatrixStorage<T>]: OMatrix<T, $rows, $cols> =
                |it| it.$factors(), unchangeable();
        }

        differentiable! {
            [T: Field, $($generics)*] $ty where [$($bounds)*, Owned<T, $rows, $cols>: MatrixStorage<T>]
                => <Owned<T, $rows, $cols> as MatrixStorage<T>>::Tangent, of T, (),
                <Owned<T, $rows, $cols> as MatrixStorage<T>>::Placement, zero |it| it.$factors().zero_tangent();
        }
    )*};
}

factored! {
    [D: Dim] linalg::Cholesky<T, D> where [DefaultAllocator: Allocator<D, D>]: D x D, l_dirty;
    [D: DimMin<D, Output = D>] LU<T, D, D> where [DefaultAllocator: Allocator<D, D> + Allocator<D>]: D x D, lu_internal;
    [R: DimMin<C>, C: Dim] QR<T, R, C> where [DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<DimMinimum<R, C>>]: R x C, qr_internal;
}

formulas! {
    impl [T: Field, D: Dim, S: Storage<T, D, D>,] for SquareMatrix<T, D, S>, of T, where [];

    ByValue cholesky(a: SquareMatrix<T, D, S>) -> Option<linalg::Cholesky<T, D>>
        where [DefaultAllocator: Allocator<D, D>] => 1 Mirrored;
    ByValue lu(a: SquareMatrix<T, D, S>) -> LU<T, D, D>
        where [D: DimMin<D, Output = D>, DefaultAllocator: Allocator<D, D> + Allocator<D>] => 1 Joined;
}

macro_rules! triangular {
    ($($name:ident => $formula:ty;)*) => {
        formulas! {
            impl [T: Field, D: Dim, S: Storage<T, D, D>,] for SquareMatrix<T, D, S>, of T, where [];

            $(ByRef $name[R: Dim, C: Dim, S2: Storage<T, R, C>](a: &'a SquareMatrix<T, D, S>, b: &'a Matrix<T, R, C, S2>)
                -> Option<OMatrix<T, R, C>>
            where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>] => 2 $formula;)*
        }
    };
}

triangular! {
    solve_lower_triangular => Solution<Triangle<true>>;
    solve_upper_triangular => Solution<Triangle<false>>;
    tr_solve_lower_triangular => Solution<Triangle<true>, true>;
    tr_solve_upper_triangular => Solution<Triangle<false>, true>;
}

formulas! {
    impl [T: Field, D: Dim,] for linalg::Cholesky<T, D>, of T, where [DefaultAllocator: Allocator<D, D>,];

    New new(a: Square<T, D>) -> Option<linalg::Cholesky<T, D>> => 1 Mirrored;
    ByRef l(it: &'a linalg::Cholesky<T, D>) -> Square<T, D> => 1 CholeskyFactor;
    ByValue unpack(it: linalg::Cholesky<T, D>) -> Square<T, D> => 1 CholeskyFactor;
    ByRef inverse(it: &'a linalg::Cholesky<T, D>) -> Square<T, D> => 1 Inverse;
    ByRef determinant(it: &'a linalg::Cholesky<T, D>) -> T => 1 CholeskyDeterminant<false>;
    ByRef ln_determinant(it: &'a linalg::Cholesky<T, D>) -> T => 1 CholeskyDeterminant<true>;
    ByRef solve[R: Dim, C: Dim, S: Storage<T, R, C>](it: &'a linalg::Cholesky<T, D>, b: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C>
        where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>] => 2 Solution<formula::Cholesky>;
}

formulas! {
    impl [T: Field, D: DimMin<D, Output = D>,] for LU<T, D, D>, of T, where [DefaultAllocator: Allocator<D, D> + Allocator<D>,];

    New new(a: Square<T, D>) -> LU<T, D, D> => 1 Joined;
    ByRef try_inverse(it: &'a LU<T, D, D>) -> Option<Square<T, D>> => 1 Inverse;
}

queries! {
    impl [T: Field, D: DimMin<D, Output = D>,] for LU<T, D, D>, where [DefaultAllocator: Allocator<D, D> + Allocator<D>,];

    ByRef is_invertible() -> bool;
}

/// The rows of the matrix in the order of the pivots.
fn pivoted<T: Field, D: DimMin<D, Output = D>>(lu: &LU<T, D, D>) -> OVector<T, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let rows = lu.lu_internal().shape_generic().0;
    let mut order = OVector::from_fn_generic(rows, U1, |row, _| T::nearest_to_f64(row as f64));
    lu.p().permute_rows(&mut order);
    order
}

/// The rules that take that order as one more operand, after the decomposition. All their arguments are references,
/// which get no adjoint by value, so the shifted positions do no harm.
macro_rules! with_pivots {
    (@before $last:expr, $none:ident) => { ($last, $none) };
    (@before $last:expr, $one:ident, $_name:ident) => { ($one.0, ($last, ())) };
    ($($name:ident [$($generics:tt)*] ($($b:ident: $ty:ty)?) -> $result:ty, where [$($bounds:tt)*] => $arity:literal $formula:ty;)*) => {$(
        const _: () = {
            twin!(Rule);

            #[allow(non_camel_case_types, reason = "an operand's name also names its role")]
            type order = Off;

            impl Rule {
                #[inline(always)]
                #[track_caller]
                #[allow(clippy::type_complexity, clippy::multiple_bound_locations, non_camel_case_types)]
                pub fn sweep<'a, T: Field, D: DimMin<D, Output = D>, $($generics)* M: Mode, F: Role $(, $b: Role)?>(
                    self,
                    _: Site<()>,
                    tape: Tape<M>,
                    (lu, $($b,)?): (&'a LU<T, D, D>, $($ty,)?),
                    (input, others): (Input<F, ShadowOf<&'a LU<T, D, D>, M>>, crate::dense::declare::nested!(inputs $([$b: $ty])?)),
                ) -> Swept<$result, M, Pulled<
                    $formula,
                    (
                        Origin<ShapeOf<&'a LU<T, D, D>>, F::Active, M>,
                        crate::dense::declare::nested!(origins $([$b: $ty])? [order: OVector<T, D>]),
                    ),
                    ShapeOf<$result>,
                    M,
                    $arity,
                >>
                where
                    DefaultAllocator: Allocator<D, D> + Allocator<D>,
                    &'a LU<T, D, D>: Numbers<T>,
                    OVector<T, D>: Numbers<T>,
                    $($ty: Numbers<T>,)?
                    $result: Numbers<T>,
                    $($bounds)*
                {
                    let order = pivoted(lu);
                    let args = (Operand(&lu), crate::dense::declare::nested!(values $([$b: $ty])? [order: OVector<T, D>]));
                    let inputs = (input, with_pivots!(@before constant::<ShadowOf<OVector<T, D>, M>>(), others $(, $b)?));
                    let application = Application::<_, _, T, M, $arity>::new(tape, <$formula>::default(), args, inputs);
                    application.gives::<$result>(lu.$name($($b)?))
                }
            }

            formulas!(@register [T: Field, D: DimMin<D, Output = D>] LU<T, D, D>,
                [DefaultAllocator: Allocator<D, D> + Allocator<D>] ByRef $name);
        };
    )*};
}

with_pivots! {
    determinant [] () -> T, where [] => 2 LuDeterminant;
    solve [R: Dim, C: Dim, S: Storage<T, R, C>,] (b: &'a Matrix<T, R, C, S>) -> Option<OMatrix<T, R, C>>,
        where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>] => 3 Solution<Lu>;
}

macro_rules! in_place {
    ($(
        [$($generics:tt)*] $ty:ty where [$($bounds:tt)*] -> $result:ty => $arity:literal $formula:ty $(, with $order:ident)?;
    )*) => {$(
        written! {
            impl [T: Field, $($generics)*] for $ty, where [$($bounds)*, $ty: Pieces<T>,], |tape|

            ByRef fn solve_mut[R: Dim, C: Dim, S: StorageMut<T, R, C>](it: &'a $ty => input, b: &'a mut Matrix<T, R, C, S> => side)
                -> $result, Gave<$formula, (), $result, T, M, $arity>
            where [ShapeConstraint: SameNumberOfRows<R, D>, Matrix<T, R, C, S>: Pieces<T>] {
                let (place, mut call) = (side.or_constant(tape, &b), Call::new(tape));
                call.borrowed(it, input);
                call.at(&*b, Some(place));
                $(call.constant(&$order(it));)?
                let result = it.solve_mut(b);
                (result, call.fills(Default::default(), &*b, Shadow::ZERO, (), |_, mut job| b.each_run::<M>(place, &mut job)))
            }
        }
    )*};
}

in_place! {
    [D: Dim] linalg::Cholesky<T, D> where [DefaultAllocator: Allocator<D, D>] -> () => 2 Solution<formula::Cholesky>;
    [D: DimMin<D, Output = D>] LU<T, D, D> where [DefaultAllocator: Allocator<D, D> + Allocator<D>, OVector<T, D>: Differentiable]
        -> bool => 3 Solution<Lu>, with pivoted;
}
