//! Questions about a real number whose answer has no derivative.

use core::cmp::Ordering;

use num_traits::float::TotalOrder;

use super::declare::{answer, methods};
use crate::call::NoBack;
use crate::scalar::Math;
use crate::tangent::Floating;

macro_rules! predicates {
    ($($name:ident)*) => {
        methods! {
            impl [T: Floating] Inherent for T, |_|
            $(ByValue fn $name(x: T => _) -> bool, NoBack { answer(x.$name()) })*
        }
    };
}

predicates!(is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive is_sign_negative);

methods! {
    impl [T: Floating] Inherent for T, |_|

    ByRef fn is_zero(x: &T => _) -> bool, NoBack {
        answer(x.is_zero())
    }

    ByRef fn partial_cmp(a: &T => _, b: &T => _) -> Option<Ordering>, NoBack {
        answer(a.partial_cmp(b))
    }

    ByRef fn total_cmp(a: &T => _, b: &T => _) -> Ordering, NoBack where [T: TotalOrder] {
        answer(a.total_cmp(b))
    }
}
