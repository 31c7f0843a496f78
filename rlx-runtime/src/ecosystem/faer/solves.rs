//! Decompositions, and solves with them. A gradient costs one more solve with the same factors.

use alloc::vec::Vec;

use faer_0_24::linalg::solvers::{self as dense, Solve, SolveCore};
use faer_0_24::mat::{AsMatMut, AsMatRef};
use faer_0_24::sparse::linalg::{self, solvers as sparse};
use faer_0_24::sparse::{SparseColMat, SparseColMatRef};
use faer_0_24::{Conj, Mat, MatRef, Side};

use super::Field;
use super::factors::{Decomposed, Decomposition, Lasting, Note};
use super::sparse::{Sparse, places};
use crate::call::{Input, Role};
use crate::dense::declare::written;
use crate::dense::formulas::matrix::change;
use crate::dense::formulas::{Selected, formula, times};
use crate::dense::pieces::{Call, Gave, NO_CELL, Pieced, cells};
use crate::dense::reads::Everything;
use crate::dense::{Block, Pieces};
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Algebra, Number, Perturbation, cast};
use crate::shadow::{Leaf, Link, Payload, Ptr, Shadow, Slice, Tracked};
use crate::tangent::{Differentiable, Entries, Floating, Mismatch, NoTangent, Part, ShadowOf, Visitor};

/// The factors of a square matrix.
pub trait Solver: SolveCore<Self::Real> + Clone + 'static {
    /// The type of their numbers.
    type Real: Field;
}

/// The solution of a system. The operands are the tangents of the matrix's entries, and the right sides.
pub struct Solved<F>(Lasting<F>, Slice<Note<[usize; 2]>>);

impl<F> Clone for Solved<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Solved<F> {}

impl<F: Solver> Solved<F> {
    /// Solves for the value and each coefficient of the `sides`, with the matrix held constant.
    fn substitute<T: Floating, M: Mode>(self, sides: &mut [Number<T, M>], rows: usize, transposed: bool) {
        let parts = M::Algebra::LEN + 1;
        let mut all = Mat::<F::Real>::from_fn(rows, sides.len() / rows * parts, |row, col| {
            let number = sides[row + col / parts * rows];
            cast(if col % parts == 0 { number.value } else { number.tangent.get(col % parts - 1) })
        });
        match transposed {
            true => self.0.get().solve_transpose_in_place_with_conj(Conj::No, all.as_mut()),
            false => self.0.get().solve_in_place_with_conj(Conj::No, all.as_mut()),
        }
        for (at, number) in sides.iter_mut().enumerate() {
            let part = |part: usize| cast(all[(at % rows, at / rows * parts + part)]);
            *number = Number::constant(part(0));
            (1..parts).for_each(|own| number.tangent.set(own - 1, part(own)));
        }
    }

    /// Improves the `solution` for these `sides` by one order of the matrix's tangents.
    fn pass<T: Floating, M: Mode>(
        self,
        entries: Block<T, M>,
        sides: Block<T, M>,
        solution: &mut [Number<T, M>],
        transposed: bool,
    ) {
        let mut rest = sides.to_vec();
        for (at, entry) in entries.iter().enumerate() {
            let Note([row, col]) = self.1.at(at).read();
            let (row, col) = if transposed { (col, row) } else { (row, col) };
            for start in (0..rest.len()).step_by(sides.rows) {
                rest[start + row] = rest[start + row] - change(*entry) * solution[start + col];
            }
        }
        self.substitute(&mut rest, sides.rows, transposed);
        solution.iter_mut().zip(rest).for_each(|(number, better)| number.tangent = better.tangent);
    }
}

formula! {
    impl [F: Solver] 2 for Solved<F>, reads Everything;
    forward |this, [entries, sides], y, _| {
        (0..M::Algebra::ORDER).for_each(|_| this.pass(entries, sides, y, false));
    }
    reverse |this, [entries, _], y, seed, [of_entries, of_sides]| {
        let mut adjoint = seed.to_vec();
        this.substitute(&mut adjoint, y.rows, true);
        (0..M::Algebra::ORDER).for_each(|_| this.pass(entries, Block::new(seed, y.dims()), &mut adjoint, true));
        for (at, of_entry) in of_entries.iter_mut().enumerate() {
            let Note([row, col]) = this.1.at(at).read();
            (0..y.len()).step_by(y.rows).for_each(|start| *of_entry += -times(adjoint[start + row], y[start + col]));
        }
        of_sides.iter_mut().zip(adjoint).for_each(|(own, adjoint)| *own = adjoint);
    }
}

