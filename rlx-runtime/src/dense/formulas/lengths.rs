//! Dot products, Euclidean lengths and directions.

use core::marker::PhantomData;

use super::guards::{by_constant, has_nan, singular, tangents_need_guard, unguarded};
use super::product::{add_multiple, dot, dot_of, sum_of_products};
use super::{formula, times};
use crate::dense::Block;
use crate::dense::reads::{Each, Everything, Others};
use crate::flag::{Flag, No, Not, Yes};
use crate::scalar::mode::{Mode, carries_tangents, has_plain_tangents, order};
use crate::scalar::{Heading, Math, Number};
use crate::tangent::Floating;

/// The sum of the products of two tables' numbers.
#[derive(Clone, Copy, Default)]
pub struct Dot;

formula! {
    impl [] 2 for Dot, reads Others;

    forward |_, [a, b], y, _| {
        y[0] = dot_of(&a, &b, (a.varies, b.varies));
    }

    reverse |_, [a, b], _, seed, [of_a, of_b]| {
        add_multiple(of_a, seed[0], &b);
        add_multiple(of_b, seed[0], &a);
    }
}

/// The length of one operand, or the distance between two. It has the conventions of `hypot`.
#[derive(Clone, Copy)]
pub struct Norm<Squared>(PhantomData<Squared>);

/// The length itself.
pub type Length = Norm<No>;
/// Its square.
pub type SquaredLength = Norm<Yes>;

impl<Squared> Default for Norm<Squared> {
    #[inline(always)]
    fn default() -> Self {
        Self(PhantomData)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn component<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N], position: usize) -> Number<T, M> {
    if N == 1 { x[0][position] } else { x[0][position] - x[N - 1][position] }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn squares<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N]) -> Number<T, M> {
    let mut total = Number::NEUTRAL;
    for position in 0..x[0].count() {
        total += unguarded(component(x, position), component(x, position));
    }
    if tangents_need_guard(&[total]) {
        total = Number::NEUTRAL;
        for position in 0..x[0].count() {
            total += component(x, position) * component(x, position);
        }
    }
    total
}

/// Whether the squares of a `length`'s components have kept their digits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_moderate<T: Floating>(length: T) -> bool {
    length > least_moderate() && length < T::max_value().sqrt()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn least_moderate<T: Floating>() -> T {
    (T::min_positive_value() / T::epsilon()).sqrt()
}

/// The length without any square, and with the sides that `hypot` takes at the origin.
#[cfg_attr(not(debug_assertions), inline(always))]
fn careful_length<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N]) -> Number<T, M> {
    let mut length = Number::literal(0.0);
    for position in 0..x[0].count() {
        length = length.hypot(component(x, position));
    }
    length
}

/// The reverse of a length that is not moderate.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_carefully<T: Floating, M: Mode, const N: usize>(
    x: &[Block<T, M>; N],
    seed: Number<T, M>,
    adjoints: &mut [&mut [Number<T, M>]],
) {
    let (length, blocks) = (careful_length(x), *x);
    let heading = Heading::of((0..x[0].count()).map(move |position| component(&blocks, position)));
    for position in 0..x[0].count() {
        let own = component(x, position);
        let slope = if length == 0.0 { heading.slope(own) } else { own / length };
        set(adjoints, position, singular(seed, slope));
    }
}

/// So many components can be taken in pairs.
const FEW: usize = 4;

/// The reverse of the `length` of a few numbers with first-order tangents, if that is moderate and needs no guard.
///
/// The change of the direction is a sum over pairs of components, which does not cancel along an axis.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_short<T: Floating, M: Mode, const N: usize>(
    x: &[Block<T, M>; N],
    length: T,
    seed: Number<T, M>,
) -> Option<[Number<T, M>; FEW]> {
    let (count, scale) = (x[0].count(), length.recip());
    let (mut directions, mut slopes) = ([Number::NEUTRAL; FEW], [Number::NEUTRAL; FEW]);
    for (at, direction) in directions.iter_mut().enumerate().take(count) {
        *direction = by_constant(component(x, at), Number::constant(scale));
    }
    for at in 0..count {
        for other in 0..at {
            let (a, b) = (directions[at], directions[other]);
            let turn = by_constant(a, b) + by_constant(b, -a);
            slopes[at] += by_constant(turn, b);
            slopes[other] += by_constant(turn, -a);
        }
    }
    let mut total = Number::NEUTRAL;
    for at in 0..count {
        slopes[at] = unguarded(seed, Number { value: directions[at].value, ..slopes[at] });
        total += slopes[at];
    }
    (is_moderate(length) && !has_nan(&[total], true)).then_some(slopes)
}

