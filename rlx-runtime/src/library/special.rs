//! Special functions that have derivatives of every order.

use super::declare::functions;
use super::slopes::Slopes;
use crate::call::{Back, Indivisible, Input, List, Off, Role, Site, Swept};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents};
use crate::scalar::{Algebra, Guard, Math, Number, Perturbation, Rule, Working, cast, rules};
use crate::shadow::{Leaf, Link, Shadow, Slice, recast};
use crate::simd::Exact;
use crate::steps::number;
use crate::tangent::{Floating, Real};

macro_rules! of_the_table {
    (@real $operand:ident) => { T };
    (@$form:tt) => { () };
    (@let $input:ident $($rest:ident)*) => { ($input, of_the_table!(@let $($rest)*)) };
    (@type $input:ident $($rest:ident)*) => { (Input<$input, Leaf<T, M>>, of_the_table!(@type $($rest)*)) };
    ($(#[$doc:meta])* $name:ident($x:ident)) => {
        of_the_table!($(#[$doc])* $name 1 ($x first) first, Off, Off);
    };
    ($(#[$doc:meta])* $name:ident($a:ident, $b:ident)) => {
        of_the_table!($(#[$doc])* $name 2 ($a first, $b second) first, second, Off);
    };
    ($(#[$doc:meta])* $name:ident($a:ident, $b:ident, $c:ident)) => {
        of_the_table!($(#[$doc])* $name 3 ($a first, $b second, $c third) first, second, third);
    };
    ($(#[$doc:meta])* $name:ident $arity:literal ($($operand:ident $input:ident),*) $($role:ty),*) => {
        $(#[$doc])*
        #[inline]
        pub fn $name<T: Real>($($operand: T),*) -> T {
            rules::$name.value::<T, Exact>([$($operand),*])
        }

        super::declare::twin!($name);
        super::declare::by_name!($name);

        impl $name {
            /// The forward sweep. Only the operands that are active get a slope, since some are costly.
            #[inline(always)]
            #[track_caller]
            #[allow(non_camel_case_types, clippy::type_complexity)]
            pub fn sweep<M: Mode, T: Real, $($input: Role),*>(
                self,
                site: Site<()>,
                tape: Tape<M>,
                ($($operand,)*): ($(of_the_table!(@real $operand),)*),
                of_the_table!(@let $($input)*): of_the_table!(@type $($input)*),
            ) -> Swept<T, M, Slopes<rules::$name, $arity, T, M, $($role),*>> {
                site.expect(&$name::<T>);
                Slopes::sweep(tape, rules::$name, [$($operand),*], [$($input.shadow),*])
            }
        }
    };
}

rules::for_each_formula!(of_the_table);
rules::for_each_library_function!(of_the_table);

/// The logarithm of the sum of the exponentials, without overflow. It is negative infinity for no terms.
pub fn log_sum_exp<T: Real>(terms: &[T]) -> T {
    shifted_sum(terms, pivot(terms), |_, _| {})
}

/// The position of the largest term, if that is finite.
#[inline(always)]
fn pivot<T: Floating>(terms: &[T]) -> Option<usize> {
    let top = terms.iter().copied().fold(T::neg_infinity(), T::max);
    terms.iter().position(|&term| term == top).filter(|_| top.is_finite())
}

/// [`log_sum_exp`], with the term at `pivot` subtracted from all. `see` gets each position and its exponential.
#[inline(always)]
fn shifted_sum<T: Floating>(terms: &[T], pivot: Option<usize>, mut see: impl FnMut(usize, Working<T>)) -> T {
    let (top, mut total) = (cast::<T, Working<T>>(pivot.map_or(T::zero(), |at| terms[at])), 0.0);
    for (position, &term) in terms.iter().enumerate() {
        let power = (cast::<T, Working<T>>(term) - top).exp();
        see(position, power);
        total += cast::<_, f64>(power);
    }
    cast(cast::<_, f64>(top) + Math::ln(total))
}

/// The reverse half of [`log_sum_exp`]. The exponentials are on the stack.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Softmax<T: Floating, M: Mode> {
    terms: Slice<Leaf<T, M>>,
    total: Number<f64, M>,
}

impl<T: Floating, M: Mode> Indivisible for Softmax<T, M> {}

impl<T: Floating, M: Mode> Back<M> for Softmax<T, M> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let scale = recast::<_, Leaf<T, M>>(seed).adjoint().scaled(self.total.recip(), Guard::Singular);
        for position in (0..self.terms.len()).rev() {
            let power: Number<Working<T>, M> = tape.pop();
            self.terms.at(position).send(scale.scaled(power.cast(), Guard::Singular));
        }
        Out::ZEROS
    }
}

functions! {
    impl [T: Real] |site, tape|

    fn log_sum_exp(terms: &[T] => input) -> T, Softmax<T, M> {
        site.expect(&log_sum_exp::<T>);
        let (pivot, mut total) = (pivot(terms), Number::<f64, M>::NEUTRAL);
        let term = |position: usize| number(tape, terms[position], input.shadow.at(position).read()).0;
        // With its tangent subtracted too, the largest term is a constant, and cannot drown the others' curvature.
        let top = pivot.map_or(Number::NEUTRAL, term);
        let value = shifted_sum(terms, pivot, |position, value| {
            let tangent = match const { carries_tangents::<M>() } && Some(position) != pivot {
                true => M::Algebra::push_forward(rules::exp, [term(position) - top], value, [true]),
                false => Perturbation::ZERO,
            };
            let power = Number::<Working<T>, M> { value, tangent };
            tape.push(power);
            total += power.cast();
        });
        (value, (Leaf::of_tangent((top + total.ln().cast()).tangent), Softmax { terms: input.shadow, total }))
    }
}