/// The shadow of the factors `F`.
type Held<F, M> = Decomposed<F, Leaf<<F as Solver>::Real, M>>;

/// Starts a solve with `factors`, whose first operand this gives to `call`.
fn solving<F: Solver, M: Mode, R: Role>(
    tape: Tape<M>,
    call: &mut Call<F::Real, M, 2>,
    factors: &F,
    input: Input<R, Ptr<Held<F, M>>>,
) -> Solved<F> {
    let shadow = if R::Active::ON { input.shadow.read() } else { Shadow::ZERO };
    call.with_leaves(&alloc::vec![cast::<f64, F::Real>(0.0); shadow.entries.len()], |job| job(shadow.entries));
    Solved(shadow.copy.0.or_of(tape, factors, R::Stable::ON), shadow.places)
}

macro_rules! solvers {
    ($($ty:ty),*) => {$(
        impl<T: Field> Solver for $ty {
            type Real = T;
        }

        impl<T: Field> Differentiable for $ty {
            type Tangent = NoTangent;
            type TangentBuffer = NoTangent;
            type ShadowShape = Decomposition<Self, T>;

            fn zero_tangent(&self) -> NoTangent {
                NoTangent
            }

            fn check_tangent_shape(&self, _: &NoTangent) -> Result<(), Mismatch> {
                Ok(())
            }

            fn visit_numbers(&self, _: Option<&NoTangent>, _: &mut impl Visitor) {}

            fn visit_numbers_mut(&mut self, _: Option<&NoTangent>, _: &mut impl Visitor) {}

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, _: &mut Entries<M>) {
                shadow.check_is_constant();
            }

            fn import_tangent<M: Mode>(_: &NoTangent, shadow: &mut ShadowOf<Self, M>, _: Part) {
                shadow.check_is_constant();
            }

            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, _: &mut NoTangent, _: Part) {
                shadow.check_is_constant();
            }
        }

        written! {
            impl [T: Field] for $ty, where [], |tape|

            ByRef fn solve[X: AsMatRef<T = T, Rows = usize, Owned: Pieces<T>> + Pieces<T>](factors: &'a $ty => input, sides: X => right)
                -> X::Owned, Gave<Solved<$ty>, cells!((), X), X::Owned, T, M, 2>
            {
                let mut call = Call::new(tape);
                let formula = solving(tape, &mut call, factors, input);
                let cells = (NO_CELL, (call.owned(&sides, right), ()));
                call.gives(formula, factors.solve(sides), cells)
            }

            ByRef fn solve_in_place[X: AsMatMut<T = T, Rows = usize> + Pieces<T>](factors: &'a $ty => input, sides: X => right)
                -> (), Gave<Solved<$ty>, (), (), T, M, 2>
            {
                let (mut call, mut shadow) = (Call::new(tape), right.or_constant(tape, &sides));
                let (formula, place) = (solving(tape, &mut call, factors, input), Ptr::to(&mut shadow));
                call.at(&sides, Some(place));
                factors.solve_in_place(&mut sides);
                ((), call.fills(formula, &sides, (), (), |_, mut job| sides.each_run::<M>(place, &mut job)))
            }
        }
    )*};
}

solvers!(dense::PartialPivLu<T>, dense::FullPivLu<T>, dense::Llt<T>, sparse::Lu<usize, T>, sparse::Llt<usize, T>);

/// The reverse half of a decomposition whose result has the shadow `S`.
type Decomposing<S, T, M> = Pieced<Selected, (), S, T, M, 1>;

/// The rule that gives the `factors` of a `matrix` with these [`places`]. With a `side`, it reads only that triangle.
fn decomposed<X: Pieces<F::Real>, F: Solver, S: Tracked, M: Mode, R: Role>(
    tape: Tape<M>,
    (matrix, mut input): (&X, Input<R, ShadowOf<X, M>>),
    (factors, places, side): (Option<&F>, impl Iterator<Item = [usize; 3]>, Option<Side>),
    wrap: fn(Held<F, M>) -> S,
) -> (S, Decomposing<S, F::Real, M>) {
    let (mut read, mut call, factors) = (Vec::new(), Call::new(tape), factors.filter(|_| R::Active::ON));
    for [row, col, at] in places.take_while(|_| factors.is_some()) {
        match side {
            Some(side) if row != col => read
                .extend([[row, col, at], [col, row, at]].into_iter().filter(|_| (row > col) == (side == Side::Lower))),
            _ => read.push([row, col, at]),
        }
    }
    let copy = factors.map_or(Shadow::ZERO, |factors| Note(Lasting::copy(tape, factors)));
    let shadow = Decomposed { entries: Slice::zeroed(tape, read.len()), places: Slice::zeroed(tape, read.len()), copy };
    read.iter().enumerate().for_each(|(at, &[row, col, _])| shadow.places.at(at).write(Note([row, col])));
    call.at(matrix, R::Active::ON.then(|| Ptr::to(&mut input.shadow)));
    let (formula, written) =
        (Selected::new(tape, read.iter().map(|place| place[2])), alloc::vec![cast::<f64, F::Real>(0.0); read.len()]);
    call.fills(formula, &written, wrap(shadow), (), |_, job| job(shadow.entries))
}

