//! Inherent functions with the names of annotated operators and conversions.

use std::ops::{Add, Mul, MulAssign, Neg};

use rlx_ad::{Differentiable, differentiate};

#[derive(Differentiable, Clone, Copy)]
struct P(f64);

#[allow(clippy::should_implement_trait)]
impl P {
    fn add(self, other: P) -> P {
        P(self.0 * other.0)
    }
    fn from(value: f64) -> P {
        P(value * value)
    }
    fn into(self) -> f64 {
        self.0 * self.0
    }
    fn try_into(self) -> Result<f32, ()> {
        Ok(0.0)
    }
    // These have other signatures than the traits' methods.
    fn neg(&mut self) {
        self.0 = -self.0;
    }
    fn mul(self, other: impl Into<P>) -> P {
        P(self.0 * other.into().0)
    }
}

#[derive(Differentiable, Clone, Copy)]
struct Q(f64);

macro_rules! annotated_impls {
    ($($ty:ident)*) => {$(
        #[differentiate]
        impl Add for $ty {
            type Output = $ty;
            fn add(self, other: $ty) -> $ty {
                $ty(self.0 + other.0)
            }
        }

        #[differentiate]
        impl Neg for $ty {
            type Output = $ty;
            fn neg(self) -> $ty {
                $ty(-self.0)
            }
        }

        #[differentiate]
        impl Mul for $ty {
            type Output = $ty;
            fn mul(self, other: $ty) -> $ty {
                $ty(self.0 * other.0)
            }
        }

        #[differentiate]
        impl Mul<f64> for $ty {
            type Output = $ty;
            fn mul(self, factor: f64) -> $ty {
                $ty(self.0 * factor)
            }
        }

        #[differentiate]
        impl MulAssign<f64> for $ty {
            fn mul_assign(&mut self, factor: f64) {
                self.0 *= factor;
            }
        }

        #[differentiate]
        impl From<f32> for $ty {
            fn from(value: f32) -> $ty {
                $ty(f64::from(value))
            }
        }

        #[differentiate]
        impl From<$ty> for f64 {
            fn from(value: $ty) -> f64 {
                2.0 * value.0
            }
        }

        #[differentiate]
        impl TryFrom<$ty> for f32 {
            type Error = ();
            fn try_from(value: $ty) -> Result<f32, ()> {
                if value.0 > 0.0 { Ok(value.0 as f32) } else { Err(()) }
            }
        }
    )*};
}

annotated_impls!(P Q);

#[differentiate]
impl From<f64> for P {
    fn from(value: f64) -> P {
        P(3.0 * value)
    }
}

#[differentiate]
impl TryFrom<f64> for Q {
    type Error = &'static str;
    fn try_from(value: f64) -> Result<Self, Self::Error> {
        if value > 0.0 { Ok(Q(value * value)) } else { Err("not positive") }
    }
}

#[test]
fn symbols_and_trait_paths_reach_the_traits() {
    #[differentiate]
    fn f(x: f64, y: f64) -> f64 {
        let (a, b): (P, P) = (<P as From<f64>>::from(x), y.into());
        let c: P = From::from(y);
        f64::from(-(Add::add(a, b) + c) * a * 0.5)
    }

    assert_eq!(grad_f(2.0, 3.0), (-90.0, -36.0));
    let mut p = P(2.0).mul(P(3.0));
    P::neg(&mut p);
    assert_eq!(p.0, -6.0);
}

#[test]
fn without_namesakes_every_spelling_works() {
    #[differentiate]
    fn f(x: f64, y: f64) -> Result<f64, &'static str> {
        let (a, b): (Q, Q) = (Q::try_from(x)?, y.try_into()?);
        let mut c = [a, b].into_iter().fold(Q::add(a, Q::from(1.0f32)), Q::add).neg() * 2.0 * b;
        c.mul_assign(-0.25);
        let narrow: f32 = a.try_into().unwrap();
        let wide: f64 = c.into();
        Ok(wide + f64::from(narrow))
    }

    // (2x² + y² + 1) y² + x²
    assert_eq!(value_and_grad_f(2.0, 3.0), Ok((166.0, (76.0, 162.0))));
    assert_eq!(grad_f(-2.0, 3.0), Err("not positive"));
}

macro_rules! refused {
    ($($name:ident: |$x:ident| $body:expr;)*) => {$(
        #[test]
        #[should_panic(expected = "which has one: put #[differentiate] on it too")]
        fn $name() {
            #[differentiate]
            fn f($x: f64) -> f64 {
                $body
            }

            grad_f(3.0);
        }
    )*};
}

refused! {
    operator_by_path: |x| P::add(P(x), P(x)).0;
    operator_as_method: |x| P(x).add(P(x)).0;
    operator_as_function: |x| [P(x), P(x)].into_iter().fold(P(1.0), P::add).0;
    from: |x| P::from(x).0;
    from_as_function: |x| [x].map(P::from)[0].0;
    into: |x| P(x).into();
    try_into: |x| f64::from(P(x).try_into().unwrap());
}

#[test]
#[should_panic(expected = "which has one: put #[differentiate] on it too")]
fn try_from() {
    #[derive(Differentiable)]
    struct R(f64);

    impl R {
        fn try_from(value: f64) -> Result<R, ()> {
            Ok(R(value * value))
        }
    }

    #[differentiate]
    impl TryFrom<f64> for R {
        type Error = ();
        fn try_from(value: f64) -> Result<R, ()> {
            if value > 0.0 { Ok(R(value)) } else { Err(()) }
        }
    }

    #[differentiate]
    fn f(x: f64) -> f64 {
        R::try_from(x).unwrap().0
    }

    grad_f(3.0);
}

#[test]
#[should_panic(expected = "which has one: put #[differentiate] on it too")]
fn operator_as_argument() {
    #[differentiate]
    fn twice(p: P, combine: impl Fn(P, P) -> P) -> P {
        combine(p, p)
    }

    #[differentiate]
    fn f(x: f64) -> f64 {
        twice(P(x), P::add).0
    }

    grad_f(3.0);
}
