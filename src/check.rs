//! A test for derivatives, generated or custom.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use rlx_ad_runtime::__private::{Step, Visitor};

use crate::{Differentiable, Parameters, Tangent};

/// How many wrong entries an error lists.
const LISTED: usize = 10;

/// A dense Jacobian, as the entry for a row and a column.
type Entries<'a> = Box<dyn Fn(usize, usize) -> f64 + 'a>;
type Forward<'a, X, Y> = Box<dyn Fn(&X, &Tangent<X>) -> (Y, Tangent<Y>) + 'a>;
type Reverse<'a, X, Y> = Box<dyn Fn(&X, Tangent<Y>) -> (Y, Tangent<X>) + 'a>;

/// Compares every entry of a Jacobian with finite differences, and forward mode with reverse mode.
///
/// Several inputs go in a tuple. Choose a point that is away from kinks.
///
/// ```
/// use rlx_ad::{RuleCheck, differentiate};
///
/// #[differentiate(slopes(x = 2.0 * x * y, y = x * y))]
/// fn f(x: f64, y: f64) -> f64 {
///     x * x * y
/// }
///
/// let check = RuleCheck::new((3.0, 2.0), |&(x, y)| f(x, y))
///     .forward(|&(x, y), &(dx, dy)| jvp_f(x, y, dx, dy))
///     .reverse(|&(x, y), seed| vjp_f(x, y, seed));
/// assert!(check.run().unwrap_err().to_string().contains("d result / d input.1 is 6"));
/// ```
#[must_use = "call `run` or `assert`"]
pub struct RuleCheck<'a, X: Differentiable, Y: Differentiable> {
    at: X,
    function: Box<dyn Fn(&X) -> Y + 'a>,
    forward: Option<Forward<'a, X, Y>>,
    reverse: Option<Reverse<'a, X, Y>>,
    tolerance: Option<f64>,
}

/// What a [`RuleCheck`] has found, with one line for each entry that is off.
#[derive(Clone, PartialEq, Eq)]
pub struct RuleError(Vec<String>);

impl<'a, X: Differentiable + Clone, Y: Differentiable> RuleCheck<'a, X, Y> {
    /// A check of the derivatives of `function` at one point.
    pub fn new(at: X, function: impl Fn(&X) -> Y + 'a) -> Self {
        Self { at, function: Box::new(function), forward: None, reverse: None, tolerance: None }
    }

    /// Checks `jvp`, which is like a generated `jvp_f`.
    pub fn forward(self, jvp: impl Fn(&X, &Tangent<X>) -> (Y, Tangent<Y>) + 'a) -> Self {
        Self { forward: Some(Box::new(jvp)), ..self }
    }

    /// Checks `vjp`, which is like a generated `vjp_f`.
    pub fn reverse(self, vjp: impl Fn(&X, Tangent<Y>) -> (Y, Tangent<X>) + 'a) -> Self {
        Self { reverse: Some(Box::new(vjp)), ..self }
    }

    /// The error that an entry may have, relative to the largest in its row. By default it is the square root of the
    /// precision: 1.5e-8 for `f64`, and 3.5e-4 for `f32`. Differences are also allowed their own estimated error.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Panics with the error of [`RuleCheck::run`].
    #[track_caller]
    pub fn assert(&self) {
        if let Err(error) = self.run() {
            panic!("{error}");
        }
    }

