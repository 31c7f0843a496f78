//! `max`, `min` and `clamp` as glam and nalgebra have them. Unlike std's, they are bare comparisons, which return their
//! second operand if either is NaN.

use super::elementwise::{pull, push};
use super::formula;
use super::totals::{fold, pull_fold};
use crate::dense::Block;
use crate::dense::reads::{Everything, Operands};
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number, Rule, rules};
use crate::tangent::Floating;

/// A rule that picks one of its operands.
pub trait Picks<const N: usize>: Rule<N> + 'static {
    /// The operand that comparisons return, where the operands lack the order that the rule assumes.
    fn out_of_order<T: Floating>(operands: [T; N]) -> Option<usize>;
}

impl Picks<2> for rules::max {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn out_of_order<T: Floating>([a, b]: [T; 2]) -> Option<usize> {
        (a.is_nan() || b.is_nan()).then_some(1)
    }
}

impl Picks<2> for rules::min {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn out_of_order<T: Floating>(operands: [T; 2]) -> Option<usize> {
        rules::max::out_of_order(operands)
    }
}

/// It is `max` with the lower bound, and then `min` with the upper one.
impl Picks<3> for rules::clamp {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn out_of_order<T: Floating>([x, low, high]: [T; 3]) -> Option<usize> {
        if low <= high { x.is_nan().then_some(1) } else { Some(2) }
    }
}

/// Such a rule, at each position of operands of one size.
#[derive(Clone, Copy, Default)]
pub struct Compared<R>(R);

formula! {
    impl [R: Picks<N>, const N: usize] N for Compared<R>, reads Everything;

    forward |this, x, y, _| {
        for (at, y) in y.iter_mut().enumerate() {
            match R::out_of_order(x.map(|operand| operand[at].value)) {
                Some(returned) => *y = x[returned][at],
                None => push(this.0, &x, [at; N], y),
            }
        }
    }

    reverse |this, x, y, seed, mut adjoints| {
        for (at, &seed) in seed.iter().enumerate() {
            match R::out_of_order(x.map(|operand| operand[at].value)) {
                Some(returned) if x[returned].varies => adjoints[returned][at] += seed,
                Some(_) => {}
                None => pull(this.0, (&x, [at; N]), (y[at], seed), &mut adjoints),
            }
        }
    }
}

/// The largest or the smallest number. They are compared in turn, or four of them in two pairs if `PAIRED`.
#[derive(Clone, Copy, Default)]
pub struct Extreme<R, const PAIRED: bool = false>(R);

/// The positions that can be returned. A NaN that is a second operand displaces all that came before it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn contenders<T: Floating, M: Mode>(x: Block<T, M>, paired: bool) -> impl DoubleEndedIterator<Item = usize> + Clone {
    let start = (0..x.len()).rfind(|&at| x[at].value.is_nan() && (!paired || at % 2 == 1)).unwrap_or(0);
    (start..x.len()).filter(move |&at| !x[at].value.is_nan() || at + 1 == x.len())
}

formula! {
    impl [R: Picks<2>, const PAIRED: bool] 1 for Extreme<R, PAIRED>, reads Operands;

    forward |this, [x], y, _| {
        y[0] = fold(this.0, x, contenders(x, PAIRED));
    }

    reverse |this, [x], _, seed, [adjoint]| {
        pull_fold(this.0, x, contenders(x, PAIRED), seed[0], adjoint);
    }
}
