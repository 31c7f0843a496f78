//! Operations that only move numbers around.

use alloc::vec::Vec;

use super::formula;
use crate::dense::Block;
use crate::dense::pieces::Stored;
use crate::dense::reads::Nothing;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Number, Perturbation};
use crate::tangent::Floating;

/// The rows and columns of the result and of the first operand.
#[derive(Clone, Copy)]
pub struct Sizes {
    rows: usize,
    cols: usize,
    first: (usize, usize),
}

/// Tells where each number of the result comes from.
pub trait Arrangement: Copy + 'static {
    /// A position among the numbers of all operands, one after the other. Without one, or past them, it is a constant.
    fn source(self, row: usize, col: usize, sizes: Sizes) -> Option<usize>;
}

/// Calls `job` with each position in a result of the size `dims` that has a source, the operand, and the position in it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn walk<T: Floating, M: Mode, const N: usize>(
    arrangement: impl Arrangement,
    x: &[Block<T, M>; N],
    (rows, cols): (usize, usize),
    mut job: impl FnMut(usize, usize, usize),
) {
    let sizes = Sizes { rows, cols, first: x[0].dims() };
    for col in 0..cols {
        for row in 0..rows {
            let Some(mut source) = arrangement.source(row, col, sizes) else { continue };
            for (operand, block) in x.iter().enumerate() {
                if source < block.count() && block.varies {
                    job(row + col * rows, operand, source);
                }
                source = source.wrapping_sub(block.count());
            }
        }
    }
}

formula! {
    impl [A: Arrangement, const N: usize] N for A, reads Nothing;

    forward |this, x, y, rows| {
        y.iter_mut().for_each(|y| y.tangent = Perturbation::ZERO);
        let dims = (rows, y.len().checked_div(rows).unwrap_or(0));
        walk(this, &x, dims, |position, operand, source| y[position] = x[operand][source]);
    }

    reverse |this, x, y, seed, adjoints| {
        walk(this, &x, y.dims(), |position, operand, source| adjoints[operand][source] += seed[position]);
    }
}

macro_rules! arrangements {
    ($($(#[$doc:meta])* $name:ident $(($($field:ident: $ty:ty),*))? = |$row:tt, $col:tt, $sizes:tt| $source:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name $(($(pub $ty),*))?;

        impl Arrangement for $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn source(self, $row: usize, $col: usize, $sizes: Sizes) -> Option<usize> {
                $(let Self($($field),*) = self;)?
                $source.into()
            }
        }
    )*};
}

