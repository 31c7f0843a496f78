//! Loops, and the rounds that some are divided into.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Block, Var};

pub(crate) struct Loop {
    /// Counts the iterations from zero, or from the start of the round.
    pub(crate) counter: Var,
    /// How many there are. Without a limit, only an exit or the end of the round ends the loop.
    pub(crate) limit: Option<Var>,
    pub(crate) round: Option<Round>,
    /// Whether the counter runs down, as it mostly does in the reverse sweep.
    pub(crate) backwards: bool,
    /// Whether it belongs to the reverse sweep, whose sums may always be reordered.
    pub(crate) is_mirror: bool,
    /// The sums that are split into lanes.
    pub(crate) split: Vec<Var>,
    pub(crate) body: Block,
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
pub(crate) struct Rounds {
    /// The runtime's `Rounds`.
    pub(crate) state: Var,
    /// That of the whole loop.
    pub(crate) limit: Option<Var>,
    /// The length of the first round.
    pub(crate) first: usize,
    pub(crate) total: Var,
    pub(crate) read: Vec<Var>,
    pub(crate) scratch: Vec<Var>,
    /// The adjoint of `total`, after the adjoint pass.
    pub(crate) seed: Option<Var>,
    /// The other adjoints from outside that a round adds to, each with its shadow.
    pub(crate) partials: Vec<(Var, Var)>,
    /// The reverse of one round, after all passes.
    pub(crate) early: TokenStream,
    pub(crate) body: Block,
}

/// The mirror of [`Rounds`].
pub(crate) struct Rewind {
    pub(crate) seed: Var,
    pub(crate) partials: Vec<Var>,
    pub(crate) body: Block,
}

impl Loop {
    /// A loop of the forward sweep.
    pub(crate) fn new(counter: Var, limit: Option<Var>, body: Block) -> Self {
        Self { counter, limit, round: None, backwards: false, is_mirror: false, split: Vec::new(), body }
    }

    /// How many iterations of this run of the loop have come before the current one.
    pub(crate) fn position(&self) -> TokenStream {
        let (counter, start) = (&self.counter, self.round.iter().map(|round| &round.start));
        quote!(#counter #(- #start)*)
    }

    /// The counter at a `position`.
    pub(crate) fn counter_at(&self, position: TokenStream) -> TokenStream {
        let start = self.round.iter().map(|round| &round.start);
        quote!(#(#start +)* #position)
    }
}