/// The slope for the component at `dominant`, which makes up nearly all of the length. As their quotient, it would have
/// a derivative that cancels.
#[cfg_attr(not(debug_assertions), inline(always))]
fn dominant_slope<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N], dominant: usize) -> Number<T, M> {
    let (own, mut total) = (component(x, dominant), Number::literal(1.0));
    for position in 0..x[0].count() {
        if position != dominant {
            let ratio = component(x, position) / own;
            total += ratio * ratio;
        }
    }
    Number::constant(own.value.signum()) / total.sqrt()
}

/// A `length` with its tangents, in any algebra.
#[cfg_attr(not(debug_assertions), inline(always))]
fn any_length<T: Floating, M: Mode, const N: usize>(x: &[Block<T, M>; N], length: T) -> Number<T, M> {
    if is_moderate(length) { squares(x).sqrt() } else { careful_length(x) }
}

/// The reverse of a `length`, or of its square, in any algebra.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_any<Squared: Flag, T: Floating, M: Mode, const N: usize>(
    x: &[Block<T, M>; N],
    length: Number<T, M>,
    seed: Number<T, M>,
    adjoints: &mut [&mut [Number<T, M>]],
) {
    // A length that has overflowed leaves no ordinary scale.
    let scale = if Squared::ON { seed + seed } else { by_constant(seed, length.recip()) };
    if scale.is_ordinary() && (Squared::ON || length.value > least_moderate()) {
        for position in 0..x[0].count() {
            set(adjoints, position, unguarded(scale, component(x, position)));
        }
        return;
    }
    if !Squared::ON && !is_moderate(length.value) {
        return pull_carefully(x, seed, adjoints);
    }
    let scale = if Squared::ON { scale } else { singular(seed, length.recip()) };
    for position in 0..x[0].count() {
        let own = component(x, position);
        let is_dominant = const { !Squared::ON && carries_tangents::<M>() }
            && own.value.abs() > length.value * T::nearest_to_f64(0.99);
        set(
            adjoints,
            position,
            if is_dominant { singular(seed, dominant_slope(x, position)) } else { times(scale, own) },
        );
    }
}

/// Runs `job` on a copy of a few components, which lets the caller keep its own in registers.
#[cfg_attr(not(debug_assertions), inline(always))]
fn seldom<T: Floating, M: Mode, R, const N: usize>(
    x: &[Block<T, M>; N],
    job: impl FnOnce(&[Block<T, M>; 1]) -> R,
) -> R {
    #[cold]
    #[inline(never)]
    fn run<T: Floating, M: Mode, R>(
        copy: [Number<T, M>; FEW],
        count: usize,
        job: impl FnOnce(&[Block<T, M>; 1]) -> R,
    ) -> R {
        job(&[Block::new(&copy[..count], (count, 1))])
    }
    let mut copy = [Number::NEUTRAL; FEW];
    for (at, number) in copy.iter_mut().enumerate().take(x[0].count()) {
        *number = component(x, at);
    }
    run(copy, x[0].count(), job)
}

