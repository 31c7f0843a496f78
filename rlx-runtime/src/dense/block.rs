//! What a formula is, and what it works on.

use core::ops::Deref;

use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::tangent::Real;

/// The calculus of an operation on `N` tables.
pub trait Formula<const N: usize>: Copy + 'static {
    /// What [`Formula::reverse`] needs from the forward sweep.
    const READS: Reads;

    /// Gives `y` its tangents. It holds the values already, and has `rows` rows. Values that this writes are ignored.
    fn forward<T: Real, M: Mode>(self, x: [Block<T, M>; N], y: &mut [Number<T, M>], rows: usize);

    /// Adds to the `adjoints`, which are empty for constant operands. It may overwrite the `seed`.
    fn reverse<T: Real, M: Mode>(
        self,
        x: [Block<T, M>; N],
        y: Block<T, M>,
        seed: &mut [Number<T, M>],
        adjoints: [&mut [Number<T, M>]; N],
    );
}

/// The numbers that are saved for the reverse sweep. Sizes always are.
#[derive(Clone, Copy)]
pub enum Reads {
    /// None: the operation is linear.
    Nothing,
    /// For the adjoint of each operand, all the others.
    Others,
    /// All operands.
    Operands,
    /// The result.
    Result,
    /// The first two operands and the result.
    System,
    /// The operands and the result.
    Everything,
}

impl Reads {
    /// `active` has a bit for each operand that needs an adjoint.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn operand(self, position: usize, active: u32) -> bool {
        match self {
            Reads::Nothing | Reads::Result => false,
            Reads::Others => active & !(1 << position) != 0,
            Reads::System => position < 2,
            Reads::Operands | Reads::Everything => true,
        }
    }

    #[inline]
    pub(super) const fn result(self) -> bool {
        matches!(self, Reads::Result | Reads::System | Reads::Everything)
    }
}

/// The numbers of an operand or a result. It dereferences to them, column after column unless it has been transposed.
#[derive(Clone, Copy)]
pub struct Block<'a, T: Real, M: Mode> {
    pub(crate) items: &'a [Number<T, M>],
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    /// How far apart they are down a column and along a row.
    pub(crate) steps: (usize, usize),
    /// If not, all tangents are zero.
    pub(crate) varies: bool,
}

impl<'a, T: Real, M: Mode> Block<'a, T, M> {
    #[inline]
    pub(crate) fn new(items: &'a [Number<T, M>], (rows, cols): (usize, usize)) -> Self {
        Self { items, rows, cols, steps: (1, rows), varies: true }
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

impl<T: Real, M: Mode> Deref for Block<'_, T, M> {
    type Target = [Number<T, M>];

    #[inline]
    fn deref(&self) -> &[Number<T, M>] {
        self.items
    }
}

/// Lends `job` that many zeros, without allocating for a small matrix.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_scratch<T: Real, M: Mode, R>(len: usize, job: impl FnOnce(&mut [Number<T, M>]) -> R) -> R {
    let (mut small, mut large);
    job(if len <= 16 {
        small = [Number::NEUTRAL; 16];
        &mut small[..len]
    } else {
        large = alloc::vec![Number::NEUTRAL; len];
        &mut large[..]
    })
}