arrangements! {
    /// The operands' numbers in order, as far as the result has room.
    Joined = |row, col, sizes| row + col * sizes.rows;
    /// Those of the second operand, which overwrite the first.
    Overwritten = |row, col, sizes| (row + col * sizes.rows) + sizes.rows * sizes.cols;
    /// The operands' numbers fill the rows. This transposes a matrix.
    ByRows = |row, col, sizes| row * sizes.cols + col;
    /// One number everywhere.
    Repeated = |_, _, _| 0;
    /// The second operand, which is one number, overwrites the first.
    Filled = |_, _, sizes| sizes.rows * sizes.cols;
    /// The numbers at these positions.
    Picked(positions: [u8; 4]) = |row, _, _| usize::from(positions[row]);
    /// One number is replaced by the second operand.
    Replaced(position: usize) = |row, _, sizes| if row == position { sizes.rows } else { row };
    /// One column.
    Column(index: usize) = |row, _, sizes| row + index * sizes.first.0;
    /// One row, as a column.
    Row(index: usize) = |row, _, sizes| index + row * sizes.first.0;
    /// The diagonal of a matrix.
    Diagonal = |row, _, sizes| row * (sizes.first.0 + 1);
    /// The matrix with this diagonal.
    OnDiagonal = |row, col, sizes| (row == col && row < sizes.first.0).then_some(row);
    /// The upper left corner of a larger or smaller matrix.
    Corner = |row, col, sizes| (row < sizes.first.0 && col < sizes.first.1).then(|| row + col * sizes.first.0);
    /// The last column of a homogeneous matrix.
    LastColumn = |row, col, sizes| (col + 1 == sizes.cols).then_some(row);
    /// The lower triangle, with zeros above it.
    Lower = |row, col, sizes| (row >= col).then(|| row + col * sizes.rows);
    /// The upper triangle, with zeros below it.
    Upper = |row, col, sizes| (row <= col).then(|| row + col * sizes.rows);
    /// The symmetric matrix that has the operand's lower triangle.
    Mirrored = |row, col, sizes| row.max(col) + row.min(col) * sizes.rows;
    /// The symmetric matrix that has the operand's upper triangle.
    MirroredUp = |row, col, sizes| row.min(col) + row.max(col) * sizes.rows;
    /// Constants.
    Constants = |_, _, _| None;
    /// The operands' numbers, after as many constants as the result has room for.
    AtEnd = |row, _, sizes| (row + sizes.first.0).checked_sub(sizes.rows);
    /// Two numbers, after as many constants as the result has room for.
    TwoAtEnd = |row, _, sizes| (row + 2).checked_sub(sizes.rows);
    /// Three numbers, after as many constants as the result has room for.
    ThreeAtEnd = |row, _, sizes| (row + 3).checked_sub(sizes.rows);
    /// One number along the diagonal, up to so many rows from the end.
    RepeatedOnDiagonal(margin: usize) = |row, col, sizes| (row == col && row + margin < sizes.rows).then_some(0);
    /// The second operand overwrites the diagonal of the first. One number `repeats`.
    NewDiagonal(repeats: bool) = |row, col, sizes| match row == col {
        true => sizes.rows * sizes.cols + if repeats { 0 } else { row },
        false => row + col * sizes.rows,
    };
    /// The second operand, which is one number, overwrites the first from the diagonal this far `below` the main one
    /// downwards, or else upwards.
    FilledTriangle(below: isize, downwards: bool) = |row, col, sizes| {
        let own = row as isize - col as isize;
        if own == below || (own > below) == downwards { sizes.rows * sizes.cols } else { row + col * sizes.rows }
    };
    /// The entries from the diagonal this far `below` the main one downwards, or else upwards. The others are constants.
    Band(below: isize, downwards: bool) = |row, col, sizes| {
        let own = row as isize - col as isize;
        (own == below || (own > below) == downwards).then(|| row + col * sizes.rows)
    };
    /// The transpose of the second operand overwrites the first.
    OverwrittenByRows = |row, col, sizes| (row * sizes.cols + col) + sizes.rows * sizes.cols;
    /// A corner of the first operand, with the second operand in any further places.
    Resized = |row, col, sizes| match row < sizes.first.0 && col < sizes.first.1 {
        true => row + col * sizes.first.0,
        false => sizes.first.0 * sizes.first.1,
    };
    /// The first operand, with rows or columns removed from `start` on, or inserted there and filled with the second.
    Spliced(start: usize) = |row, col, sizes| {
        let old = |at: usize, len: usize, before: usize| match at < start {
            true => Some(at),
            false => (at + before).checked_sub(len).filter(|&old| old >= start),
        };
        match old(row, sizes.rows, sizes.first.0).zip(old(col, sizes.cols, sizes.first.1)) {
            Some((row, col)) => row + col * sizes.first.0,
            None => sizes.first.0 * sizes.first.1,
        }
    };
    /// The operand with two rows exchanged, or else two columns.
    Exchanged(pair: [usize; 2], of_rows: bool) = |row, col, sizes| {
        let other = |at: usize| if pair.contains(&at) { pair[0] + pair[1] - at } else { at };
        if of_rows { other(row) + col * sizes.rows } else { row + other(col) * sizes.rows }
    };
    /// The first operand's number where the bit of its position is set, and else the second's.
    Masked(bits: u32) = |row, _, sizes| if bits >> row & 1 == 1 { row } else { row + sizes.rows };
    /// The second operand's numbers, and then the first's.
    Swapped = |row, _, sizes| (row + sizes.first.0 * sizes.first.1) % sizes.rows;
}

impl Picked {
    /// The coordinates that a swizzle with this `name` has.
    pub(crate) const fn named(name: &str) -> Self {
        let (mut positions, mut at) = ([0; 4], 0);
        while at < name.len() {
            // `w` comes before `x` in the alphabet, and after `z` in a vector.
            positions[at] = (name.as_bytes()[at] + 4 - b'x') % 4;
            at += 1;
        }
        Self(positions)
    }
}

/// The numbers at listed positions.
#[derive(Clone, Copy)]
pub struct Selected(Stored<usize>);

impl Selected {
    pub(crate) fn new<M: Mode>(tape: Tape<M>, positions: impl IntoIterator<Item = usize>) -> Self {
        Self(Stored::of(tape, &Vec::from_iter(positions)))
    }
}

impl Arrangement for Selected {
    #[inline]
    fn source(self, row: usize, col: usize, sizes: Sizes) -> Option<usize> {
        Some(self.0.read().as_ref()[row + col * sizes.rows])
    }
}
