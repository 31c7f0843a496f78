//! Making arrays, and the methods that compute new ones.

use alloc::vec::Vec;

use ndarray_0_17::linalg::Dot as Multiplies;
use ndarray_0_17::*;
use num_traits::FromPrimitive;

use super::Array;
use crate::call::{Callback, Input, Invoke, Invoked, Role, Site, Swept, site};
use crate::dense::declare::{formulas, queries, written};
use crate::dense::formulas::*;
use crate::dense::{Formula, Generated, Generator, constant};
use crate::library::declare::answer;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::rules;
use crate::shadow::{Fixed, Leaf};
use crate::tangent::{Differentiable, Real, ShadowOf};

/// How far apart the positions along `axis` are in the order of iteration.
fn stride(shape: &[usize], axis: Axis) -> usize {
    shape.iter().skip(axis.0 + 1).product()
}

formulas! {
    impl [T: Real, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

    ByRef to_owned(a: &'a ArrayBase<S, D, T>) -> Array<T, D> => 1 Joined;
    ByValue into_owned(a: ArrayBase<S, D, T>) -> Array<T, D> => 1 Joined;
    ByRef sum(a: &'a ArrayBase<S, D, T>) -> T => 1 Total<false>;
    ByRef product(a: &'a ArrayBase<S, D, T>) -> T => 1 Folded<rules::mul>;
    ByRef mean(a: &'a ArrayBase<S, D, T>) -> Option<T> where [T: FromPrimitive] => 1 Total<true>;
    ByRef sum_axis(a: &'a ArrayBase<S, D, T>, axis = Axis) -> Array<T, D::Smaller> where [D: RemoveAxis]
        => 1 Total<false>: Total::along(stride(a.shape(), axis));
    ByRef mean_axis(a: &'a ArrayBase<S, D, T>, axis = Axis) -> Option<Array<T, D::Smaller>> where [T: FromPrimitive, D: RemoveAxis]
        => 1 Total<true>: Total::along(stride(a.shape(), axis));
    ByValue into_shape_with_order[E: IntoDimension](a: ArrayBase<S, D, T>, shape = E) -> Result<ArrayBase<S, E::Dim, T>, ShapeError>
        where [S: DataOwned] => 1 Joined;
}

formulas! {
    impl [T: Real, S: DataMut<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

    ByMut fill(a: &'a mut ArrayBase<S, D, T>, number: T) => 2 Filled;
    ByMut assign[S2: Data<Elem = T>, E: Dimension](a: &'a mut ArrayBase<S, D, T>, b: &'a ArrayBase<S2, E, T>)
        => 2 Broadcast<rules::second>: Broadcast::new(rules::second, &super::extent(a), &super::extent(b));
}

#[cfg(feature = "std")]
macro_rules! each_number {
    ($($name:ident)*) => {
        formulas! {
            impl [T: Real, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, of T, where [];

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
            impl [T: Real, S: Data<Elem = T>,] for ArrayBase<S, $left, T>, of T, where [];

            ByRef dot[S2: Data<Elem = T>, E: Dimension, Y](a: &'a ArrayBase<S, $left, T>, b: &'a ArrayBase<S2, E, T>) -> Y
            where [$left: Left<E>, ArrayBase<S, $left, T>: Multiplies<ArrayBase<S2, E, T>, Output = Y>]
                => 2 <$left as Left<E>>::Formula;
        }
    )*};
}

dots!(Ix1 Ix2);

formulas! {
    impl [T: Real, S: Data<Elem = T>,] for ArrayBase<S, Ix1, T>, of T, where [];

    ByRef to_vec(a: &'a ArrayBase<S, Ix1, T>) -> Vec<T> => 1 Joined;
}

formulas! {
    impl [T: Real,] for Array<T, Ix1>, of T, where [];

    New from_vec(numbers: Vec<T>) -> Array<T, Ix1> => 1 Joined;
}

// A shape that is only a dimension is filled row by row.
formulas! {
    impl [T: Real, D: Dimension + 'static,] for Array<T, D>, of T, where [];

    New from_elem[E: IntoDimension<Dim = D>](shape = E, number: T) -> Array<T, D> => 1 Repeated;
    New from_shape_vec[E: IntoDimension<Dim = D>](shape = E, numbers: Vec<T>) -> Result<Array<T, D>, ShapeError> => 1 Joined;
}

const _: () = {
    crate::library::declare::twin!(Rule);

    type Entry<T, D, M> = Invoked<(ShadowOf<<D as Dimension>::Pattern, M>, ()), Leaf<T, M>, M>;

    impl Rule {
        #[inline(always)]
        #[allow(clippy::type_complexity)]
        pub fn sweep<T: Real, D: Dimension<Pattern: Differentiable> + 'static, M: Mode>(
            self,
            _: Site<()>,
            tape: Tape<M>,
            (shape, mut entry): (impl IntoDimension<Dim = D>, impl FnMut(D::Pattern) -> T),
            (_, (callback, ())): (Input<impl Role, Fixed>, (Input<impl Role, Callback<M>>, ())),
        ) -> Swept<Array<T, D>, M, Generated<Entry<T, D, M>, super::Shape<T>, M>> {
            let mut generator = Generator::new();
            let array = Array::from_shape_fn(shape, |index| {
                generator.take(Invoke::<1>.sweep(site(), tape, (&mut entry, index), (callback, (constant(), ()))))
            });
            generator.gives(tape, array)
        }
    }

    formulas!(@register [T: Real, D: Dimension] Array<T, D>, [] New from_shape_fn);
};

queries! {
    impl [T: Real, S: Data<Elem = T>, D: Dimension,] for ArrayBase<S, D, T>, where [];

    ByRef len() -> usize;
    ByRef len_of(axis: Axis) -> usize;
    ByRef ndim() -> usize;
    ByRef is_empty() -> bool;
    ByRef shape() -> &'a [usize];
}

queries! {
    impl [T: Real, S: Data<Elem = T>,] for ArrayBase<S, Ix2, T>, where [];

    ByRef nrows() -> usize;
    ByRef ncols() -> usize;
}

written! {
    impl [T: Real, S: Data<Elem = T>, D: Dimension] for ArrayBase<S, D, T>, where [ArrayBase<S, D, T>: Differentiable,], |_|

    ByRef fn dim(a: &'a ArrayBase<S, D, T> => _) -> D::Pattern, crate::call::NoBack where [D::Pattern: Differentiable] {
        answer(a.dim())
    }

    ByRef fn raw_dim(a: &'a ArrayBase<S, D, T> => _) -> D, crate::call::NoBack where [D: Differentiable] {
        answer(a.raw_dim())
    }
}

crate::tangent::without_tangent!([I: PartialEq] Dim<I>, [] Axis);
