//! Sparse Jacobians and Hessians: the runs that find a pattern, and those that compute its compressed products.

use alloc::rc::Rc;

use super::Recorder;
use super::chunks::Progress;
use crate::scalar::mode::{Mode, Tangents, records};
use crate::scalar::{Algebra, Dependence, Graph, Number, Perturbation, Structure, scramble};
use crate::sparse::{Compression, Pattern, Products, Sets, SparseMatrix};

impl<M: Mode> Recorder<M> {
    /// The rows and columns of the last run's Jacobian or, with a reverse sweep and tangents, of its Hessian.
    fn shape(&self) -> (usize, usize) {
        let is_hessian = records::<M>() && M::Algebra::LEN != 0;
        (if is_hessian { self.columns.len() } else { self.rows.len() }, self.columns.len())
    }

    /// Gives each column the tangents of `seed`.
    #[inline(always)]
    fn seed_columns(&self, seed: impl Fn(usize) -> Tangents<f64, M>) {
        self.tape().run(
            #[inline(always)]
            move || self.columns.each(move |column, leaf| leaf.tangent = seed(column)),
        );
    }

    /// After a run: shows `read` what each row of that matrix carries.
    #[inline(always)]
    fn read_rows(&self, mut read: impl FnMut(usize, &Tangents<f64, M>)) {
        if const { records::<M>() } {
            self.seed_result(Number::literal(1.0));
            self.reverse();
        }
        self.tape().run(
            #[inline(always)]
            || match const { records::<M>() } {
                true => self.columns.each(|row, leaf| read(row, &leaf.take_adjoint().tangent)),
                false => self.rows.each(|row, leaf| read(row, &leaf.tangent)),
            },
        );
    }

    /// Panics unless the last run has given as many numbers as the first, which has given `matrix` its shape.
    #[track_caller]
    fn check_repetition(&self, rows: usize) {
        let own = self.shape().0;
        assert!(own == rows, "#[differentiate] needs every run to give as many numbers, and got {rows}, then {own}");
    }

    /// After a repeatable run: writes the rows of `matrix` that come from reverse sweeps.
    #[track_caller]
    pub fn write_sparse_rows(&self, matrix: &mut SparseMatrix) {
        self.check_repetition(matrix.rows());
        let (plan, values) = matrix.open();
        let products = &plan.of_rows;
        for colour in 0..products.seeds.count as u32 {
            self.rows.each(|row, leaf| {
                if products.seeds.colours[row] == colour {
                    leaf.set_adjoint(Number::literal(1.0));
                }
            });
            self.reverse();
            self.columns.each(|column, leaf| {
                let reads = products.reads(column).iter().filter(|read| read.colour == colour);
                reads.for_each(|read| values[read.slot as usize] = 0.0 + leaf.adjoint().value);
            });
            self.rewind();
        }
    }
}

/// Which products a refill has to compute.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// Those with tangents.
    pub columns: bool,
    /// Those with seeds.
    pub rows: bool,
}

/// A run that tells the signature of the function's path and, if that is new, one that records its dependences.
pub struct Detection<M: Mode> {
    /// Its shadows point to the graph, and so are dropped first.
    recorder: Recorder<M>,
    graph: Option<Rc<Graph>>,
    compression: Compression,
    signature: u64,
    rows: usize,
}

impl<M: Mode<Algebra = Structure>> Detection<M> {
    /// Seeds the first run, in a recorder that has its inputs.
    pub fn new(recorder: Recorder<M>, compression: Compression) -> Self {
        recorder.seed_columns(Dependence::signed);
        Self { recorder, graph: None, compression, signature: 0, rows: 0 }
    }

    /// The recorder, for a run.
    pub fn recorder(&mut self) -> &mut Recorder<M> {
        &mut self.recorder
    }