formula! {
    impl [Squared: Flag, const N: usize] N for Norm<Squared>, reads Each<Yes, No, Not<Squared>>;

    forward |_, x, y, _| {
        let length = y[0].value;
        if const { !Squared::ON && has_plain_tangents::<M>() } {
            let mut along = Number::NEUTRAL;
            for position in 0..x[0].count() {
                along += by_constant(component(&x, position), component(&x, position));
            }
            along = by_constant(along, Number::constant(length.recip()));
            if is_moderate(length) && !has_nan(&[along], false) {
                return y[0].tangent = along.tangent;
            } else if x[0].count() <= FEW {
                return y[0] = seldom(&x, move |x| any_length(x, length));
            }
            core::hint::cold_path();
        }
        y[0] = if Squared::ON { squares(&x) } else { any_length(&x, length) };
    }

    reverse |_, x, y, seed, mut adjoints| {
        let (length, seed) = (if Squared::ON { Number::NEUTRAL } else { y[0] }, seed[0]);
        if const { !Squared::ON && has_plain_tangents::<M>() } && x[0].count() <= FEW {
            let terms = match pull_short(&x, length.value, seed) {
                Some(terms) => terms,
                None => seldom(&x, move |x| {
                    let mut terms = [Number::NEUTRAL; FEW];
                    pull_any::<No, T, M, 1>(x, length, seed, &mut [&mut terms]);
                    terms
                }),
            };
            for (at, term) in terms.iter().enumerate().take(x[0].count()) {
                set(&mut adjoints, at, *term);
            }
            return;
        }
        pull_any::<Squared, T, M, N>(&x, length, seed, &mut adjoints);
    }
}

/// Gives a component of the first operand the adjoint `term`, and that of the second its opposite.
#[cfg_attr(not(debug_assertions), inline(always))]
fn set<T: Floating, M: Mode>(adjoints: &mut [&mut [Number<T, M>]], position: usize, term: Number<T, M>) {
    for (operand, adjoint) in adjoints.iter_mut().enumerate() {
        if !adjoint.is_empty() {
            adjoint[position] = if operand == 0 { term } else { -term };
        }
    }
}

/// A table divided by its length. A result of zeros stands for one that has no direction, and is a constant.
#[derive(Clone, Copy, Default)]
pub struct Normalised;

#[cfg_attr(not(debug_assertions), inline(always))]
fn reciprocal_length<T: Floating, M: Mode>(x: Block<T, M>) -> Number<T, M> {
    let length = dot(&x, &x).sqrt();
    (if is_moderate(length.value) { length } else { careful_length(&[x]) }).recip()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn has_direction<T: Floating, M: Mode>(y: &[Number<T, M>]) -> bool {
    let mut has_direction = false;
    for y in y {
        has_direction |= *y != 0.0;
    }
    has_direction
}

/// For a first derivative that needs no guard: how far a `change` goes along the direction `y` of `x`, and one over the
/// length. The Jacobian is symmetric, so this serves tangents and adjoints.
#[cfg_attr(not(debug_assertions), inline(always))]
fn plain_projection<T: Floating, M: Mode>(
    x: &[Number<T, M>],
    y: &[Number<T, M>],
    change: &[Number<T, M>],
) -> Option<[Number<T, M>; 2]> {
    if const { order::<M>() > 1 } {
        return None;
    }
    let (length, along) = (sum_of_products(x, x, by_constant).value.sqrt(), sum_of_products(change, y, by_constant));
    if is_moderate(length) & along.is_finite() {
        return Some([along, Number::constant(length.recip())]);
    }
    core::hint::cold_path();
    None
}

formula! {
    impl [] 1 for Normalised, reads Everything;

    forward |_, [x], y, _| {
        if !has_direction(y) {
            return;
        }
        if let Some([along, scale]) = plain_projection(&x, y, &x) {
            for at in 0..y.len() {
                y[at] = by_constant(x[at] - by_constant(along, y[at]), scale);
            }
            return;
        }
        let scale = reciprocal_length(x);
        for at in 0..y.len() {
            y[at] = singular(x[at], scale);
        }
    }

    reverse |_, [x], y, seed, [adjoint]| {
        if !has_direction(&y) {
            return;
        }
        if let Some([along, scale]) = plain_projection(&x, &y, seed) {
            for at in 0..adjoint.len() {
                adjoint[at] = by_constant(seed[at] - by_constant(along, y[at]), scale);
            }
            return;
        }
        let (scale, mut along) = (reciprocal_length(x), Number::NEUTRAL);
        for at in 0..seed.len() {
            along += singular(seed[at], y[at]);
        }
        for at in 0..adjoint.len() {
            adjoint[at] = singular(seed[at] - singular(along, y[at]), scale);
        }
    }
}