fn everywhere((rows, cols): (usize, usize)) -> impl Iterator<Item = [usize; 3]> {
    (0..cols).flat_map(move |col| (0..rows).map(move |row| [row, col, row + col * rows]))
}

type Total<F, T, M> = Decomposing<ShadowOf<F, M>, T, M>;

macro_rules! decompositions {
    ($([$($lifetime:lifetime)?] $dense:ty, $sparse:ty;)*) => {$(
        written! {
            impl [$($lifetime,)? T: Field] for $dense, where [], |tape|

            ByRef fn partial_piv_lu(m: &'a $dense => input) -> dense::PartialPivLu<T>, Total<dense::PartialPivLu<T>, T, M> {
                let lu = m.partial_piv_lu();
                let swept = decomposed(tape, (&m, input), (Some(&lu), everywhere(m.shape()), None), core::convert::identity);
                (lu, swept)
            }

            ByRef fn full_piv_lu(m: &'a $dense => input) -> dense::FullPivLu<T>, Total<dense::FullPivLu<T>, T, M> {
                let lu = m.full_piv_lu();
                let swept = decomposed(tape, (&m, input), (Some(&lu), everywhere(m.shape()), None), core::convert::identity);
                (lu, swept)
            }

            ByRef fn llt(m: &'a $dense => input, side: Side) -> DenseLlt<T>, Total<DenseLlt<T>, T, M> {
                let llt = m.llt(side);
                let swept = decomposed(tape, (&m, input), (llt.as_ref().ok(), everywhere(m.shape()), Some(side)), Payload);
                (llt, swept)
            }
        }

        written! {
            impl [$($lifetime,)? T: Field] for $sparse, where [], |tape|

            ByRef fn sp_lu(m: &'a $sparse => input) -> SparseLu<T>, Total<SparseLu<T>, T, M> {
                let lu = m.sp_lu();
                let swept = decomposed(tape, (&m, input), (lu.as_ref().ok(), places(m.pattern()), None), Payload);
                (lu, swept)
            }

            ByRef fn sp_cholesky(m: &'a $sparse => input, side: Side) -> SparseLlt<T>, Total<SparseLlt<T>, T, M> {
                let llt = m.sp_cholesky(side);
                let swept = decomposed(tape, (&m, input), (llt.as_ref().ok(), places(m.pattern()), Some(side)), Payload);
                (llt, swept)
            }
        }
    )*};
}

type DenseLlt<T> = Result<dense::Llt<T>, dense::LltError>;
type SparseLu<T> = Result<sparse::Lu<usize, T>, linalg::LuError>;
type SparseLlt<T> = Result<sparse::Llt<usize, T>, linalg::LltError>;

decompositions! {
    [] Mat<T>, SparseColMat<usize, T>;
    ['b] MatRef<'b, T>, SparseColMatRef<'b, usize, T>;
}

written! {
    impl [T: Field] for sparse::Lu<usize, T>, where [], |tape|

    New fn try_new_with_symbolic(symbolic: sparse::SymbolicLu<usize>, m: SparseColMatRef<'a, usize, T> => input)
        -> SparseLu<T>, Total<SparseLu<T>, T, M>
    {
        let lu = sparse::Lu::try_new_with_symbolic(symbolic, m);
        let swept = decomposed(tape, (&m, input), (lu.as_ref().ok(), places(m.pattern()), None), Payload);
        (lu, swept)
    }
}

written! {
    impl [T: Field] for sparse::Llt<usize, T>, where [], |tape|

    New fn try_new_with_symbolic(symbolic: sparse::SymbolicLlt<usize>, m: SparseColMatRef<'a, usize, T> => input, side: Side)
        -> SparseLlt<T>, Total<SparseLlt<T>, T, M>
    {
        let llt = sparse::Llt::try_new_with_symbolic(symbolic, m, side);
        let swept = decomposed(tape, (&m, input), (llt.as_ref().ok(), places(m.pattern()), Some(side)), Payload);
        (llt, swept)
    }
}

crate::tangent::without_tangent!([] Side);
