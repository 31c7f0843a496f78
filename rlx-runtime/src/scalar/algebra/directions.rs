//! First derivatives along several directions at once.

use core::any::Any;

use super::{Algebra, Perturbation, along_piece, has_sides, registers};
use crate::flag::{No, Yes};
use crate::scalar::mode::{Mode, With};
use crate::scalar::{Factored, Guard, Math, Number, Primitive, Rule, cast, unrolled};
use crate::simd::Isa;

/// `W` tangents, which fill the lanes of vectors.
#[derive(Clone, Copy)]
pub struct Directions<const W: usize>;

/// The guarded products of the `lanes` with a number that is `shared`, and that is their slope or else their change.
#[inline(always)]
fn guarded<I: Isa, T: Primitive, const W: usize>(guard: Guard, lanes: [T; W], shared: T, is_slope: bool) -> [T; W] {
    // A factor that is neither zero nor infinite needs no guard. Those of a rule that selects are hard to predict.
    if matches!(guard, Guard::Smooth | Guard::Constant)
        || matches!(guard, Guard::Singular) && shared.is_finite() & (shared != T::zero())
    {
        return registers::multiple::<I, T, W>(lanes, shared);
    }
    if is_slope {
        registers::by_slope::<I, T, W>(guard, lanes, shared)
    } else {
        registers::by_change::<I, T, W>(guard, lanes, shared)
    }
}

/// `changes * slope`, with the guard of the rule `R`.
#[inline(always)]
fn scaled<R: Rule<N>, T: Primitive, M: Mode, const N: usize, const W: usize>(changes: [T; W], slope: T) -> [T; W] {
    if const { matches!(Guard::of::<R, M, N>(), Guard::Smooth | Guard::Constant) } {
        return registers::multiple::<M::Isa, T, W>(changes, slope);
    }
    guarded::<M::Isa, T, W>(Guard::of::<R, M, N>(), changes, slope, true)
}

/// The slope for each of the `tracked` operands. A factored one has two factors.
#[inline(always)]
pub(crate) fn slopes<R: Rule<N>, T: Primitive, M: Mode, const N: usize>(
    rule: R,
    operands: [Number<T, M>; N],
    value: T,
    tracked: [bool; N],
) -> [[T; 2]; N] {
    let (mut slopes, mut plain) = ([[T::NEUTRAL; 2]; N], [Number::<T, With<M, (), No>>::NEUTRAL; N]);
    unrolled!(N, |i| {
        plain[i].value = operands[i].value;
    });
    unrolled!(N, |i| {
        if const { R::Factored::POSITION < N } && tracked[i] && i == R::Factored::POSITION {
            let [inner, outer] = rule.factors(plain, Number::constant(value));
            slopes[i] = [inner.value, outer.value];
        } else if tracked[i] {
            slopes[i][0] = rule.slope(i, plain, Number::constant(value)).value;
        }
    });
    slopes
}

impl<const W: usize> Algebra for Directions<W> {
    const LEN: usize = W;
    const LANES: usize = W;
    const ORDER: usize = 1;
    type Carries = Yes;
    type Higher = No;
    type Of<T: Primitive> = [T; W];

    #[inline(always)]
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        value: T,
        tracked: [bool; N],
    ) -> [T; W] {
        if const { has_sides::<R, M, N>() } && (!R::IS_LENGTH || value == T::zero()) {
            return along_piece(rule, operands, value, tracked);
        }
        let (slopes, mut total) = (slopes(rule, operands, value, tracked), <[T; W]>::ZERO);
        unrolled!(N, |i| {
            if tracked[i] {
                let mut term = scaled::<R, T, M, N, W>(operands[i].tangent, slopes[i][0]);
                if const { R::Factored::POSITION < N } && i == R::Factored::POSITION {
                    term = scaled::<R, T, M, N, W>(term, slopes[i][1]);
                }
                total = Self::sum::<T, M>(total, term);
            }
        });
        total
    }

    #[inline(always)]
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> [T; W] {
        let curved = guarded::<M::Isa, T, W>(guard, slope.tangent, change.value, false);
        Self::sum::<T, M>(guarded::<M::Isa, T, W>(guard, change.tangent, slope.value, true), curved)
    }

    #[inline(always)]
    fn sum<T: Primitive, M: Mode>(a: [T; W], b: [T; W]) -> [T; W] {
        registers::sum::<M::Isa, T, W>(a, b)
    }

    #[inline(always)]
    fn opposite<T: Primitive, M: Mode>(a: [T; W]) -> [T; W] {
        Self::multiple::<T, M>(a, -T::one())
    }

    #[inline(always)]
    fn multiple<T: Primitive, M: Mode>(a: [T; W], factor: T) -> [T; W] {
        registers::multiple::<M::Isa, T, W>(a, factor)
    }

    #[inline(always)]
    fn fused<T: Primitive, M: Mode>(total: [T; W], a: [T; W], factor: T) -> [T; W] {
        registers::fused::<M::Isa, T, W>(total, a, factor)
    }

    #[inline(always)]
    fn has_nan<T: Primitive, M: Mode>(a: [T; W]) -> bool {
        registers::has_nan::<M::Isa, T, W>(a)
    }

    #[inline(always)]
    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> [T; W] {
        guarded::<M::Isa, T, W>(Guard::Singular, x.tangent, slope.value, true)
    }

    #[inline(always)]
    fn cast<From: Primitive, To: Primitive>(from: [From; W]) -> [To; W] {
        if const { size_of::<From>() == size_of::<To>() }
            && let Some(same) = (&from as &dyn Any).downcast_ref()
        {
            return *same;
        }
        let mut lanes = [To::NEUTRAL; W];
        unrolled!(W, |lane| {
            lanes[lane] = cast(from[lane]);
        });
        lanes
    }
}

impl<T: Primitive, const W: usize> Perturbation<T> for [T; W] {
    const ZERO: Self = [T::NEUTRAL; W];

    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        unrolled!(W, |lane| {
            self[lane] = self[lane] + other[lane];
        });
        self
    }

    #[inline(always)]
    fn negated(mut self) -> Self {
        unrolled!(W, |lane| {
            self[lane] = -self[lane];
        });
        self
    }

    #[inline(always)]
    fn get(&self, position: usize) -> T {
        self[position]
    }

    #[inline(always)]
    fn set(&mut self, position: usize, derivative: T) {
        self[position] = derivative;
    }

    fn each_number(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.iter_mut().for_each(|lane| *lane = cast(change(cast(*lane))));
    }
}
