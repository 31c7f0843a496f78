//! The reverse half of a rule that works on the numbers of whole values, through entries.

use super::{Back, Indivisible, List};
use crate::memory::{Deferred, Tape};
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Ptr, Shadow, Tracked, recast};

/// For each parameter, as nested pairs: the cell of an input that is passed by value, or else `Opaque`.
pub trait Cells: Copy {
    /// Their adjoints.
    type Adjoints: List;
    /// Takes those out.
    fn drain(self) -> Self::Adjoints;
}

impl Cells for () {
    type Adjoints = ();

    fn drain(self) {}
}

impl<L: Link, Rest: Cells> Cells for (L, Rest) {
    type Adjoints = (L::Target, Rest::Adjoints);

    fn drain(self) -> Self::Adjoints {
        (self.0.drain(), self.1.drain())
    }
}

/// Puts the seed in the result's `home`, runs a `job`, and takes the adjoints from the `cells`.
#[derive(Clone, Copy)]
pub struct Postponed<S, C, M> {
    pub(crate) home: Ptr<S>,
    pub(crate) cells: C,
    pub(crate) job: Deferred<M>,
}

impl<S: Tracked, C: Cells, M: Mode> Indivisible for Postponed<S, C, M> {}

impl<S: Tracked, C: Cells, M: Mode> Back<M> for Postponed<S, C, M> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        self.home.accumulate(recast(seed));
        self.job.run(tape);
        Out::from_list(self.cells.drain())
    }
}
