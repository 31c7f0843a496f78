//! Where programs are checked. The inputs are `a`, `b` and the slice `x`, and `w` is a constant slice of that length.

use std::array::from_fn;

use super::record::{AXES, DIRECTION, dot};

/// Lengths on both sides of each threshold: a block of lanes, a round's first length, the sums that are put off, the
/// bytes of a round, and the capacity that a vector's shadow always follows.
const LENGTHS: [[usize; 6]; 3] =
    [[31, 32, 33, 64, 67, 97], [255, 256, 257, 258, 289, 513], [1023, 1025, 1100, 2049, 2100, 4099]];

pub struct Point {
    pub name: String,
    /// `a`, `b` and then `x`.
    pub inputs: Vec<f64>,
    pub constants: Vec<f64>,
    /// How each input moves along each axis. Six inputs have an axis each.
    pub axes: Vec<[f64; AXES]>,
}

/// Numbers between -1 and 1 without a pattern that a program could follow.
pub fn scattered(position: usize, stream: usize) -> f64 {
    let mixed = (position as u64 * 64 + stream as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}

impl Point {
    fn short(inputs: [f64; 6], constants: [f64; 4]) -> Point {
        let axes = (0..6).map(|input| from_fn(|axis| f64::from(axis == input))).collect();
        Point { name: format!("{inputs:?}"), inputs: inputs.into(), constants: constants.into(), axes }
    }

    fn long(len: usize) -> Point {
        Point {
            name: format!("{len} scattered numbers"),
            inputs: (0..len + 2).map(|i| 1.3 * scattered(i + len, AXES)).collect(),
            constants: (0..len).map(|i| scattered(i, AXES + 1)).collect(),
            axes: (0..len + 2).map(|i| from_fn(|axis| scattered(i, axis))).collect(),
        }
    }

    /// A perfect fit: all residuals are zero, and all comparisons are ties.
    fn flat(len: usize) -> Point {
        let mut inputs = vec![0.75; len + 2];
        inputs[1] = 0.0;
        Point { name: format!("{len} equal numbers"), inputs, constants: vec![0.75; len], ..Point::long(len) }
    }

    /// The points of one program, shortest first.
    pub fn all(seed: u64, is_about_loops: bool) -> Vec<Point> {
        let mut points = vec![
            Point::short([0.6137, 1.2291, -0.3719, 0.8423, 1.1057, 0.2683], [0.9173, -0.4409, 0.1277, 1.0831]),
            Point::short([-0.9241, 0.4517, 0.7331, -1.3109, 0.1571, 0.5939], [-0.2851, 0.6607, 1.3219, -0.7043]),
            Point::short([0.0, -0.5, 0.0, 0.0, 1.25, -0.5], [0.0, 1.0, 1.25, 0.0]),
            Point::short([1.0, 1.0, 1.0, -1.0, 1.0, 0.0], [1.0, 1.0, -1.0, 0.5]),
        ];
        let choice = |stream: usize| ((scattered(seed as usize, stream) + 1.0) * 3.0) as usize;
        let [medium, long, longest] = from_fn(|size| LENGTHS[size][choice(size)]);
        points.push(Point::long(medium));
        if is_about_loops {
            points.extend([Point::long(long), Point::flat(long.max(257)), Point::long(longest)]);
        } else {
            points.push(if choice(3) < 3 { Point::long(long) } else { Point::flat(long) });
        }
        points
    }

    /// The inputs' tangents.
    pub fn direction(&self) -> Vec<f64> {
        self.axes.iter().map(|axes| dot(axes, &DIRECTION)).collect()
    }

    /// A gradient's slope along each axis.
    pub fn project(&self, gradient: &[f64]) -> [f64; AXES] {
        assert_eq!(gradient.len(), self.inputs.len(), "the gradient has its inputs' shape");
        from_fn(|axis| gradient.iter().zip(&self.axes).map(|(slope, axes)| slope * axes[axis]).sum())
    }
}
