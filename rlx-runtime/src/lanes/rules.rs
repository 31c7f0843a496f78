//! The rows of the rule table, in lanes.

use super::pack::{LANES, Mask, Pack, Vector};
use super::real::{Arithmetic, Real, real};
use crate::scalar::mode::{Mode, Reverse, Tangents, carries_tangents, order};
use crate::scalar::{Guard, Number, Perturbation, Rule, rules, unrolled};

/// The mode of a gradient, with the instruction set of `M`.
type First<M> = Reverse<<M as Mode>::Isa>;

impl<M: Mode> Real<M> {
    #[inline(always)]
    fn of_lane(&self, lane: usize) -> Number<f64, M> {
        let mut tangent = Tangents::<f64, M>::ZERO;
        if const { carries_tangents::<M>() } {
            tangent.set(0, self.tangent().0[lane]);
        }
        Number { value: self.value.0[lane], tangent }
    }

    #[inline(always)]
    fn from_lanes(number: impl Fn(usize) -> Number<f64, M>) -> Self {
        let (mut values, mut tangents) = (Vector::<M::Isa>::nothing(), Vector::<M::Isa>::nothing());
        for lane in 0..LANES {
            let number = number(lane);
            values.0[lane] = number.value;
            if const { carries_tangents::<M>() } {
                tangents.0[lane] = number.tangent.get(0);
            }
        }
        real!(values, tangents)
    }
}

#[inline(always)]
fn of_lane<M: Mode, const N: usize>(operands: &[Real<M>; N], lane: usize) -> [Number<f64, M>; N] {
    let mut numbers = [Number::NEUTRAL; N];
    unrolled!(N, |at| {
        numbers[at] = operands[at].of_lane(lane);
    });
    numbers
}

/// What the operand `at` gets of the `adjoint` of a value.
#[inline(always)]
fn pulled<M: Mode, R: Rule<N>, const N: usize>(
    rule: R,
    at: usize,
    point: (&[Real<M>; N], &Real<M>),
    adjoint: &Real<M>,
) -> Real<M> {
    let guard = Guard::of::<R, First<M>, N>().in_lanes();
    Real::from_lanes(
        #[inline(always)]
        |lane| rule.pull_guarded(at, (of_lane(point.0, lane), point.1.of_lane(lane)), adjoint.of_lane(lane), guard),
    )
}

impl<M: Mode> Arithmetic<M> {
    /// The value of `rule`.
    #[inline(always)]
    pub fn apply<R: Rule<N>, const N: usize>(self, rule: R, operands: [Real<M>; N]) -> Real<M> {
        let result = self.0.apart(
            #[inline(always)]
            || self.apply_here(rule, &operands),
        );
        self.load(&result)
    }

    #[inline(always)]
    fn apply_here<R: Rule<N>, const N: usize>(self, rule: R, operands: &[Real<M>; N]) -> Real<M> {
        // From the second order on, tangents choose the side of a kink.
        if const { order::<M>() > 1 && (R::IS_LENGTH || matches!(R::GUARD, Guard::Selects)) } {
            return Real::from_lanes(
                #[inline(always)]
                |lane| Number::apply(rule, of_lane(operands, lane)),
            );
        }
        let (mut plain, mut value) = ([Real::<First<M>>::nothing(); N], Real::<First<M>>::nothing());
        unrolled!(N, |at| {
            plain[at].value = operands[at].value;
        });
        for lane in 0..LANES {
            let mut numbers = [0.0; N];
            unrolled!(N, |at| {
                numbers[at] = plain[at].value.0[lane];
            });
            value.value.0[lane] = rule.value::<f64, M::Isa>(numbers);
        }
        real!(value.value, {
            let mut tangent = Vector::<M::Isa>::nothing();
            unrolled!(N, |at| {
                let change = Real::constant(*operands[at].tangent());
                tangent = self.0.add(tangent, pulled(rule, at, (&plain, &value), &change).value);
            });
            tangent
        })
    }

    /// What the operand at `AT` gets of the `adjoint` of a `value`.
    #[inline(always)]
    pub fn pull<const AT: usize, R: Rule<N>, const N: usize>(
        self,
        rule: R,
        operands: [Real<M>; N],
        value: Real<M>,
        adjoint: Real<M>,
    ) -> Real<M> {
        let result = self.0.apart(
            #[inline(always)]
            || pulled(rule, AT, (&operands, &value), &adjoint),
        );
        self.load(&result)
    }

    /// The sine and the cosine, which share most of their work.
    #[inline(always)]
    pub fn sin_cos(self, x: Real<M>) -> (Real<M>, Real<M>) {
        let (unit, angle) = (self.0, x.value);
        let [sine, cosine] = unit.apart(
            #[inline(always)]
            || {
                let (mut sine, mut cosine) = (angle, angle);
                for lane in 0..LANES {
                    sine.0[lane] = rules::sin.value::<f64, M::Isa>([angle.0[lane]]);
                    cosine.0[lane] = rules::cos.value::<f64, M::Isa>([angle.0[lane]]);
                }
                [sine, cosine]
            },
        );
        let (sine, cosine) = (unit.load(&sine), unit.load(&cosine));
        (real!(sine, unit.mul(*x.tangent(), cosine)), real!(cosine, unit.mul(*x.tangent(), unit.neg(sine))))
    }

    /// `a.max(b)`, where `wins` has the lanes with `a > b`, and `loses` the opposite. For `min` they trade places.
    #[inline(always)]
    pub fn extreme<R: Rule<2>>(self, rule: R, [a, b]: [Real<M>; 2], [wins, loses]: [Mask; 2]) -> Real<M> {
        // A tangent that is NaN survives the flat side.
        let is_known = |tangent: &Pack| self.0.eq(*tangent, *tangent) == Mask::ALL;
        if wins | loses == Mask::ALL && (!carries_tangents::<M>() || is_known(a.tangent()) && is_known(b.tangent())) {
            return self.choose(wins, a, b);
        }
        core::hint::cold_path();
        self.apply(rule, [a, b])
    }

    /// What `a` gets of the `adjoint` of [`Arithmetic::extreme`].
    #[inline(always)]
    pub fn pull_extreme<const AT: usize, R: Rule<2>>(
        self,
        rule: R,
        operands: [Real<M>; 2],
        value: Real<M>,
        adjoint: Real<M>,
        [wins, loses]: [Mask; 2],
    ) -> Real<M> {
        if wins | loses == Mask::ALL {
            // As a product, so that a NaN survives the flat side.
            return self.mul(adjoint, self.choose(wins, self.all(1.0), self.all(0.0)));
        }
        core::hint::cold_path();
        self.pull::<AT, R, 2>(rule, operands, value, adjoint)
    }
}
