//! First derivatives along several directions at once.

use super::{Algebra, Perturbation, along_piece, has_sides};
use crate::flag::{No, Yes};
use crate::scalar::mode::{Mode, With};
use crate::scalar::{Factored, Guard, Number, Primitive, Rule, cast, unrolled};

/// `W` tangents, which fill the lanes of vectors.
#[derive(Clone, Copy)]
pub struct Directions<const W: usize>;

/// The guarded products of the `lanes` with a number that is `shared`. `factors` tells the change from the slope.
#[inline(always)]
fn guarded<T: Primitive, const W: usize>(
    guard: Guard,
    shared: T,
    mut lanes: [T; W],
    factors: impl Fn(T) -> (T, T),
) -> [T; W] {
    // A factor that is neither zero nor infinite needs no guard. Those of a rule that selects are hard to predict.
    if matches!(guard, Guard::Singular) && shared.is_finite() & (shared != T::zero()) {
        unrolled!(W, |lane| {
            lanes[lane] = lanes[lane] * shared;
        });
        return lanes;
    }
    unrolled!(W, |lane| {
        // A branch in each lane would keep the lanes from sharing a vector.
        let (change, slope) = factors(lanes[lane]);
        lanes[lane] = guard.scale_lane(change, slope);
    });
    lanes
}

/// `changes * slope`.
#[inline(always)]
fn scaled<T: Primitive, const W: usize>(guard: Guard, changes: [T; W], slope: T) -> [T; W] {
    guarded(guard, slope, changes, |change| (change, slope))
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
        if tracked[i] && i == R::Factored::POSITION {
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
        let (guard, slopes) = (Guard::of::<R, M, N>(), slopes(rule, operands, value, tracked));
        let mut total = [T::NEUTRAL; W];
        unrolled!(N, |i| {
            if tracked[i] {
                let term = scaled(guard, operands[i].tangent, slopes[i][0]);
                total = total.plus(if i == R::Factored::POSITION { scaled(guard, term, slopes[i][1]) } else { term });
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
        let curved = guarded(guard, change.value, slope.tangent, |curvature| (change.value, curvature));
        scaled(guard, change.tangent, slope.value).plus(curved)
    }

    #[inline(always)]
    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> [T; W] {
        scaled(Guard::Singular, x.tangent, slope.value)
    }

    #[inline(always)]
    fn cast<From: Primitive, To: Primitive>(from: [From; W]) -> [To; W] {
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
