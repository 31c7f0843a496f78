//! Linear systems.
//!
//! The shadow of a decomposition is that of the matrix which was decomposed. So its block has the values of the factors
//! and the tangents of that matrix, and a gradient costs one more solve with the same factors.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Mul;

use super::guards::{Factors, Multiplies, need_guard, unguarded};
use super::product::{add_products, multiply, sum_of_products};
use super::{Determinant, formula, times};
use crate::dense::reads::{Everything, Operands, Output};
use crate::dense::{Block, with_scratch};
use crate::scalar::mode::{Mode, carries_tangents};
use crate::scalar::{Algebra, Math, Number};
use crate::tangent::Floating;

/// A matrix in a form that is easy to solve with.
pub trait System: Copy + Default + 'static {
    /// Whether the matrix has an entry here.
    fn holds(_row: usize, _col: usize) -> bool {
        true
    }

    /// Solves for one right side, in place. `order` lists the rows as they were pivoted, if they were.
    fn solve<T: Floating, M: Mode>(
        factors: Block<T, M>,
        order: &[Number<T, M>],
        x: &mut [Number<T, M>],
        transposed: bool,
    );
}

/// Solves with the lower or the upper triangle of `a`, or with that one's transpose. A `unit` one has ones on its diagonal.
#[cfg_attr(not(debug_assertions), inline(always))]
fn substitute<T: Floating, M: Mode>(a: Block<T, M>, x: &mut [Number<T, M>], lower: bool, transposed: bool, unit: bool) {
    // A short system has too few products to pay for the copy.
    if x.len() > 8 {
        let side = x.to_vec();
        substitute_with(a, x, [lower, transposed, unit], unguarded);
        if !need_guard(x) {
            return;
        }
        x.copy_from_slice(&side);
    }
    substitute_with(a, x, [lower, transposed, unit], times);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn substitute_with<T: Floating, M: Mode>(
    a: Block<T, M>,
    x: &mut [Number<T, M>],
    [lower, transposed, unit]: [bool; 3],
    product: impl Multiplies<T, M>,
) {
    let n = a.rows;
    for step in 0..n {
        let at = if lower != transposed { step } else { n - 1 - step };
        let (column, others) = (&a[at * n..][..n], if lower { at + 1..n } else { 0..at });
        if transposed {
            x[at] = x[at] - sum_of_products(&x[others.clone()], &column[others.clone()], product);
        }
        if !unit {
            x[at] = x[at] / column[at];
        }
        if !transposed {
            let factor = -x[at];
            add_products(&mut x[others.clone()], factor, &column[others], product);
        }
    }
}

/// A triangle of a matrix, whose other entries are not read.
#[derive(Clone, Copy, Default)]
pub struct Triangle<const LOWER: bool>;

impl<const LOWER: bool> System for Triangle<LOWER> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn holds(row: usize, col: usize) -> bool {
        if LOWER { row >= col } else { row <= col }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve<T: Floating, M: Mode>(factors: Block<T, M>, _: &[Number<T, M>], x: &mut [Number<T, M>], transposed: bool) {
        substitute(factors, x, LOWER, transposed, false);
    }
}

/// `A = L Lᵀ`.
#[derive(Clone, Copy, Default)]
pub struct Cholesky;

impl System for Cholesky {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve<T: Floating, M: Mode>(factors: Block<T, M>, _: &[Number<T, M>], x: &mut [Number<T, M>], _: bool) {
        substitute(factors, x, true, false, false);
        substitute(factors, x, true, true, false);
    }
}

/// `P A = L U`, with both triangles in one matrix.
#[derive(Clone, Copy, Default)]
pub struct Lu;

fn row<T: Floating, M: Mode>(order: &[Number<T, M>], position: usize) -> usize {
    crate::scalar::cast::<T, f64>(order[position].value) as usize
}

impl System for Lu {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve<T: Floating, M: Mode>(
        factors: Block<T, M>,
        order: &[Number<T, M>],
        x: &mut [Number<T, M>],
        transposed: bool,
    ) {
        with_scratch(x.len(), |pivoted| {
            (0..x.len()).for_each(|at| pivoted[at] = x[if transposed { at } else { row(order, at) }]);
            substitute(factors, pivoted, !transposed, transposed, !transposed);
            substitute(factors, pivoted, transposed, transposed, transposed);
            (0..x.len()).for_each(|at| x[if transposed { row(order, at) } else { at }] = pivoted[at]);
        });
    }
}

/// `A⁻¹ B`, or `A⁻ᵀ B`. The operands are `A`, `B`, and the order of `A`'s rows if it has one.
#[derive(Clone, Copy, Default)]
pub struct Solution<S, const TRANSPOSED: bool = false>(PhantomData<S>);

/// Makes `x`, which holds the right sides, the solution. If its values are `known`, it gets only its tangents.
#[cfg_attr(not(debug_assertions), inline(always))]
fn solve<S: System, T: Floating, M: Mode>(
    (a, order): (Block<T, M>, &[Number<T, M>]),
    x: &mut [Number<T, M>],
    known: Option<&[Number<T, M>]>,
    transposed: bool,
) {
    let n = a.rows.max(1);
    if const { !carries_tangents::<M>() } {
        for x in x.chunks_exact_mut(n) {
            S::solve(a, order, x, transposed);
        }
        return;
    }
    // `A x = b - δA x` gains an order with each pass.
    let (sides, mut factors, mut change) = (x.to_vec(), a.to_vec(), a.to_vec());
    for (at, (factor, change)) in factors.iter_mut().zip(&mut change).enumerate() {
        *change = if S::holds(at % n, at / n) { -Number { value: T::zero(), ..*factor } } else { Number::NEUTRAL };
        *factor = Number::constant(factor.value);
    }
    let (factors, change) = (Block::new(&factors, a.dims()), Block::new(&change, a.dims()).transposed_if(transposed));
    let solve_all =
        |x: &mut [Number<T, M>]| x.chunks_exact_mut(n).for_each(|x| S::solve(factors, order, x, transposed));
    match known.filter(|_| a.varies) {
        Some(values) => x.copy_from_slice(values),
        None => solve_all(x),
    }
    for _ in (0..<M::Algebra as Algebra>::ORDER).filter(|_| a.varies) {
        let mut better = alloc::vec![Number::NEUTRAL; x.len()];
        multiply(&mut better, change, Block::new(x, (a.rows, x.len() / n)), Factors::Operands);
        better.iter_mut().zip(&sides).for_each(|(better, side)| *better += *side);
        solve_all(&mut better);
        x.copy_from_slice(&better);
    }
}

/// The matrix that a system with `n` equations really has, if that is not `a`. nalgebra does not compare the sizes: it
/// reads the square on the left of `a`, and leaves any further rows of the right side as they are.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fitted<T: Floating, M: Mode>(a: Block<T, M>, n: usize) -> Option<Vec<Number<T, M>>> {
    let entry = |row: usize, col: usize| match row.max(col) < a.rows.min(a.cols) {
        true => a.at(row, col),
        false => Number::literal(if row == col { 1.0 } else { 0.0 }),
    };
    (a.dims() != (n, n)).then(|| (0..n * n).map(|at| entry(at % n, at / n)).collect())
}

