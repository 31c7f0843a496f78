//! A rule of the table, applied to each number.

use super::formula;
use super::guards::{Unguarded, in_mode, need_guard, tangents_need_guard};
use crate::dense::operands::Recipients;
use crate::dense::reads::Each;
use crate::dense::{Block, Origins, Reversal};
use crate::flag::{And, Flag, Not};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Algebra, Guard, Number, Rule, unrolled};
use crate::shadow::AXES;
use crate::tangent::{Extent, Floating};

/// An operand with one number serves every position.
#[derive(Clone, Copy, Default)]
pub struct Elementwise<R>(pub R);

/// An operand with length one along an axis serves every position there.
#[derive(Clone, Copy)]
pub struct Broadcast<R> {
    rule: R,
    lens: [[usize; AXES]; 2],
}

type IsGeneral<R, const N: usize> = And<<R as Rule<N>>::Curved, Not<<R as Rule<N>>::Bilinear>>;
type ReadBy<R, const N: usize> = Each<IsGeneral<R, N>, <R as Rule<N>>::Bilinear, IsGeneral<R, N>>;

/// What was not saved is not needed.
#[cfg_attr(not(debug_assertions), inline(always))]
fn number_in<T: Floating, M: Mode>(numbers: &[Number<T, M>], position: usize) -> Number<T, M> {
    numbers.get(position).copied().unwrap_or(Number::NEUTRAL)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn operands<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N], at: [usize; N]) -> [Number<T, M>; N] {
    let mut numbers = [Number::NEUTRAL; N];
    unrolled!(N, |operand| {
        numbers[operand] = number_in(&x[operand], at[operand]);
    });
    numbers
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn push<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    x: &[Block<T, M>; N],
    at: [usize; N],
    y: &mut Number<T, M>,
) {
    y.tangent = M::Algebra::push_forward(rule, operands(x, at), y.value, Block::which_vary(x));
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pull<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    (x, at): (&[Block<T, M>; N], [usize; N]),
    (y, seed): (Number<T, M>, Number<T, M>),
    adjoints: &mut [&mut [Number<T, M>]; N],
) {
    unrolled!(N, |operand| {
        if x[operand].varies {
            adjoints[operand][at[operand]] += rule.pull(operand, (operands(x, at), y), seed);
        }
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn positions<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N], position: usize) -> [usize; N] {
    let mut at = [0; N];
    unrolled!(N, |operand| {
        at[operand] = if x[operand].count() == 1 { 0 } else { position };
    });
    at
}

formula! {
    impl [R: Rule<N> + 'static, const N: usize] N for Elementwise<R>, reads ReadBy<R, N>;

    forward |this, x, y, _| {
        // Each case is a loop without tests, which can be vectorised.
        let single = |operand: usize| N == 2 && x[operand].count() != y.len();
        match (single(0), single(N - 1)) {
            _ if N > 2 => {}
            (false, false) => this.push_each(&x, N, y),
            (true, _) => this.push_each(&x, 0, y),
            (false, true) => this.push_each(&x, 1, y),
        }
        if N > 2 || R::Curved::ON && tangents_need_guard(y) {
            for (position, y) in y.iter_mut().enumerate() {
                push(this.0, &x, positions(&x, position), y);
            }
        }
    }

    reverse |this, x, y, seed, mut adjoints| {
        for (position, seed) in seed.iter().enumerate() {
            pull(this.0, (&x, positions(&x, position)), (number_in(&y, position), *seed), &mut adjoints);
        }
    }

    also {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn send<T: Floating, M: Mode, O: Origins<T, M>>(self, tape: Tape<M>, from: Reversal<T, M, N>, to: O) -> O::Adjoints {
            let single = |operand: usize| N == 2 && from.x[operand].count() != from.seed.len();
            if const { N > 2 } {
                return from.through_copies(self, tape, to);
            }
            // With constant sizes the optimiser finds the case, so one copy serves.
            if const { !O::VARIES } {
                return self.send_each(&from, if single(0) { 0 } else if single(N - 1) { 1 } else { N }, to);
            }
            match (single(0), single(N - 1)) {
                (false, false) => self.send_each(&from, N, to),
                (true, _) => self.send_each(&from, 0, to),
                (false, true) => self.send_each(&from, 1, to),
            }
        }
    }
}

/// The numbers that at most two operands have at some positions. Only the operand `single`, if any, has one number.
#[derive(Clone, Copy)]
struct Points<'a, T: Floating, M: Mode> {
    runs: [&'a [Number<T, M>]; 2],
    single: usize,
}

impl<'a, T: Floating, M: Mode> Points<'a, T, M> {
    /// Those at `len` positions from `start` on, of the operands that `are_read`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(x: &[Block<'a, T, M>], are_read: [bool; 2], single: usize, (start, len): (usize, usize)) -> Self {
        let run = |operand: usize, is_read: bool| match is_read {
            false => &[],
            true if operand == single => &x[operand].items[..1],
            true => &x[operand].items[start..][..len],
        };
        Self { runs: [run(0, are_read[0]), run(x.len() - 1, are_read[1])], single }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at<In: Mode<Algebra = M::Algebra>, const N: usize>(self, at: usize) -> [Number<T, In>; N] {
        let mut point = [in_mode(number_in(self.runs[0], if self.single == 0 { 0 } else { at })); N];
        point[N - 1] = in_mode(number_in(self.runs[1], if self.single == N - 1 { 0 } else { at }));
        point
    }
}

impl<R> Elementwise<R> {
    /// [`push`] at all positions, without the guard on products.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_each<T: Floating, M: Mode, const N: usize>(
        self,
        x: &[Block<T, M>; N],
        single: usize,
        y: &mut [Number<T, M>],
    ) where
        R: Rule<N>,
    {
        let (points, mut varies) = (Points::of(x, [true; 2], single, (0, y.len())), [x[0].varies; N]);
        varies[N - 1] = x[N - 1].varies;
        // With this form of loop the optimiser sees that all positions are in bounds.
        #[allow(clippy::needless_range_loop)]
        for at in 0..y.len() {
            let y = &mut y[at];
            y.tangent = M::Algebra::push_forward(self.0, points.at::<Unguarded<M>, N>(at), y.value, varies);
        }
    }

    /// Adds straight to the shadows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn send_each<T: Floating, M: Mode, O: Origins<T, M>, const N: usize>(
        self,
        from: &Reversal<T, M, N>,
        single: usize,
        to: O,
    ) -> O::Adjoints
    where
        R: Rule<N>,
    {
        let (is_general, guard) = (IsGeneral::<R, N>::ON, Guard::of::<R, M, N>());
        let guard = if O::VARIES { guard.in_lanes() } else { guard };
        to.scatter(
            0,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |operand, start, leaves: Recipients<T, M>| {
                let (start, len) = if operand == single { (0, from.seed.len()) } else { (start, leaves.len()) };
                let are_read =
                    [is_general || R::Bilinear::ON && operand != 0, is_general || R::Bilinear::ON && operand == 0];
                let terms = Terms {
                    rule: self.0,
                    operand,
                    points: Points::of(&from.x, are_read, single, (start, len)),
                    results: if is_general { &from.y[start..][..len] } else { &[] },
                    seeds: &from.seed[start..][..len],
                };
                if const { N == 2 } && operand == single {
                    let total = match const { R::Bilinear::ON } {
                        true => Some(terms.total(Guard::Smooth)).filter(|total| !need_guard(&[*total])),
                        false => None,
                    };
                    leaves.send(0, if let Some(total) = total { total } else { terms.total(guard) }.cast());
                } else if const { R::Bilinear::ON && M::Algebra::LEN == 0 }
                    && single < N
                    && from.x[single][0].is_ordinary()
                {
                    terms.send(leaves, Guard::Smooth);
                } else {
                    terms.send(leaves, guard);
                }
            },
        )
    }
}

