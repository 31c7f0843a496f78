//! Tables whose numbers a closure makes, one after the other.

use alloc::vec::Vec;

use super::{Dense, Leaves, Numbers, Origin, Size};
use crate::call::{Back, Indivisible, List, Swept};
use crate::flag::Yes;
use crate::memory::{Tape, blank};
use crate::scalar::Working;
use crate::scalar::mode::{Mode, Tangents};
use crate::shadow::{Link, Ptr, Shadow, recast};
use crate::tangent::{Real, fresh_shadow};

/// Gathers what the calls return. They must come in the order of the table's leaves.
pub struct Generator<B, T: Real, M: Mode> {
    tangents: Vec<Tangents<Working<T>, M>>,
    each: B,
}

/// The reverse half. `B` is that of each call.
pub struct Generated<B, Y: Dense, M: Mode> {
    each: B,
    result: Origin<Y, Yes, M>,
}

impl<B: Back<M>, T: Real, M: Mode> Generator<B, T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new() -> Self {
        Self { tangents: Vec::new(), each: blank() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take(&mut self, (number, (leaf, back)): Swept<T, M, B>) -> T {
        self.tangents.push(leaf.tangent);
        self.each = back;
        number
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn gives<Y: Numbers<T>>(
        mut self,
        tape: Tape<M>,
        table: Y,
    ) -> Swept<Y, M, Generated<B, Y::ShadowShape, M>> {
        let mut shadow = fresh_shadow(tape, &table);
        let result = Origin::new(&Y::table_extent_of(&table), shadow);
        result.each(&mut shadow, &mut self.tangents, |tangent, leaf| leaf.update(|leaf| leaf.tangent = *tangent));
        (table, (shadow, Generated { each: self.each, result }))
    }
}

impl<B: Copy, Y: Dense, M: Mode> Clone for Generated<B, Y, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Copy, Y: Dense, M: Mode> Copy for Generated<B, Y, M> {}

impl<B: Back<M>, Y: Dense, M: Mode> Indivisible for Generated<B, Y, M> {}

impl<B: Back<M>, Y: Dense, M: Mode> Back<M> for Generated<B, Y, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let mut inline: Y::In<M> = recast(seed);
        let leaves = self.result.leaves(Ptr::to(&mut inline));
        for position in (0..self.result.size.len()).rev() {
            self.each.reverse::<_, ()>(tape, leaves.nth(position).drain());
        }
        Out::ZEROS
    }
}
