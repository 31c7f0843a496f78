//! Updates in the manner of BLAS.

use super::nalgebra::constraint::{AreMultipliable, DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::types::Field;
use crate::dense::declare::formulas;
use crate::dense::formulas::{Axpy, Gemm};

formulas! {
    impl [T: Field, D: Dim, S: StorageMut<T, D>,] for Vector<T, D, S>, of T, where [];

    ByMut axpy[D2: Dim, S2: Storage<T, D2>](y: &'a mut Vector<T, D, S>, alpha: T, x: &'a Vector<T, D2, S2>, beta: T)
        where [ShapeConstraint: DimEq<D, D2>] => 4 Axpy;
    ByMut gemv[R2: Dim, C2: Dim, D3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, D3>](
        y: &'a mut Vector<T, D, S>, alpha: T, a: &'a Matrix<T, R2, C2, S2>, x: &'a Vector<T, D3, S3>, beta: T
    ) where [ShapeConstraint: DimEq<D, R2> + AreMultipliable<R2, C2, D3, U1>] => 5 Gemm;
    ByMut gemv_tr[R2: Dim, C2: Dim, D3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, D3>](
        y: &'a mut Vector<T, D, S>, alpha: T, a: &'a Matrix<T, R2, C2, S2>, x: &'a Vector<T, D3, S3>, beta: T
    ) where [ShapeConstraint: DimEq<D, C2> + AreMultipliable<C2, R2, D3, U1>] => 5 Gemm<true>;
}

formulas! {
    impl [T: Field, R: Dim, C: Dim, S: StorageMut<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByMut ger[D2: Dim, D3: Dim, S2: Storage<T, D2>, S3: Storage<T, D3>](
        m: &'a mut Matrix<T, R, C, S>, alpha: T, x: &'a Vector<T, D2, S2>, y: &'a Vector<T, D3, S3>, beta: T
    ) where [ShapeConstraint: DimEq<R, D2> + DimEq<C, D3>] => 5 Gemm<false, true>;
    ByMut gemm[R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, R3, C3>](
        m: &'a mut Matrix<T, R, C, S>, alpha: T, a: &'a Matrix<T, R2, C2, S2>, b: &'a Matrix<T, R3, C3, S3>, beta: T
    ) where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C3> + AreMultipliable<R2, C2, R3, C3>] => 5 Gemm;
    ByMut gemm_tr[R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, R3, C3>](
        m: &'a mut Matrix<T, R, C, S>, alpha: T, a: &'a Matrix<T, R2, C2, S2>, b: &'a Matrix<T, R3, C3, S3>, beta: T
    ) where [ShapeConstraint: SameNumberOfRows<R, C2> + SameNumberOfColumns<C, C3> + AreMultipliable<C2, R2, R3, C3>]
        => 5 Gemm<true>;
}
