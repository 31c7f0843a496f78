//! Compares every operator of a kernel, on every back end, with the scalar derivatives.

#[cfg(feature = "gpu")]
#[path = "portable.rs"]
pub mod portable;

#[cfg(feature = "gpu")]
use rlx_ad::gpu::{Buffer, Error, Gpu};

/// Puts `#[differentiate(batch, ..)]` on an item, and `gpu` too if the feature is on.
macro_rules! kernel {
    ([$($option:tt)*] $item:item) => {
        #[cfg_attr(feature = "gpu", rlx_ad::differentiate(gpu, $($option)*))]
        #[cfg_attr(not(feature = "gpu"), rlx_ad::differentiate($($option)*))]
        $item
    };
}

/// Defines a test of `fn f(a: f64, b: f64, w: &[f64]) -> f64`, from its parameters' names and its body.
macro_rules! program {
    ($name:ident $([$($option:tt)*])? |$a:ident, $b:ident, $w:ident| $body:block) => {
        #[test]
        fn $name() {
            kernel!([batch, $($($option)*)?] #[allow(unused_variables, clippy::style)] fn f($a: f64, $b: f64, $w: &[f64]) -> f64 $body);
            crate::check::Program {
                scalar: value_and_grad_f,
                gradient: batch_value_and_grad_f,
                jvp: batch_jvp_f,
                jacobian: batch_jacobian_f,
                #[cfg(feature = "gpu")]
                on_gpu: (gpu_value_and_grad_f, gpu_jvp_f, gpu_jacobian_f),
            }
            .check();
        }
    };
}

type Gradient<T> = (T, (T, T, T));
type Jvp<T, Out> = fn(&T, &T, &T, &T, &T, &T) -> Out;
type Operator<T, Out> = fn(&T, &T, &T) -> Out;
type Scalar = fn(f64, f64, &[f64]) -> (f64, (f64, f64, Vec<f64>));
#[cfg(feature = "gpu")]
type Reals = Buffer<f64>;
#[cfg(feature = "gpu")]
type OnGpu = (
    Operator<Reals, Result<Gradient<Reals>, Error>>,
    Jvp<Reals, Result<(Reals, Reals), Error>>,
    Operator<Reals, Result<Reals, Error>>,
);

pub struct Program {
    pub scalar: Scalar,
    pub gradient: Operator<[f64], Gradient<Vec<f64>>>,
    pub jvp: Jvp<[f64], (Vec<f64>, Vec<f64>)>,
    pub jacobian: Operator<[f64], Vec<f64>>,
    #[cfg(feature = "gpu")]
    pub on_gpu: OnGpu,
}

/// No multiple of a block or a workgroup.
const ITEMS: usize = 601;
/// With `a` and `b`, more than a chunk of columns and no multiple of one.
const SHARED: usize = 9;

/// `len` numbers that are spread evenly between `-2` and `2`.
pub fn samples(len: usize, seed: u32) -> Vec<f64> {
    let step = (f64::from(seed) + 0.37).sqrt();
    (1..=len).map(|at| (at as f64 * step).fract() * 4.0 - 2.0).collect()
}

/// NaN equals NaN. The tolerance is relative, and absolute below 1.
#[track_caller]
pub fn assert_close<T: Copy + Into<f64>>(what: &str, found: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "the length of {what}");
    for (at, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected): (f64, f64) = (found.into(), expected.into());
        let is_close = expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(
            is_close || found == expected || found.is_nan() && expected.is_nan(),
            "{what}[{at}] is {found:e}, not {expected:e}"
        );
    }
}

#[cfg(feature = "gpu")]
pub fn gpu() -> &'static Gpu {
    static GPU: std::sync::LazyLock<Gpu> =
        std::sync::LazyLock::new(|| Gpu::allowing_software().expect("these tests need an adapter"));
    &GPU
}

#[cfg(feature = "gpu")]
pub fn upload<T: rlx_ad::Differentiable>(values: &[T]) -> Buffer<T> {
    gpu().upload(values).unwrap()
}

/// It also checks the shaders that are new.
#[cfg(feature = "gpu")]
pub fn download<T: rlx_ad::Differentiable>(buffer: &Buffer<T>) -> Vec<T> {
    buffer.gpu().take_shaders().iter().for_each(|shader| portable::check(shader));
    buffer.download().unwrap()
}

impl Program {
    pub fn check(&self) {
        let [a, b, da, db] = [1, 2, 3, 4].map(|seed| samples(ITEMS, seed));
        let [w, dw] = [5, 6].map(|seed| samples(SHARED, seed));
        let (mut values, mut rows) = (Vec::new(), Vec::new());
        for (&a, &b) in a.iter().zip(&b) {
            let (value, (for_a, for_b, for_w)) = (self.scalar)(a, b, &w);
            values.push(value);
            rows.push([vec![for_a, for_b], for_w].concat());
        }
        assert!(rows.iter().flatten().all(|slope| slope.is_finite()), "a NaN would hide errors in the sums");
        let column = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<f64>>();
        let sums: Vec<f64> = (0..SHARED).map(|at| column(2 + at).iter().sum()).collect();
        let along = |(at, row): (usize, &Vec<f64>)| {
            [da[at], db[at]].iter().chain(&dw).zip(row).map(|(step, slope)| step * slope).sum()
        };
        let tangents: Vec<f64> = rows.iter().enumerate().map(along).collect();

        let compare = |place: &str, gradient: Gradient<Vec<f64>>, jvp: (Vec<f64>, Vec<f64>), jacobian: Vec<f64>| {
            let (own, (for_a, for_b, for_w)) = gradient;
            let pairs = [
                ("values", own, values.clone()),
                ("gradient of a", for_a, column(0)),
                ("gradient of b", for_b, column(1)),
                ("gradient of w", for_w, sums.clone()),
                ("values of jvp", jvp.0, values.clone()),
                ("tangents", jvp.1, tangents.clone()),
                ("jacobian", jacobian, rows.concat()),
            ];
            for (what, found, expected) in pairs {
                assert_close(&format!("{place}: {what}"), &found, &expected, 1e-10);
            }
        };
        compare(
            "batch",
            (self.gradient)(&a, &b, &w),
            (self.jvp)(&a, &b, &w, &da, &db, &dw),
            (self.jacobian)(&a, &b, &w),
        );
        #[cfg(feature = "gpu")]
        {
            let (gradient, jvp, jacobian) = self.on_gpu;
            let [a, b, w, da, db, dw] = [&a, &b, &w, &da, &db, &dw].map(|values| upload(values));
            let (own, (for_a, for_b, for_w)) = gradient(&a, &b, &w).unwrap();
            let gradient = (download(&own), (download(&for_a), download(&for_b), download(&for_w)));
            let (own, tangents) = jvp(&a, &b, &w, &da, &db, &dw).unwrap();
            compare("gpu", gradient, (download(&own), download(&tangents)), download(&jacobian(&a, &b, &w).unwrap()));
        }
    }
}
