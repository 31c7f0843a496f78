//! The inverse of a matrix.

use super::formula;
use super::guards::Factors;
use super::product::multiply;
use crate::dense::reads::Output;
use crate::dense::{Block, with_scratch};
use crate::scalar::mode::Mode;
use crate::scalar::{Algebra, Math, Number};
use crate::tangent::Floating;

/// The inverse of a matrix. It reads only the operand's tangents, so that may be a decomposition.
#[derive(Clone, Copy, Default)]
pub struct Inverse;

formula! {
    impl [] 1 for Inverse, reads Output;

    // From `(A + δA) Y = 1` follows `δY = -Y₀ δA Y`, which gains an order with each pass.
    forward |_, [a], y, n| {
        with_scratch(4 * y.len(), #[cfg_attr(not(debug_assertions), inline(always))] |scratch| {
            let [change, start, first, second] = quarters(scratch);
            for at in 0..y.len() {
                (change[at].tangent, start[at].value) = (a[at].tangent, -y[at].value);
            }
            let (change, start) = (Block::new(change, (n, n)), Block { varies: false, ..Block::new(start, (n, n)) });
            for pass in 0..<M::Algebra as Algebra>::ORDER {
                first.fill(Number::NEUTRAL);
                second.fill(Number::NEUTRAL);
                multiply(first, change, Block { varies: pass != 0, ..Block::new(y, (n, n)) }, Factors::Operands);
                first.iter_mut().for_each(|first| first.value = T::zero());
                multiply(second, start, Block::new(first, (n, n)), Factors::Operands);
                y.iter_mut().zip(&*second).for_each(|(y, second)| y.tangent = second.tangent);
            }
        });
    }

    reverse |_, _, y, seed, [adjoint]| {
        seed.iter_mut().for_each(|seed| *seed = -*seed);
        with_scratch(seed.len(), #[cfg_attr(not(debug_assertions), inline(always))] |partial| {
            multiply(partial, y.transposed(), Block::new(seed, y.dims()), Factors::ChangeSecond);
            multiply(adjoint, Block::new(partial, y.dims()), y.transposed(), Factors::ChangeFirst);
        });
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn quarters<X>(all: &mut [X]) -> [&mut [X]; 4] {
    let (front, back) = all.split_at_mut(all.len() / 2);
    let ((a, b), (c, d)) = (front.split_at_mut(front.len() / 2), back.split_at_mut(back.len() / 2));
    [a, b, c, d]
}
