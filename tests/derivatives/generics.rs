//! Generic scalars, generic types, trait impls and conversions between precisions.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn float_bound() {
    use num_traits::{Float, FromPrimitive};
    #[differentiate]
    fn spread<T: Float + FromPrimitive + std::iter::Sum>(x: &[T]) -> T {
        let n = T::from_usize(x.len()).unwrap();
        let mean = n.recip() * x.iter().copied().sum();
        x.iter().fold(T::zero(), |s, &v| s + (v - mean).powi(2)).sqrt() * T::from(0.5).unwrap()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        spread(x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn conversions_carry_derivatives() {
    use num_traits::{Float, FromPrimitive};
    #[differentiate]
    fn round_trip<T>(x: T) -> T
    where
        T: Float + FromPrimitive + Into<f64>,
    {
        let wide: f64 = x.into();
        T::from_f64(wide.sin()).unwrap() * T::from(x.to_f64().unwrap()).unwrap()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        round_trip(x[0]) * x[1]
    }

    derivatives_of_f!().match_differences(&[0.5, 1.25]);
}

#[test]
fn mixed_precision() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let narrow = x[0] as f32;
        f64::from(narrow * narrow) * x[1]
    }

    derivatives_of_f!().have_gradient(&[0.5, 1.25], &[1.25, 0.25]);
}

#[test]
fn const_generic_struct() {
    #[derive(Differentiable)]
    struct Poly<T, const N: usize> {
        coefficients: [T; N],
    }

    #[differentiate]
    impl<T: num_traits::Float, const N: usize> Poly<T, N> {
        fn at(&self, t: T) -> T {
            self.coefficients.iter().rev().fold(T::zero(), |s, &c| s * t + c)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Poly { coefficients: [x[0], 2.0, x[1]] }.at(x[2])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn borrowed_fields_and_aliases() {
    type Real = f64;
    type Count = usize;
    #[derive(Differentiable)]
    struct View<'a> {
        values: &'a [Real],
        stride: Count,
    }

    #[differentiate]
    fn corner(view: &View<'_>, k: Count) -> Real {
        view.values[0] * view.values[k * view.stride]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        corner(&View { values: x, stride: 2 }, 1)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}
