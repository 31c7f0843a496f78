//! The library that generated programs link to. It compares one program with the plain function and with the oracle.

#![allow(missing_docs)]

mod dual;
mod effects;
mod expected;
mod points;
mod record;
mod single;
mod sparse;

pub use dual::Dual;
use effects::Effects;
pub use effects::{DROPPED, Guard, begin, draw, flip, note, pick};
use expected::{Expected, Oracle};
use points::Point;
pub use rayon;
use record::{AXES, DIRECTION, dot};
use rlx_ad::Matrix;
pub use single::Single;
use sparse::{Refill, Refilled};

/// `f64`, under a name that survives the translation to [`Dual`].
pub type Float = f64;

/// A compound assignment that evaluates its right side first, as those of primitives do.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt, $value:expr) => {
        match $value {
            value => $place $operator value,
        }
    };
}

/// The oracle's `rayon::join`.
pub fn join<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    (a(), b())
}

type Gradient = (f64, f64, Vec<f64>);
type At<R> = fn(f64, f64, &[f64], &[f64]) -> R;
/// It also takes the inputs' tangents.
type Along<R> = fn(f64, f64, &[f64], &[f64], f64, f64, &[f64]) -> R;

/// A generated function.
#[derive(Clone, Copy)]
pub enum Operator {
    Gradient(At<(f64, Gradient)>),
    /// The gradient, from a pullback that has been used before.
    Pullback(At<(f64, Gradient)>),
    Jvp(Along<(f64, f64)>),
    Hvp(Along<Gradient>),
    Hessian(At<Vec<f64>>),
    /// A refill, and the dense matrix that it must equal.
    SparseJacobian(Refill, At<Matrix>),
    SparseHessian(Refill, At<Matrix>),
    /// The second derivative along the tangents.
    Curvature(Along<f64>),
}

pub struct Program {
    pub seed: u64,
    /// Whether `simd` or rayon may change its last digits.
    pub reorders: bool,
    pub is_about_loops: bool,
    pub plain: At<f64>,
    pub oracle: Oracle,
    pub operators: &'static [Operator],
}

/// What an operator gave, in the oracle's terms.
enum Answer {
    Slopes(f64, [f64; AXES]),
    Slope(f64, f64),
    Gradient([f64; AXES]),
    Curvatures([f64; AXES]),
    Curvature(f64),
}

impl Operator {
    fn name(self) -> &'static str {
        match self {
            Operator::Gradient(_) => "value_and_grad",
            Operator::Pullback(_) => "the pullback",
            Operator::Jvp(_) => "jvp",
            Operator::Hvp(_) => "hvp",
            Operator::Hessian(_) => "the Hessian",
            Operator::SparseJacobian(..) => "the sparse Jacobian",
            Operator::SparseHessian(..) => "the sparse Hessian",
            Operator::Curvature(_) => "the second directional derivative",
        }
    }

    /// The most inputs at which it is checked. A Hessian runs the program for every few of them.
    fn most_inputs(self) -> usize {
        match self {
            Operator::Hessian(_) => AXES,
            Operator::SparseHessian(..) => 100,
            _ => usize::MAX,
        }
    }

    fn apply(self, point: &Point, refilled: &mut Refilled) -> Answer {
        let (a, b, x, w, d) =
            (point.inputs[0], point.inputs[1], &point.inputs[2..], &point.constants, point.direction());
        let project = |(a, b, x): Gradient| point.project(&[&[a, b], &x[..]].concat());
        match self {
            Operator::Gradient(operator) | Operator::Pullback(operator) => {
                let (value, gradient) = operator(a, b, x, w);
                Answer::Slopes(value, project(gradient))
            }
            Operator::Jvp(jvp) => {
                let (value, slope) = jvp(a, b, x, w, d[0], d[1], &d[2..]);
                Answer::Slope(value, slope)
            }
            Operator::Hvp(hvp) => Answer::Curvatures(project(hvp(a, b, x, w, d[0], d[1], &d[2..]))),
            Operator::Hessian(hessian) => {
                let product: Vec<_> = hessian(a, b, x, w).chunks(d.len()).map(|row| dot(row, &d)).collect();
                Answer::Curvatures(point.project(&product))
            }
            Operator::SparseJacobian(refill, _) => {
                Answer::Gradient(point.project(refilled.at(point, refill).as_slice()))
            }
            Operator::SparseHessian(refill, _) => {
                let product: Vec<_> =
                    refilled.at(point, refill).as_slice().chunks(d.len()).map(|row| dot(row, &d)).collect();
                Answer::Curvatures(point.project(&product))
            }
            Operator::Curvature(curvature) => Answer::Curvature(curvature(a, b, x, w, d[0], d[1], &d[2..])),
        }
    }
}

