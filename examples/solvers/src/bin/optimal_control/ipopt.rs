//! The part of Ipopt's C interface that a problem with equality constraints needs.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// Minimises an objective within bounds, where all constraints are zero.
pub trait Problem {
    fn bounds(&self) -> Vec<(f64, f64)>;
    fn constraint_count(&self) -> usize;
    /// The row and the column of each entry. Those of the Hessian are in its lower triangle.
    fn jacobian_pattern(&self) -> Vec<(usize, usize)>;
    fn hessian_pattern(&self) -> Vec<(usize, usize)>;

    fn objective(&mut self, x: &[f64]) -> f64;
    fn gradient(&mut self, x: &[f64], gradient: &mut [f64]);
    fn constraints(&mut self, x: &[f64], values: &mut [f64]);
    fn jacobian(&mut self, x: &[f64], values: &mut [f64]);
    /// That of `weight` times the objective, plus the constraints times their `multipliers`.
    fn hessian(&mut self, x: &[f64], weight: f64, multipliers: &[f64], values: &mut [f64]);
}

type Data = *mut c_void;
type Reals = *mut f64;
type Indices = *mut c_int;

#[link(name = "ipopt")]
unsafe extern "C" {
    fn CreateIpoptProblem(
        variables: c_int,
        lower: *const f64,
        upper: *const f64,
        constraints: c_int,
        lower_of_constraints: *const f64,
        upper_of_constraints: *const f64,
        jacobian_entries: c_int,
        hessian_entries: c_int,
        first_index: c_int,
        objective: unsafe extern "C" fn(c_int, Reals, c_int, Reals, Data) -> c_int,
        constraints: unsafe extern "C" fn(c_int, Reals, c_int, c_int, Reals, Data) -> c_int,
        gradient: unsafe extern "C" fn(c_int, Reals, c_int, Reals, Data) -> c_int,
        jacobian: unsafe extern "C" fn(c_int, Reals, c_int, c_int, c_int, Indices, Indices, Reals, Data) -> c_int,
        hessian: HessianCallback,
    ) -> Data;
    fn FreeIpoptProblem(problem: Data);
    fn AddIpoptStrOption(problem: Data, name: *const c_char, value: *const c_char) -> c_int;
    fn AddIpoptIntOption(problem: Data, name: *const c_char, value: c_int) -> c_int;
    fn OpenIpoptOutputFile(problem: Data, path: *const c_char, level: c_int) -> c_int;
    fn IpoptSolve(
        problem: Data,
        x: Reals,
        g: Reals,
        f: Reals,
        of_g: Reals,
        of_low: Reals,
        of_high: Reals,
        data: Data,
    ) -> c_int;
}

type HessianCallback =
    unsafe extern "C" fn(c_int, Reals, c_int, f64, c_int, Reals, c_int, c_int, Indices, Indices, Reals, Data) -> c_int;

/// The level of a log that has the verdict of the derivative checker.
const LOG_LEVEL: c_int = 5;

/// Moves `x` to a solution, or returns Ipopt's status. With a `log`, Ipopt first checks all derivatives, and reports there.
pub fn solve<P: Problem>(problem: &mut P, x: &mut [f64], log: Option<&CStr>) -> Result<(), c_int> {
    let (lower, upper): (Vec<f64>, Vec<f64>) = problem.bounds().into_iter().unzip();
    assert_eq!(lower.len(), x.len(), "each variable has its bounds");
    let zeros = vec![0.0; problem.constraint_count()];
    let [n, m, jacobian_entries, hessian_entries] =
        [x.len(), zeros.len(), problem.jacobian_pattern().len(), problem.hessian_pattern().len()].map(index);
    // SAFETY: the arrays have the stated lengths, and the callbacks are those for the `P` that is passed as their data.
    unsafe {
        let (low, high, zero) = (lower.as_ptr(), upper.as_ptr(), zeros.as_ptr());
        let (f, g, slope) = (objective::<P>, constraints::<P>, gradient::<P>);
        let (first, second) = (jacobian::<P>, hessian::<P>);
        let handle = CreateIpoptProblem(
            n,
            low,
            high,
            m,
            zero,
            zero,
            jacobian_entries,
            hessian_entries,
            0,
            f,
            g,
            slope,
            first,
            second,
        );
        assert!(!handle.is_null(), "Ipopt has refused the problem");
        AddIpoptIntOption(handle, c"print_level".as_ptr(), 0);
        AddIpoptStrOption(handle, c"sb".as_ptr(), c"yes".as_ptr());
        if let Some(path) = log {
            AddIpoptStrOption(handle, c"derivative_test".as_ptr(), c"second-order".as_ptr());
            OpenIpoptOutputFile(handle, path.as_ptr(), LOG_LEVEL);
        }
        let (none, data) = (null_mut(), std::ptr::from_mut(problem).cast());
        let status = IpoptSolve(handle, x.as_mut_ptr(), none, none, none, none, none, data);
        FreeIpoptProblem(handle);
        if status == 0 { Ok(()) } else { Err(status) }
    }
}

