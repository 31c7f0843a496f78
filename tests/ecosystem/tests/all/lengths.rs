//! Norms and distances at the origin, along an axis, and where their squares leave the range of floats.

use approx::assert_relative_eq;
use glam::DVec2;
use nalgebra_0_35::{DVector, Vector2};
use num_complex::Complex64;
use rlx_ad::differentiate;

#[test]
fn smooth_functions_of_a_length_at_the_origin() {
    #[differentiate(hessian, higher_order)]
    fn f(x: f64, y: f64, variant: usize) -> f64 {
        let length = match variant {
            0 => Vector2::new(x + y, 2.0 * y).norm(),
            1 => DVec2::new(x, 3.0 * y).distance(DVec2::new(-y, y)),
            2 => DVector::from_vec(vec![0.0, x + y, 2.0 * y]).norm(),
            _ => Complex64::new(x + y, 2.0 * y).norm(),
        };
        length.cosh()
    }

    for variant in 0..4 {
        assert_eq!(grad_f(0.0, 0.0, variant), (0.0, 0.0));
        assert_relative_eq!(hessian_f(0.0, 0.0, variant).as_slice(), &[1.0, 1.0, 1.0, 5.0][..], max_relative = 1e-14);
        let product = hvp_f(0.0, 0.0, variant, 1.0, -2.0);
        assert_relative_eq!([product.0, product.1][..], [-1.0, -9.0], max_relative = 1e-14);
        assert_relative_eq!(
            directional_grad_f(0.0, 0.0, variant, [(1.0, -2.0), (0.0, 1.0)]),
            -9.0,
            max_relative = 1e-14
        );
    }
}

#[test]
fn extreme_components() {
    #[differentiate(hessian)]
    fn f(x: f64, y: f64) -> f64 {
        Vector2::new(x, y).norm()
    }

    for scale in [1e-200, 1e-160, 2e-147, 3e-147, 2e153, 3e153, 1e200] {
        let (gradient, tangent) = (grad_f(3.0 * scale, 4.0 * scale), jvp_f(3.0 * scale, 4.0 * scale, 1.0, 0.0).1);
        assert_relative_eq!([gradient.0, gradient.1, tangent][..], [0.6, 0.8, 0.6], max_relative = 1e-14);
    }
    let want = [1e-20, -1e-10, -1e-10, 1.0];
    assert_relative_eq!(hessian_f(1.0, 1e-10).as_slice(), &want[..], epsilon = 0.0, max_relative = 1e-14);
}
