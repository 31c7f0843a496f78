//! First derivatives along one direction.

use super::directions::slopes;
use super::{Algebra, Perturbation, along_piece, has_sides};
use crate::flag::{Flag, No, Yes};
use crate::scalar::mode::Mode;
use crate::scalar::{Factored, Guard, Math, Number, Primitive, Rule, cast, unrolled};

/// One tangent.
#[derive(Clone, Copy)]
pub struct Direction;

/// Unlike an array of one, it is passed and returned in a register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Single<T>(T);

/// The sum of the tangents at `position` of the `tracked` operands times their `slopes`, of which a factored one has two factors.
#[inline(always)]
fn chained<R: Rule<N>, T: Primitive, M: Mode, const N: usize>(
    guard: Guard,
    position: usize,
    operands: &[Number<T, M>; N],
    slopes: &[[T; 2]; N],
    tracked: [bool; N],
) -> T {
    let mut total = T::NEUTRAL;
    unrolled!(N, |i| {
        if tracked[i] {
            let term = guard.scale(operands[i].tangent.get(position), slopes[i][0]);
            total = total + if i == R::Factored::POSITION { guard.scale(term, slopes[i][1]) } else { term };
        }
    });
    total
}

impl Algebra for Direction {
    const LEN: usize = 1;
    const ORDER: usize = 1;
    type Carries = Yes;
    type Higher = No;
    type Of<T: Primitive> = Single<T>;

    #[inline(always)]
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        value: T,
        tracked: [bool; N],
    ) -> Single<T> {
        if const { has_sides::<R, M, N>() } && (!R::IS_LENGTH || value == T::zero()) {
            return along_piece(rule, operands, value, tracked);
        }
        let (guard, slopes) = (Guard::of::<R, M, N>(), slopes(rule, operands, value, tracked));
        if !matches!(guard, Guard::Singular) {
            return Single(chained::<R, T, M, N>(guard, 0, &operands, &slopes, tracked));
        }
        // The guard changes only a product that would be NaN, so one test serves all.
        let total = chained::<R, T, M, N>(Guard::Smooth, 0, &operands, &slopes, tracked);
        if !total.is_nan() {
            return Single(total);
        }
        core::hint::cold_path();
        // In this form the whole test disappears for a product with an ordinary constant.
        if R::Bilinear::ON && tracked[0] != tracked[N - 1] && operands[usize::from(tracked[0])].value.is_ordinary() {
            return Single(total);
        }
        Single(chained::<R, T, M, N>(Guard::InLanes, 0, &operands, &slopes, tracked))
    }

    #[inline(always)]
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> Single<T> {
        Single(guard.scale(change.tangent.0, slope.value) + guard.scale(change.value, slope.tangent.0))
    }

    #[inline(always)]
    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, slope: Number<T, M>) -> Single<T> {
        Single(Guard::Singular.scale(x.tangent.0, slope.value))
    }

    #[inline(always)]
    fn cast<From: Primitive, To: Primitive>(from: Single<From>) -> Single<To> {
        Single(cast(from.0))
    }
}

impl<T: Primitive> Perturbation<T> for Single<T> {
    const ZERO: Self = Self(T::NEUTRAL);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self(-self.0)
    }

    #[inline(always)]
    fn get(&self, _: usize) -> T {
        self.0
    }

    #[inline(always)]
    fn set(&mut self, _: usize, derivative: T) {
        self.0 = derivative;
    }

    fn each_number(&mut self, change: &mut impl FnMut(f64) -> f64) {
        self.0 = cast(change(cast(self.0)));
    }
}
