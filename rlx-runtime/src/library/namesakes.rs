//! Functions that have the names of a number's methods, and that a trait of the user's may have given other meanings.
//!
//! A trait's impl cannot be looked into, so its values are compared with those of the rule that stands in for it.

use core::any::{Any, type_name};

use crate::scalar::{Math, Rule};
use crate::simd::Exact;
use crate::tangent::{Differentiable, Digest, Floating};

/// `value`, if it is a `T`. That of a stand-in is not.
#[inline(always)]
pub fn if_same_type<T: Copy + 'static>(value: impl Any) -> Option<T> {
    (&value as &dyn Any).downcast_ref().copied()
}

/// Panics unless the method `name`, which `own` calls, has the values of `rule` at a few points of its domain.
///
/// The points are constants, so an optimised build has nothing left to do for std's own functions.
#[inline(always)]
pub fn confirm_method<T: Floating, const N: usize>(name: &str, rule: impl Rule<N>, own: impl Fn([T; N]) -> Option<T>) {
    let points = match name {
        "asin" | "acos" | "atanh" => [1e-30, 0.3, -0.9],
        "acosh" => [1.0, 1.7, 1e4],
        "abs" | "signum" | "max" | "min" | "floor" | "ceil" | "round" | "trunc" | "fract" => [1e-30, -2.5, 7.7],
        "exp" | "exp2" | "exp_m1" | "sinh" | "cosh" | "tanh" => [-80.0, 0.3, 80.0],
        _ => [1e-30, 0.7, 1e4],
    };
    let confirm = |point: f64| {
        let operands = core::array::from_fn(|position| T::nearest_to_f64([point, 0.4, 2.5][position]));
        let expected = rule.value::<T, Exact>(operands);
        let is_close = |found: T| {
            found == expected || (found - expected).abs() <= expected.abs() * T::epsilon() * T::nearest_to_f64(16.0)
        };
        if !own(operands).is_none_or(|found| is_close(found) || !expected.is_finite()) {
            differs(name, type_name::<T>());
        }
    };
    confirm(points[0]);
    confirm(points[1]);
    confirm(points[2]);
}

/// Panics unless the function `name`, as the user has called it, gives the value that its rule has `found`.
#[inline(always)]
pub fn confirm_value<T: Differentiable>(name: &str, found: &T, own: T) {
    if Digest::of_numbers(found) != Digest::of_numbers(&own) {
        differs(name, type_name::<T>());
    }
}

#[cold]
fn differs(name: &str, ty: &str) -> ! {
    panic!(
        "#[differentiate] takes `{name}` for the usual function of that name, but this one gives another `{ty}`: rename it, or make it a function with the attribute"
    )
}
