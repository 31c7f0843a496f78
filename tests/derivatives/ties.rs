//! Second derivatives where `max`, `min`, `abs`, `clamp` or a length is at its kink.

use approx::assert_relative_eq;
use rlx_ad::{Order, differentiate};

const DIRECTIONS: [[f64; 2]; 5] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [1.0, -1.0], [-0.3, -2.0]];

/// Rows of a function that is smooth at the origin, and its Hessian there.
macro_rules! smooth {
    (|$x:ident, $y:ident| $($name:ident: $body:expr, $hessian:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiate(hessian, higher_order)]
            fn f($x: f64, $y: f64) -> f64 {
                $body
            }

            #[differentiate(jacobian)]
            fn gradient(x: f64, y: f64) -> (f64, f64) {
                grad_f(x, y)
            }

            #[differentiate(wrt(t), higher_order)]
            fn along(t: f64, u: f64, v: f64) -> f64 {
                f(t * u, t * v)
            }

            let want: [f64; 4] = $hessian;
            assert_relative_eq!(hessian_f(0.0, 0.0).as_slice(), &want[..], epsilon = 1e-14);
            assert_relative_eq!(jacobian_gradient(0.0, 0.0).as_slice(), &want[..], epsilon = 1e-14);
            for [u, v] in DIRECTIONS {
                let want = [want[0] * u + want[1] * v, want[2] * u + want[3] * v];
                for got in [hvp_f(0.0, 0.0, u, v), jvp_gradient(0.0, 0.0, u, v).1, vjp_gradient(0.0, 0.0, (u, v)).1] {
                    assert_relative_eq!([got.0, got.1][..], want, epsilon = 1e-14);
                }
                assert_relative_eq!(nth_grad_along(0.0, u, v, Order::<2>), want[0] * u + want[1] * v, epsilon = 1e-14);
                for [p, q] in DIRECTIONS {
                    let got = directional_grad_f(0.0, 0.0, [(u, v), (p, q)]);
                    assert_relative_eq!(got, want[0] * p + want[1] * q, epsilon = 1e-14);
                }
            }
        }
    )*};
}

smooth! {
    |x, y|
    stable_softplus: (x - 2.0 * y).max(0.0) + (-(x - 2.0 * y).abs()).exp().ln_1p(), [0.25, -0.5, -0.5, 1.0];
    squares: x.abs().powi(2) + 3.0 * y.copysign(-1.0) * y.copysign(-1.0), [2.0, 0.0, 0.0, 6.0];
    extremes: x.max(y) * x.min(y), [0.0, 1.0, 1.0, 0.0];
    curved_sides: x.exp().max(1.0) * x.exp().min(1.0) + y.abs() * (1.0 + y) - (y + y * y).abs(), [1.0, 0.0, 0.0, 0.0];
    edges: x.clamp(0.0, 1.0).powi(2) + x.clamp(-1.0, 0.0).powi(2) + x * y, [2.0, 1.0, 1.0, 0.0];
    lengths: (x + y).hypot(2.0 * y).cos(), [-1.0, -1.0, -1.0, -5.0];
    a_length_and_a_magnitude: (x - y).hypot(0.0) * (y - x).abs() + x.hypot(y).powi(2), [4.0, -2.0, -2.0, 4.0];
}

#[test]
fn hessians_of_several_chunks() {
    #[differentiate(hessian)]
    fn smooth(x: &[f64]) -> f64 {
        x.iter().fold(0.0_f64, |length, x| length.hypot(*x)).powi(2)
    }

    #[differentiate(hessian)]
    fn kinked(x: &[f64]) -> f64 {
        (x[0] - x[10]).max(0.0).powi(2) + x[1].abs() * x[9] + x[2].hypot(x[11])
    }

    let (smooth, kinked) = (hessian_smooth(&[0.0; 12]), hessian_kinked(&[0.0; 12]));
    for (row, col) in (0..144).map(|at| (at / 12, at % 12)) {
        assert_eq!(smooth[(row, col)], if row == col { 2.0 } else { 0.0 });
        assert!(kinked[(row, col)].is_finite() && kinked[(row, col)] == kinked[(col, row)]);
    }
}

#[test]
fn first_derivatives_keep_their_conventions() {
    #[differentiate(hessian, higher_order)]
    fn f(x: f64) -> f64 {
        x.abs() + 2.0 * x.max(0.0) + x.hypot(x) + x * x
    }

    #[differentiate(hessian, jacobian)]
    fn slope(x: f64) -> f64 {
        grad_f(x)
    }

    #[differentiate]
    fn value(x: f64) -> f64 {
        value_and_grad_f(x).0
    }

    assert_eq!([nth_grad_f(0.0, Order::<1>), directional_grad_f(0.0, [1.0]), grad_value(0.0)], [1.0; 3]);
    assert_eq!(jvp_value(0.0, -1.0).1, -1.0);
    assert_eq!([jvp_slope(0.0, 1.0), jvp_slope(0.0, -1.0)], [(1.0, 2.0), (1.0, -2.0)]);
    assert_eq!([value_and_grad_slope(0.0).0, write_hessian_slope(0.0, &mut [0.0])], [1.0; 2]);
}

#[test]
fn a_series_sees_ties_of_any_order() {
    #[differentiate(higher_order)]
    fn f(x: f64) -> [f64; 3] {
        [(x * x).max(0.0) + x.powi(4), (x.cos() - 1.0).abs(), x.hypot(x * x).powi(2)]
    }

    assert_relative_eq!(nth_grad_f(0.0, Order::<2>)[..], [2.0, 1.0, 2.0]);
    assert_relative_eq!(nth_grad_f(0.0, Order::<4>)[..], [24.0, -1.0, 24.0]);
}
