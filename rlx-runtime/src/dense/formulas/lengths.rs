//! Dot products, Euclidean lengths and directions.

use super::product::{add_multiple, dot};
use super::{formula, times};
use crate::dense::Block;
use crate::scalar::mode::{Mode, carries_tangents};
use crate::scalar::{Guard, Heading, Number};
use crate::tangent::Real;

/// The sum of the products of two tables' numbers.
#[derive(Clone, Copy, Default)]
pub struct Dot;

formula! {
    impl [] 2 for Dot, reads Others;

    forward |_, [a, b], y, _| {
        y[0] = dot(&a, &b);
    }

    reverse |_, [a, b], _, seed, [of_a, of_b]| {
        add_multiple(of_a, seed[0], &b);
        add_multiple(of_b, seed[0], &a);
    }
}

/// The length of one operand, or the distance between two. It has the conventions of `hypot`.
#[derive(Clone, Copy, Default)]
pub struct Length<const SQUARED: bool>;

#[cfg_attr(not(debug_assertions), inline(always))]
fn component<T: Real, M: Mode, const N: usize>(x: &[Block<T, M>; N], position: usize) -> Number<T, M> {
    if N == 1 { x[0][position] } else { x[0][position] - x[N - 1][position] }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn squares<T: Real, M: Mode, const N: usize>(x: &[Block<T, M>; N]) -> Number<T, M> {
    let mut total = Number::NEUTRAL;
    for position in 0..x[0].count() {
        total += component(x, position) * component(x, position);
    }
    total
}

/// Whether the squares of a `length`'s components have kept their digits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_moderate<T: Real>(length: T) -> bool {
    length * length > T::min_positive_value() / T::epsilon() && length * length < T::infinity()
}

/// The length without any square, and with the sides that `hypot` takes at the origin.
#[cold]
fn careful_length<T: Real, M: Mode>(components: impl Iterator<Item = Number<T, M>>) -> Number<T, M> {
    components.fold(Number::literal(0.0), Number::hypot)
}

/// The slopes of a length times `seed`, where the length is not moderate.
#[cold]
fn careful_adjoints<T: Real, M: Mode>(
    components: impl Iterator<Item = Number<T, M>> + Clone,
    seed: Number<T, M>,
) -> impl Iterator<Item = Number<T, M>> {
    let (length, heading) = (careful_length(components.clone()), Heading::of(components.clone()));
    components.map(move |it| seed.scaled(if length == 0.0 { heading.slope(it) } else { it / length }, Guard::Singular))
}

/// The position of a component that makes up nearly all of the `length`, and its slope. As their quotient, the slope
/// would have a derivative that cancels.
#[cfg_attr(not(debug_assertions), inline(always))]
fn dominant<T: Real, M: Mode>(
    components: impl Iterator<Item = Number<T, M>> + Clone,
    length: T,
) -> Option<(usize, Number<T, M>)> {
    let mut numbered = components.enumerate();
    let others = numbered.clone();
    let (position, own) = numbered.find(|(_, it)| it.value.abs() > T::nearest_to_f64(0.99) * length)?;
    let ratios = others.filter(|(other, _)| *other != position).map(|(_, it)| it / own);
    let total = ratios.fold(Number::literal(1.0), |total, ratio| total + ratio * ratio);
    Some((position, Number::constant(own.value.signum()) / total.sqrt()))
}

formula! {
    impl [const SQUARED: bool, const N: usize] N for Length<SQUARED>, reads if SQUARED { Operands } else { Everything };

    forward |_, x, y, _| {
        y[0] = match SQUARED {
            true => squares(&x),
            false if is_moderate(y[0].value) => squares(&x).sqrt(),
            false => careful_length((0..x[0].count()).map(|position| component(&x, position))),
        };
    }

    reverse |_, x, y, seed, mut adjoints| {
        let components = (0..x[0].count()).map(|position| component(&x, position));
        if !SQUARED && !is_moderate(y[0].value) {
            for (position, term) in careful_adjoints(components, seed[0]).enumerate() {
                set(&mut adjoints, position, term);
            }
            return;
        }
        let scale = if SQUARED { seed[0] + seed[0] } else { seed[0].scaled(y[0].recip(), Guard::Singular) };
        for (operand, adjoint) in adjoints.iter_mut().enumerate() {
            for (position, adjoint) in adjoint.iter_mut().enumerate() {
                *adjoint = times(if operand == 0 { scale } else { -scale }, component(&x, position));
            }
        }
        if const { !SQUARED && carries_tangents::<M>() } && let Some((position, slope)) = dominant(components, y[0].value) {
            set(&mut adjoints, position, seed[0].scaled(slope, Guard::Singular));
        }
    }
}

/// Gives a component of the first operand the adjoint `term`, and that of the second its opposite.
#[cfg_attr(not(debug_assertions), inline(always))]
fn set<T: Real, M: Mode>(adjoints: &mut [&mut [Number<T, M>]], position: usize, term: Number<T, M>) {
    for (operand, adjoint) in adjoints.iter_mut().enumerate().filter(|(_, adjoint)| !adjoint.is_empty()) {
        adjoint[position] = if operand == 0 { term } else { -term };
    }
}

/// A table divided by its length. A result of zeros stands for one that has no direction, and is a constant.
#[derive(Clone, Copy, Default)]
pub struct Normalised;

#[cfg_attr(not(debug_assertions), inline(always))]
fn reciprocal_length<T: Real, M: Mode>(x: &[Number<T, M>]) -> Number<T, M> {
    let length = dot(x, x).sqrt();
    (if is_moderate(length.value) { length } else { careful_length(x.iter().copied()) }).recip()
}

formula! {
    impl [] 1 for Normalised, reads Everything;

    forward |_, [x], y, _| {
        if y.iter().any(|y| *y != 0.0) {
            let scale = reciprocal_length(&x);
            y.iter_mut().zip(x.iter()).for_each(|(y, x)| *y = x.scaled(scale, Guard::Singular));
        }
    }

    reverse |_, [x], y, seed, [adjoint]| {
        if y.iter().any(|y| *y != 0.0) {
            let scale = reciprocal_length(&x);
            let each = seed.iter().zip(y.iter()).map(|(seed, y)| seed.scaled(*y, Guard::Singular));
            let along = each.fold(Number::NEUTRAL, |total, term| total + term);
            for ((adjoint, seed), y) in adjoint.iter_mut().zip(&*seed).zip(y.iter()) {
                *adjoint = (*seed - along.scaled(*y, Guard::Singular)).scaled(scale, Guard::Singular);
            }
        }
    }
}
