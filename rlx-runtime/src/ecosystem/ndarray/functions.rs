//! The free functions of ndarray.

use alloc::vec::Vec;

use ndarray_0_17::{ArrayView, Axis, Ix1, Ix2, RemoveAxis, ShapeError};
pub use ndarray_0_17::{arr1, arr2, aview1, concatenate, stack};

use super::{Array, positions};
use crate::call::NoBack;
use crate::dense::declare::{formulas, free_functions, written};
use crate::dense::formulas::{Joined, Selected};
use crate::dense::pieces::{Call, Gave};
use crate::library::declare::view;
use crate::shadow::Grid;
use crate::tangent::Floating;

type Joint<T, D> = Result<Array<T, D>, ShapeError>;
type Views = (Axis, &'static [ArrayView<'static, f64, Ix1>]);

free_functions! {
    arr1[T: Clone](entries: &[T]) -> Array<T, Ix1>, as (&'static [f64],) => Array<f64, Ix1>;
    arr2[T: Clone, const N: usize](rows: &[[T; N]]) -> Array<T, Ix2>, as (&'static [[f64; 1]],) => Array<f64, Ix2>;
    aview1[T](entries: &[T]) -> ArrayView<'_, T, Ix1>, as (&'static [f64],) => ArrayView<'static, f64, Ix1>;
    concatenate[T: Clone, D: RemoveAxis](axis: Axis, parts: &[ArrayView<'_, T, D>]) -> Joint<T, D>, as Views => Joint<f64, Ix1>;
    stack[T: Clone, D: RemoveAxis<Larger: RemoveAxis>](axis: Axis, parts: &[ArrayView<'_, T, D>]) -> Joint<T, D::Larger>,
        as Views => Joint<f64, Ix2>;
}

formulas! {
    impl [] for Functions, of T, where [];

    New arr1[T: Floating](entries: &'a [T]) -> Array<T, Ix1> => 1 Joined;
    New arr2[T: Floating, const N: usize](rows: &'a [[T; N]]) -> Array<T, Ix2> => 1 Joined;
}

written! {
    impl [] for Functions, where [], |tape|

    New fn aview1[T: Floating](entries: &'a [T] => input) -> ArrayView<'a, T, Ix1>, NoBack {
        view(Functions::aview1(entries), Grid::over(input.or_constant(tape, &entries), &[entries.len()]))
    }
}

macro_rules! joins {
    ($($name:ident -> $dim:ty;)*) => {
        written! {
            impl [] for Functions, where [], |tape|

            $(New fn $name['b, T: Floating, D: RemoveAxis<Larger: RemoveAxis + 'static> + 'static](
                axis: Axis, parts: &'a [ArrayView<'b, T, D>] => input
            ) -> Joint<T, $dim>, Gave<Selected, (), Joint<T, $dim>, T, M, 1> {
                let (mut call, mut count) = (Call::new(tape), 0);
                call.elements(parts, input);
                let sources = Vec::from_iter(parts.iter().map(|part| {
                    count += part.len();
                    positions(part.raw_dim(), count - part.len())
                }));
                let sources = $name(axis, &Vec::from_iter(sources.iter().map(|part| part.view())));
                call.gives(Selected::new(tape, sources.into_iter().flatten()), Functions::$name(axis, parts), ())
            })*
        }
    };
}

joins! {
    concatenate -> D;
    stack -> D::Larger;
}