    /// After a run: returns whether it takes another to bring the pattern of `matrix` up to date.
    #[track_caller]
    pub fn advance(&mut self, matrix: &mut SparseMatrix) -> bool {
        let (recorder, (rows, cols)) = (&self.recorder, self.recorder.shape());
        if let Some(graph) = &self.graph {
            recorder.check_repetition(self.rows);
            let mut nodes = alloc::vec::Vec::with_capacity(rows);
            recorder.read_rows(|_, dependence| nodes.push(dependence.node()));
            matrix.grow(pattern_of(&nodes, graph, cols), self.signature, self.compression);
            return false;
        }
        if recorder.has_failed {
            matrix.abandon(cols);
            return false;
        }
        matrix.check_shape(if records::<M>() { "Hessian" } else { "Jacobian" }, (rows, cols));
        let mut signature = 0_u64;
        recorder.read_rows(|row, it| {
            signature = signature.wrapping_add(scramble(it.signature() ^ (row as u64).wrapping_mul(ROW_FACTOR)));
        });
        (self.signature, self.rows) = (signature, rows);
        if matrix.knows(signature, self.compression) {
            return false;
        }
        let graph = self.graph.insert(Rc::new(Graph::new(cols)));
        // SAFETY: the graph stays in its place until the recorder has gone, and with that all that the run has made.
        recorder.seed_columns(|column| unsafe { graph.input(column) });
        true
    }

    /// After the last run: what is left to do for `matrix`.
    pub fn finish(self, matrix: &mut SparseMatrix) -> Needs {
        if self.recorder.has_failed {
            return Needs::default();
        }
        let (plan, _) = matrix.open();
        Needs { columns: plan.of_columns.seeds.count != 0, rows: plan.of_rows.seeds.count != 0 }
    }
}

/// Spreads the number of a row over a word.
const ROW_FACTOR: u64 = 0xd6e8_feb8_6659_fd93;

/// A line for each of the `nodes`.
fn pattern_of(nodes: &[u32], graph: &Graph, inputs: usize) -> Pattern {
    let (mut sets, mut pattern) = (Sets::new(inputs, graph.take_unions()), Pattern::empty(0, inputs));
    for &node in nodes {
        sets.list(node, &mut pattern.indices);
        pattern.end_line();
    }
    pattern
}

/// Runs with one tangent for each colour of a chunk. With a reverse sweep they give the Hessian.
pub struct Compressed<M: Mode> {
    recorder: Recorder<M>,
    progress: Progress,
}

impl<M: Mode> Compressed<M> {
    /// Seeds the first chunk, in a recorder that has its inputs.
    pub fn new(recorder: Recorder<M>, matrix: &mut SparseMatrix) -> Self {
        let products = &matrix.open().0.of_columns;
        let compressed = Self { recorder, progress: Progress::new(0, products.seeds.count, M::Algebra::LEN) };
        compressed.seed(products);
        compressed
    }

    /// The recorder, for a run.
    pub fn recorder(&mut self) -> &mut Recorder<M> {
        &mut self.recorder
    }

    fn seed(&self, products: &Products) {
        let (start, width, colours) = (self.progress.start(), self.progress.width(), &products.seeds.colours[..]);
        // The last is for the columns of other chunks.
        let mut units = alloc::vec![<Tangents<f64, M>>::ZERO; width + 1];
        (0..width).for_each(|lane| units[lane].set(lane, 1.0));
        let units = &units[..];
        self.recorder.seed_columns(move |column| units[(colours[column] as usize).wrapping_sub(start).min(width)]);
    }

    /// After a run: writes the entries of its colours to `matrix`, and seeds the next. Returns whether there is one.
    #[track_caller]
    pub fn advance(&mut self, matrix: &mut SparseMatrix) -> bool {
        self.recorder.check_repetition(matrix.rows());
        let ((plan, values), start, width) = (matrix.open(), self.progress.start(), self.progress.width());
        let mut has_nan = false;
        self.recorder.read_rows(|row, lanes| {
            // As locals, these stay in registers while entries are stored.
            let (values, start, width, mut is_nan) = (&mut *values, start, width.min(M::Algebra::LEN), false);
            for read in plan.of_columns.reads(row) {
                let lane = (read.colour as usize).wrapping_sub(start);
                if lane < width {
                    let entry: f64 = lanes.get(lane);
                    values[read.slot as usize] = 0.0 + entry;
                    is_nan |= entry.is_nan();
                }
            }
            if is_nan {
                has_nan = true;
            }
        });
        let goes_on = self.progress.advance(has_nan);
        if goes_on {
            self.seed(&plan.of_columns);
        }
        goes_on
    }
}