formula! {
    impl [S: System, const TRANSPOSED: bool, const N: usize] N for Solution<S, TRANSPOSED>, reads Everything;

    forward |_, x, y, n| {
        let fitted = fitted(x[0], n);
        let a = Block { varies: x[0].varies, ..Block::new(fitted.as_deref().unwrap_or(&x[0]), (n, n)) };
        with_scratch(y.len(), |solution| {
            solution.copy_from_slice(&x[1]);
            solve::<S, T, M>((a, &x[N - 1]), solution, Some(y), TRANSPOSED);
            y.copy_from_slice(solution);
        });
    }

    reverse |_, x, y, seed, adjoints| {
        let (n, fitted) = (y.rows, fitted(x[0], y.rows));
        let a = Block { varies: x[0].varies, ..Block::new(fitted.as_deref().unwrap_or(&x[0]), (n, n)) };
        solve::<S, T, M>((a, &x[N - 1]), seed, None, !TRANSPOSED);
        adjoints[1].iter_mut().zip(&*seed).for_each(|(adjoint, seed)| *adjoint = *seed);
        if !a.varies {
            return;
        }
        seed.iter_mut().for_each(|seed| *seed = -*seed);
        let mut of_fitted = fitted.map(|_| alloc::vec![Number::NEUTRAL; n * n]);
        let (of_a, seed) = (of_fitted.as_deref_mut().unwrap_or(adjoints[0]), Block::new(seed, y.dims()));
        let (left, right, factors) = if TRANSPOSED { (y, seed, Factors::ChangeSecond) } else { (seed, y, Factors::ChangeFirst) };
        multiply(of_a, left, right.transposed(), factors);
        for (col, column) in of_a.chunks_exact_mut(n.max(1)).enumerate() {
            (0..n).filter(|&row| !S::holds(row, col)).for_each(|row| column[row] = Number::NEUTRAL);
        }
        if let Some(of_fitted) = of_fitted {
            let read = x[0].rows.min(x[0].cols).min(n);
            (0..read).for_each(|col| adjoints[0][col * x[0].rows..][..read].copy_from_slice(&of_fitted[col * n..][..read]));
        }
    }
}

/// The determinant of a matrix that has an [`Lu`] decomposition.
#[derive(Clone, Copy, Default)]
pub struct LuDeterminant;

