//! Eigenvalues, singular values, and what is made of them.

use alloc::vec::Vec;

use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use super::types::Field;
use crate::call::{Input, Role, Swept};
use crate::dense::Pieces;
use crate::dense::declare::written;
use crate::dense::factors::{Factors, Ties, factors};
use crate::dense::formulas::spectral::*;
use crate::dense::pieces::{Call, Cell, Gave, cells};
use crate::dense::symmetric::SymmetricMatrix;
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Ptr, Slice};
use crate::tangent::{Differentiable, ShadowOf, fresh_shadow};

pub(super) type Least<R, C> = DimMinimum<R, C>;
type Values<T, R, C> = OVector<T, Least<R, C>>;
pub(super) type Left<T, R, C> = OMatrix<T, R, Least<R, C>>;
pub(super) type Right<T, R, C> = OMatrix<T, Least<R, C>, C>;
type Fallible<X> = Result<X, &'static str>;
type Polar<T, R, C> = (OMatrix<T, R, R>, OMatrix<T, R, C>);

factors! {
    [T: Field, D: Dim] SymmetricEigen<T, D> where [DefaultAllocator: Allocator<D, D> + Allocator<D>] {
        eigenvalues 0: OVector<T, D>, eigenvectors 1: OMatrix<T, D, D>
    }
    [T: Field, R: DimMin<C>, C: Dim] SVD<T, R, C>
    where [DefaultAllocator: Allocator<Least<R, C>, C> + Allocator<Least<R, C>> + Allocator<R, Least<R, C>>] {
        singular_values 0: Values<T, R, C>, u 1: Option<Left<T, R, C>>, v_t 2: Option<Right<T, R, C>>
    }
}

/// Expands the macro `$rules` with the bounds of a symmetric matrix's decomposition.
macro_rules! symmetric {
    ($($rules:ident)::+! { impl $generics:tt for $owner:ty, $($rest:tt)* }) => {
        $($rules)::+! {
            impl $generics for $owner,
            where [
                DefaultAllocator: Allocator<D, D> + Allocator<D> + Allocator<DimDiff<D, U1>>,
                OVector<T, D>: Pieces<T>,
                OMatrix<T, D, D>: Pieces<T>,
            ], $($rest)*
        }
    };
}

type Eigensolved<T, D, X, M> = Gave<Whole<Eigen>, (Cell<X, M>, ()), SymmetricEigen<T, D>, T, M, 3>;

/// The rule for a `matrix` whose decomposition `solve` finds.
fn eigensolved<T: Field, D: Dim, X: Pieces<T>, M: Mode, F: Role>(
    tape: Tape<M>,
    (matrix, input): (X, Input<F, ShadowOf<X, M>>),
    solve: impl FnOnce(X) -> SymmetricEigen<T, D>,
) -> Swept<SymmetricEigen<T, D>, M, Eigensolved<T, D, X, M>>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
    OVector<T, D>: Pieces<T>,
    OMatrix<T, D, D>: Pieces<T>,
{
    let mut call = Call::new(tape);
    let cells = (call.owned(&matrix, input), ());
    let eigen = solve(matrix);
    call.constant(&eigen.eigenvalues);
    call.constant(&eigen.eigenvectors);
    let is_tied = F::Active::ON && repeat(&Vec::from_iter(eigen.eigenvalues.iter().copied()));
    let shadow = Factors { ties: if is_tied { Ties::Opened } else { Ties::None }, ..fresh_shadow(tape, &eigen) };
    let swept = call.fills(Whole(Eigen), &eigen, shadow, cells, |place, mut job| {
        let (values, vectors) = place.parts().pair();
        eigen.eigenvalues.each_run::<M>(values, &mut job);
        eigen.eigenvectors.each_run::<M>(vectors, &mut job);
    });
    (eigen, swept)
}

