//! The methods of `ComplexField` on a complex number. Code whose scalar is a `RealField` has no others.

use super::nalgebra::{Complex, ComplexField as Trait};
use super::types::Field;
use crate::dense::declare::formulas;
use crate::dense::formulas::SquaredLength;
use crate::dense::formulas::complex::{Arg, Conj, Modulus};
use crate::dense::formulas::holomorphic::*;
use crate::dense::formulas::smooth::Smooth;

macro_rules! functions {
    ($($name:ident $formula:ident),*) => {
        formulas! {
            impl [T: Field,] for Complex<T>, of T, where [];
            $(OfTrait $name(z: Complex<T>) -> Complex<T> => 1 Holomorphic<$formula>;)*
        }
    };
}

functions!(
    exp Exp, ln Ln, sqrt Sqrt, recip Inv, sin Sin, cos Cos, tan Tan, asin Asin, acos Acos, atan Atan,
    sinh Sinh, cosh Cosh, tanh Tanh, asinh Asinh, acosh Acosh, atanh Atanh
);

formulas! {
    impl [T: Field,] for Complex<T>, of T, where [];

    OfTrait conjugate(z: Complex<T>) -> Complex<T> => 1 Smooth<Conj>;
    OfTrait modulus(z: Complex<T>) -> T => 1 Smooth<Modulus>;
    OfTrait modulus_squared(z: Complex<T>) -> T => 1 SquaredLength;
    OfTrait argument(z: Complex<T>) -> T => 1 Smooth<Arg>;
    OfTrait powf(z: Complex<T>, exponent: T) -> Complex<T> => 2 Holomorphic<Power>;
    OfTrait powc(z: Complex<T>, exponent: Complex<T>) -> Complex<T> => 2 Holomorphic<Power>;
}
