//! A formula under the calling convention.

use super::operands::{Arguments, Origins, Saved, Store, load};
use super::outlining::{Effort, outlined};
use super::reads::Reads;
use super::{Block, Dense, Formula, Leaves, Numbers, Origin, Precision, Reversal, Size};
use crate::call::{Back, Divisible, Indivisible, List, Swept};
use crate::flag::{Flag, Keep, No, Yes};
use crate::memory::{Tape, blank};
use crate::scalar::Working;
use crate::scalar::mode::{Mode, carries_tangents, records};
use crate::shadow::{Link, Ptr, Shadow, recast};
use crate::tangent::{Floating, ShadowOf, fresh_shadow};

/// A formula whose operands have been read, before the operation itself may move or change them.
pub struct Application<F, O: Origins<T, M>, T: Floating, M: Mode, const N: usize> {
    tape: Tape<M>,
    formula: F,
    origins: O,
    stores: O::Stores,
}

/// The reverse half of a formula with a result of the shape `Y`. It holds the saved numbers if their count is a constant.
pub struct Pulled<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> {
    formula: F,
    origins: O,
    x: O::Saved<F::Reads, No>,
    outcome: Outcome<F::Reads, Y, M>,
}

/// What the reverse needs of the result.
pub struct Outcome<R: Reads, Y: Dense, M: Mode> {
    y: Saved<R::Result, Y, M>,
    /// Absent after `None` or `Err`.
    has_result: Keep<Y::Optional, bool>,
    /// Whether the result's leaves are new, so that nothing reads their adjoints after this reverse.
    is_fresh: Keep<Varies<Y>, bool>,
    result: Origin<Y, Yes, M>,
}

impl<R: Reads, Y: Dense, M: Mode> Clone for Outcome<R, Y, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Reads, Y: Dense, M: Mode> Copy for Outcome<R, Y, M> {}

type Varies<Y> = <<Y as Dense>::Size as Size>::Varies;

impl<F: Formula<N>, O: Origins<T, M>, T: Floating, M: Mode, const N: usize> Application<F, O, T, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new<I>(tape: Tape<M>, formula: F, args: impl Arguments<T, M, I, Origins = O>, inputs: I) -> Self {
        let (origins, stores) = args.gather::<F::Reads, No>(tape, inputs);
        Self { tape, formula, origins, stores }
    }

    /// The operation has returned `result`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn gives<Y: Numbers<T>>(self, result: Y) -> Swept<Y, M, Pulled<F, O, Y::ShadowShape, M, N>> {
        let mut shadow = fresh_shadow(self.tape, &result);
        let back = self.pulled(self.finish(&result, &mut shadow, true));
        (result, (shadow, back))
    }

    /// The operation has overwritten `target`, whose shadow is a `link`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fills<Y: Numbers<T>>(
        self,
        target: &Y,
        mut link: ShadowOf<Y, M>,
    ) -> Swept<(), M, Pulled<F, O, Y::ShadowShape, M, N>> {
        ((), ((), self.pulled(self.finish(target, &mut link, false))))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pulled<Y: Dense<Real = T>>(&self, outcome: Outcome<F::Reads, Y, M>) -> Pulled<F, O, Y, M, N> {
        Pulled { formula: self.formula, origins: self.origins, x: O::save(&self.stores), outcome }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish<Y: Numbers<T>>(
        &self,
        value: &Y,
        shadow: &mut ShadowOf<Y, M>,
        is_fresh: bool,
    ) -> Outcome<F::Reads, Y::ShadowShape, M> {
        let (&Self { tape, formula, origins, ref stores }, extent) = (self, Y::table_extent_of(value));
        let (result, is_saved) = (
            Origin::<Y::ShadowShape, Yes, M>::new(&extent, *shadow),
            records::<M>() && <F::Reads as Reads>::Result::ON,
        );
        let mut saved: Saved<<F::Reads as Reads>::Result, Y::ShadowShape, M> = blank();
        if extent.is_present && (is_saved || carries_tangents::<M>()) {
            let mut store = result.zeros(tape, is_saved);
            let y = store.as_mut();
            if !F::Reads::IS_LINEAR {
                load::<_, T, M>(value, &extent, y);
            }
            if const { carries_tangents::<M>() } {
                formula.forward(origins.blocks(stores), y, result.size.dims().0);
                result.each(shadow, y, |y, leaf| leaf.update(|leaf| leaf.tangent = y.cast::<Working<T>>().tangent));
                if is_saved {
                    load::<_, T, M>(value, &extent, y);
                }
            }
            saved = Saved::of(&store);
        }
        Outcome {
            y: saved,
            has_result: <Y::ShadowShape as Dense>::Optional::keep(extent.is_present),
            is_fresh: Varies::<Y::ShadowShape>::keep(is_fresh),
            result,
        }
    }
}

/// The reverse half of `+=` or `-=`. The target's adjoints stay as they are, so it counts as a constant operand.
#[derive(Clone, Copy)]
pub struct Added<P>(P);

type AddedTo<F, D, Rest, Y, M> = Swept<(), M, Added<Pulled<F, (Origin<D, No, M>, Rest), Y, M, 2>>>;

impl<F: Formula<2>, D: Dense, Active: Flag, Rest: Origins<D::Real, M>, M: Mode>
    Application<F, (Origin<D, Active, M>, Rest), D::Real, M, 2>
{
    /// [`Application::fills`] for an operation that has added something to its first operand.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn adds_to<Y: Numbers<D::Real>>(
        self,
        target: &Y,
        mut link: ShadowOf<Y, M>,
    ) -> AddedTo<F, D, Rest, Y::ShadowShape, M> {
        let (outcome, origins) = (self.finish(target, &mut link, false), (self.origins.0.passive(), self.origins.1));
        let application = Application { tape: self.tape, formula: self.formula, origins, stores: self.stores };
        ((), ((), Added(application.pulled(outcome))))
    }
}

