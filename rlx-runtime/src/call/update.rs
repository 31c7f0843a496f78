//! A compound assignment that generic code has through a bound.
//!
//! A bound on `&mut Self` would hide the shadow of that type from rustc, and tie the reverse half to a lifetime.

use super::{Back, Found, Operands, Operator, Role, Site, Swept};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::tangent::Differentiable;

/// `&mut Self` has the [`Operator`] `OP`.
#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for `{Self}`",
    label = "no derivative",
    note = "put #[differentiate] on its `impl` block"
)]
pub trait Updates<const OP: u64, Rule, Rhs: Differentiable>: Differentiable + Sized + 'static {
    /// The reverse half.
    type Back<M: Mode, F0: Role, F1: Role>: Back<M>;

    /// The forward sweep.
    fn sweep<'a, M: Mode, F0: Role, F1: Role>(
        tape: Tape<M>,
        operands: (&'a mut Self, Rhs),
        inputs: Operands<&'a mut Self, Rhs, M, F0, F1>,
    ) -> Swept<(), M, Self::Back<M, F0, F1>>;
}

#[diagnostic::do_not_recommend]
impl<const OP: u64, Rule, Rhs: Differentiable, L: Differentiable + 'static> Updates<OP, Rule, Rhs> for L
where
    for<'a> &'a mut L:
        Operator<OP, Rule, Rhs, ()> + Differentiable<ShadowShape = <&'a L as Differentiable>::ShadowShape>,
{
    type Back<M: Mode, F0: Role, F1: Role> = <&'static mut L as Operator<OP, Rule, Rhs, ()>>::Back<M, F0, F1>;

    #[inline(always)]
    fn sweep<'a, M: Mode, F0: Role, F1: Role>(
        tape: Tape<M>,
        operands: (&'a mut Self, Rhs),
        inputs: Operands<&'a mut Self, Rhs, M, F0, F1>,
    ) -> Swept<(), M, Self::Back<M, F0, F1>> {
        let ((), (shadow, back)) = <&mut L as Operator<OP, Rule, Rhs, ()>>::sweep::<M, F0, F1>(tape, operands, inputs);
        // SAFETY: one impl serves all lifetimes, so the types differ only in those, and a reverse half borrows nothing.
        ((), (shadow, unsafe { core::mem::transmute_copy(&back) }))
    }
}

/// The rule that defers to [`Updates`].
#[derive(Clone, Copy)]
pub struct UpdateThroughBound<const OP: u64>;

/// The rule of the compound assignment `OP`.
#[inline]
pub fn update_through_bound<const OP: u64>() -> Found<UpdateThroughBound<OP>> {
    Found(UpdateThroughBound)
}

impl<const OP: u64> UpdateThroughBound<OP> {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<'a, L: Updates<OP, Rule, R>, Rule, R: Differentiable, M: Mode, F0: Role, F1: Role>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        operands: (&'a mut L, R),
        inputs: Operands<&'a mut L, R, M, F0, F1>,
    ) -> Swept<(), M, L::Back<M, F0, F1>> {
        L::sweep(tape, operands, inputs)
    }
}
