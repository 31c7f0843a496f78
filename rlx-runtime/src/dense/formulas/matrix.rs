//! Matrices of any size that own their numbers, for formulas whose time goes into products.

use alloc::vec::Vec;
use core::ops::{Add, Index, IndexMut, Sub};

use super::guards::{Factors, in_mode};
use super::product::multiply;
use crate::dense::Block;
use crate::scalar::mode::{Mode, Run};
use crate::scalar::{Math, Number, Perturbation};
use crate::simd::Exact;
use crate::tangent::Floating;

/// The mode `M` without its instruction set. Such formulas are compiled once, and large products choose their own.
pub(crate) type Plain<M> = Run<Exact, crate::flag::Yes, <M as Mode>::Algebra, <M as Mode>::Reverse>;

/// Numbers, column after column.
#[derive(Clone)]
pub(crate) struct Mat<T: Floating, M: Mode> {
    pub(crate) items: Vec<Number<T, M>>,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    /// If not, all tangents are zero.
    pub(crate) varies: bool,
}

/// What `number` carries, with a value of zero.
#[inline]
pub(crate) fn change<T: Floating, M: Mode>(number: Number<T, M>) -> Number<T, M> {
    Number { value: T::zero(), ..number }
}

/// A copy of `block`.
pub(crate) fn copy<T: Floating, M: Mode>(block: Block<T, M>) -> Mat<T, Plain<M>> {
    Mat { varies: block.varies, ..Mat::from_fn(block.dims(), |row, col| in_mode(block.at(row, col))) }
}

/// Overwrites as many `places` as there are with the numbers of these matrices.
pub(crate) fn put<'a, T: Floating, M: Mode>(
    places: &mut [Number<T, M>],
    parts: impl IntoIterator<Item = &'a Mat<T, Plain<M>>>,
) {
    let mut rest = places;
    for part in parts {
        let (own, later) = rest.split_at_mut(part.items.len().min(rest.len()));
        own.iter_mut().zip(&part.items).for_each(|(place, number)| *place = in_mode(*number));
        rest = later;
    }
}

/// `a · b`.
#[inline(never)]
pub(crate) fn product<T: Floating, M: Mode>(a: Block<T, M>, b: Block<T, M>) -> Mat<T, M> {
    let mut total = Mat { varies: a.varies || b.varies, ..Mat::zeros((a.rows, b.cols)) };
    // A slope that is a constant comes second, since the guard lets only the first factor win over NaN.
    let factors = if a.varies { Factors::ChangeFirst } else { Factors::ChangeSecond };
    multiply(&mut total.items, a, b, factors);
    total
}

impl<T: Floating, M: Mode> Mat<T, M> {
    pub(crate) fn zeros((rows, cols): (usize, usize)) -> Self {
        Self { items: alloc::vec![Number::literal(0.0); rows * cols], rows, cols, varies: true }
    }

    #[inline]
    pub(crate) fn from_fn(dims: (usize, usize), mut entry: impl FnMut(usize, usize) -> Number<T, M>) -> Self {
        let mut matrix = Self::zeros(dims);
        for (col, column) in matrix.items.chunks_exact_mut(dims.0.max(1)).enumerate() {
            column.iter_mut().enumerate().for_each(|(row, place)| *place = entry(row, col));
        }
        matrix
    }

    /// The constants that `entry` gives.
    #[inline]
    pub(crate) fn constant(dims: (usize, usize), entry: impl Fn(usize, usize) -> T) -> Self {
        Self { varies: false, ..Self::from_fn(dims, |row, col| Number::constant(entry(row, col))) }
    }

    pub(crate) fn diagonal(values: &[T]) -> Self {
        Self::constant((values.len(), values.len()), |row, col| if row == col { values[row] } else { T::zero() })
    }

    pub(crate) fn identity(len: usize) -> Self {
        Self::diagonal(&alloc::vec![T::one(); len])
    }

    pub(crate) fn dims(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    pub(crate) fn block(&self) -> Block<'_, T, M> {
        Block { varies: self.varies, ..Block::new(&self.items, self.dims()) }
    }