symmetric!(written! {
    impl [T: Field, D: DimSub<U1>, S: Storage<T, D, D>] for SquareMatrix<T, D, S>, |tape|

    ByValue fn symmetric_eigen(m: SquareMatrix<T, D, S> => input) -> SymmetricEigen<T, D>, Eigensolved<T, D, SquareMatrix<T, D, S>, M>
    where [SquareMatrix<T, D, S>: Pieces<T>] {
        eigensolved(tape, (m, input), Matrix::symmetric_eigen)
    }

    // The vectors take no part in finding the values, so these come out the same and in the same order.
    ByRef fn symmetric_eigenvalues(m: &'a SquareMatrix<T, D, S> => input) -> OVector<T, D>, Gave<Whole<Eigen>, (), OVector<T, D>, T, M, 3>
    where [SquareMatrix<T, D, S>: Pieces<T>] {
        let (eigen, mut call) = (m.clone_owned().symmetric_eigen(), Call::new(tape));
        call.borrowed(m, input);
        call.constant(&eigen.eigenvalues);
        call.constant(&eigen.eigenvectors);
        call.gives(Whole(Eigen), eigen.eigenvalues, ())
    }
});

symmetric!(written! {
    impl [T: Field, D: DimSub<U1>] for SymmetricEigen<T, D>, |tape|

    New fn new(m: OMatrix<T, D, D> => input) -> SymmetricEigen<T, D>, Eigensolved<T, D, OMatrix<T, D, D>, M> {
        eigensolved(tape, (m, input), SymmetricEigen::new)
    }

    ByRef fn recompose(eigen: &'a SymmetricEigen<T, D> => input) -> OMatrix<T, D, D>, Gave<Whole<EigenProduct>, (), OMatrix<T, D, D>, T, M, 2> {
        let (place, mut call) = (input.or_constant(tape, &eigen), Call::new(tape));
        place.ties().check();
        let (values, vectors) = place.parts().pair();
        call.at(&eigen.eigenvalues, Some(values));
        call.at(&eigen.eigenvectors, Some(vectors));
        call.gives(Whole(EigenProduct), eigen.recompose(), ())
    }
});

impl<T: Field, D: DimSub<U1>, S: Storage<T, D, D>> SymmetricMatrix for SquareMatrix<T, D, S>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D> + Allocator<DimDiff<D, U1>>,
{
    type Entry = T;
    type Owned = OMatrix<T, D, D>;
    type Values = OVector<T, D>;

    fn spectrum(&self) -> (OVector<T, D>, OMatrix<T, D, D>) {
        let eigen = self.clone_owned().symmetric_eigen();
        (eigen.eigenvalues, eigen.eigenvectors)
    }

    fn composed((values, vectors): &(OVector<T, D>, OMatrix<T, D, D>), function: impl Fn(T) -> T) -> OMatrix<T, D, D> {
        SymmetricEigen { eigenvalues: values.map(function), eigenvectors: vectors.clone() }.recompose()
    }
}

/// Expands to an item with the bounds of a singular value decomposition.
macro_rules! singular {
    (@ [$($before:tt)*] [$($more:tt)*] $($after:tt)*) => {
        #[allow(clippy::type_complexity)]
        $($before)* where
            Least<R, C>: DimSub<U1>,
            DefaultAllocator: Allocator<R, C> + Allocator<C> + Allocator<R> + Allocator<DimDiff<Least<R, C>, U1>>
                + Allocator<Least<R, C>, C> + Allocator<R, Least<R, C>> + Allocator<Least<R, C>>,
            Values<T, R, C>: Pieces<T>, Left<T, R, C>: Pieces<T>, Right<T, R, C>: Pieces<T>, OMatrix<T, R, C>: Pieces<T>,
            $($more)*
        $($after)*
    };
    (impl $generics:tt for $owner:ty, $($rest:tt)*) => {
        written! {
            impl $generics for $owner,
            where [
                Least<R, C>: DimSub<U1>,
                DefaultAllocator: Allocator<R, C> + Allocator<C> + Allocator<R> + Allocator<DimDiff<Least<R, C>, U1>>
                    + Allocator<Least<R, C>, C> + Allocator<R, Least<R, C>> + Allocator<Least<R, C>>,
                Values<T, R, C>: Pieces<T>, Left<T, R, C>: Pieces<T>, Right<T, R, C>: Pieces<T>, OMatrix<T, R, C>: Pieces<T>,
            ], $($rest)*
        }
    };
}

singular!(@ [
    /// Gives `call` the factors of `svd` as its next operands, which are constants.
    fn known<T: Field, R: DimMin<C>, C: Dim, M: Mode, const N: usize>(call: &mut Call<T, M, N>, svd: &SVD<T, R, C>)
] [] {
    call.constant(&svd.singular_values);
    svd.u.iter().for_each(|u| call.constant(u));
    svd.v_t.iter().for_each(|v_t| call.constant(v_t));
});

type Decomposed<T, R, C, X, M> = Gave<Whole<Singular>, (Cell<X, M>, ()), SVD<T, R, C>, T, M, 4>;

singular!(@ [
    /// The rule for a matrix `m` whose full decomposition `solve` finds.
    fn decomposed<T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>, M: Mode, F: Role>(
        tape: Tape<M>,
        (m, input): (Matrix<T, R, C, S>, Input<F, ShadowOf<Matrix<T, R, C, S>, M>>),
        formula: Singular,
        solve: fn(OMatrix<T, R, C>, bool, bool) -> SVD<T, R, C>,
    ) -> Swept<SVD<T, R, C>, M, Decomposed<T, R, C, Matrix<T, R, C, S>, M>>
] [Matrix<T, R, C, S>: Pieces<T>,] {
    let mut call = Call::new(tape);
    let cells = (call.owned(&m, input), ());
    let mut svd = solve(m.clone_owned(), true, true);
    known(&mut call, &svd);
    (svd.u, svd.v_t) = (svd.u.filter(|_| formula.has_left), svd.v_t.filter(|_| formula.has_right));
    let mut shadow = fresh_shadow(tape, &svd);
    if F::Active::ON {
        shadow.ties = Ties::of_singular::<T, M>(svd.singular_values.iter().copied(), m.shape());
    }
    let is_tied = shadow.ties != Ties::None;
    shadow.whole = Slice::zeroed(tape, if is_tied { m.len() } else { 0 });
    let swept = call.fills(Whole(formula), &(&svd, is_tied.then_some(&m)), shadow, cells, |place, mut job| {
        let (values, left, right) = place.parts().triple();
        svd.singular_values.each_run::<M>(values, &mut job);
        svd.u.each_run::<M>(left, &mut job);
        svd.v_t.each_run::<M>(right, &mut job);
        job(shadow.whole);
    });
    (svd, swept)
});

singular!(@ [
    /// Gives `call` the operands of [`FromSvd`], for an `svd` whose shadow is at `place`.
    fn operands<T: Field, R: DimMin<C>, C: Dim, M: Mode, const N: usize>(
        call: &mut Call<T, M, N>,
        (svd, place): (&SVD<T, R, C>, Cell<SVD<T, R, C>, M>),
        job: Job,
    ) -> FromSvd
] [] {
    let (of_whole, (values, left, right)) = (place.ties() != Ties::Opened && place.read().whole.len() > 0, place.parts().triple());
    // Without both factors the result is an error, which has no numbers.
    let Some((u, v_t)) = svd.u.as_ref().zip(svd.v_t.as_ref()) else { return FromSvd { job, of_whole } };
    if of_whole {
        call.with_leaves(&svd.clone().recompose().expect("it has both factors"), |job| job(place.read().whole));
        known(call, svd);
    } else {
        place.ties().check();
        call.constant(&());
        call.at(&svd.singular_values, Some(values));
        call.at(u, Some(left.payload()));
        call.at(v_t, Some(right.payload()));
    }
    FromSvd { job, of_whole }
});

singular!(@ [
    /// The rule of a `job` for which `method` takes the decomposition by value.
    fn consumed<T: Field, R: DimMin<C>, C: Dim, Y: Pieces<T>, M: Mode>(
        tape: Tape<M>,
        (svd, input): (SVD<T, R, C>, Input<impl Role, ShadowOf<SVD<T, R, C>, M>>),
        job: Job,
        method: impl FnOnce(SVD<T, R, C>) -> Y,
    ) -> Swept<Y, M, Gave<Whole<FromSvd>, cells!(SVD<T, R, C>), Y, T, M, 4>>
] [] {
    let (mut shadow, mut call) = (input.or_constant(tape, &svd), Call::new(tape));
    let cell = call.cell(shadow);
    let formula = operands(&mut call, (&svd, if cell.is_null() { Ptr::to(&mut shadow) } else { cell }), job);
    call.gives(Whole(formula), method(svd), (cell, ()))
});

singular!(@ [
    /// The rule of a `job` for which `method` decomposes the matrix `m` by itself.
    fn of_matrix<T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>, Y: Pieces<T>, M: Mode>(
        tape: Tape<M>,
        (m, input): (Matrix<T, R, C, S>, Input<impl Role, ShadowOf<Matrix<T, R, C, S>, M>>),
        job: Job,
        method: impl FnOnce(SVD<T, R, C>) -> Y,
    ) -> Swept<Y, M, Gave<Whole<FromSvd>, cells!(Matrix<T, R, C, S>), Y, T, M, 4>>
] [Matrix<T, R, C, S>: Pieces<T>,] {
    let mut call = Call::new(tape);
    let cells = (call.owned(&m, input), ());
    let svd = m.svd_unordered(true, true);
    known(&mut call, &svd);
    call.gives(Whole(FromSvd { job, of_whole: true }), method(svd), cells)
});

fn varies<F: Role, S>(_: &Input<F, S>) -> bool {
    F::Active::ON
}

fn above(least: impl Field) -> Job {
    Job::PseudoInverse(crate::scalar::cast(least))
}

singular! {
    impl [T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>] for Matrix<T, R, C, S>, |tape|

    ByValue fn svd(m: Matrix<T, R, C, S> => input, has_left: bool, has_right: bool) -> SVD<T, R, C>, Decomposed<T, R, C, Matrix<T, R, C, S>, M>
    where [Matrix<T, R, C, S>: Pieces<T>] {
        decomposed(tape, (m, input), Singular { has_left, has_right }, SVD::new)
    }

    ByValue fn svd_unordered(m: Matrix<T, R, C, S> => input, has_left: bool, has_right: bool)
        -> SVD<T, R, C>, Decomposed<T, R, C, Matrix<T, R, C, S>, M>
    where [Matrix<T, R, C, S>: Pieces<T>] {
        decomposed(tape, (m, input), Singular { has_left, has_right }, SVD::new_unordered)
    }

    ByRef fn singular_values(m: &'a Matrix<T, R, C, S> => input) -> Values<T, R, C>, Gave<Whole<Singular>, (), Values<T, R, C>, T, M, 4>
    where [Matrix<T, R, C, S>: Pieces<T>] {
        let (svd, mut call) = (m.clone_owned().svd(true, true), Call::new(tape));
        if varies(&input) {
            Ties::of_singular::<T, M>(svd.singular_values.iter().copied(), m.shape()).check_values();
        }
        call.borrowed(m, input);
        known(&mut call, &svd);
        call.gives(Whole::default(), svd.singular_values, ())
    }

    ByValue fn pseudo_inverse(m: Matrix<T, R, C, S> => input, least: T => _)
        -> Fallible<OMatrix<T, C, R>>, Gave<Whole<FromSvd>, cells!(Matrix<T, R, C, S>), Fallible<OMatrix<T, C, R>>, T, M, 4>
    where [Matrix<T, R, C, S>: Pieces<T>, DefaultAllocator: Allocator<C, R>, OMatrix<T, C, R>: Pieces<T>] {
        of_matrix(tape, (m, input), above(least), |svd| svd.pseudo_inverse(least))
    }

    ByValue fn polar(m: Matrix<T, R, C, S> => input) -> Polar<T, R, C>, Gave<Whole<FromSvd>, cells!(Matrix<T, R, C, S>), Polar<T, R, C>, T, M, 4>
    where [
        Matrix<T, R, C, S>: Pieces<T>,
        DefaultAllocator: Allocator<Least<R, C>, R> + Allocator<R, R> + Allocator<Least<R, C>, Least<R, C>>,
        OMatrix<T, R, R>: Pieces<T>,
    ] {
        of_matrix(tape, (m, input), Job::Polar, |svd| svd.to_polar().expect("it has both factors"))
    }

    ByRef fn rank(m: &'a Matrix<T, R, C, S> => _, least: T => _) -> usize, crate::call::NoBack where [Matrix<T, R, C, S>: Differentiable] {
        crate::library::declare::answer(m.rank(least))
    }
}

singular! {
    impl [T: Field, R: DimMin<C>, C: Dim] for SVD<T, R, C>, |tape|

    New fn new(m: OMatrix<T, R, C> => input, has_left: bool, has_right: bool) -> SVD<T, R, C>, Decomposed<T, R, C, OMatrix<T, R, C>, M> {
        decomposed(tape, (m, input), Singular { has_left, has_right }, SVD::new)
    }

    ByValue fn recompose(svd: SVD<T, R, C> => input)
        -> Fallible<OMatrix<T, R, C>>, Gave<Whole<FromSvd>, cells!(SVD<T, R, C>), Fallible<OMatrix<T, R, C>>, T, M, 4>
    {
        consumed(tape, (svd, input), Job::Product, SVD::recompose)
    }

    ByValue fn pseudo_inverse(svd: SVD<T, R, C> => input, least: T => _)
        -> Fallible<OMatrix<T, C, R>>, Gave<Whole<FromSvd>, cells!(SVD<T, R, C>), Fallible<OMatrix<T, C, R>>, T, M, 4>
    where [DefaultAllocator: Allocator<C, R>, OMatrix<T, C, R>: Pieces<T>] {
        consumed(tape, (svd, input), above(least), |svd| svd.pseudo_inverse(least))
    }

    ByRef fn solve[R2: Dim, C2: Dim, S2: Storage<T, R2, C2>](
        svd: &'a SVD<T, R, C> => input, b: &'a Matrix<T, R2, C2, S2> => side, least: T => _
    ) -> Fallible<OMatrix<T, C, C2>>, Gave<Whole<Applied<FromSvd>>, (), Fallible<OMatrix<T, C, C2>>, T, M, 5>
    where [
        DefaultAllocator: Allocator<C, C2> + Allocator<Least<R, C>, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
        Matrix<T, R2, C2, S2>: Pieces<T>,
        OMatrix<T, C, C2>: Pieces<T>,
    ] {
        let mut call = Call::new(tape);
        let formula = operands(&mut call, (svd, input.or_constant(tape, &svd)), above(least));
        call.borrowed(b, side);
        call.gives(Whole(Applied(formula)), svd.solve(b, least), ())
    }

    ByRef fn to_polar(svd: &'a SVD<T, R, C> => input) -> Option<Polar<T, R, C>>, Gave<Whole<FromSvd>, (), Option<Polar<T, R, C>>, T, M, 4>
    where [DefaultAllocator: Allocator<Least<R, C>, R> + Allocator<R, R> + Allocator<Least<R, C>, Least<R, C>>, OMatrix<T, R, R>: Pieces<T>] {
        let mut call = Call::new(tape);
        let formula = operands(&mut call, (svd, input.or_constant(tape, &svd)), Job::Polar);
        call.gives(Whole(formula), svd.to_polar(), ())
    }

    ByRef fn rank(svd: &'a SVD<T, R, C> => _, least: T => _) -> usize, crate::call::NoBack {
        crate::library::declare::answer(svd.rank(least))
    }
}
