//! Loops that add up independent terms, in memory that does not grow with their length.
//!
//! Such a loop runs in *rounds* of iterations. Once its frames outweigh the shadows that it reads, each further round
//! is reversed at once, with a seed of one, and its frames are released. That leaves the partial derivatives of the
//! total in those shadows. They are set aside, and the real reverse sweep adds them back, times the total's adjoint.
//! With several totals a round is reversed once for each, so such a loop waits longer before it starts.
//!
//! A loop may write to *scratch* memory, and only its reverse tells whether a round depends on what earlier rounds
//! left there. So a round's frames are kept until the next round has overwritten all the scratch without reading it.
//! If one has not, the rest of the loop is recorded as usual, and the kept rounds are reversed again, with a seed of
//! zero, to pass on what reaches them through the scratch. No code of the user's runs twice.
//!
//! The same happens once the total is so large or so small that a seed of one might take the partials out of range.

mod early;
mod forward;
mod rewind;

pub use forward::{Rounds, is_moderate};
pub use rewind::{Rewind, seed_of_round, weight_of};

/// A build with this variable set reverses even the shortest loops early, so that small tests reach that path.
const ALWAYS_EARLY: bool = option_env!("RLX_AD_ALWAYS_EARLY").is_some();
