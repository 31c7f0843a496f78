//! The oracle's `f64`, with the names of its methods.

use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, Sub, SubAssign};

use num_dual::DualNum;

use super::record::{Number, find};

/// A position in the record. It has the layout of `f64`, by which std chooses how to sort.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub struct Dual(u32);

impl Dual {
    pub fn new(number: Number) -> Dual {
        Dual(number.stored())
    }

    pub fn number(self) -> Number {
        Number::at(self.0)
    }

    pub fn value(self) -> f64 {
        self.number().value
    }

    pub fn constant(value: f64) -> Dual {
        Dual::new(Number::constant(value))
    }

    pub fn detached(self) -> Dual {
        Dual::new(Number { bulk: [self.number().bulk[0], 0.0, 0.0], ..Number::constant(self.value()) })
    }

    pub fn powi(self, power: i32) -> Dual {
        Dual::new(Number::of(self.value().powi(power), [self.number()], 0.0, |[x]| x.powi(power)))
    }

    pub fn powf(self, power: Dual) -> Dual {
        Dual::new(Number::of(self.value().powf(power.value()), [self, power].map(Dual::number), 0.0, |[x, y]| {
            x.powd(y)
        }))
    }

    pub fn atan2(self, other: Dual) -> Dual {
        let value = self.value().atan2(other.value());
        Dual::new(Number::of(value, [self, other].map(Dual::number), 0.0, |[y, x]| y.atan2(x)))
    }

    pub fn hypot(self, other: Dual) -> Dual {
        let value = self.value().hypot(other.value());
        Number::constant(value).separate(&Number::constant(0.0));
        if value == 0.0 {
            find(|findings| findings.has_kink = true);
            return Dual::constant(0.0);
        }
        Dual::new(Number::of(value, [self, other].map(Dual::number), 0.0, |[x, y]| (x * x + y * y).sqrt()))
    }

    pub fn mul_add(self, factor: Dual, term: Dual) -> Dual {
        let value = self.value().mul_add(factor.value(), term.value());
        Dual::new(Number::of(value, [self, factor, term].map(Dual::number), 0.0, |[x, y, z]| x * y + z))
    }

    pub fn sin_cos(self) -> (Dual, Dual) {
        (self.sin(), self.cos())
    }

    pub fn abs(self) -> Dual {
        Dual::new(self.number().extreme((-self).number(), 1.0, self.value().abs()))
    }

    pub fn signum(self) -> Dual {
        self.number().separate(&Number::constant(0.0));
        self.show_sign();
        Dual::constant(self.value().signum())
    }

    pub fn floor(self) -> Dual {
        self.number().separate(&Number::constant(self.value().round()));
        Dual::constant(self.value().floor())
    }

    pub fn max(self, other: Dual) -> Dual {
        self.extreme(other, 1.0, f64::max)
    }

    pub fn min(self, other: Dual) -> Dual {
        self.extreme(other, -1.0, f64::min)
    }

    fn extreme(self, other: Dual, sign: f64, choose: fn(f64, f64) -> f64) -> Dual {
        let (own, other) = (self.number(), other.number());
        find(|findings| {
            findings.has_mixed_zeros |= own.value == other.value && own.value.total_cmp(&other.value).is_ne()
        });
        Dual::new(own.extreme(other, sign, choose(own.value, other.value)))
    }

    pub fn clamp(self, low: Dual, high: Dual) -> Dual {
        let is_on_edge = self == low || self == high;
        find(|findings| findings.has_kink |= is_on_edge);
        let raised = if self < low { low } else { self };
        if raised > high { high } else { raised }
    }

    pub fn is_finite(self) -> bool {
        self.value().is_finite()
    }

    pub fn total_cmp(&self, other: &Dual) -> Ordering {
        if self == other {
            self.show_sign();
        }
        self.value().total_cmp(&other.value())
    }

    fn show_sign(self) {
        let is_zero = self.value() == 0.0;
        find(|findings| findings.is_unfair |= is_zero && findings.has_mixed_zeros);
    }
}

macro_rules! functions {
    ($($name:ident)*) => {
        impl Dual {
            $(pub fn $name(self) -> Dual {
                Dual::new(Number::of(self.value().$name(), [self.number()], 0.0, |[x]| x.$name()))
            })*
        }
    };
}
functions!(sin cos tan asin acos atan sinh cosh tanh asinh atanh exp exp2 exp_m1 ln ln_1p log2 log10 sqrt cbrt recip);

macro_rules! operators {
    ($($trait:ident $name:ident $assign_trait:ident $assign:ident;)*) => {$(
        operators!($trait $name: Dual, Dual; Dual, &Dual; &Dual, Dual; &Dual, &Dual);
        impl $assign_trait for Dual {
            fn $assign(&mut self, other: Dual) {
                *self = (*self).$name(other);
            }
        }
    )*};
    ($trait:ident $name:ident: $($left:ty, $right:ty);*) => {$(
        impl $trait<$right> for $left {
            type Output = Dual;
            fn $name(self, other: $right) -> Dual {
                let (left, right) = (self.number(), other.number());
                Dual::new(Number::of(left.value.$name(right.value), [left, right], 0.0, |[x, y]| x.$name(y)))
            }
        }
    )*};
}
operators! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
}

impl Rem for Dual {
    type Output = Dual;
    fn rem(self, other: Dual) -> Dual {
        let quotient = (self / other).number();
        quotient.separate(&Number::constant(quotient.value.round()));
        let value = self.value() % other.value();
        Dual::new(Number::of(value, [self, other].map(Dual::number), 0.0, |[x, y]| x - y * quotient.value.trunc()))
    }
}

impl Neg for Dual {
    type Output = Dual;
    fn neg(self) -> Dual {
        Dual::new(Number::of(-self.value(), [self.number()], 0.0, |[x]| -x))
    }
}

impl Default for Dual {
    fn default() -> Dual {
        Dual::constant(0.0)
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Dual) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Dual) -> Option<Ordering> {
        self.number().separate(&other.number());
        self.value().partial_cmp(&other.value())
    }
}

impl Sum for Dual {
    fn sum<I: Iterator<Item = Dual>>(terms: I) -> Dual {
        terms.fold(Dual::constant(-0.0), Add::add)
    }
}

impl<'a> Sum<&'a Dual> for Dual {
    fn sum<I: Iterator<Item = &'a Dual>>(terms: I) -> Dual {
        terms.fold(Dual::constant(-0.0), Add::add)
    }
}

impl Product for Dual {
    fn product<I: Iterator<Item = Dual>>(factors: I) -> Dual {
        factors.fold(Dual::constant(1.0), Mul::mul)
    }
}