    /// Runs the check.
    pub fn run(&self) -> Result<(), RuleError> {
        let result = (self.function)(&self.at);
        let (rows, columns) = (names("result", &result), names("input", &self.at));
        let epsilon = precision(&self.at).max(precision(&result));
        let tolerance = self.tolerance.unwrap_or(libm::sqrt(epsilon));
        let (mut faults, mut modes) = (Vec::new(), Vec::<(&str, Entries)>::new());
        let mut values = Vec::new();
        if let Some(jvp) = &self.forward {
            let (value, by_columns) = sweeps(&self.at, |tangent| jvp(&self.at, &tangent));
            values.push(("forward", value));
            modes.push(("forward", Box::new(move |row, column| by_columns[column][row])));
        }
        if let Some(vjp) = &self.reverse {
            let (value, by_rows) = sweeps(&result, |seed| vjp(&self.at, seed));
            values.push(("reverse", value));
            modes.push(("reverse", Box::new(move |row, column| by_rows[row][column])));
        }
        if modes.is_empty() {
            faults.push("there is nothing to check: call `forward` or `reverse`".into());
        }
        let plain = result.to_flat();
        for (mode, value) in values.iter().filter_map(|(mode, value)| Some((mode, value.as_ref()?.to_flat()))) {
            let pairs = value.iter().zip(&plain).zip(&rows);
            let off = pairs.filter(|((got, want), _)| !is_near(**got, **want, tolerance * want.abs()));
            faults.extend(
                off.map(|((got, want), row)| format!("{row} is {got} in {mode} mode, but {want} in the function")),
            );
        }

        let differences: Vec<_> = (0..columns.len()).map(|column| self.differences(column, epsilon)).collect();
        for (row, above) in rows.iter().enumerate() {
            let scale = differences.iter().fold(0.0, |scale: f64, column| scale.max(column[row].0.abs()));
            for (column, below) in columns.iter().enumerate() {
                let ((want, noise), entries) =
                    (differences[column][row], modes.iter().map(|it| (it.0, it.1(row, column))));
                let mut report = |(mode, got): (&str, f64), want: f64, source: &str| {
                    faults.push(format!("d {above} / d {below} is {got} in {mode} mode, but {want} {source}"));
                };
                let (entries, slack): (Vec<_>, _) = (entries.collect(), tolerance * scale);
                let off: Vec<_> = entries.iter().filter(|(_, got)| !is_near(*got, want, slack + noise)).collect();
                off.iter().for_each(|&&entry| report(entry, want, "by differences"));
                if let ([forward, (_, reverse)], []) = (&entries[..], &off[..])
                    && !is_near(forward.1, *reverse, slack + tolerance * noise)
                {
                    report(*forward, *reverse, "in reverse mode");
                }
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(RuleError(faults)) }
    }

    /// One column by extrapolated central differences, with a bound on the error of each entry.
    fn differences(&self, column: usize, epsilon: f64) -> Vec<(f64, f64)> {
        let flat = self.at.to_flat();
        let step = libm::pow(epsilon, 0.25) * if flat[column] == 0.0 { 1.0 } else { flat[column].abs() };
        let moved = |by: f64| {
            let (mut point, mut flat) = (self.at.clone(), flat.clone());
            flat[column] += by;
            point.read_flat(&flat);
            (point.to_flat()[column], (self.function)(&point).to_flat())
        };
        let across = |step: f64| -> Vec<(f64, f64)> {
            let ((right, above), (left, below)) = (moved(step), moved(-step));
            let slope = |(a, b): (&f64, &f64)| ((a - b) / (right - left), epsilon * (a.abs() + b.abs()) / step);
            above.iter().zip(&below).map(slope).collect()
        };
        let (fine, coarse) = (across(0.5 * step), across(step));
        let extrapolated = |((fine, rounding), (coarse, _)): ((f64, f64), (f64, f64))| {
            (fine + (fine - coarse) / 3.0, 0.1 * (fine - coarse).abs() + 16.0 * rounding)
        };
        fine.into_iter().zip(coarse).map(extrapolated).collect()
    }
}

/// Runs `sweep` on each unit tangent of `value`. Returns the last value, and the numbers of each tangent that came back.
fn sweeps<T: Differentiable, Y, G: Differentiable>(
    value: &T,
    sweep: impl Fn(Tangent<T>) -> (Y, G),
) -> (Option<Y>, Vec<Vec<f64>>) {
    let (mut last, mut flat) = (None, vec![0.0; value.dimension()]);
    let lines = (0..flat.len()).map(|position| {
        let mut unit = value.zero_tangent();
        flat[position] = 1.0;
        unit.read_flat(&flat);
        flat[position] = 0.0;
        let (result, line) = sweep(unit);
        last = Some(result);
        line.to_flat()
    });
    let lines = lines.collect();
    (last, lines)
}

fn is_near(got: f64, want: f64, slack: f64) -> bool {
    got == want || (got - want).abs() <= slack
}

/// The machine epsilon of its coarsest number, from how each rounds a third.
fn precision(value: &impl Differentiable) -> f64 {
    let mut thirds = value.zero_tangent();
    thirds.read_flat(&vec![1.0 / 3.0; value.dimension()]);
    thirds.to_flat().iter().fold(f64::EPSILON, |epsilon, third| epsilon.max(12.0 * (third - 1.0 / 3.0).abs()))
}

/// The name of each of its numbers, such as `input.weights[2]`.
fn names(root: &str, value: &impl Differentiable) -> Vec<String> {
    struct Names {
        path: String,
        all: Vec<String>,
    }

    impl Visitor for Names {
        fn number(&mut self, own: f64, _: f64) -> f64 {
            self.all.push(self.path.clone());
            own
        }

        fn inside(&mut self, step: Step, walk: impl FnOnce(&mut Self)) {
            let len = self.path.len();
            self.path += &match step {
                Step::Field(name) => format!(".{name}"),
                Step::Index(position) => format!("{position:?}"),
            };
            walk(self);
            self.path.truncate(len);
        }
    }

    let mut names = Names { path: root.into(), all: Vec::new() };
    value.visit_numbers(None, &mut names);
    names.all
}

impl fmt::Display for RuleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0[..LISTED.min(self.0.len())].join("\n"))?;
        match self.0.len().saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(formatter, "\nand {more} more"),
        }
    }
}

/// The same as `Display`, so that `unwrap` prints a readable list.
impl fmt::Debug for RuleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl core::error::Error for RuleError {}
