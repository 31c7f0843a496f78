//! Checks derivatives against one gradient, and that gradient against differences.

use super::Rng;

/// A float type, with the errors that its rounding explains.
pub trait Precision: num_traits::Float + Into<f64> + 'static {
    /// The step of a central difference.
    const STEP: f64;
    /// The error of that difference, relative to the gradient's norm.
    const DIFFERENCE_ERROR: f64;
    /// The relative error between two orders of the same operations.
    const ROUNDING_ERROR: f64;
}

impl Precision for f64 {
    const STEP: f64 = 1e-6;
    const DIFFERENCE_ERROR: f64 = 1e-5;
    const ROUNDING_ERROR: f64 = 1e-10;
}

impl Precision for f32 {
    const STEP: f64 = 1e-2;
    const DIFFERENCE_ERROR: f64 = 1e-2;
    const ROUNDING_ERROR: f64 = 1e-4;
}

/// The value and gradient at `theta`, which every contender has to match.
pub struct Reference<'a, T> {
    theta: &'a [T],
    /// The plain function's result.
    pub value: f64,
    gradient: Vec<f64>,
}

impl<'a, T: Precision> Reference<'a, T> {
    /// Takes the value as given, and the gradient from `write_grad`.
    pub fn new(theta: &'a [T], value: T, write_grad: impl FnOnce(&[T], &mut [T]) -> T) -> Self {
        let mut gradient = vec![T::nan(); theta.len()];
        write_grad(theta, &mut gradient);
        Self { theta, value: value.into(), gradient: gradient.into_iter().map(T::into).collect() }
    }

    /// The derivative along `direction`.
    pub fn slope(&self, direction: &[f64]) -> f64 {
        self.gradient.iter().zip(direction).map(|(g, d)| g * d).sum()
    }

    fn norm(&self) -> f64 {
        self.slope(&self.gradient).sqrt()
    }

    /// Compares the value of `function`, and its differences along random directions.
    pub fn check_function(&self, function: impl Fn(&[T]) -> T) -> Result<(), String> {
        self.check_value(function(self.theta))?;
        let mut rng = Rng(3);
        (0..4).try_for_each(|_| {
            let direction = rng.vec(self.theta.len(), -1.0, 1.0);
            let along = |step: f64| -> f64 {
                let moved = self.theta.iter().zip(&direction).map(|(&x, d)| x + T::from(step * d).unwrap());
                function(&moved.collect::<Vec<_>>()).into()
            };
            let difference = (along(T::STEP) - along(-T::STEP)) / (2.0 * T::STEP);
            compare("a difference", difference, self.slope(&direction), T::DIFFERENCE_ERROR * self.norm())
        })
    }

    /// Compares the value and every entry of a gradient.
    pub fn check_gradient(&self, mut write_grad: impl FnMut(&[T], &mut [T]) -> T) -> Result<(), String> {
        // Another point first, so that anything kept between calls shows up as a wrong gradient.
        let elsewhere: Vec<T> = self.theta.iter().map(|&x| x * T::from(0.9).unwrap()).collect();
        let mut gradient = vec![T::nan(); self.theta.len()];
        write_grad(&elsewhere, &mut gradient);
        self.check_value(write_grad(self.theta, &mut gradient))?;
        // An entry may be the difference of two sums over all the others.
        let tolerance = T::ROUNDING_ERROR * self.norm();
        let mut entries = gradient.into_iter().zip(&self.gradient).enumerate();
        entries.try_for_each(|(i, (got, &want))| compare(&format!("entry {i}"), got.into(), want, tolerance))
    }

    /// Compares the result of forward mode along `direction`.
    pub fn check_jvp(&self, direction: &[f64], (value, tangent): (T, T)) -> Result<(), String> {
        self.check_value(value)?;
        compare("the tangent", tangent.into(), self.slope(direction), T::ROUNDING_ERROR * self.norm())
    }

    fn check_value(&self, value: T) -> Result<(), String> {
        compare("the value", value.into(), self.value, T::ROUNDING_ERROR * self.value.abs())
    }
}

fn compare(what: &str, got: f64, want: f64, tolerance: f64) -> Result<(), String> {
    if (got - want).abs() <= tolerance { Ok(()) } else { Err(format!("{what} is {got}, not {want}")) }
}
