//! The types in the signatures of `nth_grad_f` and `directional_grad_f`.

use alloc::vec::Vec;

use crate::scalar::{Algebra, Nested};
use crate::tangent::{Differentiable, Floating};

/// The order of a derivative, as in `nth_grad_f(x, Order::<3>)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order<const N: usize>;

/// The algebra with one infinitesimal for each order.
#[diagnostic::on_unimplemented(
    message = "a directional derivative takes at most 8 directions",
    note = "for a higher order along one direction, use the `nth_grad_` form of a function of the distance"
)]
pub trait Directional {
    /// That algebra.
    type Algebra: Algebra;
}

macro_rules! directional {
    ($algebra:ty:) => {};
    ($algebra:ty: $order:literal $($higher:literal)*) => {
        #[diagnostic::do_not_recommend]
        impl Directional for Order<$order> {
            type Algebra = $algebra;
        }
        directional!(Nested<$algebra>: $($higher)*);
    };
}

directional!((): 0 1 2 3 4 5 6 7 8);

/// The input of `nth_grad_f`.
#[diagnostic::on_unimplemented(
    message = "the n-th derivative needs a real scalar input, and this function takes `{Self}`",
    note = "call the function's `directional_grad_` form, with a direction for each order"
)]
pub trait SingleInput {}

#[diagnostic::do_not_recommend]
impl<T: Floating> SingleInput for T {}

/// A result that can hold its own derivative.
#[diagnostic::on_unimplemented(
    message = "a derivative of higher order needs a result made of real numbers, and this function returns `{Self}`",
    note = "return a real number, or arrays, vectors, tuples, `Option`s or `Result`s of them"
)]
pub trait Derivative: Sized {
    /// `self` with the numbers of `tangent`.
    fn replaced(self, tangent: Self::Tangent) -> Self
    where
        Self: Differentiable;
}

/// The derivative of an `order`, from the value and the last coefficient.
#[inline]
pub fn derivative<R: Derivative + Differentiable>(order: usize, (value, tangent): (R, R::Tangent)) -> R {
    if order == 0 { value } else { value.replaced(tangent) }
}

#[diagnostic::do_not_recommend]
impl<T: Floating> Derivative for T {
    fn replaced(self, tangent: T) -> T {
        tangent
    }
}

macro_rules! own_tangents {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Derivative for $ty {
            fn replaced(self, tangent: <Self as Differentiable>::Tangent) -> Self {
                tangent
            }
        }
    )*};
}

own_tangents! {
    [T: Differentiable<Tangent = T>] Option<T>;
    [T: Differentiable<Tangent = T>] Vec<T>;
    [T: Differentiable<Tangent = T>, const N: usize] [T; N];
}

macro_rules! tuple {
    ($($index:tt $part:ident)*) => { own_tangents!([$($part: Differentiable<Tangent = $part>),*] ($($part,)*);); };
}

crate::for_each_tuple!(tuple);

#[diagnostic::do_not_recommend]
impl<T: Differentiable<Tangent = T>, E> Derivative for Result<T, E> {
    fn replaced(self, tangent: <Self as Differentiable>::Tangent) -> Self {
        self.map(|value| tangent.unwrap_or(value))
    }
}
