//! A rule of the table applied through the calling convention, where the macro cannot see that the operands are real.

use core::marker::PhantomData;

use crate::call::{ArgumentPart, Back, Divisible, List, Role};
use crate::flag::{And, Flag, Keep, Not, Yes};
use crate::memory::{Tape, blank};
use crate::scalar::mode::{Mode, carries_tangents};
use crate::scalar::{Factored, Rule};
use crate::shadow::{Leaf, Shadow, recast};
use crate::steps::{Factor, factors, number, pull, pull_both, pull_shared, slope, tangent};
use crate::tangent::Floating;

type Kept<R, const N: usize, F> = And<<F as Role>::Active, <R as Rule<N>>::Curved>;
type Slope<R, const N: usize, T, M, F> = Keep<Kept<R, N, F>, Factor<T, M>>;
type HasOuter<R, const N: usize, F0, F1> =
    <<R as Rule<N>>::Factored as Factored>::Among<<F0 as Role>::Active, <F1 as Role>::Active>;

/// The slopes of the active ones among up to three operands. The outer factor of one that has two comes last.
#[derive(Clone, Copy)]
pub struct Slopes<R: Rule<N>, const N: usize, T: Floating, M: Mode, F0: Role, F1: Role, F2: Role>(
    Slope<R, N, T, M, F0>,
    Slope<R, N, T, M, F1>,
    Slope<R, N, T, M, F2>,
    Keep<HasOuter<R, N, F0, F1>, Factor<T, M>>,
    PhantomData<R>,
);

impl<R: Rule<N>, const N: usize, T: Floating, M: Mode, F0: Role, F1: Role, F2: Role> Slopes<R, N, T, M, F0, F1, F2> {
    const ACTIVE: [bool; 3] = [F0::Active::ON, F1::Active::ON, F2::Active::ON];

    /// The forward sweep. The shadow of a constant operand is zero.
    #[inline(always)]
    pub(super) fn sweep(tape: Tape<M>, rule: R, operands: [T; N], shadows: [Leaf<T, M>; N]) -> (T, (Leaf<T, M>, Self)) {
        let value = rule.value::<T, M::Isa>(operands);
        let (mut tracked, mut numbers) = ([false; N], [Factor::NEUTRAL; N]);
        for i in 0..N {
            (tracked[i], numbers[i]) = (Self::ACTIVE[i], number(tape, operands[i], shadows[i]));
        }
        let shadow = tangent(tape, rule, operands, value, tracked, shadows);
        let result = number(tape, value, shadow);
        let is_factored = HasOuter::<R, N, F0, F1>::ON;
        let [inner, outer] = if is_factored { factors(rule, numbers, result) } else { [result; 2] };
        macro_rules! slope {
            ($role:ty, $i:literal) => {
                Kept::<R, N, $role>::keep(match Self::ACTIVE[$i] && R::Factored::POSITION != $i {
                    true => slope(rule, $i, numbers, result),
                    false => inner,
                })
            };
        }
        let outer = HasOuter::<R, N, F0, F1>::keep(outer);
        (value, (shadow, Self(slope!(F0, 0), slope!(F1, 1), slope!(F2, 2), outer, PhantomData)))
    }

    /// The adjoint of each operand.
    #[inline(always)]
    pub(super) fn pull(self, adjoint: Leaf<T, M>) -> [Leaf<T, M>; 3] {
        if R::Bilinear::ON
            && let (Some(first), Some(second)) = (Kept::<R, N, F0>::kept(self.0), Kept::<R, N, F1>::kept(self.1))
        {
            let [first, second] = pull_both(blank::<R>(), adjoint, [first, second]);
            return [first, second, Leaf::ZERO];
        }
        [
            self.pull_one::<F0>(0, self.0, adjoint),
            self.pull_one::<F1>(1, self.1, adjoint),
            self.pull_one::<F2>(2, self.2, adjoint),
        ]
    }

