//! Operators and conversions, whose rule is found from the types of both operands.

use core::marker::PhantomData;

use super::{Back, Found, Input, Plain, Role, Site};
use crate::key::key;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::tangent::{Differentiable, ShadowOf};

/// The inputs of an operator. A unary one has `()` on its right.
pub type Operands<L, R, M, F0, F1> = (Input<F0, ShadowOf<L, M>>, (Input<F1, ShadowOf<R, M>>, ()));

/// `Self op Rhs` gives `Out` and has a rule. `OP` is the key of the method in std's trait, such as `mul`.
///
/// `Rule` only keeps impls apart, so that blanket ones cannot overlap.
#[diagnostic::on_unimplemented(
    message = "this operator or conversion has no derivative for `{Self}`",
    label = "no derivative",
    note = "put #[differentiate] on its `impl` block; if it is not yours, apply it in a function that has a custom rule, such as `#[differentiate(slopes(x = ..))]`"
)]
pub trait Operator<const OP: u64, Rule, Rhs: Differentiable, Out: Differentiable>: Differentiable + Sized {
    /// The reverse half.
    type Back<M: Mode, F0: Role, F1: Role>: Back<M>;

    /// Panics if a call by name reaches another function than the one that has this rule.
    #[inline(always)]
    fn identify(_: Site<()>) {}

    /// The forward sweep.
    fn sweep<M: Mode, F0: Role, F1: Role>(
        tape: Tape<M>,
        operands: (Self, Rhs),
        inputs: Operands<Self, Rhs, M, F0, F1>,
    ) -> Swept<Out, M, Self::Back<M, F0, F1>>;
}

/// `()` implements this in place of [`Operator`] for a conversion from any `Source`. Its items are the same.
#[allow(missing_docs)]
pub trait ConvertsFrom<Rule, Source: Differentiable, Out: Differentiable> {
    type Back<M: Mode, F0: Role, F1: Role>: Back<M>;

    fn identify(site: Site<()>);

    fn sweep<M: Mode, F0: Role, F1: Role>(
        tape: Tape<M>,
        operands: (Source, ()),
        inputs: Operands<Source, (), M, F0, F1>,
    ) -> Swept<Out, M, Self::Back<M, F0, F1>>;
}

/// The `Rule` of such a conversion.
pub struct FromAny<Rule>(Rule);

#[diagnostic::do_not_recommend]
impl<Rule, Source: Differentiable, Out: Differentiable> Operator<CONVERT, FromAny<Rule>, (), Out> for Source
where
    (): ConvertsFrom<Rule, Source, Out>,
{
    type Back<M: Mode, F0: Role, F1: Role> = <() as ConvertsFrom<Rule, Source, Out>>::Back<M, F0, F1>;

    #[inline(always)]
    fn identify(site: Site<()>) {
        <() as ConvertsFrom<Rule, Source, Out>>::identify(site);
    }

    #[inline(always)]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        tape: Tape<M>,
        operands: (Source, ()),
        inputs: Operands<Source, (), M, F0, F1>,
    ) -> Swept<Out, M, Self::Back<M, F0, F1>> {
        <() as ConvertsFrom<Rule, Source, Out>>::sweep(tape, operands, inputs)
    }
}

/// What a forward sweep returns: the result, its shadow, and the reverse half.
pub type Swept<R, M, B> = (R, (ShadowOf<R, M>, B));

/// The key of `as`, `From`, `Into` and num-traits' conversions.
pub const CONVERT: u64 = key("from");

/// The rule that defers to [`Operator`].
#[derive(Clone, Copy)]
pub struct Operation<const OP: u64>;

/// The rule of the operator `OP`.
#[inline]
pub fn operator<const OP: u64>() -> Found<Operation<OP>> {
    Found(Operation)
}

/// The rule that was `Found` for an operator, with the types of its operands. Its own `found` comes before [`OnConstants`]'s.
pub struct Applied<Found, L: ?Sized, R: ?Sized>(Found, PhantomData<(*const L, *const R)>);

/// Makes one.
#[inline(always)]
pub fn applied<const OP: u64, Found, L: ?Sized, R: ?Sized>(
    _: OperatorKey<OP>,
    found: Found,
    _: &L,
    _: &R,
) -> Applied<Found, L, R> {
    Applied(found, PhantomData)
}

impl<Found, L: Differentiable, R: Differentiable> Applied<Found, L, R> {
    /// Both have tangents.
    #[inline(always)]
    pub fn found(self) -> Found {
        self.0
    }
}

/// Names an operator.
pub struct OperatorKey<const OP: u64>;

/// The fallback of [`Applied::found`].
pub trait OnConstants: Sized {
    /// An operator on a type without a tangent has no rule.
    #[inline(always)]
    fn found(self) -> Plain {
        Plain
    }
}

impl<Found, L: ?Sized, R: ?Sized> OnConstants for Applied<Found, L, R> {}

impl<const OP: u64> Operation<OP> {
    /// The forward sweep.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sweep<
        L: Operator<OP, Rule, R, Out>,
        Rule,
        R: Differentiable,
        Out: Differentiable,
        M: Mode,
        F0: Role,
        F1: Role,
    >(
        self,
        site: Site<()>,
        tape: Tape<M>,
        operands: (L, R),
        inputs: Operands<L, R, M, F0, F1>,
    ) -> Swept<Out, M, L::Back<M, F0, F1>> {
        L::identify(site);
        L::sweep(tape, operands, inputs)
    }
}
