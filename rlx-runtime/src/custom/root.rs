//! The implicit function theorem.
//!
//! With `J` the residual's Jacobian at the root, each step `x -= J⁻¹ r(x, p)` makes one more order of the derivatives
//! right. So the rule differentiates as many steps as the mode has orders, and leaves the values as they are.

use alloc::vec::Vec;

use super::modes::housed;
use crate::call::{Back, Callback, Input, Invoke, Invoked, Off, Postponed, Role, Site, Swept, site};
use crate::flag::{Flag, No, Yes};
use crate::library::declare::{by_name, twin};
use crate::memory::{Deferred, Tape};
use crate::scalar::mode::{Mode, carries_tangents, order};
use crate::scalar::{Number, Perturbation};
use crate::shadow::{Leaf, Link, Opaque, Ptr, Shadow, cell};
use crate::tangent::{Differentiable, Entries, ShadowOf};

/// Returns `root`, with the derivatives that follow from `residual(root, parameters) = 0`.
///
/// A solver's own derivative is slow at best, and that of bisection is zero. So find the root by any means, and pass it
/// through this. Whatever derivative it came with is dropped.
///
/// The root is a number, or anything with as many numbers as the residual has. The residual must get all that depends on
/// an input through `parameters`, which are typically a tuple or a reference. The derivatives are infinite or NaN where
/// its Jacobian is singular.
#[inline]
pub fn implicit_root<X, P, Y, R: Fn(X, P) -> Y>(root: X, parameters: P, residual: R) -> X {
    let _ = (parameters, residual);
    root
}

twin!(implicit_root);
by_name!(implicit_root);

/// One run of the residual.
struct Step<X, P, Y, M: Mode> {
    point: (Ptr<X>, Entries<M>),
    residual: (Ptr<Y>, Entries<M>),
    back: Invoked<(X, (P, ())), Y, M>,
}

impl<X: Shadow, P: Shadow, Y: Shadow, M: Mode> Step<X, P, Y, M> {
    /// Takes the seeds to the point's entries, and returns the parameters' adjoint.
    fn reverse(&self, tape: Tape<M>, seeds: impl IntoIterator<Item = Number<f64, M>>) -> P {
        self.residual.1.0.iter().zip(seeds).for_each(|(entry, seed)| entry.send(seed));
        let (Opaque, (point, (parameters, ()))) = self.back.reverse(tape, self.residual.0.drain());
        self.point.0.accumulate(point);
        parameters
    }

    fn take_adjoints(&self) -> impl Iterator<Item = Number<f64, M>> {
        self.point.1.0.iter().map(|entry| entry.update(Leaf::take_adjoint))
    }
}

const fn check_captures(has_derivatives: bool) {
    assert!(
        !has_derivatives,
        "the residual of `implicit_root` captures a value that depends on an input: pass that among the parameters"
    );
}

type Inputs<X, P, M, F0, F1, F2> =
    (Input<F0, ShadowOf<X, M>>, (Input<F1, ShadowOf<P, M>>, (Input<F2, Callback<M>>, ())));
type Pulled<X, P, M> = Postponed<ShadowOf<X, M>, (Opaque, (Ptr<ShadowOf<P, M>>, ())), M>;

