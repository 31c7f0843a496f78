//! The reverse sweep's side: the rounds whose frames were kept, last to first.

use super::early::{Apart, Early};
use crate::memory::{StoreId, Tape, blank, check_block};
use crate::scalar::mode::Mode;
use crate::shadow::{Job, Leaf, Shadow, Weight};
use crate::tangent::Real;

/// A walk back through the rounds. It changes nothing that a second walk would need.
pub struct Rewind<T: Real, M: Mode> {
    /// The total's adjoint.
    seed: Leaf<T, M>,
    head: usize,
    /// It is null once only the rounds of the head are left.
    early: *const Early,
    /// How many steps it has taken before the head.
    steps: usize,
    entered: Option<StoreId>,
}

impl<T: Real, M: Mode> Rewind<T, M> {
    /// The reverse of [`Rounds::close`](super::Rounds::close).
    #[inline(always)]
    pub fn open(tape: Tape<M>, seed: Leaf<T, M>) -> Self {
        let (head, early): (usize, *mut Early) = tape.pop();
        Self { seed, head, early, steps: 0, entered: None }
    }

    /// The reverse of [`Rounds::keep`](super::Rounds::keep).
    #[inline(always)]
    pub fn add_partial<S: Shadow>(&self, tape: Tape<M>, adjoint: &mut S) {
        if !self.early.is_null() && size_of::<S>() != 0 {
            // A variable's adjoint has no mark for being untouched: a product may have left a negative zero in it.
            let mut partial: S = blank();
            partial.add(&tape.pop());
            adjoint.each(&partial, &mut Weight::of(&self.seed.adjoint()));
        }
    }

    /// Makes the frames of the previous round current, and returns its seed.
    #[inline(always)]
    pub fn previous(&mut self, tape: Tape<M>) -> Option<Leaf<T, M>> {
        if !self.early.is_null() {
            // SAFETY: it is in the store that holds the frames of the code around the loop.
            let early = unsafe {
                check_block(self.early);
                &*self.early
            };
            let (round, steps, entered) = step(tape, early, Weight::of(&self.seed.adjoint()), self.steps, self.entered);
            (self.steps, self.entered) = (steps, entered);
            match round {
                Some(is_counted) => return Some(if is_counted { Leaf::ZERO } else { self.seed }),
                None => self.early = core::ptr::null(),
            }
        }
        self.head = self.head.checked_sub(1)?;
        Some(self.seed)
    }
}

/// Goes to the next round before the head. Returns whether it is counted already, and the new state of the walk.
#[cold]
fn step<M: Mode>(
    tape: Tape<M>,
    early: &Early,
    weight: Weight,
    mut steps: usize,
    entered: Option<StoreId>,
) -> (Option<bool>, usize, Option<StoreId>) {
    entered.inspect(|&store| tape.switch(store));
    loop {
        let round = match steps.checked_sub(early.tail) {
            None => return (Some(false), steps + 1, None),
            Some(0) => early.latest,
            Some(1) => {
                // Those of the scratch belong to the values that it held before the latest round.
                early.regions().iter().for_each(|region| _ = region.run(Job::AddAside(weight)));
                early.earlier
            }
            Some(_) => return (None, steps, None),
        };
        steps += 1;
        if let Some(Apart { store, height, is_counted }) = round {
            tape.switch(store);
            tape.set_height(height);
            return (Some(is_counted), steps, Some(store));
        }
    }
}
