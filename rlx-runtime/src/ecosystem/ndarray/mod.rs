//! ndarray's arrays and views, with up to six axes. A shadow has them in reverse order.

mod maps;
mod methods;
mod strided;
mod views;

use alloc::format;
use alloc::string::String;

use ndarray_0_17::{ArrayBase, ArrayView, ArrayViewMut, Data, Dimension, Ix2, OwnedRepr};

use crate::call::Forwards;
use crate::dense::formulas::Broadcast;
use crate::dense::operators::{Combines, Converts, Negates};
use crate::dense::table::{Table, differentiable};
use crate::dense::{Gridded, Listed, Single, Varying};
use crate::driver::Matrix;
use crate::key::key;
use crate::scalar::rules;
use crate::shadow::AXES;
use crate::tangent::{Extent, Real};

/// The kind of an array, whose operators work on each number and broadcast.
pub struct Axes;

/// ndarray's own alias leaves the last argument to a projection, which bounds do not see through.
type Array<T, D> = ArrayBase<OwnedRepr<T>, D, T>;
type Shape<T> = Gridded<Axes, T, Varying, AXES>;

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn extent<T>(array: &ArrayBase<impl Data<Elem = T>, impl Dimension>) -> Extent {
    let axes = array.ndim();
    assert!(axes <= AXES, "#[differentiate] supports arrays with up to {AXES} axes, and got one with {axes}");
    let mut extent =
        Extent { first: array.as_slice().map_or(core::ptr::null(), |all| all.as_ptr().cast()), ..Extent::ONE };
    if let &[step, 1] = array.strides() {
        extent.lines = Some((array.as_ptr().cast(), step));
    }
    extent.lens.iter_mut().zip(array.shape().iter().rev()).for_each(|(own, len)| *own = *len);
    extent
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn replace<T: Real>(mut array: ArrayViewMut<T, impl Dimension>, mut change: impl FnMut(T) -> T) {
    match array.as_slice_mut() {
        Some(numbers) => numbers.iter_mut().for_each(|number| *number = change(*number)),
        None => array.iter_mut().for_each(|number| *number = change(*number)),
    }
}

macro_rules! arrays {
    ($($ty:ty, held $hold:ident, |$this:tt, $change:tt| $changed:expr;)*) => {$(
        impl<T: Real, D: Dimension> Table for $ty {
            type Real = T;

            #[inline]
            fn numbers(&self) -> impl Iterator<Item = T> {
                self.iter().copied()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_mut)]
            fn change(&mut self, mut change: impl FnMut(T) -> T) {
                let ($this, $change) = (self, &mut change);
                $changed
            }

            #[inline]
            fn extent(&self) -> Extent {
                extent(self)
            }

            fn describe(&self) -> String {
                format!("shape {:?}", self.shape())
            }
        }

        differentiable! {
            [T: Real, D: Dimension + 'static] $ty => Array<T, D>, Shape<T>, held $hold, zero |it| Array::zeros(it.raw_dim());
        }
    )*};
}

arrays! {
    Array<T, D>, held Owned, |it, change| replace(it.view_mut(), change);
    ArrayViewMut<'_, T, D>, held Mutable, |it, change| replace(it.view_mut(), change);
    ArrayView<'_, T, D>, held Shared, |_, _| {};
}

macro_rules! operators {
    ($($name:ident)*) => {$(operators!(@ $name: Axes Axes, Axes Single, Single Axes);)*};
    (@ $name:ident: $($left:ident $right:ident),*) => {$(
        impl Combines<{ key(stringify!($name)) }, $right> for $left {
            type Formula = Broadcast<rules::$name>;

            #[inline]
            fn formula(left: &Extent, right: &Extent) -> Self::Formula {
                Broadcast::new(rules::$name, left, right)
            }
        }
    )*};
}

operators!(add sub mul div);

/// The methods that an array has only through its `Deref` to `ArrayRef`.
macro_rules! forwarded {
    ($($name:ident)*) => {$(
        impl<T, S: Data<Elem = T>, D> Forwards<{ key(stringify!($name)) }> for ArrayBase<S, D, T> {
            type Owner = Self;
        }
    )*};
}

forwarded!(
    sum product mean sum_axis mean_axis fill assign pow2 powi powf clamp floor ceil round trunc fract abs signum
    recip sqrt cbrt exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    to_degrees to_radians dot to_vec view index_axis slice row column as_slice view_mut index_axis_mut slice_mut
    row_mut column_mut t map mapv
);

impl Negates for Axes {}
impl Converts<Axes> for Listed {}

impl From<Matrix> for Array<f64, Ix2> {
    fn from(matrix: Matrix) -> Self {
        Self::from_shape_vec((matrix.rows(), matrix.cols()), matrix.into_vec()).expect("a matrix has all its entries")
    }
}
