//! num-complex.

use num_complex::Complex;
use num_traits::{Float, Num};

use crate::broadcast::{Element, Pair, Planar};
use crate::dense::declare::{formulas, queries};
use crate::dense::formulas::complex::*;
use crate::dense::formulas::holomorphic::*;
use crate::dense::formulas::smooth::Smooth;
use crate::dense::formulas::{Elementwise, Joined, SquaredLength};
use crate::dense::operators::{adds_up, combine, convert, linear};
use crate::dense::table::{Table, differentiable};
use crate::dense::{InPlace, Packing, Single};
use crate::scalar::mode::Mode;
use crate::scalar::{Math, rules};
use crate::shadow::{Packed, cast_leaf};
use crate::tangent::{Differentiable, Floating};

/// The kind of a complex number.
pub struct Plane;

impl<T: Differentiable> Table for Complex<T> {
    type Entry = T;

    #[inline]
    fn entries(&self) -> impl Iterator<Item = &T> {
        [&self.re, &self.im].into_iter()
    }

    #[inline]
    fn change(&mut self, mut change: impl FnMut(&mut T)) {
        change(&mut self.re);
        change(&mut self.im);
    }
}

differentiable! {
    [T: Differentiable] Complex<T> => Complex<T::Tangent>, of T, Plane, InPlace<2, 1>,
        zero |it| Complex::new(it.re.zero_tangent(), it.im.zero_tangent());
}

adds_up!([T: Floating] Complex<T> = Complex::new(T::zero(), T::zero()););
linear!(Plane);

convert!([] Single => Plane: Joined;);

combine! {
    [] Plane, Plane: mul => Smooth<Times>, div => Holomorphic<Over>;
    [] Plane, Single: add => Smooth<PlusReal>, sub => Smooth<MinusReal>;
    [] Single, Plane: add => Smooth<RealPlus>, sub => Smooth<RealMinus>, div => Holomorphic<Over>;
}

macro_rules! functions {
    ($($name:ident $formula:ident),*) => {
        formulas! {
            impl [T: Floating + Float,] for Complex<T>, of T, where [];
            $(ByValue $name(z: Complex<T>) -> Complex<T> => 1 Holomorphic<$formula>;)*
        }
    };
}

functions!(
    exp Exp, ln Ln, sqrt Sqrt, cbrt Cbrt, finv Inv, sin Sin, cos Cos, tan Tan, asin Asin, acos Acos, atan Atan,
    sinh Sinh, cosh Cosh, tanh Tanh, asinh Asinh, acosh Acosh, atanh Atanh
);

formulas! {
    impl [T: Floating,] for Complex<T>, of T, where [];

    New new(re: T, im: T) -> Complex<T> => 2 Joined;
}

formulas! {
    impl [T: Floating + Num,] for Complex<T>, of T, where [];


    ByRef conj(z: &'a Complex<T>) -> Complex<T> => 1 Smooth<Conj>;
    ByRef inv(z: &'a Complex<T>) -> Complex<T> => 1 Holomorphic<Inv>;
    ByRef scale(z: &'a Complex<T>, factor: T) -> Complex<T> => 2 Elementwise<rules::mul>;
    ByRef unscale(z: &'a Complex<T>, divisor: T) -> Complex<T> => 2 Elementwise<rules::div>;
    ByRef norm_sqr(z: &'a Complex<T>) -> T => 1 SquaredLength;
    ByRef l1_norm(z: &'a Complex<T>) -> T where [T: num_traits::Signed] => 1 Smooth<Manhattan>;
    ByRef powi(z: &'a Complex<T>, exponent = i32) -> Complex<T> => 1 Holomorphic<Powi>: Holomorphic(Powi(exponent.into()));
    ByRef powu(z: &'a Complex<T>, exponent = u32) -> Complex<T> => 1 Holomorphic<Powi>: Holomorphic(Powi(exponent.into()));
}

formulas! {
    impl [T: Floating + Float,] for Complex<T>, of T, where [];

    New from_polar(radius: T, angle: T) -> Complex<T> => 2 Smooth<FromPolar>;
    New cis(angle: T) -> Complex<T> => 1 Smooth<Cis>;

    ByValue fdiv(z: Complex<T>, divisor: Complex<T>) -> Complex<T> => 2 Holomorphic<Over>;
    ByValue norm(z: Complex<T>) -> T => 1 Smooth<Modulus>;
    ByValue arg(z: Complex<T>) -> T => 1 Smooth<Arg>;
    ByValue to_polar(z: Complex<T>) -> (T, T) => 1 Smooth<ToPolar>;
    ByValue powf(z: Complex<T>, exponent: T) -> Complex<T> => 2 Holomorphic<Power>;
    ByValue powc(z: Complex<T>, exponent: Complex<T>) -> Complex<T> => 2 Holomorphic<Power>;
    ByValue expf(z: Complex<T>, base: T) -> Complex<T> => 2 Holomorphic<Expf>;
    ByValue log(z: Complex<T>, base: T) -> Complex<T> => 2 Holomorphic<Log>;
}

formulas! {
    impl [T: Floating + Float + num_traits::FloatConst,] for Complex<T>, of T, where [];

    ByValue exp2(z: Complex<T>) -> Complex<T> => 1 Holomorphic<Exp2>;
    ByValue log2(z: Complex<T>) -> Complex<T> => 1 Holomorphic<Log2>;
    ByValue log10(z: Complex<T>) -> Complex<T> => 1 Holomorphic<Log10>;
}

queries! {
    impl [T: Floating + num_traits::float::FloatCore,] for Complex<T>, where [];

    ByValue is_nan() -> bool;
    ByValue is_finite() -> bool;
    ByValue is_infinite() -> bool;
}

impl<T: Floating> Planar for Packing<Plane, T, 2, 1> {
    #[inline(always)]
    fn split<M: Mode>(Packed([[re, im]]): Self::In<M>) -> Pair<M> {
        [cast_leaf(re), cast_leaf(im)]
    }

    #[inline(always)]
    fn join<M: Mode>([re, im]: Pair<M>) -> Self::In<M> {
        Packed([[cast_leaf(re), cast_leaf(im)]])
    }
}

#[diagnostic::do_not_recommend]
impl<T: Floating> Element for Complex<T> {
    type Precision = T;
    type With<P: Floating> = Complex<P>;

    #[inline(always)]
    fn split(number: Self) -> [T; 2] {
        [number.re, number.im]
    }

    #[inline(always)]
    fn join([re, im]: [T; 2]) -> Self {
        Self { re, im }
    }
}
