//! Jacobians and Hessians: a chunk of columns for each run, or a row for each reverse sweep.

use super::{Recorder, Table};
use crate::mode::{Mode, records};
use crate::scalar::{Algebra, Number, Perturbation};

/// The columns of a run, unless the function's attribute chooses. They fill an AVX-512 register.
pub const CHUNK: usize = 8;

/// Runs with one tangent for each column of a chunk. With a reverse sweep they give the Hessian.
pub struct Chunks<M: Mode> {
    recorder: Recorder<M>,
    start: usize,
}

impl<M: Mode> Chunks<M> {
    const WIDTH: usize = <M::Algebra as Algebra>::LEN;

    /// Seeds the first chunk of a recorder that has its inputs.
    pub fn new(recorder: Recorder<M>) -> Self {
        let chunks = Self { recorder, start: 0 };
        chunks.seed(1.0);
        chunks
    }

    /// The recorder, for a run.
    pub fn recorder(&mut self) -> &mut Recorder<M> {
        &mut self.recorder
    }

    fn seed(&self, tangent: f64) {
        for (lane, column) in self.recorder.columns.0[self.start..].iter().take(Self::WIDTH).enumerate() {
            column.update(|leaf| leaf.tangent.set(lane, tangent));
        }
    }

    /// After a run: writes its chunk to `table`, and seeds the next. Returns whether there is one.
    #[track_caller]
    pub fn advance(&mut self, table: &mut Table) -> bool {
        let Recorder { columns, rows, .. } = &self.recorder;
        let (cols, rows) = (columns.0.len(), if records::<M>() { columns } else { rows });
        let (entries, down, along) = table.open(rows.0.len(), cols);
        if records::<M>() {
            self.recorder.seed_result(Number::literal(1.0));
            self.recorder.reverse();
        }
        let width = Self::WIDTH.min(cols - self.start);
        for (position, row) in rows.0.iter().enumerate() {
            let lanes = match records::<M>() {
                true => row.update(|leaf| leaf.take_adjoint().tangent),
                false => row.read().tangent,
            };
            for lane in 0..width {
                entries[position * down + (self.start + lane) * along] = 0.0 + lanes.get(lane);
            }
        }
        self.seed(0.0);
        self.start += width;
        self.seed(1.0);
        self.start < cols
    }

    /// Whether a reverse sweep for each row is likely to cost less than the chunks that are left.
    pub fn prefers_rows(&self) -> bool {
        self.recorder.rows.0.len() < (self.recorder.columns.0.len() - self.start).div_ceil(Self::WIDTH)
    }
}

impl<M: Mode> Recorder<M> {
    /// After a repeatable run: writes its Jacobian to `table`.
    #[track_caller]
    pub fn write_rows(&self, table: &mut Table) {
        let (entries, down, along) = table.open(self.rows.0.len(), self.columns.0.len());
        for (position, row) in self.rows.0.iter().enumerate() {
            row.update(|leaf| leaf.set_adjoint(Number::literal(1.0)));
            self.reverse();
            for (at, column) in self.columns.0.iter().enumerate() {
                entries[position * down + at * along] = 0.0 + column.read().adjoint().value;
            }
            self.rewind();
        }
    }
}
