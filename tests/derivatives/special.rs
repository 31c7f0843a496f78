//! Special functions, and those of libm.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use approx::assert_relative_eq;
use rlx_ad::special::*;
use rlx_ad::{Order, RuleCheck, differentiate};

const EULER: f64 = 0.577_215_664_901_532_9;
const ZETA_3: f64 = 1.202_056_903_159_594_2;

macro_rules! checked {
    ($($test:ident($x:ident) at $points:tt { $($each:expr),* })*) => {$(
        #[test]
        fn $test() {
            #[differentiate(higher_order)]
            fn f($x: f64) -> Vec<f64> {
                vec![$($each),*]
            }

            for at in $points {
                RuleCheck::new(at, |&x| f(x)).forward(|&x, &t| jvp_f(x, t)).reverse(|&x, seed| vjp_f(x, seed)).assert();
                assert_eq!(jvp_f(at, 1.0).0, f(at));
                // Series and nested infinitesimals reach the third order by different ways.
                RuleCheck::new(at, |&x| nth_grad_f(x, Order::<2>))
                    .forward(|&x, &t| (directional_grad_f(x, [1.0, 1.0]), directional_grad_f(x, [1.0, 1.0, t])))
                    .assert();
                assert_relative_eq!(&nth_grad_f(at, Order::<3>)[..], &directional_grad_f(at, [1.0; 3])[..], max_relative = 1e-11, epsilon = 1e-14);
            }
        }
    )*};
}

checked! {
    ours(x) at [-2.3, 0.4, 3.1] { erf(x), erfc(x), normal_cdf(x), ln_gamma(x), sigmoid(x), softplus(x), log_sum_exp(&[x, 0.5, x * x]) }

    of_libm(x) at [0.3, 0.8] {
        libm::acos(x), libm::acosh(x + 1.0), libm::asin(x), libm::asinh(x), libm::atan(x), libm::atanh(x), libm::cbrt(x), libm::cos(x),
        libm::cosh(x), libm::erf(x), libm::erfc(x), libm::exp(x), libm::exp10(x), libm::exp2(x), libm::expm1(x), libm::fabs(x - 0.5),
        libm::j0(x), libm::j1(x), libm::y0(x), libm::y1(x), libm::lgamma(x), libm::tgamma(x - 2.0), libm::log(x), libm::log10(x),
        libm::log1p(x), libm::log2(x), libm::sin(x), libm::sinh(x), libm::sqrt(x), libm::tan(x), libm::tanh(x),
        libm::ceil(x) + libm::floor(x) + libm::rint(x) + libm::round(x) + libm::roundeven(x) + libm::trunc(x),
        libm::atan2(x, 1.0 - x), libm::copysign(x, -x), libm::fdim(x, 1.0 - x), libm::fmax(x, 0.5), libm::fmin(x, 0.5),
        libm::fmod(2.0 - x, x), libm::remainder(2.1 - x, x), libm::hypot(x, x * x), libm::pow(x, x), libm::fma(x, x, x)
    }
}

#[differentiate(higher_order)]
fn gamma_ln(x: f64) -> f64 {
    ln_gamma(x)
}

#[test]
fn polygamma_has_its_known_values() {
    assert_relative_eq!(grad_gamma_ln(1.0), -EULER, max_relative = 1e-14);
    assert_relative_eq!(nth_grad_gamma_ln(1.0, Order::<2>), PI * PI / 6.0, max_relative = 1e-14);
    assert_relative_eq!(nth_grad_gamma_ln(1.0, Order::<3>), -2.0 * ZETA_3, max_relative = 1e-14);
    assert_relative_eq!(nth_grad_gamma_ln(-0.5, Order::<2>), PI * PI / 2.0 + 4.0, max_relative = 1e-14);
    assert_relative_eq!(grad_gamma_ln(1e15), 1e15_f64.ln(), max_relative = 1e-14);
}

#[differentiate(higher_order)]
#[differentiate(higher_order, simd, name = simd_tails)]
fn tails(x: f64) -> [f64; 4] {
    [sigmoid(x), softplus(x), normal_cdf(x), x.tanh()]
}

#[test]
fn slopes_survive_in_the_tails_and_are_smooth_at_zero() {
    let ([of_sigmoid, of_softplus, ..], far) = (jvp_tails(700.0, 1.0).1, jvp_tails(-30.0, 1.0).1);
    assert_eq!((of_sigmoid, of_softplus), ((-700.0_f64).exp(), 1.0));
    assert_relative_eq!(far[2], (-450.0_f64).exp() / (2.0 * PI).sqrt(), max_relative = 1e-14, epsilon = 0.0);
    for third in [directional_grad_tails(0.0, [1.0; 3]), directional_grad_simd_tails(0.0, [1.0; 3])] {
        assert_relative_eq!(&third[..], &[-0.125, 0.0, -1.0 / (2.0 * PI).sqrt(), -2.0][..], epsilon = 1e-14);
    }
}

#[differentiate(hessian)]
fn soft_maximum(x: &[f64]) -> f64 {
    log_sum_exp(x)
}

#[test]
fn log_sum_exp_takes_any_scale() {
    assert_eq!(value_and_grad_soft_maximum(&[1e17, f64::NEG_INFINITY, 1e17]), (1e17, vec![0.5, 0.0, 0.5]));
    assert_eq!(value_and_grad_soft_maximum(&[]), (f64::NEG_INFINITY, vec![]));
    assert_eq!(hessian_soft_maximum(&[3.0, 3.0]).as_slice(), [0.25, -0.25, -0.25, 0.25]);
}

mod namesakes {
    use rlx_ad::differentiate;

    #[differentiate]
    pub fn exp(x: f32) -> f32 {
        3.0 * x
    }

    pub fn log(count: usize) -> usize {
        count + 1
    }
}

#[differentiate]
fn mixed(x: &[f32]) -> f32 {
    use libm::erff;
    use namesakes::{exp, log};

    exp(x[log(x.len() - 2)]) + x.iter().copied().map(erff).sum::<f32>() + erf(x[0])
}

#[test]
fn a_name_of_libm_means_what_it_resolves_to() {
    assert_relative_eq!(&grad_mixed(&[0.0, 0.0])[..], &[2.0 * FRAC_2_SQRT_PI as f32, 3.0 + FRAC_2_SQRT_PI as f32][..]);
}
