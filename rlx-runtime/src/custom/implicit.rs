//! The implicit function theorem, for any way to solve with the Jacobian.
//!
//! With `J` the residual's Jacobian at the root, each step `x -= J⁻¹ r(x, p)` makes one more order of the derivatives
//! right. So the rule differentiates as many steps as the mode has orders, and leaves the values as they are.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use super::modes::housed;
use super::solvers::{Solver, largest};
use crate::memory::{Deferred, Tape, blank};
use crate::scalar::mode::{Mode, Tangents, is_structural, order, records};
use crate::scalar::{Algebra, Number, Perturbation};
use crate::shadow::{Leaf, Link, Ptr, cell};
use crate::tangent::{Differentiable, Entries, Parameters, ShadowOf};

/// How far a root may be from the true one, as Newton's step tells.
///
/// The step's largest number may be `absolute`, plus `relative` times the root's largest number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// By default 10⁻⁴. Derivatives are about as wrong as their root.
    pub relative: f64,
    /// By default 10⁻¹². It decides where the root is zero.
    pub absolute: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { relative: 1e-4, absolute: 1e-12 }
    }
}

/// How far a root is from its equation, and how far it may be.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    name: &'static str,
    size: f64,
    pub(super) longest_step: f64,
}

impl Accuracy {
    #[track_caller]
    pub(super) fn new(name: &'static str, root: &[f64], tolerance: Tolerance) -> Self {
        let (Tolerance { relative, absolute }, size) = (tolerance, largest(root));
        assert!(
            relative >= 0.0 && absolute >= 0.0,
            "`{name}` needs a tolerance of at least zero, and got {tolerance:?}"
        );
        Self { name, size, longest_step: absolute + if size == 0.0 { 0.0 } else { relative * size } }
    }

    /// Panics unless a Newton step of this `length` is short enough. A root that is not finite shows its own fault.
    #[track_caller]
    pub(super) fn check(self, length: f64) {
        let Self { name, size, longest_step } = self;
        assert!(
            length <= longest_step || !size.is_finite(),
            "`{name}` got no root of its residual, so #[differentiate] would give a wrong derivative: Newton's step is \
             still {length:.1e} long at a root of size {size:.1e}. Solve more accurately, or allow that with the \
             `Tolerance` of `approximate_root` or `approximate_root_with`"
        );
    }
}

/// What each number of the point carries into a run.
pub(super) type Seeds<'a, M> = &'a dyn Fn(usize) -> Tangents<f64, M>;

/// One differentiated run of the residual.
pub(super) struct Run<M: Mode> {
    point: Entries<M>,
    residual: Entries<M>,
    pub(super) values: Vec<f64>,
    back: Deferred<M>,
}

impl<M: Mode> Run<M> {
    /// Runs `sweep` on a new shadow of `point`. Its reverse takes the result's adjoint, and gives the point's.
    #[track_caller]
    pub(super) fn new<X: Differentiable, Y: Differentiable, B>(
        tape: Tape<M>,
        (point, seeds): (&X, Seeds<M>),
        sweep: impl FnOnce(ShadowOf<X, M>) -> (Y, ShadowOf<Y, M>, B),
    ) -> Self
    where
        B: Fn(Tape<M>, ShadowOf<Y, M>) -> ShadowOf<X, M> + Copy,
    {
        let (start, point) = housed(tape, point);
        point.each(|at, leaf| leaf.tangent = seeds(at));
        let (value, shadow, reverse) = sweep(start.read());
        let (end, mut residual): (Ptr<_>, _) = (cell(tape, shadow), Entries::NONE);
        residual.add(&value, end);
        let (unknowns, equations) = (point.len(), residual.len());
        assert!(unknowns == equations, "the root has {unknowns} numbers, but its residual has {equations}");
        let back = move |tape| start.accumulate(reverse(tape, end.drain()));
        let back = if records::<M>() { Deferred::new(tape, back) } else { blank() };
        Self { point, residual, values: value.to_flat(), back }
    }

    /// What the numbers of the residual carry.
    pub(super) fn changes(&self) -> Vec<Number<f64, M>> {
        self.residual.0.iter().map(|entry| Number { value: 0.0, tangent: entry.read().tangent }).collect()
    }

    /// Takes the `seeds` to the parameters' adjoints, and returns the point's.
    pub(super) fn reverse(&self, tape: Tape<M>, seeds: impl Iterator<Item = Number<f64, M>>) -> Vec<Number<f64, M>> {
        self.residual.0.iter().zip(seeds).for_each(|(entry, seed)| entry.send(seed));
        self.back.run(tape);
        self.point.0.iter().map(|entry| entry.update(Leaf::take_adjoint)).collect()
    }
}

