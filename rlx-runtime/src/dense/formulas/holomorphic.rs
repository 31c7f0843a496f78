//! Holomorphic functions, which are stated by their complex derivatives.
//!
//! Differentiating the expressions that compute them would cancel and overflow far sooner. On a branch cut, the side
//! is the one that the crate's own result came from.

use core::f64::consts::{LN_2, LOG2_E, LOG10_E};

use super::complex::Z;
use super::formula;
use super::guards::singular;
use super::parts::{part_of, put};
use super::vector::V;
use crate::dense::Block;
use crate::dense::reads::Everything;
use crate::scalar::mode::{Mode, carries_tangents};
use crate::scalar::{Algebra, Guard, Math, Number, Perturbation};
use crate::tangent::Floating;

/// A function of `N` complex operands. A real operand has the imaginary part zero.
pub trait Slopes<const N: usize>: Copy + 'static {
    /// Whether the slopes need the tangents of the result.
    const RECURSIVE: bool;

    /// The partial derivative for one operand.
    fn slope<T: Floating, M: Mode>(self, operand: usize, operands: [Z<T, M>; N], result: Z<T, M>) -> Z<T, M>;
}

/// The formula of such a function.
#[derive(Clone, Copy, Default)]
pub struct Holomorphic<F>(pub F);

formula! {
    impl [F: Slopes<N>, const N: usize] N for Holomorphic<F>, reads Everything;

    // Each pass gains an order.
    forward |this, x, y, _| {
        let (operands, value): ([Z<T, M>; N], Z<T, M>) = (x.map(|operand| part_of(&operand)), part_of(y));
        let mut result = value;
        for _ in 0..if F::RECURSIVE { M::Algebra::ORDER } else { 1 } {
            let earlier = core::mem::replace(&mut result, value);
            for operand in 0..N {
                if x[operand].varies {
                    result = result.following(operands[operand], this.0.slope(operand, operands, earlier));
                }
            }
        }
        put(result, y);
    }

    reverse |this, x, y, seed, adjoints| {
        let (operands, seed): ([Z<T, M>; N], Z<T, M>) = (x.map(|operand| part_of(&operand)), part_of(seed));
        for operand in 0..N {
            if x[operand].varies {
                put(seed.scaled(this.0.slope(operand, operands, part_of(&y)).conj()), adjoints[operand]);
            }
        }
    }
}

impl<T: Floating, M: Mode> Z<T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn literal(re: f64) -> Self {
        Self::real(Number::literal(re))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_zero(self) -> bool {
        self[0] == 0.0 && self[1] == 0.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn times_i(self) -> Self {
        V([-self[1], self[0]])
    }

    /// `self * slope`, where a zero wins over infinity.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scaled(self, slope: Self) -> Self {
        self.times_with(slope, singular)
    }

