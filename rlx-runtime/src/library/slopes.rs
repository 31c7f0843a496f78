//! A rule of the table applied through the calling convention, where the macro cannot see that the operands are real.

use core::marker::PhantomData;

use crate::call::{Back, List, Role};
use crate::flag::{And, Flag, Keep};
use crate::memory::{Tape, blank};
use crate::scalar::mode::Mode;
use crate::scalar::{Number, Rule};
use crate::shadow::{Leaf, Shadow, recast};
use crate::steps::{number, pull, tangent};
use crate::tangent::Real;

type Kept<R, const N: usize, F> = And<<F as Role>::Active, <R as Rule<N>>::Curved>;
type Slope<R, const N: usize, T, M, F> = Keep<Kept<R, N, F>, Number<T, M>>;

/// The slopes of the active ones among up to three operands.
#[derive(Clone, Copy)]
pub struct Slopes<R: Rule<N>, const N: usize, T: Real, M: Mode, F0: Role, F1: Role, F2: Role>(
    Slope<R, N, T, M, F0>,
    Slope<R, N, T, M, F1>,
    Slope<R, N, T, M, F2>,
    PhantomData<R>,
);

impl<R: Rule<N>, const N: usize, T: Real, M: Mode, F0: Role, F1: Role, F2: Role> Slopes<R, N, T, M, F0, F1, F2> {
    const ACTIVE: [bool; 3] = [F0::Active::ON, F1::Active::ON, F2::Active::ON];

    /// The forward sweep. The shadow of a constant operand is zero.
    #[inline(always)]
    pub(super) fn sweep(tape: Tape<M>, rule: R, operands: [T; N], shadows: [Leaf<T, M>; N]) -> (T, (Leaf<T, M>, Self)) {
        let value = rule.value::<T, M::Isa>(operands);
        let (mut tracked, mut numbers) = ([false; N], [Number::NEUTRAL; N]);
        for i in 0..N {
            (tracked[i], numbers[i]) = (Self::ACTIVE[i], number(tape, operands[i], shadows[i]));
        }
        let shadow = tangent(tape, rule, operands, value, tracked, shadows);
        let result = number(tape, value, shadow);
        macro_rules! slope {
            ($role:ty, $i:literal) => {
                Kept::<R, N, $role>::keep(if Self::ACTIVE[$i] { rule.slope($i, numbers, result) } else { result })
            };
        }
        (value, (shadow, Self(slope!(F0, 0), slope!(F1, 1), slope!(F2, 2), PhantomData)))
    }

    /// The adjoint of each operand.
    #[inline(always)]
    pub(super) fn pull(self, adjoint: Leaf<T, M>) -> [Leaf<T, M>; 3] {
        [
            Self::pull_one::<F0>(0, self.0, adjoint),
            Self::pull_one::<F1>(1, self.1, adjoint),
            Self::pull_one::<F2>(2, self.2, adjoint),
        ]
    }

    #[inline(always)]
    fn pull_one<F: Role>(operand: usize, slope: Slope<R, N, T, M, F>, adjoint: Leaf<T, M>) -> Leaf<T, M> {
        let rule: R = blank();
        match Kept::<R, N, F>::kept(slope) {
            Some(slope) => pull(rule, adjoint, slope),
            None if F::Active::ON => pull(rule, adjoint, rule.slope(operand, [Number::NEUTRAL; N], Number::NEUTRAL)),
            None => Leaf::ZERO,
        }
    }
}

impl<R: Rule<N>, const N: usize, T: Real, M: Mode, F0: Role, F1: Role, F2: Role> Back<M>
    for Slopes<R, N, T, M, F0, F1, F2>
{
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let [a, b, c] = self.pull(recast(seed));
        Out::from_list((a, (b, (c, ()))))
    }
}
