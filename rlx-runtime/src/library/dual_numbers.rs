//! The methods that code for num-dual's numbers calls on a real one.

use num_dual_0_16::DualNum;

use super::OnReals;
use super::declare::{answer, methods};
use crate::call::{ByValue, FromTrait, Method, NoBack};
use crate::key::key;
use crate::scalar::rules;
use crate::tangent::{Differentiable, Floating};

methods! {
    impl [T: Floating + DualNum<Primitive: Differentiable>] FromTrait for T, |_|

    // It drops the derivative of a dual number too.
    ByRef fn re(x: &T => _) -> T::Primitive, NoBack {
        answer(x.re())
    }
}

impl<T: Floating + DualNum> Method<{ key("powd") }, FromTrait, OnReals<rules::powf, 2>, ByValue, T> for () {
    const RULE: OnReals<rules::powf, 2> = OnReals(rules::powf);
}
