//! ndarray's arrays and views, with up to six axes. A shadow has them in reverse order.

mod closures;
mod constructors;
pub mod functions;
mod maps;
mod methods;
pub mod producers;
mod strided;
mod views;

use alloc::format;
use alloc::string::String;

use ndarray_0_17::{ArrayBase, ArrayViewMut, Data, Dimension, Ix2, OwnedRepr, ViewRepr};

use crate::call::Forwards;
use crate::dense::formulas::{Broadcast, Joined};
use crate::dense::operators::{Combines, Detached, Negates, convert};
use crate::dense::table::{Table, differentiable};
use crate::dense::{Linked, Listed, Single, Varying};
use crate::driver::Matrix;
use crate::key::key;
use crate::scalar::rules;
use crate::shadow::AXES;
use crate::tangent::{Differentiable, Extent, Hold};

/// The kind of an array, whose operators work on each number and broadcast.
pub struct Axes;

/// ndarray's own alias leaves the last argument to a projection, which bounds do not see through.
type Array<T, D> = ArrayBase<OwnedRepr<T>, D, T>;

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
fn change_each<T>(mut array: ArrayViewMut<T, impl Dimension>, change: impl FnMut(&mut T)) {
    match array.as_slice_mut() {
        Some(entries) => entries.iter_mut().for_each(change),
        None => array.iter_mut().for_each(change),
    }
}

/// The positions of an array's entries in the order of iteration, counted from `first`. An operation that moves entries
/// shows on these where each comes from.
fn positions<D: Dimension>(dim: D, first: usize) -> Array<usize, D> {
    let positions = (first..first + dim.size()).collect();
    Array::from_shape_vec(dim, positions).expect("each entry has a position")
}

/// The storage of an array or a view. The attribute asks this of generic storage.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] does not know the array storage `{Self}`",
    note = "it knows `Array`, `ArrayView` and `ArrayViewMut`: call `view` or `to_owned` outside the function"
)]
pub trait ArrayData: Data {
    /// The same without a lifetime.
    type Lasting: ArrayData<Elem = Self::Elem, Lasting = Self::Lasting>;

    /// How it holds its entries.
    const HOLD: Hold;

    /// Lends each to `change`, unless they are shared.
    fn change(array: &mut ArrayBase<Self, impl Dimension>, change: impl FnMut(&mut Self::Elem));
}

macro_rules! storages {
    ($($ty:ty => $lasting:ty, held $hold:ident, |$array:tt, $change:tt| $changed:expr;)*) => {$(
        impl<T: 'static> ArrayData for $ty {
            type Lasting = $lasting;

            const HOLD: Hold = Hold::$hold;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn change($array: &mut ArrayBase<Self, impl Dimension>, $change: impl FnMut(&mut T)) {
                $changed
            }
        }
    )*};
}

storages! {
    OwnedRepr<T> => Self, held Owned, |array, change| change_each(array.view_mut(), change);
    ViewRepr<&mut T> => ViewRepr<&'static mut T>, held Mutable, |array, change| change_each(array.view_mut(), change);
    ViewRepr<&T> => ViewRepr<&'static T>, held Shared, |_, _| {};
}

impl<T> Detached for OwnedRepr<T> {}
impl<T> Detached for ViewRepr<&T> {}

impl<T: Differentiable, S: ArrayData<Elem = T>, D: Dimension> Table for ArrayBase<S, D, T> {
    type Entry = T;

    const HOLD: Hold = S::HOLD;

    #[inline]
    fn entries(&self) -> impl Iterator<Item = &T> {
        self.iter()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn change(&mut self, change: impl FnMut(&mut T)) {
        S::change(self, change);
    }

    #[inline]
    fn as_entries(&self) -> Option<&[T]> {
        self.as_slice()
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
    [T: Differentiable, S: ArrayData<Elem = T>, D: Dimension + 'static] ArrayBase<S, D, T> => Array<T::Tangent, D>, of T, Axes,
        Linked<Varying, AXES>, through S, zero |it| {
            Array::from_shape_vec(it.raw_dim(), it.iter().map(T::zero_tangent).collect()).expect("each entry has a tangent")
        };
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
    row_mut column_mut t map mapv var std var_axis std_axis scaled_add triu tril select diag diag_mut broadcast fold
    mapv_inplace map_inplace outer_iter outer_iter_mut axis_iter axis_iter_mut slice_axis slice_axis_mut
    as_slice_mut rows columns rows_mut columns_mut indexed_iter indexed_iter_mut
    map_axis fold_axis zip_mut_with
);

impl Negates for Axes {}

convert!([] Listed => Axes: Joined;);

impl From<Matrix> for Array<f64, Ix2> {
    fn from(matrix: Matrix) -> Self {
        Self::from_shape_vec((matrix.rows(), matrix.cols()), matrix.into_vec()).expect("a matrix has all its entries")
    }
}
