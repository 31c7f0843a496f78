//! Roots of equations, with a solver of the user's or with a sparse LU decomposition.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::implicit::{Accuracy, Equation, Run, Seeds, Tolerance};
use super::modes::housed;
use super::probing;
use super::solvers::{Solve, Solver, largest, singular};
use crate::call::{Back, Callback, Input, Invoke, Off, Postponed, Role, Site, Swept, site};
use crate::flag::{Flag, No, Yes};
use crate::library::declare::{by_name, twin};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, is_structural, order, records};
use crate::scalar::{Number, Perturbation, scramble};
use crate::shadow::{Fixed, Link, Opaque, Ptr, Shadow, cell};
use crate::sparse::Lu;
use crate::tangent::{Differentiable, Entries, Parameters, ShadowOf};

/// The condition number up to which a small residual is taken to mean a short Newton step, where a solve would tell.
const TRUSTED_CONDITION: f64 = 1e3;

/// Returns `root`, with the derivatives that follow from `residual(root, parameters) = 0`.
///
/// A solver's own derivative is slow at best, and that of bisection is zero. So find the root by any means, and pass it
/// through this. Whatever derivative it came with is dropped.
///
/// The root is a number, or anything with as many numbers as the residual has. The residual must get all that depends on
/// an input through `parameters`, which are typically a reference or a tuple. Its Jacobian is found and decomposed as a
/// sparse matrix. [`implicit_root_with()`] takes a solver instead.
///
/// # Panics
///
/// A derivative panics if that Jacobian is singular, or if Newton's step from `root` exceeds the default [`Tolerance`].
#[inline]
pub fn implicit_root<X, P, Y, R: Fn(X, P) -> Y>(root: X, parameters: P, residual: R) -> X {
    let _ = (parameters, residual);
    root
}

/// [`implicit_root()`], with another `tolerance` for the root.
#[inline]
pub fn approximate_root<X, P, Y, R: Fn(X, P) -> Y>(root: X, parameters: P, tolerance: Tolerance, residual: R) -> X {
    let _ = (parameters, tolerance, residual);
    root
}

/// Returns `root`, with the derivatives that follow from `residual(&root, parameters) = 0`, and forms no matrix.
///
/// `solver(right, transposed)` solves with the residual's Jacobian at the root, or with its transpose, on numbers in the
/// order of [`Parameters`]. It is a solver as for [`linear_solve`](super::linear_solve()), and a gradient calls it once.
///
/// # Panics
///
/// A derivative panics where that of `linear_solve` does, and if Newton's step from `root` exceeds the default
/// [`Tolerance`].
#[inline]
pub fn implicit_root_with<X, P, Y, R, S>(root: X, parameters: P, residual: R, solver: S) -> X
where
    R: Fn(&X, P) -> Y,
    S: Fn(&[f64], bool) -> Vec<f64>,
{
    let _ = (parameters, residual, solver);
    root
}

/// [`implicit_root_with()`], with another `tolerance` for the root.
#[inline]
pub fn approximate_root_with<X, P, Y, R, S>(root: X, parameters: P, tolerance: Tolerance, residual: R, solver: S) -> X
where
    R: Fn(&X, P) -> Y,
    S: Fn(&[f64], bool) -> Vec<f64>,
{
    let _ = (parameters, tolerance, residual, solver);
    root
}

const fn check_captures(has_derivatives: bool) {
    assert!(
        !has_derivatives,
        "the residual of `implicit_root` captures a value that depends on an input: pass that among the parameters"
    );
}

/// The shadows of the root and the parameters, and then those of the `Rest`.
type Inputs<X, P, M, F0, F1, Rest> = (Input<F0, ShadowOf<X, M>>, (Input<F1, ShadowOf<P, M>>, Rest));
type Pulled<X, P, M> = Postponed<ShadowOf<X, M>, (Opaque, (Ptr<ShadowOf<P, M>>, ())), M>;
type Outcome<X, P, M> = Swept<X, M, Pulled<X, P, M>>;
/// The shadow of a residual, or of a constant, before the `Rest`.
type Function<F, M, Rest> = (Input<F, Callback<M>>, Rest);
type Constant<F, Rest> = (Input<F, Fixed>, Rest);

macro_rules! rules {
    ($($name:ident)*) => {$(
        twin!($name);
        by_name!($name);
    )*};
}

rules!(implicit_root approximate_root implicit_root_with approximate_root_with);

impl implicit_root {
    /// The forward sweep.
    #[track_caller]
    pub fn sweep<X: Differentiable + Clone, P: Differentiable + Copy, Y: Differentiable, R, M: Mode, F: Role>(
        self,
        call: Site<()>,
        tape: Tape<M>,
        (root, parameters, residual): (X, P, R),
        (_, (given, (callback, ()))): Inputs<X, P, M, impl Role, impl Role, Function<F, M, ()>>,
    ) -> Outcome<X, P, M>
    where
        R: Fn(X, P) -> Y,
    {
        const { check_captures(F::Active::ON) };
        call.expect(&implicit_root::<X, P, Y, R>);
        let (name, tolerance) = ("implicit_root", Tolerance::default());
        Problem { name, tape, parameters, given, residual, callback, tolerance }.decomposed(root)
    }
}

