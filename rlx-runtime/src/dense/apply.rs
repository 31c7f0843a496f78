//! A formula under the calling convention.

use super::operands::{Arguments, Origins, Precision, Saved, load};
use super::{Block, Dense, Formula, Numbers, Origin, Size};
use crate::call::{Back, List, Swept};
use crate::flag::{Flag, Keep, Yes};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::scalar::{Number, Working};
use crate::shadow::{Link, Shadow, recast};
use crate::tangent::{Real, ShadowOf, fresh_shadow};

/// A formula whose operands have been read, before the operation itself may move or change them.
pub struct Application<F, O: Origins<T, M>, T: Real, M: Mode, const N: usize> {
    tape: Tape<M>,
    formula: F,
    origins: O,
    stores: O::Stores,
}

/// The reverse half of a formula with a result of the shape `Y`.
pub struct Pulled<F, O, Y: Dense, M: Mode, const N: usize> {
    formula: F,
    origins: O,
    /// Absent after `None` or `Err`.
    has_result: Keep<Y::Optional, bool>,
    result: Origin<Y, Yes, M>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn blocks<O: Origins<T, M>, T: Real, M: Mode, const N: usize>(
    origins: O,
    stores: &O::Stores,
) -> [Block<'_, Precision<T>, M>; N] {
    let mut blocks = [Block::new(&[], (0, 0)); N];
    origins.blocks(stores, &mut blocks);
    blocks
}

impl<F: Formula<N>, O: Origins<T, M>, T: Real, M: Mode, const N: usize> Application<F, O, T, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new<I>(tape: Tape<M>, formula: F, args: impl Arguments<T, M, I, Origins = O>, inputs: I) -> Self {
        let (origins, stores) = args.gather(tape, inputs, Saved(F::READS, O::ACTIVE), 0);
        Self { tape, formula, origins, stores }
    }

    /// The operation has returned `result`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn gives<Y: Numbers<T>>(self, result: Y) -> Swept<Y, M, Pulled<F, O, Y::ShadowShape, M, N>> {
        let mut shadow = fresh_shadow(self.tape, &result);
        let back = self.finish(&result, &mut shadow);
        (result, (shadow, back))
    }

    /// The operation has overwritten `target`, whose shadow is a `link`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fills<Y: Numbers<T>>(
        self,
        target: &Y,
        mut link: ShadowOf<Y, M>,
    ) -> Swept<(), M, Pulled<F, O, Y::ShadowShape, M, N>> {
        ((), ((), self.finish(target, &mut link)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish<Y: Numbers<T>>(self, value: &Y, shadow: &mut ShadowOf<Y, M>) -> Pulled<F, O, Y::ShadowShape, M, N> {
        let (Self { tape, formula, origins, stores }, extent) = (self, Y::table_extent_of(value));
        let (result, is_saved) = (Origin::new(&extent, *shadow), records::<M>() && F::READS.result());
        let back = Pulled {
            formula,
            origins,
            has_result: <Y::ShadowShape as Dense>::Optional::keep(extent.is_present),
            result,
        };
        if !extent.is_present {
            return back;
        }
        O::save(tape, &stores, Saved(F::READS, O::ACTIVE), 0);
        if is_saved || carries_tangents::<M>() {
            let mut store = result.zeros(tape, is_saved);
            let y = store.as_mut();
            load::<_, T, M>(value, &extent, y);
            if const { carries_tangents::<M>() } {
                formula.forward(blocks(origins, &stores), y, result.size.dims().0);
                result.each(shadow, |position, leaf| {
                    leaf.update(|leaf| leaf.tangent = y[position].cast::<Working<T>>().tangent)
                });
                if is_saved {
                    load::<_, T, M>(value, &extent, y);
                }
            }
            if is_saved {
                <Y::ShadowShape as Dense>::Size::save(tape, &store);
            }
        }
        back
    }
}

impl<F: Copy, O: Copy, Y: Dense, M: Mode, const N: usize> Clone for Pulled<F, O, Y, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Copy, O: Copy, Y: Dense, M: Mode, const N: usize> Copy for Pulled<F, O, Y, M, N> {}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Back<M> for Pulled<F, O, Y, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        if !(const { records::<M>() } && Y::Optional::kept(self.has_result).unwrap_or(true)) {
            return Out::ZEROS;
        }
        Out::from_list(self.pull(tape, recast(seed)))
    }
}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Pulled<F, O, Y, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, tape: Tape<M>, mut seed: Y::In<M>) -> O::Adjoints {
        let Self { formula, origins, result, .. } = self;
        let y = result.restore(tape, F::READS.result());
        let x = origins.restore(tape, Saved(F::READS, O::ACTIVE), 0);
        tape.scratch_if(
            O::VARIES || Y::Size::VARIES,
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                let (mut seeds, mut adjoints) = (result.zeros(tape, true), origins.zeros(tape));
                let seeds = seeds.as_mut();
                result.each(&mut seed, |position, leaf| seeds[position] = leaf.drain().adjoint().cast());
                let mut slices: [&mut [Number<_, M>]; N] = core::array::from_fn(|_| Default::default());
                O::lend(&mut adjoints, &mut slices);
                formula.reverse(blocks(origins, &x), Block::new(y.as_ref(), result.size.dims()), seeds, slices);
                origins.scatter(&adjoints)
            },
        )
    }
}
