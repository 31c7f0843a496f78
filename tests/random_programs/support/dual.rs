//! The oracle's number: num-dual's, under the names of `f64`'s methods. It notes where a comparison would be unfair.

use std::cell::Cell;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, Sub, SubAssign};

use num_dual::{DualNum, HyperDual64};

thread_local! {
    /// The largest value or derivative so far, which bounds the rounding error. Infinite after a kink.
    pub static PEAK: Cell<f64> = const { Cell::new(0.0) };
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    pub value: f64,
    /// Along two directions.
    pub slopes: [f64; 2],
    /// The second derivative along both.
    pub curvature: f64,
}

/// Notes a kink if rounding could decide which of two numbers is larger.
fn separate(left: f64, right: f64) {
    if left != right && (left - right).abs() < 1e-9 {
        PEAK.set(f64::INFINITY);
    }
}

impl Dual {
    pub fn constant(value: f64) -> Dual {
        Dual { value, ..Dual::default() }
    }

    pub fn detached(self) -> Dual {
        Dual::constant(self.value)
    }

    fn inner(self) -> HyperDual64 {
        HyperDual64::new(self.value, self.slopes[0], self.slopes[1], self.curvature)
    }

    /// The value is std's, since num-dual rounds some differently and ties must break as they do on floats.
    fn new(value: f64, derived: HyperDual64) -> Dual {
        let size = value.abs() + derived.eps1.abs() + derived.eps2.abs() + derived.eps1eps2.abs();
        PEAK.set(if size.is_nan() { f64::INFINITY } else { PEAK.get().max(size) });
        Dual { value, slopes: [derived.eps1, derived.eps2], curvature: derived.eps1eps2 }
    }

    pub fn powi(self, power: i32) -> Dual {
        Dual::new(self.value.powi(power), self.inner().powi(power))
    }

    pub fn powf(self, power: Dual) -> Dual {
        Dual::new(self.value.powf(power.value), self.inner().powd(power.inner()))
    }

    pub fn atan2(self, other: Dual) -> Dual {
        Dual::new(self.value.atan2(other.value), self.inner().atan2(other.inner()))
    }

    pub fn hypot(self, other: Dual) -> Dual {
        Dual::new(self.value.hypot(other.value), (self * self + other * other).inner().sqrt())
    }

    pub fn mul_add(self, factor: Dual, term: Dual) -> Dual {
        Dual::new(self.value.mul_add(factor.value, term.value), (self * factor + term).inner())
    }

    pub fn sin_cos(self) -> (Dual, Dual) {
        (self.sin(), self.cos())
    }

    pub fn abs(self) -> Dual {
        self.max(-self)
    }

    pub fn signum(self) -> Dual {
        separate(self.value, 0.0);
        Dual::constant(self.value.signum())
    }

    pub fn floor(self) -> Dual {
        separate(self.value, self.value.round());
        Dual::constant(self.value.floor())
    }

    pub fn max(self, other: Dual) -> Dual {
        match self.partial_cmp(&other) {
            Some(Ordering::Equal) => Dual::new(self.value.max(other.value), (self + other).inner() * 0.5),
            Some(Ordering::Less) => other,
            _ => self,
        }
    }

    pub fn min(self, other: Dual) -> Dual {
        -(-self).max(-other)
    }

    pub fn clamp(self, low: Dual, high: Dual) -> Dual {
        let raised = if self < low { low } else { self };
        if raised > high { high } else { raised }
    }

    pub fn is_finite(self) -> bool {
        self.value.is_finite()
    }

    pub fn total_cmp(&self, other: &Dual) -> Ordering {
        separate(self.value, other.value);
        self.value.total_cmp(&other.value)
    }
}

macro_rules! functions {
    ($($name:ident)*) => {
        impl Dual {
            $(pub fn $name(self) -> Dual {
                Dual::new(self.value.$name(), self.inner().$name())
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
                Dual::new(self.value.$name(other.value), self.inner().$name(other.inner()))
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
        let quotient = self.value / other.value;
        separate(quotient, quotient.round());
        Dual::new(self.value % other.value, self.inner() - other.inner() * quotient.trunc())
    }
}

impl Neg for Dual {
    type Output = Dual;
    fn neg(self) -> Dual {
        Dual::new(-self.value, -self.inner())
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Dual) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Dual) -> Option<Ordering> {
        separate(self.value, other.value);
        self.value.partial_cmp(&other.value)
    }
}

impl Sum for Dual {
    fn sum<I: Iterator<Item = Dual>>(terms: I) -> Dual {
        terms.fold(Dual::constant(-0.0), Add::add)
    }
}

impl<'a> Sum<&'a Dual> for Dual {
    fn sum<I: Iterator<Item = &'a Dual>>(terms: I) -> Dual {
        terms.copied().sum()
    }
}

impl Product for Dual {
    fn product<I: Iterator<Item = Dual>>(factors: I) -> Dual {
        factors.fold(Dual::constant(1.0), Mul::mul)
    }
}
