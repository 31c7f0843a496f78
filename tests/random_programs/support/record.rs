//! The oracle's memory: the derivatives of every number of one run, and what that run has met.
//!
//! The partial derivatives of each operation come from num-dual. Only the chain rule is here.

use std::array::from_fn;
use std::cell::RefCell;

use num_dual::HyperDual64;

/// Derivatives are taken along this many directions of the inputs.
pub const AXES: usize = 6;

/// The combination of the axes along which tangents go.
pub const DIRECTION: [f64; AXES] = [0.7, -1.1, 0.4, 1.3, -0.6, 0.9];

/// A run with more operations than this would take too long without optimisation.
const MOST_NUMBERS: usize = 60_000;

#[derive(Clone, Copy, Default)]
pub struct Number {
    pub value: f64,
    pub slopes: [f64; AXES],
    /// The derivatives of `slopes` along `DIRECTION`.
    pub curvatures: [f64; AXES],
    /// What the value, a slope and a curvature would be if no terms cancelled. Rounding errors grow with these.
    pub bulk: [f64; 3],
}

/// What a run has met that limits a comparison with it.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    /// The largest of each bulk.
    pub peaks: [f64; 3],
    /// How many results were rounded to `f32`.
    pub single_roundings: usize,
    /// Rounding could have decided a branch, or a number was NaN.
    pub is_unfair: bool,
    /// A comparison was of equal numbers, which `simd` may round apart.
    pub has_equality: bool,
    /// `max`, `min` or `abs` had sides with different slopes to choose from.
    pub has_tie: bool,
    /// There was a kink at which any finite curvature is right.
    pub has_kink: bool,
    /// `max` or `min` was free to return either zero.
    pub has_mixed_zeros: bool,
}

#[derive(Default)]
pub struct Record {
    numbers: Vec<Number>,
    pub findings: Findings,
    /// The direction that picks the side of each tie. Without one, each side gets half.
    side: Option<[f64; AXES]>,
}

impl Record {
    pub fn new(side: Option<[f64; AXES]>) -> Record {
        Record { side, ..Record::default() }
    }
}

thread_local! {
    pub static RECORD: RefCell<Record> = RefCell::default();
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub fn find(change: impl FnOnce(&mut Findings)) {
    RECORD.with_borrow_mut(|record| change(&mut record.findings));
}

impl Number {
    pub fn constant(value: f64) -> Number {
        Number { value, bulk: [if value.is_finite() { value.abs() } else { 0.0 }, 0.0, 0.0], ..Number::default() }
    }

    /// The result of `operation`, whose `value` comes from std so that it has the bits that the function has.
    ///
    /// `slack` is added to the size of each partial derivative, for rules whose error is not relative to their result.
    pub fn of<const N: usize>(
        value: f64,
        operands: [Number; N],
        slack: f64,
        operation: impl Fn([HyperDual64; N]) -> HyperDual64,
    ) -> Number {
        let mut result = Number::constant(value);
        // An infinite bound is flat, and so is all that follows from it alone.
        let is_finite = |i: &usize| value.is_finite() && operands[*i].value.is_finite();
        for i in (0..N).filter(is_finite) {
            for j in (0..N).filter(is_finite) {
                let seeded = |k: usize| HyperDual64::new(operands[k].value, f64::from(k == i), f64::from(k == j), 0.0);
                let (partials, own, other) = (operation(from_fn(seeded)), &operands[i], &operands[j]);
                let (first, second) = (if i == j { partials.eps1 } else { 0.0 }, partials.eps1eps2);
                let step = dot(&other.slopes, &DIRECTION);
                for axis in 0..AXES {
                    result.slopes[axis] += first * own.slopes[axis];
                    result.curvatures[axis] += first * own.curvatures[axis] + second * own.slopes[axis] * step;
                }
                (0..3).for_each(|order| result.bulk[order] += (first.abs() + slack) * own.bulk[order]);
                result.bulk[2] += (second.abs() + slack) * own.bulk[1] * other.bulk[1];
            }
        }
        result
    }

    /// Stores the number and returns its position. It ends the process if the run has grown too long.
    pub fn stored(self) -> u32 {
        RECORD.with_borrow_mut(|Record { numbers, findings, .. }| {
            if numbers.len() > MOST_NUMBERS {
                println!("too long");
                std::process::exit(0);
            }
            findings.is_unfair |= self.value.is_nan() || !self.bulk.iter().all(|bulk| bulk.is_finite());
            findings.peaks = from_fn(|order| findings.peaks[order].max(self.bulk[order]));
            numbers.push(self);
            numbers.len() as u32 - 1
        })
    }

    pub fn at(position: u32) -> Number {
        RECORD.with_borrow(|record| record.numbers[position as usize])
    }

    /// Notes if rounding could decide which of two numbers is larger.
    pub fn separate(&self, other: &Number) {
        let is_near = (self.value - other.value).abs() < 1e-9 + 1e-13 * (self.bulk[0] + other.bulk[0]);
        find(|findings| {
            findings.has_equality |= self.value == other.value;
            findings.is_unfair |= is_near && self.value != other.value;
        });
    }

    /// The larger of two numbers if `sign` is 1, and the smaller if it is -1.
    pub fn extreme(self, other: Number, sign: f64, value: f64) -> Number {
        self.separate(&other);
        let mut lead = sign * (self.value - other.value);
        if self.value == other.value {
            let differs =
                |own: &[f64; AXES], others: &[f64; AXES]| (0..AXES).any(|i| (own[i] - others[i]).abs() > 1e-12);
            let has_tie = differs(&self.slopes, &other.slopes);
            find(|findings| {
                findings.has_tie |= has_tie;
                findings.has_kink |= !has_tie && differs(&self.curvatures, &other.curvatures);
            });
            let side = RECORD.with_borrow(|record| record.side).filter(|_| has_tie);
            lead = side.map_or(0.0, |side| sign * (dot(&self.slopes, &side) - dot(&other.slopes, &side)));
        }
        let chosen = match lead {
            0.0 => Number::of(value, [self, other], 0.0, |[own, other]| (own + other) * 0.5),
            0.0.. => self,
            _ => other,
        };
        Number { value, ..chosen }
    }
}
