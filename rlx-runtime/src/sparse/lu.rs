//! A left-looking sparse LU decomposition with threshold pivoting.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{Pattern, dissection};

/// The diagonal, for which the order was made, is the pivot unless another entry is larger by this factor.
const THRESHOLD: f64 = 10.0;

/// The step of a row that has not been a pivot's yet.
const WAITING: usize = usize::MAX;

/// The elimination of one column.
struct Step {
    row: usize,
    col: usize,
    pivot: f64,
    /// The multipliers, by row.
    lower: Vec<(usize, f64)>,
    /// The entries in the rows of earlier pivots, by step.
    upper: Vec<(usize, f64)>,
}

/// The factors of a square matrix whose rows have been divided by their `scales`.
pub(crate) struct Lu {
    scales: Vec<f64>,
    steps: Vec<Step>,
}

/// The column that is being eliminated.
struct Column {
    /// Each entry, and the sum of the magnitudes that have gone into it. That is negative for a row without an entry.
    entries: Vec<(f64, f64)>,
    step_of_row: Vec<usize>,
    /// The steps whose rows have an entry, and the other rows that do.
    earlier: BinaryHeap<Reverse<usize>>,
    candidates: Vec<usize>,
}

impl Column {
    const ABSENT: (f64, f64) = (0.0, -1.0);

    #[inline]
    fn add(&mut self, row: usize, term: f64) {
        let (entry, size) = &mut self.entries[row];
        if *size < 0.0 {
            *size = 0.0;
            match self.step_of_row[row] {
                WAITING => self.candidates.push(row),
                step => self.earlier.push(Reverse(step)),
            }
        }
        *entry += term;
        *size += term.abs();
    }

    fn take(&mut self, row: usize) -> f64 {
        core::mem::replace(&mut self.entries[row], Self::ABSENT).0
    }

    /// The row of the pivot. An entry that is within the rounding error of its terms counts as zero.
    fn pivot(&self, diagonal: usize) -> Option<usize> {
        let noise = self.entries.len() as f64 * f64::EPSILON;
        let weight = |row: usize| self.entries[row].0.abs() * if row == diagonal { THRESHOLD } else { 1.0 };
        let real = self.candidates.iter().filter(|&&row| self.entries[row].0.abs() > noise * self.entries[row].1);
        real.copied().max_by(|&a, &b| weight(a).total_cmp(&weight(b)))
    }
}

impl Lu {
    /// Decomposes the matrix with these `columns`, unless it is singular or not finite.
    pub(crate) fn of(columns: &Pattern, values: &[f64]) -> Option<Self> {
        let (size, rows) = (columns.lines(), columns.transposed());
        let mut scales = vec![0.0_f64; size];
        columns.entries().for_each(|(_, row, slot)| scales[row] = scales[row].max(values[slot].abs()));
        if scales.contains(&0.0) || values.iter().any(|value| !value.is_finite()) {
            return None;
        }
        let (entries, step_of_row) = (vec![Column::ABSENT; size], vec![WAITING; size]);
        let mut column = Column { entries, step_of_row, earlier: BinaryHeap::new(), candidates: Vec::new() };
        let mut steps: Vec<Step> = Vec::with_capacity(size);
        for col in dissection::order(&columns.union(&rows)) {
            for (&row, value) in columns.line(col).iter().zip(&values[columns.slots(col)]) {
                column.add(row, value / scales[row]);
            }
            let mut upper = Vec::new();
            while let Some(Reverse(step)) = column.earlier.pop() {
                let entry = column.take(steps[step].row);
                upper.push((step, entry));
                steps[step].lower.iter().for_each(|&(row, multiplier)| column.add(row, -multiplier * entry));
            }
            let row = column.pivot(col)?;
            let (pivot, others) = (column.take(row), core::mem::take(&mut column.candidates));
            let lower = others.into_iter().filter(|&other| other != row).map(|row| (row, column.take(row) / pivot));
            let lower = lower.collect();
            column.step_of_row[row] = steps.len();
            steps.push(Step { row, col, pivot, lower, upper });
        }
        Some(Self { scales, steps })
    }

    /// Solves with the matrix, or with its transpose.
    pub(crate) fn solve(&self, right: &[f64], transposed: bool) -> Vec<f64> {
        let (steps, mut solution) = (&self.steps, vec![0.0; right.len()]);
        if transposed {
            for step in steps {
                let known: f64 = step.upper.iter().map(|&(earlier, entry)| entry * solution[steps[earlier].row]).sum();
                solution[step.row] = (right[step.col] - known) / step.pivot;
            }
            for step in steps.iter().rev() {
                solution[step.row] -=
                    step.lower.iter().map(|&(row, multiplier)| multiplier * solution[row]).sum::<f64>();
            }
            solution.iter_mut().zip(&self.scales).for_each(|(entry, scale)| *entry /= scale);
            return solution;
        }
        let mut rest: Vec<f64> = right.iter().zip(&self.scales).map(|(entry, scale)| entry / scale).collect();
        for step in steps {
            let own = rest[step.row];
            step.lower.iter().for_each(|&(row, multiplier)| rest[row] -= multiplier * own);
        }
        for step in steps.iter().rev() {
            let own = rest[step.row] / step.pivot;
            step.upper.iter().for_each(|&(earlier, entry)| rest[steps[earlier].row] -= entry * own);
            solution[step.col] = own;
        }
        solution
    }

    #[cfg(test)]
    pub(super) fn fill(&self) -> usize {
        self.steps.iter().map(|step| 1 + step.lower.len() + step.upper.len()).sum()
    }
}
