//! The checker: every generated function of an `f(x: &[T]) -> T` must agree with `f` and with a reference gradient.

use approx::relative_eq;
use rlx_ad::Real;

/// The [`Derivatives`] of the `f` in scope, whose arguments after the first are given here.
///
/// With `simd`, they are those of its attribute `#[differentiate(simd, name = simd_f)]`.
macro_rules! derivatives_of_f {
    (@ $simd:literal $grad:ident $value_and_grad:ident $write_grad:ident $jvp:ident $($constant:expr),*) => {
        $crate::check::Derivatives {
            label: format!("simd = {}, constants = {:?}", $simd, ($(&$constant,)*)),
            simd: $simd,
            function: &|x| f(x $(, $constant)*),
            grad: &|x| $grad(x $(, $constant)*),
            value_and_grad: &|x| $value_and_grad(x $(, $constant)*),
            write_grad: &|x, gradient| $write_grad(x $(, $constant)*, gradient),
            jvp: &|x, tangent| $jvp(x $(, $constant)*, tangent),
        }
    };
    (simd $(, $constant:expr)*) => {
        derivatives_of_f!(@ true grad_simd_f value_and_grad_simd_f write_grad_simd_f jvp_simd_f $($constant),*)
    };
    ($($constant:expr),*) => {
        derivatives_of_f!(@ false grad_f value_and_grad_f write_grad_f jvp_f $($constant),*)
    };
}

pub(crate) use derivatives_of_f;

type Of<'a, T, R> = &'a dyn Fn(&[T]) -> R;
type WriteGrad<'a, T> = &'a dyn Fn(&[T], &mut [T]) -> T;
type Jvp<'a, T> = &'a dyn Fn(&[T], &[T]) -> (T, T);

/// A function and what was generated for it.
pub struct Derivatives<'a, T> {
    pub label: String,
    pub simd: bool,
    pub function: Of<'a, T, T>,
    pub grad: Of<'a, T, Vec<T>>,
    pub value_and_grad: Of<'a, T, (T, Vec<T>)>,
    pub write_grad: WriteGrad<'a, T>,
    pub jvp: Jvp<'a, T>,
}

impl Derivatives<'_, f64> {
    /// Compares entry by entry, so that 0 does not pass for 1e-200.
    #[track_caller]
    pub fn have_gradient(&self, at: &[f64], want: &[f64]) {
        self.check(at, want, |want| if want == 0.0 { 1e-14 } else { 1e-11 * want.abs() });
    }

    #[track_caller]
    pub fn match_differences(&self, at: &[f64]) {
        self.are_near(at, &differences(self.function, at));
    }
}

impl<T: Real + Into<f64>> Derivatives<'_, T> {
    /// Compares on the scale of the largest entry, for a reference that has noise or another precision.
    #[track_caller]
    pub fn are_near(&self, at: &[T], want: &[f64]) {
        let scale = want.iter().fold(1e-2_f64, |scale, entry| scale.max(entry.abs()));
        self.check(at, want, |_| scale * Self::rounding().max(1e-7));
    }

    /// The relative error that a few hundred operations may leave.
    fn rounding() -> f64 {
        200.0 * T::epsilon().into()
    }

    #[track_caller]
    fn check(&self, at: &[T], want: &[f64], slack: impl Fn(f64) -> f64) {
        let label = format!("{}, {}", std::any::type_name::<T>(), self.label);
        let (value, gradient) = (self.value_and_grad)(at);
        // An entry that is added to, or left alone, stays NaN.
        let mut buffer = vec![T::nan(); at.len()];
        let mut values = vec![value, (self.write_grad)(at, &mut buffer), (self.jvp)(at, at).0];
        let (forward_values, forward): (Vec<T>, Vec<T>) =
            (0..at.len()).map(|i| (self.jvp)(at, &unit(at.len(), i))).unzip();
        values.extend(forward_values);

        let plain: f64 = (self.function)(at).into();
        let error = if self.simd { Self::rounding() } else { 0.0 };
        for value in values.into_iter().map(T::into) {
            let close = relative_eq!(value, plain, epsilon = error, max_relative = error);
            assert!(close, "value ({label}): got {value:?}, want {plain:?}");
        }

        let close = |(&got, &want): (&T, &f64)| {
            let got: f64 = got.into();
            got == want || (want.is_finite() && (got - want).abs() <= slack(want))
        };
        let gradients =
            [("grad", (self.grad)(at)), ("value_and_grad", gradient), ("write_grad", buffer), ("jvp", forward)];
        for (operator, got) in gradients {
            let agrees = got.len() == want.len() && got.iter().zip(want).all(close);
            assert!(agrees, "{operator} ({label}): got {got:?}, want {want:?}");
        }
    }
}