/// What one `operand` gets of the `seeds` at some positions.
struct Terms<'a, R, T: Floating, M: Mode, const N: usize> {
    rule: R,
    operand: usize,
    points: Points<'a, T, M>,
    results: &'a [Number<T, M>],
    seeds: &'a [Number<T, M>],
}

impl<R: Rule<N>, T: Floating, M: Mode, const N: usize> Terms<'_, R, T, M, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, at: usize, guard: Guard) -> Number<T, M> {
        self.rule.pull_guarded(self.operand, (self.points.at(at), number_in(self.results, at)), self.seeds[at], guard)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn total(&self, guard: Guard) -> Number<T, M> {
        let mut total = Number::NEUTRAL;
        for at in 0..self.seeds.len() {
            total += self.at(at, guard);
        }
        total
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn send<Stored: Floating>(&self, leaves: Recipients<Stored, M>, guard: Guard) {
        for at in 0..self.seeds.len() {
            leaves.send(at, self.at(at, guard).cast());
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
    impl [R: Rule<2> + 'static] 2 for Broadcast<R>, reads ReadBy<R, 2>;

    forward |this, x, y, rows| {
        if this.is_flat() {
            return Elementwise(this.rule).forward(x, y, rows);
        }
        this.walk(y.len(), |position, at| push(this.rule, &x, at, &mut y[position]));
    }

    reverse |this, x, y, seed, mut adjoints| {
        this.walk(seed.len(), |position, at| {
            pull(this.rule, (&x, at), (number_in(&y, position), seed[position]), &mut adjoints);
        });
    }

    also {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn send<T: Floating, M: Mode, O: Origins<T, M>>(self, tape: Tape<M>, from: Reversal<T, M, 2>, to: O) -> O::Adjoints {
            if self.is_flat() { Elementwise(self.rule).send(tape, from, to) } else { from.through_copies(self, tape, to) }
        }
    }
}
