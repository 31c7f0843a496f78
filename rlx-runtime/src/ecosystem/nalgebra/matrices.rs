//! The methods of matrices and vectors.

use super::nalgebra::allocator::{Allocator, SameShapeAllocator};
use super::nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::types::Field;
use crate::dense::Pieces;
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::angles::Angle;
use crate::dense::formulas::frames::NormalisedArc;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::vector::{Cross, CrossMatrix, PerpDot};
use crate::dense::formulas::*;
use crate::dense::pieces::{Call, Gave};
use crate::scalar::rules;
use crate::tangent::{Differentiable, Floating, fresh_shadow};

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
    ByRef row_sum_tr(m: &'a Matrix<T, R, C, S>) -> OVector<T, C> where [DefaultAllocator: Allocator<C>] => 1 Total<false>;
    ByRef row_mean_tr(m: &'a Matrix<T, R, C, S>) -> OVector<T, C> where [DefaultAllocator: Allocator<C>] => 1 Total<true>;
    ByRef variance(m: &'a Matrix<T, R, C, S>) -> T => 1 Variance<false>;
    ByRef row_variance(m: &'a Matrix<T, R, C, S>) -> RowOVector<T, C> where [DefaultAllocator: Allocator<U1, C>] => 1 Variance<false>;
    ByRef row_variance_tr(m: &'a Matrix<T, R, C, S>) -> OVector<T, C> where [DefaultAllocator: Allocator<C>] => 1 Variance<false>;
    ByRef column_variance(m: &'a Matrix<T, R, C, S>) -> OVector<T, R> where [DefaultAllocator: Allocator<R>]
        => 1 Variance<false>: Variance { terms: Total::along(m.nrows()), lost: 0.0 };
    ByRef amax(m: &'a Matrix<T, R, C, S>) -> T => 1 OfMagnitudes<Extreme<rules::max>>;
    ByRef amin(m: &'a Matrix<T, R, C, S>) -> T => 1 OfMagnitudes<Extreme<rules::min>>;
    ByRef camax(m: &'a Matrix<T, R, C, S>) -> T => 1 OfMagnitudes<Extreme<rules::max>>;
    ByRef lp_norm(m: &'a Matrix<T, R, C, S>, power = i32) -> T => 1 OfMagnitudes<PowerSum>: OfMagnitudes(PowerSum(power));
    ByRef adjoint(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, C, R> where [DefaultAllocator: Allocator<C, R>] => 1 ByRows;

    ByRef dot[R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> T
        where [ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>] => 2 Dot;
    ByRef dotc[R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> T
        where [ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>] => 2 Dot;
    ByRef ad_mul[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> OMatrix<T, C, C2>
        where [DefaultAllocator: Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2>] => 2 Product<true>;
    ByRef kronecker[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>)
        -> OMatrix<T, DimProd<R, R2>, DimProd<C, C2>>
        where [R: DimMul<R2>, C: DimMul<C2>, DefaultAllocator: Allocator<DimProd<R, R2>, DimProd<C, C2>>] => 2 Kronecker;
    ByRef metric_distance[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> T
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => 2 Length;
    ByRef tr_mul[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>) -> OMatrix<T, C, C2>
        where [DefaultAllocator: Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2>] => 2 Product<true>;
}

formulas! {
    impl [T: Field, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [DefaultAllocator: Allocator<R, C>,];

    ByRef abs(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Elementwise<rules::abs>;
    ByRef scale(m: &'a Matrix<T, R, C, S>, factor: T) -> OMatrix<T, R, C> => 2 Elementwise<rules::mul>;
    ByRef unscale(m: &'a Matrix<T, R, C, S>, divisor: T) -> OMatrix<T, R, C> => 2 Elementwise<rules::div>;
    ByRef add_scalar(m: &'a Matrix<T, R, C, S>, term: T) -> OMatrix<T, R, C> => 2 Elementwise<rules::add>;
    ByRef normalize(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Normalised;
    ByRef try_normalize(m: &'a Matrix<T, R, C, S>, least = T) -> Option<OMatrix<T, R, C>> => 1 Normalised;
    ByRef cap_magnitude(m: &'a Matrix<T, R, C, S>, most: T) -> OMatrix<T, R, C> => 2 Rescaled: Rescaled(m.norm() > most);
    ByRef conjugate(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 1 Joined;
    ByRef inf(a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 2 Compared<rules::min>;
    ByRef sup(a: &'a Matrix<T, R, C, S>, b: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> => 2 Compared<rules::max>;
}

// These only move numbers, so generic code needs no `RealField` for them.
formulas! {
    impl [T: Floating, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByRef transpose(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, C, R> where [DefaultAllocator: Allocator<C, R>] => 1 ByRows;
    ByRef clone_owned(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> where [DefaultAllocator: Allocator<R, C>] => 1 Joined;
    ByValue into_owned(m: Matrix<T, R, C, S>) -> OMatrix<T, R, C> where [DefaultAllocator: Allocator<R, C>] => 1 Joined;
    ByRef lower_triangle(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> where [DefaultAllocator: Allocator<R, C>, T: num_traits::Zero] => 1 Lower;
    ByRef upper_triangle(m: &'a Matrix<T, R, C, S>) -> OMatrix<T, R, C> where [DefaultAllocator: Allocator<R, C>, T: num_traits::Zero] => 1 Upper;
}

formulas! {
    impl [T: Floating, S: RawStorage<T, U1>,] for Vector<T, U1, S>, of T, where [];

    ByRef to_scalar(m: &'a Vector<T, U1, S>) -> T => 1 Joined;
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

    ByMut scale_mut(m: &'a mut Matrix<T, R, C, S>, factor: T) => 2 Elementwise<rules::mul>;
    ByMut unscale_mut(m: &'a mut Matrix<T, R, C, S>, divisor: T) => 2 Elementwise<rules::div>;
    ByMut add_scalar_mut(m: &'a mut Matrix<T, R, C, S>, term: T) => 2 Elementwise<rules::add>;
    ByMut neg_mut(m: &'a mut Matrix<T, R, C, S>) => 1 Elementwise<rules::neg>;
    ByMut set_magnitude(m: &'a mut Matrix<T, R, C, S>, length: T) => 2 Rescaled: Rescaled(true);
    ByMut component_mul_assign[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a mut Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>)
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => 2 Elementwise<rules::mul>;
    ByMut component_div_assign[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](a: &'a mut Matrix<T, R, C, S>, b: &'a Matrix<T, R2, C2, S2>)
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => 2 Elementwise<rules::div>;
}

written! {
    impl [T: Field, R: Dim, C: Dim, S: StorageMut<T, R, C>] for Matrix<T, R, C, S>, where [], |tape|

    ByMut fn normalize_mut(m: &'a mut Matrix<T, R, C, S> => input) -> T, Gave<DirectionAndLength, (), T, T, M, 1>
    where [Matrix<T, R, C, S>: Pieces<T>] {
        let (place, mut call) = (input.or_constant(tape, &m), Call::new(tape));
        call.at(&*m, Some(place));
        let length = m.normalize_mut();
        let swept = call.fills(DirectionAndLength, &(&*m, length), fresh_shadow(tape, &length), (), |own, mut job| {
            m.each_run::<M>(place, &mut job);
            job(own.as_slice());
        });
        (length, swept)
    }
}

macro_rules! positions {
    ($($name:ident)*) => {
        written! {
            impl [T: Field, D: Dim, S: RawStorage<T, D>] for Vector<T, D, S>, where [], |tape|

            $(ByRef fn $name(v: &'a Vector<T, D, S> => input) -> (usize, T), Gave<Row, (), (usize, T), T, M, 1>
            where [Vector<T, D, S>: Pieces<T>] {
                let (found, mut call) = (v.$name(), Call::new(tape));
                call.borrowed(v, input);
                call.gives(Row(found.0), found, ())
            })*
        }
    };
}

positions!(argmax argmin);

formulas! {
    impl [T: Field, D: Dim, S: Storage<T, D, D>,] for SquareMatrix<T, D, S>, of T, where [];

    ByRef trace(m: &'a SquareMatrix<T, D, S>) -> T => 1 Trace;
    ByRef diagonal(m: &'a SquareMatrix<T, D, S>) -> OVector<T, D> where [DefaultAllocator: Allocator<D>] => 1 Diagonal;
    ByRef symmetric_part(m: &'a SquareMatrix<T, D, S>) -> OMatrix<T, D, D> where [DefaultAllocator: Allocator<D, D>] => 1 SymmetricPart;
    ByRef hermitian_part(m: &'a SquareMatrix<T, D, S>) -> OMatrix<T, D, D> where [DefaultAllocator: Allocator<D, D>] => 1 SymmetricPart;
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
    impl [T: Field, const D: usize, S: Storage<T, Const<D>>,] for Vector<T, Const<D>, S>, of T, where [];

    ByRef angle[S2: Storage<T, Const<D>>](a: &'a Vector<T, Const<D>, S>, b: &'a Vector<T, Const<D>, S2>) -> T => 2 Smooth<Angle<D>>;
    ByRef slerp[S2: Storage<T, Const<D>>](a: &'a Vector<T, Const<D>, S>, b: &'a Vector<T, Const<D>, S2>, share: T) -> SVector<T, D>
        => 3 Smooth<NormalisedArc<D>>;
}

formulas! {
    impl [T: Field, S: Storage<T, U2>,] for Vector<T, U2, S>, of T, where [];

    ByRef perp[S2: RawStorage<T, U2>](a: &'a Vector<T, U2, S>, b: &'a Vector<T, U2, S2>) -> T => 2 Smooth<PerpDot>;
}

formulas! {
    impl [T: Field, S: Storage<T, U3>,] for Vector<T, U3, S>, of T, where [];

    ByRef cross_matrix(v: &'a Vector<T, U3, S>) -> Matrix3<T> => 1 Smooth<CrossMatrix>;
}

macro_rules! swizzles {
    (@ $generics:tt $ty:ty, $result:ident: $($name:ident)*) => {
        formulas! {
            impl $generics for $ty, of T, where [];
            $(ByRef $name(v: &'a $ty) -> $result<T, { stringify!($name).len() }>
                => 1 Picked: const { Picked::named(stringify!($name)) };)*
        }
    };
    ($($len:literal: $($name:ident)*;)*) => {$(
        swizzles!(@ [T: Floating, S: RawStorage<T, Const<$len>>,] Vector<T, Const<$len>, S>, SVector: $($name)*);
        swizzles!(@ [T: Floating,] Point<T, $len>, Point: $($name)*);
    )*};
}

swizzles! {
    2: xy yx;
    3: xy yx xz zx yz zy xyz xzy yxz yzx zxy zyx;
    4: xy xz yz xyz;
    5: xy xyz;
    6: xy xyz;
}

queries! {
    impl [T: Differentiable, R: Dim, C: Dim, S: RawStorage<T, R, C>,] for Matrix<T, R, C, S>, where [];

    ByRef nrows() -> usize;
    ByRef ncols() -> usize;
    ByRef len() -> usize;
    ByRef shape() -> (usize, usize);
    ByRef strides() -> (usize, usize);
    ByRef shape_generic() -> (R, C) where [R: Differentiable, C: Differentiable];
    ByRef is_empty() -> bool;
    ByRef is_square() -> bool;
}

queries! {
    impl [T: Field, R: Dim, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, where [];

    ByRef iamax_full() -> (usize, usize);
    ByRef icamax_full() -> (usize, usize);
    ByRef is_identity(tolerance: T) -> bool where [T: RealField<Epsilon = T>];
    ByRef is_orthogonal(tolerance: T) -> bool where [T: RealField<Epsilon = T>, DefaultAllocator: Allocator<R, C> + Allocator<C, C>];
    ByRef relative_eq[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](other: &'a Matrix<T, R2, C2, S2>, absolute: T, relative: T) -> bool
        where [T: RealField<Epsilon = T>, ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>];
}

queries! {
    impl [T: Field, D: Dim, S: Storage<T, D, D>,] for SquareMatrix<T, D, S>, where [DefaultAllocator: Allocator<D, D>,];

    ByRef is_invertible() -> bool;
}

queries! {
    impl [T: Field, D: Dim, S: RawStorage<T, D>,] for Vector<T, D, S>, where [];

    ByRef imax() -> usize;
    ByRef imin() -> usize;
    ByRef iamax() -> usize;
    ByRef iamin() -> usize;
    ByRef icamax() -> usize;
}
