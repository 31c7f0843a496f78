//! Operators whose operands the macro cannot tell from numbers.

use core::marker::PhantomData;

use super::callee::{Callee, Lanewise, Sweep};
use super::held::{Adjoint, Held, Type};
use super::lists::Parts;
use super::machine::Machine;
use super::pack::Mask;
use super::real::{Arithmetic, Real};
use super::stop::{Step, Stop};
use crate::call::Plain;
use crate::key::key;
use crate::library::Reals;
use crate::scalar::mode::Mode;

/// Learns the types of an operator's operands, in a copy of the user's code that never runs.
pub struct Operands<L, R, Out>(PhantomData<*const (L, R, Out)>);

impl<L, R, Out> Clone for Operands<L, R, Out> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L, R, Out> Copy for Operands<L, R, Out> {}

#[allow(missing_docs)]
impl<L, R, Out> Operands<L, R, Out> {
    pub const NEW: Self = Self(PhantomData);

    pub fn left(self, left: L) -> L {
        left
    }

    pub fn right(self, right: R) -> R {
        right
    }

    pub fn result(self, result: Out) -> Out {
        result
    }

    /// The place that a compound assignment changes.
    pub fn target(self, _: *const L) {}

    pub fn of_operator<const OP: u64, Tag>(self) -> Search<OP, Tag, L, R, Out> {
        Search(PhantomData)
    }

    pub fn of_assignment<'a, const OP: u64, Tag>(self) -> Search<OP, Tag, &'a mut L, R, Out> {
        Search(PhantomData)
    }
}

/// The search for the rule of an operator. `Tag` is that of its impl of [`Operator`](crate::call::Operator).
pub struct Search<const OP: u64, Tag, L, R, Out>(PhantomData<*const (Tag, L, R, Out)>);

impl<const OP: u64, Tag, L, R, Out> Search<OP, Tag, L, R, Out>
where
    L: crate::call::Operator<OP, Tag, R, Out>,
    R: crate::tangent::Differentiable,
    Out: crate::tangent::Differentiable,
{
    /// It has one.
    pub fn find(self) -> Tagged<OP, Tag, L, R, Out> {
        Tagged(PhantomData)
    }
}

/// The answer for all other operands.
pub trait Unfound: Sized {
    /// It has none.
    fn find(self) -> Plain {
        Plain
    }
}

impl<const OP: u64, L, R, Out> Unfound for Search<OP, (), L, R, Out> {}

/// A search that has found the impl with this `Tag`.
pub struct Tagged<const OP: u64, Tag, L, R, Out>(PhantomData<*const (Tag, L, R, Out)>);

impl<const OP: u64, Tag: Operates<OP, L, R, Out>, L, R, Out> Tagged<OP, Tag, L, R, Out> {
    /// Its rule for lanes.
    pub fn in_lanes(self) -> Tag::Rule {
        Callee::<Tag::Rule>::rule()
    }
}

/// The tag of an impl that a literal may lead to. While that one's type is open, rustc takes this bound for granted.
pub trait Operates<const OP: u64, L, R, Out> {
    /// The rule for lanes, or [`Plain`].
    type Rule: Lanewise;
}

impl<const OP: u64, L, R, Out> Operates<OP, L, R, Out> for crate::library::Integers {
    type Rule = Plain;
}

impl<const OP: u64, A, B, L, R, Out> Operates<OP, L, R, Out> for Reals<A, B> {
    type Rule = OnReals<OP>;
}

/// The operator with the key `OP`, on two reals.
#[derive(Clone, Copy)]
pub struct OnReals<const OP: u64>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
}

impl Operation {
    /// The one with this key, and whether it is a compound assignment.
    pub(crate) const fn of(operator: u64) -> Option<(Operation, bool)> {
        macro_rules! keys {
            ($($name:literal $operation:ident)*) => {$(
                if operator == key($name) || operator == key(concat!($name, "_assign")) {
                    return Some((Operation::$operation, operator != key($name)));
                }
            )*};
        }
        keys!("add" Add "sub" Sub "mul" Mul "div" Div "neg" Neg);
        None
    }

