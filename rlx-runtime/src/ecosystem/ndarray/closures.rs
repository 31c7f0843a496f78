//! The methods that call a closure for each entry, in an order that depends on the array's layout.

use ndarray_0_17::*;

use super::ArrayData;
use super::maps::Visits;
use crate::call::{Invoke, site};
use crate::dense::declare::written;
use crate::dense::generate::{Accumulated, Walk, Walked, active};
use crate::dense::pieces::{NO_CELL, cells};
use crate::shadow::{Link, cell};
use crate::tangent::{Differentiable, Floating, ShadowOf};

written! {
    impl [T: Differentiable + 'static, S: ArrayData<Elem = T>, D: Dimension + 'static] for ArrayBase<S, D, T>, where [], |tape|

    ByRef fn fold[Y: Differentiable](a: &'a ArrayBase<S, D, T> => input, start: Y => first, f: impl FnMut(Y, &'a T) -> Y as callback)
        -> Y, Accumulated<Walked<(Y, &'a T), cells!(Y), Y, M>, ShadowOf<Y, M>>
    {
        let (entries, visits, mut walk) = (input.or_constant(tape, &a).read(), Visits::of(a), Walk::new());
        let total = cell(tape, first.or_constant(tape, &start));
        let result = a.fold(start, |so_far, x| {
            let inputs = (callback, (active(total.read()), (active(entries.nth(visits.position(walk.calls()))), ())));
            walk.call(tape, (total, ()), total, Invoke::<2>.sweep(site(), tape, (&mut f, so_far, x), inputs))
        });
        (result, (total.read(), Accumulated(walk, total)))
    }
}

written! {
    impl [T: Floating, S: ArrayData<Elem = T> + DataMut, D: Dimension + 'static] for ArrayBase<S, D, T>, where [], |tape|

    ByMut fn mapv_inplace(a: &'a mut ArrayBase<S, D, T> => input, f: impl FnMut(T) -> T as callback) -> (), Walked<(T,), cells!(T), T, M> {
        let (entries, visits, mut walk) = (input.or_constant(tape, &a).read(), Visits::of(a), Walk::new());
        a.mapv_inplace(|x| {
            let place = entries.nth(visits.position(walk.calls()));
            walk.call(tape, (place, ()), place, Invoke::<1>.sweep(site(), tape, (&mut f, x), (callback, (active(place.read()), ()))))
        });
        ((), ((), walk))
    }

    ByMut fn map_inplace(a: &'a mut ArrayBase<S, D, T> => input, f: impl FnMut(&'a mut T) as callback) -> (), Walked<(&'a mut T,), (), (), M> {
        let (entries, visits, mut walk) = (input.or_constant(tape, &a).read(), Visits::of(a), Walk::new());
        a.map_inplace(|x| {
            let inputs = (callback, (active(entries.nth(visits.position(walk.calls()))), ()));
            walk.call(tape, (), NO_CELL, Invoke::<1>.sweep(site(), tape, (&mut f, x), inputs));
        });
        ((), ((), walk))
    }
}
