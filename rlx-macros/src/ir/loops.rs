//! Loops, and the rounds that some are divided into.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Block, Summed, Var};

pub(crate) struct Loop {
    /// Counts the iterations from zero, or from the start of the round.
    pub(crate) counter: Var,
    /// How many there are. Without a limit, only an exit or the end of the round ends the loop.
    pub(crate) limit: Option<Var>,
    pub(crate) round: Option<Round>,
    pub(crate) order: Order,
    /// Whether its iterations are known to share nothing but sums.
    pub(crate) is_independent: bool,
    /// Whether each iteration waits for a number from the one before, so that lanes would gain nothing.
    pub(crate) is_serial: bool,
    /// Whether an early round reverses each iteration at once.
    pub(crate) is_immediate: bool,
    /// The sums that are split into lanes.
    pub(crate) split: Vec<Split>,
    /// An expression for whether the indices of an iteration are in bounds.
    pub(crate) fits: Option<TokenStream>,
    /// What follows a block of iterations, each in a loop of its own: the values that wait for it, and its body.
    pub(crate) put_off: Vec<(Ident, TokenStream)>,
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
pub(crate) struct Rounds {
    /// The runtime's `Rounds`.
    pub(crate) state: Var,
    /// That of the whole loop.
    pub(crate) limit: Option<Var>,
    /// The length of the first round.
    pub(crate) first: usize,
    /// The variable that the loop adds to, and that one again or, after the tangent pass, its shadow.
    pub(crate) value: Var,
    pub(crate) total: Var,
    pub(crate) read: Vec<Var>,
    pub(crate) scratch: Vec<Var>,
    /// The adjoint of `total`, after the adjoint pass.
    pub(crate) seed: Option<Var>,
    /// The other adjoints from outside that a round adds to, each with its shadow.
    pub(crate) partials: Vec<(Var, Var)>,
    /// The reverse of one round, after all passes.
    pub(crate) early: TokenStream,
    /// Whether that has the forward sweep of the round in it, and so replaces `body`.
    pub(crate) is_immediate: bool,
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
        Self {
            counter,
            limit,
            round: None,
            order: Order::Forwards,
            is_independent: false,
            is_serial: false,
            is_immediate: false,
            fits: None,
            split: Vec::new(),
            put_off: Vec::new(),
            body,
        }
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
