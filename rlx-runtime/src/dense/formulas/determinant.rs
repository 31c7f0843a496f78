//! Inverses and determinants.

use super::product::add_multiple;
use super::{formula, multiply};
use crate::dense::{Block, with_scratch};
use crate::scalar::mode::{Mode, order};
use crate::scalar::{Algebra, Number};
use crate::tangent::Real;

/// The inverse of a matrix. It reads only the operand's tangents, so that may be a decomposition.
#[derive(Clone, Copy, Default)]
pub struct Inverse;

formula! {
    impl [] 1 for Inverse, reads Result;

    // From `(A + δA) Y = 1` follows `δY = -Y₀ δA Y`, which gains an order with each pass.
    forward |_, [a], y, n| {
        with_scratch(4 * y.len(), |scratch| {
            let [change, start, first, second] = quarters(scratch);
            for at in 0..y.len() {
                (change[at].tangent, start[at].value) = (a[at].tangent, -y[at].value);
            }
            let (change, start) = (Block::new(change, (n, n)), Block { varies: false, ..Block::new(start, (n, n)) });
            for pass in 0..<M::Algebra as Algebra>::ORDER {
                first.fill(Number::NEUTRAL);
                second.fill(Number::NEUTRAL);
                multiply::<false, T, M>(first, change, Block { varies: pass != 0, ..Block::new(y, (n, n)) });
                multiply::<false, T, M>(second, start, Block::new(first, (n, n)));
                y.iter_mut().zip(&*second).for_each(|(y, second)| y.tangent = second.tangent);
            }
        });
    }

    reverse |_, _, y, seed, [adjoint]| {
        seed.iter_mut().for_each(|seed| *seed = -*seed);
        with_scratch(seed.len(), |partial| {
            multiply::<true, T, M>(partial, y.transposed(), Block::new(seed, y.dims()));
            multiply::<true, T, M>(adjoint, Block::new(partial, y.dims()), y.transposed());
        });
    }
}

fn quarters<X>(all: &mut [X]) -> [&mut [X]; 4] {
    let (front, back) = all.split_at_mut(all.len() / 2);
    let ((a, b), (c, d)) = (front.split_at_mut(front.len() / 2), back.split_at_mut(back.len() / 2));
    [a, b, c, d]
}

/// The determinant. Its derivatives are right for a singular matrix too.
#[derive(Clone, Copy, Default)]
pub struct Determinant;

formula! {
    impl [] 1 for Determinant, reads Operands;

    forward |_, [a], y, _| {
        y[0] = determinant(a.rows, &|row, col| a.at(row, col), order::<M>());
    }

    reverse |_, [a], _, seed, [adjoint]| {
        let n = a.rows;
        if n > 3 && scaled_inverse(a, seed[0], adjoint) {
            return;
        }
        for col in 0..n {
            for row in 0..n {
                let cofactor = cofactor(n, &|row, col| a.at(row, col), (row, col), order::<M>() - 1);
                adjoint[row + col * n] = super::times(seed[0], cofactor);
            }
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn cofactor<T: Real, M: Mode>(
    n: usize,
    entry: &impl Fn(usize, usize) -> Number<T, M>,
    (row, col): (usize, usize),
    order: usize,
) -> Number<T, M> {
    let minor = determinant(n - 1, &|i, j| entry(i + usize::from(i >= row), j + usize::from(j >= col)), order);
    if (row + col) % 2 == 0 { minor } else { -minor }
}

/// It is right up to derivatives of this `order`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn determinant<T: Real, M: Mode>(n: usize, a: &impl Fn(usize, usize) -> Number<T, M>, order: usize) -> Number<T, M> {
    let minor = |i, j| a(i, 1) * a(j, 2) - a(j, 1) * a(i, 2);
    match n {
        0 => Number::literal(1.0),
        1 => a(0, 0),
        2 => a(0, 0) * a(1, 1) - a(1, 0) * a(0, 1),
        3 => a(0, 0) * minor(1, 2) - a(1, 0) * minor(0, 2) + a(2, 0) * minor(0, 1),
        _ => by_elimination(n, a, order),
    }
}

fn by_elimination<T: Real, M: Mode>(n: usize, a: &dyn Fn(usize, usize) -> Number<T, M>, order: usize) -> Number<T, M> {
    with_scratch(n * n, |work| {
        work.iter_mut().enumerate().for_each(|(at, entry)| *entry = a(at % n, at / n));
        let (done, product) = eliminate(work, n, n);
        let (left, rest) = (n - done, |row: usize, col: usize| work[done + row + (done + col) * n]);
        // The first row of the rest has no value. So expanding along it uses up one order.
        let expansion = (0..left).filter(|_| order != 0).map(|col| {
            let minor = |i: usize, j: usize| rest(i + 1, j + usize::from(j >= col));
            rest(0, col) * by_elimination(left - 1, &minor, order - 1) * if col % 2 == 0 { 1.0 } else { -1.0 }
        });
        if left == 0 { product } else { product * expansion.fold(Number::NEUTRAL, |total, term| total + term) }
    })
}

/// Turns the top `n` rows of `n` columns of `height` into the identity, by operations on columns, until a row has no
/// pivot. Returns how many rows are done, and the signed product of their pivots.
fn eliminate<T: Real, M: Mode>(work: &mut [Number<T, M>], n: usize, height: usize) -> (usize, Number<T, M>) {
    let mut product = Number::literal(1.0);
    for row in 0..n {
        let size = |col: usize| work[row + col * height].value.abs();
        let best = (row..n).fold(row, |best, col| if size(col) > size(best) { col } else { best });
        let pivot = work[row + best * height];
        if pivot == 0.0 {
            return (row, product);
        }
        product = product * if best == row { pivot } else { -pivot };
        (0..height).for_each(|at| work.swap(at + row * height, at + best * height));
        let ((before, rest), scale) = (work.split_at_mut(row * height), pivot.recip());
        let (own, after) = rest.split_at_mut(height);
        own.iter_mut().for_each(|entry| *entry = *entry * scale);
        // A determinant needs only the triangle.
        let before = before.chunks_exact_mut(height).filter(|_| height != n);
        for other in before.chain(after.chunks_exact_mut(height)) {
            let factor = -other[row];
            add_multiple(&mut other[row..], factor, &own[row..]);
        }
    }
    (n, product)
}

/// Writes the cofactors times `seed`, from the inverse. Returns false if there is none.
fn scaled_inverse<T: Real, M: Mode>(a: Block<T, M>, seed: Number<T, M>, adjoint: &mut [Number<T, M>]) -> bool {
    let n = a.rows;
    with_scratch(2 * n * n, |work| {
        for (col, column) in work.chunks_exact_mut(2 * n).enumerate() {
            column[..n].copy_from_slice(&a[col * n..][..n]);
            column[n + col] = Number::literal(1.0);
        }
        let (done, determinant) = eliminate(work, n, 2 * n);
        let scale = super::times(seed, determinant);
        for (at, adjoint) in adjoint.iter_mut().enumerate().filter(|_| done == n) {
            *adjoint = super::times(scale, work[n + at / n + at % n * 2 * n]);
        }
        done == n
    })
}
