//! Matrices of compressed columns. Such a matrix is the table of its stored values.

use alloc::vec::Vec;
use core::ops::Mul;

use faer_0_24::Col;
use faer_0_24::sparse::{
    CreationError, SparseColMat, SparseColMatRef, SymbolicSparseColMat, SymbolicSparseColMatRef, Triplet,
};

use super::{Field, Linear};
use crate::call::{NoBack, Operands, Operator, Role, Swept};
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::{Joined, formula, times};
use crate::dense::generate::adopted;
use crate::dense::pieces::{Call, Gave, Stored, cells};
use crate::dense::reads::{self, Nothing};
use crate::dense::table::{Table, differentiable};
use crate::dense::{Block, Dense, InPlace, Linked, Pieces, Varying};
use crate::key::key;
use crate::library::declare::view;
use crate::memory::Tape;
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::shadow::{Grid, Indexes, IndexesMutably, Link, Ptr};
use crate::tangent::{Differentiable, Extent, Floating, Hold, ShadowOf};

/// The kind of such a matrix.
pub struct Compressed;

type Owned<T> = SparseColMat<usize, T>;
type Borrowed<'a, T> = SparseColMatRef<'a, usize, T>;
type Entry<T> = Triplet<usize, usize, T>;

/// The row, the column and the position among the values of each entry.
pub(super) fn places(pattern: SymbolicSparseColMatRef<usize>) -> impl Iterator<Item = [usize; 3]> {
    (0..pattern.ncols()).flat_map(move |col| pattern.col_range(col).map(move |at| [pattern.row_idx()[at], col, at]))
}

macro_rules! tables {
    ($([$($lifetime:lifetime)?] $ty:ty, held $hold:ident = |$this:ident, $change:tt| $changed:expr;)*) => {$(
        impl<$($lifetime,)? T: Field> Table for $ty {
            type Entry = T;

            const HOLD: Hold = Hold::$hold;

            fn entries(&self) -> impl Iterator<Item = &T> {
                self.val().iter()
            }

            #[allow(unused_variables)]
            fn change(&mut self, $change: impl FnMut(&mut T)) {
                let $this = self;
                $changed
            }

            fn extent(&self) -> Extent {
                Extent { first: self.val().as_ptr().cast(), ..Extent::of(&[self.val().len()]) }
            }
        }

        differentiable!([$($lifetime,)? T: Field] $ty => Col<T>, of T, Compressed, Linked<Varying, 2>, zero |it| Col::zeros(it.val().len()););
        super::references!([$($lifetime)?] &$ty);

        // A row and a column are no position among the values.
        impl<$($lifetime,)? T: Field> Indexes<(usize, usize), Compressed> for $ty {
            type Whole<M: Mode> = ShadowOf<Self, M>;
            type Element<M: Mode> = Ptr<ShadowOf<T, M>>;

            #[track_caller]
            fn locate<M: Mode>(&self, _: Tape<M>, index: (usize, usize), place: Ptr<Self::Whole<M>>) -> Self::Element<M> {
                let bytes = core::ptr::from_ref(&self[index]).addr() - self.val().as_ptr().addr();
                place.read().nth(bytes / size_of::<T>())
            }
        }

        impl<$($lifetime,)? T: Field> Sparse<T> for $ty {
            fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
                self.symbolic()
            }
        }

        queries! {
            impl [$($lifetime,)? T: Field,] for $ty, where [];

            ByRef nrows() -> usize;
            ByRef ncols() -> usize;
        }
    )*};
}

tables! {
    [] Owned<T>, held Owned = |it, change| it.val_mut().iter_mut().for_each(change);
    ['b] Borrowed<'b, T>, held Shared = |it, _| {};
}

impl<T: Field> IndexesMutably<(usize, usize), Compressed> for Owned<T> {}

/// Such a matrix, or a reference to one.
pub trait Sparse<T: Floating>: Pieces<T> {
    /// Where its entries are.
    fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize>;
}

impl<T: Floating, X: Sparse<T>> Sparse<T> for &X
where
    Self: Pieces<T>,
{
    fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
        X::pattern(self)
    }
}

macro_rules! singles {
    ($($ty:ty = |$this:ident| $number:expr;)*) => {$(
        impl<T: Field> Table for $ty {
            type Entry = T;

            fn entries(&self) -> impl Iterator<Item = &T> {
                let $this = self;
                core::iter::once(&$number)
            }

            fn change(&mut self, mut change: impl FnMut(&mut T)) {
                let $this = self;
                change(&mut $number);
            }
        }
    )*};
}

singles!(Entry<T> = |it| it.val; [T; 1] = |it| it[0];);
differentiable!([T: Field] Entry<T> => [T; 1], of T, (), InPlace<1, 1>, zero |it| [it.val.zero_tangent()];);

formulas! {
    impl [T: Field,] for Entry<T>, of T, where [];

    New new(row = usize, col = usize, number: T) -> Entry<T> => 1 Joined;
}