impl Program {
    /// Prints `checked` or `skipped` for each point, and panics at a wrong number or effect.
    pub fn check(&self) {
        std::thread::spawn(|| {
            std::thread::sleep(std::time::Duration::from_secs(120));
            eprintln!("the program does not end");
            std::process::exit(1);
        });
        let mut refilled = Refilled::default();
        for point in Point::all(self.seed, self.is_about_loops) {
            eprintln!("at {}", point.name);
            let (Some(expected), of_oracle) = Effects::of(|| Expected::at(self.oracle, &point, self.reorders)) else {
                println!("skipped");
                continue;
            };
            let inputs = &point.inputs;
            let plain = Effects::of(|| (self.plain)(inputs[0], inputs[1], &inputs[2..], &point.constants));
            of_oracle.compare("the oracle itself", &plain.1);
            compare("the oracle's own value", expected.value, plain.0, expected.tolerances[0]);
            for &operator in self.operators {
                if inputs.len() <= operator.most_inputs() {
                    self.check_operator(operator, &point, (&expected, &plain), &mut refilled);
                    self.compare_with_dense(operator, &point, &expected, &refilled);
                }
            }
            println!("checked");
        }
    }

    /// At a true kink, the two Hessians may have taken different sides.
    fn compare_with_dense(&self, operator: Operator, point: &Point, expected: &Expected, refilled: &Refilled) {
        let (dense, order) = match operator {
            Operator::SparseJacobian(_, dense) => (dense, 1),
            Operator::SparseHessian(_, dense) if expected.curvatures(self.oracle, point).is_some() => (dense, 2),
            _ => return,
        };
        refilled.compare(
            operator.name(),
            &dense(point.inputs[0], point.inputs[1], &point.inputs[2..], &point.constants),
            expected.tolerances[order],
        );
    }

    fn check_operator(
        &self,
        operator: Operator,
        point: &Point,
        (expected, plain): (&Expected, &(f64, Effects)),
        refilled: &mut Refilled,
    ) {
        let (name, (answer, effects)) = (operator.name(), Effects::of(|| operator.apply(point, refilled)));
        effects.compare(name, &plain.1);
        if let Answer::Slopes(value, _) | Answer::Slope(value, _) = answer {
            assert_eq!(effects.runs, 1, "{name} runs the function once");
            let tolerance = if self.reorders { expected.tolerances[0] } else { 0.0 };
            compare(&format!("the value of {name}"), value, plain.0, tolerance);
        }
        let [_, of_slope, of_curvature] = expected.tolerances;
        let compare_all = |found: [f64; AXES], expected: [f64; AXES], tolerance: f64| {
            (0..AXES).for_each(|i| compare(&format!("entry {i} of {name}"), found[i], expected[i], tolerance));
        };
        // The direction adds up the errors of all axes.
        let spread: f64 = DIRECTION.iter().map(|step| step.abs()).sum();
        match answer {
            Answer::Slopes(_, slopes) | Answer::Gradient(slopes) => compare_all(slopes, expected.slopes, of_slope),
            Answer::Slope(_, slope) => compare(name, slope, dot(&expected.slopes, &DIRECTION), spread * of_slope),
            Answer::Curvatures(found) => match expected.curvatures(self.oracle, point) {
                Some(curvatures) => compare_all(found, curvatures, spread * of_curvature),
                None => assert!(found.iter().all(|entry| entry.is_finite()), "{name} at a kink is {found:?}"),
            },
            Answer::Curvature(found) => match expected.curvatures(self.oracle, point) {
                Some(curvatures) => compare(name, found, dot(&curvatures, &DIRECTION), spread * spread * of_curvature),
                None => assert!(found.is_finite(), "{name} at a kink is {found}"),
            },
        }
    }
}

fn compare(what: &str, found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{what} is {found}, but should be {expected} ± {tolerance:.1e}");
}
