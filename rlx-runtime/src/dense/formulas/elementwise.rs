//! A rule of the table, applied to each number.

use super::formula;
use super::guards::{Unguarded, in_mode, need_guard};
use crate::dense::{Block, Reads};
use crate::flag::Flag;
use crate::scalar::mode::Mode;
use crate::scalar::{Algebra, Guard, Number, Rule};
use crate::shadow::AXES;
use crate::tangent::{Extent, Real};

/// An operand with one number serves every position.
#[derive(Clone, Copy, Default)]
pub struct Elementwise<R>(pub R);

/// An operand with length one along an axis serves every position there.
#[derive(Clone, Copy)]
pub struct Broadcast<R> {
    rule: R,
    lens: [[usize; AXES]; 2],
}

const fn reads<R: Rule<N>, const N: usize>() -> Reads {
    match (R::Curved::ON, R::GUARD) {
        (false, _) => Reads::Nothing,
        (true, Guard::Smooth) if N == 2 => Reads::Others,
        _ => Reads::Everything,
    }
}

/// What was not saved is not needed.
#[cfg_attr(not(debug_assertions), inline(always))]
fn saved<T: Real, M: Mode>(block: Block<T, M>, position: usize) -> Number<T, M> {
    block.get(position).copied().unwrap_or(Number::NEUTRAL)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn operands<T: Real, M: Mode, const N: usize>(x: &[Block<T, M>; N], at: [usize; N]) -> [Number<T, M>; N] {
    let mut numbers = [Number::NEUTRAL; N];
    for operand in 0..N {
        numbers[operand] = saved(x[operand], at[operand]);
    }
    numbers
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn push<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    rule: R,
    x: &[Block<T, M>; N],
    at: [usize; N],
    y: &mut Number<T, M>,
) {
    let mut varies = [false; N];
    for operand in 0..N {
        varies[operand] = x[operand].varies;
    }
    y.tangent = M::Algebra::push_forward(rule, operands(x, at), y.value, varies);
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pull<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    rule: R,
    (x, at): (&[Block<T, M>; N], [usize; N]),
    (y, seed): (Number<T, M>, Number<T, M>),
    adjoints: &mut [&mut [Number<T, M>]; N],
) {
    for operand in 0..N {
        if x[operand].varies {
            adjoints[operand][at[operand]] += rule.pull(operand, (operands(x, at), y), seed);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn positions<T: Real, M: Mode, const N: usize>(x: &[Block<T, M>; N], position: usize) -> [usize; N] {
    let mut at = [0; N];
    for operand in 0..N {
        at[operand] = if x[operand].count() == 1 { 0 } else { position };
    }
    at
}

formula! {
    impl [R: Rule<N> + 'static, const N: usize] N for Elementwise<R>, reads reads::<R, N>();

    forward |this, x, y, _| {
        for (position, y) in y.iter_mut().enumerate() {
            push(this.0, &x, positions(&x, position), y);
        }
    }

    reverse |this, x, y, seed, mut adjoints| {
        // Each case is a loop without tests, which can be vectorised.
        let (rule, single) = (this.0, |operand: usize| N == 2 && x[operand].count() != seed.len());
        match (single(0), single(N - 1)) {
            _ if N > 2 => {}
            (false, false) => pull_all(rule, (&x, N), (y, seed), &mut adjoints),
            (true, _) => pull_all(rule, (&x, 0), (y, seed), &mut adjoints),
            (false, true) => pull_all(rule, (&x, 1), (y, seed), &mut adjoints),
        }
        if N > 2 || R::Curved::ON && adjoints.iter().any(|adjoint| need_guard(adjoint)) {
            adjoints.iter_mut().for_each(|adjoint| adjoint.fill(Number::NEUTRAL));
            for (position, seed) in seed.iter().enumerate() {
                pull(rule, (&x, positions(&x, position)), (saved(y, position), *seed), &mut adjoints);
            }
        }
    }
}

/// [`pull`] at all positions, without the guard on products. Only the operand `single`, if there is one, has one number.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_all<R: Rule<N>, T: Real, M: Mode, const N: usize>(
    rule: R,
    (x, single): (&[Block<T, M>; N], usize),
    (y, seed): (Block<T, M>, &[Number<T, M>]),
    adjoints: &mut [&mut [Number<T, M>]; N],
) {
    let (reads, len) = (reads::<R, N>(), seed.len());
    let (mut active, mut items) = (0, [&[][..]; N]);
    for (operand, block) in x.iter().enumerate() {
        active |= u32::from(block.varies) << operand;
    }
    for operand in (0..N).filter(|&operand| reads.operand(operand, active)) {
        items[operand] = &x[operand].items[..if operand == single { 1 } else { len }];
    }
    let results = if reads.result() { &y.items[..len] } else { &[] };
    for operand in (0..N).filter(|&operand| x[operand].varies) {
        let adjoint = &mut adjoints[operand][..if operand == single { 1 } else { len }];
        for position in 0..len {
            let at = |operand| if operand == single { 0 } else { position };
            let mut point = [Number::<T, Unguarded<M>>::NEUTRAL; N];
            for other in (0..N).filter(|&other| reads.operand(other, active)) {
                point[other] = in_mode(items[other][at(other)]);
            }
            let result = if reads.result() { in_mode(results[position]) } else { Number::NEUTRAL };
            adjoint[at(operand)] += in_mode(rule.pull(operand, (point, result), in_mode(seed[position])));
        }
    }
}

impl<R> Broadcast<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(rule: R, left: &Extent, right: &Extent) -> Self {
        Self { rule, lens: [left.lens, right.lens] }
    }

    /// Whether it is no more than [`Elementwise`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_flat(&self) -> bool {
        self.lens[0] == self.lens[1] || self.lens.contains(&[1; AXES])
    }

    /// Calls `job` with each of the `count` positions of the result, and with the operands' positions for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, count: usize, mut job: impl FnMut(usize, [usize; 2])) {
        let lens: [usize; AXES] = core::array::from_fn(|axis| self.lens[0][axis].max(self.lens[1][axis]));
        let start = |own: [usize; AXES], mut line: usize| {
            let (mut start, mut stride) = (0, own[0]);
            for axis in 1..AXES {
                (start, stride, line) = (start + line % own[axis] * stride, stride * own[axis], line / lens[axis]);
            }
            start
        };
        let [left_step, right_step] = self.lens.map(|own| usize::from(own[0] != 1));
        for line in 0..count.checked_div(lens[0]).unwrap_or(0) {
            let [left, right] = self.lens.map(|own| start(own, line));
            for at in 0..lens[0] {
                job(line * lens[0] + at, [left + at * left_step, right + at * right_step]);
            }
        }
    }
}

formula! {
    impl [R: Rule<2> + 'static] 2 for Broadcast<R>, reads reads::<R, 2>();

    forward |this, x, y, rows| {
        if this.is_flat() {
            return Elementwise(this.rule).forward(x, y, rows);
        }
        this.walk(y.len(), |position, at| push(this.rule, &x, at, &mut y[position]));
    }

    reverse |this, x, y, seed, mut adjoints| {
        if this.is_flat() {
            return Elementwise(this.rule).reverse(x, y, seed, adjoints);
        }
        this.walk(seed.len(), |position, at| {
            pull(this.rule, (&x, at), (saved(y, position), seed[position]), &mut adjoints);
        });
    }
}
