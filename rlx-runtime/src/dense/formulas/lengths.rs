//! Dot products, Euclidean lengths and directions.

use super::product::{add_multiple, dot};
use super::{formula, times};
use crate::dense::Block;
use crate::scalar::mode::Mode;
use crate::scalar::{Guard, Number};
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

/// The length of one operand, or the distance between two. Where that is zero, so is its derivative.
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

formula! {
    impl [const SQUARED: bool, const N: usize] N for Length<SQUARED>, reads if SQUARED { Operands } else { Everything };

    forward |_, x, y, _| {
        y[0] = match SQUARED {
            true => squares(&x),
            false if y[0] == 0.0 => Number::NEUTRAL,
            false => squares(&x).sqrt(),
        };
    }

    reverse |_, x, y, seed, mut adjoints| {
        if !SQUARED && y[0] == 0.0 {
            return;
        }
        let scale = if SQUARED { seed[0] + seed[0] } else { seed[0].scaled(y[0].recip(), Guard::Singular) };
        for (operand, adjoint) in adjoints.iter_mut().enumerate() {
            for (position, adjoint) in adjoint.iter_mut().enumerate() {
                *adjoint = times(if operand == 0 { scale } else { -scale }, component(&x, position));
            }
        }
    }
}

/// A table divided by its length. A result of zeros stands for one that has no direction, and is a constant.
#[derive(Clone, Copy, Default)]
pub struct Normalised;

formula! {
    impl [] 1 for Normalised, reads Everything;

    forward |_, [x], y, _| {
        if y.iter().any(|y| *y != 0.0) {
            let scale = dot(&x, &x).sqrt().recip();
            y.iter_mut().zip(x.iter()).for_each(|(y, x)| *y = x.scaled(scale, Guard::Singular));
        }
    }

    reverse |_, [x], y, seed, [adjoint]| {
        if y.iter().any(|y| *y != 0.0) {
            let scale = dot(&x, &x).sqrt().recip();
            let each = seed.iter().zip(y.iter()).map(|(seed, y)| seed.scaled(*y, Guard::Singular));
            let along = each.fold(Number::NEUTRAL, |total, term| total + term);
            for ((adjoint, seed), y) in adjoint.iter_mut().zip(&*seed).zip(y.iter()) {
                *adjoint = (*seed - along.scaled(*y, Guard::Singular)).scaled(scale, Guard::Singular);
            }
        }
    }
}