    /// [`Slopes::pull`] for a product of two equal operands.
    #[inline(always)]
    pub(super) fn pull_square(self, adjoint: Leaf<T, M>) -> [Leaf<T, M>; 2] {
        if const { R::Bilinear::ON && !carries_tangents::<M>() }
            && let (Some(operand), true) = (Kept::<R, N, F0>::kept(self.0), F1::Active::ON)
        {
            return [pull_shared(blank::<R>(), adjoint, operand, true); 2];
        }
        let [left, right, _] = self.pull(adjoint);
        [left, right]
    }

    #[inline(always)]
    fn pull_one<F: Role>(self, operand: usize, saved: Slope<R, N, T, M, F>, adjoint: Leaf<T, M>) -> Leaf<T, M> {
        let rule: R = blank();
        let adjoint = match HasOuter::<R, N, F0, F1>::kept(self.3) {
            Some(outer) if operand == R::Factored::POSITION => pull(rule, adjoint, outer),
            _ => adjoint,
        };
        match Kept::<R, N, F>::kept(saved) {
            Some(slope) => pull(rule, adjoint, slope),
            None if F::Active::ON => pull(rule, adjoint, slope(rule, operand, [Factor::NEUTRAL; N], Factor::NEUTRAL)),
            None => Leaf::ZERO,
        }
    }
}

/// An operand of a product, if it is `Needed` as the slope for the other.
#[derive(Clone, Copy)]
pub struct Multiplier<Needed: Flag, T: Floating, M: Mode>(Keep<Needed, Factor<T, M>>);

impl<Needed: Flag, T: Floating, M: Mode> ArgumentPart for Multiplier<Needed, T, M> {
    type IsCopy = Needed;
}

type IsOperand<R, const N: usize, F> = And<<R as Rule<N>>::Bilinear, Kept<R, N, F>>;

impl<R: Rule<N>, const N: usize, T: Floating, M: Mode, F0: Role, F1: Role, F2: Role> Divisible
    for Slopes<R, N, T, M, F0, F1, F2>
{
    type IsPure = Yes;
    type Parts = (Multiplier<IsOperand<R, N, F1>, T, M>, (Multiplier<IsOperand<R, N, F0>, T, M>, ()));
    type Rest = Keep<Not<R::Bilinear>, Self>;

    #[inline(always)]
    fn divide(self) -> (Self::Parts, Self::Rest) {
        let left = IsOperand::<R, N, F1>::keep(Kept::<R, N, F1>::kept(self.1).unwrap_or(Factor::<T, M>::NEUTRAL));
        let right = IsOperand::<R, N, F0>::keep(Kept::<R, N, F0>::kept(self.0).unwrap_or(Factor::<T, M>::NEUTRAL));
        ((Multiplier(left), (Multiplier(right), ())), Not::<R::Bilinear>::keep(self))
    }

    #[inline(always)]
    fn unite((left, (right, ())): Self::Parts, rest: Self::Rest) -> Self {
        let left = IsOperand::<R, N, F1>::kept(left.0).unwrap_or(Factor::<T, M>::NEUTRAL);
        let right = IsOperand::<R, N, F0>::kept(right.0).unwrap_or(Factor::<T, M>::NEUTRAL);
        let product = Self(Kept::<R, N, F0>::keep(right), Kept::<R, N, F1>::keep(left), blank(), blank(), PhantomData);
        Not::<R::Bilinear>::kept(rest).unwrap_or(product)
    }
}

impl<R: Rule<N>, const N: usize, T: Floating, M: Mode, F0: Role, F1: Role, F2: Role> Back<M>
    for Slopes<R, N, T, M, F0, F1, F2>
{
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let [a, b, c] = self.pull(recast(seed));
        Out::from_list((a, (b, (c, ()))))
    }

    #[inline(always)]
    fn rule() -> Option<core::any::TypeId> {
        Some(typeid::of::<R>())
    }
}