    /// Itself, with the added change `slope · dz`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn following(self, V([x, y]): Self, V([re, im]): Self) -> Self {
        let part = |own: Number<T, M>, of_x, of_y| {
            let change = M::Algebra::integral(x, of_x).plus(M::Algebra::integral(y, of_y));
            Number { value: own.value, tangent: own.tangent.plus(change) }
        };
        V([part(self[0], re, -im), part(self[1], im, re)])
    }

    /// From `q b = a` follows `q = (a - q δb) / b₀`, which gains an order with each pass and squares nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn over(self, divisor: Self) -> Self {
        let size = divisor[0].value.abs().max(divisor[1].value.abs());
        let direction = match size == T::zero() || size.is_infinite() {
            true => Self::literal(1.0),
            false => V::from_fn(|at| Number::constant(divisor[at].value / size)),
        };
        let (back, scale) = (direction.conj() / direction.dot(direction), Number::constant(size.recip()));
        let divided = |a: Self| {
            let turned = a.scaled(back);
            Self::from_fn(|at| singular(turned[at], scale))
        };
        let mut quotient = divided(self);
        for _ in 0..M::Algebra::ORDER {
            quotient = divided(self - divisor.changes().scaled(quotient));
        }
        quotient
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inverse(self) -> Self {
        Self::literal(1.0).over(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exp(self) -> Self {
        Self::cis(self[1]) * self[0].exp()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ln(self) -> Self {
        let [x, y] = [self[0].value, self[1].value];
        V([x.hypot(y).ln(), y.atan2(x)].map(Number::constant)).following(self, self.inverse())
    }

    /// The principal power with a constant exponent. Each order comes from the next lower power, and not from a division
    /// by the base, so they are right at zero and where the power itself underflows.
    fn fixed_power(self, [re, im]: [T; 2]) -> Self {
        let (radius, angle) = (self[0].value.hypot(self[1].value), self[1].value.atan2(self[0].value));
        let value = |re: T| {
            let (size, phase) = match (im == T::zero(), radius == T::zero()) {
                (true, _) => (radius.powf(re), re * angle),
                (false, true) => (if re > T::zero() { T::zero() } else { T::infinity() }, T::zero()),
                (false, false) => ((re * radius.ln() - im * angle).exp(), re * angle + im * radius.ln()),
            };
            V([phase.cos(), phase.sin()].map(|part| Number::constant(Guard::Singular.scale(part, size))))
        };
        let lowered = |steps: usize| re - T::nearest_to_f64(steps as f64);
        (0..M::Algebra::ORDER).rev().fold(value(lowered(M::Algebra::ORDER)), |lower, steps| {
            let exponent = V([lowered(steps), im].map(Number::constant));
            value(lowered(steps)).following(self, exponent.scaled(lower))
        })
    }

    /// At the base zero it does not change with the exponent, as for real numbers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn power(self, exponent: Self) -> Self {
        let fixed = self.fixed_power([exponent[0].value, exponent[1].value]);
        if !carries_tangents::<M>() || self.is_zero() {
            return fixed;
        }
        exponent.changes().scaled(self.ln()).exp().scaled(fixed)
    }

    /// The slope of [`Z::power`] for its base.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn power_slope(self, exponent: Self) -> Self {
        exponent.scaled(self.power(exponent - Self::literal(1.0)))
    }

    /// That for its exponent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exponent_slope(self, power: Self) -> Self {
        if self.is_zero() { V::ZERO } else { power.scaled(self.ln()) }
    }

    fn powi(self, exponent: i64) -> Self {
        let (base, bits) = (if exponent < 0 { self.inverse() } else { self }, exponent.unsigned_abs());
        (0..u64::BITS - bits.leading_zeros()).rev().fold(Self::literal(1.0), |power, bit| {
            if bits >> bit & 1 == 1 { power.scaled(power).scaled(base) } else { power.scaled(power) }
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

    /// Far from the imaginary axis, one exponential is all that counts in `cosh`, which would overflow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn squared_sech(self) -> Self {
        let sech = match self[0].value.abs() > T::nearest_to_f64(20.0) {
            true => (if self[0] < 0.0 { self } else { -self }).exp() * 2.0,
            false => self.cosh().inverse(),
        };
        sech.times(sech)
    }

    /// A `power` of `1 - z²`. Its factors keep the precision near ±1 and the range, but their slopes cancel near zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn one_less_square(self, power: impl Fn(Self) -> Self) -> Self {
        if self.dot(self) < 0.25 {
            return power(Self::literal(1.0) - self.times(self));
        }
        power(V([1.0 - self[0], -self[1]])).scaled(power(V([1.0 + self[0], self[1]])))
    }

    /// The slope of `asin`. On the real axis it is that from the side which has the sign of `side`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn asin_slope(mut self, side: Number<T, M>) -> Self {
        if self[1] == 0.0 {
            self.0[1].value = T::zero().copysign(side.value);
        }
        self.one_less_square(|factor| factor.fixed_power([T::nearest_to_f64(-0.5), T::zero()]))
    }
}

