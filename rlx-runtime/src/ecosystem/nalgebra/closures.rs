//! The methods that call a closure for each entry, column after column.

use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::*;
use crate::call::{Invoke, Unrelated, site};
use crate::dense::declare::written;
use crate::dense::generate::{Accumulated, Collected, Walk, Walked, active};
use crate::dense::pieces::{NO_CELL, cells};
use crate::dense::{Holds, Leaves, ShapeOf, Tabled, constant};
use crate::library::{Indexed, Lends, MAP, filling, shell};
use crate::shadow::{Link, Ptr, Slice, cell};
use crate::tangent::{Differentiable, Floating, ShadowOf};

/// A matrix without its entries.
pub struct MatrixShell<R, C>(R, C);

impl<T: Differentiable + Scalar + Copy, R: Dim, C: Dim, S: RawStorage<T, R, C>> Lends<MAP> for Matrix<T, R, C, S> {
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
shell!([T: Scalar, R: Dim, C: Dim] MatrixShell<R, C>, of T => OMatrix<T, R, C> where [DefaultAllocator: Allocator<R, C>] =
    |shell, slots| OMatrix::from_iterator_generic(shell.0, shell.1, slots.into_iter().map(filling)));

/// The shadows of the entries of `$matrix`, which is a reference to a `$ty`.
macro_rules! entries {
    ($tape:ident, $matrix:ident: $ty:ty, $input:ident) => {
        ShapeOf::<$ty>::entries::<M>($input.or_constant($tape, &$matrix))
    };
}

written! {
    impl [T: Floating, R: Dim, C: Dim, S: RawStorage<T, R, C>] for Matrix<T, R, C, S>, where [Matrix<T, R, C, S>: Holds<T>], |tape|

    ByRef fn map_with_location[Y: Differentiable + Scalar](
        m: &'a Matrix<T, R, C, S> => input, f: impl FnMut(usize, usize, T) -> Y as callback
    ) -> OMatrix<Y, R, C>, Collected<Walked<(usize, usize, T), cells!((), (), T), Y, M>, ShadowOf<OMatrix<Y, R, C>, M>>
    where [DefaultAllocator: Allocator<R, C>, OMatrix<Y, R, C>: Holds<Y>] {
        let (entries, items, mut walk) = (entries!(tape, m: Matrix<T, R, C, S>, input), Slice::zeroed(tape, m.len()), Walk::new());
        let result = m.map_with_location(|row, col, x| {
            let (from, to) = (entries.nth(walk.calls()), items.at(walk.calls()));
            let inputs = (callback, (constant(), (constant(), (active(from.read()), ()))));
            walk.call(tape, (NO_CELL, (NO_CELL, (from, ()))), to, Invoke::<3>.sweep(site(), tape, (&mut f, row, col, x), inputs))
        });
        walk.gives(tape, result, items)
    }

    ByRef fn zip_map[U: Differentiable + Scalar + Copy, S2: RawStorage<U, R, C>, Y: Differentiable + Scalar](
        a: &'a Matrix<T, R, C, S> => left, b: &'a Matrix<U, R, C, S2> => right, f: impl FnMut(T, U) -> Y as callback
    ) -> OMatrix<Y, R, C>, Collected<Walked<(T, U), cells!(T, U), Y, M>, ShadowOf<OMatrix<Y, R, C>, M>>
    where [DefaultAllocator: Allocator<R, C>, Matrix<U, R, C, S2>: Holds<U>, OMatrix<Y, R, C>: Holds<Y>] {
        let (left, right) = (entries!(tape, a: Matrix<T, R, C, S>, left), entries!(tape, b: Matrix<U, R, C, S2>, right));
        let (items, mut walk) = (Slice::zeroed(tape, a.len()), Walk::new());
        let result = a.zip_map(b, |x, y| {
            let (first, second, to) = (left.nth(walk.calls()), right.nth(walk.calls()), items.at(walk.calls()));
            let inputs = (callback, (active(first.read()), (active(second.read()), ())));
            walk.call(tape, (first, (second, ())), to, Invoke::<2>.sweep(site(), tape, (&mut f, x, y), inputs))
        });
        walk.gives(tape, result, items)
    }

    ByRef fn fold[Y: Differentiable](m: &'a Matrix<T, R, C, S> => input, start: Y => first, f: impl FnMut(Y, T) -> Y as callback)
        -> Y, Accumulated<Folding<Y, T, M>, ShadowOf<Y, M>>
    {
        let (entries, mut walk) = (entries!(tape, m: Matrix<T, R, C, S>, input), Walk::new());
        let total = cell(tape, first.or_constant(tape, &start));
        let result = m.fold(start, |so_far, x| {
            let from = entries.nth(walk.calls());
            let inputs = (callback, (active(total.read()), (active(from.read()), ())));
            walk.call(tape, (total, (from, ())), total, Invoke::<2>.sweep(site(), tape, (&mut f, so_far, x), inputs))
        });
        (result, (total.read(), Accumulated(walk, total)))
    }
}

type Folding<Y, T, M> = Walked<(Y, T), (Ptr<ShadowOf<Y, M>>, (Ptr<ShadowOf<T, M>>, ())), Y, M>;

written! {
    impl [T: Floating, R: Dim, C: Dim, S: RawStorageMut<T, R, C>] for Matrix<T, R, C, S>, where [Matrix<T, R, C, S>: Holds<T>], |tape|

    ByMut fn apply(m: &'a mut Matrix<T, R, C, S> => input, f: impl FnMut(&mut T) as callback) -> (), Walked<(&'a mut T,), (), (), M> {
        let (entries, mut walk) = (entries!(tape, m: Matrix<T, R, C, S>, input), Walk::new());
        m.apply(|x| {
            let inputs = (callback, (active(entries.nth(walk.calls())), ()));
            walk.call(tape, (), NO_CELL, Invoke::<1>.sweep(site(), tape, (&mut f, x), inputs));
        });
        ((), ((), walk))
    }

    ByMut fn zip_apply[U: Floating, R2: Dim, C2: Dim, S2: RawStorage<U, R2, C2>](
        a: &'a mut Matrix<T, R, C, S> => left, b: &'a Matrix<U, R2, C2, S2> => right, f: impl FnMut(&mut T, U) as callback
    ) -> (), Walked<(&'a mut T, U), cells!((), U), (), M>
    where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>, Matrix<U, R2, C2, S2>: Holds<U>] {
        let (left, right) = (entries!(tape, a: Matrix<T, R, C, S>, left), entries!(tape, b: Matrix<U, R2, C2, S2>, right));
        let mut walk = Walk::new();
        a.zip_apply(b, |x, y| {
            let from = right.nth(walk.calls());
            let inputs = (callback, (active(left.nth(walk.calls())), (active(from.read()), ())));
            walk.call(tape, (NO_CELL, (from, ())), NO_CELL, Invoke::<2>.sweep(site(), tape, (&mut f, x, y), inputs));
        });
        ((), ((), walk))
    }
}
