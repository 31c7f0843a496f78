//! First and second derivatives at the ends of the floating-point range, against values computed with 1400 digits.

#![allow(clippy::approx_constant, reason = "the references are rounded to the digits that are compared")]

use approx::assert_relative_eq;
use rlx_ad::special::{erf, erfc, ln_gamma, log_sum_exp, normal_cdf, sigmoid, softplus};
use rlx_ad::{Order, differentiate};

/// Rows of a function, and for `f64` and `f32` a list of points, each with its slope and its curvature.
macro_rules! rows {
    (|$x:ident| $($name:ident: $body:expr, $double:expr, $single:expr;)*) => {$(
        #[test]
        fn $name() {
            rows!(@ f64, 1e-9, |$x| $body, $double);
            rows!(@ f32, 5e-4, |$x| $body, $single);
        }
    )*};
    (@ $ty:ident, $tolerance:literal, |$x:ident| $body:expr, $points:expr) => {{
        #[differentiate(hessian, higher_order)]
        fn f($x: $ty) -> $ty {
            $body
        }

        for (x, slope, curvature) in $points {
            let got = [grad_f(x), jvp_f(x, 1.0).1, hvp_f(x, 1.0), directional_grad_f(x, [1.0; 2]), nth_grad_f(x, Order::<2>)];
            let want: [f64; 5] = [slope, slope, curvature, curvature, curvature];
            let is_close = |(got, want): (&$ty, f64)| (f64::from(*got) / want - 1.0).abs() < $tolerance;
            assert!(got.iter().zip(want).all(is_close), "{} at {x:e}: {got:?}, not {want:?}", stringify!($ty));
        }
    }};
}