    /// Its transpose, as a factor.
    pub(crate) fn t(&self) -> Block<'_, T, M> {
        self.block().transposed()
    }

    pub(crate) fn transposed(&self) -> Self {
        Self { varies: self.varies, ..Self::from_fn((self.cols, self.rows), |row, col| self[(col, row)]) }
    }

    /// `self · other`.
    pub(crate) fn times(&self, other: &Self) -> Self {
        product(self.block(), other.block())
    }

    /// `selfᵀ · other`.
    pub(crate) fn t_times(&self, other: &Self) -> Self {
        product(self.t(), other.block())
    }

    /// `self · otherᵀ`.
    pub(crate) fn times_t(&self, other: &Self) -> Self {
        product(self.block(), other.t())
    }

    /// What `entry` makes of each number, with its row and its column.
    #[inline]
    pub(crate) fn map(&self, mut entry: impl FnMut(Number<T, M>, usize, usize) -> Number<T, M>) -> Self {
        Self::from_fn(self.dims(), |row, col| entry(self[(row, col)], row, col))
    }

    pub(crate) fn scaled(&self, factor: f64) -> Self {
        self.map(|number, _, _| number * factor)
    }

    /// Its tangents, with values of zero.
    pub(crate) fn changes(&self) -> Self {
        self.map(|number, _, _| change(number))
    }

    /// Its values, as constants in any mode.
    pub(crate) fn values<In: Mode>(&self) -> Mat<T, In> {
        Mat::constant(self.dims(), |row, col| self[(row, col)].value)
    }

    /// The coefficients at `position` of its tangents, as constants.
    pub(crate) fn coefficients(&self, position: usize) -> Self {
        Self::constant(self.dims(), |row, col| self[(row, col)].tangent.get(position))
    }

    /// The largest magnitude among its values.
    pub(crate) fn largest(&self) -> T {
        self.items.iter().fold(T::zero(), |largest, number| largest.max(number.value.abs()))
    }

    /// The entries in these `rows` and `cols`.
    pub(crate) fn select(&self, rows: &[usize], cols: &[usize]) -> Self {
        Self { varies: self.varies, ..Self::from_fn((rows.len(), cols.len()), |row, col| self[(rows[row], cols[col])]) }
    }

    /// These columns.
    pub(crate) fn columns(&self, cols: &[usize]) -> Self {
        self.select(&Vec::from_iter(0..self.rows), cols)
    }

    /// Overwrites these columns.
    pub(crate) fn set_columns(&mut self, cols: &[usize], new: &Self) {
        for (own, &col) in cols.iter().enumerate() {
            (0..self.rows).for_each(|row| self[(row, col)] = new[(row, own)]);
        }
    }

    /// The symmetric matrix that has its lower triangle.
    pub(crate) fn mirrored(&self) -> Self {
        self.map(|_, row, col| self[(row.max(col), row.min(col))])
    }

    /// The reverse of that.
    pub(crate) fn folded(&self) -> Self {
        self.map(|own, row, col| match row.cmp(&col) {
            core::cmp::Ordering::Greater => own + self[(col, row)],
            core::cmp::Ordering::Equal => own,
            core::cmp::Ordering::Less => Number::NEUTRAL,
        })
    }
}

impl<T: Floating, M: Mode> Index<(usize, usize)> for Mat<T, M> {
    type Output = Number<T, M>;

    #[inline]
    fn index(&self, (row, col): (usize, usize)) -> &Number<T, M> {
        &self.items[row + col * self.rows]
    }
}

impl<T: Floating, M: Mode> IndexMut<(usize, usize)> for Mat<T, M> {
    #[inline]
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut Number<T, M> {
        &mut self.items[row + col * self.rows]
    }
}

macro_rules! operators {
    ($($trait:ident $name:ident),*) => {$(
        impl<T: Floating, M: Mode> $trait<&Self> for Mat<T, M> {
            type Output = Self;

            fn $name(mut self, other: &Self) -> Self {
                self.items.iter_mut().zip(&other.items).for_each(|(own, other)| *own = own.$name(*other));
                Self { varies: self.varies || other.varies, ..self }
            }
        }
    )*};
}

operators!(Add add, Sub sub);
