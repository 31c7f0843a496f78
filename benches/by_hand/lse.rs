//! The gradient is the softmax, which reuses the exponentials of the value.

pub fn write_grad(theta: &[f64], _: &(), gradient: &mut [f64], _: &mut Vec<f64>) -> f64 {
    super::softmax(theta, gradient)
}