rows! {
    |x|
    reciprocal: x.recip(),
        [(1e-100, -1.0e200, 2.0e300), (1e100, -1.0e-200, 2.0e-300)],
        [(1e-12, -1.0e24, 2.0e36), (1e12, -1.0e-24, 2.0e-36)];
    roots: x.sqrt() + x.cbrt(),
        [(1e-180, 3.33333333333e119, -2.22222222222e299), (1e180, 5.0e-91, -2.5e-271)],
        [(1e-21, 3.33491e13, -2.22301e34), (1e21, 1.58147e-11, -7.90792e-33)];
    powers: x.powi(-2) + x.powf(-1.5) + x.powf(2.5),
        [(1e-70, -2.0e210, 6.0e280), (1e120, 2.5e180, 3.75e60)],
        [(1e-9, -2.00005e27, 6.00012e36), (1e15, 7.90569e22, 1.18585e8)];
    logarithms: x.ln() + x.log2() + x.log10() + x.log(3.0),
        [(1e-150, 3.78722874942e150, -3.78722874942e300), (1e150, 3.78722874942e-150, -3.78722874942e-300)],
        [(1e-18, 3.78723e18, -3.78723e36), (1e18, 3.78723e-18, -3.78723e-36)];
    near_one: x.ln_1p() + 2.0 * x.exp_m1(),
        [(1e-200, 3.0, 1.0), (700.0, 2.02846410947e304, 2.02846410947e304)],
        [(1e-30, 3.0, 1.0), (80.0, 1.10812e35, 1.10812e35)];
    length: x.hypot(1.0),
        [(1e-200, 1.0e-200, 1.0), (1e100, 1.0, 1.0e-300)],
        [(1e-30, 1.0e-30, 1.0), (1e12, 1.0, 1.0e-36)];
    sine: x.sin(),
        [(1e-200, 1.0, -1.0e-200)],
        [(1e-30, 1.0, -1.0e-30)];
    tangent: x.tan(),
        [(1e-200, 1.0, 2.0e-200)],
        [(1e-30, 1.0, 2.0e-30)];
    arc_sine: x.asin(),
        [(1e-200, 1.0, 1.0e-200), (1e-9, 1.0, 1.0e-9), (0.9999999999990905, 7.4145520019e5, 4.07619307042e17)],
        [(1e-30, 1.0, 1.0e-30), (1e-4, 1.0, 1.0e-4), (0.99999905, 724.078, 3.79625e8)];
    arc_cosine: x.acos(),
        [(1e-200, -1.0, -1.0e-200)],
        [(1e-30, -1.0, -1.0e-30)];
    arc_tangent: x.atan(),
        [(1e-200, 1.0, -2.0e-200), (1e100, 1.0e-200, -2.0e-300)],
        [(1e-30, 1.0, -2.0e-30), (1e12, 1.0e-24, -2.0e-36)];
    angle: x.atan2(-2.0),
        [(1e-200, -0.5, 2.5e-201), (1e100, -2.0e-200, 4.0e-300)],
        [(1e-30, -0.5, 2.5e-31), (1e12, -2.0e-24, 4.0e-36)];
    hyperbolic_sine: x.sinh(),
        [(1e-200, 1.0, 1.0e-200), (710.0, 1.11699738308e308, 1.11699738308e308)],
        [(1e-30, 1.0, 1.0e-30), (89.0, 2.24481e38, 2.24481e38)];
    hyperbolic_tangent: x.tanh(),
        [(1e-200, 1.0, -2.0e-200), (1e-9, 1.0, -2.0e-9), (300.0, 1.0601586212e-260, -2.1203172424e-260)],
        [(1e-30, 1.0, -2.0e-30), (1e-4, 1.0, -2.0e-4), (40.0, 7.21941e-35, -1.44388e-34)];
    area_sine: x.asinh(),
        [(1e-200, 1.0, -1.0e-200), (1e150, 1.0e-150, -1.0e-300)],
        [(1e-30, 1.0, -1.0e-30), (1e18, 1.0e-18, -1.0e-36)];
    area_cosine: x.acosh(),
        [(1.0000000000009095, 7.41455200189e5, -4.07619307042e17), (1e150, 1.0e-150, -1.0e-300)],
        [(1.000001, 724.077, -3.79625e8), (1e18, 1.0e-18, -1.0e-36)];
    area_tangent: x.atanh(),
        [(1e-200, 1.0, 2.0e-200), (0.9999999999990905, 5.49755813888e11, 6.04462909807e23)],
        [(1e-30, 1.0, 2.0e-30), (0.99999905, 5.24288e5, 5.49756e11)];
    logistic: sigmoid(x),
        [(1e-200, 0.25, -1.25e-201), (-700.0, 9.85967654376e-305, 9.85967654376e-305), (700.0, 9.85967654376e-305, -9.85967654376e-305)],
        [(1e-30, 0.25, -1.25e-31), (-80.0, 1.80485e-35, 1.80485e-35), (80.0, 1.80485e-35, -1.80485e-35)];
    soft_plus: softplus(x),
        [(-700.0, 9.85967654376e-305, 9.85967654376e-305), (700.0, 1.0, 9.85967654376e-305)],
        [(-80.0, 1.80485e-35, 1.80485e-35), (80.0, 1.0, 1.80485e-35)];
    error_function: erf(x),
        [(1e-200, 1.1283791671, -2.25675833419e-200), (26.0, 2.94703499327e-294, -1.5324581965e-292)],
        [(1e-30, 1.12838, -2.25676e-30), (9.0, 7.49207e-36, -1.34857e-34)];
    log_gamma: ln_gamma(x),
        [(1e-150, -1.0e150, 1.0e300), (1e300, 690.775527898, 1.0e-300)],
        [(1e-18, -1.0e18, 1.0e36), (1e30, 69.0776, 1.0e-30)];
    log_probit: normal_cdf(x).ln(),
        [(-37.0, 37.0269876861, -0.999272721901)],
        [(-12.0, 12.0822, -0.993329)];
    log_erfc: erfc(x).ln(),
        [(26.0, -52.038404852, -1.9985272348)],
        [(9.0, -18.1098, -1.98809)];
    log_of_exp: (x.exp() + (2.0 * x).exp()).ln() + x * x,
        [(-700.0, -1399.0, 2.0), (350.0, 702.0, 2.0)],
        [(-80.0, -159.0, 2.0), (40.0, 82.0, 2.0)];
    root_of_exp: x.exp().sqrt(),
        [(-700.0, 4.96479519813e-153, 2.48239759907e-153), (700.0, 5.03545443514e151, 2.51772721757e151)],
        [(-80.0, 2.12418e-18, 1.06209e-18), (80.0, 1.17693e17, 5.88463e16)];
    reciprocal_of_exp: x.exp().recip() + x.exp().powi(-1) + x.exp().powf(-1.0),
        [(-300.0, -5.82727918572e130, 5.82727918572e130), (300.0, -1.54446006672e-130, 1.54446006672e-130)],
        [(-80.0, -1.66219e35, 1.66219e35), (80.0, -5.41455e-35, 5.41455e-35)];
    log_of_quotient: (1.0 / (1.0 + (-x).exp())).ln() + x * x,
        [(-700.0, -1399.0, 2.0)],
        [(-80.0, -159.0, 2.0)];
}

#[test]
fn the_vector_tanh_near_zero() {
    #[differentiate(simd, hessian)]
    fn f(x: f64) -> f64 {
        x.tanh()
    }

    assert_relative_eq!(hvp_f(1e-30, 1.0) / 1e-30, -2.0, max_relative = 1e-14);
}

#[test]
fn one_dominant_term_in_log_sum_exp() {
    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        log_sum_exp(x)
    }

    let small = (-40.0_f64).exp();
    assert_eq!(grad_f(&[0.0, 40.0, f64::NEG_INFINITY]), [small, 1.0, 0.0]);
    assert_relative_eq!(
        hessian_f(&[40.0, 0.0]).as_slice(),
        &[small, -small, -small, small][..],
        epsilon = 0.0,
        max_relative = 1e-14
    );
}

#[test]
fn orders_beyond_the_largest_factorial() {
    #[differentiate(higher_order)]
    fn f(x: f64) -> [f64; 3] {
        [x.exp(), (2.0 * x).exp(), (0.25 * x).sin()]
    }

    #[differentiate(higher_order)]
    fn g(x: f64) -> [f64; 2] {
        [ln_gamma(x), x.ln()]
    }

    let want = [1.0, 2.0_f64.powi(301), 0.25_f64.powi(301)];
    assert_relative_eq!(nth_grad_f(0.0, Order::<301>)[..], want, epsilon = 0.0, max_relative = 1e-10);
    let want = [1.3404586580572327e-33, -1.1160892361063016e-33];
    assert_relative_eq!(nth_grad_g(100.0, Order::<180>)[..], want, epsilon = 0.0, max_relative = 1e-10);
}
