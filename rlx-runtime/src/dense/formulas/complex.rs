//! Complex arithmetic, and the complex functions that are not holomorphic.

use core::ops::Mul;

use super::guards::Multiplies;
use super::smooth::smooth;
use super::vector::V;
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::tangent::Floating;

/// The real and the imaginary part.
pub type Z<T, M> = V<T, M, 2>;

impl<T: Floating, M: Mode> Z<T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn real(re: Number<T, M>) -> Self {
        V([re, Number::literal(0.0)])
    }

    /// The point of the unit circle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cis(angle: Number<T, M>) -> Self {
        V([angle.cos(), angle.sin()])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn conj(self) -> Self {
        V([self[0], -self[1]])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn times(self, other: Self) -> Self {
        self.times_with(other, Number::mul)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn times_with(self, V([c, d]): Self, times: impl Multiplies<T, M>) -> Self {
        V([times(self[0], c) - times(self[1], d), times(self[0], d) + times(self[1], c)])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn arg(self) -> Number<T, M> {
        self[1].atan2(self[0])
    }
}

smooth! {
    /// `a b`.
    Times(a: Z<T, M>, b: Z<T, M>) = a.times(b),
        back |seed: Z<T, M>, times| (seed.times_with(b.conj(), times), seed.times_with(a.conj(), times));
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
    /// `|z|`.
    Modulus(z: Z<T, M>) = z.length();
    /// The sum of the magnitudes of both parts.
    Manhattan(z: Z<T, M>) = z[0].abs() + z[1].abs();
    /// The angle.
    Arg(z: Z<T, M>) = z.arg();
    /// The modulus and the angle.
    ToPolar(z: Z<T, M>) = (z.length(), z.arg());
    /// From those.
    FromPolar(radius: Number<T, M>, angle: Number<T, M>) = Z::cis(angle) * radius;
    /// The point of the unit circle.
    Cis(angle: Number<T, M>) = Z::cis(angle);
}
