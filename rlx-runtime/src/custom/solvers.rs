//! Linear solvers, which are plain code: how their results are checked, and how one outlasts the function that made it.
//!
//! # Safety argument
//! The reverse sweep calls a solver after its function has returned, so a rule takes only one that is `'static`. For a
//! closure, generated code calls [`lasting`] instead, after it has passed each variable that the closure captures to
//! [`owned`] or to [`lent`]. So the closure borrows only what stays unchanged until the derivative call ends, and the
//! store that owns it is released before that.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use num_traits::{Float, ToPrimitive};

use crate::call::Found;
use crate::flag::Flag;
use crate::scalar::mode::{Mode, is_structural};
use crate::scalar::{Number, Perturbation};

/// The part of a right side that a solution may leave over. It is meant to catch a wrong solver, not an inexact one.
const REMAINDER: f64 = 1e-3;

/// A solver without its type.
pub type Solve<'a> = Box<dyn Fn(&[f64], bool) -> Vec<f64> + 'a>;

/// The largest magnitude, or NaN if there is one.
pub(super) fn largest(numbers: &[f64]) -> f64 {
    numbers.iter().fold(0.0, |most, number| if number.abs() > most || number.is_nan() { number.abs() } else { most })
}

/// What `solver` makes of `right`. It never sees zeros, at which an iteration might divide by their length.
#[track_caller]
pub(super) fn solution(
    name: &str,
    solver: impl Fn(&[f64], bool) -> Vec<f64>,
    right: &[f64],
    transposed: bool,
) -> Vec<f64> {
    if right.iter().all(|&number| number == 0.0) {
        return vec![0.0; right.len()];
    }
    let solution = solver(right, transposed);
    let (len, wanted) = (solution.len(), right.len());
    assert!(
        len == wanted,
        "the solver of `{name}` returned a vector of length {len} for a right side of length {wanted}"
    );
    solution
}

#[cold]
#[track_caller]
pub(super) fn singular(name: &str) -> ! {
    panic!("#[differentiate] finds no derivative of `{name}`: the matrix of its system is singular, or is not finite")
}

/// Solves with the Jacobian of an equation.
pub(super) struct Solver {
    /// That of the function which the user has called.
    pub(super) name: &'static str,
    pub(super) solve: Solve<'static>,
    /// Whether it is known to solve with that very matrix.
    pub(super) is_trusted: bool,
}

impl Solver {
    /// A right side that is not finite gives NaN, without a solver that might never converge on it.
    #[track_caller]
    pub(super) fn solve(&self, right: &[f64], transposed: bool) -> Vec<f64> {
        let size = largest(right);
        if !size.is_finite() {
            return vec![f64::NAN; right.len()];
        }
        // Tangents have any scale, and an iteration may have an absolute tolerance. A power of two changes no digit.
        let exponent = if size == 0.0 { 0 } else { libm::ilogb(size) };
        let scaled: Vec<f64> = right.iter().map(|&number| libm::scalbn(number, -exponent)).collect();
        let solution = solution(self.name, &self.solve, &scaled, transposed);
        if !self.is_trusted && !largest(&solution).is_finite() {
            singular(self.name);
        }
        solution.into_iter().map(|number| libm::scalbn(number, exponent)).collect()
    }

    /// Solves for the values of `right`, and for each of its coefficients.
    #[track_caller]
    pub(super) fn solve_numbers<M: Mode>(&self, right: &[Number<f64, M>], transposed: bool) -> Vec<Number<f64, M>> {
        let each = |number: &mut Number<f64, M>, change: &mut dyn FnMut(usize, f64) -> f64| {
            let mut parts = 1..;
            number.value = change(0, number.value);
            number.tangent.each_number(&mut |own| change(parts.next().unwrap_or_default(), own));
        };
        let mut planes: Vec<Vec<f64>> = Vec::new();
        for number in right {
            each(&mut { *number }, &mut |part, own| {
                planes.resize_with(planes.len().max(part + 1), || Vec::with_capacity(right.len()));
                planes[part].push(own);
                own
            });
        }
        planes.iter_mut().for_each(|plane| *plane = self.solve(plane, transposed));
        // An inverse is dense, so each number of the solution depends on what any of the right side does.
        let all = right.iter().filter(|_| is_structural::<M>()).fold(Number::NEUTRAL, |all, &number| all + number);
        let mut solution = vec![all; right.len()];
        solution.iter_mut().enumerate().for_each(|(at, number)| each(number, &mut |part, _| planes[part][at]));
        solution
    }

    /// Panics if a solution leaves too much of its right side over. Both are given by their largest numbers.
    #[track_caller]
    pub(super) fn check_remainder(&self, left: f64, right: f64, transposed: bool) {
        if !self.is_trusted && left > REMAINDER * right && Float::is_normal(right) {
            let (name, part) = (self.name, left / right);
            panic!(
                "the solver of `{name}` leaves {part:.1e} of its right side unsolved, with `transposed` = {transposed}, \
                 so #[differentiate] would give a wrong derivative: the system is singular, or the solver has another matrix"
            );
        }
    }
}

/// The rule of a function whose last argument is a solver.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] took this function for the one of rlx-ad that has its name, and its last argument for a solver",
    label = "not rlx-ad's",
    note = "call it by a longer path, such as `self::linear_solve`"
)]
pub trait TakesSolver {}

macro_rules! take_solvers {
    ($($rule:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl TakesSolver for Found<$rule> {}
    )*};
}

take_solvers!(super::linear_solve, super::implicit_root_with, super::approximate_root_with);

/// Compiles only for the rule of such a function.
#[inline(always)]
pub fn confirm(_: impl TakesSolver) {}

/// A variable that a solver captures by `move`, and that must borrow nothing.
#[inline(always)]
pub fn owned<T: 'static>(_: &T) {}

/// A variable that a solver captures, and whose references are stable if `Stable`.
#[inline(always)]
pub fn lent<Stable: Flag, T>(_: &T) -> Lent<Stable, T> {
    Lent(core::marker::PhantomData)
}

/// See [`lent`]. Its `check` is the inherent one for a number, and else that of [`Borrowing`].
pub struct Lent<Stable, T>(core::marker::PhantomData<(Stable, T)>);

impl<Stable, T: ToPrimitive + 'static> Lent<Stable, T> {
    /// A number that has been read from behind a reference borrows nothing.
    #[inline(always)]
    pub fn check(self) {}
}

/// See [`Lent`].
pub trait Borrowing {
    /// Compiles only if what is borrowed lasts.
    fn check(self);
}

const fn check_borrow(is_stable: bool) {
    assert!(
        is_stable,
        "a solver borrows from a parameter for which a caller passes its own variable, but it runs again when that is \
         gone: let the solver own a clone"
    );
}

impl<Stable: Flag, T> Borrowing for Lent<Stable, T> {
    #[inline(always)]
    fn check(self) {
        const { check_borrow(Stable::ON) };
    }
}

/// A closure whose captures have been checked.
#[inline]
pub fn lasting<'a>(solver: impl Fn(&[f64], bool) -> Vec<f64> + 'a) -> Solve<'static> {
    // SAFETY: only the lifetime changes. See the module's argument.
    unsafe { core::mem::transmute::<Solve<'a>, Solve<'static>>(Box::new(solver)) }
}

/// Any other solver.
#[inline(always)]
pub fn self_contained<S: Fn(&[f64], bool) -> Vec<f64> + 'static>(solver: S) -> S {
    solver
}
