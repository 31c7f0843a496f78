//! num-complex.

use approx::assert_relative_eq;
use num_complex::{Complex, Complex32, Complex64};
use num_traits::Float;
use rlx_ad::{Differentiable, RuleCheck, broadcast, differentiate};

use crate::check::checked;

#[differentiate]
fn parts<const N: usize>(numbers: [Complex64; N]) -> [f64; N] {
    numbers.map(|z| z.re - 0.7 * z.im)
}

checked! {
    operators(x) {
        let (z, w, k) = (Complex64::new(x[0], x[1]), Complex { re: x[2], im: x[3] }, x[4]);
        let mut changed = Complex64::from(k);
        changed += z;
        changed *= w;
        changed -= k;
        changed /= &z;
        changed.im *= k;
        let Complex { re, im } = changed;
        let total: Complex64 = [z, w].iter().map(|term| term * term).sum();
        parts([z + w, z - &w, &z * w, z / w, -z, z + k, z - k, z * k, z / k, k + z, k - z, k * z, k / z, 2.0 * z, total, Complex::new(im, re)])
    }

    measures(x) {
        let z = Complex64::from_polar(x[0], x[1]) + Complex64::cis(x[2]);
        let (radius, angle) = z.to_polar();
        [z.norm(), z.norm_sqr(), z.l1_norm(), z.arg(), radius * angle, z.conj().scale(x[3]).unscale(x[4]).im]
    }

    powers(x) {
        let (z, w) = (Complex64::new(x[2], x[1]), Complex64::new(x[0], x[3]));
        parts([z.inv(), z.finv(), z.fdiv(w), z.sqrt(), z.cbrt(), z.powi(-3), z.powu(5), z.powf(x[4]), z.powc(w)])
    }

    exponentials(x) {
        let z = Complex64::new(x[2], x[1]);
        parts([z.exp(), z.exp2(), z.expf(x[0]), z.ln(), z.log2(), z.log10(), z.log(x[0])])
    }

    trigonometry(x) {
        let (z, w) = (Complex64::new(x[2], x[1]), Complex64::new(x[0], x[4]));
        let all = [z, w].map(|z| {
            parts([z.sin(), z.cos(), z.tan(), z.asin(), z.acos(), z.atan(), z.sinh(), z.cosh(), z.tanh(), z.asinh(), z.acosh(), z.atanh()])
        });
        all.as_flattened().to_vec()
    }
}

#[differentiate]
fn loss<T: Float>(z: Complex<T>, k: T) -> T {
    (z * z * k).im + z.re
}

#[test]
fn a_real_loss_has_both_partial_derivatives_and_a_real_input_one() {
    assert_eq!(grad_loss(Complex64::new(3.0, 4.0), 1.0), (Complex64::new(9.0, 6.0), 24.0));
    assert_eq!(grad_loss(Complex32::new(3.0, 4.0), 1.0), (Complex32::new(9.0, 6.0), 24.0));
}

#[differentiate]
fn special(z: Complex64) -> (f64, Complex64, Complex64, Complex64) {
    (z.norm(), z.powi(1), z.sqrt(), z.inv())
}

#[test]
fn special_points() {
    let one = Complex64::ONE;
    let (norm, power, ..) = jvp_special(Complex64::ZERO, one).1;
    assert_eq!((norm, power), (0.0, one));
    // num-complex takes a shortcut on the real axis, where the derivative is still the function's.
    assert_relative_eq!(jvp_special(Complex64::new(4.0, 0.0), Complex64::I).1.2.im, 0.25);
    assert_relative_eq!(
        jvp_special(Complex64::new(1e100, 0.0), one).1.3.re,
        -1e-200,
        max_relative = 1e-14,
        epsilon = 0.0
    );
}

#[differentiate]
fn modulated(gain: f64, divisor: f32, wave: &[Complex64; 2]) -> f64 {
    let scaled = broadcast!(gain * wave.conj() / divisor);
    broadcast!((scaled.re + 2.0 * scaled.square().im).sum())
}

#[test]
fn broadcasting_projects_onto_each_argument() {
    let wave = [Complex64::new(1.0, 2.0), Complex64::new(3.0, -1.0)];
    let (gain, divisor, _): (f64, f32, [Complex64; 2]) = grad_modulated(2.0, 2.0, &wave);
    assert_eq!((gain, divisor), (6.0, -6.0));
    RuleCheck::new((0.7, 1.3, wave), |(gain, divisor, wave)| modulated(*gain, *divisor, wave))
        .forward(|(gain, divisor, wave), (a, b, c)| jvp_modulated(*gain, *divisor, wave, *a, *b, c))
        .reverse(|(gain, divisor, wave), seed| vjp_modulated(*gain, *divisor, wave, seed))
        .assert();
}

/// A resistor in series with a resistor and a constant-phase element in parallel.
#[derive(Clone, Differentiable)]
struct Circuit {
    series: f64,
    transfer: f64,
    admittance: f64,
    exponent: f64,
}

#[differentiate]
impl Circuit {
    fn impedance(&self, omega: f64) -> Complex64 {
        let element = self.admittance * Complex64::new(0.0, omega).powf(self.exponent);
        self.series + (element + 1.0 / self.transfer).inv()
    }

    #[differentiate(wrt(self))]
    fn misfit(&self, spectrum: &[(f64, Complex64)]) -> f64 {
        spectrum
            .iter()
            .map(|&(omega, measured)| ((self.impedance(omega) - measured) / measured.norm()).norm_sqr())
            .sum()
    }
}

#[test]
fn impedance_spectroscopy() {
    let spectrum =
        [(1.0, Complex64::new(95.0, -12.0)), (30.0, Complex64::new(40.0, -31.0)), (900.0, Complex64::new(11.0, -4.0))];
    RuleCheck::new(Circuit { series: 9.0, transfer: 80.0, admittance: 2e-3, exponent: 0.8 }, |it| it.misfit(&spectrum))
        .forward(|it, tangent| it.jvp_misfit(&spectrum, tangent))
        .reverse(|it, seed| it.vjp_misfit(&spectrum, seed))
        .assert();
}