impl approximate_root {
    /// The forward sweep.
    #[track_caller]
    #[allow(clippy::type_complexity)]
    pub fn sweep<X: Differentiable + Clone, P: Differentiable + Copy, Y: Differentiable, R, M: Mode, F: Role>(
        self,
        call: Site<()>,
        tape: Tape<M>,
        (root, parameters, tolerance, residual): (X, P, Tolerance, R),
        (_, (given, (_, (callback, ())))): Inputs<
            X,
            P,
            M,
            impl Role,
            impl Role,
            Constant<impl Role, Function<F, M, ()>>,
        >,
    ) -> Outcome<X, P, M>
    where
        R: Fn(X, P) -> Y,
    {
        const { check_captures(F::Active::ON) };
        call.expect(&approximate_root::<X, P, Y, R>);
        Problem { name: "approximate_root", tape, parameters, given, residual, callback, tolerance }.decomposed(root)
    }
}

type WithSolver<F0, F1, M> = Function<F0, M, Constant<F1, ()>>;

impl implicit_root_with {
    /// The forward sweep.
    #[track_caller]
    pub fn sweep<X: Differentiable + Clone, P: Differentiable + Copy, Y: Differentiable, R, S, M: Mode>(
        self,
        call: Site<()>,
        tape: Tape<M>,
        (root, parameters, residual, solver): (X, P, R, S),
        (_, (given, (callback, _))): Inputs<X, P, M, impl Role, impl Role, WithSolver<impl Role, impl Role, M>>,
    ) -> Outcome<X, P, M>
    where
        R: Fn(&X, P) -> Y,
        S: Fn(&[f64], bool) -> Vec<f64> + 'static,
    {
        call.expect(&implicit_root_with::<X, P, Y, R, S>);
        let (name, tolerance) = ("implicit_root_with", Tolerance::default());
        Problem { name, tape, parameters, given, residual, callback, tolerance }.solved(root, Box::new(solver))
    }
}

impl approximate_root_with {
    /// The forward sweep.
    #[track_caller]
    #[allow(clippy::type_complexity)]
    pub fn sweep<X: Differentiable + Clone, P: Differentiable + Copy, Y: Differentiable, R, S, M: Mode>(
        self,
        call: Site<()>,
        tape: Tape<M>,
        (root, parameters, tolerance, residual, solver): (X, P, Tolerance, R, S),
        (_, (given, (_, (callback, _)))): Inputs<
            X,
            P,
            M,
            impl Role,
            impl Role,
            Constant<impl Role, WithSolver<impl Role, impl Role, M>>,
        >,
    ) -> Outcome<X, P, M>
    where
        R: Fn(&X, P) -> Y,
        S: Fn(&[f64], bool) -> Vec<f64> + 'static,
    {
        call.expect(&approximate_root_with::<X, P, Y, R, S>);
        let name = "approximate_root_with";
        Problem { name, tape, parameters, given, residual, callback, tolerance }.solved(root, Box::new(solver))
    }
}

/// One call, apart from its root.
struct Problem<P: Differentiable, R, M: Mode, F, G> {
    name: &'static str,
    tape: Tape<M>,
    parameters: P,
    given: Input<F, ShadowOf<P, M>>,
    residual: R,
    callback: Input<G, Callback<M>>,
    tolerance: Tolerance,
}

impl<P: Differentiable + Copy, R, M: Mode, F: Role, G: Role> Problem<P, R, M, F, G> {
    /// Runs the residual at `point`, on the shadow of the parameters that is in `source`.
    #[track_caller]
    fn run<A: Differentiable + Clone, Y: Differentiable>(
        &self,
        point: (&A, Seeds<M>),
        source: Ptr<ShadowOf<P, M>>,
    ) -> Run<M>
    where
        R: Fn(A, P) -> Y,
    {
        Run::new(self.tape, point, |shadow| {
            let mut parameters = <ShadowOf<P, M>>::ZERO;
            parameters.assign(&source.read());
            let shadows = (Input::<(Yes, No), _>::new(shadow), (Input::<(Yes, No), _>::new(parameters), ()));
            let arguments = (&self.residual, point.0.clone(), self.parameters);
            let (value, (shadow, back)) = Invoke::<2>.sweep(site(), self.tape, arguments, (self.callback, shadows));
            (value, shadow, move |tape, seed| {
                let (Opaque, (point, (parameters, ()))) = back.reverse(tape, seed);
                source.accumulate(parameters);
                point
            })
        })
    }

