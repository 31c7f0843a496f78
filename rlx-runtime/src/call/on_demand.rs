//! Operators in a function that is only differentiated on demand, where one without a rule is like a plain callee.

use core::marker::PhantomData;
use core::ops;

use super::{OnConstants, Operator, OperatorKey};
use crate::key::key;
use crate::tangent::Differentiable;

/// Stands in for [`Applied`](super::Applied).
pub struct OnDemand<const OP: u64, Found, L: ?Sized, R: ?Sized, Rule>(Found, PhantomData<(*const L, *const R, Rule)>);

/// Makes one.
#[inline(always)]
pub fn applied_on_demand<const OP: u64, Found, L: ?Sized, R: ?Sized, Rule>(
    _: OperatorKey<OP>,
    found: Found,
    _: &L,
    _: &R,
) -> OnDemand<OP, Found, L, R, Rule> {
    OnDemand(found, PhantomData)
}

impl<const OP: u64, Found, L, R: Differentiable, Rule> OnDemand<OP, Found, L, R, Rule>
where
    L: Gives<OP, R, Output: Differentiable> + Operator<OP, Rule, R, L::Output>,
{
    /// It has a rule.
    #[inline(always)]
    pub fn found(self) -> Found {
        self.0
    }
}

impl<const OP: u64, Found, L: ?Sized, R: ?Sized> OnConstants for OnDemand<OP, Found, L, R, ()> {}

/// std's trait for the operator `OP`.
pub trait Gives<const OP: u64, Rhs> {
    /// Its result.
    type Output;
}

macro_rules! operators {
    ($($name:literal [$($right:ident)?] $operand:ty: $trait:path;)*) => {$(
        impl<L: $trait, $($right)?> Gives<{ key($name) }, $operand> for L {
            type Output = <L as $trait>::Output;
        }
    )*};
}

operators! {
    "add" [R] R: ops::Add<R>;
    "sub" [R] R: ops::Sub<R>;
    "mul" [R] R: ops::Mul<R>;
    "div" [R] R: ops::Div<R>;
    "rem" [R] R: ops::Rem<R>;
    "bitand" [R] R: ops::BitAnd<R>;
    "bitor" [R] R: ops::BitOr<R>;
    "bitxor" [R] R: ops::BitXor<R>;
    "shl" [R] R: ops::Shl<R>;
    "shr" [R] R: ops::Shr<R>;
    "neg" [] (): ops::Neg;
    "not" [] (): ops::Not;
}
