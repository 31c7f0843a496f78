//! The library that generated programs link to. It compares one program's derivatives with the oracle's.

mod dual;

pub use dual::Dual;
use dual::PEAK;
use rlx_ad::Matrix;

/// `f64`, under a name that survives the translation to [`Dual`].
pub type Float = f64;

/// A compound assignment that evaluates its right side first, as those of primitives do.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt, $value:expr) => {{
        let value = $value;
        $place $operator value;
    }};
}

type Gradient = (f64, f64, Vec<f64>);

/// From the arguments and their tangents.
pub type Product = fn(f64, f64, &[f64], f64, f64, &[f64]) -> Gradient;
type Jvp = fn(f64, f64, &[f64], f64, f64, &[f64]) -> (f64, f64);

pub struct Program {
    pub value_and_grad: fn(f64, f64, &[f64]) -> (f64, Gradient),
    pub jvp: Jvp,
    pub extra: Extra,
    pub oracle: fn(Dual, Dual, &[Dual]) -> Dual,
}

/// The one further operator that a program is built with.
pub enum Extra {
    Hessian(fn(f64, f64, &[f64]) -> Matrix),
    Hvp(Product),
    /// The second derivative along a direction.
    Curvature(fn(&[f64; 6], &[f64; 6]) -> f64),
    /// The gradient, from a pullback that has been used before.
    Pullback(fn(f64, f64, &[f64]) -> Gradient),
}

fn along_direction(entries: impl IntoIterator<Item = f64>) -> f64 {
    entries.into_iter().zip(DIRECTION).map(|(entry, step)| entry * step).sum()
}

fn flattened((a, b, x): Gradient) -> Vec<f64> {
    assert_eq!(x.len(), 4, "the gradient has its input's shape");
    [a, b].into_iter().chain(x).collect()
}

const POINTS: [[f64; 6]; 4] = [
    [0.6137, 1.2291, -0.3719, 0.8423, 1.1057, 0.2683],
    [-0.9241, 0.4517, 0.7331, -1.3109, 0.1571, 0.5939],
    [1.4173, -0.6823, 1.0619, 0.4877, -0.8147, -0.2243],
    [0.1831, 0.0947, -0.5521, -0.1213, 0.3907, 1.3463],
];
const DIRECTION: [f64; 6] = [0.7, -1.1, 0.4, 1.3, -0.6, 0.9];

/// Past this size, rounding errors could hide a wrong derivative.
const LARGEST: f64 = 1e4;

impl Program {
    /// Prints `checked` or `skipped` for each point, and panics at a wrong number.
    pub fn check(&self) {
        for point in &POINTS {
            PEAK.set(1.0);
            let along = |input| {
                let number =
                    |i: usize| Dual { value: point[i], slopes: [f64::from(i == input), DIRECTION[i]], curvature: 0.0 };
                let at: [Dual; 6] = std::array::from_fn(number);
                (self.oracle)(at[0], at[1], &at[2..])
            };
            let expected: [Dual; 6] = std::array::from_fn(along);
            if PEAK.get() > LARGEST {
                println!("skipped");
                continue;
            }
            let compare = |what: &str, found: f64, expected: f64| {
                let is_close = (found - expected).abs() <= 1e-10 * PEAK.get() * PEAK.get();
                assert!(is_close, "{what} at {point:?} is {found}, but the oracle has {expected}");
            };

            let (value, slope) =
                (self.jvp)(point[0], point[1], &point[2..], DIRECTION[0], DIRECTION[1], &DIRECTION[2..]);
            compare("the value of jvp", value, expected[0].value);
            compare("jvp", slope, expected[0].slopes[1]);

            let compare_all = |what: &str, found: Vec<f64>, expected: [f64; 6]| {
                (0..6).for_each(|input| compare(&format!("entry {input} of {what}"), found[input], expected[input]));
            };
            let (slopes, product) = (expected.map(|it| it.slopes[0]), expected.map(|it| it.curvature));
            let (a, b, x) = (point[0], point[1], &point[2..]);
            let (value, gradient) = (self.value_and_grad)(a, b, x);
            compare("the value of value_and_grad", value, expected[0].value);
            compare_all("the gradient", flattened(gradient), slopes);
            match self.extra {
                Extra::Hessian(hessian) => {
                    let rows = hessian(a, b, x).into_vec();
                    compare_all(
                        "the Hessian's product",
                        rows.chunks(6).map(|row| along_direction(row.to_vec())).collect(),
                        product,
                    );
                }
                Extra::Hvp(hvp) => {
                    compare_all("hvp", flattened(hvp(a, b, x, DIRECTION[0], DIRECTION[1], &DIRECTION[2..])), product);
                }
                Extra::Curvature(curvature) => {
                    compare("the curvature", curvature(point, &DIRECTION), along_direction(product))
                }
                Extra::Pullback(pullback) => compare_all("the pullback", flattened(pullback(a, b, x)), slopes),
            }
            println!("checked");
        }
    }
}