    /// The shadow of `root`, and its reverse half.
    #[track_caller]
    fn differentiate<X: Differentiable>(
        &self,
        root: &X,
        run: impl Fn(Seeds<M>, Ptr<ShadowOf<P, M>>) -> Run<M>,
        solver: Solver,
        check: &dyn Fn(&Solver, &[f64]) -> Option<Accuracy>,
    ) -> (ShadowOf<X, M>, Pulled<X, P, M>) {
        let (tape, (home, outputs)) = (self.tape, housed(self.tape, root));
        let source = cell(tape, self.given.or_constant(tape, &self.parameters));
        let equation = Equation { run: &|seeds| run(seeds, source), right: Entries::NONE, solver, check };
        let job = equation.differentiate(tape, outputs);
        (home.read(), Postponed { home, cells: (Opaque, (source, ())), job })
    }

    #[track_caller]
    fn decomposed<X: Differentiable + Clone, Y: Differentiable>(self, root: X) -> Outcome<X, P, M>
    where
        R: Fn(X, P) -> Y,
    {
        let (tape, numbers) = (self.tape, root.to_flat());
        let accuracy = Accuracy::new(self.name, &numbers, self.tolerance);
        let held = |seeds: Seeds<M>| {
            let constant = Input::<Off, _>::new(Shadow::ZERO).or_constant(tape, &self.parameters);
            self.run((&root, seeds), cell(tape, constant))
        };
        // Without a reverse sweep, a pattern needs no numbers.
        let needs_matrix = order::<M>() != 0 && (records::<M>() || !is_structural::<M>());
        let solve: Solve = match needs_matrix && largest(&numbers).is_finite() {
            true => decomposition(tape, numbers.len(), &held).unwrap_or_else(|| singular(self.name)),
            false => Box::new(|right, _| alloc::vec![f64::NAN; right.len()]),
        };
        let check = |solver: &Solver, residual: &[f64]| {
            if needs_matrix {
                accuracy.check(largest(&solver.solve(residual, false)));
            }
            None
        };
        let solver = Solver { name: self.name, solve, is_trusted: true };
        let outcome = self.differentiate(&root, |seeds, source| self.run((&root, seeds), source), solver, &check);
        (root, outcome)
    }

    #[track_caller]
    fn solved<X: Differentiable + Clone, Y: Differentiable>(self, root: X, solve: Solve<'static>) -> Outcome<X, P, M>
    where
        R: Fn(&X, P) -> Y,
    {
        let numbers = root.to_flat();
        let accuracy = Accuracy::new(self.name, &numbers, self.tolerance);
        // A gradient should cost one solve. So it takes no Newton step if moving the root by far less than it may be off
        // changes the residual by more than is left of that.
        let is_negligible = |residual: &[f64]| {
            let distance = accuracy.longest_step / TRUSTED_CONDITION;
            let shift = |at: usize| if scramble(at as u64 + 1).is_multiple_of(2) { distance } else { -distance };
            let moved = Vec::from_iter(numbers.iter().enumerate().map(|(at, number)| number + shift(at)));
            let there = (self.residual)(&root.with_flat(&moved), self.parameters).to_flat();
            let changes = there.iter().zip(residual).map(|(there, here)| (there - here).abs());
            largest(residual) <= changes.fold(0.0, f64::max)
        };
        let check = |solver: &Solver, residual: &[f64]| {
            if records::<M>() && largest(residual) != 0.0 && is_negligible(residual) {
                return Some(accuracy);
            }
            accuracy.check(largest(&solver.solve(residual, false)));
            None
        };
        let solver = Solver { name: self.name, solve, is_trusted: false };
        let outcome = self.differentiate(&root, |seeds, source| self.run((&&root, seeds), source), solver, &check);
        (root, outcome)
    }
}

/// Solves with the Jacobian of a residual whose parameters are `held` constant, unless that is singular.
fn decomposition<M: Mode>(tape: Tape<M>, size: usize, held: &dyn Fn(Seeds<M>) -> Run<M>) -> Option<Solve<'static>> {
    // Tangents give the Jacobian's columns, and adjoints its rows.
    let by_columns = carries_tangents::<M>() && !is_structural::<M>();
    let product = |weights: &[f64]| {
        tape.transient(|| {
            let run = held(&|at| {
                let mut tangent = Number::<f64, M>::NEUTRAL.tangent;
                tangent.set(0, if by_columns { weights[at] } else { 0.0 });
                tangent
            });
            if by_columns {
                return run.changes().iter().map(|change| change.tangent.get(0)).collect();
            }
            let adjoints = run.reverse(tape, weights.iter().map(|&weight| Number::literal(weight)));
            adjoints.iter().map(|adjoint| adjoint.value).collect()
        })
    };
    let (lines, values) = probing::entries(size, product);
    let lu = Lu::of(&lines, &values)?;
    Some(Box::new(move |right, transposed| lu.solve(right, transposed == by_columns)))
}
