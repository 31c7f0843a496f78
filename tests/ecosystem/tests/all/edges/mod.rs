//! Each crate's special cases: its shortcuts, NaN, branch cuts, odd shapes, and very large and very small numbers.

mod complex;
mod glam;
mod nalgebra;
mod ndarray;

use num_traits::Float;

/// A function of some numbers and of the index of a variant, with its derivatives.
#[allow(clippy::type_complexity, reason = "these are the signatures of the generated functions")]
struct Derivatives<T> {
    function: fn(&[T], usize) -> T,
    reverse: fn(&[T], usize) -> (T, Vec<T>),
    forward: fn(&[T], usize, &[T]) -> (T, T),
    second: fn(&[T], usize, &[T]) -> Vec<T>,
    hessian: fn(&[T], usize) -> rlx_ad::Matrix,
    variant: usize,
}

/// The [`Derivatives`] of `|x: real, variant| body`.
macro_rules! derivatives {
    (|$x:ident: $real:ty, $variant:ident| $body:expr) => {{
        #[rlx_ad::differentiate(hessian)]
        fn f($x: &[$real], $variant: usize) -> $real {
            $body
        }

        $crate::edges::Derivatives {
            function: f,
            reverse: value_and_grad_f,
            forward: jvp_f,
            second: hvp_f,
            hessian: hessian_f,
            variant: 0,
        }
    }};
}

use derivatives;

fn widened<T: Float>(numbers: impl IntoIterator<Item = T>) -> Vec<f64> {
    numbers.into_iter().map(|number| number.to_f64().unwrap()).collect()
}

fn narrowed<T: Float>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|&number| T::from(number).unwrap()).collect()
}

fn unit<T: Float>(len: usize, axis: usize) -> Vec<T> {
    (0..len).map(|at| if at == axis { T::one() } else { T::zero() }).collect()
}

impl<T: Float> Derivatives<T> {
    fn variant(&self, variant: usize) -> Self {
        Self { variant, ..*self }
    }

    /// The error is measured against the largest entry, so that zero does not pass for a tiny number.
    #[track_caller]
    fn compare(&self, what: &str, at: &[f64], got: &[f64], want: &[f64], slack: f64) {
        let size = want.iter().fold(0.0, |size, want| want.abs().max(size));
        let slack = slack + 300.0 * T::epsilon().to_f64().unwrap() * size;
        let holds = got.len() == want.len() && got.iter().zip(want).all(|(a, b)| a == b || (a - b).abs() <= slack);
        assert!(holds, "{what} of variant {} at {at:?}: got {got:?}, want {want:?}", self.variant);
    }

    #[track_caller]
    fn gradient_within(&self, at: &[f64], want: &[f64], slack: f64) {
        let x = narrowed(at);
        let (value, gradient) = (self.reverse)(&x, self.variant);
        let plain = (self.function)(&x, self.variant);
        assert!(value == plain || value.is_nan() && plain.is_nan(), "value of variant {} at {at:?}", self.variant);
        self.compare("gradient", at, &widened(gradient), want, slack);
        let slopes = (0..x.len()).map(|axis| (self.forward)(&x, self.variant, &unit(x.len(), axis)).1);
        self.compare("tangent", at, &widened(slopes), want, slack);
    }

    #[track_caller]
    fn hessian_within(&self, at: &[f64], want: &[f64], slack: f64) {
        let rows = (0..at.len()).flat_map(|axis| (self.second)(&narrowed(at), self.variant, &unit(at.len(), axis)));
        self.compare("Hessian", at, &widened(rows), want, slack);
        self.compare("whole Hessian", at, (self.hessian)(&narrowed(at), self.variant).as_slice(), want, slack);
    }

    /// Checks both modes.
    #[track_caller]
    fn has_gradient(&self, at: &[f64], want: &[f64]) -> &Self {
        self.gradient_within(at, want, 0.0);
        self
    }

    /// `want` lists its rows.
    #[track_caller]
    fn has_hessian(&self, at: &[f64], want: &[f64]) -> &Self {
        self.hessian_within(at, want, 0.0);
        self
    }
}

impl Derivatives<f64> {
    /// Checks two orders against fourth-order differences.
    #[track_caller]
    fn is_smooth_at(&self, at: &[f64]) {
        let differences = |function: &dyn Fn(&[f64]) -> Vec<f64>| {
            let along = |axis: usize| {
                let [a, b, c, d] = [2e-4, 1e-4, -1e-4, -2e-4].map(|step| {
                    let mut x = at.to_vec();
                    x[axis] += step;
                    function(&x)
                });
                (0..a.len()).map(move |i| (8.0 * (b[i] - c[i]) - (a[i] - d[i])) / 12e-4)
            };
            Vec::from_iter((0..at.len()).flat_map(along))
        };
        self.gradient_within(at, &differences(&|x| vec![(self.function)(x, self.variant)]), 1e-7);
        self.hessian_within(at, &differences(&|x| (self.reverse)(x, self.variant).1), 1e-7);
    }
}
