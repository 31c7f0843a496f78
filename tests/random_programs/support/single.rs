//! The oracle's `f32`. Its values are rounded as those of `f32` are, and its derivatives are not.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub};

use num_dual::DualNum;

use super::dual::Dual;
use super::record::{Number, find};

/// A slope such as `1 - tanh²` is only as accurate as a number of about this size.
const SLACK: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Single(Dual);

impl Single {
    fn rounded(value: f32, number: Number) -> Single {
        find(|findings| findings.single_roundings += 1);
        Single(Dual::new(Number { value: value.into(), ..number }))
    }

    pub fn narrowed(wide: Dual) -> Single {
        Single::rounded(wide.value() as f32, wide.number())
    }

    fn value(self) -> f32 {
        self.0.value() as f32
    }

    pub fn abs(self) -> Single {
        Single(self.0.abs())
    }

    pub fn max(self, other: Single) -> Single {
        Single(self.0.max(other.0))
    }
}

impl From<Single> for Dual {
    fn from(single: Single) -> Dual {
        single.0
    }
}

macro_rules! functions {
    ($($name:ident)*) => {
        impl Single {
            $(pub fn $name(self) -> Single {
                let value = self.value().$name();
                Single::rounded(value, Number::of(value.into(), [self.0.number()], SLACK, |[x]| x.$name()))
            })*
        }
    };
}
functions!(sin cos tanh atan exp ln sqrt);

macro_rules! operators {
    ($($trait:ident $name:ident),*) => {$(
        impl $trait for Single {
            type Output = Single;
            fn $name(self, other: Single) -> Single {
                Single::rounded(self.value().$name(other.value()), self.0.$name(other.0).number())
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Single {
    fn add_assign(&mut self, other: Single) {
        *self = *self + other;
    }
}

impl MulAssign for Single {
    fn mul_assign(&mut self, other: Single) {
        *self = *self * other;
    }
}

impl Neg for Single {
    type Output = Single;
    fn neg(self) -> Single {
        Single(-self.0)
    }
}

impl Sum for Single {
    fn sum<I: Iterator<Item = Single>>(terms: I) -> Single {
        terms.fold(Single(Dual::constant(-0.0)), Add::add)
    }
}
