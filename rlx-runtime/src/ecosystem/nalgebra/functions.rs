//! The free functions of nalgebra.

pub use super::nalgebra::{center, convert, distance, distance_squared};

use super::nalgebra::{Point, Point1};
use super::types::Field;
use crate::dense::Converted;
use crate::dense::declare::{formulas, free_functions, written};
use crate::dense::formulas::{Elementwise, Length, SquaredLength};
use crate::key::key;
use crate::library::known::Sample;
use crate::scalar::rules;

free_functions! {
    center[T: Field, const D: usize](a: &Point<T, D>, b: &Point<T, D>) -> Point<T, D>,
        as (&'static Point1<f64>, &'static Point1<f64>) => Point1<f64>;
    distance[T: Field, const D: usize](a: &Point<T, D>, b: &Point<T, D>) -> T,
        as (&'static Point1<f64>, &'static Point1<f64>) => f64;
    distance_squared[T: Field, const D: usize](a: &Point<T, D>, b: &Point<T, D>) -> T,
        as (&'static Point1<f64>, &'static Point1<f64>) => f64;
}

formulas! {
    impl [] for Functions, of T, where [];

    New center[T: Field, const D: usize](a: &'a Point<T, D>, b: &'a Point<T, D>) -> Point<T, D> => 2 Elementwise<rules::midpoint>;
    New distance[T: Field, const D: usize](a: &'a Point<T, D>, b: &'a Point<T, D>) -> T => 2 Length;
    New distance_squared[T: Field, const D: usize](a: &'a Point<T, D>, b: &'a Point<T, D>) -> T => 2 SquaredLength;
}

impl Sample<{ key("convert") }> for Functions {
    type Arguments = (f64,);
    type Result = f64;
}

// It is `as` between numbers. Its own bound is a trait of simba, which the original call has met.
written! {
    impl [] for Functions, where [], |_|

    New fn convert[From: Converted<To>, To: crate::tangent::Floating](number: From => input) -> To, From::Back, given2[A, B] {
        number.converted::<M>(input.shadow)
    }
}
