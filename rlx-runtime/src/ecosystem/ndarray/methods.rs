//! The methods that compute new arrays, or change the numbers of one.

use alloc::vec::Vec;

use ndarray_0_17::linalg::Dot as Multiplies;
use ndarray_0_17::*;
use num_traits::{FromPrimitive, One, Zero};

use super::Array;
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::*;
use crate::dense::pieces::{Call, Gave};
use crate::dense::{Formula, Pieces};
use crate::library::declare::answer;
use crate::scalar::rules;
use crate::tangent::{Differentiable, Floating};

/// How far apart the positions along `axis` are in the order of iteration.
fn stride(shape: &[usize], axis: Axis) -> usize {
    shape.iter().skip(axis.0 + 1).product()
}

#[cfg(feature = "std")]
fn spread<const ROOT: bool>(stride: usize, lost: impl Floating) -> Variance<ROOT> {
    Variance { terms: Total::along(stride), lost: crate::scalar::cast(lost) }
}

formulas! {
    impl [T: Floating, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

    ByRef to_owned(a: &'a ArrayBase<S, D, T>) -> Array<T, D> => 1 Joined;
    ByValue into_owned(a: ArrayBase<S, D, T>) -> Array<T, D> => 1 Joined;
    ByRef sum(a: &'a ArrayBase<S, D, T>) -> T where [T: Zero] => 1 Total<false>;
    ByRef product(a: &'a ArrayBase<S, D, T>) -> T where [T: One] => 1 Folded<rules::mul>;
    ByRef mean(a: &'a ArrayBase<S, D, T>) -> Option<T> where [T: FromPrimitive + Zero] => 1 Total<true>;
    ByRef sum_axis(a: &'a ArrayBase<S, D, T>, axis = Axis) -> Array<T, D::Smaller> where [T: Zero, D: RemoveAxis]
        => 1 Total<false>: Total::along(stride(a.shape(), axis));
    ByRef mean_axis(a: &'a ArrayBase<S, D, T>, axis = Axis) -> Option<Array<T, D::Smaller>> where [T: FromPrimitive + Zero, D: RemoveAxis]
        => 1 Total<true>: Total::along(stride(a.shape(), axis));
}

formulas! {
    impl [T: Floating, S: DataMut<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

    ByMut fill(a: &'a mut ArrayBase<S, D, T>, number: T) => 2 Filled;
    ByMut assign[S2: Data<Elem = T>, E: Dimension](a: &'a mut ArrayBase<S, D, T>, b: &'a ArrayBase<S2, E, T>)
        => 2 Broadcast<rules::second>: Broadcast::new(rules::second, &super::extent(a), &super::extent(b));
    ByMut scaled_add[S2: Data<Elem = T>](a: &'a mut ArrayBase<S, D, T>, factor: T, b: &'a ArrayBase<S2, D, T>)
        where [T: LinalgScalar] => 3 PlusMultiple: {
        assert!(a.shape() == b.shape(), "#[differentiate] needs equal shapes in `scaled_add`: write `a += &(&b * factor)`");
        PlusMultiple
    };
}

// As a block, a matrix is transposed.
formulas! {
    impl [T: Floating + Zero, S: Data<Elem = T>,] for ArrayBase<S, Ix2, T>, of T, where [];

    ByRef triu(a: &'a ArrayBase<S, Ix2, T>, above = isize) -> Array<T, Ix2> => 1 Band: Band(above, true);
    ByRef tril(a: &'a ArrayBase<S, Ix2, T>, above = isize) -> Array<T, Ix2> => 1 Band: Band(above, false);
}

written! {
    impl [T: Floating, S: Data<Elem = T>, D: RemoveAxis + 'static] for ArrayBase<S, D, T>, where [], |tape|

    ByRef fn select(a: &'a ArrayBase<S, D, T> => input, axis: Axis, chosen: &'a [usize])
        -> Array<T, D>, Gave<Selected, (), Array<T, D>, T, M, 1>
    where [ArrayBase<S, D, T>: Pieces<T>] {
        let (result, mut call) = (a.select(axis, chosen), Call::new(tape));
        call.borrowed(a, input);
        call.gives(Selected::new(tape, super::positions(a.raw_dim(), 0).select(axis, chosen)), result, ())
    }
}

#[cfg(feature = "std")]
formulas! {
    impl [T: Floating + num_traits::Float, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

    ByRef var(a: &'a ArrayBase<S, D, T>, lost = T) -> T where [T: FromPrimitive] => 1 Variance<false>: spread(1, lost);
    ByRef std(a: &'a ArrayBase<S, D, T>, lost = T) -> T where [T: FromPrimitive] => 1 Variance<true>: spread(1, lost);
    ByRef var_axis(a: &'a ArrayBase<S, D, T>, axis = Axis, lost = T) -> Array<T, D::Smaller> where [T: FromPrimitive, D: RemoveAxis]
        => 1 Variance<false>: spread(stride(a.shape(), axis), lost);
    ByRef std_axis(a: &'a ArrayBase<S, D, T>, axis = Axis, lost = T) -> Array<T, D::Smaller> where [T: FromPrimitive, D: RemoveAxis]
        => 1 Variance<true>: spread(stride(a.shape(), axis), lost);
}

#[cfg(feature = "std")]
macro_rules! each_number {
    ($($name:ident)*) => {
        formulas! {
            impl [T: Floating + num_traits::Float, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

            $(ByRef $name(a: &'a ArrayBase<S, D, T>) -> Array<T, D> => 1 Elementwise<rules::$name>;)*
            ByRef pow2(a: &'a ArrayBase<S, D, T>) -> Array<T, D> => 1 Elementwise<rules::powi>: Elementwise(rules::powi(2));
            ByRef powi(a: &'a ArrayBase<S, D, T>, exponent = i32) -> Array<T, D>
                => 1 Elementwise<rules::powi>: Elementwise(rules::powi(exponent));
            ByRef powf(a: &'a ArrayBase<S, D, T>, exponent: T) -> Array<T, D> => 2 Elementwise<rules::powf>;
            ByRef clamp(a: &'a ArrayBase<S, D, T>, low: T, high: T) -> Array<T, D> => 3 Elementwise<rules::clamp>;
        }
    };
}

#[cfg(feature = "std")]
each_number!(
    floor ceil round trunc fract abs signum recip sqrt cbrt exp exp2 exp_m1 ln log2 log10 ln_1p
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians
);

/// The dimension of the left side of a product. As a block, a matrix is transposed and a vector is a column.
pub trait Left<Right> {
    /// The product's calculus.
    type Formula: Formula<2> + Default;
}

macro_rules! products {
    ($($left:ident $right:ident => $formula:ty;)*) => {$(
        impl Left<$right> for $left {
            type Formula = $formula;
        }
    )*};
}

products! {
    Ix1 Ix1 => Dot;
    Ix2 Ix1 => Product<true>;
    Ix1 Ix2 => Product<false, true>;
    Ix2 Ix2 => Product<false, true>;
}

macro_rules! dots {
    ($($left:ident)*) => {$(
        formulas! {
            impl [T: Floating, S: Data<Elem = T>,] for ArrayBase<S, $left, T>, of T, where [];

            ByRef dot[S2: Data<Elem = T>, E: Dimension, Y](a: &'a ArrayBase<S, $left, T>, b: &'a ArrayBase<S2, E, T>) -> Y
            where [$left: Left<E>, ArrayBase<S, $left, T>: Multiplies<ArrayBase<S2, E, T>, Output = Y>]
                => 2 <$left as Left<E>>::Formula;
        }
    )*};
}

dots!(Ix1 Ix2);

formulas! {
    impl [T: Floating, S: Data<Elem = T>,] for ArrayBase<S, Ix1, T>, of T, where [];

    ByRef to_vec(a: &'a ArrayBase<S, Ix1, T>) -> Vec<T> => 1 Joined;
}

queries! {
    impl [T: Differentiable, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, where [];

    ByRef len() -> usize;
    ByRef len_of(axis: Axis) -> usize;
    ByRef ndim() -> usize;
    ByRef is_empty() -> bool;
    ByRef is_standard_layout() -> bool;
    ByRef shape() -> &'a [usize];
}

queries! {
    impl [T: Differentiable, S: Data<Elem = T>,] for ArrayBase<S, Ix2, T>, where [];

    ByRef nrows() -> usize;
    ByRef ncols() -> usize;
    ByRef is_square() -> bool;
}

written! {
    impl [T: Differentiable, S: Data<Elem = T>, D: Dimension] for ArrayBase<S, D, T>, where [ArrayBase<S, D, T>: Differentiable,], |_|

    ByRef fn dim(a: &'a ArrayBase<S, D, T> => _) -> D::Pattern, crate::call::NoBack where [D::Pattern: Differentiable] {
        answer(a.dim())
    }

    ByRef fn raw_dim(a: &'a ArrayBase<S, D, T> => _) -> D, crate::call::NoBack where [D: Differentiable] {
        answer(a.raw_dim())
    }
}

crate::tangent::without_tangent!([I: PartialEq] Dim<I>, [] Axis);
