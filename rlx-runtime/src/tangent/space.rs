//! What users do with tangents: arithmetic, steps, and flat slices for solvers.

use alloc::vec::Vec;
use core::borrow::Borrow;

use num_traits::Float;

use super::{Differentiable, check};

/// The numbers of any [`Differentiable`] value, tangents included.
///
/// Their order is that of a Jacobian's columns: fields as they are declared and elements by position, depth first.
/// A complex number gives its real part first, a matrix of nalgebra or glam goes by columns, and an array of ndarray by
/// rows. Skipped fields, integers and `None` have no numbers.
pub trait Parameters: Differentiable {
    /// How many numbers it has.
    fn dimension(&self) -> usize {
        let mut count = 0;
        self.visit_numbers(None, &mut |own, _| {
            count += 1;
            own
        });
        count
    }

    /// Its numbers.
    fn to_flat(&self) -> Vec<f64> {
        let mut flat = alloc::vec![0.0; self.dimension()];
        self.write_flat(&mut flat);
        flat
    }

    /// Overwrites `flat` with its numbers. Panics unless there are as many.
    #[track_caller]
    fn write_flat(&self, flat: &mut [f64]) {
        check_len(self.dimension(), flat.len());
        let mut places = flat.iter_mut();
        self.visit_numbers(None, &mut |own, _| places.next().map_or(own, |place| core::mem::replace(place, own)));
    }

    /// Takes its numbers from `flat`, rounded to their own precision. Panics unless there are as many.
    #[track_caller]
    fn read_flat(&mut self, flat: &[f64]) {
        check_len(self.dimension(), flat.len());
        let mut numbers = flat.iter().copied();
        self.visit_numbers_mut(None, &mut |own, _| numbers.next().unwrap_or(own));
    }

    /// A copy with the numbers in `flat`, for a solver that works on slices. Panics unless there are as many.
    #[must_use]
    #[track_caller]
    fn with_flat(&self, flat: &[f64]) -> Self
    where
        Self: Clone,
    {
        let mut copy = self.clone();
        copy.read_flat(flat);
        copy
    }

    /// Adds `scale` times `direction`, as in `model.step(-rate, &gradient)`. Panics if the shapes differ.
    #[track_caller]
    fn step(&mut self, scale: f64, direction: &Self::TangentBuffer) {
        check(("direction", "self"), self, direction);
        self.visit_numbers_mut(Some(direction), &mut |own: f64, other: f64| own + scale * other);
    }
}

impl<T: Differentiable + ?Sized> Parameters for T {}

#[track_caller]
fn check_len(numbers: usize, len: usize) {
    assert!(numbers == len, "the value has {numbers} numbers, but the slice has length {len}");
}

/// Arithmetic on every tangent type. Operations on two tangents panic if their shapes differ.
///
/// [`Differentiable::zero_tangent`] gives the zero, and [`Parameters::step`] adds in place. Derived tangents also have
/// the operators `+`, `-` and `* f64`.
pub trait VectorSpace: Differentiable<Tangent = Self> + Clone + Borrow<Self::TangentBuffer> {
    /// The sum.
    #[must_use]
    #[track_caller]
    fn plus(mut self, other: &Self) -> Self {
        self.step(1.0, other.borrow());
        self
    }

    /// The difference.
    #[must_use]
    #[track_caller]
    fn minus(mut self, other: &Self) -> Self {
        self.step(-1.0, other.borrow());
        self
    }

    /// Every number times `factor`.
    #[must_use]
    fn scaled(self, factor: f64) -> Self {
        self.mapped(|own| own * factor)
    }

    /// What `function` makes of each number, rounded to that number's precision.
    #[must_use]
    fn mapped(mut self, mut function: impl FnMut(f64) -> f64) -> Self {
        self.visit_numbers_mut(None, &mut |own, _| function(own));
        self
    }

    /// What `function` makes of each number and the same number of `other`.
    #[must_use]
    #[track_caller]
    fn zipped(mut self, other: &Self, mut function: impl FnMut(f64, f64) -> f64) -> Self {
        check(("partner", "self"), &self, other.borrow());
        self.visit_numbers_mut(Some(other.borrow()), &mut function);
        self
    }

    /// The sum of the products of their numbers.
    #[track_caller]
    fn dot(&self, other: &Self) -> f64 {
        check(("partner", "self"), self, other.borrow());
        let mut total = 0.0;
        self.visit_numbers(Some(other.borrow()), &mut |own, other| {
            total += own * other;
            own
        });
        total
    }

    /// The Euclidean length of all its numbers. It overflows only if that length does.
    fn norm(&self) -> f64 {
        let squared = self.dot(self);
        if squared.is_normal() || squared.is_nan() {
            return Float::sqrt(squared);
        }
        self.to_flat().into_iter().fold(0.0, Float::hypot)
    }
}

impl<T: Differentiable<Tangent = T> + Clone + Borrow<T::TangentBuffer>> VectorSpace for T {}

/// Gives a derived tangent its operators.
#[doc(hidden)]
#[macro_export]
macro_rules! __tangent_operators {
    ([$($generics:tt)*] $ty:ty, [$($bounds:tt)*]) => {
        $crate::__private::tangent_operators!(@ [$($generics)*] $ty, [$($bounds)*] Add add AddAssign add_assign 1.0);
        $crate::__private::tangent_operators!(@ [$($generics)*] $ty, [$($bounds)*] Sub sub SubAssign sub_assign -1.0);

        impl $($generics)* ::core::ops::Mul<::core::primitive::f64> for $ty $($bounds)* {
            type Output = Self;

            #[inline]
            fn mul(self, factor: ::core::primitive::f64) -> Self {
                $crate::VectorSpace::scaled(self, factor)
            }
        }

        impl $($generics)* ::core::ops::Neg for $ty $($bounds)* {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                $crate::VectorSpace::scaled(self, -1.0)
            }
        }
    };
    (@ [$($generics:tt)*] $ty:ty, [$($bounds:tt)*] $trait:ident $name:ident $assign:ident $update:ident $sign:literal) => {
        impl $($generics)* ::core::ops::$trait for $ty $($bounds)* {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $name(mut self, other: Self) -> Self {
                ::core::ops::$assign::$update(&mut self, other);
                self
            }
        }

        impl $($generics)* ::core::ops::$assign for $ty $($bounds)* {
            #[inline]
            #[track_caller]
            fn $update(&mut self, other: Self) {
                $crate::Parameters::step(self, $sign, &other);
            }
        }
    };
}
