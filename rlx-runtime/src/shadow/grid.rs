//! The shadow of another crate's matrix or array that is on the heap, or is a view.

use super::{AXES, Container, Fields, Index, Link, Nil, Ptr, Shadow, Slice, Survey, Tracked};
use crate::flag::Yes;
use crate::key::key;

/// A link to leaves along `N` axes. The axis that varies fastest when the value is iterated comes first, so a matrix of
/// nalgebra has its rows there, and an array of ndarray its last axis. Those that the value lacks have length one.
///
/// The leaves of an owned value follow each other in that order, however the value itself is laid out.
pub struct Grid<S, const N: usize> {
    first: Ptr<S>,
    lens: [usize; N],
    strides: [isize; N],
    /// So many leaves, at least, are each one stride of the first axis from the one before.
    even: usize,
}

impl<S, const N: usize> Clone for Grid<S, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, const N: usize> Copy for Grid<S, N> {}

impl<S: Shadow, const N: usize> Grid<S, N> {
    /// Leaves that follow each other from `first` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn contiguous(first: Ptr<S>, lens: [usize; N]) -> Self {
        let (mut strides, mut stride) = ([0; N], 1);
        for axis in 0..N {
            (strides[axis], stride) = (stride as isize, stride * lens[axis]);
        }
        Self { first, lens, strides, even: stride }
    }

    /// These `items`, along axes of the first `lens`.
    #[inline]
    pub(crate) fn over(items: Slice<S>, lens: &[usize]) -> Self {
        Self::contiguous(items.resident().first(), core::array::from_fn(|axis| lens.get(axis).copied().unwrap_or(1)))
    }

    /// The view with these `lens`, in which an axis that has had one position repeats that.
    pub(crate) fn repeated(self, lens: [usize; N]) -> Self {
        let strides = core::array::from_fn(|axis| if self.lens[axis] == 1 { 0 } else { self.strides[axis] });
        Self { first: self.first, lens, strides, even: lens[0] }
    }

    /// The first `len` entries that have the same position along all axes.
    pub(crate) fn diagonal(self, len: usize) -> Self {
        let mut line = Self::contiguous(self.first, [1; N]);
        (line.lens[0], line.strides[0], line.even) =
            (len, (0..N).filter(|&axis| self.lens[axis] > 1).map(|axis| self.strides[axis]).sum(), len);
        line
    }

    /// All leaves, if they follow each other.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn as_slice(self) -> Option<Slice<S>> {
        let (packed, len) = (Self::contiguous(self.first, self.lens), self.lens.iter().product());
        let is_packed = (0..N).all(|axis| self.lens[axis] == 1 || self.strides[axis] == packed.strides[axis]);
        (is_packed || len == 0).then(|| self.first.run(len))
    }

    /// The view with these of its axes, or with a new one for `None`. It stays at the start of those that it drops.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_axes<const K: usize>(self, axes: [Option<usize>; K]) -> Grid<S, K> {
        let lens = axes.map(|axis| axis.map_or(1, |axis| self.lens[axis]));
        let strides = axes.map(|axis| axis.map_or(0, |axis| self.strides[axis]));
        Grid { first: self.first, lens, strides, even: lens[0] }
    }

    /// The view that has `len` positions along `axis`, `step` apart from `start` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn sliced(mut self, axis: usize, start: usize, step: isize, len: usize) -> Self {
        self.first = self.first.offset(self.strides[axis].wrapping_mul(start as isize));
        (self.lens[axis], self.strides[axis]) = (len, self.strides[axis].wrapping_mul(step));
        Self { even: self.lens[0], ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(self, index: impl IntoIterator<Item = usize>) -> Ptr<S> {
        self.first.offset(index.into_iter().zip(self.strides).map(|(at, stride)| at as isize * stride).sum())
    }

    /// The leaf at a position in the order of iteration.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn nth(self, mut position: usize) -> Ptr<S> {
        // Untracked code may have resized a table without numbers.
        if position < self.even || const { !super::varies::<S>() } {
            return self.first.offset(position as isize * self.strides[0]);
        }
        let mut leaf = self.first;
        for axis in 0..N {
            // With an exit here, the optimiser would copy the grid to the stack for each leaf.
            let len = self.lens[axis];
            let (rest, at) = if position < len { (0, position) } else { (position / len, position % len) };
            (leaf, position) = (leaf.offset(at as isize * self.strides[axis]), rest);
        }
        leaf
    }

    /// Calls `job` for the leaves that follow each other, with the position of the first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn each_run(self, mut job: impl FnMut(usize, Slice<S>)) {
        let len = self.lens.iter().product();
        let run = match self.as_slice() {
            Some(_) => len,
            None if self.strides[0] == 1 => self.lens[0],
            None => 1,
        };
        let (mut start, mut row, mut line) = (0, 0, self.first);
        while start < len {
            if row >= self.lens[0] {
                (row, line) = (0, self.nth(start));
            }
            job(start, line.offset(row as isize * self.strides[0]).run(run));
            (start, row) = (start + run, row + run);
        }
    }
}

