//! The feature `half`.

use half::{bf16, f16};
use num_traits::Float;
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
