//! Loops, and the rounds that some are divided into.

use super::{Block, Bound, Condition, Expr, Place, Stmt, Summed, Var, intrinsic};

#[derive(Clone)]
pub(crate) struct Loop {
    /// Counts the iterations from zero, or from the start of the round.
    pub(crate) counter: Var,
    /// How many there are. Without a limit, only an exit or the end of the round ends the loop.
    pub(crate) limit: Option<Var>,
    /// The limit, if it is written out and small.
    pub(crate) trips: Option<usize>,
    pub(crate) bound: Option<Bound>,
    /// In the reverse sweep: it is unrolled if this `Length` is a constant of at most so many.
    pub(crate) unrolled: Option<(Expr, usize)>,
    pub(crate) speculation: Option<Speculation>,
    pub(crate) round: Option<Round>,
    /// Until the tangent pass.
    pub(crate) snapshots: Vec<Snapshot>,
    pub(crate) dot_product: Option<Box<DotProduct>>,
    pub(crate) order: Order,
    /// Whether its iterations are known to share nothing but sums.
    pub(crate) is_independent: bool,
    /// Whether each iteration waits for a number from the one before, so that lanes would gain nothing.
    pub(crate) is_serial: bool,
    /// Whether it reads active memory at positions that do not follow each other, so that its reverse gets no lanes.
    pub(crate) is_scattered: bool,
    /// Whether an index has no stride, as when it comes from data. Its bounds check then rules out vectors.
    pub(crate) is_indirect: bool,
    /// Whether an early round reverses each iteration at once.
    pub(crate) is_immediate: bool,
    /// The sums that are split into lanes.
    pub(crate) split: Vec<Split>,
    /// An expression for whether the indices of an iteration are in bounds.
    pub(crate) fits: Option<Expr>,
    pub(crate) body: Block,
    /// After fission: the loops that follow each block of iterations of `body`, and the runtime's constant for its length.
    pub(crate) later: Vec<Stage>,
    pub(crate) block_len: &'static str,
    /// The values of unknown types that those work on. Unless all are real numbers, a block has one iteration.
    pub(crate) presumed: Vec<Var>,
    /// The containers that stages may share, since each iteration touches only its own element.
    pub(crate) stored: Vec<Var>,
}

/// Says that what a loop reads of a slice is copied once for all iterations of the loop around it.
#[derive(Clone)]
pub(crate) struct Snapshot {
    /// The runtime's `Snapshot`.
    pub(crate) state: Var,
    /// The element at the loop's counter, and the variables that it is read into.
    pub(crate) element: Place,
    pub(crate) readers: Vec<Var>,
}

/// Says that a loop only adds the products of two rows to a total, or subtracts them.
#[derive(Clone)]
pub(crate) struct DotProduct {
    /// Its shadow, after the tangent pass.
    pub(crate) total: Var,
    pub(crate) negate: bool,
    pub(crate) rows: [Row; 2],
    /// Those, after the tangent pass.
    pub(crate) kept: Vec<KeptRow>,
}

/// Numbers of a slice that follow each other.
#[derive(Clone)]
pub(crate) struct Row {
    /// That of an iteration, and the position of the first.
    pub(crate) element: Place,
    pub(crate) start: Expr,
}

/// What the reverse sweep has of a [`Row`].
#[derive(Clone)]
pub(crate) struct KeptRow {
    /// The runtime's `Row`, and when that is no copy.
    pub(crate) numbers: Var,
    pub(crate) is_in_place: Condition,
    /// The leaves of its slice, and where it starts there.
    pub(crate) link: Option<Var>,
    pub(crate) offset: Var,
}

/// Says that a loop runs without guards first.
#[derive(Clone)]
pub(crate) struct Speculation {
    pub(crate) is_guarded: Var,
    /// All that it changes: the totals, and the shadows of those that have one.
    pub(crate) values: Vec<Var>,
    pub(crate) shadows: Vec<Var>,
    /// Whether its terms are, and a second run would overwrite the frames of the first.
    pub(crate) is_polynomial: bool,
}

