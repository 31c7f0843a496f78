//! The QR decomposition, and the powers and the exponential of a matrix.

use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::spectra::{Least, Left, Right};
use super::types::Field;
use crate::dense::Pieces;
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::spectral::*;
use crate::dense::formulas::{Inverse, Joined};
use crate::dense::pieces::{Call, Gave, cells};
use crate::tangent::Differentiable;

formulas! {
    impl [T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>,] for Matrix<T, R, C, S>, of T, where [];

    ByValue qr(m: Matrix<T, R, C, S>) -> QR<T, R, C>
        where [DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<Least<R, C>>] => 1 Joined;
}

formulas! {
    impl [T: Field, R: DimMin<C>, C: Dim,] for QR<T, R, C>, of T,
    where [DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<Least<R, C>>,];

    New new(m: OMatrix<T, R, C>) -> QR<T, R, C> => 1 Joined;
}

written! {
    impl [T: Field, R: DimMin<C>, C: Dim] for QR<T, R, C>,
    where [
        DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<Least<R, C>> + Allocator<R, Least<R, C>> + Allocator<Least<R, C>, C>,
        QR<T, R, C>: Pieces<T>, Left<T, R, C>: Pieces<T>, Right<T, R, C>: Pieces<T>,
    ], |tape|

    ByRef fn q(qr: &'a QR<T, R, C> => input) -> Left<T, R, C>, Gave<Whole<QrFactors>, (), Left<T, R, C>, T, M, 3> {
        let mut call = Call::new(tape);
        call.borrowed(qr, input);
        let (q, _) = call.constants((qr.q(), qr.r()));
        call.gives(Whole(QrFactors { has_q: true, has_r: false }), q, ())
    }

    ByRef fn r(qr: &'a QR<T, R, C> => input) -> Right<T, R, C>, Gave<Whole<QrFactors>, (), Right<T, R, C>, T, M, 3> {
        let mut call = Call::new(tape);
        call.borrowed(qr, input);
        let (_, r) = call.constants((qr.q(), qr.r()));
        call.gives(Whole(QrFactors { has_q: false, has_r: true }), r, ())
    }

    ByValue fn unpack_r(qr: QR<T, R, C> => input) -> Right<T, R, C>, Gave<Whole<QrFactors>, cells!(QR<T, R, C>), Right<T, R, C>, T, M, 3> {
        let mut call = Call::new(tape);
        let cells = (call.owned(&qr, input), ());
        let (_, r) = call.constants((qr.q(), qr.r()));
        call.gives(Whole(QrFactors { has_q: false, has_r: true }), r, cells)
    }

    ByValue fn unpack(qr: QR<T, R, C> => input)
        -> (Left<T, R, C>, Right<T, R, C>), Gave<Whole<QrFactors>, cells!(QR<T, R, C>), (Left<T, R, C>, Right<T, R, C>), T, M, 3>
    {
        let mut call = Call::new(tape);
        let cells = (call.owned(&qr, input), ());
        let both = call.constants((qr.q(), qr.r()));
        call.gives(Whole(QrFactors { has_q: true, has_r: true }), both, cells)
    }
}

written! {
    impl [T: Field, D: DimMin<D, Output = D>] for QR<T, D, D>,
    where [DefaultAllocator: Allocator<D, D> + Allocator<D>, QR<T, D, D>: Pieces<T>, OMatrix<T, D, D>: Differentiable,], |tape|

    ByRef fn solve[R: Dim, C: Dim, S: Storage<T, R, C>](qr: &'a QR<T, D, D> => input, b: &'a Matrix<T, R, C, S> => side)
        -> Option<OMatrix<T, R, C>>, Gave<Whole<Applied<QrInverse>>, (), Option<OMatrix<T, R, C>>, T, M, 4>
    where [
        DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>, Matrix<T, R, C, S>: Pieces<T>, OMatrix<T, R, C>: Pieces<T>,
    ] {
        let mut call = Call::new(tape);
        call.borrowed(qr, input);
        call.constants((qr.q(), qr.r()));
        call.borrowed(b, side);
        call.gives(Whole::default(), qr.solve(b), ())
    }
}

formulas! {
    impl [T: Field, D: DimMin<D, Output = D>,] for QR<T, D, D>, of T, where [DefaultAllocator: Allocator<D, D> + Allocator<D>,];

    ByRef try_inverse(qr: &'a QR<T, D, D>) -> Option<OMatrix<T, D, D>> => 1 Inverse;
}

queries! {
    impl [T: Field, D: DimMin<D, Output = D>,] for QR<T, D, D>, where [DefaultAllocator: Allocator<D, D> + Allocator<D>,];

    ByRef is_invertible() -> bool;
}

formulas! {
    impl [T: Field, D: DimMin<D, Output = D>, S: StorageMut<T, D, D>,] for SquareMatrix<T, D, S>, of T,
    where [DefaultAllocator: Allocator<D, D> + Allocator<D>,];

    ByRef pow(m: &'a SquareMatrix<T, D, S>, power = u32) -> OMatrix<T, D, D> => 1 Whole<Power>: Whole(Power(power));
}

#[cfg(feature = "std")]
formulas! {
    impl [T: Field, D: DimMin<D, Output = D>, S,] for SquareMatrix<T, D, S>, of T,
    where [DefaultAllocator: Allocator<D, D, Buffer<T> = S> + Allocator<D>,];

    ByRef exp(m: &'a SquareMatrix<T, D, S>) -> SquareMatrix<T, D, S> => 1 Whole<Exponential>;
}
