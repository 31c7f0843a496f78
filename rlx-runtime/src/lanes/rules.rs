//! The rows of the rule table, in lanes.

use super::pack::{LANES, Mask, Pack, Vector};
use crate::scalar::mode::Reverse;
use crate::scalar::{Guard, Number, Rule, rules};
use crate::simd::Isa;

#[inline(always)]
fn of_lane<const N: usize>(operands: &[Pack; N], lane: usize) -> [f64; N] {
    let mut values = [0.0; N];
    (0..N).for_each(|at| values[at] = operands[at].0[lane]);
    values
}

impl<I: Isa> Vector<I> {
    /// The value of `rule`.
    #[inline(always)]
    pub fn apply<R: Rule<N>, const N: usize>(self, rule: R, operands: [Pack; N]) -> Pack {
        self.apart(
            #[inline(always)]
            || {
                let mut result = Pack::NOTHING;
                for lane in 0..LANES {
                    result.0[lane] = rule.value::<f64, I>(of_lane(&operands, lane));
                }
                result
            },
        )
    }

    /// What the operand at `AT` gets of the `adjoint` of a `value`.
    #[inline(always)]
    pub fn pull<const AT: usize, R: Rule<N>, const N: usize>(
        self,
        rule: R,
        operands: [Pack; N],
        value: Pack,
        adjoint: Pack,
    ) -> Pack {
        self.apart(
            #[inline(always)]
            || {
                let (mut result, number) = (Pack::NOTHING, Number::<f64, Reverse<I>>::constant);
                for lane in 0..LANES {
                    let point = (of_lane(&operands, lane).map(number), number(value.0[lane]));
                    let guard = Guard::of::<R, Reverse<I>, N>().in_lanes();
                    result.0[lane] = rule.pull_guarded(AT, point, number(adjoint.0[lane]), guard).value;
                }
                result
            },
        )
    }

    /// The sine and the cosine, which share most of their work.
    #[inline(always)]
    pub fn sin_cos(self, x: Pack) -> (Pack, Pack) {
        self.apart(
            #[inline(always)]
            || {
                let (mut sine, mut cosine) = (x, x);
                for lane in 0..LANES {
                    sine.0[lane] = rules::sin.value::<f64, I>([x.0[lane]]);
                    cosine.0[lane] = rules::cos.value::<f64, I>([x.0[lane]]);
                }
                (sine, cosine)
            },
        )
    }

    /// What `a` gets of the `adjoint` of `a.max(b)`, where `wins` has the lanes with `a > b`, and `loses` the opposite.
    /// For `min` they trade places.
    #[inline(always)]
    pub fn pull_extreme<const AT: usize, R: Rule<2>>(
        self,
        rule: R,
        operands: [Pack; 2],
        value: Pack,
        adjoint: Pack,
        [wins, loses]: [Mask; 2],
    ) -> Pack {
        if wins | loses == Mask::ALL {
            // As a product, so that a NaN survives the flat side.
            return self.mul(adjoint, self.choose(wins, self.all(1.0), self.all(0.0)));
        }
        self.pull::<AT, R, 2>(rule, operands, value, adjoint)
    }
}
