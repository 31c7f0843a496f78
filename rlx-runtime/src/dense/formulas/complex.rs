//! Complex arithmetic and functions.

use core::f64::consts::{LN_2, LOG2_E, LOG10_E};

use super::smooth::{bilinear, smooth};
use super::vector::V;
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::tangent::Real;

/// The real and the imaginary part.
pub type Z<T, M> = V<T, M, 2>;

impl<T: Real, M: Mode> Z<T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn real(re: Number<T, M>) -> Self {
        V([re, Number::literal(0.0)])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn polar(radius: Number<T, M>, angle: Number<T, M>) -> Self {
        V([angle.cos(), angle.sin()]) * radius
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn conj(self) -> Self {
        V([self[0], -self[1]])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn times(self, V([c, d]): Self) -> Self {
        V([self[0] * c - self[1] * d, self[0] * d + self[1] * c])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn times_i(self) -> Self {
        V([-self[1], self[0]])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn over_i(self) -> Self {
        -self.times_i()
    }

    /// `1 + sign · self`, which keeps the sign of an imaginary zero, and so the side of a cut.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn one_plus(self, sign: f64) -> Self {
        V([self[0] * sign + 1.0, self[1] * sign])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn modulus(self) -> Number<T, M> {
        self[0].hypot(self[1])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn arg(self) -> Number<T, M> {
        self[1].atan2(self[0])
    }

    /// It is scaled first, so that the square cannot overflow or vanish.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inverse(self) -> Self {
        let scale = Number::constant(self[0].value.abs().max(self[1].value.abs()).recip());
        let scaled = self * scale;
        scaled.conj() * (scale / scaled.dot(scaled))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exp(self) -> Self {
        Self::polar(self[0].exp(), self[1])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ln(self) -> Self {
        V([self.modulus().ln(), self.arg()])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn powf(self, exponent: Number<T, M>) -> Self {
        Self::polar(self.modulus().powf(exponent), self.arg() * exponent)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sqrt(self) -> Self {
        Self::polar(self.modulus().sqrt(), self.arg() * 0.5)
    }

    fn powi(self, exponent: i64) -> Self {
        let (base, bits) = (if exponent < 0 { self.inverse() } else { self }, exponent.unsigned_abs());
        (0..u64::BITS - bits.leading_zeros()).rev().fold(V::axis(0), |power: Self, bit| {
            if bits >> bit & 1 == 1 { power.times(power).times(base) } else { power.times(power) }
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sinh(self) -> Self {
        V([self[0].sinh() * self[1].cos(), self[0].cosh() * self[1].sin()])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cosh(self) -> Self {
        V([self[0].cosh() * self[1].cos(), self[0].sinh() * self[1].sin()])
    }

    /// Less its limit, which is a constant. So it neither overflows nor cancels.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shifted_tanh(self) -> Self {
        let sign = if self[0] < 0.0 { -1.0 } else { 1.0 };
        let decay = (self * (-2.0 * sign)).exp();
        decay.times(decay.one_plus(1.0).inverse()) * (-2.0 * sign)
    }

    /// As num-complex has it, so that both take the same side of a cut.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn asin(self) -> Self {
        ((V::axis(0) - self.times(self)).sqrt() + self.times_i()).ln().over_i()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn asinh(self) -> Self {
        (self + (V::axis(0) + self.times(self)).sqrt()).ln()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn atanh(self) -> Self {
        (self.one_plus(1.0).ln() - self.one_plus(-1.0).ln()) * 0.5
    }
}

bilinear! {
    /// `a b`.
    Times(a, b: Z<T, M>) = a.times(b), back |seed| [seed.times(b.conj()), seed.times(a.conj())];
}

smooth! {
    /// `a / b`.
    Over(a: Z<T, M>, b: Z<T, M>) = a.times(b.inverse());
    /// A real number over a complex one.
    RealOver(a: Number<T, M>, b: Z<T, M>) = b.inverse() * a;
    /// A complex number plus a real one.
    PlusReal(a: Z<T, M>, b: Number<T, M>) = a + Z::real(b);
    /// A complex number less a real one.
    MinusReal(a: Z<T, M>, b: Number<T, M>) = a - Z::real(b);
    /// A real number plus a complex one.
    RealPlus(a: Number<T, M>, b: Z<T, M>) = Z::real(a) + b;
    /// A real number less a complex one.
    RealMinus(a: Number<T, M>, b: Z<T, M>) = Z::real(a) - b;
    /// The conjugate.
    Conj(z: Z<T, M>) = z.conj();
    /// `1 / z`.
    Inv(z: Z<T, M>) = z.inverse();
    /// `|z|`.
    Modulus(z: Z<T, M>) = z.modulus();
    /// The sum of the magnitudes of both parts.
    Manhattan(z: Z<T, M>) = z[0].abs() + z[1].abs();
    /// The angle.
    Arg(z: Z<T, M>) = z.arg();
    /// The modulus and the angle.
    ToPolar(z: Z<T, M>) = (z.modulus(), z.arg());
    /// From those.
    FromPolar(radius: Number<T, M>, angle: Number<T, M>) = Z::polar(radius, angle);
    /// The point of the unit circle.
    Cis(angle: Number<T, M>) = [angle.cos(), angle.sin()];

    /// `exp z`.
    Exp(z: Z<T, M>) = z.exp();
    /// Two to the `z`.
    Exp2(z: Z<T, M>) = (z * LN_2).exp();
    /// A real base to the `z`.
    Expf(z: Z<T, M>, base: Number<T, M>) = (z * base.ln()).exp();
    /// `ln z`.
    Ln(z: Z<T, M>) = z.ln();
    /// The binary logarithm.
    Log2(z: Z<T, M>) = z.ln() * LOG2_E;
    /// The decimal logarithm.
    Log10(z: Z<T, M>) = z.ln() * LOG10_E;
    /// The logarithm to a real base.
    Log(z: Z<T, M>, base: Number<T, M>) = z.ln() * base.ln().recip();
    /// The principal square root.
    Sqrt(z: Z<T, M>) = z.sqrt();
    /// The principal cube root.
    Cbrt(z: Z<T, M>) = Z::polar(z.modulus().cbrt(), z.arg() / 3.0);
    /// An integer power.
    Powi{exponent: i64}(z: Z<T, M>) = z.powi(exponent);
    /// A real power.
    Powf(z: Z<T, M>, exponent: Number<T, M>) = z.powf(exponent);
    /// A complex power.
    Powc(z: Z<T, M>, exponent: Z<T, M>) = z.ln().times(exponent).exp();

    /// `sin z`.
    Sin(z: Z<T, M>) = z.times_i().sinh().over_i();
    /// `cos z`.
    Cos(z: Z<T, M>) = z.times_i().cosh();
    /// `tan z`, up to a constant.
    Tan(z: Z<T, M>) = z.times_i().shifted_tanh().over_i();
    /// `asin z`.
    Asin(z: Z<T, M>) = z.asin();
    /// `acos z`, up to a constant.
    Acos(z: Z<T, M>) = -z.asin();
    /// `atan z`.
    Atan(z: Z<T, M>) = z.times_i().atanh().over_i();
    /// `sinh z`.
    Sinh(z: Z<T, M>) = z.sinh();
    /// `cosh z`.
    Cosh(z: Z<T, M>) = z.cosh();
    /// `tanh z`, up to a constant.
    Tanh(z: Z<T, M>) = z.shifted_tanh();
    /// `asinh z`.
    Asinh(z: Z<T, M>) = z.asinh();
    /// `acosh z`, up to a constant.
    Acosh(z: Z<T, M>) = ((z + V::axis(0)).sqrt() + (z - V::axis(0)).sqrt()).ln() * 2.0;
    /// `atanh z`.
    Atanh(z: Z<T, M>) = z.atanh();
}