/// The equation `run(x) = right`.
pub(super) struct Equation<'a, M: Mode> {
    pub(super) run: &'a dyn Fn(Seeds<M>) -> Run<M>,
    /// Empty for zeros or a constant.
    pub(super) right: Entries<M>,
    pub(super) solver: Solver,
    /// Sees the values of the first run. If it has taken the root on trust, it tells what the reverse sweep can check.
    pub(super) check: &'a dyn Fn(&Solver, &[f64]) -> Option<Accuracy>,
}

impl<M: Mode> Equation<'_, M> {
    /// Gives the `solution` its tangents, and returns its reverse.
    #[track_caller]
    pub(super) fn differentiate(self, tape: Tape<M>, solution: Entries<M>) -> Deferred<M> {
        let Self { run, right, solver, check } = self;
        let changes = |run: &Run<M>| {
            let mut changes = run.changes();
            right.each(|at, leaf| changes[at] += -Number { value: 0.0, tangent: leaf.tangent });
            changes
        };
        let (mut x, mut runs) = (vec![Number::<f64, M>::NEUTRAL; solution.len()], Vec::new());
        let (mut unchecked, mut first_changes) = (None, Vec::new());
        for step in 0..order::<M>() {
            let own = run(&|at| x[at].tangent);
            let changes = changes(&own);
            if step == 0 {
                (unchecked, first_changes) = (check(&solver, &own.values), largest_in_lanes(&changes));
            }
            x.iter_mut().zip(solver.solve_numbers(&changes, false)).for_each(|(x, change)| *x += -change);
            runs.push(own);
        }
        if const { !records::<M>() && !is_structural::<M>() && order::<M>() != 0 } && !solver.is_trusted {
            let left = tape.transient(|| largest_in_lanes(&changes(&run(&|at| x[at].tangent))));
            left.into_iter().zip(first_changes).for_each(|(left, right)| solver.check_remainder(left, right, false));
        }
        solution.each(|at, leaf| leaf.tangent = x[at].tangent);
        let reversal = Box::new(Reversal { runs, right, solution, solver, unchecked });
        Deferred::owning(tape, move |tape| reversal.run(tape))
    }
}

/// The largest of the first derivatives that the `numbers` carry, for each direction.
fn largest_in_lanes<M: Mode>(numbers: &[Number<f64, M>]) -> Vec<f64> {
    let lanes = 0..M::Algebra::LANES.min(M::Algebra::LEN);
    lanes.map(|lane| largest(&Vec::from_iter(numbers.iter().map(|number| number.tangent.get(lane))))).collect()
}

fn values<M: Mode>(numbers: &[Number<f64, M>]) -> Vec<f64> {
    numbers.iter().map(|number| number.value).collect()
}

struct Reversal<M: Mode> {
    runs: Vec<Run<M>>,
    right: Entries<M>,
    solution: Entries<M>,
    solver: Solver,
    unchecked: Option<Accuracy>,
}

impl<M: Mode> Reversal<M> {
    fn run(&self, tape: Tape<M>) {
        let mut adjoints = Vec::from_iter(self.solution.0.iter().map(|entry| entry.update(Leaf::take_adjoint)));
        let seeds = values(&adjoints);
        for (step, run) in self.runs.iter().rev().enumerate() {
            let weights = self.solver.solve_numbers(&adjoints, true);
            self.right.0.iter().zip(&weights).for_each(|(entry, &weight)| entry.send(weight));
            let pulled = run.reverse(tape, weights.iter().map(|&weight| -weight));
            adjoints.iter_mut().zip(pulled).for_each(|(total, adjoint)| *total += adjoint);
            if step == 0 {
                self.check(&seeds, &values(&weights), &values(&adjoints), &run.values);
            }
        }
    }

    /// Two checks that cost no solve. What is `left` of the seeds is the error of the transposed solve, and the
    /// `weights` take the `residual` to the part of Newton's step along the seeds.
    fn check(&self, seeds: &[f64], weights: &[f64], left: &[f64], residual: &[f64]) {
        self.solver.check_remainder(largest(left), largest(seeds), true);
        let total: f64 = seeds.iter().map(|seed| seed.abs()).sum();
        if let Some(accuracy) = self.unchecked.filter(|_| total.is_normal()) {
            accuracy.check(weights.iter().zip(residual).map(|(weight, it)| weight * it).sum::<f64>().abs() / total);
        }
    }
}
