//! `nth_grad_f` and `directional_grad_f`, whose two algebras check each other and stated values.

use approx::assert_relative_eq;
use rlx_ad::{Order, differentiate};

use crate::check::differences;

macro_rules! rows {
    (|$a:ident, $b:ident| $($name:ident: $row:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiate(higher_order)]
            fn f(x: f64) -> f64 {
                let ($a, $b) = (x + 0.2 * x * x, 0.9 - 0.3 * x * x * x);
                ($row) * $b
            }

            let (series, nested) = (nth_grad_f(0.4, Order::<4>), directional_grad_f(0.4, [1.0; 4]));
            assert_relative_eq!(series, nested, epsilon = 1e-10, max_relative = 1e-10);
            let want = differences(|x| directional_grad_f(x[0], [1.0, 1.0, 1.0, 1.0]), &[0.4])[0];
            assert_relative_eq!(nth_grad_f(0.4, Order::<5>), want, epsilon = 1e-6, max_relative = 1e-7);
        }
    )*};
}

rows! {
    |a, b|
    arithmetic: -(a * b - a / b) + b % a + b.rem_euclid(a) + a.mul_add(b, a) + a.midpoint(b).to_degrees();
    powers: a.recip() + a.sqrt() + (-a).cbrt() + a.powi(3) + a.powi(-2) + a.powi(9) + a.hypot(b);
    real_powers: a.powf(b) + a.powf(2.5) + 2.0_f64.powf(a) + (-a).powf(7.0);
    exponentials: a.exp() + a.exp2() + a.exp_m1() + a.ln() + a.ln_1p() + a.log2() + a.log10() + a.log(2.0 * b);
    trigonometry: a.sin() + b.cos() + a.tan() + a.asin() + b.acos() + a.atan() + a.atan2(b) + b.atan2(a);
    hyperbolic: a.sinh() + b.cosh() + a.tanh() + (9.0 * a).tanh() + a.asinh() + (1.0 + b).acosh() + a.atanh();
    selections: (-a).abs() * a.max(b) + a.min(b).clamp(0.0, b) + (a + 3.0).fract() + a.floor() + a.copysign(-b);
}

#[test]
fn high_orders_are_exact_where_they_can_be() {
    #[differentiate(higher_order)]
    fn f(x: f64) -> [f64; 3] {
        [x.powi(3) + x.powf(2.0), (2.0 * x).exp(), 1.0 / (1.0 - x)]
    }

    assert_eq!(nth_grad_f(0.0, Order::<0>), f(0.0));
    assert_eq!(nth_grad_f(0.0, Order::<2>), [2.0, 4.0, 2.0]);
    assert_relative_eq!(
        nth_grad_f(0.0, Order::<20>)[..],
        [0.0, 1_048_576.0, 2_432_902_008_176_640_000.0],
        max_relative = 1e-13
    );
    assert_eq!(nth_grad_f(1e-200, Order::<4>)[0], 0.0);
}

#[test]
fn singular_points_follow_the_conventions() {
    #[differentiate(higher_order)]
    fn f(x: f64) -> (f64, f64, f64, f64) {
        (x.sqrt(), x.powf(2.5), (0.0 * x).sqrt() + x.hypot(x), 0.0_f64.powf(x + 1.0))
    }

    for first in [nth_grad_f(0.0, Order::<1>), directional_grad_f(0.0, [1.0])] {
        assert_eq!(first, (f64::INFINITY, 0.0, 0.0, 0.0));
    }
    for second in [nth_grad_f(0.0, Order::<2>), directional_grad_f(0.0, [1.0; 2])] {
        assert_eq!(second, (f64::NEG_INFINITY, 0.0, 0.0, 0.0));
    }
    assert_eq!(nth_grad_f(0.0, Order::<3>).1, f64::INFINITY);
}

#[test]
fn a_direction_for_several_inputs_is_a_tuple() {
    #[differentiate(higher_order)]
    fn f(scale: f32, x: &[f64], power: i32) -> Result<f64, String> {
        if power < 0 { Err("negative".into()) } else { Ok(f64::from(scale) * x[0].powi(power) * x[1]) }
    }

    let (x, zero) = ([2.0, 3.0], &[0.0, 0.0][..]);
    assert_eq!(directional_grad_f(0.5, &x, 3, []), Ok(12.0));
    assert_eq!(directional_grad_f(0.5, &x, 3, [(2.0, zero), (0.0, &[1.0, 0.0]), (0.0, &[1.0, 1.0])]), Ok(96.0));
    assert_eq!(directional_grad_f(0.5, &x, -1, [(1.0, zero)]), Err("negative".into()));
}

#[test]
fn a_constant_gives_zeros_of_its_shape() {
    #[differentiate(higher_order)]
    fn f(x: &f32) -> Vec<f32> {
        vec![if *x > 0.0 { 1.0 } else { 2.0 }; 3]
    }

    assert_eq!([nth_grad_f(&1.0, Order::<2>), directional_grad_f(&1.0, [&1.0; 2])], [[0.0; 3]; 2]);
}

#[test]
fn nan_safe_restores_the_guards_that_simd_drops() {
    #[differentiate]
    fn wave(x: f64, y: f64) -> f64 {
        (x * y).sin().abs()
    }

    #[differentiate]
    #[differentiate(simd, name = simd_f)]
    #[differentiate(simd, nan_safe, hessian, higher_order, name = safe_f)]
    fn f(x: f64, y: f64) -> f64 {
        wave(x, y).max(y * y)
    }

    let x = f64::INFINITY;
    assert_eq!(grad_f(x, 3.0), (0.0, 6.0));
    assert!(grad_simd_f(x, 3.0).1.is_nan());
    assert_eq!((grad_safe_f(x, 3.0), jvp_safe_f(x, 3.0, 0.0, 1.0).1), ((0.0, 6.0), 6.0));
    assert_eq!(hessian_safe_f(x, 3.0).as_slice(), [0.0, 0.0, 0.0, 2.0]);
    assert_eq!(directional_grad_safe_f(x, 3.0, [(0.0, 1.0); 2]), 2.0);
    assert!(vjp_safe_f(1.0, 3.0, f64::NAN).1.1.is_nan());
}
