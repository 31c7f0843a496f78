//! Loops marked `#[differentiate(checkpoint)]`, whose frames are made again on the way back.
//!
//! The forward sweep runs the loop in *segments*, each one step longer than the last, so `n` steps make about √(2n) of
//! them, none longer than that. It keeps a copy of the loop's variables between each two, and no frames. The reverse
//! sweep runs each segment again from its copy, last to first, and reverses it at once.

mod segments;
mod variables;

pub use segments::{Steps, checkpoint};
pub use variables::{Borrowed, Follows, MayHaveState, Variable, Variables};

/// The first statement of a marked loop, in place of its attribute.
#[inline(always)]
pub fn checkpoint_mark() {}
