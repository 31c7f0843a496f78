//! Other norms than the Euclidean one, and changes of a table's length.

use alloc::vec::Vec;

use super::guards::singular;
use super::product::{add_multiple, dot};
use super::{Length, Normalised, formula, times};
use crate::dense::reads::{Everything, Operands};
use crate::dense::{Block, Formula};
use crate::scalar::mode::Mode;
use crate::scalar::{Math, Number, Rule, rules};
use crate::tangent::Floating;

/// A formula on the magnitudes of a table's numbers.
#[derive(Clone, Copy, Default)]
pub struct OfMagnitudes<F>(pub F);

fn magnitudes<T: Floating, M: Mode>(x: Block<T, M>) -> Vec<Number<T, M>> {
    x.iter().map(|number| number.abs()).collect()
}

formula! {
    impl [F: Formula<1>] 1 for OfMagnitudes<F>, reads Everything;
    forward |this, [x], y, rows| {
        this.0.forward([Block::new(&magnitudes(x), x.dims())], y, rows);
    }
    reverse |this, [x], y, seed, [adjoint]| {
        let magnitudes = magnitudes(x);
        this.0.reverse([Block::new(&magnitudes, x.dims())], y, seed, [&mut *adjoint]);
        for (at, adjoint) in adjoint.iter_mut().enumerate() {
            *adjoint = rules::abs.pull(0, ([x[at]], magnitudes[at]), *adjoint);
        }
    }
}

/// The root of the sum of these powers, of numbers that are not negative.
#[derive(Clone, Copy)]
pub struct PowerSum(pub i32);

formula! {
    impl [] 1 for PowerSum, reads Everything;
    forward |this, [x], y, rows| {
        let power = this.0;
        // Relative to the result, no power overflows.
        let scale = Number::constant(y[0].value.recip());
        match power {
            2 => Length::default().forward([x], y, rows),
            _ if power == 1 || y[0] == 0.0 => y[0] = x.iter().fold(Number::NEUTRAL, |total, term| total + *term),
            _ => {
                let terms = x.iter().map(|term| Number::apply(rules::powi(power), [*term * scale]));
                y[0] = terms.fold(Number::NEUTRAL, |total, term| total + term).powf(Number::literal(1.0 / f64::from(power))) / scale;
            }
        }
    }
    reverse |this, [x], y, seed, [adjoint]| {
        let power = this.0;
        match power {
            2 => Length::default().reverse([x], y, seed, [adjoint]),
            _ if power == 1 || y[0] == 0.0 => adjoint.fill(seed[0]),
            _ => (0..x.len()).for_each(|at| adjoint[at] = times(seed[0], Number::apply(rules::powi(power - 1), [x[at] / y[0]]))),
        }
    }
}

/// The first operand with the second as its length if this is true, and else as it is.
#[derive(Clone, Copy)]
pub struct Rescaled(pub bool);

formula! {
    impl [] 2 for Rescaled, reads Operands;
    forward |this, [x, length], y, _| {
        let factor = if this.0 { length[0] / dot(&x, &x).sqrt() } else { Number::literal(1.0) };
        y.iter_mut().zip(&*x).for_each(|(y, x)| *y = *x * factor);
    }
    reverse |this, [x, length], _, seed, [of_x, of_length]| {
        if !this.0 {
            return add_multiple(of_x, Number::literal(1.0), seed);
        }
        let scale = dot(&x, &x).sqrt().recip();
        let along = singular(seed.iter().zip(&*x).fold(Number::NEUTRAL, |total, (seed, x)| total + times(*seed, *x)), scale);
        of_length.fill(along);
        for (at, adjoint) in of_x.iter_mut().enumerate() {
            *adjoint = singular(seed[at] - singular(along, x[at] * scale), length[0] * scale);
        }
    }
}

/// A table divided by its length, and then that length. Both are constants where the length is zero.
#[derive(Clone, Copy, Default)]
pub struct DirectionAndLength;

formula! {
    impl [] 1 for DirectionAndLength, reads Everything;
    forward |_, x, y, _| {
        let (direction, length) = y.split_at_mut(x[0].count());
        if length[0] != 0.0 {
            Normalised.forward(x, direction, x[0].rows);
            Length::default().forward(x, length, 1);
        }
    }
    reverse |_, x, y, seed, [adjoint]| {
        let ((direction, length), (of_direction, of_length)) = (y.split_at(x[0].count()), seed.split_at_mut(x[0].count()));
        if length[0] != 0.0 {
            Normalised.reverse(x, Block::new(direction, x[0].dims()), of_direction, [&mut *adjoint]);
            add_multiple(adjoint, of_length[0], direction);
        }
    }
}
