//! Making arrays. A shape that is only a dimension is filled row by row.

use alloc::vec::Vec;

use ndarray_0_17::*;

use super::Array;
use crate::call::{Invoke, Invoked, NoBack, site};
use crate::dense::declare::{formulas, written};
use crate::dense::formulas::OnDiagonal;
use crate::dense::generate::{Later, Repetition, adopted, repeated};
use crate::dense::{Generated, Generator, ShapeOf, constant};
use crate::library::declare::view;
use crate::shadow::{Payload, Shadow};
use crate::tangent::{Differentiable, Floating, ShadowOf};

macro_rules! from_vectors {
    ($($name:ident)*) => {
        written! {
            impl [T: Differentiable + 'static] for Array<T, Ix1>, where [], |tape|

            $(New fn $name(entries: Vec<T> => input) -> Array<T, Ix1>, NoBack {
                let shadow = input.or_constant(tape, &entries);
                let array = Array::from_vec(entries);
                let shadow = adopted(&array, shadow);
                view(array, shadow)
            })*
        }
    };
}

from_vectors!(from_vec from_iter);

/// The reverse half of a call of a closure that gets an index.
type Entry<T, D, M> = Invoked<(ShadowOf<<D as Dimension>::Pattern, M>, ()), ShadowOf<T, M>, M>;

written! {
    impl [T: Differentiable + 'static, D: Dimension + 'static] for Array<T, D>, where [], |tape|

    New fn from_elem[E: IntoDimension<Dim = D>](shape: E, entry: T => input) -> Array<T, D>, Later<Repetition<T, M>>
    where [T: Clone] {
        let dim = shape.into_dimension();
        let len = dim.size_checked().expect("ndarray: Shape too large, product of non-zero axis lengths overflows isize");
        let (entries, (shadow, back)) = repeated(tape, (entry, input), len);
        let array = Array::from_shape_vec(dim, entries).expect("there is an entry for each position");
        let shadow = adopted(&array, shadow);
        (array, (shadow, Later(back)))
    }

    New fn from_shape_vec[E: IntoDimension<Dim = D>](shape: E, entries: Vec<T> => input) -> Result<Array<T, D>, ShapeError>, NoBack {
        let shadow = input.or_constant(tape, &entries);
        let array = Array::from_shape_vec(shape, entries);
        let shadow = array.as_ref().map_or(Shadow::ZERO, |array| adopted(array, shadow));
        view(array, Payload(shadow))
    }

    New fn from_shape_fn[E: IntoDimension<Dim = D>](shape: E, entry: impl FnMut(D::Pattern) -> T as callback)
        -> Array<T, D>, Generated<Entry<T, D, M>, ShapeOf<Array<T, D>>, M>
    where [D::Pattern: Differentiable] {
        let mut generator = Generator::new();
        let array = Array::from_shape_fn(shape, |index| {
            generator.take(Invoke::<1>.sweep(site(), tape, (&mut entry, index), (callback, (constant(), ()))))
        });
        generator.gives(tape, array)
    }
}

formulas! {
    impl [T: Floating + num_traits::Zero,] for Array<T, Ix2>, of T, where [];

    New from_diag[S: Data<Elem = T>](diagonal: &'a ArrayBase<S, Ix1, T>) -> Array<T, Ix2> => 1 OnDiagonal;
}
