//! Updates in the manner of BLAS, and other bilinear operations on matrices of any size.

use super::guards::Factors;
use super::product::multiply;
use super::{Product, formula, times};
use crate::dense::reads::{Nothing, Operands};
use crate::dense::{Block, with_scratch};
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::tangent::Floating;

/// Gives the `adjoint` of a factor, unless that is empty, what it gets for scaling the `terms`.
fn pull_factor<T: Floating, M: Mode>(adjoint: &mut [Number<T, M>], seed: &[Number<T, M>], terms: &[Number<T, M>]) {
    if let [adjoint] = adjoint {
        *adjoint = seed.iter().zip(terms).fold(Number::NEUTRAL, |total, (seed, term)| total + times(*seed, *term));
    }
}

/// `α x + β y`, of the operands `y`, `α`, `x` and `β`.
#[derive(Clone, Copy, Default)]
pub struct Axpy;

formula! {
    impl [] 4 for Axpy, reads Operands;
    forward |_, [old, alpha, x, beta], y, _| {
        y.iter_mut().enumerate().for_each(|(at, y)| *y = alpha[0] * x[at] + beta[0] * old[at]);
    }
    reverse |_, [old, alpha, x, beta], _, seed, [of_old, of_alpha, of_x, of_beta]| {
        pull_factor(of_alpha, seed, &x);
        pull_factor(of_beta, seed, &old);
        for (adjoint, factor) in [(of_old, beta[0]), (of_x, alpha[0])] {
            adjoint.iter_mut().zip(&*seed).for_each(|(adjoint, seed)| *adjoint = times(*seed, factor));
        }
    }
}

/// `y + α x`, of the operands `y`, `α` and `x`.
#[derive(Clone, Copy, Default)]
pub struct PlusMultiple;

formula! {
    impl [] 3 for PlusMultiple, reads Operands;
    forward |_, [old, alpha, x], y, rows| {
        Axpy.forward([old, alpha, x, Block::new(&[Number::literal(1.0)], (1, 1))], y, rows);
    }
    reverse |_, [old, alpha, x], y, seed, [of_old, of_alpha, of_x]| {
        Axpy.reverse([old, alpha, x, Block::new(&[Number::literal(1.0)], (1, 1))], y, seed, [of_old, of_alpha, of_x, &mut []]);
    }
}

/// `α A B + β C`, of the operands `C`, `α`, `A`, `B` and `β`. `A` may be `TRANSPOSED`, and for an `OUTER` product `B` is.
#[derive(Clone, Copy, Default)]
pub struct Gemm<const TRANSPOSED: bool = false, const OUTER: bool = false>;

impl<const TRANSPOSED: bool, const OUTER: bool> Gemm<TRANSPOSED, OUTER> {
    /// The second factor. A column has its numbers where its transpose has them.
    fn right<T: Floating, M: Mode>(b: Block<T, M>) -> Block<T, M> {
        if OUTER { Block { varies: b.varies, ..Block::new(b.items, (1, b.rows)) } } else { b }
    }
}

formula! {
    impl [const TRANSPOSED: bool, const OUTER: bool] 5 for Gemm<TRANSPOSED, OUTER>, reads Operands;
    forward |_, [old, alpha, a, b, beta], y, rows| {
        with_scratch(y.len(), |product| {
            multiply(product, a.transposed_if(TRANSPOSED), Self::right(b), Factors::ChangeFirst);
            Axpy.forward([old, alpha, Block::new(product, old.dims()), beta], y, rows);
        });
    }
    reverse |_, [old, alpha, a, b, beta], y, seed, [of_old, of_alpha, of_a, of_b, of_beta]| {
        with_scratch(2 * seed.len(), |scratch| {
            let (product, of_product) = scratch.split_at_mut(seed.len());
            if alpha.varies {
                multiply(product, a.transposed_if(TRANSPOSED), Self::right(b), Factors::ChangeFirst);
            }
            Axpy.reverse([old, alpha, Block::new(product, old.dims()), beta], y, seed, [of_old, of_alpha, of_product, of_beta]);
            Product::<TRANSPOSED>.reverse([a, Self::right(b)], y, of_product, [of_a, of_b]);
        });
    }
}

/// The Kronecker product.
#[derive(Clone, Copy, Default)]
pub struct Kronecker;

/// Calls `job` with where each column of `b` starts in the product, the position in `a` of its factor, and its own start.
fn each_column<T: Floating, M: Mode>(a: Block<T, M>, b: Block<T, M>, mut job: impl FnMut(usize, usize, usize)) {
    for col in 0..a.cols * b.cols {
        (0..a.rows)
            .for_each(|row| job((row + col * a.rows) * b.rows, row + col / b.cols * a.rows, col % b.cols * b.rows));
    }
}

formula! {
    impl [] 2 for Kronecker, reads Operands;
    forward |_, [a, b], y, _| {
        each_column(a, b, |start, factor, column| (0..b.rows).for_each(|at| y[start + at] = a[factor] * b[column + at]));
    }
    reverse |_, [a, b], _, seed, [of_a, of_b]| {
        each_column(a, b, |start, factor, column| {
            for (at, seed) in seed[start..][..b.rows].iter().enumerate() {
                of_a.get_mut(factor).into_iter().for_each(|adjoint| *adjoint += times(*seed, b[column + at]));
                of_b.get_mut(column + at).into_iter().for_each(|adjoint| *adjoint += times(*seed, a[factor]));
            }
        });
    }
}

/// The mean of a matrix and its transpose.
#[derive(Clone, Copy, Default)]
pub struct SymmetricPart;

fn symmetrise<T: Floating, M: Mode>(from: &[Number<T, M>], to: &mut [Number<T, M>], n: usize) {
    to.iter_mut().enumerate().for_each(|(at, to)| *to = (from[at] + from[at / n + at % n * n]) * 0.5);
}

formula! {
    impl [] 1 for SymmetricPart, reads Nothing;
    forward |_, [a], y, rows| {
        symmetrise(&a, y, rows);
    }
    reverse |_, [a], _, seed, [adjoint]| {
        symmetrise(seed, adjoint, a.rows);
    }
}
