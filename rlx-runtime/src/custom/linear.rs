//! Linear systems that are given by the product with their matrix.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::implicit::{Equation, Run, Seeds};
use super::modes::housed;
use super::solvers::{Solver, largest, singular, solution};
use crate::call::{Back, Callback, Input, Invoke, Postponed, Role, Site, Swept, site};
use crate::flag::{Flag, No, Yes};
use crate::library::declare::{by_name, twin};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Fixed, Link, Opaque, Ptr, cell};
use crate::tangent::{Differentiable, Entries, Parameters, ShadowOf};

const NAME: &str = "linear_solve";

/// Returns the `x` for which `apply(parameters, &x)` is `right`, with the derivatives of that solution.
///
/// `apply` is differentiated, and must be linear in `x`. The `parameters` are typically a reference, or a tuple of them.
///
/// `solver(right, transposed)` solves with the matrix of `apply`, or with its transpose. It is plain code, through which
/// no derivative passes. A gradient calls it once more, after the caller's variables are gone. So it is a `move` closure
/// that owns what it captures, or borrows that from an argument of the generated function.
///
/// # Panics
///
/// If the solver's result has another length than `right`. A derivative also panics if a result is not finite, or leaves
/// more than a thousandth of its right side unsolved.
#[inline]
#[track_caller]
pub fn linear_solve<P, Y, A, S>(parameters: P, right: &[f64], apply: A, solver: S) -> Vec<f64>
where
    A: Fn(P, &[f64]) -> Y,
    S: Fn(&[f64], bool) -> Vec<f64>,
{
    let _ = (parameters, apply);
    solution(NAME, solver, right, false)
}

twin!(linear_solve);
by_name!(linear_solve);

type Inputs<P, M, F0, F1, F2, F3> = (
    Input<F0, ShadowOf<P, M>>,
    (Input<F1, ShadowOf<&'static [f64], M>>, (Input<F2, Callback<M>>, (Input<F3, Fixed>, ()))),
);
type Pulled<P, M> = Postponed<ShadowOf<Vec<f64>, M>, (Ptr<ShadowOf<P, M>>, ()), M>;

impl linear_solve {
    /// The forward sweep.
    #[track_caller]
    pub fn sweep<P: Differentiable + Copy, Y: Differentiable, A, S, M: Mode, F: Role>(
        self,
        call: Site<()>,
        tape: Tape<M>,
        (parameters, right, apply, solver): (P, &[f64], A, S),
        (given, (of_right, (callback, _))): Inputs<P, M, impl Role, F, impl Role, impl Role>,
    ) -> Swept<Vec<f64>, M, Pulled<P, M>>
    where
        A: Fn(P, &[f64]) -> Y,
        S: Fn(&[f64], bool) -> Vec<f64> + 'static,
    {
        call.expect(&linear_solve::<P, Y, A, S>);
        let x = solution(NAME, &solver, right, false);
        let shadow = given.or_constant(tape, &parameters);
        let (source, mut entries) = (cell(tape, shadow), Entries::NONE);
        if F::Active::ON {
            entries.add(&right, cell(tape, of_right.shadow));
        }
        let run = |seeds: Seeds<M>| {
            Run::new(tape, (&&x[..], seeds), |point| {
                let inputs = (callback, (Input::<(Yes, No), _>::new(shadow), (Input::<(Yes, No), _>::new(point), ())));
                let (value, (shadow, back)) = Invoke::<2>.sweep(site(), tape, (&apply, parameters, &x[..]), inputs);
                let (len, wanted) = (value.dimension(), x.len());
                assert!(
                    len == wanted,
                    "the `apply` of `{NAME}` gives {len} numbers for a right side of length {wanted}"
                );
                (value, shadow, move |tape, seed| {
                    let (Opaque, (parameters, (point, ()))) = back.reverse(tape, seed);
                    source.accumulate(parameters);
                    point
                })
            })
        };
        let check = |solver: &Solver, product: &[f64]| {
            if largest(right).is_finite() && !largest(&x).is_finite() {
                singular(NAME);
            }
            let left: Vec<f64> = product.iter().zip(right).map(|(product, right)| product - right).collect();
            solver.check_remainder(largest(&left), largest(right), false);
            None
        };
        let (solver, (home, outputs)) =
            (Solver { name: NAME, solve: Box::new(solver), is_trusted: false }, housed(tape, &x));
        let job = Equation { run: &run, right: entries, solver, check: &check }.differentiate(tape, outputs);
        (x, (home.read(), Postponed { home, cells: (source, ()), job }))
    }
}