impl<S: Shadow, const N: usize> Shadow for Grid<S, N> {
    const ZERO: Self = Self { first: Ptr::ZERO, lens: [0; N], strides: [0; N], even: 0 };
    const NUMBERS: bool = false;
    const LINKS: bool = true;
    type Varies = S::Varies;
    type Indirect = Yes;
    type Link = Ptr<Self>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&mut self, _: &Self) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn assign(&mut self, other: &Self) {
        *self = *other;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clear(&mut self) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn link(place: Ptr<Self>) -> Ptr<Self> {
        place
    }

    fn survey(&self, survey: &mut Survey) {
        match self.as_slice() {
            Some(leaves) => survey.block(leaves, leaves.len()),
            None => survey.allowance = None,
        }
    }

    fn describe_links(&self, key: &mut alloc::vec::Vec<usize>) {
        self.first.describe_links(key);
        key.extend(self.lens.into_iter().chain(self.strides.map(isize::cast_unsigned)));
    }
}

impl<S: Shadow, const N: usize> Tracked for Grid<S, N> {}

/// Like a slice, it is never read or written as a whole.
impl<S: Shadow, const N: usize> Link for Grid<S, N> {
    type Target = Nil;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn place(self) -> Ptr<Nil> {
        Ptr::ZERO
    }
}

impl<S: Shadow, const N: usize> Container for Grid<S, N> {
    type Items = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn items(place: Ptr<Self>) -> Self {
        place.read()
    }
}

macro_rules! indices {
    ($([$($generics:tt)*] $axes:expr, $index:ty = |$grid:ident, $at:pat_param| $leaf:expr;)*) => {$(
        impl<S: Shadow, $($generics)*> Index<$index> for Grid<S, { $axes }> {
            type Out = Ptr<S>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn index(self, &$at: &$index) -> Ptr<S> {
                let $grid = self;
                $leaf
            }
        }
    )*};
}

indices! {
    [] 2, usize = |grid, position| grid.nth(position);
    [] 2, (usize, usize) = |grid, (row, col)| grid.at([row, col]);
    [] AXES, usize = |grid, position| grid.nth(position);
    [] AXES, (usize, usize) = |grid, (i, j)| grid.at([j, i]);
    [] AXES, (usize, usize, usize) = |grid, (i, j, k)| grid.at([k, j, i]);
    [] AXES, (usize, usize, usize, usize) = |grid, (i, j, k, l)| grid.at([l, k, j, i]);
    [const K: usize] AXES, [usize; K] = |grid, index| grid.at(index.into_iter().rev());
}

macro_rules! coordinates {
    ($($name:ident $position:literal),*) => {$(
        impl<const VARIANT: u64, S: Shadow, const N: usize> Fields<VARIANT, { key(stringify!($name)) }, Ptr<S>> for Grid<S, N> {
            #[inline]
            fn field(place: Ptr<Self>) -> Ptr<S> {
                place.read().nth($position)
            }
        }
    )*};
}

// A view of a short column has these.
coordinates!(x 0, y 1, z 2, w 3, a 4, b 5);