fn index(count: usize) -> c_int {
    count.try_into().expect("Ipopt counts with 32 bits")
}

/// What each callback gets: the problem that [`solve`] has passed, and a point of `n` numbers.
unsafe fn open<'a, P>(data: Data, n: c_int, x: Reals) -> (&'a mut P, &'a [f64]) {
    // SAFETY: Ipopt calls one callback at a time. It passes no point only when it asks for a pattern.
    unsafe { (&mut *data.cast(), if x.is_null() { &[] } else { from_raw_parts(x, n as usize) }) }
}

/// Ipopt has room for as many entries as it was told.
unsafe fn write_pattern(pattern: Vec<(usize, usize)>, rows: Indices, columns: Indices) {
    for (at, (row, column)) in pattern.into_iter().enumerate() {
        // SAFETY: the pattern is the one whose length it was told.
        unsafe { (*rows.add(at), *columns.add(at)) = (index(row), index(column)) };
    }
}

unsafe extern "C" fn objective<P: Problem>(n: c_int, x: Reals, _: c_int, value: Reals, data: Data) -> c_int {
    // SAFETY: here and below, Ipopt passes arrays of the lengths that it states.
    unsafe {
        let (problem, x) = open::<P>(data, n, x);
        *value = problem.objective(x);
    }
    1
}

unsafe extern "C" fn gradient<P: Problem>(n: c_int, x: Reals, _: c_int, values: Reals, data: Data) -> c_int {
    // SAFETY: see `objective`.
    let ((problem, x), values) = unsafe { (open::<P>(data, n, x), from_raw_parts_mut(values, n as usize)) };
    problem.gradient(x, values);
    1
}

unsafe extern "C" fn constraints<P: Problem>(
    n: c_int,
    x: Reals,
    _: c_int,
    m: c_int,
    values: Reals,
    data: Data,
) -> c_int {
    // SAFETY: see `objective`.
    let ((problem, x), values) = unsafe { (open::<P>(data, n, x), from_raw_parts_mut(values, m as usize)) };
    problem.constraints(x, values);
    1
}

#[rustfmt::skip]
unsafe extern "C" fn jacobian<P: Problem>(
    n: c_int, x: Reals, _: c_int, _: c_int, entries: c_int, rows: Indices, columns: Indices, values: Reals, data: Data,
) -> c_int {
    // SAFETY: see `objective`.
    unsafe {
        let (problem, x) = open::<P>(data, n, x);
        match values.is_null() {
            true => write_pattern(problem.jacobian_pattern(), rows, columns),
            false => problem.jacobian(x, from_raw_parts_mut(values, entries as usize)),
        }
    }
    1
}

#[rustfmt::skip]
unsafe extern "C" fn hessian<P: Problem>(
    n: c_int, x: Reals, _: c_int, weight: f64, m: c_int, multipliers: Reals, _: c_int,
    entries: c_int, rows: Indices, columns: Indices, values: Reals, data: Data,
) -> c_int {
    // SAFETY: see `objective`.
    unsafe {
        let (problem, x) = open::<P>(data, n, x);
        if values.is_null() {
            write_pattern(problem.hessian_pattern(), rows, columns);
        } else {
            let values = from_raw_parts_mut(values, entries as usize);
            problem.hessian(x, weight, from_raw_parts(multipliers, m as usize), values);
        }
    }
    1
}