impl<P: Copy> Indivisible for Added<P> {}

impl<P: Effort> Effort for Added<P> {
    const IS_LONG: bool = P::IS_LONG;
    const IS_LINEAR: bool = P::IS_LINEAR;
}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Effort for Pulled<F, O, Y, M, N> {
    const IS_LONG: bool = Varies::<Y>::ON || O::VARIES && !Self::IS_LINEAR;
    const IS_LINEAR: bool = F::Reads::IS_LINEAR;
}

impl<F: Formula<2>, O: Origins<Y::Real, M>, Y: Dense, M: Mode> Back<M> for Added<Pulled<F, O, Y, M, 2>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        if const { records::<M>() } { Out::from_list(self.0.pull::<false>(tape, recast(seed))) } else { Out::ZEROS }
    }
}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Clone for Pulled<F, O, Y, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Copy for Pulled<F, O, Y, M, N> {}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Divisible for Pulled<F, O, Y, M, N> {
    type IsPure = Yes;
    type Parts = O::Saved<F::Reads, No>;
    type Rest = (F, O, Outcome<F::Reads, Y, M>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn divide(self) -> (Self::Parts, Self::Rest) {
        (self.x, (self.formula, self.origins, self.outcome))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unite(x: Self::Parts, (formula, origins, outcome): Self::Rest) -> Self {
        Self { formula, origins, x, outcome }
    }
}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Back<M> for Pulled<F, O, Y, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        if !(const { records::<M>() } && Y::Optional::kept(self.outcome.has_result).unwrap_or(true)) {
            return Out::ZEROS;
        }
        Out::from_list(self.pull::<true>(tape, recast(seed)))
    }
}

impl<F: Formula<N>, O: Origins<Y::Real, M>, Y: Dense, M: Mode, const N: usize> Pulled<F, O, Y, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const DRAINS: bool>(self, tape: Tape<M>, seed: Y::In<M>) -> O::Adjoints {
        outlined::<Self, M, _>(
            tape,
            #[cfg_attr(not(debug_assertions), inline(always))]
            move || {
                let Self { formula, origins, outcome: Outcome { y, result, .. }, .. } = self;
                let (x, y) = (origins.restore(self.x), y.restore(result.size));
                tape.scratch_if(
                    O::VARIES || Varies::<Y>::ON,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    || {
                        let (y, mut seed) =
                            (Block::new(y.as_ref(), result.size.dims()), self.seeds::<DRAINS>(tape, seed));
                        formula.send(tape, Reversal { x: origins.blocks(&x), y, seed: seed.as_mut() }, origins)
                    },
                )
            },
        )
    }

    /// The adjoints of the result, which it takes away if it `DRAINS`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seeds<const DRAINS: bool>(self, tape: Tape<M>, mut inline: Y::In<M>) -> Store<Y, M> {
        let Outcome { result, is_fresh, .. } = self.outcome;
        if const { !carries_tangents::<M>() && size_of::<Precision<Y::Real>>() == size_of::<f64>() }
            && Varies::<Y>::kept(is_fresh) == Some(true)
            && result.size.len() != 0
            && let Some(first) = result.leaves(Ptr::to(&mut inline)).first()
            // SAFETY: without tangents a leaf is just its adjoint, an `f64`. No operand has a share in fresh leaves.
            && let Some(own) = unsafe { result.size.borrowed(first.checked().cast()) }
        {
            return own;
        }
        let mut store = result.zeros(tape, true);
        result.each(&mut inline, store.as_mut(), |seed, leaf| {
            *seed = if DRAINS { leaf.drain() } else { leaf.read() }.adjoint().cast()
        });
        store
    }
}