impl implicit_root {
    /// The forward sweep.
    #[track_caller]
    pub fn sweep<
        X: Differentiable + Clone,
        P: Differentiable + Copy,
        Y: Differentiable,
        R: Fn(X, P) -> Y,
        M: Mode,
        F: Role,
    >(
        self,
        call: Site<()>,
        tape: Tape<M>,
        (root, parameters, residual): (X, P, R),
        (_, (given, (callback, ()))): Inputs<X, P, M, impl Role, impl Role, F>,
    ) -> Swept<X, M, Pulled<X, P, M>> {
        const { check_captures(F::Active::ON) };
        call.expect(&implicit_root::<X, P, Y, R>);
        let run = |tangent: &dyn Fn(usize) -> Number<f64, M>, shadow| {
            let point = housed(tape, &root);
            point
                .1
                .0
                .iter()
                .enumerate()
                .for_each(|(at, entry)| entry.update(|leaf| leaf.tangent = tangent(at).tangent));
            let inputs =
                (callback, (Input::<(Yes, No), _>::new(point.0.read()), (Input::<(Yes, No), _>::new(shadow), ())));
            let (value, (shadow, back)) =
                Invoke::<2>.sweep(site(), tape, (&residual, root.clone(), parameters), inputs);
            let (home, mut entries) = (cell(tape, shadow), Entries::NONE);
            entries.add(&value, home);
            let (unknowns, equations) = (point.1.0.len(), entries.0.len());
            assert!(unknowns == equations, "the root has {unknowns} numbers, but its residual has {equations}");
            Step { point, residual: (home, entries), back }
        };

        let (home, outputs) = housed(tape, &root);
        let size = outputs.0.len();
        let unit = |at: usize, of: usize| if at == of { 1.0 } else { 0.0 };
        let lines = (0..size).filter(|_| order::<M>() != 0).map(|line| {
            tape.transient(|| {
                let held = Input::<Off, _>::new(Shadow::ZERO).or_constant(tape, &parameters);
                let direction = |at| {
                    let mut number = Number::NEUTRAL;
                    Perturbation::set(&mut number.tangent, 0, unit(at, line));
                    number
                };
                let step = run(&direction, held);
                if const { carries_tangents::<M>() } {
                    return step.residual.1.0.iter().map(|entry| entry.read().tangent.get(0)).collect();
                }
                step.reverse(tape, (0..size).map(|at| Number::literal(unit(at, line))));
                step.take_adjoints().map(|adjoint| adjoint.value).collect()
            })
        });
        // Tangents give the Jacobian's columns, and adjoints its rows.
        let inverse = Inverse::of(lines.collect(), carries_tangents::<M>());

        let (shadow, mut x) = (given.or_constant(tape, &parameters), alloc::vec![Number::NEUTRAL; size]);
        let steps = Vec::from_iter((0..order::<M>()).map(|_| {
            let step = run(&|at| x[at], shadow);
            let residual =
                Vec::from_iter(step.residual.1.0.iter().map(|it| Number { value: 0.0, tangent: it.read().tangent }));
            x.iter_mut().zip(inverse.times(&residual, false)).for_each(|(x, change)| *x = *x - change);
            step
        }));
        outputs.0.iter().zip(x).for_each(|(output, x)| output.update(|leaf| leaf.tangent = x.tangent));

        let source = cell(tape, shadow);
        let job = Deferred::owning(tape, move |tape| {
            let mut adjoints = Vec::from_iter(outputs.0.iter().map(|output| output.update(Leaf::take_adjoint)));
            for step in steps.iter().rev() {
                source.accumulate(step.reverse(tape, inverse.times(&adjoints, true).into_iter().map(|seed| -seed)));
                adjoints.iter_mut().zip(step.take_adjoints()).for_each(|(total, adjoint)| *total += adjoint);
            }
        });
        (root, (home.read(), Postponed { home, cells: (Opaque, (source, ())), job }))
    }
}

/// The inverse of a matrix, row after row, or of its transpose.
struct Inverse {
    rows: Vec<Vec<f64>>,
    is_transposed: bool,
}

impl Inverse {
    /// By Gauss-Jordan elimination with partial pivoting.
    fn of(mut rows: Vec<Vec<f64>>, is_transposed: bool) -> Self {
        let size = rows.len();
        for (at, row) in rows.iter_mut().enumerate() {
            row.extend((0..size).map(|col| f64::from(col == at)));
        }
        for at in 0..size {
            let best = (at..size).max_by(|&a, &b| rows[a][at].abs().total_cmp(&rows[b][at].abs()));
            rows.swap(at, best.unwrap_or(at));
            let own = Vec::from_iter(rows[at].iter().map(|entry| entry / rows[at][at]));
            for row in &mut rows {
                let factor = row[at];
                row.iter_mut().zip(&own).for_each(|(entry, own)| *entry -= factor * own);
            }
            rows[at] = own;
        }
        rows.iter_mut().for_each(|row| drop(row.drain(..size)));
        Self { rows, is_transposed }
    }

    /// The product of the inverse, or of its transpose, with `vector`.
    fn times<M: Mode>(&self, vector: &[Number<f64, M>], transposed: bool) -> Vec<Number<f64, M>> {
        let entry = |row: usize, col: usize| {
            if transposed == self.is_transposed { self.rows[row][col] } else { self.rows[col][row] }
        };
        let term =
            |row, col: usize| vector[col].scaled(Number::constant(entry(row, col)), crate::scalar::Guard::Singular);
        (0..vector.len())
            .map(|row| (0..vector.len()).fold(Number::NEUTRAL, |total, col| total + term(row, col)))
            .collect()
    }
}