/// Lends `job` the matrix itself.
fn recomposed<T: Floating, M: Mode>([a, order]: [Block<T, M>; 2], job: impl FnOnce(Block<T, M>)) {
    let (n, mut whole) = (a.rows, a.to_vec());
    for (at, col) in (0..n).flat_map(|col| (0..n).map(move |at| (at, col))) {
        let lower = |inner| if inner == at { T::one() } else { a.at(at, inner).value };
        let terms = (0..=at.min(col)).map(|inner| lower(inner) * a.at(inner, col).value);
        whole[row(&order, at) + col * n].value = terms.fold(T::zero(), |total, term| total + term);
    }
    job(Block::new(&whole, a.dims()));
}

formula! {
    impl [] 2 for LuDeterminant, reads Operands;

    forward |_, x, y, rows| {
        recomposed(x, |a| Determinant.forward([a], y, rows));
    }

    reverse |_, x, y, seed, [adjoint, _]| {
        recomposed(x, |a| Determinant.reverse([a], y, seed, [adjoint]));
    }
}

/// Gives `factor` the values and the tangents of `L`, from a [`Cholesky`] decomposition's block.
fn cholesky_factor<T: Floating, M: Mode>(a: Block<T, M>, factor: &mut [Number<T, M>]) {
    let n = a.rows;
    factor.fill(Number::NEUTRAL);
    for col in 0..n {
        let (done, column) = factor.split_at_mut(col * n);
        let column = &mut column[col..n];
        column.copy_from_slice(&a[col * n..][col..n]);
        if const { carries_tangents::<M>() } {
            done.chunks_exact(n).for_each(|earlier| add_products(column, -earlier[col], &earlier[col..], Number::mul));
            // The recurrence needs the values of the matrix, which the factors give back.
            let root = a.at(col, col).value;
            column.iter_mut().zip(col..).for_each(|(entry, row)| entry.value = a.at(row, col).value * root);
            let root = column[0].sqrt();
            column.iter_mut().for_each(|entry| *entry = *entry / root);
        }
    }
}

/// The lower triangle `L` of a [`Cholesky`] decomposition.
#[derive(Clone, Copy, Default)]
pub struct CholeskyFactor;

formula! {
    impl [] 1 for CholeskyFactor, reads Output;

    forward |_, [a], y, _| {
        cholesky_factor(a, y);
    }

    // `Ā = L⁻ᵀ Φ(Lᵀ L̄) L⁻¹`, made symmetric, where `Φ` keeps the lower triangle and half the diagonal.
    reverse |_, _, l, seed, [adjoint]| {
        let n = l.rows.max(1);
        seed.iter_mut().enumerate().filter(|(at, _)| at % n < at / n).for_each(|(_, seed)| *seed = Number::NEUTRAL);
        multiply(adjoint, l.transposed(), Block::new(seed, l.dims()), Factors::ChangeSecond);
        for (at, seed) in seed.iter_mut().enumerate() {
            *seed = adjoint[(at % n).max(at / n) + (at % n).min(at / n) * n] * 0.5;
        }
        for column in seed.chunks_exact_mut(n) {
            substitute(l, column, true, true, false);
        }
        adjoint.iter_mut().enumerate().for_each(|(at, adjoint)| *adjoint = seed[at / n + at % n * n]);
        for column in adjoint.chunks_exact_mut(n) {
            substitute(l, column, true, true, false);
        }
    }
}

/// The determinant of a matrix that has a [`Cholesky`] decomposition, or its logarithm.
#[derive(Clone, Copy, Default)]
pub struct CholeskyDeterminant<const LN: bool>;

/// Combines the diagonal of `L`, from a [`Cholesky`] decomposition's block.
fn fold_roots<T: Floating, M: Mode>(
    a: Block<T, M>,
    start: f64,
    combine: impl Fn(Number<T, M>, &Number<T, M>) -> Number<T, M>,
) -> Number<T, M> {
    let fold = |factor: &[Number<T, M>]| factor.iter().step_by(a.rows + 1).fold(Number::literal(start), &combine);
    if const { !carries_tangents::<M>() } {
        return fold(&a);
    }
    with_scratch(a.count(), |factor| {
        cholesky_factor(a, factor);
        fold(factor)
    })
}

formula! {
    impl [const LN: bool] 1 for CholeskyDeterminant<LN>, reads Operands;

    forward |_, [a], y, _| {
        y[0] = if LN {
            fold_roots(a, 0.0, |total, root| total + root.ln()) * 2.0
        } else {
            let root = fold_roots(a, 1.0, |product, root| product * *root);
            root * root
        };
    }

    // The determinant may be out of range where the cofactors are not, so the inverse gets one root of it at a time.
    reverse |_, [a], _, seed, [adjoint]| {
        let root = if LN { Number::literal(1.0) } else { fold_roots(a, 1.0, |product, root| product * *root) };
        adjoint.iter_mut().step_by(a.rows + 1).for_each(|entry| *entry = root);
        solve::<Cholesky, T, M>((a, &[]), adjoint, None, false);
        adjoint.iter_mut().for_each(|entry| *entry = times(seed[0], *entry * root));
    }
}
