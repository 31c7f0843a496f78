//! Which products give a sparse matrix, and where each entry is in them.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::pattern::accumulate;
use super::{Colouring, Pattern};

/// Rows of at most this length are not worth a reverse sweep, since one run has as many tangents.
const SHORT_ROW: usize = 8;

/// How many colours of columns cost as much as one of rows.
const COST_OF_ROWS: usize = 2;

/// The products that may be used.
#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    /// Forward mode, with a tangent for each colour of columns.
    Columns,
    /// A reverse sweep for each colour of rows.
    Rows,
    /// The latter for long rows, and the former for the others.
    Either,
    /// Hessian-vector products.
    Symmetric,
}

/// An entry that is one number of a product.
#[derive(Clone, Copy, Default)]
pub(crate) struct Read {
    pub(crate) slot: u32,
    pub(crate) colour: u32,
}

/// The products in one direction. Each has ones for the lines of its colour.
#[derive(Clone, Default)]
pub(crate) struct Products {
    pub(crate) seeds: Colouring,
    /// Where the reads of each position of the products start.
    starts: Vec<usize>,
    reads: Vec<Read>,
}

impl Products {
    /// The `entries` are the position in a product of length `len`, the slot, and the line that is seeded.
    fn new(seeds: Colouring, len: usize, entries: impl Iterator<Item = (usize, usize, usize)> + Clone) -> Self {
        let mut starts = vec![0; len + 1];
        entries.clone().for_each(|(position, ..)| starts[position + 1] += 1);
        accumulate(&mut starts);
        let (mut next, mut reads) = (starts.clone(), vec![Read::default(); starts[len]]);
        entries.for_each(|(position, slot, line)| {
            reads[next[position]] = Read { slot: slot as u32, colour: seeds.colours[line] };
            next[position] += 1;
        });
        Self { seeds, starts, reads }
    }

    /// The entries that are at `position` in any of the products.
    #[inline(always)]
    pub(crate) fn reads(&self, position: usize) -> &[Read] {
        &self.reads[self.starts[position]..self.starts[position + 1]]
    }
}

/// Every entry is read from exactly one product.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) compression: Compression,
    pub(crate) of_columns: Products,
    pub(crate) of_rows: Products,
}

impl Plan {
    pub(crate) fn new(columns: &Pattern, compression: Compression) -> Self {
        assert!(u32::try_from(columns.indices.len()).is_ok(), "a sparse matrix has at most 2^32 entries");
        let (rows, cols) = (columns.width, columns.lines());
        if compression == Compression::Symmetric {
            let seeds = Colouring::star(columns);
            let colours = seeds.colours.clone();
            let entries = columns.entries().map(|(col, row, slot)| {
                // Both triangles read the same number, so the matrix is exactly symmetric.
                if colours[col] <= colours[row] { (row, slot, col) } else { (col, slot, row) }
            });
            return Self { compression, of_columns: Products::new(seeds, rows, entries), of_rows: Products::default() };
        }
        let lengths = columns.counts();
        let longest = match compression {
            Compression::Rows => 0,
            Compression::Either => longest_by_columns(columns, &lengths),
            _ => usize::MAX,
        };
        let is_long = |row: usize| lengths[row] > longest;
        let (column_seeds, of_rows) = if (0..rows).any(is_long) {
            let seeds = Colouring::disjoint(&columns.filtered(is_long).transposed());
            let entries = columns.entries().filter(|&(_, row, _)| is_long(row));
            let of_rows = Products::new(seeds, cols, entries.map(|(col, row, slot)| (col, slot, row)));
            (Colouring::disjoint(&columns.filtered(|row| !is_long(row))), of_rows)
        } else {
            (Colouring::disjoint(columns), Products::default())
        };
        let entries = columns.entries().filter(|&(_, row, _)| !is_long(row)).map(|(col, row, slot)| (row, slot, col));
        Self { compression, of_columns: Products::new(column_seeds, rows, entries), of_rows }
    }
}

/// The length up to which rows are best left to forward mode.
///
/// Those rows need at least as many colours as the longest has entries, and the others as many as meet in one column.
fn longest_by_columns(columns: &Pattern, lengths: &[usize]) -> usize {
    let mut long: Vec<usize> = (0..lengths.len()).filter(|&row| lengths[row] > SHORT_ROW).collect();
    if long.is_empty() {
        return usize::MAX;
    }
    long.sort_unstable_by_key(|&row| Reverse(lengths[row]));
    let longest_short = lengths.iter().copied().filter(|&length| length <= SHORT_ROW).max().unwrap_or(0);
    let (rows, mut depths, mut deepest) = (columns.transposed(), vec![0; columns.lines()], 0);
    let (mut best, mut least_cost) = (usize::MAX, lengths[long[0]]);
    for (position, &row) in long.iter().enumerate() {
        for &col in rows.line(row) {
            depths[col] += 1;
            deepest = depths[col].max(deepest);
        }
        let rest = long.get(position + 1).map_or(longest_short, |&next| lengths[next]);
        if rest < lengths[row] && rest + COST_OF_ROWS * deepest < least_cost {
            (best, least_cost) = (rest, rest + COST_OF_ROWS * deepest);
        }
    }
    best
}