/// Each number of the operand is a term of the result's at a listed position.
#[derive(Clone, Copy)]
pub struct Assembled(Stored<usize>);

formula! {
    impl [] 1 for Assembled, reads Nothing;
    forward |this, [terms], y, _| {
        y.fill(Number::NEUTRAL);
        this.0.read().as_ref().iter().zip(&*terms).for_each(|(&at, term)| y[at] += *term);
    }
    reverse |this, _, _, seed, [adjoint]| {
        this.0.read().as_ref().iter().zip(adjoint).for_each(|(&at, adjoint)| *adjoint = seed[at]);
    }
}

written! {
    impl [T: Field] for Owned<T>, where [], |tape|

    New fn new(pattern: SymbolicSparseColMat<usize>, values: Vec<T> => input) -> Owned<T>, NoBack {
        let shadow = input.or_constant(tape, &values);
        let matrix = Owned::new(pattern, values);
        let shadow = adopted(&matrix, shadow);
        view(matrix, shadow)
    }

    New fn try_new_from_triplets(rows: usize, cols: usize, entries: &'a [Entry<T>] => input)
        -> Result<Owned<T>, CreationError>, Gave<Assembled, (), Result<Owned<T>, CreationError>, T, M, 1>
    {
        let (result, mut call) = (Owned::try_new_from_triplets(rows, cols, entries), Call::new(tape));
        call.elements(entries, input);
        let positions = result.iter().flat_map(|matrix| entries.iter().map(|entry| {
            let own = matrix.symbolic().col_range(entry.col);
            own.start + matrix.symbolic().row_idx()[own].binary_search(&entry.row).expect("faer sorts the rows of each column")
        }));
        call.gives(Assembled(Stored::of(tape, &Vec::from_iter(positions))), result, ())
    }

    ByRef fn as_ref(m: &'a Owned<T> => input) -> Borrowed<'a, T>, NoBack {
        view(m.as_ref(), input.shadow.read())
    }

    ByRef fn val(m: &'a Owned<T> => input) -> &'a [T], NoBack {
        view(m.val(), input.shadow.read().as_slice().expect("the values follow each other"))
    }

    ByMut fn val_mut(m: &'a mut Owned<T> => input) -> &'a mut [T], NoBack {
        view(m.val_mut(), input.shadow.read().as_slice().expect("the values follow each other"))
    }
}

written! {
    impl ['b, T: Field] for Borrowed<'b, T>, where [], |tape|

    New fn new(pattern: SymbolicSparseColMatRef<'b, usize>, values: &'b [T] => input) -> Borrowed<'b, T>, NoBack {
        view(Borrowed::new(pattern, values), Grid::over(input.or_constant(tape, &values), &[values.len(), 1]))
    }
}

/// The product of a sparse matrix that has these [`places`] and a dense one.
#[derive(Clone, Copy)]
pub struct SparseProduct(Stored<[usize; 3]>);

formula! {
    impl [] 2 for SparseProduct, reads reads::Operands;
    forward |this, [values, x], y, rows| {
        y.fill(Number::NEUTRAL);
        for side in 0..x.cols {
            this.0.read().as_ref().iter().for_each(|&[row, col, at]| y[row + side * rows] += values[at] * x.at(col, side));
        }
    }
    reverse |this, [values, x], y, seed, [of_values, of_x]| {
        for side in 0..x.cols {
            for &[row, col, at] in this.0.read().as_ref() {
                let seed = seed[row + side * y.rows];
                of_values.get_mut(at).into_iter().for_each(|adjoint| *adjoint += times(seed, x.at(col, side)));
                of_x.get_mut(col + side * x.rows).into_iter().for_each(|adjoint| *adjoint += times(seed, values[at]));
            }
        }
    }
}

/// Tells that product apart from other operators.
pub struct Sparsely<T>(core::marker::PhantomData<T>);

#[diagnostic::do_not_recommend]
impl<T: Field, L, R, Out> Operator<{ key("mul") }, Sparsely<T>, R, Out> for L
where
    L: Differentiable<ShadowShape: Dense<Real = T, Kind = Compressed>> + Sparse<T> + Mul<R, Output = Out>,
    R: Differentiable<ShadowShape: Dense<Kind = Linear>> + Pieces<T>,
    Out: Pieces<T>,
{
    type Back<M: Mode, F0: Role, F1: Role> = Gave<SparseProduct, cells!(L, R), Out, T, M, 2>;

    #[track_caller]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        tape: Tape<M>,
        (a, b): (L, R),
        (left, (right, ())): Operands<L, R, M, F0, F1>,
    ) -> Swept<Out, M, Self::Back<M, F0, F1>> {
        let (formula, mut call) =
            (SparseProduct(Stored::of(tape, &Vec::from_iter(places(a.pattern())))), Call::new(tape));
        let cells = (call.owned(&a, left), (call.owned(&b, right), ()));
        call.gives(formula, a * b, cells)
    }
}