/// Rows of `Name(operands) -> result = [one slope for each operand];`.
macro_rules! holomorphic {
    (RECURSIVE = $recursive:literal; $(
        $(#[$doc:meta])*
        $name:ident $({$field:ident: $ty:ty})? ($($operand:pat_param),+) -> $result:pat_param = [$($slope:expr),+];
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name $((pub $ty))?;

        impl Slopes<{ [$(stringify!($operand)),+].len() }> for $name {
            const RECURSIVE: bool = $recursive;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn slope<T: Floating, M: Mode>(
                self,
                operand: usize,
                [$($operand),+]: [Z<T, M>; [$(stringify!($operand)),+].len()],
                $result: Z<T, M>,
            ) -> Z<T, M> {
                $(let $field = self.0;)?
                let mut position = 0..;
                $(if position.next() == Some(operand) {
                    return $slope;
                })+
                V::ZERO
            }
        }
    )*};
}

holomorphic! {
    RECURSIVE = true;

    /// `exp z`.
    Exp(_) -> y = [y];
    /// Two to the `z`.
    Exp2(_) -> y = [y * LN_2];
    /// A real base to the `z`.
    Expf(z, base) -> y = [base.exponent_slope(y), base.power_slope(z)];
    /// A real or complex power.
    Power(z, exponent) -> y = [z.power_slope(exponent), z.exponent_slope(y)];
    /// The logarithm to a real base.
    Log(z, base) -> y = [z.inverse() / base[0].ln(), -(y / base[0].ln() / base[0])];
    /// The principal square root.
    Sqrt(_) -> y = [Z::literal(0.5).over(y)];
    /// The principal cube root.
    Cbrt(_) -> y = [Z::literal(1.0 / 3.0).over(y.times(y))];
}

holomorphic! {
    RECURSIVE = false;

    /// `a / b`.
    Over(a, b) -> _ = [b.inverse(), -a.over(b).over(b)];
    /// `1 / z`.
    Inv(z) -> _ = [-z.inverse().over(z)];
    /// An integer power.
    Powi{exponent: i64}(z) -> _ = [Z::literal(exponent as f64).scaled(z.powi(exponent - 1))];
    /// `ln z`.
    Ln(z) -> _ = [z.inverse()];
    /// The binary logarithm.
    Log2(z) -> _ = [Z::literal(LOG2_E).over(z)];
    /// The decimal logarithm.
    Log10(z) -> _ = [Z::literal(LOG10_E).over(z)];

    /// `sin z`.
    Sin(z) -> _ = [z.times_i().cosh()];
    /// `cos z`.
    Cos(z) -> _ = [z.times_i().sinh().times_i()];
    /// `tan z`.
    Tan(z) -> _ = [z.times_i().squared_sech()];
    /// `asin z`.
    Asin(z) -> y = [z.asin_slope(y[1])];
    /// `acos z`.
    Acos(z) -> y = [-z.asin_slope(-y[1])];
    /// `atan z`.
    Atan(z) -> _ = [z.times_i().one_less_square(Z::inverse)];
    /// `sinh z`.
    Sinh(z) -> _ = [z.cosh()];
    /// `cosh z`.
    Cosh(z) -> _ = [z.sinh()];
    /// `tanh z`.
    Tanh(z) -> _ = [z.squared_sech()];
    /// `asinh z`.
    Asinh(z) -> y = [z.times_i().asin_slope(y[0])];
    /// `acosh z`, which is `i acos z` above the real axis, and the opposite below it.
    Acosh(z) -> y = [{
        let side = if z[1] == 0.0 { y[1] } else { z[1] };
        let below = z.asin_slope(side).times_i();
        if side.value.is_sign_negative() { below } else { -below }
    }];
    /// `atanh z`.
    Atanh(z) -> _ = [z.one_less_square(Z::inverse)];
}
