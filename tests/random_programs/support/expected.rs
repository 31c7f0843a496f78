//! What the oracle expects at one point, and how closely.

use std::array::from_fn;

use super::dual::Dual;
use super::points::{Point, scattered};
use super::record::{AXES, DIRECTION, Findings, Number, RECORD, Record};

/// A program on the oracle's numbers.
pub type Oracle = fn(Dual, Dual, &[Dual], &[Dual]) -> Dual;

/// How many directions must agree on the derivatives at a tie, for the function to count as smooth there.
const SIDES: usize = 40;

/// A wider tolerance than this could hide a wrong derivative.
const WIDEST: f64 = 1e-2;

pub struct Expected {
    pub value: f64,
    pub slopes: [f64; AXES],
    /// For the value and each order.
    pub tolerances: [f64; 3],
    curvatures: [f64; AXES],
    findings: Findings,
}

fn run(oracle: Oracle, point: &Point, side: Option<[f64; AXES]>) -> (Number, Findings) {
    RECORD.set(Record::new(side));
    let input = |(&value, &slopes)| Dual::new(Number { value, slopes, curvatures: [0.0; AXES], bulk: [1.5, 1.5, 0.0] });
    let inputs: Vec<_> = point.inputs.iter().zip(&point.axes).map(input).collect();
    let constants: Vec<_> = point.constants.iter().copied().map(Dual::constant).collect();
    let result = oracle(inputs[0], inputs[1], &inputs[2..], &constants).number();
    (result, RECORD.with_borrow(|record| record.findings))
}

impl Expected {
    /// `None` where no comparison would be fair.
    pub fn at(oracle: Oracle, point: &Point, reorders: bool) -> Option<Expected> {
        let (Number { value, slopes, curvatures, .. }, findings) = run(oracle, point, None);
        // With `simd` the slopes are also taken at slightly different values.
        let drift = if reorders { 1e-14 * findings.peaks[0] } else { 0.0 };
        let single = if findings.single_roundings > 0 { 2e-7 * (findings.single_roundings + 3) as f64 } else { 0.0 };
        let [of_value, of_slope, of_curvature] = findings.peaks.map(|peak| peak.max(1.0));
        let unit = 1e-11 + single + drift;
        let tolerances =
            [1e-12 * of_value, unit * of_slope + drift * of_curvature.sqrt(), unit * (of_slope + of_curvature)];
        let is_unfair = findings.is_unfair || reorders && findings.has_equality || tolerances[1] > WIDEST;
        (!is_unfair && value.is_finite()).then_some(Expected { value, slopes, tolerances, curvatures, findings })
    }

    /// The Hessian's product with the direction, unless the function has a true kink here.
    pub fn curvatures(&self, oracle: Oracle, point: &Point) -> Option<[f64; AXES]> {
        if self.findings.has_kink || !self.findings.has_tie {
            return (!self.findings.has_kink).then_some(self.curvatures);
        }
        // So few directions say nothing about the many ties of a long input.
        if point.inputs.len() > AXES {
            return None;
        }
        let (first, _) = run(oracle, point, Some(DIRECTION));
        let is_close = |left: &[f64; AXES], right: &[f64; AXES]| (0..AXES).all(|i| (left[i] - right[i]).abs() < 1e-12);
        let agrees = |side: usize| {
            // Cubes lie near the axes, which are the directions that a Hessian takes.
            let (number, findings) = run(oracle, point, Some(from_fn(|axis| scattered(side, axis).powi(3))));
            !findings.has_kink
                && is_close(&number.slopes, &self.slopes)
                && is_close(&number.curvatures, &first.curvatures)
        };
        (0..SIDES).all(agrees).then_some(first.curvatures)
    }
}
