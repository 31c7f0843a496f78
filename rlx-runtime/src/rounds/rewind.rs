//! The reverse sweep's side: the rounds whose frames were kept, last to first.

use super::early::{Apart, Early};
use crate::memory::{StoreId, Tape, blank, check_block};
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::shadow::{Job, Leaf, Shadow, Weight};
use crate::tangent::Floating;

/// The adjoint of a total, whatever its precision.
#[inline(always)]
pub fn weight_of<T: Floating, M: Mode>(seed: Leaf<T, M>) -> Number<f64, M> {
    seed.adjoint()
}

/// The `seed` of a total, unless its terms in this round are counted in another pass.
#[inline(always)]
pub fn seed_of_round<T: Floating, M: Mode>(seed: Leaf<T, M>, is_counted: bool) -> Leaf<T, M> {
    if is_counted { Leaf::ZERO } else { seed }
}

/// A walk back through the rounds. It changes nothing that a second walk would need.
pub struct Rewind<M: Mode, const TOTALS: usize> {
    weights: [Number<f64, M>; TOTALS],
    head: usize,
    /// It is null once only the rounds of the head are left.
    early: *const Early,
    /// How many steps it has taken before the head.
    steps: usize,
    entered: Option<StoreId>,
}

impl<M: Mode, const TOTALS: usize> Rewind<M, TOTALS> {
    /// The reverse of [`Rounds::close`](super::Rounds::close).
    #[inline(always)]
    pub fn open(tape: Tape<M>, weights: [Number<f64, M>; TOTALS]) -> Self {
        let (head, early): (usize, *mut Early) = tape.pop();
        Self { weights, head, early, steps: 0, entered: None }
    }

    /// The reverse of [`Rounds::keep`](super::Rounds::keep).
    #[inline(always)]
    pub fn add_partial<S: Shadow>(&self, tape: Tape<M>, adjoint: &mut S) {
        if !self.early.is_null() && size_of::<S>() != 0 {
            let saved: [S; TOTALS] = tape.pop();
            for (saved, weight) in saved.iter().zip(self.weights) {
                // A variable's adjoint has no mark for being untouched: a product may have left a negative zero in it.
                let mut partial: S = blank();
                partial.add(saved);
                adjoint.each(&partial, &mut Weight::of(&weight));
            }
        }
    }

    /// Makes the frames of the previous round current, and returns whether it is counted already.
    #[inline(always)]
    pub fn previous(&mut self, tape: Tape<M>) -> Option<bool> {
        if !self.early.is_null() {
            // SAFETY: it is in the store that holds the frames of the code around the loop.
            let early = unsafe {
                check_block(self.early);
                &*self.early
            };
            let (round, steps, entered) = step(tape, early, self.weights, self.steps, self.entered);
            (self.steps, self.entered) = (steps, entered);
            match round {
                Some(_) => return round,
                None => self.early = core::ptr::null(),
            }
        }
        self.head = self.head.checked_sub(1)?;
        Some(false)
    }
}

/// Goes to the next round before the head. Returns whether it is counted already, and the new state of the walk.
#[cold]
fn step<M: Mode, const TOTALS: usize>(
    tape: Tape<M>,
    early: &Early,
    weights: [Number<f64, M>; TOTALS],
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
                for (total, weight) in weights.iter().enumerate() {
                    early.regions().iter().for_each(|region| _ = region.run(Job::AddAside(total, Weight::of(weight))));
                }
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