    /// Applies it, and saves what its reverse needs.
    #[inline(always)]
    pub(crate) fn forward<M: Mode>(self, machine: &mut Machine<M>, [a, b]: [Real<M>; 2]) -> Step<Real<M>> {
        let unit = machine.unit;
        let (result, saved) = match self {
            Operation::Add => return Ok(unit.add(a, b)),
            Operation::Sub => return Ok(unit.sub(a, b)),
            Operation::Neg => return Ok(unit.neg(a)),
            Operation::Mul => (unit.mul(a, b), a),
            Operation::Div => (unit.div(a, b), unit.div(a, b)),
        };
        machine.save_real(saved)?;
        machine.save_real(b)?;
        Ok(result)
    }

    #[inline(always)]
    pub(crate) fn reverse<M: Mode>(self, machine: &mut Machine<M>, seed: Real<M>) -> Step<[Real<M>; 2]> {
        let unit = machine.unit;
        Ok(match self {
            Operation::Add => [seed, seed],
            Operation::Sub => [seed, unit.neg(seed)],
            Operation::Neg => [unit.neg(seed), Real::nothing()],
            Operation::Mul => [unit.mul(seed, machine.restore_real()?), unit.mul(seed, machine.restore_real()?)],
            Operation::Div => unit.pull_quotient(machine.restore_real()?, machine.restore_real()?, seed),
        })
    }
}

impl<const OP: u64> Lanewise for OnReals<OP> {
    const EXISTS: bool = Operation::of(OP).is_some();
    const WORK: usize = 0;
    const UPDATES: Option<usize> = if matches!(Operation::of(OP), Some((_, true))) { Some(0) } else { None };

    #[inline(always)]
    fn result<M: Mode>(unit: Arithmetic<M>) -> Type<impl Held<M>, M> {
        unit.holding::<Real<M>>()
    }

    #[inline(always)]
    fn sweep<M: Mode, S: Sweep<M>>(self, machine: &mut Machine<M>, mask: Mask, sweep: S) -> Step<S::Output> {
        let Some((operation, _)) = (const { Operation::of(OP) }) else { return Err(Stop::Failed) };
        if const { S::IS_FORWARD } {
            let result = operation.forward(machine, reals(sweep.arguments())?)?;
            return Ok(S::returned(Held::take(machine, result, mask)?));
        }
        let seed = S::Result::give::<Real<M>>(machine, sweep.seed(), mask)?;
        Ok(S::passed(of_reals::<M, S::Arguments, 2>(operation.reverse(machine, seed)?)))
    }
}

/// The `arguments`, which are at most three reals.
#[inline(always)]
pub(crate) fn reals<M: Mode, A: Parts<M>, const N: usize>(arguments: A) -> Step<[Real<M>; N]> {
    let ((first, rest), mut all) = (arguments.split(), [Real::nothing(); N]);
    all[0] = first.to_real()?;
    if const { A::COUNT > 1 } {
        all[1 % N] = rest.split().0.to_real()?;
    }
    if const { A::COUNT > 2 } {
        all[2 % N] = rest.split().1.split().0.to_real()?;
    }
    Ok(all)
}

/// The reverse of [`reals`].
#[inline(always)]
pub(crate) fn of_reals<M: Mode, A: Parts<M>, const N: usize>(adjoints: [Real<M>; N]) -> A::Adjoints {
    type Rest<A, M> = <A as Parts<M>>::Rest;
    let third = <Rest<Rest<A, M>, M> as Parts<M>>::First::of_real(adjoints[2 % N]);
    let second = <A::Rest as Parts<M>>::First::of_real(adjoints[1 % N]);
    A::unite(A::First::of_real(adjoints[0]), A::Rest::unite(second, Rest::<A::Rest, M>::unite(third, Adjoint::zero())))
}
