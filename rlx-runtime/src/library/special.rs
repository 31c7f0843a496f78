//! Special functions that have derivatives of every order.

use super::declare::functions;
use super::slopes::Slopes;
use crate::call::{Back, List, Off};
use crate::flag::{No, Yes};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Guard, Number, Rule, rules};
use crate::shadow::{Leaf, Link, Shadow, Slice, recast};
use crate::simd::Exact;
use crate::steps::{number, tangent};
use crate::tangent::Real;

macro_rules! of_the_table {
    ($(#[$doc:meta])* $name:ident($x:ident)) => {
        $(#[$doc])*
        #[inline]
        pub fn $name<T: Real>(x: T) -> T {
            rules::$name.value::<T, Exact>([x])
        }

        functions! {
            impl [T: Real] |site, tape|

            fn $name(x: T => input) -> T, Slopes<rules::$name, 1, T, M, (Yes, No), Off, Off> {
                site.expect(&$name::<T>);
                Slopes::sweep(tape, rules::$name, [x], [input.shadow])
            }
        }
    };
}

rules::for_each_formula!(of_the_table);
rules::for_each_library_function!(of_the_table);

/// The logarithm of the sum of the exponentials, without overflow. It is negative infinity for no terms.
pub fn log_sum_exp<T: Real>(terms: &[T]) -> T {
    let (top, total) = shifted_sum(terms, |_, _| {});
    top + total.ln()
}

/// The largest term if it is finite, and the sum of the exponentials after that is subtracted. `see` gets each.
#[inline(always)]
fn shifted_sum<T: Real>(terms: &[T], mut see: impl FnMut(T, T)) -> (T, T) {
    let top = terms.iter().copied().fold(T::neg_infinity(), T::max);
    let top = if top.is_finite() { top } else { T::zero() };
    let each = terms.iter().map(|&term| (term, (term - top).exp())).inspect(|&(term, power)| see(term, power));
    (top, each.fold(T::zero(), |total, (_, power)| total + power))
}

/// The reverse half of [`log_sum_exp`]. The exponentials are on the stack.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Softmax<T: Real, M: Mode> {
    terms: Slice<Leaf<T, M>>,
    total: Number<T, M>,
}

impl<T: Real, M: Mode> Back<M> for Softmax<T, M> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let scale = recast::<_, Leaf<T, M>>(seed).adjoint().scaled(self.total.recip(), Guard::Singular);
        for position in (0..self.terms.len()).rev() {
            self.terms.at(position).send(scale.scaled(tape.pop(), Guard::Singular));
        }
        Out::ZEROS
    }
}

functions! {
    impl [T: Real] |site, tape|

    fn log_sum_exp(terms: &[T] => input) -> T, Softmax<T, M> {
        site.expect(&log_sum_exp::<T>);
        let (mut position, mut total) = (0, Number::<T, M>::NEUTRAL);
        let (top, sum) = shifted_sum(terms, |term, power| {
            // Only the slope of `exp` matters, and that is its value.
            let shadow = input.shadow.at(position).read();
            let power = number(tape, power, tangent(tape, rules::exp, [term], power, [true], [shadow]));
            tape.push(power);
            (position, total) = (position + 1, total + power);
        });
        (top + sum.ln(), (Leaf::new(total.ln().tangent, Number::NEUTRAL), Softmax { terms: input.shadow, total }))
    }
}