/// The `i`-th of `len` unit vectors.
pub fn unit<T: Real>(len: usize, i: usize) -> Vec<T> {
    (0..len).map(|j| if i == j { T::one() } else { T::zero() }).collect()
}

/// The gradient by sixth-order central differences.
pub fn differences(function: impl Fn(&[f64]) -> f64, at: &[f64]) -> Vec<f64> {
    let partial = |i: usize| {
        let step = 1e-3 * if at[i] == 0.0 { 1.0 } else { at[i].abs() };
        let moved = |steps: f64| {
            let mut x = at.to_vec();
            x[i] += steps * step;
            function(&x)
        };
        let across = |steps: f64| moved(steps) - moved(-steps);
        (45.0 * across(1.0) - 9.0 * across(2.0) + across(3.0)) / (60.0 * step)
    };
    (0..at.len()).map(partial).collect()
}

/// Defines a test for each `name(x) { body }`, which checks the body's gradient against differences at `AT`.
macro_rules! gradient_tests {
    ($($name:ident($x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[rlx_ad::differentiate]
            fn f($x: &[f64]) -> f64 {
                $($body)*
            }

            use $crate::check::derivatives_of_f;
            derivatives_of_f!().match_differences(AT);
        }
    )*};
}

pub(crate) use gradient_tests;

/// A sum in which every element counts differently, so that a derivative in the wrong position shows.
#[rlx_ad::differentiate]
pub fn digest(values: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..values.len() {
        total += (values[i] + i as f64).sin();
    }
    total
}

/// Like [`gradient_tests`], and also checks a pullback that is called twice, and the Hessian.
macro_rules! all_mode_tests {
    ($($name:ident($x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[rlx_ad::differentiate(pullback, hessian)]
            fn f($x: &[f64]) -> f64 {
                $($body)*
            }

            use $crate::check::{assert_hessian, assert_near, derivatives_of_f};
            derivatives_of_f!().match_differences(AT);
            let (_, pullback) = pullback_f(AT);
            assert_near(&pullback(1.0), &grad_f(AT));
            assert_near(&pullback(1.0), &grad_f(AT));
            assert_hessian(hessian_f, grad_f, AT);
        }
    )*};
}

pub(crate) use all_mode_tests;

/// Compares a Hessian with the differences of the gradient.
#[track_caller]
pub fn assert_hessian(hessian: fn(&[f64]) -> rlx_ad::Matrix, grad: fn(&[f64]) -> Vec<f64>, at: &[f64]) {
    let hessian = hessian(at);
    for row in 0..at.len() {
        let got: Vec<f64> = (0..at.len()).map(|col| hessian[(row, col)]).collect();
        assert_near(&got, &differences(|x| grad(x)[row], at));
    }
}

/// Compares on the scale of the largest entry.
#[track_caller]
pub fn assert_near(got: &[f64], want: &[f64]) {
    let scale = want.iter().fold(1e-2_f64, |scale, entry| scale.max(entry.abs()));
    let agrees = got.len() == want.len() && got.iter().zip(want).all(|(got, want)| (got - want).abs() <= 1e-6 * scale);
    assert!(agrees, "got {got:?}, want {want:?}");
}
