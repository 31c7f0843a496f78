//! num-complex.

use std::sync::LazyLock;

use num_complex::{Complex, Complex64, c64};
use num_traits::Float;
use rlx_ad::differentiate;

use super::{Derivatives, derivatives};

const NAMES: [&str; 16] = [
    "sqrt", "cbrt", "ln", "asin", "acos", "atan", "asinh", "acosh", "atanh", "tan", "tanh", "finv", "powf", "powc",
    "powi", "quotient",
];

#[differentiate]
fn function<T: Float>(z: Complex<T>, index: usize) -> Complex<T> {
    let two = T::one() + T::one();
    match index {
        0 => z.sqrt(),
        1 => z.cbrt(),
        2 => z.ln(),
        3 => z.asin(),
        4 => z.acos(),
        5 => z.atan(),
        6 => z.asinh(),
        7 => z.acosh(),
        8 => z.atanh(),
        9 => z.tan(),
        10 => z.tanh(),
        11 => z.finv(),
        12 => z.powf(two),
        13 => z.powc(Complex::new(two, T::zero())),
        14 => z.powi(2),
        _ => (z + T::one()) / z,
    }
}

static DOUBLE: LazyLock<Derivatives<f64>> =
    LazyLock::new(|| derivatives!(|x: f64, index| function(Complex::new(x[0], x[1]), index).re));

/// Checks the real part of a function against its first two complex derivatives.
#[track_caller]
fn has<T: Float>(real_part: &Derivatives<T>, name: &str, z: Complex64, first: Complex64, second: Complex64) {
    let (at, index) = ([z.re, z.im], NAMES.iter().position(|&own| own == name).unwrap());
    let hessian = [second.re, -second.im, -second.im, -second.re];
    real_part.variant(index).has_gradient(&at, &[first.re, -first.im]).has_hessian(&at, &hessian);
}

#[test]
fn every_quadrant() {
    for index in 0..NAMES.len() {
        for (re, im) in [(0.3, 0.2), (1.7, 0.4), (0.4, 2.5)] {
            [[re, im], [-re, im], [re, -im], [-re, -im]].iter().for_each(|at| DOUBLE.variant(index).is_smooth_at(at));
        }
    }
}

#[test]
fn a_cut_has_the_slopes_of_the_side_that_the_value_comes_from() {
    let along_an_axis = derivatives!(|x: f64, variant| {
        let zero = if variant.is_multiple_of(2) { 0.0 } else { -0.0 };
        let z = if variant % 4 < 2 { Complex::new(x[0], zero) } else { Complex::new(zero, x[0]) };
        let y = function(z, variant / 4);
        y.re + 3.0 * y.im
    });
    for variant in 0..4 * NAMES.len() {
        [-2.5, -0.7, -0.3, 0.3, 0.7, 2.5].iter().for_each(|&at| along_an_axis.variant(variant).is_smooth_at(&[at]));
    }
}

/// The square of `large` is in range, but not its fourth power.
fn at_extreme_sizes<T: Float>(real_part: &Derivatives<T>, large: f64) {
    let (direction, one) = (c64(0.6, 0.8), Complex64::ONE);
    let (huge, tiny) = (direction * large, direction / large);
    for z in [huge, tiny] {
        has(real_part, "sqrt", z, 0.5 / z.sqrt(), -0.25 / z.sqrt() / z);
        has(real_part, "cbrt", z, z.cbrt() / z / 3.0, z.cbrt() / z / z * (-2.0 / 9.0));
        has(real_part, "ln", z, z.finv(), -z.finv() / z);
    }
    for (name, first, second) in [
        ("asin", 1.0, 1.0),
        ("acos", -1.0, -1.0),
        ("asinh", 1.0, -1.0),
        ("atan", 1.0, -2.0),
        ("atanh", 1.0, 2.0),
        ("tan", 1.0, 2.0),
        ("tanh", 1.0, -2.0),
    ] {
        has(real_part, name, tiny, one * first, tiny * second);
    }
    for name in ["asinh", "acosh"] {
        has(real_part, name, huge, huge.finv(), -huge.finv() / huge);
    }
    let far = direction * large.sqrt();
    for (name, sign) in [("atan", 1.0), ("atanh", -1.0), ("finv", -1.0)] {
        has(real_part, name, far, sign * far.powi(-2), -2.0 * sign * far.powi(-3));
    }
    for name in ["powf", "powc", "powi"] {
        for z in [Complex64::ZERO, tiny / large] {
            has(real_part, name, z, 2.0 * z, 2.0 * one);
        }
    }
    let saturated = c64(30.0, 1.0);
    has(real_part, "tanh", saturated, 4.0 * (-2.0 * saturated).exp(), -8.0 * (-2.0 * saturated).exp());
    has(real_part, "tanh", huge, Complex64::ZERO, Complex64::ZERO);
}

#[test]
fn extreme_sizes() {
    at_extreme_sizes(&DOUBLE, 1e140);
    at_extreme_sizes(&derivatives!(|x: f32, index| function(Complex::new(x[0], x[1]), index).re), 1e17);
}

#[test]
fn powers_with_an_active_exponent() {
    let power = derivatives!(|x: f64, variant| {
        let (z, exponent) = (Complex::new(x[0], x[1]), Complex::new(x[2], x[3]));
        let y = if variant == 0 { z.powc(exponent) } else { z.powf(x[2]) };
        y.re + 3.0 * y.im
    });
    for power in [power.variant(0), power.variant(1)] {
        power.has_gradient(&[0.0, 0.0, 1.0, 0.0], &[1.0, 3.0, 0.0, 0.0]);
        power.has_gradient(&[0.0, 0.0, 0.0, 0.0], &[0.0; 4]);
        power.has_gradient(&[0.0, 0.0, 2.5, 0.5], &[0.0; 4]).has_hessian(&[0.0, 0.0, 2.5, 0.5], &[0.0; 16]);
        // num-complex takes a shortcut at the exponent zero.
        power.is_smooth_at(&[-0.8, 0.5, 0.0, 0.0]);
    }
}

#[test]
fn an_unused_infinity_does_no_harm() {
    let unused = derivatives!(|x: f64, _variant| {
        let z = Complex::new(x[0], x[1]);
        let all = [z * Complex::new(f64::INFINITY, 0.0), z.ln(), z.sqrt(), z.inv(), z * z + z];
        all[4].re
    });
    unused.has_gradient(&[0.0, 0.0], &[1.0, 0.0]).has_hessian(&[0.0, 0.0], &[2.0, 0.0, 0.0, -2.0]);
}

#[test]
fn squared_norms_are_smooth_at_the_origin() {
    let squared = derivatives!(|x: f64, variant| match variant {
        0 => Complex::new(x[0], x[1]).norm().powi(2),
        1 => Complex::new(x[0], x[1]).to_polar().0.powi(2),
        2 => Complex::new(x[0], 0.0).l1_norm().powi(2) + x[1] * x[1],
        // Ties in a formula must take the same sides as those outside it.
        3 => (Complex::new(-x[0], 0.0).l1_norm() - x[0].abs() + x[1]) * x[1] + x[0] * x[0],
        4 => (Complex::new(0.0, x[0]).to_polar().0 - x[0].abs() + x[1]) * x[1] + x[0] * x[0],
        _ => Complex::new(x[0], x[1]).norm() * x[1].hypot(x[0]),
    });
    for variant in 0..6 {
        squared.variant(variant).has_gradient(&[0.0; 2], &[0.0; 2]).has_hessian(&[0.0; 2], &[2.0, 0.0, 0.0, 2.0]);
    }
}