/// One of the loops that fission makes.
#[derive(Clone)]
pub(crate) struct Stage {
    /// The variables of an iteration that the stage before it leaves to wait, and those that have waited for it.
    pub(crate) left: Vec<Var>,
    pub(crate) taken: Vec<Var>,
    pub(crate) body: Block,
}

#[derive(Clone)]
pub(crate) struct Split {
    pub(crate) total: Var,
    pub(crate) of: Summed,
    /// Whether lanes pay even if the sum must keep its order: each gets one term, which takes some work to compute.
    pub(crate) can_keep_order: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Order {
    Forwards,
    Backwards,
    /// Only the iterations whose counters are on the stack.
    Listed,
}

/// Says that a loop runs only the iterations of one round.
#[derive(Clone)]
pub(crate) struct Round {
    pub(crate) start: Var,
    /// That of the [`Rounds`] around it.
    pub(crate) state: Var,
}

/// Repeats `body`, which runs one round of a loop that adds terms to `total`.
///
/// The variables from outside are values before the tangent pass, and their shadows after it.
#[derive(Clone)]
pub(crate) struct Rounds {
    /// The runtime's `Rounds`.
    pub(crate) state: Var,
    /// That of the whole loop.
    pub(crate) limit: Option<Var>,
    /// The length of the first round.
    pub(crate) first: usize,
    pub(crate) totals: Vec<Total>,
    pub(crate) read: Vec<Var>,
    pub(crate) scratch: Vec<Var>,
    /// Those that are scratch unless all these witnesses say that methods only look at them.
    pub(crate) receivers: Vec<(Vec<Var>, Var)>,
    /// The adjoints of the totals, after the adjoint pass.
    pub(crate) seeds: Vec<Var>,
    /// The other adjoints from outside that a round adds to, each with its shadow.
    pub(crate) partials: Vec<(Var, Var)>,
    /// The reverse of one round, once that is complete.
    pub(crate) early: Block,
    /// Whether that has the forward sweep of the round in it, and so replaces `body`.
    pub(crate) is_immediate: bool,
    pub(crate) body: Block,
}

/// A variable that a loop only adds to.
#[derive(Clone)]
pub(crate) struct Total {
    pub(crate) value: Var,
    /// The value again, before the tangent pass.
    pub(crate) shadow: Var,
}

/// The mirror of [`Rounds`].
#[derive(Clone)]
pub(crate) struct Rewind {
    pub(crate) seeds: Vec<Var>,
    pub(crate) partials: Vec<Var>,
    pub(crate) body: Block,
}

impl Loop {
    /// A loop of the forward sweep.
    pub(crate) fn new(counter: Var, limit: Option<Var>, body: Block) -> Self {
        Self {
            counter,
            limit,
            trips: None,
            bound: None,
            unrolled: None,
            speculation: None,
            is_scattered: false,
            is_indirect: false,
            round: None,
            snapshots: Vec::new(),
            dot_product: None,
            order: Order::Forwards,
            is_independent: false,
            is_serial: false,
            is_immediate: false,
            fits: None,
            split: Vec::new(),
            body,
            later: Vec::new(),
            block_len: "LANES",
            presumed: Vec::new(),
            stored: Vec::new(),
        }
    }

    /// How many iterations of this run of the loop have come before the current one.
    pub(crate) fn position(&self) -> Expr {
        self.round.iter().fold((&self.counter).into(), |counter: Expr, round| counter - &round.start)
    }

    /// Its statements, if it is counted and they all run, once each and in order.
    pub(crate) fn straight(&self) -> Option<Vec<&Stmt>> {
        self.limit.as_ref().and(self.body.straight())
    }
}

impl Rounds {
    /// What runs wherever the loop ends.
    pub(crate) fn ending(&self) -> Vec<Stmt> {
        let kept = self.partials.iter().map(|(adjoint, _)| intrinsic!(".keep", &self.state, Expr::Tape, adjoint));
        let [leave, close] = [".leave", ".close"].map(|name| intrinsic!(name, &self.state, Expr::Tape));
        [leave].into_iter().chain(kept).chain([close]).map(Stmt::from).collect()
    }
}
