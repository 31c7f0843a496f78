//! Loops whose length is a small constant. Their reverse is unrolled, since its guards keep the optimiser from that.

use crate::flag::{Flag, No, Yes};
use crate::memory::{ArrayRows, FewRows, NoRows, Rows, Tape, Witness};
use crate::scalar::mode::Mode;

/// The number of items in a container or a range, which bounds a loop.
pub trait Length: Copy {
    /// Whether the optimiser knows it wherever it is used.
    type IsConstant: Flag;

    /// Where a loop that it bounds keeps its frames.
    type Rows<T: Copy>: FewRows<T>;

    /// Room for the frames of so many `trips`.
    fn rows<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> Self::Rows<T>;

    /// The same for a [dot product](super::pull_row), which has frames only if its length is a constant.
    type RowsOfProduct<T: Copy>: FewRows<T>;

    /// Room for those.
    fn rows_of_product<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> Self::RowsOfProduct<T>;

    /// That of `count` items.
    fn of(count: usize) -> Self;

    /// The number.
    fn get(self) -> usize;
}

/// That of an array.
#[derive(Clone, Copy)]
pub struct OfArray<const N: usize>;

/// One that is computed from constants on the spot.
#[derive(Clone, Copy)]
pub struct Folded(pub usize);

impl<const N: usize> Length for OfArray<N> {
    type IsConstant = Yes;
    type Rows<T: Copy> = ArrayRows<T, N>;

    #[inline(always)]
    fn rows<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> ArrayRows<T, N> {
        ArrayRows::reserve(tape, trips)
    }

    type RowsOfProduct<T: Copy> = ArrayRows<T, N>;

    #[inline(always)]
    fn rows_of_product<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> ArrayRows<T, N> {
        Self::rows(tape, trips)
    }

    #[inline(always)]
    fn of(_: usize) -> Self {
        Self
    }

    #[inline(always)]
    fn get(self) -> usize {
        N
    }
}

impl Length for Folded {
    type IsConstant = Yes;
    type Rows<T: Copy> = Rows;

    #[inline(always)]
    fn rows<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> Rows {
        Witness::<T>::NEW.rows(tape, trips)
    }

    type RowsOfProduct<T: Copy> = Rows;

    #[inline(always)]
    fn rows_of_product<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> Rows {
        Self::rows::<T, M>(tape, trips)
    }

    #[inline(always)]
    fn of(count: usize) -> Self {
        Self(count)
    }

    #[inline(always)]
    fn get(self) -> usize {
        self.0
    }
}

impl Length for usize {
    type IsConstant = No;
    type Rows<T: Copy> = Rows;

    #[inline(always)]
    fn rows<T: Copy, M: Mode>(tape: Tape<M>, trips: usize) -> Rows {
        Witness::<T>::NEW.rows(tape, trips)
    }

    type RowsOfProduct<T: Copy> = NoRows;

    #[inline(always)]
    fn rows_of_product<T: Copy, M: Mode>(_: Tape<M>, _: usize) -> NoRows {
        NoRows
    }

    #[inline(always)]
    fn of(count: usize) -> usize {
        count
    }

    #[inline(always)]
    fn get(self) -> usize {
        self
    }
}

/// [`Length::of`], for the kind of length that a container's `_sizing` has seen.
#[inline(always)]
pub fn length_as<L: Length>(_sizing: Witness<L>, count: usize) -> L {
    L::of(count)
}

/// [`Length::get`], where rustc may not know the type yet.
#[inline(always)]
pub fn length_of(length: impl Length) -> usize {
    length.get()
}

/// [`Length::rows`] for the frames that `_frame` has seen, in a loop with that `_bound`.
#[inline(always)]
pub fn rows_within<T: Copy, L: Length, M: Mode>(
    _frame: Witness<T>,
    _bound: L,
    tape: Tape<M>,
    trips: usize,
) -> L::Rows<T> {
    L::rows(tape, trips)
}

/// [`rows_within`] for a dot product.
#[inline(always)]
pub fn rows_of_product<T: Copy, L: Length, M: Mode>(
    _: Witness<T>,
    _: L,
    tape: Tape<M>,
    trips: usize,
) -> L::RowsOfProduct<T> {
    L::rows_of_product(tape, trips)
}

/// Gives a closure the signature of an iteration, which takes its number and the totals, and returns the totals.
#[inline(always)]
pub fn iteration<T, F: FnMut(usize, T) -> T>(_totals: &T, body: F) -> F {
    body
}

/// Runs `count` iterations without a loop, if their `bound` is a constant of at most `MOST`.
#[inline(always)]
pub fn unrolled<const MOST: usize, L: Length, T: Copy>(
    bound: L,
    count: usize,
    mut totals: T,
    body: &mut impl FnMut(usize, T) -> T,
) -> Option<T> {
    if const { cfg!(debug_assertions) || !L::IsConstant::ON } || bound.get() > MOST {
        return None;
    }
    macro_rules! steps {
        ($($step:literal)*) => {$(
            if const { $step < MOST } && $step < bound.get() && $step < count {
                totals = body($step, totals);
            }
        )*};
    }
    const { assert!(MOST <= 16) };
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    Some(totals)
}
