//! What a formula is, and what it works on.

use core::ops::Deref;

use super::Origins;
use super::reads::Reads;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Number, unrolled};
use crate::tangent::Floating;

/// The calculus of an operation on `N` tables.
pub trait Formula<const N: usize>: Copy + 'static {
    /// What [`Formula::reverse`] needs from the forward sweep.
    type Reads: Reads;

    /// Gives `y` its tangents. It holds the values already, and has `rows` rows. Values that this writes are ignored.
    fn forward<T: Floating, M: Mode>(self, x: [Block<T, M>; N], y: &mut [Number<T, M>], rows: usize);

    /// Adds to the `adjoints`, which are empty for constant operands. It may overwrite the `seed`.
    fn reverse<T: Floating, M: Mode>(
        self,
        x: [Block<T, M>; N],
        y: Block<T, M>,
        seed: &mut [Number<T, M>],
        adjoints: [&mut [Number<T, M>]; N],
    );

    /// Sends the adjoints to the operands' shadows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn send<T: Floating, M: Mode, O: Origins<T, M>>(
        self,
        tape: Tape<M>,
        reversal: Reversal<T, M, N>,
        to: O,
    ) -> O::Adjoints {
        reversal.through_copies(self, tape, to)
    }
}

/// What the reverse of a formula on tables of `T` starts from.
pub struct Reversal<'a, T: Floating, M: Mode, const N: usize> {
    pub(crate) x: [Block<'a, Precision<T>, M>; N],
    pub(crate) y: Block<'a, Precision<T>, M>,
    pub(crate) seed: &'a mut [Number<Precision<T>, M>],
}

/// What formulas on tables of `T` compute in.
pub(crate) type Precision<T> = <T as Floating>::WorkingReal;

impl<T: Floating, M: Mode, const N: usize> Reversal<'_, T, M, N> {
    /// Runs [`Formula::reverse`] on zeros, and adds those to the shadows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn through_copies<O: Origins<T, M>>(
        self,
        formula: impl Formula<N>,
        tape: Tape<M>,
        to: O,
    ) -> O::Adjoints {
        let mut adjoints = to.zeros(tape);
        let mut slices: [&mut [Number<_, M>]; N] = empty_slices();
        O::lend(&mut adjoints, &mut slices);
        formula.reverse(self.x, self.y, self.seed, slices);
        let adjoints = to.blocks::<N>(&adjoints);
        to.scatter(
            0,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |operand, start, leaves| {
                let terms = &adjoints[operand][start..][..leaves.len()];
                for (at, term) in terms.iter().enumerate() {
                    leaves.send(at, term.cast());
                }
            },
        )
    }
}

/// As a function of its own, it is built once for all formulas.
#[cfg_attr(not(debug_assertions), inline(always))]
fn empty_slices<'a, X, const N: usize>() -> [&'a mut [X]; N] {
    core::array::from_fn(|_| Default::default())
}

/// The numbers of an operand or a result. It dereferences to them, column after column unless it has been transposed.
#[derive(Clone, Copy)]
pub struct Block<'a, T: Floating, M: Mode> {
    pub(crate) items: &'a [Number<T, M>],
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    /// How far apart they are down a column and along a row.
    pub(crate) steps: (usize, usize),
    /// If not, all tangents are zero.
    pub(crate) varies: bool,
}

impl<'a, T: Floating, M: Mode> Block<'a, T, M> {
    #[inline]
    pub(crate) fn new(items: &'a [Number<T, M>], (rows, cols): (usize, usize)) -> Self {
        Self { items, rows, cols, steps: (1, rows), varies: true }
    }

    /// For each of the `blocks`, whether it varies.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn which_vary<const N: usize>(blocks: &[Self; N]) -> [bool; N] {
        let mut vary = [false; N];
        unrolled!(N, |at| {
            vary[at] = blocks[at].varies;
        });
        vary
    }

    #[inline]
    pub(crate) fn dims(self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    /// How many numbers it has, also if they were not saved.
    #[inline]
    pub(crate) fn count(self) -> usize {
        self.rows * self.cols
    }

    #[inline]
    pub(crate) fn at(self, row: usize, col: usize) -> Number<T, M> {
        self.items[row * self.steps.0 + col * self.steps.1]
    }

    #[inline]
    pub(crate) fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, steps: (self.steps.1, self.steps.0), ..self }
    }

    #[inline]
    pub(crate) fn transposed_if(self, condition: bool) -> Self {
        if condition { self.transposed() } else { self }
    }
}

impl<T: Floating, M: Mode> Deref for Block<'_, T, M> {
    type Target = [Number<T, M>];

    #[inline]
    fn deref(&self) -> &[Number<T, M>] {
        self.items
    }
}

/// Lends `job` that many zeros, without allocating for a small matrix.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_scratch<T: Floating, M: Mode, R>(len: usize, job: impl FnOnce(&mut [Number<T, M>]) -> R) -> R {
    let (mut small, mut large);
    job(if len <= 64 {
        small = [Number::NEUTRAL; 64];
        &mut small[..len]
    } else {
        large = alloc::vec![Number::NEUTRAL; len];
        &mut large[..]
    })
}
