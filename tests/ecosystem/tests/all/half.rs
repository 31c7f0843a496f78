//! The feature `half`.

use half::{bf16, f16};
use ndarray::{Array1, arr1};
use num_traits::Float;
use rlx_ad::special::log_sum_exp;
use rlx_ad::{Order, differentiate};

#[differentiate(hessian, higher_order)]
#[differentiate(simd, name = simd_decay)]
fn decay<T: Float>(x: T) -> T {
    (-x).exp() * x
}

#[test]
fn a_generic_function_has_every_order() {
    let zero = f16::ZERO;
    assert_eq!([grad_decay(zero), grad_simd_decay(zero), hvp_decay(zero, f16::ONE)].map(f16::to_f32), [1.0, 1.0, -2.0]);
    assert_eq!(directional_grad_decay(bf16::ZERO, [bf16::ONE; 3]).to_f32(), 3.0);
    // Neither 12! nor its reciprocal fits an `f16`.
    assert_eq!(nth_grad_decay(zero, Order::<12>).to_f32(), -12.0);
}

#[test]
fn conversions_carry_derivatives() {
    #[differentiate(jacobian)]
    fn f(weights: &[f16], x: f32) -> (f32, bf16) {
        let total: f16 = weights.iter().map(|weight| *weight * f16::from_f32(x)).sum();
        (total.to_f32() + f32::from(weights[0].max(f16::ONE)), bf16::from_f64(weights[1].to_f64().powi(2)))
    }

    let jacobian = jacobian_f(&[2.0, 3.0].map(f16::from_f32), 4.0);
    assert_eq!(jacobian.as_slice(), [5.0, 4.0, 5.0, 0.0, 6.0, 0.0]);
}

#[test]
fn sums_of_derivatives_do_not_stall() {
    #[differentiate(wrt(gain), hessian)]
    fn scalar(gain: f16, samples: &[f16]) -> f16 {
        samples.iter().map(|sample| gain * gain * *sample + gain).sum()
    }

    #[differentiate(wrt(gain))]
    fn array(gain: &Array1<f16>, samples: &Array1<f16>) -> f16 {
        (samples * gain).sum()
    }

    let (zero, one, ones) = (f16::ZERO, f16::ONE, [f16::ONE; 5000]);
    let first = [grad_scalar(zero, &ones), jvp_scalar(zero, &ones, one).1];
    assert_eq!((first.map(f16::to_f32), hvp_scalar(zero, &ones, one).to_f32()), ([5000.0; 2], 10_000.0));
    let (zero, one, ones) = (arr1(&[zero]), arr1(&[one]), arr1(&ones));
    assert_eq!([grad_array(&zero, &ones)[0], jvp_array(&zero, &ones, &one).1].map(f16::to_f32), [5000.0; 2]);
}

#[test]
fn slopes_have_the_range_and_the_digits_of_f32() {
    #[differentiate]
    fn scaled_log(p: f16) -> f16 {
        p.ln() * f16::from_f32(1.0 / 1024.0)
    }

    #[differentiate]
    fn squash(x: bf16) -> bf16 {
        x.tanh()
    }

    assert_eq!(grad_scaled_log(f16::from_f32(0.5_f32.powi(20))).to_f32(), 1024.0);
    assert_eq!(grad_squash(bf16::from_f32(2.75)), bf16::from_f32(2.75_f32.cosh().powi(-2)));
}

#[test]
fn log_sum_exp_of_many_terms() {
    #[differentiate]
    fn f(logits: &[f16]) -> f16 {
        log_sum_exp(logits)
    }

    let want = (f16::from_f64(5000_f64.ln()), vec![f16::from_f64(0.0002); 5000]);
    assert_eq!(value_and_grad_f(&[f16::ZERO; 5000]), want);
}
