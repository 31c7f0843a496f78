//! Where the entries of a matrix are.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// The compressed *lines* of a matrix, which are its columns or its rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// How long each line would be if it were full.
    pub(crate) width: usize,
    /// Where each line starts among the `indices`, and where the last one ends.
    pub(crate) starts: Vec<usize>,
    pub(crate) indices: Vec<usize>,
}

/// Turns the counts that follow a leading zero into the position at which each group starts.
pub(super) fn accumulate(counts: &mut [usize]) {
    (1..counts.len()).for_each(|at| counts[at] += counts[at - 1]);
}

impl Pattern {
    /// One with so many `lines`, all empty.
    pub(crate) fn empty(lines: usize, width: usize) -> Self {
        Self { width, starts: vec![0; lines + 1], indices: Vec::new() }
    }

    /// Makes a line of the indices that have been pushed since the last.
    pub(crate) fn end_line(&mut self) {
        self.starts.push(self.indices.len());
    }

    pub(crate) fn lines(&self) -> usize {
        self.starts.len() - 1
    }

    /// The positions of a line's entries among all.
    #[inline]
    pub(crate) fn slots(&self, line: usize) -> Range<usize> {
        self.starts[line]..self.starts[line + 1]
    }

    #[inline]
    pub(crate) fn line(&self, line: usize) -> &[usize] {
        &self.indices[self.slots(line)]
    }

    /// The line, the index and the slot of each entry.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, usize)> + Clone {
        (0..self.lines()).flat_map(move |line| self.slots(line).map(move |slot| (line, self.indices[slot], slot)))
    }

    /// How often each index occurs.
    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.width];
        self.indices.iter().for_each(|&index| counts[index] += 1);
        counts
    }

    /// The lines across these. Their indices ascend, whether or not those here do.
    pub(crate) fn transposed(&self) -> Self {
        let mut starts = self.counts();
        starts.insert(0, 0);
        accumulate(&mut starts);
        let (mut next, mut indices) = (starts.clone(), vec![0; self.indices.len()]);
        self.entries().for_each(|(line, index, _)| {
            indices[next[index]] = line;
            next[index] += 1;
        });
        Self { width: self.lines(), starts, indices }
    }

    /// The entries of both, whose indices ascend.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let mut union = Self::empty(0, self.width);
        union.indices.reserve(self.indices.len().max(other.indices.len()));
        for line in 0..self.lines() {
            let (mut own, mut others) = (self.line(line), other.line(line));
            while let (Some(&a), Some(&b)) = (own.first(), others.first()) {
                union.indices.push(a.min(b));
                (own, others) = (&own[usize::from(a <= b)..], &others[usize::from(b <= a)..]);
            }
            union.indices.extend(own.iter().chain(others));
            union.end_line();
        }
        union
    }

    /// The entries at the indices that it `keeps`.
    pub(super) fn filtered(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::empty(0, self.width);
        for line in 0..self.lines() {
            kept.indices.extend(self.line(line).iter().filter(|&&index| keeps(index)));
            kept.end_line();
        }
        kept
    }
}
