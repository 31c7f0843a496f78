//! The rule table as methods of `f32` and `f64`.

use super::slopes::Slopes;
use crate::call::{ByValue, Inherent, Input, Method, Off, Role, Site, Swept};
use crate::key::key;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Rule, rules};
use crate::shadow::{Leaf, Nil};
use crate::tangent::Floating;

/// The method for the rule `R` of `N` operands.
#[derive(Clone, Copy)]
pub struct OnReals<R, const N: usize>(pub(crate) R);

macro_rules! method {
    ($name:ident($($operand:ident),+)) => {
        method!($name { [$(stringify!($operand)),+].len() });
    };
    ($name:ident $arity:block) => {
        impl<T: Floating> Method<{ key(stringify!($name)) }, Inherent, OnReals<rules::$name, $arity>, ByValue, T> for () {
            const RULE: OnReals<rules::$name, $arity> = OnReals(rules::$name);
        }
    };
}

rules::for_each_flat_method!(method);
rules::for_each_curved_method!(method);

type In<F, T, M> = Input<F, Leaf<T, M>>;
type Two<A, B> = (A, (B, ()));

impl<R: Rule<1>> OnReals<R, 1> {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Floating, M: Mode, F0: Role>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (x,): (T,),
        (dx, ()): (In<F0, T, M>, ()),
    ) -> Swept<T, M, Slopes<R, 1, T, M, F0, Off, Off>> {
        Slopes::sweep(tape, self.0, [x], [dx.shadow])
    }
}

impl<R: Rule<2>> OnReals<R, 2> {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Floating, M: Mode, F0: Role, F1: Role>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (a, b): (T, T),
        (da, (db, ())): Two<In<F0, T, M>, In<F1, T, M>>,
    ) -> Swept<T, M, Slopes<R, 2, T, M, F0, F1, Off>> {
        Slopes::sweep(tape, self.0, [a, b], [da.shadow, db.shadow])
    }
}

type Three<T, M, F0, F1, F2> = (In<F0, T, M>, Two<In<F1, T, M>, In<F2, T, M>>);

impl<R: Rule<3>> OnReals<R, 3> {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Floating, M: Mode, F0: Role, F1: Role, F2: Role>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (a, b, c): (T, T, T),
        (da, (db, (dc, ()))): Three<T, M, F0, F1, F2>,
    ) -> Swept<T, M, Slopes<R, 3, T, M, F0, F1, F2>> {
        Slopes::sweep(tape, self.0, [a, b, c], [da.shadow, db.shadow, dc.shadow])
    }
}

/// The method `powi`, whose second operand is an integer.
#[derive(Clone, Copy)]
pub struct IntegerPower;

impl<T: Floating> Method<{ key("powi") }, Inherent, IntegerPower, ByValue, T> for () {
    const RULE: IntegerPower = IntegerPower;
}

impl IntegerPower {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Floating, M: Mode, F0: Role, F1: Role>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (x, exponent): (T, i32),
        (dx, _): Two<In<F0, T, M>, Input<F1, Nil>>,
    ) -> Swept<T, M, Slopes<rules::powi, 1, T, M, F0, Off, Off>> {
        Slopes::sweep(tape, rules::powi(exponent), [x], [dx.shadow])
    }
}
