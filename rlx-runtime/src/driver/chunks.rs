//! Jacobians and Hessians: a chunk of columns for each run, or a row for each reverse sweep.

use super::{Recorder, Table};
use crate::scalar::mode::{Mode, Tangents, records};
use crate::scalar::{Algebra, Number, Perturbation};

/// The columns of a run, unless the function's attribute chooses. They fill an AVX-512 register.
pub const CHUNK: usize = 8;

/// The columns of the later runs of a large Jacobian, which then computes its values less often.
pub const WIDE_CHUNK: usize = 64;

/// How many bytes a wide run may take in all, and for one value, which may be copied on the thread's stack.
const WIDE_RUN_BYTES: usize = 4 << 20;
const WIDE_VALUE_BYTES: usize = 16 << 10;

const TILE: usize = 8;

/// Writes `lines` runs of `len` entries, which begin `stride` apart.
#[inline(always)]
fn fill(
    entries: &mut [f64],
    (corner, stride): (usize, usize),
    (lines, len): (usize, usize),
    entry: impl Fn(usize, usize) -> f64,
) {
    for line in (0..lines).filter(|_| len != 0) {
        for (at, place) in entries[corner + line * stride..][..len].iter_mut().enumerate() {
            *place = 0.0 + entry(line, at);
        }
    }
}

/// Averages a square matrix with its transpose. At a kink, the runs of a Hessian may have taken different sides.
fn symmetrise(entries: &mut [f64], side: usize) {
    for first in (0..side).step_by(TILE) {
        for col in 0..side.min(first + TILE) {
            for row in first.max(col + 1)..side.min(first + TILE) {
                let (lower, upper) = (row * side + col, col * side + row);
                if entries[lower] != entries[upper] {
                    entries[lower] = entries[lower].midpoint(entries[upper]);
                    entries[upper] = entries[lower];
                }
            }
        }
    }
}

/// Which tangents the next run has.
///
/// Where several lanes move a length away from zero, a second derivative comes out as NaN. So a chunk with a NaN runs
/// again, a tangent at a time.
pub(super) struct Progress {
    start: usize,
    end: usize,
    lanes: usize,
    /// The tangents before this one each get a run of their own.
    singles_until: usize,
    /// Whether such a run has given a NaN too. More of them would then only cost time.
    has_true_nan: bool,
}

impl Progress {
    pub(super) fn new(start: usize, end: usize, lanes: usize) -> Self {
        Self { start, end, lanes, singles_until: 0, has_true_nan: false }
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    pub(super) fn width(&self) -> usize {
        (if self.start < self.singles_until && !self.has_true_nan { 1 } else { self.lanes }).min(self.end - self.start)
    }

    /// After a run: returns whether another is needed.
    pub(super) fn advance(&mut self, has_nan: bool) -> bool {
        let width = self.width();
        self.has_true_nan |= has_nan && width == 1;
        if has_nan && !self.has_true_nan {
            self.singles_until = self.start + width;
        } else {
            self.start += width;
        }
        self.start < self.end
    }
}

/// Runs with one tangent for each column of a chunk. With a reverse sweep they give the Hessian.
pub struct Chunks<M: Mode> {
    recorder: Recorder<M>,
    progress: Progress,
}

impl<M: Mode> Chunks<M> {
    const WIDTH: usize = <M::Algebra as Algebra>::LEN;

    /// Seeds the chunk from column `start` on, in a recorder that has its inputs.
    pub fn new(recorder: Recorder<M>, start: usize) -> Self {
        let chunks = Self { progress: Progress::new(start, recorder.columns.0.len(), Self::WIDTH), recorder };
        chunks.seed(1.0);
        chunks
    }

    /// The recorder, for a run.
    pub fn recorder(&mut self) -> &mut Recorder<M> {
        &mut self.recorder
    }

    fn seed(&self, tangent: f64) {
        let columns = self.recorder.columns.0[self.progress.start..].iter().take(self.progress.width());
        for (lane, column) in columns.enumerate() {
            column.update(|leaf| leaf.tangent.set(lane, tangent));
        }
    }

    /// After a run: writes its chunk to `table`, and seeds the next. Returns whether there is one.
    #[track_caller]
    pub fn advance(&mut self, table: &mut Table) -> bool {
        let Recorder { columns, rows, has_failed, .. } = &self.recorder;
        if *has_failed && !records::<M>() {
            table.abandon(columns.0.len());
            return false;
        }
        let (cols, rows) = (columns.0.len(), if records::<M>() { columns } else { rows });
        let (entries, down, along) = table.open(rows.0.len(), cols);
        if records::<M>() {
            self.recorder.seed_result(Number::literal(1.0));
            self.recorder.reverse();
        }
        let (width, mut has_nan) = (self.progress.width(), false);
        // A tile of rows at a time, so that either layout is written in whole cache lines.
        let mut tile: [Tangents<f64, M>; TILE] = [Perturbation::ZERO; TILE];
        self.recorder.tape().run(
            #[inline(always)]
            || {
                for (first, rows) in (0..).step_by(TILE).zip(rows.0.chunks(TILE)) {
                    for (lanes, row) in tile.iter_mut().zip(rows) {
                        row.update(|it| *lanes = if records::<M>() { it.take_adjoint().tangent } else { it.tangent });
                        has_nan |= (0..Self::WIDTH).fold(false, |any, lane| any | lanes.get(lane).is_nan());
                    }
                    let (tile, corner) = (&tile[..rows.len()], first * down + self.progress.start * along);
                    match along {
                        1 => fill(entries, (corner, down), (tile.len(), width), |row, lane| tile[row].get(lane)),
                        _ => fill(entries, (corner, along), (width, tile.len()), |lane, row| tile[row].get(lane)),
                    }
                }
            },
        );
        self.seed(0.0);
        let goes_on = self.progress.advance(has_nan);
        self.seed(1.0);
        if records::<M>() && !goes_on {
            symmetrise(entries, cols);
        }
        goes_on
    }

    /// Whether a reverse sweep for each row is likely to cost less than the chunks that are left.
    pub fn prefers_rows(&self) -> bool {
        self.recorder.rows.0.len() < (self.recorder.columns.0.len() - self.progress.start).div_ceil(Self::WIDTH)
    }

    /// Whether [`WIDE_CHUNK`]s would suit the columns that are left, judging by the last run.
    pub fn prefers_wide(&self) -> bool {
        let (columns, tape) = (self.recorder.columns.0.len(), self.recorder.tape());
        let growth = WIDE_CHUNK / Self::WIDTH;
        columns - self.progress.start >= 2 * WIDE_CHUNK
            && growth * tape.used() + WIDE_CHUNK * columns * size_of::<f64>() <= WIDE_RUN_BYTES
            && growth * tape.largest_shadow() <= WIDE_VALUE_BYTES
    }

    /// The first column that is left.
    pub fn into_start(self) -> usize {
        self.progress.start
    }
}

impl<M: Mode> Recorder<M> {
    /// After a repeatable run: writes its Jacobian to `table`.
    #[track_caller]
    pub fn write_rows(&self, table: &mut Table) {
        #[cfg(feature = "mpi")]
        assert!(
            self.tape().peers().is_none(),
            "a function of several ranks has no Jacobian on one: use `jvp_` or `vjp_`"
        );
        if self.has_failed {
            return table.abandon(self.columns.0.len());
        }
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
