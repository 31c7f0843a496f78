//! Float methods in a function whose scalar is a field of nalgebra.
//!
//! The bound `Real` brings num-traits' methods, which have the names of the field's. So in its derivatives, each call of
//! such a name goes through a wrapper. A real number's has these methods itself, and any other dereferences.

use core::ops::Deref;

use crate::scalar::cast;
use crate::tangent::Real;

/// The receiver of a method that has the name of a float's.
pub struct Unambiguous<'a, X: ?Sized>(&'a X);

/// Wraps any receiver.
pub trait Disambiguate {
    /// The wrapper.
    #[inline(always)]
    fn __rlx_unambiguous(&self) -> Unambiguous<'_, Self> {
        Unambiguous(self)
    }
}

impl<X: ?Sized> Disambiguate for X {}

impl<X: ?Sized> Deref for Unambiguous<'_, X> {
    type Target = X;

    #[inline(always)]
    fn deref(&self) -> &X {
        self.0
    }
}

macro_rules! methods {
    ($($parameters:tt -> $result:ty: $($name:ident)*;)*) => {
        impl<T: Real> Unambiguous<'_, T> {
            $($(methods!(@ $name $parameters $result);)*)*
        }
    };
    (@ $name:ident ($($arg:ident: $ty:ty),*) $result:ty) => {
        #[doc = concat!("`", stringify!($name), "`.")]
        #[inline(always)]
        pub fn $name(self $(, $arg: $ty)*) -> $result {
            self.0.$name($($arg),*)
        }
    };
}

/// num-dual's numbers take a plain float here.
impl<T: Real> Unambiguous<'_, T> {
    /// `powf`.
    #[inline(always)]
    pub fn powf(self, exponent: impl Real) -> T {
        self.0.powf(cast(exponent))
    }

    /// `log`.
    #[inline(always)]
    pub fn log(self, base: impl Real) -> T {
        self.0.log(cast(base))
    }
}

methods! {
    () -> T: floor ceil round trunc fract abs signum recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh;
    () -> (T, T): sin_cos;
    (exponent: i32) -> T: powi;
    (other: T) -> T: hypot atan2 copysign max min;
    (a: T, b: T) -> T: mul_add clamp;
}
