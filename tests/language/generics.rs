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

#[test]
fn own_scalar_trait() {
    trait Scalar: num_traits::Float + std::fmt::Debug + std::iter::Sum + 'static {
        fn lit(v: f64) -> Self {
            Self::from(v).unwrap()
        }
        const HALF: Self;
    }

    impl Scalar for f64 {
        const HALF: f64 = 0.5;
    }

    #[differentiate]
    fn g<S: Scalar>(x: &[S]) -> S {
        x.iter().map(|&v| S::HALF * v * v + S::lit(2.0) * v.tanh()).sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn operator_bounds() {
    use std::ops::{Add, Mul};

    #[differentiate]
    fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(a: &[T], b: &[T]) -> T {
        a.iter().zip(b).fold(T::default(), |s, (&a, &b)| s + a * b)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        dot(x, x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn into_bounds() {
    #[differentiate]
    fn square(value: impl Into<f64>, name: impl Into<String>) -> f64 {
        let (value, name): (f64, String) = (value.into(), name.into());
        value * value * name.len() as f64
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        square(x[0], "ab") * x[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn as_primitive() {
    use num_traits::{AsPrimitive, Float};

    #[differentiate]
    fn g<T: Float + AsPrimitive<f64>>(x: T) -> f64 {
        x.as_() * 2.0
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0]) * x[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn float_constants() {
    use num_traits::{Float, FloatConst};

    #[differentiate]
    fn gauss<T: Float + FloatConst>(x: T, s: T) -> T {
        let two = T::one() + T::one();
        (-(x * x) / (two * s * s)).exp() / (s * (two * T::PI()).sqrt()) + T::epsilon() * T::LN_2()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gauss(x[0], x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn generic_operator_impl() {
    use std::ops::{Add, AddAssign, Mul};

    #[derive(Differentiable, Clone, Copy)]
    struct Pair<T>(T, T);

    #[differentiate]
    impl<T: Add<Output = T>> Add for Pair<T> {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Pair(self.0 + other.0, self.1 + other.1)
        }
    }

    #[differentiate]
    impl<T: Copy + AddAssign + Mul<T, Output = T>> Pair<T> {
        fn dot(self, other: Self) -> T {
            let mut sum = self.0 * other.0;
            sum += self.1 * other.1;
            sum
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let pair = Pair(x[0], x[1]);
        assert_eq!(Pair(1, 2).dot(Pair(3, 4) + Pair(0, 0)), 11);
        (pair + Pair(1.0, x[0])).dot(pair)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn generic_integer_beside_the_inputs() {
    #[differentiate(wrt(v))]
    fn pick<I: std::ops::Add<Output = I> + Copy + Into<usize>>(v: &[f64], i: I) -> f64 {
        v[(i + i).into()] * v[1]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        pick(x, 0_u8)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
